//! Checks input for a running program, in the way that suits that kind of program.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::delivery::{Delivery, Input, Treatment};
use super::typed::{Echo, Editing, Typed, UnknownLine};
use crate::audit::Checked;
use crate::backend::Call;
use crate::backend::tmux::client::TypingLock;
use crate::backend::tmux::foreground::{Foreground, ReaderKind};
use crate::backend::tmux::protocol::{Run, State};
use crate::gate::Request;
use crate::guard::syntax;
use crate::reply::Failure;

/// The program that input would go to, with the typing lock.
pub struct Recipient {
    pub typing: TypingLock,
    pub run: Run,
    pub reader: Foreground,
}

/// Input that may be sent, to the program for which it was checked.
#[must_use]
pub struct CheckedInput {
    recipient: Recipient,
    /// The text to send. Each further piece is sent only if the same program still reads.
    pieces: VecDeque<String>,
    treatment: Treatment,
    pub echo: Echo,
    /// The program's directory.
    pub cwd: PathBuf,
    /// For the log: the commands that the input completes, if any.
    pub commands: Option<Checked>,
}

impl Recipient {
    /// `request` makes the gate's request for a command in a directory.
    pub async fn check(
        self,
        input: Input<'_>,
        call: &Call,
        request: impl Fn(String, PathBuf) -> Request,
    ) -> Result<CheckedInput, Failure> {
        if let Some(refusal) = Failure::of_marker(&input.text()) {
            return Err(refusal);
        }
        call.masker.allow(&input.text());
        let pane = &self.typing.pane;
        let State { modes, written, .. } = pane.state();
        let (kind, pid) = self.final_reader();
        let treatment = match kind {
            _ if self.reader.wants_password(&pane.last_line()) => Treatment::Secret,
            ReaderKind::NotAShell => Treatment::Unchecked,
            kind => Treatment::Checked(kind),
        };
        let delivery = Delivery { input, treatment, reader: &self.reader, modes };
        delivery.require_possible().map_err(Failure::not_sent)?;

        // The directory of another user's program is hidden, and is most likely the shell's.
        let cwd = self.reader.directory.clone().unwrap_or_else(|| pane.directory());
        let mut typed = Typed::read(pane);
        typed.address(self.run.serial, (pid, modes.full_screen));
        let mut commands = None;
        if let Treatment::Checked(kind) = treatment {
            let request = |command| Request {
                remote: kind == ReaderKind::Remote,
                // A nested shell may have a PATH of its own, as after `sudo -i`.
                has_own_name: false,
                ..request(command, cwd.clone())
            };
            commands = check_commands(&delivery, kind, &mut typed, call, request).await?;
        }

        let (pieces, echo) = (delivery.pieces(), delivery.echo(written));
        typed.echo = echo.clone();
        typed.save(&self.typing).map_err(Failure::not_sent)?;
        Ok(CheckedInput { recipient: self, pieces, treatment, echo, cwd, commands })
    }

    /// The kind and the process id of the program that will read the input in the end. If a nested
    /// shell's command doesn't read it, that shell will.
    fn final_reader(&self) -> (ReaderKind, i32) {
        match self.reader.shell_below {
            Some(shell) if !self.reader.may_read() => (ReaderKind::Shell, shell),
            // The system doesn't say whether it reads, so the shell may get the input after all.
            Some(_) if !self.reader.reads() && self.reader.kind == ReaderKind::NotAShell => {
                (ReaderKind::Other, self.reader.pid)
            }
            _ => (self.reader.kind, self.reader.pid),
        }
    }
}

impl CheckedInput {
    pub fn recipient(&self) -> &Recipient {
        &self.recipient
    }

    pub fn is_secret(&self) -> bool {
        self.treatment == Treatment::Secret
    }

    pub fn is_all_sent(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Sends the next piece. Returns false if the command has ended.
    pub async fn send_piece(&mut self) -> anyhow::Result<bool> {
        let Recipient { typing, run, .. } = &self.recipient;
        typing.send(run.serial, self.pieces.pop_front().unwrap_or_default()).await
    }
}

/// Adds the input to `typed`, and has the gate check each command that it might complete.
async fn check_commands(
    delivery: &Delivery<'_>,
    kind: ReaderKind,
    typed: &mut Typed,
    call: &Call,
    request: impl Fn(String) -> Request,
) -> Result<Option<Checked>, Failure> {
    let begins_command = !typed.is_mid_command();
    let mut commands = None;
    for command in commands_in(delivery, kind, typed)? {
        let cleared = call.check(request(command)).await?;
        let checked = commands.get_or_insert(Checked::new(cleared.request().remote));
        checked.add_writes(cleared.writes());
    }
    if let Input::Lines(lines) = delivery.input
        && kind == ReaderKind::Shell
        && begins_command
    {
        require_finished(lines)?;
    }
    Ok(commands)
}

fn commands_in(
    Delivery { input, reader, modes, .. }: &Delivery,
    kind: ReaderKind,
    typed: &mut Typed,
) -> Result<Vec<String>, Failure> {
    let mut editing = Editing {
        shell: kind == ReaderKind::Shell || modes.has_line_editor(),
        tab_is_text: reader.tty.canonical,
    };
    // Lines are encoded so that a tab stays a tab, and so that a shell's line is cleared first.
    if let Input::Lines(lines) = input {
        require_plain(lines)?;
        editing.tab_is_text = true;
        if kind == ReaderKind::Shell {
            typed.clear_line();
        }
    }
    typed.press(&input.text(), editing).map_err(|UnknownLine| {
        Failure::not_sent(
            "history, completion or cursor keys have changed this shell's line, so it can't be \
             checked. Clear it with send_control_signal, and send the command with execute_command",
        )
    })
}

fn require_plain(lines: &str) -> Result<(), Failure> {
    match lines.chars().find(|&it| it.is_control() && it != '\n' && it != '\t') {
        None => Ok(()),
        Some(control) => Err(Failure::not_sent(format!(
            "the input has the control character {control:?}, which would edit the line after it \
             was checked. Press keys with send_keys or send_control_signal"
        ))),
    }
}

/// Refuses an incomplete command, since a shell would take the next call's text for the rest of it.
pub fn require_finished(command: &str) -> Result<(), Failure> {
    match syntax::unfinished(command) {
        None => Ok(()),
        Some(open) => Err(Failure::not_run(format!(
            "the command is incomplete: bash would wait for more after {open}. Send all of it in one call"
        ))),
    }
}
