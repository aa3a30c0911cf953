version: 1
include: sr01
