# no-rm-outside-temp stands in for no-rm.
version: 1
include: [sr01, self-protect, git, no-delete, infra, system, stay-in-project, secrets, no-rm-outside-temp]
