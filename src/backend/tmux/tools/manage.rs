//! `list_terminals` and `close_terminal`.

use std::sync::Arc;

use super::Turn;
use crate::backend::tmux::client::{Job, Pane, Terminals, Window, close_window};
use crate::backend::tmux::protocol::{self, Run};
use crate::backend::{Listed, closed, quoted};
use crate::reply::{Failure, show};

impl Terminals {
    /// Every terminal on the tmux server.
    pub async fn list(&self) -> anyhow::Result<Vec<Listed>> {
        let mut listed = Vec::new();
        for window in self.tmux.windows().await? {
            let is_own = window.belongs_to(&self.launcher.project);
            let other_project = protocol::project(&window.folder).filter(|_| !is_own);
            let state = self.describe(&window).await;
            listed.push(Listed { name: window.session, other_project, state });
        }
        Ok(listed)
    }

    /// Closes the idle terminals of deleted projects, and deletes the files of closed ones. Returns
    /// the commands in those that still need a `finish` record.
    pub async fn clean_up(&self, has_closed_one: bool) -> Vec<Job> {
        if self.close_abandoned().await.is_empty() && !has_closed_one {
            return Vec::new();
        }
        self.delete_ended(None).await.iter().filter_map(Pane::unrecorded).collect()
    }

    async fn describe(&self, window: &Window) -> String {
        if protocol::is_other_version(&window.folder) {
            return "started by another version of forge-bash, so it can only be closed".into();
        }
        match Pane::open(&self.tmux, &window.folder).await {
            Ok(pane) => describe_shell(&pane).await,
            Err(error) => format!("can't be reached: {error:#}"),
        }
    }
}

impl Turn<'_> {
    /// Ends the shell and its jobs, and removes our window. Returns the commands that this has
    /// ended, or `None` if there is no such terminal.
    pub async fn close(&self) -> Result<Option<Vec<Job>>, Failure> {
        let Self { call, terminals, terminal, place } = self;
        let (name, tmux) = (&terminal.name, &terminals.tmux);
        let unusable = terminals.unusable_window(name).await.map_err(Failure::other)?;
        let (pane, mut panes) = match unusable {
            Some(window) if protocol::is_other_version(&window.folder) => {
                close_window(tmux, &window).await.map_err(Failure::other)?;
                call.reply().body = format!(
                    "closed the terminal {name}, which another version of forge-bash had started"
                );
                return Ok(Some(Vec::new()));
            }
            Some(window) => {
                (Pane::open(tmux, &window.folder).await.map_err(Failure::other)?, Vec::new())
            }
            None => match terminals.find(terminal).await? {
                Some(found) => (found.pane, found.ended),
                None => return Ok(None),
            },
        };
        let command = pane.running_command(pane.foreground().await.as_ref());
        if let Some(run) = pane.state().running() {
            call.set_subject(pane.job(run.serial), true);
        }
        place.dismiss_earlier();
        pane.close().await.map_err(Failure::other)?;
        terminals.forget(terminal).await;

        call.reply().body = closed(&format!("the terminal {name}"), command.as_deref());
        panes.push(pane);
        Ok(Some(panes.iter().filter_map(Pane::unrecorded).collect()))
    }
}

async fn describe_shell(pane: &Arc<Pane>) -> String {
    let state = pane.state();
    if !pane.is_live() {
        let mut text = "the shell has ended".to_owned();
        text.extend(state.exit.map(|status| format!(" with status {status}")));
        text.extend(pane.last_directory().map(|path| format!(", in {}", path.display())));
        return text;
    }
    let doing = match state.running() {
        Some(run) => describe_run(pane, run).await,
        None => "at the prompt".into(),
    };
    let mut parts = vec![doing, format!("in {}", pane.directory().display())];
    let jobs = pane.jobs().await;
    if jobs > 0 {
        parts.push(format!("background jobs: {jobs}"));
    }
    parts.extend(state.last_exit.map(|exit| format!("last exit {exit}")));
    parts.join(", ")
}

async fn describe_run(pane: &Pane, run: Run) -> String {
    let foreground = pane.foreground().await;
    let manner = if pane.waits_for_input().await { "waiting for input in" } else { "running" };
    let command = pane.running_command(foreground.as_ref());
    let command = command.map_or("the shell's own work".into(), |it| quoted(&it));
    let first = foreground.as_ref().and_then(|it| it.job.first());
    let pid = first.map_or(pane.state().pid, |process| process.pid);
    format!("{manner} {command} (pid {pid}, for {})", show::duration(run.took().as_millis() as u64))
}
