//! `execute_command`: at the prompt the text is checked, recorded and run; otherwise it is input.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::{Visit, not_run};
use crate::audit::Reason;
use crate::format::{Failure, Reply};
use crate::pipeline::{Caller, Pipeline};
use crate::syntax;
use crate::terminal::{Expect, Opening, Run, Standing, Turn};

/// However short `wait_s` is, a busy pane gets this long to come back to its prompt.
const LEAST_PATIENCE: Duration = Duration::from_secs(1);

/// A person's typing, or the end of the shell, can spoil an attempt before anything has run.
const ATTEMPTS: usize = 4;

impl Pipeline {
    pub async fn execute(
        self: &Arc<Self>,
        caller: &Caller,
        session: Option<String>,
        text: String,
        wait: Duration,
    ) -> Result<Reply, Failure> {
        let mut visit = self.visit(caller, session).await?;
        let began = Instant::now();
        for _ in 0..ATTEMPTS {
            let pane = visit.pane.clone();
            let opening = tokio::select! {
                biased;
                () = caller.cancel.cancelled() => return Err(Failure::not_run("the call was cancelled")),
                opening = pane.opening(began + wait.max(LEAST_PATIENCE)) => opening.map_err(not_run)?,
            };
            let entered = match opening {
                Opening::Prompt(turn, serial) => visit.enter(&turn, serial, &text).await,
                Opening::Reader(turn, run, reader) => {
                    return visit.answer(turn, run, reader, &text, began + wait).await;
                }
                Opening::Busy(program) => {
                    Err(busy(pane.occupation(program), pane.state().running()))
                }
                Opening::Closed => {
                    visit.pane = self.open_pane(&visit.session, &mut visit.reply).await?;
                    continue;
                }
            };
            if let Some(run) = entered.map_err(|failure| visit.refuse(failure))? {
                let standing = match wait.is_zero() {
                    true => Standing::Running(run),
                    false => visit.show(run, run.from, Expect::Question, began + wait).await,
                };
                return visit.conclude(standing).await;
            }
        }
        Err(visit.refuse(Failure::not_run(
            "the terminal's shell doesn't take commands. Look at it with read_terminal_buffer, or \
             use another session",
        )))
    }
}

impl Visit<'_> {
    /// Check, record, run. None means that the shell didn't start the command, and won't.
    async fn enter(
        &mut self,
        turn: &Turn<'_>,
        serial: u64,
        command: &str,
    ) -> Result<Option<Run>, Failure> {
        if command.trim().is_empty() {
            return Err(Failure::not_run("the command is empty"));
        }
        let gate = &self.pipeline.gate;
        self.reply.note(self.pipeline.record_finish(&self.pane).await);
        let cleared =
            gate.check(self.request(command.into(), self.pane.directory(), false)).await?;
        self.reply.note(cleared.notes());
        require_finished(command)?;

        self.reply.note(gate.start(&cleared).await);
        let entered = turn.enter(&cleared, serial).await;
        let unrecorded = match &entered {
            Ok(Some(_)) => false,
            Ok(None) => turn.withdraw(serial),
            Err(_) => true,
        };
        if unrecorded {
            self.reply.note(gate.finish(&cleared, None, Duration::ZERO, Some(Reason::Lost)).await);
        }
        entered.map_err(not_run)
    }
}

/// A shell would wait for the rest, and take the next call's text for it.
pub(super) fn require_finished(command: &str) -> Result<(), Failure> {
    syntax::unfinished(command).map_or(Ok(()), |open| {
        Err(Failure::not_run(format!(
            "the command is incomplete: bash would wait for more after {open}. Send all of it in one call"
        )))
    })
}

fn busy(program: Option<String>, run: Option<Run>) -> Failure {
    let program = program.map_or("the shell's own work".into(), |it| format!("`{it:.200}`"));
    let since = run.map(|run| format!(" (running for {}s)", run.took().as_secs()));
    Failure::Error(format!(
        "Error: the terminal is busy with {program}{}, which isn't reading input. Nothing was run. \
         Wait for it with read_terminal_buffer and wait_s, stop it with send_control_signal, or \
         use another session or the forge-bash tool.",
        since.unwrap_or_default()
    ))
}
