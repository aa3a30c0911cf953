//! Finds the shell of a terminal by its name, or starts one. Each project has its own terminal for
//! each name.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::launch::Launcher;
use super::name::session_name;
use super::pane::Pane;
use super::queue::Queue;
use super::server::{NoAnswer, Tmux, Window};
use super::sweep::is_gone;
use crate::backend::RuntimeGuard;
use crate::backend::tmux::protocol::{self, PrivateFolder, folder};
use crate::guard::effects::Environment;
use crate::os::project;
use crate::reply::{Failure, Note};

pub struct Terminals {
    pub(in crate::backend::tmux) tmux: Arc<Tmux>,
    pub(in crate::backend::tmux) launcher: Launcher,
    /// The variables that the check assumes: only `HOME`, because earlier commands may have changed
    /// the others.
    pub(in crate::backend::tmux) environment: Arc<Environment>,
    default_name: Option<String>,
    terminals: Mutex<HashMap<String, Arc<Terminal>>>,
}

/// What a session's name stands for in this server.
pub struct Terminal {
    pub name: String,
    pub queue: Queue,
    /// The shell that this server last used there, alive or not.
    known: tokio::sync::Mutex<Option<Arc<Pane>>>,
}

pub struct Opened {
    pub pane: Arc<Pane>,
    /// Shells that have ended, whose last command may still lack its `finish` record.
    pub ended: Vec<Arc<Pane>>,
    pub notes: Vec<Note>,
}

impl Terminals {
    pub fn new(tmux: Arc<Tmux>, launcher: Launcher, default_name: Option<String>) -> Self {
        let environment =
            Arc::new(launcher.home().map(|home| ("HOME", home)).into_iter().collect());
        Self { tmux, launcher, environment, default_name, terminals: Mutex::default() }
    }

    /// The terminals of the project around `directory`, whose new shells start there.
    pub fn moved_to(&self, directory: &Path) -> Self {
        let (directory, project) = (directory.into(), project::root(directory).into());
        let launcher = Launcher { directory, project, ..self.launcher.clone() };
        Self::new(self.tmux.clone(), launcher, self.default_name.clone())
    }

    pub fn guard(&self) -> &RuntimeGuard {
        &self.launcher.guard
    }

    /// The name of the terminal for a call that has `asked` for one, or not.
    pub fn name(&self, asked: Option<&str>) -> Result<String, Failure> {
        session_name(asked, self.default_name.as_deref()).map_err(Failure::not_run)
    }

    pub fn terminal(&self, name: String) -> Arc<Terminal> {
        let mut terminals = self.terminals.lock();
        if let Some(terminal) = terminals.get(&name) {
            return terminal.clone();
        }
        // A name that was mistyped or closed needn't be remembered.
        terminals.retain(|_, it| {
            Arc::strong_count(it) > 1 || !it.known.try_lock().is_ok_and(|known| known.is_none())
        });
        let terminal = Terminal { name: name.clone(), queue: Queue::default(), known: None.into() };
        terminals.entry(name).or_insert(Arc::new(terminal)).clone()
    }

    /// The terminal's shell, or its ended shell if a reply still has to report that. Never starts a
    /// shell.
    pub async fn find(&self, terminal: &Terminal) -> Result<Option<Opened>, Failure> {
        let mut known = terminal.known.lock().await;
        if let Some(pane) = known.clone().filter(|pane| pane.is_live()) {
            return Ok(Some(Opened::again(pane)));
        }
        let window = self.tmux.window_for(&terminal.name, &self.launcher.project).await;
        let Some(window) = window.map_err(failure)? else {
            return Ok(known.clone().filter(|pane| pane.has_unreported_end()).map(Opened::again));
        };
        let opened = self.adopt(&window, known.clone()).await.map_err(failure)?;
        *known = Some(opened.pane.clone());
        Ok(Some(opened))
    }

    /// A living shell for the terminal.
    pub async fn open(&self, terminal: &Terminal) -> Result<Opened, Failure> {
        let mut known = terminal.known.lock().await;
        if let Some(pane) = known.clone().filter(|pane| pane.is_live()) {
            return Ok(Opened::again(pane));
        }
        // A tmux server that is just exiting, or a window that is just closing, fails one attempt.
        let opened = match self.find_or_start(&terminal.name, known.clone()).await {
            Err(error) if !error.is::<NoAnswer>() => {
                self.find_or_start(&terminal.name, known.clone()).await
            }
            opened => opened,
        };
        let opened = opened.map_err(failure)?;
        *known = Some(opened.pane.clone());
        Ok(opened)
    }

    /// A window of this name that no server can use, but that must still be closable: one of
    /// another protocol version or, if this project has none, one whose project has been deleted.
    pub async fn unusable_window(&self, name: &str) -> anyhow::Result<Option<Window>> {
        if let Some(own) = self.tmux.window_for(name, &self.launcher.project).await? {
            return Ok(Some(own).filter(|own| protocol::is_other_version(&own.folder)));
        }
        let is_abandoned =
            |it: &Window| protocol::project(&it.folder).is_some_and(|it| is_gone(&it));
        Ok(self.tmux.windows().await?.into_iter().find(|it| it.session == name && is_abandoned(it)))
    }

    pub async fn forget(&self, terminal: &Terminal) {
        *terminal.known.lock().await = None;
    }

    async fn find_or_start(&self, name: &str, known: Option<Arc<Pane>>) -> anyhow::Result<Opened> {
        let folder = self.terminal_folder(name)?;
        let _lock = folder.lock(folder::LOCK).await?;
        let window = self.tmux.window_for(name, &self.launcher.project).await?;
        let (mut previous, mut ended, mut notes) = (known.clone(), Vec::new(), Vec::new());
        if let Some(window) = &window {
            let found = self.adopt(window, known).await?;
            if found.pane.is_live() {
                return Ok(found);
            }
            (previous, ended, notes) = (Some(found.pane), found.ended, found.notes);
        }

        let wanted = previous.as_ref().and_then(|pane| pane.last_directory());
        let wanted = wanted.unwrap_or_else(|| self.launcher.directory.clone());
        let directory = wanted.ancestors().find(|it| it.is_dir()).unwrap_or("/".as_ref());
        let id = match window {
            Some(window) => window.pane,
            None => self.tmux.new_pane(name, &title(&self.launcher.project), directory).await?,
        };
        let (pane, note) = self.launcher.start(&self.tmux, name, &id, &folder, directory).await?;

        notes.extend(previous.as_deref().and_then(unreported_end));
        if directory != wanted {
            notes.push(Note::ShellStartsElsewhere { used: directory.into(), wanted });
        }
        notes.extend(note);
        ended.extend(previous);
        self.close_abandoned().await;
        ended.extend(self.delete_ended(Some(&folder)).await);
        Ok(Opened { pane, ended, notes })
    }

    /// Connects to the shell in `window`, which may differ from the one that this server has
    /// `known`.
    async fn adopt(&self, window: &Window, known: Option<Arc<Pane>>) -> anyhow::Result<Opened> {
        if protocol::is_other_version(&window.folder) {
            return Err(Failure::OtherVersion(window.session.clone()).into());
        }
        if let Some(pane) = known.clone().filter(|pane| pane.folder == window.folder) {
            return Ok(Opened::again(pane));
        }
        let pane = Pane::open(&self.tmux, &window.folder).await?;
        let mut notes = Vec::from_iter(known.as_deref().and_then(unreported_end));
        notes.extend(pane.is_live().then(|| Note::ShellAlreadyOpen(pane.directory())));
        Ok(Opened { pane, ended: Vec::from_iter(known), notes })
    }

    fn terminal_folder(&self, name: &str) -> anyhow::Result<PrivateFolder> {
        let terminal = folder::terminal_key(name, &self.launcher.project);
        let root = PrivateFolder::create_root(folder::ROOT)?;
        let folder = root.child(&format!("{}-{terminal}", self.tmux.key()));
        folder.create()?;
        Ok(folder)
    }
}

impl Opened {
    /// A shell that this server has used before.
    fn again(pane: Arc<Pane>) -> Self {
        Self { pane, ended: Vec::new(), notes: Vec::new() }
    }
}

/// The window's name, without the characters that tmux would expand.
fn title(project: &Path) -> String {
    let Some(project) = project.file_name() else { return "forge-bash".into() };
    let is_odd = |it: char| !it.is_alphanumeric() && it != '_';
    format!("forge-bash-{}", project.to_string_lossy().replace(is_odd, "-"))
}

fn unreported_end(pane: &Pane) -> Option<Note> {
    pane.has_unreported_end().then(|| pane.report_end())
}

fn failure(error: anyhow::Error) -> Failure {
    error.downcast().unwrap_or_else(Failure::not_run)
}
