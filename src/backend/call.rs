//! One call of a tool: who made it, and its reply so far.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use tokio_util::sync::CancellationToken;

use super::Watched;
use crate::audit::Event;
use crate::gate::{Cleared, Gate, Request};
use crate::guard::effects::Environment;
use crate::guard::policy::Policy;
use crate::os::project::Project;
use crate::reply::{Failure, Note, Reply, Status};
use crate::secrets::Masker;

pub struct Call {
    pub tool: &'static str,
    pub client: Option<String>,
    /// The client's own id of the call, if it sends one.
    pub id: Option<String>,
    /// Fires when the client cancels the call or forge-bash is told to stop.
    pub cancel: CancellationToken,
    pub gate: Arc<Gate>,
    pub project: Project,
    pub masker: Masker,
    reply: Mutex<Reply>,
    subject: Mutex<Option<Subject>>,
}

/// The job that a reply is about.
pub struct Subject {
    pub job: Box<dyn Watched>,
    /// The reply says that the job has ended.
    pub has_ended: bool,
}

impl Call {
    pub fn new(
        tool: &'static str,
        client: Option<String>,
        cancel: CancellationToken,
        gate: Arc<Gate>,
        project: Project,
        masker: Masker,
    ) -> Self {
        let (reply, subject): (Mutex<Reply>, _) = Default::default();
        reply.lock().masker = masker.clone();
        Self { tool, client, id: None, cancel, gate, project, masker, reply, subject }
    }

    pub fn reply(&self) -> MutexGuard<'_, Reply> {
        self.reply.lock()
    }

    pub fn note(&self, notes: impl IntoIterator<Item = Note>) {
        self.reply().note(notes);
    }

    /// Makes rendered output the body of the reply, with its notes.
    pub fn set_output(&self, (body, notes): (String, Vec<Note>)) {
        self.reply().body = body;
        self.note(notes);
    }

    pub fn set_subject(&self, job: impl Watched + 'static, has_ended: bool) {
        *self.subject.lock() = Some(Subject { job: Box::new(job), has_ended });
    }

    /// Whether the reply is about a command that hasn't ended.
    pub fn leaves_running(&self) -> bool {
        let has_exit = matches!(self.reply().footer, Some((Status::Exit(_), _)));
        !has_exit && self.subject.lock().as_ref().is_some_and(|subject| !subject.has_ended)
    }

    pub fn take_subject(&self) -> Option<Subject> {
        self.subject.lock().take()
    }

    /// The reply to a cancelled call reaches nobody, so nothing in it counts as shown.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// Waits for `work`, unless the call is cancelled first.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        self.cancel.run_until_cancelled(work).await.ok_or_else(Failure::cancelled)
    }

    pub fn request(&self, command: String, cwd: PathBuf, environment: Arc<Environment>) -> Request {
        Request {
            client: self.client.clone(),
            call: self.id.clone(),
            project: self.project.clone(),
            ..Request::new(self.tool, command, cwd, environment)
        }
    }

    /// The policy as its files are now. Any warning goes in the reply.
    pub async fn policy(&self) -> Arc<Policy> {
        let mut notes = Vec::new();
        let policy = self.gate.current_policy(&mut notes).await;
        self.note(notes);
        policy
    }

    /// Checks `request` against the policy, and puts any warning in the reply. The masker learns the
    /// `.env` files of the command's directory, and leaves visible what the agent itself wrote.
    pub async fn check(&self, request: Request) -> Result<Cleared, Failure> {
        let mut notes = Vec::new();
        self.gate.secrets().watch(request.project.root(), &request.cwd, &request.command);
        request.texts().for_each(|text| self.masker.allow(text));
        let cleared = self.gate.check(request, &mut notes).await;
        self.note(notes);
        cleared
    }

    /// Writes an audit record, and puts any warning in the reply.
    pub async fn record(&self, event: Event<'_>) {
        let warning = self.gate.record(event).await;
        self.note(warning);
    }
}
