//! The right to type in the pane, and the wait for a moment at which typing makes sense.

use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::time::Instant;

use super::handover::Prompt;
use super::pane::Pane;
use crate::terminal::foreground::Foreground;
use crate::terminal::protocol::{Claim, ENTER, Journal, Lock, Phase, Request, Run, State, folder};

/// If the line editor hasn't drawn the prompt by then, it can't (`exec 2>/dev/null`) or is slow.
/// Typing ahead is safe; it only leaves an echo on the screen.
const PROMPT_GRACE: Duration = Duration::from_millis(200);

/// A program that may or may not be reading gets the text if it hasn't ended by then.
const DOUBT: Duration = Duration::from_secs(1);

/// How long the user's hooks may keep the shell from its prompt, or from a command.
pub(super) const HOOK_PATIENCE: Duration = Duration::from_secs(30);

const FIRST_LOOK: Duration = Duration::from_millis(10);
pub(super) const SLOWEST_LOOK: Duration = Duration::from_millis(200);

/// On a loaded machine one look may find the shell idle with a key still on its way.
const IDLE_LOOKS: usize = 4;

const CONTROL_C: Request = Request::Control('\x03');

/// The right to type in the pane, which one call of one server has at a time.
pub struct Turn<'a> {
    pub(in crate::terminal) pane: &'a Pane,
    _lock: Lock,
}

/// What a call finds when it wants to type.
pub enum Opening<'a> {
    Prompt(Prompt<'a>),
    /// A program reads the terminal, or can't be told not to.
    Reader(Turn<'a>, Run, Foreground),
    Busy(Option<Foreground>),
    Closed,
}

/// How a wait for the shell to act on a key ends.
#[derive(PartialEq)]
pub(super) enum Reaction {
    Seen,
    /// It sits in its line editor as if it had had no key.
    Idle,
    /// Time is up, or another program has the terminal.
    Busy,
}

impl Pane {
    pub async fn turn(&self) -> anyhow::Result<Turn<'_>> {
        Ok(Turn { pane: self, _lock: self.folder.lock(folder::TYPED).await? })
    }

    /// Waits until the shell is at its prompt or a program reads, but not past `deadline`.
    pub async fn opening(&self, deadline: Instant) -> anyhow::Result<Opening<'_>> {
        let (doubt_ends, mut look) = (deadline.min(Instant::now() + DOUBT), FIRST_LOOK);
        let hooks_end = deadline.max(Instant::now() + HOOK_PATIENCE);
        loop {
            if !self.is_live() {
                return Ok(Opening::Closed);
            }
            let turn = self.turn().await?;
            self.reach_prompt().await;
            self.mend_if_adrift().await;
            let (state, mut foreground) = (self.state(), None);
            if state.is_at_prompt() {
                if state.phase != Phase::Continuing && !self.is_used(state.serial) {
                    return Ok(Opening::Prompt(Prompt { turn, serial: state.serial }));
                }
                if !turn.leave_prompt(&state).await {
                    return Ok(Opening::Busy(self.foreground().await));
                }
                continue;
            }
            if let Some(run) = state.running() {
                let in_doubt = Instant::now() >= doubt_ends;
                foreground = self.foreground().await;
                let reads = |it: &mut Foreground| it.reads() || (in_doubt && it.may_read());
                if let Some(reader) = foreground.take_if(reads) {
                    if self.expect_input(run.serial).await? && !self.mend_if_adrift().await {
                        return Ok(Opening::Reader(turn, run, reader));
                    }
                    continue;
                }
            }
            drop(turn);
            let moved = |now: &State| (now.phase, now.serial) != (state.phase, state.serial);
            let deadline = if state.running().is_some() { deadline } else { hooks_end };
            let left = deadline.saturating_duration_since(Instant::now());
            if !self.wait_for(look.min(left), moved).await && left.is_zero() {
                return Ok(Opening::Busy(foreground));
            }
            look = SLOWEST_LOOK.min(look * 2);
        }
    }

    /// If a command has just ended, gives the shell a moment to draw its prompt.
    pub async fn reach_prompt(&self) {
        for passing in [Phase::Between, Phase::Prompting] {
            self.wait_for(PROMPT_GRACE, |state| state.phase != passing).await;
        }
    }

    /// Whether the shell soon has nothing to do, not even lines that were typed ahead.
    pub async fn comes_to_rest(&self) -> bool {
        for _ in 0..IDLE_LOOKS {
            if self.is_idle().await {
                return true;
            }
            self.wait_for(SLOWEST_LOOK, |state| state.phase == Phase::Closed).await;
        }
        false
    }

    /// Makes the shell discard unread input when the command `serial` ends, and says whether that
    /// still runs. If it does, the shell is sure to see the flag: it looks after printing the end
    /// mark, and that mark would have arrived before ours.
    pub(super) async fn expect_input(&self, serial: u64) -> anyhow::Result<bool> {
        self.folder.write(folder::UNREAD, b"1").context("cannot prepare the shell for input")?;
        let synced = self.sync().await;
        let running = self.state().is_running(serial);
        ensure!(synced || !running, "the terminal's output is stopped or far behind");
        Ok(running)
    }

    /// A shell that has lost its prompt hooks comes to its prompt without saying so. Our key makes
    /// it mend them; if that fails too, it is ended. Says whether either was called for.
    pub(super) async fn mend_if_adrift(&self) -> bool {
        let State { serial, phase, stray_prompt, .. } = self.state();
        if !stray_prompt && phase != Phase::Between {
            return false;
        }
        let prompted = |state: &State| {
            state.is_at_prompt() || state.serial != serial || state.phase == Phase::Closed
        };
        if !self.is_idle().await || self.await_reaction(prompted).await != Reaction::Idle {
            return prompted(&self.state());
        }
        for key in ENTER.chars() {
            self.link.request(&Request::Control(key)).await;
        }
        if self.await_reaction(prompted).await == Reaction::Idle {
            self.give_up().await;
        }
        true
    }

    /// Waits until the state is as `wanted`, for as long as the shell may be on its way there.
    pub(super) async fn await_reaction(&self, wanted: impl Fn(&State) -> bool) -> Reaction {
        let (deadline, mut idle_looks) = (Instant::now() + HOOK_PATIENCE, 0);
        while Instant::now() < deadline {
            if self.wait_for(SLOWEST_LOOK, &wanted).await {
                return Reaction::Seen;
            }
            idle_looks = if self.is_idle().await { idle_looks + 1 } else { 0 };
            if idle_looks >= IDLE_LOOKS && !wanted(&self.state()) {
                return Reaction::Idle;
            }
        }
        Reaction::Busy
    }

    /// The pane's own shell waits for a key, and the state has all that it did before.
    pub(super) async fn is_idle(&self) -> bool {
        let Some(foreground) = self.foreground().await else { return false };
        // Outside its line editor it may be asking a question, which our key must not answer.
        let edits = foreground.raw_enter || self.state().is_at_prompt();
        foreground.is_own_shell && foreground.surely_reads() && edits && self.sync().await
    }

    /// A prompt gets one command at most, so that no late claim can be taken for another's.
    fn is_used(&self, serial: u64) -> bool {
        Journal::head(&self.folder).is_some_and(|(_, addressed)| addressed >= serial)
    }
}

impl Turn<'_> {
    /// Sends input to the command `serial`. What it leaves unread never reaches the shell.
    pub(in crate::terminal) async fn send(
        &self,
        serial: u64,
        text: String,
    ) -> anyhow::Result<bool> {
        let running = self.pane.expect_input(serial).await?;
        if running {
            self.pane.link.request(&Request::Input { serial, text }).await;
        }
        Ok(running)
    }

    /// Gets the shell off a prompt that is used, or at which a person has begun a command.
    async fn leave_prompt(&self, state: &State) -> bool {
        let (pane, serial) = (self.pane, state.serial);
        let left = |now: &State| now.serial != serial || !now.is_at_prompt();
        if self.withdraw_abandoned() == Some(Claim::Taken) && state.phase != Phase::Continuing {
            // This server is only behind.
            if pane.await_reaction(left).await != Reaction::Idle {
                return left(&pane.state());
            }
        }
        // Ctrl-C gets out of any state of the line editor, unless the shell ignores it.
        for request in [CONTROL_C, Request::Enter { serial }] {
            if !pane.is_idle().await && pane.await_reaction(left).await == Reaction::Busy {
                return false;
            }
            if left(&pane.state()) {
                return true;
            }
            pane.link.request(&request).await;
            if pane.await_reaction(left).await != Reaction::Idle {
                return left(&pane.state());
            }
        }
        if state.phase != Phase::Continuing {
            pane.give_up().await;
        }
        left(&pane.state())
    }
}
