//! A command that a server gave to a terminal's shell. Any server may see it end, and the first to
//! take the journal's lock then writes its `finish` record.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::pane::Pane;
use crate::audit::{Reason, Recorded};
use crate::backend::tmux::protocol::{self, Claim, Journal, JournalEntry, Phase, Stage, folder};
use crate::backend::{self, End, LAST_OUTPUT, Watched};
use crate::reply::Note;

#[derive(Clone)]
pub struct Job {
    pub(in crate::backend::tmux) pane: Arc<Pane>,
    /// The serial of the prompt at which the command was entered.
    pub(in crate::backend::tmux) serial: u64,
}

impl Pane {
    pub fn job(self: &Arc<Self>, serial: u64) -> Job {
        Job { pane: self.clone(), serial }
    }

    /// The journal's command, if it has no `finish` record yet.
    pub fn unrecorded(self: &Arc<Self>) -> Option<Job> {
        let (stage, serial) = Journal::head(&self.folder)?;
        (stage != Stage::Finished).then(|| self.job(serial))
    }

    /// The command whose end no reply of any server has reported, if there is one.
    pub fn unreported(self: &Arc<Self>) -> Option<Job> {
        let serial = String::from_utf8(self.folder.read(folder::UNREPORTED)).ok()?.parse().ok()?;
        Some(self.job(serial))
    }

    /// Claims the right to write the `finish` record of the journal's command, if that has ended.
    /// If another server is writing the record, this waits, so that no reply comes before the
    /// record.
    async fn claim_end(self: &Arc<Self>) -> Option<End> {
        let lock = self.folder.lock(folder::JOURNAL).await.ok()?;
        let journal = Journal::open(&self.folder).ok()?;
        let Some(mut entry) = journal.entry() else {
            // The entry was cut short as it was written, so it has no `start` record either.
            let _ = journal.set_stage(Stage::Finished);
            return None;
        };
        let (run, is_past) = {
            let seen = self.link.seen();
            (seen.own_run(entry.serial), seen.state.is_past(entry.serial))
        };
        let is_withdrawn =
            |entry: &JournalEntry| run.is_none() && entry.claim == Some(Claim::Withdrawn);
        if entry.stage == Stage::Finished || !(is_past || is_withdrawn(&entry)) {
            return None;
        }
        if run.is_none() && entry.claim.is_none() {
            // A shell whose terminal is lost may not have noticed yet.
            entry.claim = journal.withdraw().ok();
        }
        let in_doubt = match entry.stage {
            Stage::Prepared => Some(Recorded::Start),
            Stage::Finishing | Stage::Finished => Some(Recorded::Finish),
            Stage::Offered => journal.set_stage(Stage::Finishing).ok().map(|()| None)?,
        };

        let exit = run.and_then(|run| run.end?.exit).or(entry.exit);
        let unfinished = if is_withdrawn(&entry) { Reason::Withdrawn } else { Reason::Lost };
        let printed = run.and_then(|run| Some(run.from..run.end?.to)).unwrap_or_default();
        let last = printed.start.max(printed.end.saturating_sub(LAST_OUTPUT))..printed.end;
        let (last_output, pane) = (self.output().bytes(last), self.clone());
        let mark_recorded = Box::new(move || {
            let _ = journal.set_stage(Stage::Finished);
            drop(lock);
            if pane.link.seen().state.phase == Phase::Closed {
                protocol::scrub(&pane.folder);
            }
        });
        let JournalEntry { id, tool, command, .. } = entry;
        let (took, reason) = (run.map(|run| run.took()), exit.is_none().then_some(unfinished));
        Some(End {
            id,
            tool,
            command,
            exit,
            took: took.unwrap_or_default(),
            reason,
            last_output,
            in_doubt,
            mark_recorded,
        })
    }
}

impl backend::Job for Job {
    fn has_ended(&self) -> bool {
        let is_withdrawn = |entry: JournalEntry| entry.claim == Some(Claim::Withdrawn);
        let is_past = self.pane.link.seen().state.is_past(self.serial);
        is_past || JournalEntry::read(&self.pane.folder).is_some_and(is_withdrawn)
    }

    async fn end(self, shutdown: &CancellationToken) -> Option<End> {
        let Self { pane, serial } = &self;
        if !self.has_ended() {
            // One task of a server is enough to wait for a command.
            if pane.awaited.swap(*serial, Ordering::Relaxed) == *serial {
                return None;
            }
            let end = pane.wait_for(Duration::MAX, |state| state.is_past(*serial));
            shutdown.run_until_cancelled(end).await?;
        }
        pane.claim_end().await
    }
}

impl Watched for Job {
    fn key(&self) -> (&Path, u64) {
        (self.pane.folder.path(), self.serial)
    }

    fn is_running(&self) -> bool {
        !backend::Job::has_ended(self)
    }

    fn name(&self) -> &str {
        &self.pane.name
    }

    fn id(&self) -> Option<String> {
        let entry = JournalEntry::read(&self.pane.folder)?;
        (entry.serial == self.serial).then_some(entry.id)
    }

    fn end_note(&self) -> Option<Note> {
        let run = self.pane.link.seen().own_run(self.serial)?;
        let end = run.end?;
        let entry = self.pane.entry_for(run);
        let cause = entry.and_then(|entry| entry.exit_with(end.exit?).cause(&entry.command));
        let unread = self.pane.unshown_lines(run.from..end.to);
        Some(Note::JobEnded { name: self.pane.name.clone(), exit: end.exit, cause, unread })
    }

    fn is_unreported(&self) -> bool {
        self.pane.unreported().is_some_and(|job| job.serial == self.serial)
    }

    fn set_unreported(&self, is_unreported: bool) {
        if is_unreported {
            let _ = self.pane.folder.write(folder::UNREPORTED, self.serial.to_string().as_bytes());
        } else if self.is_unreported() {
            self.pane.folder.delete(folder::UNREPORTED);
        }
    }
}
