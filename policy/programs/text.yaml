# yaml-language-server: $schema=../programs.schema.json
# Programs that show, filter and edit text.
version: 1
programs:
  cat:
    aliases: gcat
    also: tac
    reads: all
    prints: contents
    examples: {command: cat -n a b, reads: [a, b]}
  head:
    aliases: ghead
    also: [tail, gtail]
    valued: [-n, --lines, -c, --bytes]
    reads: all
    prints: excerpt
    examples: {command: head -n 5 a, reads: a}
  sort:
    aliases: gsort
    style: getopt
    valued: [-k, --key, -t, --field-separator, -S, --buffer-size, -T, --temporary-directory, --parallel]
    runs: {code: --compress-program}
    writes: {value: [-o, --output]}
    reads: all
    prints: contents
    examples: {command: sort -k 2 -o b a, writes: b, reads: a}
  uniq:
    valued: [-f, --skip-fields, -s, --skip-chars, -w, --check-chars]
    switches: [-c, --count, -d, --repeated, -D, -i, --ignore-case, -u, --unique, -z]
    writes: rest
    reads: first
    prints: contents
    examples: {command: uniq a b, writes: b, reads: a}
  shuf:
    also: iconv
    valued: [-n, --head-count, -i, -f, --from-code, -t, --to-code]
    writes: {value: [-o, --output]}
    reads: {unless: [-e, --echo]}
    examples: {command: iconv -f latin1 -t utf8 -o b a, writes: b, reads: a}
  less:
    also: [more, most, bat, batcat, view, nl, rev, fold, fmt, pr, column, expand, paste, join, comm, diff3, sdiff,
      cmp, od, hexdump, strings, base64, base32, zcat, bzcat, xzcat, zless, zstdcat, hd, basenc, unexpand,
      vimdiff, pygmentize]
    reads: all
    examples: {command: less a, reads: a}
  diff:
    also: colordiff
    valued: [-x, --exclude, -X, --exclude-from, -I, --ignore-matching-lines, -F, -C, -U, -W, --label]
    reads: all
    examples: {command: diff -u -x c a b, reads: [a, b]}
  cut:
    valued: [-b, -c, -d, --delimiter, -f, --fields]
    reads: all
    examples: {command: "cut -d = -f 2 a", reads: a}
  xxd:
    style: words
    valued: [-c, -cols, -g, -l, -len, -n, -o, -s, -seek]
    switches: [-a, -b, -e, -i, -p, -ps, -r, -u]
    writes: rest
    reads: first
    examples: {command: xxd -r a b, writes: b, reads: a}
  sed:
    aliases: gsed
    style: getopt
    valued: [-l, --line-length]
    attached: [-i, --in-place, -I]
    script: [-e, --expression, -f, --file]
    writes: {operands: after-script, when: [-i, --in-place, -I]}
    reads: after-script
    prints: edited
    examples: [{command: sed -i.bak s/a/b/ f, writes: f}, {command: sed -n -e 1p f, writes: [], reads: f}]
  awk:
    also: [gawk, mawk, nawk]
    style: getopt
    valued: [-v, --assign, -F, --field-separator, -i, --include]
    script: [-f, --file, -e, --source]
    writes: {operands: after-script, when: [-i, --include]}
    reads: after-script
    prints: edited
    examples: {command: gawk -i inplace 1 f, writes: f}
  sd:
    valued: [-f, --flags, -n]
    inert: [-p, --preview]
    writes: rest
    examples: [{command: sd a b f, writes: [b, f]}, {command: sd -p a b f, writes: []}]
  jq:
    also: [gojq, jaq]
    valued: [--indent, -L]
    paired: [--arg, --argjson, --rawfile, --slurpfile]
    script: [-f, --from-file]
    reads: [after-script, {value: [--rawfile, --slurpfile]}]
    examples: {command: jq -r --arg b c --rawfile d e .a f, reads: [f, e]}
  yq:
    valued: &yq [-o, --output-format, -p, --input-format, -I, --indent]
    script: &expression [--expression, --from-file]
    writes: &in-place {operands: after-script, when: [-i, --inplace, --in-place]}
    reads: after-script
    subcommands:
      eval: {aliases: [e, eval-all, ea], valued: *yq, script: *expression, writes: *in-place, reads: after-script}
    examples: [{command: yq -i .a=1 f, writes: f}, {command: yq e .a f, reads: f}]
  patch:
    aliases: gpatch
    style: getopt
    valued: [-p, --strip, -B, -D, -F, --fuzz, -V, -z, --suffix]
    switches: [-b, -f, -l, -N, -R, -s, -t, -u, -E]
    inert: [--dry-run, -C, --check]
    writes: [{operands: first, unless: [-o, --output]}, {value: [-o, --output, -r, --reject-file], folder: [-d, --directory]}]
    reads: [rest, {value: [-i, --input]}]
    examples: [{command: patch a fix.diff, writes: a, reads: fix.diff}, {command: patch --dry-run a fix.diff, writes: []}]
  vi:
    also: [vim, nvim, ex]
    valued: [-c, --cmd, -S, -u, -U, -i, -t]
    writes: {unless: [-R, -M]}
    reads: all
    examples: [{command: vim -c wq a, writes: a}, {command: vim -R a, writes: []}]
  nano:
    also: pico
    writes: {unless: [-v, --view]}
    reads: all
    examples: [{command: nano a, writes: a}, {command: nano -v a, writes: []}]
  emacs:
    style: words
    valued: [-l, --load, -L, --directory, -f, --funcall, --eval, --script]
    writes: all
    reads: all
    examples: {command: emacs --batch -l init.el a, writes: a}
  ed:
    also: [micro, hx, joe, mcedit, sudoedit, sponge, dos2unix, unix2dos]
    writes: all
    reads: all
    examples: {command: ed -s a, writes: a}
  openssl:
    subcommands:
      "*": {style: words, writes: {value: [-out, -keyout]}, reads: {value: [-in, -key, -inkey]}}
    examples: {command: openssl enc -in a -out b, writes: b, reads: a}
  ssh-keygen:
    valued: [-a, -b, -C, -E, -F, -I, -m, -n, -N, -O, -P, -r, -R, -s, -t, -V, -Y]
    writes: {value: -f, unless: [-B, -e, -F, -i, -l, -L, -Q, -r, -y, -Y]}
    examples: [{command: ssh-keygen -t ed25519 -f key, writes: key}, {command: ssh-keygen -lf key, writes: []}]
  gpg:
    also: [age, pandoc]
    writes: {value: [-o, --output]}
    examples: {command: gpg -o a -d a.gpg, writes: a}
