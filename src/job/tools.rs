//! Takes each tool to its backend. A `session` names a terminal, or else a one-shot job.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Runner;
use crate::backend::process::{OneShot, SavedJob, TimeLimit};
use crate::backend::tmux::{Destination, QueueMode, TerminalCall};
use crate::backend::{Call, ReadOptions, Signal, Watched};
use crate::reply::Failure;

/// For a one-shot command that can't be handed over.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// A command for a fresh bash.
#[derive(Default)]
pub struct RunOptions {
    pub command: String,
    pub cwd: Option<PathBuf>,
    pub stdin: Option<String>,
    pub timeout: Option<Duration>,
    pub max_lines: Option<usize>,
}

/// A command for a terminal, or input for the program that runs there.
pub struct ExecuteOptions {
    pub text: String,
    pub cwd: Option<PathBuf>,
    pub wait: Duration,
    pub max_lines: Option<usize>,
}

impl Runner {
    /// The one-shot tool, and `forge-bash run`.
    pub async fn run(self: &Arc<Self>, call: &Call, options: RunOptions) -> Result<(), Failure> {
        let RunOptions { command, cwd, stdin, timeout, max_lines } = options;
        let (cwd, warning) = self.directory.resolve(cwd.as_deref()).map_err(Failure::not_run)?;
        call.note(warning);
        let limit = match (timeout, self.hand_over) {
            (None, Some(after)) => TimeLimit::HandOver(after),
            (timeout, _) => TimeLimit::Kill(timeout.unwrap_or(DEFAULT_TIMEOUT)),
        };
        let (bash, formatter) = (&self.bash, self.formatter(call).with_lines(max_lines));
        let backend = OneShot { call, bash, formatter, cwd, stdin, limit, slot: None };
        self.run_job(call, &command, backend).await
    }

    /// `execute_command`.
    pub async fn execute(
        self: &Arc<Self>,
        call: &Call,
        session: Option<&str>,
        mut options: ExecuteOptions,
    ) -> Result<(), Failure> {
        require_terminal(session)?;
        let turn = self.terminals.wait_for_turn(call, session, QueueMode::InOrder).await?;
        // Resolved after the wait, as an earlier call may have made the directory.
        if let Some(cwd) = options.cwd.take().filter(|cwd| !cwd.as_os_str().is_empty()) {
            options.cwd = Some(self.directory.resolve(Some(&cwd)).map_err(Failure::not_run)?.0);
        }
        let mut terminal = turn.open(self.formatter(call).with_lines(options.max_lines)).await?;
        let outcome = self.run_or_send(call, &mut terminal, options).await;
        self.release(call, terminal).await;
        outcome
    }

    /// Runs the text as a command if the shell is at its prompt, or sends it to a program that asks.
    async fn run_or_send(
        self: &Arc<Self>,
        call: &Call,
        terminal: &mut TerminalCall<'_>,
        ExecuteOptions { text, cwd, wait, .. }: ExecuteOptions,
    ) -> Result<(), Failure> {
        let deadline = Instant::now() + wait;
        loop {
            let prompt = match terminal.destination(cwd.as_deref(), deadline).await? {
                Destination::Program(program) => {
                    let id = terminal.running_id();
                    let send = terminal.send_text(program, &text, cwd.is_some(), deadline);
                    return self.in_foreground(call, id, send).await;
                }
                Destination::Prompt(prompt) => prompt,
            };
            // The journal holds one command, so the last one must be finished and reported first.
            call.note(self.finish_when_ended(terminal.unrecorded()).await);
            self.note_ended_jobs(call).await;
            let backend = terminal.at_prompt(prompt, cwd.clone(), deadline);
            match self.run_job(call, &text, backend).await {
                // The shell didn't take the command. The next attempt is checked and recorded anew,
                // as the shell's directory may have changed.
                Err(Failure::Withdrawn) => terminal.count_miss().await?,
                outcome => return outcome,
            }
        }
    }

    /// Runs `send`, which gives input to the command `id`. Undo credits that command with what
    /// changes meanwhile.
    async fn in_foreground(
        &self,
        call: &Call,
        id: Option<String>,
        send: impl Future<Output = Result<(), Failure>>,
    ) -> Result<(), Failure> {
        let Some(id) = id else { return send.await };
        self.undo.move_to_foreground(&id).await;
        let outcome = send.await;
        if call.leaves_running() || outcome.is_err() {
            self.note_changes(call, self.undo.move_to_background(&id).await, None);
        }
        outcome
    }

    /// `read_terminal_buffer`.
    pub async fn read(
        self: &Arc<Self>,
        call: &Call,
        session: Option<&str>,
        options: ReadOptions,
    ) -> Result<(), Failure> {
        if let Some(job) = session.and_then(SavedJob::named) {
            job.read(call, &self.bash, &self.formatter(call), options).await;
            return Ok(());
        }
        let mut terminal = self.find_terminal(call, session, QueueMode::MayOvertake).await?;
        let outcome = terminal.read(options).await;
        self.release(call, terminal).await;
        outcome
    }

    /// `send_control_signal`.
    pub async fn signal(
        self: &Arc<Self>,
        call: &Call,
        session: Option<&str>,
        signal: Signal,
    ) -> Result<(), Failure> {
        if let Some(job) = session.and_then(SavedJob::named) {
            return job.signal(call, &self.bash, &self.formatter(call), signal).await;
        }
        let mut terminal = self.find_terminal(call, session, QueueMode::MayOvertake).await?;
        let outcome = terminal.signal(signal).await;
        self.release(call, terminal).await;
        outcome
    }

    pub async fn send_keys(
        self: &Arc<Self>,
        call: &Call,
        session: Option<&str>,
        keys: &[String],
    ) -> Result<(), Failure> {
        require_terminal(session)?;
        let mut terminal = self.find_terminal(call, session, QueueMode::InOrder).await?;
        let outcome = self.in_foreground(call, terminal.running_id(), terminal.press(keys)).await;
        self.release(call, terminal).await;
        outcome
    }

    /// `close_terminal`.
    pub async fn close(
        self: &Arc<Self>,
        call: &Call,
        session: Option<&str>,
    ) -> Result<(), Failure> {
        if let Some(job) = session.and_then(SavedJob::named) {
            job.close(call).await;
            call.note(self.finish_when_ended(job.is_orphan().then(|| job.clone())).await);
            job.delete();
            return Ok(());
        }
        let turn = self.terminals.wait_for_turn(call, session, QueueMode::MayOvertake).await?;
        let Some(stopped) = turn.close().await? else {
            return Err(self.no_such_terminal(session).await);
        };
        call.note(self.finish_when_ended(stopped).await);
        call.note(self.finish_when_ended(self.terminals.clean_up(true).await).await);
        Ok(())
    }

    /// Waits for the call's turn at an existing terminal. Only the default one is opened if missing.
    async fn find_terminal<'a>(
        &'a self,
        call: &'a Call,
        session: Option<&str>,
        mode: QueueMode,
    ) -> Result<TerminalCall<'a>, Failure> {
        let turn = self.terminals.wait_for_turn(call, session, mode).await?;
        let Some(terminal) = turn.find(self.formatter(call)).await? else {
            return Err(self.no_such_terminal(session).await);
        };
        // An agent that names no terminal and finds the default one idle may mean another.
        if session.is_none_or(str::is_empty) && terminal.is_idle() {
            call.note(self.others_running());
        }
        Ok(terminal)
    }

    /// Ends a call's use of `terminal`: finishes its jobs, and lets the next call have its turn.
    async fn release(self: &Arc<Self>, call: &Call, mut terminal: TerminalCall<'_>) {
        call.note(self.finish_when_ended(terminal.unrecorded()).await);
        terminal.note_blocked_steps();
    }
}

/// Refuses the name of a running one-shot job.
fn require_terminal(session: Option<&str>) -> Result<(), Failure> {
    match session.and_then(SavedJob::named).filter(SavedJob::is_running) {
        Some(job) => Err(Failure::NotATerminal(job.name().into())),
        None => Ok(()),
    }
}
