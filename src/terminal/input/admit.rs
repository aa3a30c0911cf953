//! Decides whether input may go to a running program, by what that program makes of text.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::spelling::{spell, spell_checked};
use super::typed::{Echo, Edited, Editing, Typed};
use crate::audit::Checked;
use crate::gate::{Gate, Request};
use crate::reply::Failure;
use crate::syntax;
use crate::terminal::client::Turn;
use crate::terminal::foreground::{Audience, Foreground};
use crate::terminal::protocol::{Modes, Run};

/// The terminal drops the rest of a longer line, unless the program has a line editor.
const LONGEST_LINE: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };
const LONGEST_INPUT: usize = 4 << 20;

/// A reply shows no more than this of an echo anyway.
const LONGEST_ECHO: usize = 50 << 10;

#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// Lines of text, to which Enter is added.
    Lines(&'a str),
    /// What each key sends.
    Keys(&'a [String]),
}

/// The program that input would go to, while this call has the right to type.
pub struct Recipient<'a> {
    pub turn: Turn<'a>,
    pub run: Run,
    pub reader: Foreground,
}

/// Input that may be sent, to the program for which it was checked.
#[must_use]
pub struct Admitted<'a> {
    recipient: Recipient<'a>,
    /// If there are several, each is only for a reader that is still there.
    pieces: VecDeque<String>,
    treatment: Treatment,
    pub echo: Echo,
    /// What the check has to tell.
    pub notes: Vec<String>,
    /// The program's directory.
    pub cwd: PathBuf,
    /// How it was checked, if it completed a command.
    pub checked: Option<Checked>,
}

#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    /// A password, of which nothing may be kept.
    Secret,
    /// It is for a program that is known not to be a shell.
    Unchecked,
    Checked(Audience),
}

impl<'a> Recipient<'a> {
    /// `request` makes the gate's request for a command in a directory.
    pub async fn admit(
        self,
        input: Input<'_>,
        gate: &Gate,
        request: impl Fn(String, PathBuf) -> Request,
    ) -> Result<Admitted<'a>, Failure> {
        let (pane, reader) = (self.turn.pane, &self.reader);
        let (state, text) = (pane.state(), input.text());
        require_deliverable(&text, reader)?;
        // What a nested shell's command doesn't read, that shell will.
        let (audience, pid) = match reader.shell_below {
            Some(shell) if !reader.may_read() => (Audience::Shell, shell),
            _ => (reader.audience, reader.pid),
        };
        let treatment = match audience {
            _ if reader.wants_password(&pane.last_line()) => Treatment::Secret,
            Audience::Language => Treatment::Unchecked,
            audience => Treatment::Checked(audience),
        };
        if treatment == Treatment::Secret {
            require_one_line(&text)?;
        }

        let (mut typed, mut notes) = (Typed::read(pane), Vec::new());
        let (cwd, mut checked) = (pane.directory_of(reader).await, None);
        typed.address(self.run.serial, (pid, state.modes.full_screen));
        if let Treatment::Checked(audience) = treatment {
            let begins_command = !typed.is_mid_command();
            for command in commands_in(input, &mut typed, audience, reader, state.modes)? {
                let remote = audience == Audience::Remote;
                // A nested shell may have a PATH of its own, as after `sudo -i`.
                let request =
                    Request { remote, has_own_name: false, ..request(command, cwd.clone()) };
                let cleared = gate.check(request).await?;
                notes.extend(cleared.notes());
                checked.get_or_insert_with(|| Checked::new(remote)).add_writes(cleared.writes());
            }
            if let (Input::Lines(lines), Audience::Shell, true) = (input, audience, begins_command)
            {
                require_finished(lines)?;
            }
        }

        let pieces = pieces(input, treatment, reader, state.modes);
        let mut echo = Echo { from: state.written, ..Echo::default() };
        if let Input::Lines(_) = input {
            echo.by_editor = state.modes.has_line_editor() && !is_stepwise(treatment, reader);
            if treatment != Treatment::Secret && (reader.tty.echo || !reader.tty.canonical) {
                echo.text = text.chars().take(LONGEST_ECHO).collect();
            }
        }
        typed.echo = echo.clone();
        typed.save(&self.turn).map_err(not_sent)?;
        Ok(Admitted { recipient: self, pieces, treatment, echo, notes, cwd, checked })
    }
}

impl Admitted<'_> {
    pub fn recipient(&self) -> &Recipient<'_> {
        &self.recipient
    }

    pub fn is_secret(&self) -> bool {
        self.treatment == Treatment::Secret
    }

    pub fn is_all_sent(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Sends the next piece. False if the command has ended.
    pub async fn send_piece(&mut self) -> anyhow::Result<bool> {
        let Recipient { turn, run, .. } = &self.recipient;
        turn.send(run.serial, self.pieces.pop_front().unwrap_or_default()).await
    }
}

impl Input<'_> {
    fn text(self) -> String {
        match self {
            Self::Lines(lines) => format!("{lines}\n"),
            Self::Keys(keys) => keys.concat(),
        }
    }
}

/// Follows the input in `typed`, and returns each command that it might complete.
fn commands_in(
    input: Input,
    typed: &mut Typed,
    audience: Audience,
    reader: &Foreground,
    modes: Modes,
) -> Result<Vec<String>, Failure> {
    let mut editing = Editing {
        shell: audience == Audience::Shell || modes.has_line_editor(),
        tab_is_text: reader.tty.canonical,
    };
    if let Input::Lines(lines) = input {
        require_plain(lines)?;
        editing.tab_is_text = true;
        if audience == Audience::Shell {
            typed.clear_line();
        }
    }
    typed.press(&input.text(), editing).map_err(|Edited| {
        not_sent(
            "history, completion or cursor keys have changed this shell's line, so it can't be \
             checked. Clear it with send_control_signal, and send the command with execute_command",
        )
    })
}

/// Unchecked text must not run on into a nested shell when its reader ends.
fn is_stepwise(treatment: Treatment, reader: &Foreground) -> bool {
    !matches!(treatment, Treatment::Checked(_)) && reader.shell_below.is_some()
}

fn pieces(
    input: Input,
    treatment: Treatment,
    reader: &Foreground,
    modes: Modes,
) -> VecDeque<String> {
    match (input, treatment) {
        (Input::Keys(keys), _) if is_stepwise(treatment, reader) => {
            let lines = keys.iter().flat_map(|key| key.split_inclusive(['\r', '\n']));
            lines.map(str::to_owned).collect()
        }
        (Input::Keys(keys), _) => [keys.concat()].into(),
        (Input::Lines(_), _) if is_stepwise(treatment, reader) => {
            input.text().lines().map(|line| format!("{line}\r")).collect()
        }
        (Input::Lines(lines), Treatment::Checked(_)) => {
            [spell_checked(lines, reader, modes)].into()
        }
        (Input::Lines(lines), _) => [spell(lines, reader, modes)].into(),
    }
}

fn require_deliverable(text: &str, reader: &Foreground) -> Result<(), Failure> {
    if text.len() > LONGEST_INPUT {
        return Err(not_sent("the input is longer than the limit of 4 MiB"));
    }
    if reader.tty.canonical && text.split(['\n', '\r']).any(|line| line.len() > LONGEST_LINE) {
        return Err(not_sent(format!(
            "`{}` reads whole lines, which the terminal would cut at {LONGEST_LINE} bytes. Put \
             the text in a file instead",
            reader.name
        )));
    }
    Ok(())
}

fn require_one_line(text: &str) -> Result<(), Failure> {
    if text.trim_end_matches(['\r', '\n']).contains(['\r', '\n']) {
        return Err(not_sent("a password prompt takes one line, and the rest would go unchecked"));
    }
    Ok(())
}

fn require_plain(lines: &str) -> Result<(), Failure> {
    match lines.chars().find(|&it| it.is_control() && it != '\n' && it != '\t') {
        None => Ok(()),
        Some(control) => Err(not_sent(format!(
            "the input has the control character {control:?}, which would edit the line after it \
             was checked. Press keys with send_keys or send_control_signal"
        ))),
    }
}

/// A shell would wait for the rest, and take the next call's text for it.
pub fn require_finished(command: &str) -> Result<(), Failure> {
    match syntax::unfinished(command) {
        None => Ok(()),
        Some(open) => Err(Failure::not_run(format!(
            "the command is incomplete: bash would wait for more after {open}. Send all of it in one call"
        ))),
    }
}

pub fn not_sent(cause: impl std::fmt::Display) -> Failure {
    Failure::error(format!("{cause:#}. Nothing was sent."))
}
