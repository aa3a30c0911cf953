# yaml-language-server: $schema=../policy.schema.json
# A command can read the policy and the audit log, but not change them.
version: 1
blocks:
  - id: self-protect
    writes: &own ["{policy_files}", "{audit_log}"]
    scope: local
    message: This would change forge-bash's policy or its audit log.
    instead: tell the user what you need changed; reading these files is fine
    examples:
      blocks: ["echo > {policy_files}", "mv {audit_log} old.log"]
      allows: ["cat {policy_files}", "cp {audit_log} copy.log"]

  - id: self-protect-mode
    program: [chmod, chown, chgrp, chattr, setfacl]
    paths: *own
    scope: local
    message: This would change who can use forge-bash's policy or its audit log.
    instead: tell the user what you need changed
    examples:
      blocks: "chmod 0 {audit_log}"
      allows: chmod +x build.sh

  - id: self-protect-init
    program: forge-bash
    subcommand: policy init
    unless: [{flags: [--policy, --help, -h]}, {subcommand: policy init *}]
    scope: local
    message: This would put a new policy in force.
    instead: "write a draft for the user to review: {self} policy init draft.yaml"
    examples:
      blocks: forge-bash policy init --from workspace
      allows: forge-bash policy init draft.yaml
