//! Programs that run another, from one table. Their options are in [`super::options`].

use super::command::{Command, span_of};
use super::invocation::Field;
use super::options::{Arguments, canonical};
use super::shells::joined;
use super::state::Value;
use super::text::{SOME, UNKNOWN};
use super::walk::{Walk, Walked};
use crate::syntax::is_name;

/// What the words after a wrapper's own are.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    /// A program and its arguments.
    Words,
    /// Code for a shell, once joined by blanks.
    Code,
    /// Nothing that is run.
    Data,
}

/// Where the wrapped command runs.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// In the calling shell, so that `command cd` holds.
    Shell,
    Child,
    /// In a child, at the top of another root.
    Root,
    /// In a home folder on another machine.
    Host,
    Container,
}

/// Lists of options are blank-separated.
#[derive(Clone, Copy)]
struct Wrapper {
    /// How many operands are its own: the `5` of `timeout 5 a`.
    operands: usize,
    rest: Rest,
    place: Place,
    /// With one of these options it runs nothing.
    inert: &'static str,
    /// The value of these options is code for a shell.
    code: &'static str,
    /// The value of these options is the directory to run in.
    directory: &'static str,
    /// With one of these options, the rest is [`Rest::Words`] and no operand is its own.
    direct: &'static str,
    /// With no command, it starts a shell that reads its input.
    starts_shell: bool,
}

const PLAIN: Wrapper = Wrapper {
    operands: 0,
    rest: Rest::Words,
    place: Place::Child,
    inert: "--help --version",
    code: "",
    directory: "",
    direct: "",
    starts_shell: false,
};
const AFTER_ONE: Wrapper = Wrapper { operands: 1, ..PLAIN };
const LOGIN: Wrapper = Wrapper { starts_shell: true, ..PLAIN };
const CODE: Wrapper = Wrapper { rest: Rest::Code, ..PLAIN };
const ONLY_OPTIONS: Wrapper = Wrapper { operands: usize::MAX, rest: Rest::Data, ..PLAIN };

fn wrapper(key: &str) -> Option<Wrapper> {
    Some(match key {
        "command" => Wrapper { place: Place::Shell, inert: "-v -V", ..PLAIN },
        "builtin" => Wrapper { place: Place::Shell, ..PLAIN },
        "exec" | "time" | "nice" | "nohup" | "setsid" | "stdbuf" | "busybox" | "strace"
        | "ltrace" | "valgrind" | "perf stat" | "perf record" | "numactl" | "prlimit"
        | "setpriv" | "unbuffer" | "chronic" | "xvfb-run" | "systemd-run" | "caffeinate"
        | "proxychains" | "torsocks" | "sshpass" | "eatmydata" | "dbus-run-session"
        | "firejail" | "entr" | "tini" | "dumb-init" | "git bisect run" => PLAIN,
        "uvx" | "poetry run" | "pipenv run" | "pdm run" | "hatch run" | "rye run" | "pixi run"
        | "conda run" | "bundle exec" | "pnpm exec" | "yarn exec" | "rbenv exec" | "pyenv exec"
        | "asdf exec" | "mise exec" => PLAIN,
        "dotenv" | "cross-env" | "op run" | "lerna exec" | "nix develop" => PLAIN,
        "aws-vault exec" => AFTER_ONE,
        "watchexec" => CODE,
        "hyperfine" => Wrapper { code: "-p --prepare -c --cleanup -s --setup", ..CODE },
        "git filter-branch" => Wrapper { code: "--tree-filter", ..ONLY_OPTIONS },
        "vagrant ssh" => Wrapper { place: Place::Host, code: "-c --command", ..ONLY_OPTIONS },
        "uv run" => Wrapper { directory: "--directory", ..PLAIN },
        "npx" => Wrapper { code: "-c --call", ..PLAIN },
        "env" => Wrapper { directory: "-C --chdir", ..PLAIN },
        "ionice" => Wrapper { inert: "-p --pid -P --pgid -u --uid", ..PLAIN },
        "screen" => Wrapper { inert: "-r -x -X", ..PLAIN },
        "timeout" | "gosu" | "su-exec" | "setarch" | "faketime" | "direnv exec" => AFTER_ONE,
        "taskset" | "chrt" => Wrapper { inert: "-p --pid", ..AFTER_ONE },
        "flock" => Wrapper { code: "-c --command", ..AFTER_ONE },
        "sudo" => Wrapper {
            inert: "-l --list -v --validate -e --edit -K -V --version --help",
            directory: "-D --chdir",
            ..LOGIN
        },
        "doas" => Wrapper { inert: "-C -L", ..LOGIN },
        "pkexec" | "run0" | "nsenter" | "unshare" | "fakeroot" => LOGIN,
        "chroot" => Wrapper { operands: 1, place: Place::Root, ..LOGIN },
        "su" | "runuser" => Wrapper {
            code: "-c --command --session-command",
            direct: "-u --user",
            starts_shell: true,
            ..ONLY_OPTIONS
        },
        "sg" => Wrapper { operands: 1, code: "-c", starts_shell: true, ..CODE },
        "script" => Wrapper { code: "-c --command", starts_shell: true, ..ONLY_OPTIONS },
        "at" | "batch" => Wrapper { inert: "-l -r -d -c -f", starts_shell: true, ..ONLY_OPTIONS },
        "nix-shell" => Wrapper { code: "--run --command", ..ONLY_OPTIONS },
        "git rebase" => Wrapper { code: "-x --exec", ..ONLY_OPTIONS },
        "watch" => Wrapper { direct: "-x --exec", ..CODE },
        "git submodule foreach" => CODE,
        "forge-bash run" => Wrapper { directory: "--cwd", ..CODE },
        "tmux new" | "tmux new-session" | "tmux neww" | "tmux new-window" | "tmux splitw"
        | "tmux split-window" => Wrapper { directory: "-c", ..CODE },
        "ssh" => Wrapper {
            operands: 1,
            place: Place::Host,
            inert: "-N -G -V -O -W",
            starts_shell: true,
            ..CODE
        },
        "docker exec" | "docker compose exec" | "kubectl exec" => {
            Wrapper { place: Place::Container, directory: "-w --workdir", ..AFTER_ONE }
        }
        _ => return None,
    })
}

/// Whether `name` is a wrapper, or has a subcommand that may be one.
pub fn is_wrapper(name: &str) -> bool {
    wrapper(canonical(name)).is_some() || Arguments::has_subcommands(name)
}

impl Walk<'_> {
    /// Gives `false` if `name` runs no other program here.
    pub fn wrapper(&mut self, name: &str, command: &Command) -> Walked<bool> {
        if !is_wrapper(name) {
            return Ok(false);
        }
        let args = &command.words[1..];
        let mut arguments =
            Arguments::read(name, args, |key| wrapper(key).map_or(0, |w| w.operands));
        let Some(mut wrapper) = wrapper(&arguments.key).filter(|w| !arguments.has(w.inert)) else {
            return Ok(false);
        };
        if Arguments::leading(name, args, 0).has(wrapper.direct) {
            arguments = Arguments::leading(name, args, 0);
            wrapper.rest = Rest::Words;
        }
        let name = if arguments.subcommands == 0 { name } else { &arguments.key };
        let run = |walk: &mut Self| walk.wrapped(&wrapper, &arguments, command);
        self.via(
            name,
            |walk| if wrapper.place == Place::Shell { run(walk) } else { walk.subshell(run) },
        )?;
        Ok(true)
    }

    fn wrapped(&mut self, wrapper: &Wrapper, arguments: &Arguments, command: &Command) -> Walked {
        if matches!(wrapper.place, Place::Host | Place::Container) {
            self.go_remote();
        }
        let start = match wrapper.place {
            Place::Root => Some("/".into()),
            Place::Host => self.home(""),
            _ => None,
        };
        self.enter(start.as_slice())?;
        self.enter(arguments.value(wrapper.directory).map(|value| value.text).as_slice())?;
        if let Some(code) = arguments.value(wrapper.code) {
            self.note_computed_code(&code, command)?;
            return self.new_shell(&[], |walk| walk.code(&code));
        }
        if let Some(split) = arguments.value("-S --split-string").filter(|_| arguments.key == "env")
        {
            return self.split_string(&split, arguments.rest, command);
        }
        self.rest(wrapper, arguments.rest, command)?;
        // In `env "$SETTING" a`, what was taken for the program may be an assignment.
        let is_hole = |word: &&Field| {
            !word.vanishes && word.text.chars().all(|c| matches!(c, UNKNOWN | SOME))
        };
        let holes = arguments.rest.iter().take_while(is_hole).count();
        if holes > 0 && arguments.key == "env" {
            self.rest(wrapper, &arguments.rest[holes..], command)?;
        }
        // In `ssh $OPTIONS host a`, what was taken for the host may be no word.
        let is_remote = matches!(wrapper.place, Place::Host | Place::Container);
        if is_remote
            && arguments.rest.len() > 1
            && arguments.operands.last().is_some_and(|o| o.vanishes)
        {
            self.rest(wrapper, &arguments.rest[1..], command)?;
        }
        Ok(())
    }

    fn rest(&mut self, wrapper: &Wrapper, mut words: &[Field], command: &Command) -> Walked {
        // `env` and `sudo` take assignments first. To other wrappers these name no program.
        while let Some((first, rest)) = words.split_first().filter(|_| wrapper.rest == Rest::Words)
        {
            match first.text.split_once('=') {
                Some((name, value)) if !name.contains('/') && wrapper.place != Place::Shell => {
                    if is_name(name) {
                        self.state.set(name, vec![Value::text(value)]);
                        self.state.export(name);
                    }
                }
                _ if matches!(&*first.text, "-" | "--") => {}
                _ => break,
            }
            words = rest;
        }
        match (wrapper.rest, joined(words)) {
            (Rest::Words, Some(_)) => {
                self.run(&command.wrapping(words, &span_of(words, command.span)))
            }
            (Rest::Code, Some(code)) => {
                self.note_computed_code(&code, command)?;
                self.new_shell(&[], |walk| walk.code(&code))
            }
            _ if wrapper.starts_shell => self.script("sh", &self.input.clone(), &[], command),
            _ => Ok(()),
        }
    }

    /// `env -S 'a b' c` is `env a b c`.
    fn split_string(&mut self, split: &Field, rest: &[Field], command: &Command) -> Walked {
        let text = split.text.replace(r"\_", " ");
        let pieces = shlex::split(&text).unwrap_or_default();
        let mut words = vec![command.words[0].clone()];
        words.extend(pieces.into_iter().map(|piece| split.with(piece)).chain(rest.iter().cloned()));
        self.run(&command.wrapping(&words, command.span))
    }
}
