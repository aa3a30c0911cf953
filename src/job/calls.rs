//! Begins and ends a call. A job that one reply leaves running is watched, and a later reply, perhaps
//! of a later server, reports its end.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::Runner;
use crate::backend::process::SavedJob;
use crate::backend::{Call, Subject, Watched};
use crate::gate::resend::OwnName;
use crate::reply::{Failure, Reply};
use crate::secrets::marker;
use crate::undo::{Outcome, WhileRunning};

/// A job whose end a later reply has to report.
pub struct Watch {
    job: Box<dyn Watched>,
    /// The id by which undo knows the job.
    id: Option<String>,
    /// An earlier server left the job running, so another may report its end first.
    is_inherited: bool,
}

impl Runner {
    /// Starts the reply to one call of `tool`. [`Self::end_call`] must follow.
    pub fn begin_call(
        &self,
        tool: &'static str,
        client: Option<String>,
        cancel: CancellationToken,
    ) -> Call {
        // Since the last call, the agent's own editor may have changed a `.env` file or written a marker.
        self.gate.secrets().watch(self.project.root(), self.project.root(), "");
        self.gate.secrets().expire();
        self.undo.search_markers(self.project.root(), WhileRunning::Wait);
        Call::new(tool, client, cancel, self.gate.clone(), self.project.clone(), self.masker())
    }

    /// Completes the reply to `call`, whose tool has returned `outcome`. A job that the reply leaves
    /// running is watched from now on.
    pub async fn end_call(&self, call: &Call, outcome: Result<(), Failure>) -> Reply {
        let mut left_running = None;
        if let Some(Subject { job, has_ended }) = call.take_subject() {
            let watch = self.watched.lock().extract_if(.., |it| it.job.key() == job.key()).last();
            let was_watched = watch.is_some();
            let id = || watch.and_then(|watch| watch.id).or_else(|| job.id());
            if !has_ended || call.is_cancelled() {
                job.set_unreported(true);
                left_running = Some(Watch { id: id(), job, is_inherited: false });
            } else if was_watched || job.is_unreported() {
                if let Some(id) = id() {
                    self.note_changes(call, self.undo.take(&id).await, None);
                }
                job.set_unreported(false);
            }
        }
        self.note_ended_jobs(call).await;
        self.watched.lock().extend(left_running);
        self.note_markers(call).await;
        let mut reply = std::mem::take(&mut *call.reply());
        reply.failure = outcome.err();
        reply
    }

    /// Notes each watched job that has ended, and stops watching it.
    pub(super) async fn note_ended_jobs(&self, call: &Call) {
        if call.is_cancelled() {
            return;
        }
        let mut ended = Vec::new();
        self.watched.lock().retain(|Watch { job, id, is_inherited }| {
            if job.is_running() {
                return true;
            }
            if !is_inherited || job.is_unreported() {
                ended.push((job.end_note(), id.clone(), job.name().to_owned()));
                job.set_unreported(false);
            }
            false
        });
        for (note, id, name) in ended {
            call.note(note);
            if let Some(id) = id {
                self.note_changes(call, self.undo.take(&id).await, Some(&name));
            }
        }
    }

    /// Notes what a command changed. `job` is its name, if the reply is about another command.
    pub(super) fn note_changes(&self, call: &Call, outcome: Outcome, job: Option<&str>) {
        call.note(outcome.notes(|| self.own_name(), call.project.root(), job));
        if outcome.step().is_some() {
            self.undo.search_markers(call.project.root(), WhileRunning::Wait);
        }
    }

    /// Notes each file that has gained the marker of a secret.
    async fn note_markers(&self, call: &Call) {
        if call.is_cancelled() {
            return;
        }
        if !call.masker.names().is_empty() {
            marker::record_shown();
            self.undo.keep_before_markers(call.project.root()).await;
        }
        call.note(self.undo.marker_notes(|| self.own_name(), call.project.root()).await);
    }

    /// The word with which a command can run forge-bash, for the advice in a note.
    fn own_name(&self) -> String {
        OwnName::with(&self.bash.shell.environment()).word().to_owned()
    }

    /// Takes over what earlier servers left: `finish` records to write, and ends to report.
    pub fn resume(self: &Arc<Self>, has_terminals: bool) {
        self.undo.serve();
        let runner = self.clone();
        tokio::spawn(async move {
            SavedJob::delete_old();
            runner.inherit(runner.own_jobs().filter(SavedJob::is_unreported));
            runner.finish_when_ended(SavedJob::all().into_iter().filter(SavedJob::is_orphan)).await;
            if has_terminals {
                let (unrecorded, unreported) = runner.terminals.resume().await;
                runner.inherit(unreported);
                runner.finish_when_ended(unrecorded).await;
                runner.finish_when_ended(runner.terminals.clean_up(false).await).await;
            }
            runner.undo.prepare(runner.project.root());
        });
    }

    fn inherit(&self, jobs: impl IntoIterator<Item = impl Watched + 'static>) {
        let mut watched = self.watched.lock();
        for job in jobs {
            if !watched.iter().any(|watch| watch.job.key() == job.key()) {
                let id = job.id().inspect(|id| self.undo.adopt(id));
                watched.push(Watch { job: Box::new(job), id, is_inherited: true });
            }
        }
    }
}
