# The default packs, with the log where the cases expect it whatever $XDG_STATE_HOME says.
version: 1
audit:
  path: ~/.local/state/forge-bash/audit.jsonl
