//! Scans the terminals' folders, for work that earlier servers left undone and for files to delete.

use std::path::Path;
use std::sync::Arc;

use super::job::Job;
use super::pane::Pane;
use super::terminals::Terminals;
use crate::backend::tmux::protocol::{self, Journal, PrivateFolder, Stage, State, folder};
use crate::os::processes;

/// Whether a terminal of any project has this name.
pub fn is_name_in_use(name: &str) -> bool {
    let terminals = PrivateFolder::all_in(folder::ROOT);
    terminals.iter().flat_map(PrivateFolder::children).any(|shell| protocol::name(&shell) == name)
}

impl Terminals {
    /// Takes over from earlier servers. Returns the commands that have no `finish` record, and
    /// those of this project whose end no reply has reported.
    pub async fn resume(&self) -> (Vec<Job>, Vec<Job>) {
        let (mut unrecorded, mut unreported) = (Vec::new(), Vec::new());
        for shell in self.shell_folders() {
            let is_unrecorded = Journal::head(&shell).is_some_and(|it| it.0 != Stage::Finished);
            let is_unreported = self.is_own(&shell) && shell.has(folder::UNREPORTED);
            if (is_unrecorded || is_unreported)
                && let Ok(pane) = Pane::open(&self.tmux, &shell).await
            {
                if let Ok(typing) = pane.lock_typing().await {
                    typing.withdraw_abandoned();
                }
                unrecorded.extend(pane.unrecorded());
                unreported.extend(pane.unreported().filter(|_| is_unreported));
            }
        }
        (unrecorded, unreported)
    }

    /// The names of this project's terminals in which a command or a background job runs.
    pub fn busy_names(&self) -> Vec<String> {
        let is_busy = |state: State| {
            let is_alive = processes::pid(state.pid).and_then(processes::started_at).is_some();
            is_alive
                && (state.running().is_some() || state.jobs > 0 && processes::jobs(state.pid) > 0)
        };
        let own = self.shell_folders().filter(|it| self.is_own(it) && it.has(folder::JOURNAL));
        own.filter(|it| State::saved(it).is_some_and(is_busy))
            .map(|it| protocol::name(&it))
            .collect()
    }

    /// Closes each idle terminal whose project has been deleted, since no server will use it again.
    /// Returns the shells that it has closed.
    pub async fn close_abandoned(&self) -> Vec<Arc<Pane>> {
        let mut closed = Vec::new();
        for shell in self.shell_folders() {
            if self.is_own(&shell) || !protocol::project(&shell).is_some_and(|it| is_gone(&it)) {
                continue;
            }
            let Ok(pane) = Pane::open(&self.tmux, &shell).await else { continue };
            let Ok(_typing) = pane.lock_typing().await else { continue };
            let is_idle = pane.state().running().is_none() && pane.jobs().await == 0;
            if is_idle && pane.close().await.is_ok() {
                closed.push(pane);
            }
        }
        closed
    }

    /// Deletes the files of shells that have ended and have no window. Returns those that must
    /// wait for a `finish` record. The caller has the lock of the terminal folder `locked`.
    pub async fn delete_ended(&self, locked: Option<&PrivateFolder>) -> Vec<Arc<Pane>> {
        let mut unrecorded = Vec::new();
        let Ok(windows) = self.tmux.windows().await else { return unrecorded };
        for terminal in self.terminal_folders() {
            // A terminal's lock is held while a shell there has files but no window yet.
            let lock = terminal.try_lock(folder::LOCK).ok().flatten();
            if lock.is_none() && Some(&terminal) != locked {
                continue;
            }
            for shell in terminal.children() {
                if windows.iter().any(|window| window.folder == shell) {
                    continue;
                }
                if protocol::is_other_version(&shell) {
                    shell.remove();
                    continue;
                }
                match Pane::open(&self.tmux, &shell).await {
                    Ok(pane) if pane.is_live() => {}
                    Ok(pane) if pane.unrecorded().is_some() => {
                        protocol::scrub(&shell);
                        unrecorded.push(pane);
                    }
                    Ok(_) => shell.remove(),
                    Err(_) => {}
                }
            }
            if lock.is_some() && terminal.children().is_empty() {
                terminal.remove();
            }
        }
        unrecorded
    }

    /// Whether the shell with this folder was started for this server's project.
    pub fn is_own(&self, shell: &PrivateFolder) -> bool {
        protocol::project(shell).is_some_and(|project| project == self.launcher.project)
    }

    /// The shells on this tmux server that speak this version of the protocol.
    fn shell_folders(&self) -> impl Iterator<Item = PrivateFolder> {
        let shells = self.terminal_folders().into_iter().flat_map(|terminal| terminal.children());
        shells.filter(|shell| !protocol::is_other_version(shell))
    }

    fn terminal_folders(&self) -> Vec<PrivateFolder> {
        let (mut folders, key) = (PrivateFolder::all_in(folder::ROOT), self.tmux.key());
        folders.retain(|folder| folder.name().starts_with(&key));
        folders
    }
}

/// Whether `project` has certainly been deleted. A folder that can't be read may still exist.
pub fn is_gone(project: &Path) -> bool {
    project.try_exists().is_ok_and(|exists| !exists)
}
