//! The server's side of the guard: keeps one backend's stand-ins up to date, and puts them on
//! `PATH`.

use std::collections::{BTreeMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::folder::StandInFolder;
use super::reports::{self, LatestCommand, ORIGIN, PARENT, StepOrigin};
use super::scripts::StartupFiles;
use super::search;
use crate::guard::policy::{Policy, Snapshot, user_path};
use crate::os::home;
use crate::os::own_binary;
use crate::os::search_path::{SearchPath, is_runnable};
use crate::os::stamp::Stamp;
use crate::os::variables::{Variables, search_path};
use crate::reply::Note;

/// The backend that a folder of stand-ins is for. Each needs its own, because a terminal's rc file
/// may put more programs on `PATH`.
#[derive(Clone, Copy, Hash, PartialEq)]
pub enum BackendKind {
    OneShot,
    Terminal,
}

pub struct Guard {
    folder: StandInFolder,
    /// The file given with `--policy`.
    named: Option<PathBuf>,
    /// `PATH` as it is without the stand-ins.
    path: OsString,
    startup_files: StartupFiles,
    last_refresh: Mutex<Option<LastRefresh>>,
    /// The commands whose replies are still to come.
    running: Mutex<HashSet<String>>,
}

/// What the stand-ins were last made for.
struct LastRefresh {
    policy: Arc<Policy>,
    path: OsString,
    /// The folders on `path`, and the guard's own files.
    stamps: BTreeMap<PathBuf, Stamp>,
}

impl Guard {
    /// `variables` are those that commands get without the guard.
    pub fn new(
        backend: BackendKind,
        policy: &Policy,
        named: Option<&Path>,
        variables: &Variables,
    ) -> io::Result<Self> {
        let path = search_path(variables).joined();
        let startup_files = StartupFiles::of_user(variables);
        // Servers share a folder only if they would write the same files in it.
        let piped = policy.came_from_pipe().then(|| policy.digest());
        let binary = own_binary::lasting_or_present_path()?;
        let settings =
            (backend, binary, home::variables(), user_path(named), piped, &path, &startup_files);
        let folder = StandInFolder::create(&home::name_for(settings))?;
        let (last_refresh, running) = Default::default();
        let named = named.map(Path::to_owned);
        Ok(Self { folder, named, path, startup_files, last_refresh, running })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The variables that every command gets.
    pub fn variables(&self) -> Variables {
        let mut variables = self.startup_files.variables(&self.folder);
        let path = [self.folder().as_os_str(), &self.path].join(OsStr::new(":"));
        variables.insert("PATH".into(), path);
        variables
    }

    /// The further variables for the commands from `origin`.
    pub fn variables_for(&self, origin: &StepOrigin) -> Variables {
        Variables::from([
            (self.folder.variable(ORIGIN).into(), origin.encoded().into()),
            (self.parent_variable().into(), origin.parent.clone().into()),
        ])
    }

    /// The variable that holds the id of the command.
    pub fn parent_variable(&self) -> String {
        self.folder.variable(PARENT)
    }

    /// Bash code that undoes what an rc file may have done to [`Self::variables`].
    pub fn after_rc(&self) -> Vec<u8> {
        self.startup_files.after_rc(&self.folder)
    }

    /// Brings the stand-ins up to date with the policy, and with what is installed on `path`, which
    /// is by default the server's. Returns the warning for the reply if it can't.
    pub fn refresh(&self, policy: &Arc<Policy>, path: Option<&OsStr>) -> Option<Note> {
        let path = path.unwrap_or(&self.path);
        let mut last_refresh = self.last_refresh.lock();
        if let Some(before) = &mut *last_refresh
            && Arc::ptr_eq(&before.policy, policy)
            && before.path == path
            && !before.stamps.iter_mut().any(|(file, stamp)| stamp.renew(file))
        {
            return None;
        }
        let watched = search::watched_folders(path);
        let own = [self.folder().into(), self.folder.policy_file(), self.folder.binary_link()];
        let files = watched.folders.iter().chain(&own);
        let stamps = files.map(|file| (file.clone(), Stamp::of(file))).collect();
        let rewritten = self.rewrite(policy, path, &watched);
        let now = LastRefresh { policy: policy.clone(), path: path.into(), stamps };
        *last_refresh = rewritten.is_ok().then_some(now);
        rewritten.err().map(|error| Note::Unguarded(error.to_string()))
    }

    fn rewrite(&self, policy: &Policy, path: &OsStr, watched: &SearchPath) -> io::Result<()> {
        let binary = own_binary::lasting_or_present_path()?;
        if !is_runnable(&binary) {
            return Err(io::Error::other(format!("{} has been removed", binary.display())));
        }
        let mut names = policy.watched_programs();
        if !names.is_empty() {
            names.extend(search::CMAKE.map(String::from));
        }
        let write = || {
            let snapshot = Snapshot::of(policy, self.named.as_deref());
            self.folder.write_settings(&binary, &snapshot, path)?;
            self.startup_files.write(&self.folder)?;
            self.folder.link(names, |name| search::installed(watched, name.as_ref()).is_some())?;
            self.folder.repair_others(&binary)
        };
        let folder = self.folder().display();
        write().map_err(|error| io::Error::other(format!("cannot write in {folder}: {error}")))
    }

    /// Keeps the reports of the command `id` for its own reply, where several commands share an inbox.
    pub fn reserve(&self, id: &str) {
        self.running.lock().insert(id.into());
    }

    /// The notes on the reports in `inboxes`, for the reply about the command `latest`.
    pub fn notes(&self, inboxes: &[&str], latest: LatestCommand) -> Vec<Note> {
        let mut running = self.running.lock();
        running.remove(latest.id);
        reports::take(&self.folder.reports(), inboxes, latest, |id| running.contains(id))
    }
}
