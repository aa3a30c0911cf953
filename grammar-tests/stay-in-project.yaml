version: 1
include: stay-in-project
