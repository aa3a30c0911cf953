//! Waits until there is something to type to: the shell at a fresh prompt, or a program that asks.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::pane::Pane;
use super::question::Asking;
use super::reaction::{HOOK_TIMEOUT, Reaction, SLOWEST_POLL};
use super::submit::Prompt;
use super::typing::TypingLock;
use crate::backend::tmux::foreground::Foreground;
use crate::backend::tmux::protocol::{Claim, Journal, Phase, RelayRequest, Run, State};
use crate::reply::Busy;

/// How long a call waits for a program that only seems to ask, in case it ends or clearly asks.
const UNSURE_WAIT: Duration = Duration::from_secs(1);

/// The time between two polls of the process table starts at this, and doubles.
const FIRST_POLL: Duration = Duration::from_millis(10);

const CONTROL_C: RelayRequest = RelayRequest::Control('\x03');

/// What a call finds when it wants to type.
pub enum Target {
    Prompt(Prompt),
    /// A program asks for input.
    Program(TypingLock, Run, Foreground),
    Busy(Option<Foreground>, Busy),
    Closed,
}

impl Pane {
    /// Waits until the shell is at its prompt or a program asks, but not past `deadline`. The
    /// user's prompt hooks get longer, because they aren't a command that the agent could stop.
    pub async fn target(self: &Arc<Self>, deadline: Instant) -> anyhow::Result<Target> {
        let unsure_deadline = deadline.min(Instant::now() + UNSURE_WAIT);
        let hook_deadline = deadline.max(Instant::now() + HOOK_TIMEOUT);
        let mut interval = FIRST_POLL;
        loop {
            if !self.is_live() {
                return Ok(Target::Closed);
            }
            let typing = self.lock_typing().await?;
            self.wait_while_in(Phase::Between).await;
            self.restore_lost_hooks().await?;
            let state = self.state();
            if state.is_at_prompt() {
                if state.phase != Phase::Continuing && !self.is_used(state.serial) {
                    return Ok(Target::Prompt(Prompt { typing, serial: state.serial }));
                }
                if !typing.leave_prompt(&state).await? {
                    return Ok(Target::Busy(self.foreground().await, Busy::NotReading));
                }
                continue;
            }

            let mut foreground = None;
            if let Some(run) = state.running() {
                foreground = self.foreground().await;
                if let Some(program) = foreground.take_if(|it| self.takes_text(it)) {
                    if self.expect_input(run.serial).await? && !self.restore_lost_hooks().await? {
                        return Ok(Target::Program(typing, run, program));
                    }
                    continue;
                }
                let seems_to_ask = |it: &Foreground| self.asking(it) == Asking::Perhaps;
                if Instant::now() >= unsure_deadline
                    && foreground.as_ref().is_some_and(seems_to_ask)
                {
                    return Ok(Target::Busy(foreground, Busy::QuestionNotShown));
                }
            }

            // Other servers may type while this call waits.
            drop(typing);
            let deadline = if state.running().is_some() { deadline } else { hook_deadline };
            let left = deadline.saturating_duration_since(Instant::now());
            let has_moved = |now: &State| (now.phase, now.serial) != (state.phase, state.serial);
            if !self.wait_for(interval.min(left), has_moved).await && left.is_zero() {
                let listens = foreground.as_ref().is_some_and(Foreground::may_read);
                let reason = if listens { Busy::NotAsking } else { Busy::NotReading };
                return Ok(Target::Busy(foreground, reason));
            }
            interval = SLOWEST_POLL.min(interval * 2);
        }
    }

    /// Where a program only seems to ask, text is its answer once the agent has seen the question.
    fn takes_text(&self, program: &Foreground) -> bool {
        match self.asking(program) {
            Asking::Yes => true,
            Asking::Perhaps => self.is_end_shown(),
            Asking::No => false,
        }
    }

    /// Whether a command was already submitted to this prompt. A prompt gets only one, so that a
    /// late claim can't be mistaken for a claim on the next.
    fn is_used(&self, serial: u64) -> bool {
        Journal::head(&self.folder).is_some_and(|(_, addressed)| addressed >= serial)
    }
}

impl TypingLock {
    /// Gets the shell off a prompt that is used, or at which a person has begun a command. Returns
    /// whether the shell has left that prompt.
    async fn leave_prompt(&self, state: &State) -> anyhow::Result<bool> {
        let (pane, serial) = (&self.pane, state.serial);
        let left = |now: &State| now.serial != serial || !now.is_at_prompt();
        if self.withdraw_abandoned() == Some(Claim::Taken) && state.phase != Phase::Continuing {
            // The shell has taken the command, and this server hasn't seen it start yet.
            if pane.await_reaction(left).await? != Reaction::Idle {
                return Ok(left(&pane.state()));
            }
        }
        // Ctrl-C gets out of any state of the line editor, unless the shell ignores it.
        for request in [CONTROL_C, RelayRequest::Enter { serial }] {
            if !pane.is_idle().await? && pane.await_reaction(left).await? == Reaction::Busy {
                return Ok(false);
            }
            if left(&pane.state()) {
                return Ok(true);
            }
            pane.link.request(&request).await;
            if pane.await_reaction(left).await? != Reaction::Idle {
                return Ok(left(&pane.state()));
            }
        }
        if state.phase != Phase::Continuing {
            pane.end_unresponsive().await;
        }
        Ok(left(&pane.state()))
    }
}
