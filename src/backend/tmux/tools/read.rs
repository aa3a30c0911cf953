//! `read_terminal_buffer`: wait if asked to, then show the end of the pane or what is new in it.

use std::ops::Range;

use regex::Regex;
use tokio::time::Instant;

use super::TerminalCall;
use crate::backend::read::{DEFAULT_LINES, ReadOptions, report_if_nothing_new, report_match};
use crate::backend::tmux::client::{Excerpt, PatternSearch, Progress, Sinks, WaitFor, onward};
use crate::backend::tmux::input::Typed;
use crate::backend::tmux::protocol::{Phase, Run};
use crate::output::LINES_ABOVE;
use crate::reply::{Failure, Note};

impl TerminalCall<'_> {
    pub async fn read(&mut self, options: ReadOptions) -> Result<(), Failure> {
        let ReadOptions { lines, new, wait, until } = options;
        let deadline = Instant::now() + wait;
        let (latest, until) = (self.pane.state().latest(), until.as_ref());
        if !wait.is_zero() {
            self.place.step_aside();
        }
        // The stored output is deleted when the shell ends, and then only the screen can be read.
        let progress = if new && (!self.output.is_gone() || self.pane.is_all_shown()) {
            self.formatter = self.formatter.with_lines(lines);
            self.read_new(latest, until, deadline).await
        } else {
            self.read_screen(latest, until, deadline, lines.unwrap_or(DEFAULT_LINES)).await?
        };

        let is_over = matches!(progress, None | Some(Progress::Ended(_)));
        if is_over && !self.pane.is_live() {
            self.call.note([self.pane.report_end()]);
        } else if is_over && self.pane.state().running().is_none() {
            self.call.note([Note::AtPrompt]);
        }
        match progress {
            // The rc file is no command, and has no exit code to tell.
            None | Some(Progress::Ended(Run { serial: 0, .. })) => Ok(()),
            Some(progress) => self.report(progress),
        }
    }

    async fn read_new(
        &mut self,
        latest: Option<Run>,
        until: Option<&Regex>,
        deadline: Instant,
    ) -> Option<Progress> {
        let (pane, state) = (self.pane.clone(), self.pane.state());
        // What a full-screen program drew is gone with it.
        pane.mark_shown(&self.output, state.modes.entered_screen..state.modes.left_screen);
        let unshown = pane.unshown();
        let mut excerpt =
            Excerpt::new(&pane, &self.output, &unshown, self.formatter.capture("terminal"));
        let mut search = until.map(|until| PatternSearch::new(until, &self.output, &unshown, ""));

        let mut sinks = Sinks { excerpt: Some(&mut excerpt), search: search.as_mut() };
        let has_matched = sinks.take(&pane, state.written).await;
        let deadline = if has_matched { Instant::now() } else { deadline };
        // If the program shows a question that no reply has shown, the read returns at once.
        let is_question_due =
            until.is_none() && !pane.is_all_shown() && pane.shows_question().await;
        let deadline = if is_question_due { Instant::now() } else { deadline };
        let progress = self.wait(latest, &mut sinks, until, deadline).await;
        sinks.take(&pane, pane.state().written).await;

        // What came before a full-screen program is hidden behind it, and stays new until it ends.
        let modes = pane.state().modes;
        let visible = if modes.full_screen { modes.entered_screen } else { 0 };
        if unshown.iter().any(|it| it.start < excerpt.end() && it.end > visible) {
            self.render(excerpt, 0, progress).await;
        }
        report_if_nothing_new(self.call);
        if let Some(search) = search {
            report_match(self.call, search.found(&self.call.masker));
        }
        progress
    }

    async fn read_screen(
        &mut self,
        latest: Option<Run>,
        until: Option<&Regex>,
        deadline: Instant,
        lines: usize,
    ) -> Result<Option<Progress>, Failure> {
        let (pane, unshown) = (self.pane.clone(), self.pane.unshown());
        let (from, echo) = self.start_of_answer(latest);
        let mut search =
            until.map(|until| PatternSearch::new(until, &self.output, &[onward(from)], &echo));
        let mut sinks = Sinks { excerpt: None, search: search.as_mut() };
        let progress = self.wait(latest, &mut sinks, until, deadline).await;

        let written = pane.state().written;
        let text = pane.lines(lines + LINES_ABOVE).await.map_err(Failure::other)?;
        self.call.reply().body = self.formatter.render_last_lines("buffer", &text, lines);
        if !pane.state().modes.full_screen {
            // All output counts as shown after this read, so new lines that it leaves out are saved
            // to a file.
            let capture = self.formatter.capture("terminal");
            let mut new_output = Excerpt::new(&pane, &self.output, &pane.unshown(), capture);
            new_output.take(written).await;
            self.call.note(new_output.note_on_rest(lines));
        }
        self.mark_shown(0, written);

        match (until, search.and_then(|search| search.found(&self.call.masker))) {
            (None, _) => {}
            (Some(until), None)
                if self.output.is_gone() && until.is_match(&self.call.reply().body) => {}
            (Some(_), None) => report_match(self.call, None),
            (Some(until), Some(found)) => {
                let new_output: Vec<Range<u64>> =
                    unshown.iter().map(|it| it.start.max(from)..it.end).collect();
                let mut in_new_output = PatternSearch::new(until, &self.output, &new_output, "");
                if in_new_output.take(&pane, written).await {
                    report_match(self.call, in_new_output.found(&self.call.masker));
                } else {
                    report_match(self.call, Some(found));
                    self.call.note([Note::MatchedOldOutput]);
                }
            }
        }
        Ok(progress)
    }

    /// Where `until` starts to look, and the echo that it must skip there. In a REPL, only the
    /// answer to the last input counts.
    fn start_of_answer(&self, latest: Option<Run>) -> (u64, String) {
        let Some(run) = latest else { return (0, String::new()) };
        let typed = Typed::read(&self.pane);
        if typed.serial != run.serial {
            return (run.from, String::new());
        }
        let (from, repeated) = typed.echo.answer(&self.pane.state().modes);
        (from.max(run.from), repeated.to_owned())
    }

    /// Feeds `sinks` until there is a match for `until`, or without one until the command ends or asks.
    async fn wait(
        &self,
        latest: Option<Run>,
        sinks: &mut Sinks<'_>,
        until: Option<&Regex>,
        deadline: Instant,
    ) -> Option<Progress> {
        let (pane, cancel, run) = (&*self.pane, &self.call.cancel, latest?);
        // A question that is already on the screen may be for a person, whose answer is awaited.
        let will_wait = run.end.is_none() && deadline > Instant::now();
        let ignores_questions = until.is_some() || (will_wait && pane.waits_for_input().await);
        let wait_for = if ignores_questions { WaitFor::End } else { WaitFor::Question };
        let progress = pane.follow(run, sinks, wait_for, deadline, cancel).await;

        if until.is_none() || !matches!(progress, Progress::Ended(_)) {
            return Some(progress);
        }
        // The next prompt tells whether background jobs may still print.
        pane.wait_while_in(Phase::Between).await;
        pane.wait_while_in(Phase::Prompting).await;
        if pane.state().jobs == 0 {
            return Some(progress);
        }
        pane.follow_jobs(sinks, deadline, cancel).await;
        // Other commands may have begun or ended in that time.
        let latest = pane.state().latest()?;
        Some(pane.follow(latest, sinks, WaitFor::End, Instant::now(), cancel).await)
    }
}
