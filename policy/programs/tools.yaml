# yaml-language-server: $schema=../programs.schema.json
# Git, and programs that are listed for their options, or to say that their arguments hold no command.
version: 1
programs:
  git:
    valued: [-C, -c, --git-dir, --work-tree, --namespace, --config-env]
    switches: [-p, --paginate, -P, --no-pager, --bare, --no-replace-objects, --no-optional-locks, --no-advice,
      --no-lazy-fetch, --literal-pathspecs, --glob-pathspecs, --noglob-pathspecs, --icase-pathspecs]
    subcommands:
      push: {style: getopt, valued: [-o, --push-option, --repo, --receive-pack, --exec]}
      clean: {style: getopt, valued: [-e, --exclude]}
      commit: {style: getopt, valued: [-m, --message, -F, --file, -C, -c, --author, --date, -t, --template], attached: [-S, -u],
        switches: [-a, -n, -q, -s, -v]}
      checkout: {aliases: switch, style: getopt, valued: [-b, -B, -c, -C, --orphan], switches: [-q, -f]}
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
      archive: {aliases: [diff, log, show], writes: {value: --output}}
    examples:
      - {command: git rebase -x make -x id main, runs: [make, id]}
      - {command: git submodule foreach 'make all', runs: make all}
      - {command: git bisect run make all, runs: make all}
      - {command: git log -- make, runs: []}
  terraform: {also: tofu, style: words, valued: [-var, -var-file, -target]}
  crontab: {valued: -u}
  date: {aliases: gdate, also: [whoami, id, hostname, uname, nproc, uuidgen, seq], prints: line}

  # They look a name up, or take names of files and processes.
  man:
    also: [info, apropos, whatis, whereis, tldr, locate, file, stat, du, df, wc, tree, lsof, ldd, nm, md5sum, sha1sum,
      sha256sum, shasum, tr, expr, printenv, logger, ps, pgrep, pkill, pidof, killall, last, journalctl, shellcheck]
  # Their subcommands and targets share names with programs: `hg rm`, `apt install find`.
  apt:
    also: [apt-get, apt-cache, dpkg, dnf, yum, rpm, apk, pacman, zypper, brew, port, snap, pip, pip3, gem, go, make, gmake,
      ninja, hg, svn, jj, dvc, glab, gsutil, aws, az, mc, rclone, s3cmd, hadoop, hdfs, etcdctl, helm,
      systemctl, service, pass, ollama]
