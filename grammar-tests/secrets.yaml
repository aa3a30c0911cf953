version: 1
include: secrets
