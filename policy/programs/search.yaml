# yaml-language-server: $schema=../programs.schema.json
# Programs that find files or text, and those that run a command on what is found.
version: 1
programs:
  find:
    aliases: [gfind, bfs]
    language: find
    style: words
    valued: [-name, -iname, -path, -ipath, -regex, -iregex, -type, -maxdepth, -mindepth, -printf]
    examples:
      - {command: "find src -maxdepth 1 -name '*.c' -exec cc {} +", runs: cc src/*.c}
      - {command: "find a b -type f -delete", removes: [a, b]}
      - {command: "find . -empty -fprint list", writes: list, removes: []}
  fd:
    aliases: fdfind
    language: fd
    valued: [-e, --extension, -t, --type, -d, --max-depth, --min-depth, --exact-depth, -E, --exclude, -S, --size, -o,
      --owner, -c, --color, -j, --threads, --changed-within, --changed-before, --base-directory, --search-path,
      --max-results, --ignore-file, --batch-size]
    switches: [-H, --hidden, -I, --no-ignore, -u, --unrestricted, -s, -i, -g, --glob, -F, -a, -L, --follow, -p,
      -x, --exec, -X, --exec-batch]
    examples: {command: fd -e c -x cc, runs: cc …}
  xargs:
    aliases: gxargs
    language: xargs
    reads: {value: [-a, --arg-file]}
    style: getopt
    valued: [-a, --arg-file, -d, --delimiter, -E, -I, -J, -L, -n, --max-args, -P, --max-procs, -R, -S, -s, --max-chars,
      --process-slot-var]
    attached: [-e, --eof, -i, --replace, -l, --max-lines]
    switches: ["-0", --null, -o, --open-tty, -p, --interactive, -r, --no-run-if-empty, -t, --verbose, -x, --exit, --show-limits]
    examples:
      - {command: echo a b | xargs -r -n1 cc, runs: [cc a, cc b]}
      - {command: echo a | xargs -I% cc %.c, runs: cc a.c}
  parallel:
    also: [env_parallel, sem]
    language: parallel
    valued: [-j, --jobs, -P, --max-procs, -n, --max-args, -N, -L, --max-lines, -I, -a, --arg-file, -d, --delimiter, -C,
      --colsep, -S, --sshlogin, --sshloginfile, -s, --joblog, --results, --halt, --timeout, --delay, --retries, --load,
      --memfree, --nice, --tagstring, --tmpdir, --workdir, --wd, --env, --block, --header, --recstart, --recend, --id]
    switches: ["-0", --null, -k, --keep-order, -q, --quote, -r, --no-run-if-empty, -t, -u, --ungroup, -v, --verbose, -m, -X,
      --xargs, --bar, --eta, --progress, --tag, --pipe, --line-buffer, --lb, --group, --will-cite, --no-notice,
      --shuf, --resume, --link, --plus, --tty]
    inert: [--dry-run, --dryrun]
    examples: {command: "parallel -j4 cc {}.c ::: a b", runs: [cc a.c, cc b.c]}
  grep:
    aliases: ggrep
    also: [egrep, fgrep, zgrep, bzgrep, xzgrep, ugrep]
    valued: [-A, --after-context, -B, --before-context, -C, --context, -m, --max-count, -d, --directories, -D, --devices,
      --exclude, --exclude-dir, --exclude-from, --label, --binary-files]
    script: [-e, --regexp, -f, --file]
    reads:
      - {operands: after-script, recursive: [-r, -R, --recursive, --dereference-recursive]}
      - {value: [-f, --file, --include]}
    prints: matching-files
    examples: {command: grep -rn -A 2 main src, reads: src}
  rg:
    valued: [-A, --after-context, -B, --before-context, -C, --context, -m, --max-count, -t, --type, -T, --type-not,
      --type-add, -r, --replace, -j, --threads, -M, --max-columns, -d, --max-depth, --max-filesize, -E, --encoding,
      --color, --colors, --sort, --sortr, --ignore-file]
    script: [-e, --regexp, -f, --file]
    runs: {code: --pre}
    reads: [{operands: after-script, recursive: always, unless: --files}, {value: [-g, --glob, --iglob], unless: --files}]
    prints: matching-files
    examples: [{command: rg -t rust main src, reads: src}, {command: rg --pre make main, runs: make}]
  ag:
    also: ack
    valued: [-m, --max-count, -G, --file-search-regex, --ignore, --ignore-dir, --depth]
    reads: {operands: rest, recursive: always, unless: -g}
    examples: {command: ag -t main src, reads: src}
  fzf:
    runs: {code: --preview}
    examples: {command: fzf --preview 'make all', runs: make all}
  ls: {aliases: gls, prints: listing}
  realpath: {aliases: grealpath, prints: real-paths}
  readlink: {aliases: greadlink, prints: link-targets}
  dirname: {prints: folders}
  basename: {prints: base-name}
