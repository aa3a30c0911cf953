//! Tells a slow shell from one that has missed a key, by its process state and not by a timeout
//! alone.

use std::time::Duration;

use tokio::time::Instant;

use super::pane::Pane;
use crate::backend::tmux::protocol::{ENTER, Phase, RelayRequest, State};

/// How long to wait for the line editor to draw the prompt, which it never does after
/// `exec 2>/dev/null`. Typing ahead of it is safe, and only leaves an echo on the screen.
const PROMPT_GRACE: Duration = Duration::from_millis(200);

/// How long the user's hooks may keep the shell from its prompt, or from a command.
pub(super) const HOOK_TIMEOUT: Duration = Duration::from_secs(30);

/// The longest time between two polls of the process table.
pub(super) const SLOWEST_POLL: Duration = Duration::from_millis(200);

/// How many polls in a row must find the shell idle. On a loaded machine, one poll may come before
/// the key has arrived.
const IDLE_POLLS: usize = 4;

/// What is written to the terminal doesn't reach the relay.
#[derive(Debug, thiserror::Error)]
#[error("tmux doesn't answer, or the terminal's output is stopped or far behind")]
pub struct Stalled;

/// How a wait for the shell to act on a key ends.
#[derive(PartialEq)]
pub(super) enum Reaction {
    Seen,
    /// The shell waits in its line editor, as if it had got no key.
    Idle,
    /// Time is up, or another program has the terminal.
    Busy,
}

impl Pane {
    /// If the shell is in one of the phases between a command and its prompt, gives it a moment to
    /// go on.
    pub async fn wait_while_in(&self, phase: Phase) {
        self.wait_for(PROMPT_GRACE, |state| state.phase != phase).await;
    }

    /// Whether the shell soon becomes idle, with no typed-ahead lines left to run.
    pub async fn becomes_idle(&self) -> Result<bool, Stalled> {
        for _ in 0..IDLE_POLLS {
            if self.is_idle().await? {
                return Ok(true);
            }
            self.wait_for(SLOWEST_POLL, |state| state.phase == Phase::Closed).await;
        }
        Ok(false)
    }

    /// A shell that has lost its prompt hooks comes to its prompt without saying so. Our key makes
    /// it restore them; if that fails too, the shell is ended. Returns whether it had lost them.
    pub async fn restore_lost_hooks(&self) -> Result<bool, Stalled> {
        let State { serial, phase, stray_prompt, .. } = self.state();
        if !stray_prompt && phase != Phase::Between {
            return Ok(false);
        }
        let prompted = |state: &State| {
            state.is_at_prompt() || state.serial != serial || state.phase == Phase::Closed
        };
        if !self.is_idle().await? || self.await_reaction(prompted).await? != Reaction::Idle {
            return Ok(prompted(&self.state()));
        }
        for key in ENTER.chars() {
            self.link.request(&RelayRequest::Control(key)).await;
        }
        if self.await_reaction(prompted).await? == Reaction::Idle {
            self.end_unresponsive().await;
        }
        Ok(true)
    }

    /// Waits until the state is as `wanted`, unless the shell turns out to be idle or time is up.
    pub(super) async fn await_reaction(
        &self,
        wanted: impl Fn(&State) -> bool,
    ) -> Result<Reaction, Stalled> {
        let (deadline, mut idle_polls) = (Instant::now() + HOOK_TIMEOUT, 0);
        while Instant::now() < deadline {
            if self.wait_for(SLOWEST_POLL, &wanted).await {
                return Ok(Reaction::Seen);
            }
            idle_polls = if self.is_idle().await? { idle_polls + 1 } else { 0 };
            if idle_polls >= IDLE_POLLS && !wanted(&self.state()) {
                return Ok(Reaction::Idle);
            }
        }
        Ok(Reaction::Busy)
    }

    /// Whether the pane's own shell waits for a key. If it does, the state is also up to date.
    pub(super) async fn is_idle(&self) -> Result<bool, Stalled> {
        let Some(foreground) = self.foreground().await else { return Ok(false) };
        // Outside its line editor, the shell may be asking a question, which our key must not
        // answer.
        let edits = foreground.tty.raw_enter || self.state().is_at_prompt();
        // Where the system doesn't say whether it reads, being at the prompt says so.
        let reads = foreground.reads() || foreground.may_read() && self.state().is_at_prompt();
        let reads = reads && !foreground.tty.has_unread_input;
        let is_idle = foreground.is_own_shell && reads && edits;
        if is_idle && !self.sync().await {
            return Err(Stalled);
        }
        Ok(is_idle)
    }
}
