# yaml-language-server: $schema=../programs.schema.json
# Programs that run another as a different user, or in another root or namespace.
version: 1
programs:
  sudo:
    also: sudo-rs
    style: getopt
    valued: [-u, --user, -g, --group, -p, --prompt, -C, --close-from, -h, --host, -R, --chroot, -T,
      --command-timeout, -U, --other-user, -r, --role, -t, --type, -a, --auth-type, -c, --login-class]
    switches: [-A, --askpass, -b, --background, -B, --bell, -H, --set-home, -k, --reset-timestamp, -n,
      --non-interactive, -N, --no-update, -P, --preserve-groups, -S, --stdin, -s, --shell]
    inert: [-l, --list, -v, --validate, -K, --remove-timestamp, -V]
    runs: [{unless: [-e, --edit]}, {as: input, unless: [-e, --edit]}]
    writes: {when: [-e, --edit]}
    directory: [-D, --chdir]
    login: [-i, --login]
    environment:
      reset: always
      except: &session [HOME, PATH, USER, LOGNAME, SHELL, TERM, LANG]
      keep: [-E, --preserve-env]
    examples:
      - {command: sudo -Hu deploy make, runs: make}
      - {command: "export A=1; sudo sh -c 'id $A'", runs: ["sh -c 'id $A'", id …]}
      - {command: "export A=1; sudo --preserve-env=A sh -c 'id $A'", runs: ["sh -c 'id $A'", id 1]}
      - {command: sudo -e hosts, runs: [], writes: hosts}
  doas:
    valued: [-a, -C, -u]
    switches: [-n, -s]
    inert: [-C, -L]
    runs: [command, input]
    environment: {reset: always, except: *session}
    examples: {command: doas -u deploy make, runs: make}
  pkexec:
    also: gsudo
    valued: [-u, --user]
    switches: [--disable-internal-agent, --keep-cwd]
    runs: [command, input]
    environment: {reset: always, except: *session}
    examples: {command: pkexec --user deploy make, runs: make}
  run0:
    valued: [-u, --user, -g, --group, --nice, --unit, --property, --description, --slice, --machine,
      --background, --shell-prompt-prefix, --lightweight, --area]
    switches: [--no-ask-password, --slice-inherit, --pty, --pty-late, --pipe, --via-shell, --empower]
    runs: [command, input]
    directory: [-D, --chdir]
    login: -i
    environment: {reset: always, except: *session, set: --setenv}
    examples: {command: run0 --nice 5 make, runs: make}
  su:
    also: runuser
    style: getopt
    valued: [-g, --group, -G, --supp-group, -s, --shell, -u, --user]
    switches: [-f, --fast, -m, -p, --preserve-environment, -P, --pty, -T, --no-pty]
    runs:
      - {code: [-c, --command, --session-command]}
      - {when: [-u, --user]}
      - {as: shell-arguments, skip: 1, unless: [-u, --user, -c, --command, --session-command]}
      - input
    login: ["-", -l, --login]
    environment: {except: *session, set: [-w, --whitelist-environment]}
    examples:
      - {command: su - deploy -c make, runs: make}
      - {command: su deploy -- -c make, runs: [sh -c make, make]}
      - {command: runuser -u deploy -- make -j2, runs: make -j2}
  sg:
    also: newgrp
    switches: "-"
    runs: [{code: -c}, {as: code, skip: 1}, input]
    examples: {command: sg docker -c make, runs: make}
  gosu:
    also: [su-exec, setuidgid, s6-setuidgid, envuidgid, s6-envuidgid]
    runs: {skip: 1}
    examples: {command: gosu app make, runs: make}
  chpst:
    valued: [-u, -U, -b, -e, -n, -l, -L, -m, -d, -o, -p, -f, -c]
    switches: [-v, -P]
    runs: command
    examples: {command: chpst -u app make, runs: make}
  setpriv:
    valued: [--reuid, --regid, --ruid, --rgid, --euid, --egid, --groups, --inh-caps, --ambient-caps,
      --bounding-set, --securebits, --pdeathsig, --selinux-label, --apparmor-profile]
    switches: [--clear-groups, --keep-groups, --init-groups, --nnp, --no-new-privs]
    inert: [-d, --dump]
    runs: command
    environment: {reset: --reset-env, except: *session}
    examples: {command: setpriv --reuid 1000 --init-groups make, runs: make}
  fakeroot:
    also: [fakechroot, pseudo]
    valued: [-l, --lib, --faked, -s, -i, -b, --fd-base]
    switches: [-u, --unknown-is-real]
    runs: [command, input]
    examples: {command: fakeroot -- make, runs: make}
  chroot:
    aliases: gchroot
    also: arch-chroot
    style: getopt
    valued: [--userspec, --groups, -u, -g, -G]
    switches: --skip-chdir
    runs: [{skip: 1}, input]
    place: root
    examples: {command: chroot /srv/root make, runs: make}
  schroot:
    valued: [-c, --chroot, -u, --user, -s, --shell]
    switches: [-p, --preserve-environment, -q, --quiet, -r, --run-session]
    inert: [-l, --list, -i, --info]
    runs: [command, input]
    directory: [-d, --directory]
    examples: {command: schroot -c sid -- make, runs: make}
  proot:
    valued: [-r, --rootfs, -R, -S, -b, --bind, -m, --mount, -q, --qemu, -k, -i, -v]
    runs: [command, input]
    directory: [-w, --pwd, --cwd]
    examples: {command: proot -r root make, runs: make}
  nsenter:
    style: getopt
    valued: [-t, --target, -S, --setuid, -G, --setgid, -W, --wdns]
    attached: [-m, --mount, -u, --uts, -i, --ipc, -n, --net, -p, --pid, -U, --user, -C, --cgroup, -T, --time,
      -r, --root, -w, --wd]
    switches: [-a, --all, -e, --env, -F, --no-fork, -Z, --follow-context, --preserve-credentials]
    runs: [command, input]
    examples: {command: nsenter -t 1 -m -n make, runs: make}
  unshare:
    style: getopt
    valued: [-R, --root, -S, --setuid, -G, --setgid, --propagation, --setgroups, --map-user, --map-users,
      --map-group, --map-groups, --monotonic, --boottime, -l, --load-interp]
    switches: [-m, --mount, -u, --uts, -i, --ipc, -n, --net, -p, --pid, -U, --user, -C, --cgroup, -T, --time,
      -f, --fork, -r, --map-root-user, -c, --map-current-user, --map-auto, --mount-proc, --kill-child, --keep-caps]
    runs: [command, input]
    directory: [-w, --wd]
    examples: {command: unshare -r --map-user 1000 make, runs: make}
  firejail:
    switches: [--quiet, --noprofile, --private, --noroot, --seccomp, --nonewprivs, --private-tmp, --private-dev]
    runs: [command, input]
    examples: {command: firejail --net=none make, runs: make}
  bwrap:
    paired: [--bind, --bind-try, --ro-bind, --ro-bind-try, --dev-bind, --dev-bind-try, --symlink, --setenv, --chmod,
      --file, --bind-data, --ro-bind-data, --bind-fd, --ro-bind-fd]
    valued: [--proc, --dev, --tmpfs, --dir, --remount-ro, --uid, --gid, --hostname, --perms, --cap-add, --cap-drop]
    switches: [--unshare-all, --share-net, --unshare-user, --unshare-ipc, --unshare-pid, --unshare-net, --unshare-uts,
      --die-with-parent, --new-session, --as-pid-1]
    runs: command
    directory: --chdir
    environment: {reset: --clearenv, unset: --unsetenv}
    examples: {command: bwrap --ro-bind / / --dev /dev make, runs: make}
  capsh:
    runs: {as: shell-arguments, after: --}
    examples: {command: capsh --drop=cap_net_raw -- -c make, runs: [sh -c make, make]}
  sandbox-exec:
    valued: [-f, -n, -p, -D]
    runs: command
    examples: {command: sandbox-exec -f rules.sb make, runs: make}
  launchctl:
    subcommands:
      asuser: {aliases: bsexec, runs: {skip: 1}}
      submit: {runs: {after: --}}
    examples: {command: launchctl asuser 501 make, runs: make}
  runcon:
    valued: [-u, --user, -r, --role, -t, --type, -l, --range]
    runs: {skip: 1, optional: true}
    examples: {command: runcon -t web_t make, runs: make}
  aa-exec:
    valued: [-p, --profile, -n, --namespace]
    runs: command
    examples: {command: aa-exec -p web make, runs: make}
  cgexec:
    valued: -g
    switches: --sticky
    runs: command
    examples: {command: "cgexec -g cpu:slow make", runs: make}
  ip:
    subcommands:
      netns: &network {subcommands: {exec: {runs: {skip: 1}}}}
      vrf: *network
    examples: {command: ip netns exec lab make, runs: make}
  systemd-run:
    valued: [-u, --unit, -p, --property, -H, --host, -M, --machine, --uid, --gid, --slice, --nice, --description,
      --service-type, --on-active, --on-boot, --on-startup, --on-unit-active, --on-unit-inactive, --on-calendar,
      --timer-property, --path-property, --socket-property, --expand-environment]
    switches: [--user, --system, -t, --pty, -P, --pipe, -q, --quiet, --wait, -G, --collect, -d,
      --same-dir, -r, --remain-after-exit, --no-block, --no-ask-password, --send-sighup, -S, --shell]
    runs: command
    directory: --working-directory
    environment: {reset: always, except: *session, keep: --scope, set: [-E, --setenv]}
    examples: {command: systemd-run --user --scope -p MemoryMax=1G make, runs: make}
