version: 1
include: [no-rm-outside-temp, sr01]
