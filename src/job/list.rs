//! The one list of what runs: terminals and one-shot jobs, whichever server started them.

use std::sync::Arc;

use super::Runner;
use crate::backend::process::SavedJob;
use crate::backend::{Call, Listed, Watched};
use crate::reply::{Failure, Note, show};

impl Runner {
    /// `list_terminals`, and `forge-bash sessions`.
    pub async fn list(self: &Arc<Self>, call: &Call) -> Result<(), Failure> {
        call.note(self.finish_when_ended(self.terminals.clean_up(false).await).await);
        let (terminals, jobs) = (self.terminals.list().await, self.listed_jobs());
        let mut body = String::new();
        for Listed { name, other_project, state } in terminals.iter().flatten().chain(&jobs) {
            let project =
                other_project.as_ref().map(|it| format!(" (of another project, {})", it.display()));
            let state = if self.mask { &self.gate.secrets().masked_command(state) } else { state };
            body += &show::visible(&format!("{name}{}: {state}", project.unwrap_or_default()));
            body.push('\n');
        }
        if body.is_empty() && terminals.is_ok() {
            body = "no terminal is open".into();
        }
        call.reply().body = body;
        // The jobs are listed even where tmux is missing.
        terminals.map(drop).map_err(Failure::other)
    }

    /// The note on this project's running jobs and busy terminals, except the default one.
    pub(super) fn others_running(&self) -> Option<Note> {
        let (default, mut names) = (self.terminals.name(None).ok(), self.terminals.busy_names());
        names.retain(|name| Some(name) != default.as_ref());
        names.sort();
        let jobs = self.own_jobs().filter(SavedJob::is_running);
        names.extend(jobs.map(|job| job.name().to_owned()));
        (!names.is_empty()).then_some(Note::AlsoRunning(names))
    }

    pub(super) async fn no_such_terminal(&self, session: Option<&str>) -> Failure {
        let terminals = self.terminals.list().await.unwrap_or_default();
        let all = terminals.into_iter().chain(self.listed_jobs());
        let open = all.filter(|it| it.other_project.is_none()).map(|it| it.name).collect();
        Failure::NoSuchTerminal { name: self.terminals.name(session).unwrap_or_default(), open }
    }

    pub(super) fn own_jobs(&self) -> impl Iterator<Item = SavedJob> {
        SavedJob::all().into_iter().filter(|job| job.project() == self.project.root())
    }

    fn listed_jobs(&self) -> Vec<Listed> {
        SavedJob::all().iter().filter_map(|job| job.listed(self.project.root())).collect()
    }
}
