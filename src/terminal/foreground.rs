//! The program that has the terminal: whether it reads, and what text means to it.

use std::fs::File;
use std::path::PathBuf;

use rustix::termios::{LocalModes, tcgetattr};

use super::processes::{self, Process, Wait};
use super::state::State;

/// What a program makes of text, from the least to the most closely checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    /// Known not to be a shell, so that rules about shell commands say nothing about its input.
    Language,
    /// Passes it to another machine or a container.
    Remote,
    /// Might pass it to a shell here.
    Other,
    /// An interactive shell inside ours.
    Shell,
}

/// Programs by name, without any version at its end.
const KNOWN: &[(Audience, &str)] = &[
    (
        Audience::Language,
        "python ipython bpython pypy node nodejs deno bun irb ruby lua luajit php",
    ),
    (Audience::Language, "R julia ghci ghc erl beam.smp iex jshell octave bc dc gdb lldb"),
    (Audience::Language, "psql mysql mariadb sqlite duckdb redis-cli valkey-cli mongosh"),
    (Audience::Language, "vi vim vim.basic vim.tiny vim.nox vim.gtk view nvim nano pico emacs"),
    (Audience::Language, "emacs-nox ed micro hx helix kak joe less more most top htop"),
    (Audience::Remote, "ssh autossh mosh-client telnet docker docker-compose podman nerdctl"),
    (Audience::Remote, "kubectl oc"),
    (Audience::Shell, "sh bash rbash dash ash zsh ksh mksh yash fish csh tcsh"),
];

#[derive(Debug, Clone)]
pub struct Foreground {
    /// The process that would get the input.
    pub pid: i32,
    pub name: String,
    pub command_line: String,
    pub audience: Audience,
    /// The interactive shell, other than ours, that this program was started from.
    pub shell_below: Option<i32>,
    pub(super) directory: Option<PathBuf>,
    /// What it reads may be piped to a shell, as in `python3 | sh`.
    feeds_shell: bool,
    pub(super) wait: Wait,
    pub(super) has_unread_input: bool,
    /// The terminal collects whole lines, as it does for programs without a line editor.
    pub canonical: bool,
    pub echo: bool,
}

impl Foreground {
    pub(super) fn of(tty: &File, state: &State) -> Option<Self> {
        // First, since a program that has just taken its input no longer looks as if it waits.
        let has_unread_input = rustix::io::ioctl_fionread(tty).is_ok_and(|count| count > 0);
        let family = processes::family(state.pid, &state.tty);
        let modes = tcgetattr(tty).ok()?.local_modes;

        let group: Vec<_> = family.iter().filter(|it| it.in_foreground).collect();
        let is_leaf = |process: &Process| !group.iter().any(|it| it.parent == process.pid);
        // Where the system doesn't say, a parent is taken to wait for its child.
        let wait_of = |process: &Process| match process.wait {
            Wait::Unknown if !is_leaf(process) => Wait::Elsewhere,
            wait => wait,
        };
        let rank = |it: &&&Process| (wait_of(it), is_leaf(it), audience(it));
        // The group is empty between a command's end and its shell taking the terminal back.
        let shell = || family.iter().rfind(|it| audience(it) == Audience::Shell).or(family.first());
        let reader = group.iter().max_by_key(rank).copied().or_else(shell)?;
        let mut others = group.iter().filter(|it| it.pid != reader.pid);
        let feeds_shell = others.any(|it| is_leaf(it) && named(it) == Audience::Shell);
        let least = if feeds_shell { Audience::Other } else { Audience::Language };

        let parent = |of: &&Process| family.iter().find(|it| it.pid == of.parent);
        let mut ancestors = std::iter::successors(Some(reader), parent).skip(1);
        // `sudo -i` and `script` read on behalf of a shell on a terminal of their own.
        let child = |of: &&Process| family.iter().rfind(|it| it.parent == of.pid);
        let is_proxy = named(reader) == Audience::Other;
        let worker = std::iter::successors(Some(reader), child).last().filter(|_| is_proxy);
        Some(Self {
            pid: reader.pid,
            name: reader.name.clone(),
            command_line: reader.arguments.join(" "),
            audience: audience(reader).max(least),
            shell_below: ancestors.find(|it| audience(it) == Audience::Shell).map(|it| it.pid),
            directory: processes::directory(worker.unwrap_or(reader).pid),
            feeds_shell,
            wait: wait_of(reader),
            has_unread_input,
            canonical: modes.contains(LocalModes::ICANON),
            echo: modes.contains(LocalModes::ECHO),
        })
    }

    /// It reads, by the system's word or by how it has set the terminal.
    pub fn reads(&self) -> bool {
        self.wait >= Wait::Polls || (self.may_read() && !(self.canonical && self.echo))
    }

    pub fn may_read(&self) -> bool {
        self.wait >= Wait::Unknown
    }

    pub(super) fn surely_reads(&self) -> bool {
        self.reads() && !self.has_unread_input
    }

    /// It is the pane's own shell, waiting for keys.
    pub(super) fn is_idle_shell_of(&self, state: &State) -> bool {
        self.pid == state.pid && self.surely_reads()
    }

    /// Whether it asks for a secret, given the text on the cursor's row.
    pub fn wants_password(&self, row: &str) -> bool {
        let row = row.trim_end().to_lowercase();
        let words = ["password", "passphrase", "passcode"];
        let says_so = row.ends_with(':') && words.iter().any(|word| row.contains(word));
        // Behind ssh or sudo the terminal's modes are not the asker's, and a shell without a line
        // editor reads commands in just the same modes after `stty -echo`.
        let plain_shell = self.audience == Audience::Shell && self.name != "bash";
        self.reads()
            && !self.echo
            && (says_so || (self.canonical && !plain_shell && !self.feeds_shell))
    }
}

fn audience(process: &Process) -> Audience {
    match named(process) {
        Audience::Shell if !is_interactive(&process.arguments) => Audience::Other,
        audience => audience,
    }
}

/// By the kernel's name for the process, or else by its own: a runtime may rename its main thread.
fn named(process: &Process) -> Audience {
    let own = process.arguments.first().and_then(|path| path.rsplit('/').next());
    let look_up = |name: &str| {
        let name = name.trim_start_matches('-');
        let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let listed = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        KNOWN.iter().find(|(_, names)| listed(names)).map(|&(audience, _)| audience)
    };
    look_up(&process.name).or_else(|| look_up(own?)).unwrap_or(Audience::Other)
}

/// Whether a shell with these arguments reads commands from the terminal, and isn't the pane's own.
fn is_interactive(arguments: &[String]) -> bool {
    let mut words = arguments.iter().skip(1);
    while let Some(word) = words.next() {
        let takes_value = ["--rcfile", "--init-file", "-o", "+o", "-O", "+O"].contains(&&**word);
        if takes_value && words.next().is_some_and(|value| value.ends_with("/hooks.bash")) {
            return false;
        }
        if !word.starts_with(['-', '+']) {
            return false;
        }
    }
    true
}
