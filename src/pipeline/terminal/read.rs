//! `read_terminal_buffer`: wait if asked to, then show the end of the pane and its state.

use std::sync::Arc;
use std::time::Duration;

use regex::Regex;
use tokio::time::{Instant, timeout_at};

use super::Visit;
use crate::format::{Failure, Reply};
use crate::pipeline::{Caller, Pipeline};
use crate::terminal::{Expect, Pane, Run, Search, Standing};

pub const MOST_LINES: usize = 20_000;

const AT_PROMPT: &str = "[at the prompt]";

pub struct Reading {
    pub lines: usize,
    pub wait: Duration,
    pub until: Option<Regex>,
}

impl Pipeline {
    pub async fn read(
        self: &Arc<Self>,
        caller: &Caller,
        session: Option<String>,
        Reading { lines, wait, until }: Reading,
    ) -> Result<Reply, Failure> {
        let session = self.terminals.name(session)?;
        // A shell that ended unnoticed is shown as it ended, before a new one replaces it.
        let mut visit = match self.terminals.sessions.known(&session).await {
            Some(pane) if pane.has_untold_exit() => {
                Visit { pipeline: self, caller, session, pane, reply: Reply::default() }
            }
            _ => self.visit(caller, Some(session)).await?,
        };
        let (pane, deadline) = (visit.pane.clone(), Instant::now() + wait);
        let standing = match (pane.state().latest(), until) {
            (Some(run), Some(until)) => Some(visit.search(run, until, deadline).await),
            (Some(run), None) => Some(visit.wait_for_end(run, deadline).await),
            (None, _) => None,
        };
        match pane.lines(lines).await {
            Ok(text) => visit.reply.body = self.formatter.ending("buffer", text),
            Err(error) if pane.is_live() => {
                return Err(Failure::Error(format!("Error: {error:#}.")));
            }
            Err(_) => {}
        }
        match standing {
            // The rc file is no command, and has no exit code to tell.
            Some(Standing::Ended(Run { serial: 0, .. })) | None => {
                visit.reply.note([AT_PROMPT.into()]);
                Ok(std::mem::take(&mut visit.reply))
            }
            Some(standing) => {
                if matches!(standing, Standing::Ended(_)) && pane.is_live() {
                    visit.reply.note([AT_PROMPT.into()]);
                }
                visit.conclude(standing).await
            }
        }
    }
}

impl Visit<'_> {
    async fn wait_for_end(&self, run: Run, deadline: Instant) -> Standing {
        // A question that is already on the screen may be for a person, whose answer is awaited.
        let waits = run.end.is_none() && deadline > Instant::now();
        let asked = waits && self.pane.waits_for_input().await;
        let expect = if asked { Expect::End } else { Expect::Question };
        self.pane.follow(run, &mut (), expect, deadline, &self.caller.cancel).await
    }

    async fn search(&mut self, run: Run, until: Regex, deadline: Instant) -> Standing {
        let (pane, cancel) = (&*self.pane, &self.caller.cancel);
        // In a REPL, only the answer to the last input is news.
        let typed = Some(pane.typed()).filter(|typed| typed.serial == run.serial);
        let echo = typed.unwrap_or_default().echo;
        let (from, repeated) = echo.answer(&pane.state().modes);
        let mut search = Search::new(until, from.max(run.from), repeated.to_owned());
        let standing = pane.follow(run, &mut search, Expect::End, deadline, cancel).await;
        if !search.found && matches!(standing, Standing::Ended(_)) && has_jobs(pane).await {
            let _ = timeout_at(deadline, cancel.run_until_cancelled(search.go_on(pane))).await;
        }
        self.reply.note((!search.found).then(|| "[`until` has not matched]".into()));
        standing
    }
}

/// Whether background jobs may still print, which the next prompt tells.
async fn has_jobs(pane: &Pane) -> bool {
    pane.reach_prompt().await;
    pane.is_live() && pane.state().jobs > 0
}
