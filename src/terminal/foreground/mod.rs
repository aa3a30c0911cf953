//! The program that has the terminal: whether it reads, and what text means to it.

mod audience;

use std::fs::File;
use std::iter::successors;
use std::path::PathBuf;

use rustix::termios::{InputModes, LocalModes, tcgetattr};

use crate::processes::{self, Process, Wait};
use crate::terminal::protocol::{Folder, State};
pub use audience::Audience;

#[derive(Debug, Clone)]
pub struct Foreground {
    /// The process that would get the input.
    pub pid: i32,
    pub name: String,
    pub command_line: String,
    pub audience: Audience,
    pub is_own_shell: bool,
    /// All processes that have the terminal, but for the pane's own shell.
    pub job: Vec<Process>,
    /// The interactive shell, other than ours, that this program was started from.
    pub shell_below: Option<i32>,
    pub directory: Option<PathBuf>,
    /// Several lines must reach it in one piece: it would indent each, or run one that reads the rest.
    pub takes_blocks: bool,
    /// It is a REPL that indents each new line, as Python does from 3.13 on.
    pub indents_by_itself: bool,
    /// What it reads may be piped to a shell, as in `python3 | sh`.
    feeds_shell: bool,
    pub wait: Wait,
    pub has_unread_input: bool,
    /// The terminal collects whole lines, as it does for programs without a line editor.
    pub canonical: bool,
    /// Enter arrives as a carriage return. bash's line editor asks for that, and `read -n` doesn't.
    pub raw_enter: bool,
    pub echo: bool,
}

/// The pane's shell and its descendants, each after its parent.
struct Family<'a> {
    members: Vec<Process>,
    nonce: &'a str,
}

impl Foreground {
    pub fn of(tty: &File, state: &State, folder: &Folder) -> Option<Self> {
        // First, since a program that has just taken its input no longer looks as if it waits.
        let has_unread_input = rustix::io::ioctl_fionread(tty).is_ok_and(|count| count > 0);
        let family =
            Family { members: processes::family(state.pid, &state.tty), nonce: folder.nonce() };
        let modes = tcgetattr(tty).ok()?;

        let reader = family.reader()?;
        let worker = family.worker_behind(reader);
        let feeds_shell = family.feeds_shell(reader);
        let audience = match family.audience(reader) {
            audience if feeds_shell => audience.max(Audience::Other),
            audience => audience,
        };
        let is_own_shell = |it: &Process| it.pid == state.pid && family.is_ours(it);
        Some(Self {
            pid: reader.pid,
            name: reader.name.clone(),
            command_line: reader.arguments.join(" "),
            audience,
            is_own_shell: is_own_shell(reader),
            job: family.in_foreground().filter(|it| !is_own_shell(it)).cloned().collect(),
            shell_below: family.shell_below(reader),
            directory: processes::directory(worker.pid),
            takes_blocks: worker.indents_by_itself()
                || matches!(family.audience(worker), Audience::Shell | Audience::Remote),
            indents_by_itself: worker.indents_by_itself(),
            feeds_shell,
            wait: family.wait_of(reader),
            has_unread_input,
            canonical: modes.local_modes.contains(LocalModes::ICANON),
            raw_enter: !modes.input_modes.contains(InputModes::ICRNL),
            echo: modes.local_modes.contains(LocalModes::ECHO),
        })
    }

    /// It reads, by the system's word or by how it has set the terminal.
    pub fn reads(&self) -> bool {
        self.wait >= Wait::Polls || (self.may_read() && !(self.canonical && self.echo))
    }

    pub fn may_read(&self) -> bool {
        self.wait >= Wait::Unknown
    }

    pub fn surely_reads(&self) -> bool {
        self.reads() && !self.has_unread_input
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

impl Family<'_> {
    fn in_foreground(&self) -> impl Iterator<Item = &Process> {
        self.members.iter().filter(|it| it.in_foreground)
    }

    /// The one that most surely waits for input.
    fn reader(&self) -> Option<&Process> {
        let rank = |it: &&Process| (self.wait_of(it), self.is_leaf(it), self.audience(it));
        // Nothing has the terminal between a command's end and its shell taking it back.
        let innermost_shell =
            || self.members.iter().rfind(|it| self.audience(it) == Audience::Shell);
        self.in_foreground().max_by_key(rank).or_else(innermost_shell).or(self.members.first())
    }

    /// `sudo -i` and `script` read on behalf of a program on a terminal of their own.
    fn worker_behind<'a>(&'a self, reader: &'a Process) -> &'a Process {
        if reader.named() != Audience::Other {
            return reader;
        }
        let child = |of: &&Process| self.members.iter().rfind(|it| it.parent == of.pid);
        successors(Some(reader), child).last().unwrap_or(reader)
    }

    fn feeds_shell(&self, reader: &Process) -> bool {
        let mut others = self.in_foreground().filter(|it| it.pid != reader.pid);
        others.any(|it| self.is_leaf(it) && it.named() == Audience::Shell)
    }

    fn shell_below(&self, reader: &Process) -> Option<i32> {
        let parent = |of: &&Process| self.members.iter().find(|it| it.pid == of.parent);
        let mut ancestors = successors(Some(reader), parent).skip(1);
        ancestors.find(|it| self.audience(it) == Audience::Shell).map(|it| it.pid)
    }

    fn is_leaf(&self, process: &Process) -> bool {
        !self.in_foreground().any(|it| it.parent == process.pid)
    }

    /// Where the system doesn't say, a parent is taken to wait for its child.
    fn wait_of(&self, process: &Process) -> Wait {
        match process.wait {
            Wait::Unknown if !self.is_leaf(process) => Wait::Elsewhere,
            wait => wait,
        }
    }

    /// What our own shell reads during a command is that command's input.
    fn audience(&self, process: &Process) -> Audience {
        if self.is_ours(process) { Audience::Other } else { process.audience() }
    }

    /// It is the pane's shell or a subshell of it, as the path of its rc file shows.
    fn is_ours(&self, process: &Process) -> bool {
        let is_bash = process.arguments.iter().any(|word| word == "--rcfile");
        is_bash && process.arguments.iter().any(|word| word.contains(self.nonce))
    }
}
