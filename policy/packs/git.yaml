# yaml-language-server: $schema=../policy.schema.json
# The git commands that lose work which was never committed or pushed.
version: 1
blocks:
  - id: git-reset-hard
    program: git
    subcommand: reset
    flags: --hard
    message: git reset --hard discards uncommitted work.
    instead: git stash first, or git reset --keep
    examples:
      blocks: [git reset --hard, git -C lib reset --hard HEAD~1]
      allows: [git reset HEAD~1, git reset --soft HEAD~1]

  - id: git-clean
    program: git
    subcommand: clean
    flags: [-f, --force]
    unless: {flags: [-n, --dry-run]}
    message: git clean deletes untracked files for good.
    instead: git stash --include-untracked, or git clean -n to see what would go
    examples:
      blocks: git clean -xdf
      allows: [git clean -n, git clean -fdn]

  - id: git-checkout-discard
    program: git
    subcommand: checkout
    args: '^(--|\./?|:/|\*)$'
    unless: {flags: [--ours, --theirs]}
    message: &checkout This checkout discards uncommitted changes.
    instead: git stash push, with the paths if you mean only some
    examples:
      blocks: [git checkout -- ., git checkout ., git checkout HEAD -- src]
      allows: [git checkout main, git checkout -b topic, git checkout --theirs -- a.txt]

  - id: git-checkout-force
    program: git
    subcommand: [checkout, switch]
    flags: [-f, --force, --discard-changes]
    message: *checkout
    instead: git stash first, then switch without forcing
    examples:
      blocks: [git checkout -qf main, git switch --discard-changes main]
      allows: [git checkout -bfix, git switch -c fix]

  - id: git-restore
    program: git
    subcommand: restore
    unless: {flags: [-S, --staged, --ours, --theirs, -h, --help]}
    message: &restore git restore discards uncommitted changes.
    instead: &stash git stash push -- PATH, or git restore --staged PATH to unstage only
    examples:
      blocks: [git restore ., git restore --source HEAD~1 a.txt]
      allows: git restore --staged a.txt

  - id: git-restore-worktree
    program: git
    subcommand: restore
    flags: [-W, --worktree]
    message: *restore
    instead: *stash
    examples:
      blocks: git restore --staged --worktree a.txt
      allows: git restore --staged a.txt

  - id: git-force-push
    program: git
    subcommand: push
    flags: [-f, --force, --mirror]
    unless: &dry {flags: [-n, --dry-run]}
    message: &force Force-pushing rewrites shared history.
    instead: &lease git push --force-with-lease
    examples:
      blocks: [git push -f origin main, git push -fu origin main]
      allows: [git push origin main, git push --force-with-lease]

  - id: git-force-refspec
    program: git
    subcommand: push
    args: '^\+.'
    unless: *dry
    message: *force
    instead: *lease
    examples:
      blocks: git push origin +main
      allows: git push origin main:main

  - id: git-branch-delete
    program: git
    subcommand: branch
    flags: [-D, -df]
    message: &unmerged This deletes a branch even if its commits are nowhere else.
    instead: &merged git branch -d, which refuses an unmerged branch
    examples:
      blocks: [git branch -D topic, git branch -d -f topic]
      allows: [git branch -d topic, git branch -f topic HEAD]

  - id: git-branch-force-delete
    program: git
    subcommand: branch
    flags: [-d, --delete]
    args: '^(-f|--force)$'
    message: *unmerged
    instead: *merged
    examples:
      blocks: git branch --delete --force topic
      allows: git branch --delete topic

  - id: git-stash-drop
    program: git
    subcommand: [stash drop, stash clear]
    message: This deletes stashed work for good.
    instead: leave the stash, or git stash branch NAME to keep it on a branch
    examples:
      blocks: [git stash drop, git stash clear]
      allows: [git stash pop, git stash push -m drop]
