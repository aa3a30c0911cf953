//! What the tools do in a terminal. This file has the steps that they share: wait in the queue,
//! find the shell, show its output and write the footer.

mod command;
mod input;
mod manage;
mod read;
mod signal;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::client::{
    Excerpt, Job, KeptOutput, Opened, Pane, Progress, QueueMode, QueuePlace, Sinks, Terminal,
    Terminals, WaitFor, onward,
};
use super::protocol::{JournalEntry, Run};
use crate::backend::Call;
use crate::backend::stand_ins::LatestCommand;
use crate::output::Formatter;
use crate::reply::{Failure, Note, Status};
pub use command::{Destination, LONGEST_WAIT};

/// How long a program gets to start reading, and to answer, where the call names no longer time.
const SHORT_WAIT: Duration = Duration::from_secs(1);

/// A call that has reached the front of a terminal's queue.
pub struct Turn<'a> {
    call: &'a Call,
    terminals: &'a Terminals,
    terminal: Arc<Terminal>,
    place: QueuePlace,
}

/// One call's use of a terminal's shell.
pub struct TerminalCall<'a> {
    call: &'a Call,
    terminals: &'a Terminals,
    terminal: Arc<Terminal>,
    place: QueuePlace,
    pane: Arc<Pane>,
    output: KeptOutput,
    formatter: Formatter,
    /// Shells that this call has found ended.
    ended: Vec<Arc<Pane>>,
    /// The journal's entry for the command that this call has seen end.
    entry: Option<JournalEntry>,
    /// How often the call has tried to reach a prompt.
    attempts: usize,
    /// How often this shell has failed to take the call's command.
    misses: usize,
}

impl Terminals {
    /// Every call to a terminal does this before it awaits anything else, which keeps calls in order.
    pub async fn wait_for_turn<'a>(
        &'a self,
        call: &'a Call,
        session: Option<&str>,
        mode: QueueMode,
    ) -> Result<Turn<'a>, Failure> {
        let terminal = self.terminal(self.name(session)?);
        let place = terminal.queue.join(mode);
        call.unless_cancelled(place.wait_for_turn()).await?;
        require_not_closed(&place)?;
        Ok(Turn { call, terminals: self, terminal, place })
    }
}

impl<'a> Turn<'a> {
    /// Uses a living shell, which is started if there is none.
    pub async fn open(self, formatter: Formatter) -> Result<TerminalCall<'a>, Failure> {
        let opened = self.terminals.open(&self.terminal).await?;
        Ok(self.into_call(opened, formatter))
    }

    /// Uses the existing shell, even one that has ended. Only the default terminal gets a new
    /// shell, and only once a reply has reported the end of its old one. `None` if there is no shell.
    pub async fn find(self, formatter: Formatter) -> Result<Option<TerminalCall<'a>>, Failure> {
        let is_default = self.terminals.name(None).is_ok_and(|name| name == self.terminal.name);
        let has_unreported_exit =
            |pane: &Pane| pane.has_unreported_end() && pane.state().exit.is_some();
        match self.terminals.find(&self.terminal).await? {
            Some(found)
                if !is_default || found.pane.is_live() || has_unreported_exit(&found.pane) =>
            {
                Ok(Some(self.into_call(found, formatter)))
            }
            _ if is_default => self.open(formatter).await.map(Some),
            _ => Ok(None),
        }
    }

    fn into_call(
        self,
        Opened { pane, ended, notes }: Opened,
        formatter: Formatter,
    ) -> TerminalCall<'a> {
        let Self { call, terminals, terminal, place } = self;
        call.note(notes);
        let (output, entry, attempts, misses) = (pane.output(), None, 0, 0);
        TerminalCall {
            call,
            terminals,
            terminal,
            place,
            pane,
            output,
            formatter,
            ended,
            entry,
            attempts,
            misses,
        }
    }
}

impl TerminalCall<'_> {
    /// The commands without a `finish` record, in this shell and in those that it has replaced.
    pub fn unrecorded(&mut self) -> Vec<Job> {
        let panes = self.ended.drain(..).chain([self.pane.clone()]);
        panes.filter_map(|pane| pane.unrecorded()).collect()
    }

    /// Adds the notes on the steps that the guard at run time has refused in this terminal.
    pub fn note_blocked_steps(&self) {
        if self.call.is_cancelled() {
            return;
        }
        let has_failed = self.call.reply().command_has_failed();
        let id = self.entry.as_ref().map_or_else(|| self.pane.latest_id(), |it| it.id.clone());
        let (guard, latest) =
            (&self.terminals.launcher.guard, LatestCommand { id: &id, has_failed });
        self.call.note(guard.notes(self.pane.inbox(), self.pane.leader(), latest));
    }

    /// The id of the running command, unless a person entered it.
    pub fn running_id(&self) -> Option<String> {
        Some(self.pane.entry_for(self.pane.state().running()?)?.id)
    }

    /// Whether nothing runs in the foreground.
    pub fn is_idle(&self) -> bool {
        self.pane.state().running().is_none()
    }

    /// Goes on with a new shell, after the end of the one that the call began with.
    async fn reopen(&mut self) -> Result<(), Failure> {
        require_not_closed(&self.place)?;
        let Opened { pane, ended, notes } = self.terminals.open(&self.terminal).await?;
        (self.output, self.pane, self.misses) = (pane.output(), pane, 0);
        self.ended.extend(ended);
        self.call.note(notes);
        Ok(())
    }

    /// Follows `run`, and puts in the reply what it prints from the offset `from` on.
    async fn follow_and_render(
        &mut self,
        run: Run,
        from: u64,
        wait_for: WaitFor,
        deadline: Instant,
    ) -> Progress {
        let (pane, capture) = (self.pane.clone(), self.formatter.capture("terminal"));
        let mut excerpt = Excerpt::new(&pane, &self.output, &[onward(from)], capture);
        self.place.starts_waiting();
        let mut sinks = Sinks { excerpt: Some(&mut excerpt), search: None };
        let progress = pane.follow(run, &mut sinks, wait_for, deadline, &self.call.cancel).await;
        self.render(excerpt, from, Some(progress)).await;
        progress
    }

    /// Makes `excerpt` the reply's body; or the screen, while a full-screen program draws on it.
    /// The output from the offset `from` on then counts as shown.
    async fn render(&mut self, excerpt: Excerpt, from: u64, progress: Option<Progress>) {
        let modes = self.pane.state().modes;
        let is_running = matches!(progress, Some(Progress::Running(_) | Progress::Waiting(_)));
        if modes.full_screen
            && is_running
            && let Ok(screen) = self.pane.lines(usize::MAX).await
        {
            self.mark_shown(from.max(modes.entered_screen), excerpt.end());
            self.call.reply().body =
                self.formatter.render_last_lines("screen", &screen, usize::MAX);
            return;
        }
        self.mark_shown(from, excerpt.end());
        let mut status = progress.and_then(Progress::status).unwrap_or(Status::Running);
        if let (Status::Exit(code), Some(progress)) = (status, progress)
            && let Some(entry) = self.entry_for_ended(progress.run())
        {
            status = entry.exit_with(code).worst_status(&entry.command);
        }
        self.call.set_output(excerpt.render(&self.pane, status).await);
    }

    fn entry_for_ended(&mut self, run: Run) -> Option<&JournalEntry> {
        if self.entry.as_ref().is_none_or(|entry| entry.serial != run.serial) {
            self.entry = self.pane.entry_for(run);
        }
        self.entry.as_ref()
    }

    fn mark_shown(&self, from: u64, to: u64) {
        if !self.call.is_cancelled() {
            self.pane.mark_shown(&self.output, from..to);
        }
    }

    /// Ends the reply with the command's state: the footer, and the notes on how it ended.
    fn report(&mut self, progress: Progress) -> Result<(), Failure> {
        let (call, run, status) = (self.call, progress.run(), progress.status());
        let has_ended = matches!(progress, Progress::Ended(_));
        call.reply().footer = status.map(|status| (status, run.took()));
        if self.pane.is_own_run(run) {
            call.set_subject(self.pane.job(run.serial), has_ended);
        }
        if !has_ended {
            let is_redirected = self.pane.entry_for(run).is_some_and(|entry| entry.redirected);
            call.note(is_redirected.then_some(Note::OutputRedirected));
            return Ok(());
        }
        if let Some(entry) = self.entry_for_ended(run) {
            call.note(entry.redirected.then_some(Note::OutputRedirected));
            call.note(entry.restored.then_some(Note::HooksRestored));
            if let Some(Status::Exit(code)) = status {
                call.note(entry.exit_with(code).notes(&entry.command));
            }
        }
        if !self.pane.is_live() {
            call.note([self.pane.report_end()]);
            status.ok_or(Failure::TerminalLost)?;
        }
        Ok(())
    }
}

/// A command that was meant for the closed shell must not run in a fresh one, in another directory.
fn require_not_closed(place: &QueuePlace) -> Result<(), Failure> {
    if place.is_dismissed() {
        return Err(Failure::not_run("the terminal was closed while this call waited for it"));
    }
    Ok(())
}
