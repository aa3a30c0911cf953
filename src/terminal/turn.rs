//! Typing in the pane: waiting for an opening, entering a command, sending input.

use std::time::Duration;

use anyhow::Context;
use tokio::time::Instant;

use super::foreground::Foreground;
use super::keys::Signal;
use super::pane::{Pane, Turn};
use super::state::{Phase, Request, Run, State};
use crate::gate::Cleared;

/// If the line editor hasn't drawn the prompt by then, it can't (`exec 2>/dev/null`) or is slow.
/// Typing ahead is safe; it only leaves an echo on the screen.
const PROMPT_GRACE: Duration = Duration::from_millis(200);

/// A program that may or may not be reading gets the text if it hasn't ended by then.
const DOUBT: Duration = Duration::from_secs(1);

/// Between two commands the prompt is sure to come, however slow the user's prompt hooks are.
const HOOK_PATIENCE: Duration = Duration::from_secs(12);

const FIRST_LOOK: Duration = Duration::from_millis(10);
const SLOWEST_LOOK: Duration = Duration::from_millis(200);
const START_PATIENCE: Duration = Duration::from_secs(20);

/// On a loaded machine one look may find the shell idle with the key still on its way.
const IDLE_LOOKS: usize = 4;

/// A signal that comes before the shell has handed the terminal to a new program misses it.
const HANDOVER: Duration = Duration::from_millis(100);

/// What a call finds when it wants to type.
pub enum Opening<'a> {
    /// The shell is at the prompt with this serial.
    Prompt(Turn<'a>, u64),
    /// A program reads the terminal, or can't be told not to.
    Reader(Turn<'a>, Run, Foreground),
    Busy(Option<Foreground>),
    Closed,
}

impl Pane {
    /// Waits until the shell is at its prompt or a program reads, but not past `deadline`.
    pub async fn opening(&self, deadline: Instant) -> anyhow::Result<Opening<'_>> {
        let (doubt_ends, mut look) = (deadline.min(Instant::now() + DOUBT), FIRST_LOOK);
        let hooks_end = deadline.max(Instant::now() + HOOK_PATIENCE);
        loop {
            let turn = self.turn().await?;
            self.reach_prompt().await;
            let (state, mut foreground) = (self.state(), None);
            match (state.phase, state.running()) {
                (Phase::Closed, _) => return Ok(Opening::Closed),
                (Phase::Continuing, _) => turn.abandon_line(state.serial).await,
                (Phase::Prompting | Phase::Ready, _) => {
                    // Another server has addressed this prompt: we are behind, or it was killed.
                    let Some(serial) = self.journal.addressed().filter(|&it| !state.is_past(it))
                    else {
                        return Ok(Opening::Prompt(turn, state.serial));
                    };
                    if turn.started(serial).await.is_none() && !self.state().is_past(serial) {
                        return Ok(Opening::Busy(self.foreground().await));
                    }
                    continue;
                }
                (_, Some(run)) => {
                    let in_doubt = Instant::now() >= doubt_ends;
                    foreground = self.foreground().await;
                    let reads = |it: &mut Foreground| it.reads() || (in_doubt && it.may_read());
                    if let Some(reader) = foreground.take_if(reads) {
                        if self.expect_input(run.serial).await? {
                            return Ok(Opening::Reader(turn, run, reader));
                        }
                        continue;
                    }
                }
                (_, None) => {}
            }
            drop(turn);
            let moved = |now: &State| (now.phase, now.serial) != (state.phase, state.serial);
            let deadline = if state.phase == Phase::Between { hooks_end } else { deadline };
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

    /// Types the key of a signal, which needs no turn: it is meant to interrupt.
    pub async fn signal(&self, signal: Signal) {
        if let Some(run) = self.state().running() {
            let young = HANDOVER.saturating_sub(run.took());
            self.wait_for(young, |state| !state.is_running(run.serial)).await;
        }
        self.request(&Request::Control(signal.key())).await;
    }
}

impl Turn<'_> {
    /// Has the shell run a command. None means that it didn't, and won't.
    pub async fn enter(&self, cleared: &Cleared, serial: u64) -> anyhow::Result<Option<Run>> {
        self.pane.journal.write(serial, cleared).context("cannot hand the command to the shell")?;
        self.pane.request(&Request::Enter { serial }).await;
        Ok(self.started(serial).await)
    }

    /// Takes back a command that hasn't started. False if a server has recorded its end already.
    pub fn withdraw(&self, serial: u64) -> bool {
        self.pane.journal.claim(serial).is_some()
    }

    /// Sends input to the command `serial`. What it leaves unread never reaches the shell.
    pub async fn send(&self, serial: u64, text: String) -> anyhow::Result<bool> {
        let running = self.pane.expect_input(serial).await?;
        if running {
            self.pane.request(&Request::Input { serial, text }).await;
        }
        Ok(running)
    }

    async fn started(&self, serial: u64) -> Option<Run> {
        let (pane, deadline) = (self.pane, Instant::now() + START_PATIENCE);
        let decided = |state: &State| {
            state.is_past(serial) || state.ours.is_some_and(|run| run.serial == serial)
        };
        let mut idle_looks = 0;
        while !pane.wait_for(SLOWEST_LOOK, decided).await && Instant::now() < deadline {
            let Some(foreground) = pane.foreground().await else { continue };
            if !pane.sync().await || decided(&pane.state()) {
                continue;
            }
            let state = pane.state();
            let idle = state.is_at_prompt() && foreground.is_idle_shell_of(&state);
            idle_looks = if idle { idle_looks + 1 } else { 0 };
            if idle_looks >= IDLE_LOOKS {
                // The key was swallowed, as it is after Ctrl-V or `set +o emacs`.
                self.abandon_line(serial).await;
            } else if state.running().is_some() && foreground.pid != state.pid {
                // A person's command got in first.
                break;
            }
        }
        pane.own_run(serial)
    }

    /// Gets a fresh prompt, whatever state a person left the line editor in.
    async fn abandon_line(&self, serial: u64) {
        self.pane.request(&Request::Control('\x03')).await;
        self.pane.wait_for(DOUBT, |state| state.is_past(serial)).await;
    }
}
