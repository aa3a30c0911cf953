//! The options that take a value, for each program whose arguments the guard must understand.

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Letters cluster, and long options may be abbreviated.
    Getopt,
    /// Letters cluster, and long options are written in full.
    Exact,
    /// One dash starts a whole word, as in `find -name`.
    Words,
    /// Options start with `-` or `+`.
    Shell,
    /// There is one option at most: the `-1` of `kill -9 -1` is an operand.
    Signal,
}

pub struct Grammar {
    pub style: Style,
    /// Blank-separated. A `?` after a letter means that its value is optional, and so attached.
    valued: &'static str,
    pub has_subcommands: bool,
    /// `valued` is complete.
    pub known: bool,
}

impl Grammar {
    pub fn takes(&self, dashes: &str, name: &str) -> bool {
        let abbreviates = self.style == Style::Getopt && dashes == "--" && !name.is_empty();
        let mut names = self.valued.split_ascii_whitespace().filter_map(|o| o.strip_prefix(dashes));
        names.any(|known| known == name || (abbreviates && known.starts_with(name)))
    }

    pub fn may_take(&self, letter: &str) -> bool {
        let mut optional = self.valued.split_ascii_whitespace().filter_map(|o| o.strip_suffix('?'));
        optional.any(|known| known.get(1..) == Some(letter))
    }
}

/// The name under which the tables know a program or a subcommand.
pub fn canonical(name: &str) -> &str {
    match name {
        "podman" | "nerdctl" | "docker container" => "docker",
        "docker-compose" | "podman-compose" => "docker compose",
        "oc" => "kubectl",
        "mamba" | "micromamba" => "conda",
        "fdfind" => "fd",
        "toybox" => "busybox",
        "proxychains4" => "proxychains",
        "autossh" => "ssh",
        "npm exec" | "npm x" => "npx",
        "uv tool run" => "uvx",
        "mise x" => "mise exec",
        "readarray" => "mapfile",
        "genv" | "gtimeout" | "gnice" | "gxargs" | "gfind" | "gsed" | "gcp" | "gmv" | "gdd"
        | "gtee" => &name[1..],
        other => other,
    }
}

const KUBECTL: &str = "-n --namespace --context --cluster --user --kubeconfig -s --server --token \
    --as --as-group --request-timeout --cache-dir --certificate-authority -v -c --container -f \
    --filename -l --selector -o --output --pod-running-timeout --grace-period --timeout";

const UV: &str = "--directory --project --config-file --cache-dir --color -p --python -w --with \
    --with-editable --with-requirements --from --extra --no-extra --group --no-group --only-group \
    --package --env-file --index --default-index -i --index-url --extra-index-url -f --find-links \
    -P --upgrade-package --resolution --prerelease --exclude-newer --link-mode --python-platform";

const FORGE_BASH: &str = "--policy --session --tmux-socket --spill-dir --max-lines --max-bytes \
    --shell --tools --max-spill-mb --timeout-s --cwd --older-than --from";

pub fn grammar(key: &str) -> Grammar {
    use Style::*;
    let plain = |style, valued| Grammar { style, valued, has_subcommands: false, known: true };
    let getopt = |valued| plain(Getopt, valued);
    let exact = |valued| plain(Exact, valued);
    let group = |valued| Grammar { has_subcommands: true, ..exact(valued) };
    match key {
        // Builtins and shells
        "sh" | "set" => plain(Shell, "-o -O --rcfile --init-file"),
        "exec" => getopt("-a"),
        "read" => getopt("-a -d -i -n -N -p -t -u"),
        "mapfile" => getopt("-d -n -O -s -u -C -c"),
        "printf" => getopt("-v"),
        "compgen" => getopt("-o -A -G -W -F -C -X -P -S"),
        "kill" => plain(Signal, "-s -n --signal"),

        // Wrappers
        "sudo" => getopt(
            "-u --user -g --group -p --prompt -C --close-from -D --chdir -h --host -R --chroot \
             -T --command-timeout -U --other-user -r --role -t --type",
        ),
        "doas" => getopt("-a -C -u"),
        "pkexec" | "run0" => getopt("-u --user -g --group -D --chdir --setenv"),
        "su" | "runuser" => getopt(
            "-c --command --session-command -g --group -G --supp-group -s --shell -u --user -w \
             --whitelist-environment",
        ),
        "sg" => getopt("-c"),
        "script" => getopt("-c --command -B -E -I -O -T -m -o"),
        "env" => getopt("-u --unset -C --chdir -S --split-string -a --argv0 -P"),
        "time" => getopt("-f --format -o --output"),
        "timeout" => getopt("-k --kill-after -s --signal"),
        "nice" => getopt("-n --adjustment"),
        "ionice" => getopt("-c --class -n --classdata -p --pid -P --pgid -u --uid"),
        "chrt" => getopt("-T --sched-runtime -P --sched-period -D --sched-deadline"),
        "numactl" => {
            getopt("-C --physcpubind -N --cpunodebind -m --membind -i --interleave -p --preferred")
        }
        "stdbuf" => getopt("-i --input -o --output -e --error"),
        "flock" => getopt("-w --timeout --wait -E --conflict-exit-code -c --command"),
        "chroot" => getopt("--userspec --groups"),
        "nsenter" => {
            getopt("-t --target -S --setuid -G --setgid -m? -u? -i? -n? -p? -U? -C? -r? -w?")
        }
        "unshare" => getopt("-R --root -w --wd -S --setuid -G --setgid --propagation --setgroups"),
        "setpriv" => {
            exact("--reuid --regid --ruid --rgid --euid --egid --groups --inh-caps --bounding-set")
        }
        "watch" => getopt("-n --interval -q --equexit -d?"),
        "strace" => exact("-a -b -e -E -I -o --output -O -p -P -s -S -u -U -X"),
        "ltrace" => exact("-a -A -D -e -F -l -n -o --output -p -s -u -w -x"),
        "perf" => group(""),
        "perf stat" | "perf record" => {
            exact("-e --event -o --output -r --repeat -F --freq -C -p -t -x")
        }
        "xvfb-run" => {
            getopt("-e --error-file -f --auth-file -n --server-num -p -s --server-args -w")
        }
        "systemd-run" => exact(
            "-u --unit -p --property -E --setenv -H --host -M --machine --uid --gid --slice --nice \
             --description --working-directory --on-active --on-calendar",
        ),
        "caffeinate" => getopt("-t -w"),
        "fakeroot" => getopt("-l --lib -s -i -b"),
        "proxychains" => getopt("-f"),
        "sshpass" => getopt("-p -f -d -P"),
        "at" => getopt("-q -f -t"),
        "screen" => getopt("-S -c -e -h -p -s -t -T"),
        "tmux" => group("-L -S -f -c -T"),
        "tmux new" | "tmux new-session" | "tmux neww" | "tmux new-window" | "tmux splitw"
        | "tmux split-window" => getopt("-c -e -f -F -l -n -s -t -x -y"),
        "xargs" => getopt(
            "-a --arg-file -d --delimiter -E -e? -I -i? -J -L -l? -n --max-args -P --max-procs -R -S \
             -s --max-chars --process-slot-var",
        ),
        "parallel" => exact(
            "-j --jobs -P --max-procs -n --max-args -N -L -I -a --arg-file -d --delimiter -C --colsep \
             -S --sshlogin -s --joblog --results --halt --timeout --delay --retries --load --memfree \
             --tagstring --tmpdir --workdir --wd --env --block --header",
        ),
        "fd" => exact(
            "-e --extension -t --type -d --max-depth --min-depth --exact-depth -E --exclude -S --size \
             -o --owner -c --color -j --threads --changed-within --changed-before --base-directory \
             --search-path --max-results --ignore-file --batch-size",
        ),
        "find" => plain(
            Words,
            "-name -iname -path -ipath -regex -iregex -type -maxdepth -mindepth -printf",
        ),

        // Project runners
        "uv" | "uv tool" => group(UV),
        "uv run" | "uvx" => exact(UV),
        "poetry" => group("-C --directory -P --project"),
        "pipenv" | "pdm" | "hatch" | "rye" | "pixi" | "conda" | "bundle" | "direnv" | "mise"
        | "rbenv" | "pyenv" | "asdf" => group("-e --env -p --project"),
        "pixi run" => exact("-e --environment --manifest-path"),
        "conda run" => exact("-n --name -p --prefix --cwd"),
        "npm" | "pnpm" | "yarn" => group("-C --dir --cwd --prefix -F --filter --workspace"),
        "npx" => exact("-p --package -c --call -w --workspace"),
        "nix" | "op" | "aws-vault" | "lerna" | "vagrant" => group(""),
        "op run" | "lerna exec" => exact("--env-file --scope --concurrency"),
        "dotenv" => exact("-e -v -f --file"),
        "watchexec" => exact("-e --exts -w --watch -i --ignore -f --filter -d --debounce"),
        "hyperfine" => exact("-p --prepare -c --cleanup -s --setup -w --warmup -r --runs -n"),
        "vagrant ssh" => exact("-c --command"),
        "nix-shell" => exact("--run --command -A --attr -I"),

        // Other machines
        "ssh" => getopt("-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"),
        "docker" => {
            group("-H --host -c --context --config -l --log-level --tlscacert --tlscert --tlskey")
        }
        "docker compose" => group(
            "-f --file -p --project-name --profile --env-file --project-directory --ansi --progress",
        ),
        "docker exec" | "docker compose exec" => {
            exact("-e --env --env-file -u --user -w --workdir --detach-keys --index")
        }
        "kubectl" => group(KUBECTL),
        "kubectl exec" | "kubectl delete" => exact(KUBECTL),

        // Programs that write
        "rm" => getopt(""),
        "cp" | "mv" | "ln" => getopt("-t --target-directory -S --suffix"),
        "install" => getopt("-t --target-directory -S --suffix -m --mode -o --owner -g --group"),
        "rsync" => exact(
            "-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chmod --chown",
        ),
        "scp" => getopt("-c -F -i -J -l -o -P -S"),
        "truncate" => getopt("-s --size -r --reference"),
        "touch" => getopt("-d --date -r --reference -t"),
        "shred" => getopt("-n --iterations -s --size --random-source"),
        "wipefs" => getopt("-o --offset -t --types -O --output"),
        "sed" => getopt("-e --expression -f --file -l --line-length -i?"),
        "perl" | "ruby" => exact("-e -E -I -i? -M? -m? -r? -F?"),
        "awk" | "gawk" => getopt("-f --file -v --assign -F --field-separator -i --include"),
        "patch" => getopt("-i --input -p --strip -d --directory -o --output"),
        "sort" => getopt("-o --output -k --key -t --field-separator -S -T"),
        "head" | "tail" => getopt("-n --lines -c --bytes"),
        "curl" => exact(
            "-o --output -H --header -d --data -X --request -u --user -A -e -b -c -F -T -m -w -x",
        ),
        "wget" => exact("-O --output-document -o --output-file -P --directory-prefix -U -t -T"),
        "unzip" => getopt("-d -P"),
        "tar" => getopt("-f --file -C --directory -T -X -I"),
        "chmod" | "chown" | "chgrp" => getopt(""),
        "crontab" => getopt("-u"),
        "forge-bash" => group(FORGE_BASH),
        "forge-bash trash" | "forge-bash run" | "forge-bash policy" => exact(FORGE_BASH),

        "terraform" | "tofu" => plain(Words, "-var -var-file -target"),
        "git" => group("-C -c --git-dir --work-tree --namespace --config-env"),
        "git push" => getopt("-o --push-option --repo --receive-pack --exec"),
        "git clean" => getopt("-e --exclude"),
        "git commit" => {
            getopt("-m --message -F --file -C -c --author --date -t --template -S? -u?")
        }
        "git checkout" | "git switch" => getopt("-b -B -c -C --orphan"),
        "git restore" => getopt("-s --source"),
        "git branch" => getopt("-u --set-upstream-to --sort"),
        "git stash" => getopt("-m --message"),
        "git rebase" => getopt("-x --exec --onto -s --strategy -X"),
        "git filter-branch" => exact("--tree-filter --index-filter --env-filter --msg-filter"),
        "git submodule" | "git bisect" => group(""),

        _ => Grammar { known: false, ..getopt("") },
    }
}
