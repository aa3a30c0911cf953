# yaml-language-server: $schema=../programs.schema.json
# Git, and programs that are listed for their options, or to say that their arguments hold no command.
version: 1
programs:
  git:
    valued: [-C, -c, --git-dir, --work-tree, --namespace, --config-env]
    switches: [-p, --paginate, -P, --no-pager, --bare, --no-replace-objects, --no-optional-locks, --no-advice,
      --no-lazy-fetch, --literal-pathspecs, --glob-pathspecs, --noglob-pathspecs, --icase-pathspecs]
    inert: -h
    subcommands:
      push: {style: getopt, valued: [-o, --push-option, --repo, --receive-pack, --exec], inert: -n}
      clean: {style: getopt, valued: [-e, --exclude], inert: -n}
      read-tree: {aliases: prune, inert: -n}
      reflog: {inert: -n}
      filter-repo: {inert: --analyze}
      commit: {style: getopt, valued: [-m, --message, -F, --file, -C, -c, --author, --date, -t, --template], attached: [-S, -u],
        switches: [-a, -n, -q, -s, -v]}
      checkout: {aliases: switch, style: getopt, valued: [-b, -B, -c, -C, --orphan, --conflict], switches: [-q, -f]}
      restore: {style: getopt, valued: [-s, --source]}
      branch: {style: getopt, valued: [-u, --set-upstream-to, --sort]}
      stash: {style: getopt, valued: [-m, --message], switches: [-u, -a, -k, -p]}
      rebase: {style: getopt, valued: [--onto, -s, --strategy, -X], runs: {code: [-x, --exec]}, directory: -C}
      filter-branch:
        runs: {code: [--setup, --tree-filter, --index-filter, --env-filter, --msg-filter, --parent-filter, --commit-filter, --tag-name-filter]}
      difftool: {runs: {code: [-x, --extcmd]}}
      submodule:
        switches: [-q, --quiet]
        subcommands: {foreach: {switches: [--recursive, -q, --quiet], runs: command-or-code}}
      bisect: {subcommands: {run: {runs: command}}}
      archive: {aliases: log, writes: {value: --output}}
      diff:
        aliases: [show, blame]
        writes: {value: --output}
        reads: {unless: [--stat, --numstat, --shortstat, --name-only, --name-status, --quiet]}
      clone:
        valued: [-b, --branch, -o, --origin, -c, --config, -j, --jobs, -u, --depth, --filter, --reference, --template,
          --shallow-since]
        writes: {operands: rest, here: true}
      init: {valued: [-b, --initial-branch, --template], writes: {operands: first, here: true}}
      worktree: {subcommands: {add: {valued: [-b, -B, --reason], switches: [-f, -d, --detach, -q], writes: first}}}
    examples:
      - {command: git rebase -x make -x id main, runs: [make, id]}
      - {command: git submodule foreach 'make all', runs: make all}
      - {command: git bisect run make all, runs: make all}
      - {command: git log -- make, runs: []}
      - {command: git clone --depth 1 url out, writes: out}
  git-filter-repo: {inert: [-h, --analyze]}
  terraform: {also: tofu, style: words, valued: [-var, -var-file, -target], inert: [-h, -help]}
  terragrunt: {style: words, inert: [-h, -help], runs: maybe, examples: {command: terragrunt exec -- make, runs: make}}
  pulumi: {inert: [-h, --preview-only]}
  dropdb: {valued: [-h, --host, -p, --port, -U, --username], inert: ["-?", -V]}
  rake: {also: rails, inert: [-h, -n, -T, --tasks, -D, --describe, -W, --where]}
  artisan: {inert: [-h, --pretend]}
  alembic: {inert: [-h, --sql]}
  manage.py: {also: django-admin, inert: [-h, --plan]}
  supabase: {valued: --version, inert: -h}
  # With these they only warn, cancel or write the record of a shutdown.
  shutdown: {inert: [-c, -k, --show]}
  reboot: {also: [halt, poweroff], inert: [-w, --wtmp-only]}
  pkill:
    valued: [-u, --euid, -U, --uid, -G, --group, -P, --parent, -g, --pgroup, -s, --session, -t, --terminal, -F, --pidfile, --signal]
    # A signal's name is no cluster of options.
    switches: [-ABRT, -CONT, -HUP, -INT, -KILL, -QUIT, -STOP, -TERM, -TSTP, -USR1, -USR2, -SIGHUP, -SIGINT, -SIGKILL, -SIGSTOP, -SIGTERM]
  killall: {style: words, valued: [-s, --signal, -u, --user], inert: [-l, --list, -V]}
  crontab: {valued: -u}
  date: {aliases: gdate, also: [whoami, id, hostname, uname, nproc, uuidgen, seq], prints: line}

  # They look a name up, or take names of files and processes.
  man:
    also: [info, apropos, whatis, whereis, tldr, locate, file, stat, du, df, wc, tree, lsof, ldd, nm, md5sum, sha1sum,
      sha256sum, shasum, tr, expr, printenv, logger, ps, pgrep, pidof, last, journalctl, shellcheck]
  # Their subcommands and targets share names with programs: `hg rm`, `apt install find`.
  apt:
    also: [apt-get, apt-cache, dpkg, dnf, yum, rpm, apk, pacman, zypper, brew, port, snap, pip, pip3, gem, go, make, gmake,
      ninja, hg, svn, jj, dvc, glab, gsutil, aws, mc, hadoop, hdfs, etcdctl, service, pass, ollama]
  helm: {also: [az, systemctl], inert: -h}
  rclone: {also: s3cmd, inert: [-h, -n]}
