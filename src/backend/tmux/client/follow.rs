//! Follows a running command until it ends, asks for input, or time is up.
//!
//! The relay announces a command's end. Nothing announces that a program has begun to wait for
//! input, so the process table is polled whenever the output pauses.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::excerpt::Excerpt;
use super::pane::Pane;
use super::question::Asking;
use super::reaction::SLOWEST_POLL;
use super::search::PatternSearch;
use crate::backend::tmux::foreground::Foreground;
use crate::backend::tmux::protocol::Run;
use crate::os::processes::Wait;
use crate::reply::Status;

const FIRST_POLL: Duration = Duration::from_millis(15);

/// How long the output must pause before a program counts as waiting for input. The weaker the
/// other evidence, the longer the pause.
const AFTER_PROMPT: Duration = Duration::from_millis(40);
const AFTER_MENU: Duration = Duration::from_millis(300);
const WITHOUT_ECHO: Duration = Duration::from_millis(300);
const WITHOUT_PROMPT: Duration = Duration::from_secs(1);

/// When a call may return before the command has ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WaitFor {
    /// Never.
    End,
    /// When the program asks for input.
    Question,
    /// When the program has processed a line that was sent at this offset.
    Answer(u64),
    /// When the program has reacted to keys that were sent at this offset.
    Reaction(u64),
}

#[derive(Debug, Clone, Copy)]
pub enum Progress {
    Ended(Run),
    Waiting(Run),
    Running(Run),
}

/// What takes output as it arrives. A caller that only waits has neither.
#[derive(Default)]
pub struct Sinks<'a> {
    pub excerpt: Option<&'a mut Excerpt>,
    pub search: Option<&'a mut PatternSearch>,
}

impl Sinks<'_> {
    /// Takes the output up to the offset `to`. Returns whether the search has a match.
    pub async fn take(&mut self, pane: &Pane, to: u64) -> bool {
        if let Some(excerpt) = &mut self.excerpt {
            excerpt.take(to).await;
        }
        match &mut self.search {
            Some(search) => search.take(pane, to).await,
            None => false,
        }
    }
}

impl Progress {
    pub fn run(self) -> Run {
        let (Self::Ended(run) | Self::Waiting(run) | Self::Running(run)) = self;
        run
    }

    /// The status for the footer, or `None` if the command has ended with an unknown exit code.
    pub fn status(self) -> Option<Status> {
        match self {
            Self::Running(_) => Some(Status::Running),
            Self::Waiting(_) => Some(Status::WaitingForInput),
            Self::Ended(run) => run.end?.exit.map(Status::Exit),
        }
    }
}

impl Pane {
    /// Feeds the output of `run` to `sinks`. A match ends the wait too.
    pub async fn follow(
        &self,
        mut run: Run,
        sinks: &mut Sinks<'_>,
        wait_for: WaitFor,
        deadline: Instant,
        cancel: &CancellationToken,
    ) -> Progress {
        let mut seen = self.link.changes();
        let (mut written, mut paused_since, mut interval) = (0, Instant::now(), FIRST_POLL);
        // When the call is about to return, the loop runs once more, because the command may have
        // just ended.
        let mut leaving: Option<Progress> = None;
        loop {
            let state = seen.borrow_and_update().state.clone();
            run = self.run(run.serial).unwrap_or_else(|| run.overtaken(&state));
            let has_matched = sinks.take(self, run.end.map_or(state.written, |end| end.to)).await;
            if run.end.is_some() {
                return Progress::Ended(run);
            }
            if self.restore_lost_hooks().await.unwrap_or(false)
                && !self.state().is_running(run.serial)
            {
                continue;
            }
            if let Some(progress) = leaving {
                return progress;
            }
            if state.written != written {
                (written, paused_since, interval) = (state.written, Instant::now(), FIRST_POLL);
            }
            if has_matched || Instant::now() >= deadline || cancel.is_cancelled() {
                let waits = self.waits_for_input().await;
                leaving = Some(if waits { Progress::Waiting(run) } else { Progress::Running(run) });
                continue;
            }
            let next = if wait_for == WaitFor::End { deadline } else { Instant::now() + interval };
            tokio::select! {
                biased;
                _ = seen.changed() => {}
                () = cancel.cancelled() => {}
                () = sleep_until(next.min(deadline)) => {
                    interval = SLOWEST_POLL.min(interval * 2);
                    leaving = self.if_settled(run, wait_for, written, paused_since).await;
                }
            }
        }
    }

    /// Feeds `sinks` what background jobs print, until there is a match or they have ended.
    pub async fn follow_jobs(
        &self,
        sinks: &mut Sinks<'_>,
        deadline: Instant,
        cancel: &CancellationToken,
    ) {
        let mut seen = self.link.changes();
        let mut next_poll = Instant::now();
        loop {
            let written = seen.borrow_and_update().state.written;
            let has_matched = sinks.take(self, written).await;
            if has_matched || Instant::now() >= deadline || cancel.is_cancelled() {
                return;
            }
            if Instant::now() >= next_poll {
                if self.jobs().await == 0 {
                    // The jobs' last output may not have reached the relay yet.
                    self.sync().await;
                    sinks.take(self, self.state().written).await;
                    return;
                }
                next_poll = Instant::now() + SLOWEST_POLL;
            }
            tokio::select! {
                Ok(()) = seen.changed() => {}
                () = sleep_until(next_poll.min(deadline)) => {}
            }
        }
    }

    /// The state of `run`, if its output has paused for long enough that the call may return.
    async fn if_settled(
        &self,
        run: Run,
        wait_for: WaitFor,
        written: u64,
        paused_since: Instant,
    ) -> Option<Progress> {
        if wait_for == WaitFor::End {
            return None;
        }
        let foreground = self.foreground().await?;
        let has_settled = paused_since.elapsed()
            >= self.pause_needed(&foreground, wait_for, written)?
            && self.sync().await
            && self.state().written == written;
        has_settled.then(|| match self.asking(&foreground) {
            Asking::No => Progress::Running(run),
            Asking::Yes | Asking::Perhaps => Progress::Waiting(run),
        })
    }

    /// How long the output must pause before `program` counts as waiting. `None` if it never does.
    fn pause_needed(
        &self,
        program: &Foreground,
        wait_for: WaitFor,
        written: u64,
    ) -> Option<Duration> {
        if !program.may_read() || program.tty.has_unread_input {
            return None;
        }
        let asks = || self.state().modes.full_screen || self.shows_prompt();
        let shows_menu = || !program.tty.canonical && self.shows_menu();
        let pause = match wait_for {
            _ if !program.reads() => asks().then_some(WITHOUT_PROMPT)?,
            _ if program.wait == Wait::Reads => Duration::ZERO,
            // A program that polls does so while it works too, so only a pause in its output shows
            // that it is done.
            WaitFor::Reaction(_) => AFTER_PROMPT,
            _ if asks() => AFTER_PROMPT,
            _ if shows_menu() => AFTER_MENU,
            WaitFor::Answer(_) if program.wait == Wait::Polls => WITHOUT_PROMPT,
            _ => return None,
        };
        // Until something is printed, the input may not even have arrived.
        let silent =
            matches!(wait_for, WaitFor::Answer(at) | WaitFor::Reaction(at) if at == written);
        Some(if silent { pause.max(WITHOUT_ECHO) } else { pause })
    }
}
