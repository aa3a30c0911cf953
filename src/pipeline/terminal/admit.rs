//! Decides whether input may go to a running program, by what that program makes of text.

use super::command::require_finished;
use super::{Visit, not_sent};
use crate::format::Failure;
use crate::terminal::{Audience, Echo, Edited, Editing, Foreground, Run};

/// The terminal drops the rest of a longer line, unless the program has a line editor.
const LONGEST_LINE: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };
const LONGEST_INPUT: usize = 4 << 20;

/// A reply shows no more than this of an echo anyway.
const LONGEST_ECHO: usize = 50 << 10;

/// Ctrl-E Ctrl-U empties a line editor's line, and Ctrl-U alone the terminal's.
const CLEAR_LINE: &str = "\x05\x15";
const LITERAL_TAB: &str = "\x16\t";
const PASTE: [&str; 2] = ["\x1b[200~", "\x1b[201~"];

#[derive(Clone, Copy)]
pub(super) enum Input<'a> {
    /// Lines of text, to which Enter is added.
    Lines(&'a str),
    /// What each key sends.
    Keys(&'a [String]),
}

pub(super) struct Admitted {
    /// What to send. If there are several pieces, each is only for a reader that is still there.
    pub pieces: Vec<String>,
    /// It is a password, of which nothing may be kept.
    pub secret: bool,
    pub echo: Echo,
}

impl Visit<'_> {
    pub(super) async fn admit(
        &mut self,
        run: Run,
        reader: &Foreground,
        input: Input<'_>,
    ) -> Result<Admitted, Failure> {
        let state = self.pane.state();
        let text = match input {
            Input::Lines(lines) => format!("{lines}\n"),
            Input::Keys(keys) => keys.concat(),
        };
        require_deliverable(&text, reader)?;
        let secret = reader.wants_password(&self.pane.last_line());
        if secret && text.trim_end_matches(['\r', '\n']).contains(['\r', '\n']) {
            return Err(not_sent(
                "a password prompt takes one line, and the rest would go unchecked",
            ));
        }

        // What a nested shell's command doesn't read, that shell will.
        let (audience, pid) = match reader.shell_below.filter(|_| !reader.may_read()) {
            Some(shell) => (Audience::Shell, shell),
            None => (reader.audience, reader.pid),
        };
        let checked = !secret && audience != Audience::Language;
        let line_editor = state.modes.has_line_editor();
        let mut typed = self.pane.typed();
        typed.address(run.serial, (pid, state.modes.full_screen));
        if checked {
            if let Input::Lines(lines) = input {
                require_plain(lines)?;
                if audience == Audience::Shell {
                    typed.clear_line();
                }
            }
            let editing = Editing {
                shell: audience == Audience::Shell || line_editor,
                tab_is_text: reader.canonical || matches!(input, Input::Lines(_)),
            };
            let continues = typed.is_mid_command();
            let cwd = self.pane.directory_of(reader).await;
            for command in typed.press(&text, editing).map_err(unknown_line)? {
                let request = self.request(command, cwd.clone(), audience == Audience::Remote);
                self.reply.note(self.pipeline.gate.check(request).await?.notes());
            }
            if let (Input::Lines(lines), Audience::Shell, false) = (input, audience, continues) {
                require_finished(lines)?;
            }
        }

        // Unchecked text must not run on into the nested shell when its reader ends.
        let stepwise = !checked && reader.shell_below.is_some();
        let is_text = matches!(input, Input::Lines(_));
        let echoed = is_text && !secret && (reader.echo || !reader.canonical);
        let echo = Echo {
            from: state.written,
            text: if echoed { text.chars().take(LONGEST_ECHO).collect() } else { String::new() },
            by_editor: is_text && line_editor && !stepwise,
        };
        typed.echo = echo.clone();
        self.pane.set_typed(&typed).map_err(not_sent)?;

        let pieces = match input {
            Input::Keys(keys) if stepwise => {
                let lines = keys.iter().flat_map(|key| key.split_inclusive(['\r', '\n']));
                lines.map(str::to_owned).collect()
            }
            Input::Keys(_) => vec![text],
            Input::Lines(_) if stepwise => text.lines().map(|line| format!("{line}\r")).collect(),
            Input::Lines(lines) => vec![spelled(lines, reader, checked, line_editor)],
        };
        Ok(Admitted { pieces, secret, echo })
    }
}

/// The keys that put exactly `lines` before the reader, and enter them.
fn spelled(lines: &str, reader: &Foreground, checked: bool, takes_paste: bool) -> String {
    let clear = match reader.audience {
        Audience::Shell if checked => &CLEAR_LINE[usize::from(reader.canonical)..],
        _ => "",
    };
    if takes_paste && !reader.canonical && lines.contains(['\t', '\n']) {
        return [clear, PASTE[0], lines, PASTE[1], "\r"].concat();
    }
    // A bare tab would make a line editor complete the word, into something that wasn't checked.
    let tab = if checked && !reader.canonical { LITERAL_TAB } else { "\t" };
    let enter = if reader.canonical { "\n" } else { "\r" };
    [clear, &lines.replace('\t', tab).replace('\n', enter), enter].concat()
}

fn require_deliverable(text: &str, reader: &Foreground) -> Result<(), Failure> {
    if text.len() > LONGEST_INPUT {
        return Err(not_sent("the input is longer than the limit of 4 MiB"));
    }
    if reader.canonical && text.split(['\n', '\r']).any(|line| line.len() > LONGEST_LINE) {
        return Err(not_sent(format!(
            "`{}` reads whole lines, which the terminal would cut at {LONGEST_LINE} bytes. Put \
             the text in a file instead",
            reader.name
        )));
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

fn unknown_line(_: Edited) -> Failure {
    not_sent(
        "history, completion or cursor keys have changed this shell's line, so it can't be \
         checked. Clear it with send_control_signal, and send the command with execute_command",
    )
}
