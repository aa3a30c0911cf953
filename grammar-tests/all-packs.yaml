version: 1
include: [no-rm, sr01, self-protect, git, no-delete, infra, system]
