# yaml-language-server: $schema=policy.schema.json
# The default policy. Every command runs at once, unless a rule here blocks it.
version: 1

include:
  - no-rm         # rm in any form; files go to the trash
  - sr01          # wiping a system folder, a home folder or a disk; fork bombs
  - self-protect  # changing this policy or the audit log
  - git
  - infra
  - system
  - no-delete

# More packs to include:
#   git        reset --hard, clean -f, force-push and other ways to lose work
#   no-delete  the ways around rm: find -delete, unlink, shred, one-liners
#   infra      terraform destroy, kubectl delete namespace, DROP DATABASE
#   system     shutdown, chmod -R on a system folder, curl | sh
# A file of your own is included by its relative path: ./team.yaml

# Your own rules. An edit holds from the next command. To prove one, run:
#   forge-bash policy validate
blocks:
  - id: no-force-push
    program: git
    subcommand: push
    flags: [-f, --force]
    unless: {flags: [--dry-run]}
    message: Force-pushing rewrites shared history.
    instead: git push --force-with-lease
    examples:
      blocks: [git push -f origin main]
      allows: [git push origin main]
  - {id: etc, writes: /etc/**, unless: {writes: /etc/hosts}, message: Not in /etc.}
  - {id: keys, program: cat, paths: "*.key", unless: {paths: test.key}, message: Not a key.}
  - {id: piped, shape: pipe-to-shell, message: Not into a shell.}

audit:
  path: ~/.local/state/forge-bash/audit.jsonl
  rotate_mb: 100
  keep_days: 90      # left out, nothing is ever deleted
  redact: [secrets]  # left out, the full command is kept
