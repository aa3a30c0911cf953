//! The run-time guard's part in a call. It may be off, or have failed to start.

use std::ffi::OsStr;
use std::sync::Arc;

use rustix::process::Pid;

use super::Settings;
use crate::audit;
use crate::gate::{Cleared, Gate};
use crate::runtime::{Backend, Guard, Origin, session_inbox};
use crate::variables::Variables;

pub struct StandIns {
    /// The error is the warning for each reply.
    guard: Result<Option<Arc<Guard>>, String>,
    /// Where this server's one-shot commands report.
    inbox: String,
}

impl StandIns {
    /// `variables` are those that the backend's commands get without them.
    pub fn new(backend: Backend, settings: &Settings, gate: &Gate, variables: &Variables) -> Self {
        let start = || Guard::new(backend, &gate.policy(), settings.policy.as_deref(), variables);
        let guard = settings.runtime_guard.then(start).transpose();
        let guard = guard.map(|guard| guard.map(Arc::new)).map_err(Guard::warning);
        Self { guard, inbox: audit::new_id() }
    }

    pub fn guard(&self) -> Option<&Arc<Guard>> {
        self.guard.as_ref().ok()?.as_ref()
    }

    /// What every command gets.
    pub fn variables(&self) -> Variables {
        self.guard().map(|guard| guard.variables()).unwrap_or_default()
    }

    /// Readies them for the command that `gate` has just cleared. Returns the warning if it can't.
    pub fn follow(&self, gate: &Gate, path: Option<&OsStr>) -> Option<String> {
        match &self.guard {
            Ok(guard) => guard.as_ref()?.follow(&gate.policy(), path),
            Err(warning) => Some(warning.clone()),
        }
    }

    /// The variables that tie the steps of a one-shot command to it. [`Self::end`] must follow.
    pub fn begin(&self, cleared: &Cleared) -> Variables {
        let Some(guard) = self.guard() else { return Variables::new() };
        guard.reserve(cleared.id());
        guard.variables_for(&Origin {
            inbox: self.inbox.clone(),
            tool: cleared.request().tool.into(),
            client: cleared.request().client.clone(),
            session: None,
            project: cleared.request().project.root().to_str().map(String::from),
            parent: cleared.id().into(),
        })
    }

    /// The notes on its steps, and on those of the jobs that earlier commands left running.
    pub fn end(&self, cleared: &Cleared, leader: Option<Pid>) -> Vec<String> {
        self.notes(&self.inbox, leader, cleared.id())
    }

    /// Those for `inbox` and for the process session of `leader`, in a reply about the command `id`.
    pub fn notes(&self, inbox: &str, leader: Option<Pid>, id: &str) -> Vec<String> {
        let Some(guard) = self.guard() else { return Vec::new() };
        let session = leader.map(session_inbox);
        guard.notes(&[inbox, session.as_deref().unwrap_or(inbox)], id)
    }
}
