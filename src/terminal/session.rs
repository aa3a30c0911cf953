//! Finds the shell of a named session, or starts one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Context;

use super::folder::{self, Folder, Lock};
use super::journal::Journal;
use super::launch::{self, Launch};
use super::pane::Pane;
use super::state::Request;
use super::tmux::{Found, Tmux};

/// The shell that this server last used in a session.
type Slot = tokio::sync::Mutex<Option<Arc<Pane>>>;

pub struct Sessions {
    tmux: Arc<Tmux>,
    launch: Launch,
    slots: Mutex<HashMap<String, Arc<Slot>>>,
}

pub struct Opened {
    pub pane: Arc<Pane>,
    /// Shells that have ended, whose last command may still lack its `finish` record.
    pub ended: Vec<Arc<Pane>>,
    pub notes: Vec<String>,
}

impl Sessions {
    pub fn new(tmux: Tmux, launch: Launch) -> Self {
        Self { tmux: Arc::new(tmux), launch, slots: Mutex::default() }
    }

    /// The shell that this server last used in the session, alive or not.
    pub async fn known(&self, name: &str) -> Option<Arc<Pane>> {
        self.slot(name).lock().await.clone()
    }

    /// A living shell for the session.
    pub async fn open(&self, name: &str) -> anyhow::Result<Opened> {
        let slot = self.slot(name);
        let mut slot = slot.lock().await;
        if let Some(pane) = slot.clone().filter(|pane| pane.is_live()) {
            return Ok(Opened { pane, ended: Vec::new(), notes: Vec::new() });
        }
        let folder = self.session_folder(name)?;
        let lock = folder.open("lock").context("cannot make the session's lock")?;
        let _lock = Lock::patiently(&lock).await?;
        // A tmux server that is just exiting, or a window that is just closing, fails one attempt.
        let opened = match self.find_or_start(name, &folder, slot.clone()).await {
            Err(_) => self.find_or_start(name, &folder, slot.clone()).await?,
            Ok(opened) => opened,
        };
        *slot = Some(opened.pane.clone());
        Ok(opened)
    }

    /// The shells on this tmux server in which an earlier server left a command without its `finish`.
    pub async fn unrecorded(&self) -> Vec<Arc<Pane>> {
        let mut panes = Vec::new();
        for shell in self.session_folders().iter().flat_map(Folder::children) {
            if Journal::open(&shell).is_ok_and(|journal| journal.pending().is_some()) {
                panes.extend(Pane::open(&self.tmux, &shell).await);
            }
        }
        panes
    }

    async fn find_or_start(
        &self,
        name: &str,
        folder: &Folder,
        known: Option<Arc<Pane>>,
    ) -> anyhow::Result<Opened> {
        let Found { session, pane: window } = self.tmux.find(name).await?;
        let mut ended: Vec<_> = known.into_iter().collect();
        if let Some((id, shell)) = window.as_ref().filter(|(_, shell)| shell.is_private()) {
            let pane = Pane::open(&self.tmux, shell).await?;
            if pane.is_live() {
                let notes = ended.iter().filter_map(|pane| pane.untold_end()).collect();
                return Ok(Opened { pane, ended, notes });
            }
            if pane.lost_only_its_relay() {
                return Ok(Opened { pane: self.reconnect(id, shell).await?, ended, notes: vec![] });
            }
            if ended.iter().all(|known| known.folder().path() != shell.path()) {
                ended.push(pane);
            }
        }

        let previous = ended.last().cloned();
        let wanted = previous.as_ref().and_then(|pane| pane.last_directory());
        let wanted = wanted.unwrap_or_else(|| self.launch.directory.clone());
        let directory = wanted.ancestors().find(|it| it.is_dir()).unwrap_or("/".as_ref());
        let id = match window {
            Some((id, _)) => id,
            None => self.tmux.new_pane(name, session.as_deref(), directory).await?,
        };
        let (pane, note) = self.launch.start(&self.tmux, &id, folder, directory).await?;

        let mut notes = Vec::from_iter(previous.and_then(|pane| pane.untold_end()));
        if directory != wanted {
            let (wanted, directory) = (wanted.display(), directory.display());
            notes.push(format!("[{wanted} is gone, so the shell starts in {directory}]"));
        }
        notes.extend(note);
        ended.extend(self.sweep(folder).await);
        Ok(Opened { pane, ended, notes })
    }

    /// For a shell whose relay was killed, or replaced by a person's own `pipe-pane`.
    async fn reconnect(&self, id: &str, shell: &Folder) -> anyhow::Result<Arc<Pane>> {
        self.tmux.reconnect(id, shell).await?;
        let pane = launch::connect(&self.tmux, shell).await?;
        if pane
            .foreground()
            .await
            .is_some_and(|it| it.is_idle_shell_of(&pane.state()) && !it.canonical)
        {
            // Only a new prompt tells the relay where the shell stands.
            pane.request(&Request::Control('\x03')).await;
            pane.wait_for(std::time::Duration::from_secs(5), |state| state.is_at_prompt()).await;
        }
        Ok(pane)
    }

    /// Deletes the files of ended shells, and returns the shells, whose open files still serve.
    async fn sweep(&self, own: &Folder) -> Vec<Arc<Pane>> {
        let mut ended = Vec::new();
        for session in self.session_folders() {
            // Another session's lock is held while a shell there has files but no relay yet.
            let Ok(lock) = session.open("lock") else { continue };
            if session.path() != own.path() && lock.try_lock().is_err() {
                continue;
            }
            for shell in session.children() {
                let pane = Pane::open(&self.tmux, &shell).await;
                if let Some(pane) =
                    pane.ok().filter(|it| !it.is_live() && !it.lost_only_its_relay())
                {
                    shell.remove();
                    ended.push(pane);
                }
            }
        }
        ended
    }

    fn slot(&self, name: &str) -> Arc<Slot> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.entry(name.to_owned()).or_default().clone()
    }

    fn session_folder(&self, name: &str) -> anyhow::Result<Folder> {
        let name = format!("{}-{}", self.tmux.key(), folder::digest(name.as_bytes()));
        let made = Folder::roots().into_iter().map(|root| {
            let folder = root.child(&name);
            root.create().and_then(|()| folder.create()).map(|()| folder)
        });
        let mut failure = None;
        for outcome in made {
            match outcome {
                Ok(folder) => return Ok(folder),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        Err(failure.unwrap_or_else(|| anyhow::anyhow!("there is no folder for the terminal")))
    }

    fn session_folders(&self) -> Vec<Folder> {
        let key = self.tmux.key();
        let roots = Folder::roots().into_iter().filter(Folder::is_private);
        roots.flat_map(|root| root.children()).filter(|it| it.name().starts_with(&key)).collect()
    }
}
