//! Recoverable deletion, as it is seen from the working directory.
//!
//! `refusal` says what must stay, and `places` which folder the rest goes to. `folder` and `record`
//! own the format. `relocate` does the moving, with `tree` and `delete` where a rename won't do.

mod delete;
mod folder;
mod mount;
mod path;
mod places;
mod record;
mod refusal;
mod relocate;
mod tree;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use chrono::{DateTime, Utc};

use crate::policy::is_system_root;
use crate::show;
pub use folder::Entry;
use folder::Folder;
use mount::MountPoints;
use path::{locate, locate_vacant, resolve};
use places::{IN_PROJECT, Places};
pub use refusal::{ends_in_dots, is_foreign_option, refusal};

pub struct Trash {
    cwd: PathBuf,
    /// The home folder as it is named and, should that be a symlink, where it leads.
    homes: [PathBuf; 2],
    places: Places,
    /// The trash folders that were known at the start.
    known: Vec<Folder>,
    mount_points: MountPoints,
}

/// Whose entries are meant.
#[derive(Clone, Copy)]
pub enum Scope {
    Project,
    All,
}

/// What an operand turns out to be.
pub enum Found {
    /// It may be trashed, and this is where it really is.
    At(PathBuf),
    Missing,
    AlreadyTrashed,
}

impl Trash {
    /// `trash_dir` is the setting of that name.
    pub fn here(trash_dir: Option<&Path>) -> Result<Self> {
        let cwd = working_directory()?;
        let project = crate::project::root(&cwd);
        let home = Path::new("/").join(std::env::home_dir().unwrap_or_default());
        let chosen = trash_dir.map(|setting| chosen_folder(setting, project, &home));
        let places = Places::new(project, &home, chosen);
        let homes = [locate_vacant(&home), resolve(&home)];
        if let Some(chosen) = &places.chosen {
            // All that it holds would count as trashed, and be closed to other users.
            let mut in_use = homes.iter().chain(&places.temp_folders).chain([&places.project]);
            let is_taken = is_system_root(chosen.path())
                || in_use.any(|folder| folder.starts_with(chosen.path()));
            ensure!(!is_taken, "{}: --trash-dir needs a folder of its own", chosen.unusable());
        }
        Ok(Self { known: places.all(), mount_points: MountPoints::read(), cwd, homes, places })
    }

    pub fn project(&self) -> &Path {
        &self.places.project
    }

    /// The folder that things go to unless there is a reason for another.
    pub fn main_folder(&self) -> &Path {
        self.places.chosen.as_ref().unwrap_or(&self.places.usual).path()
    }

    /// Fails if the data home is meant to hold the trash, and can't.
    pub fn try_data_home(&self) -> Result<()> {
        let usual = &self.places.usual;
        match self.places.chosen {
            Some(_) => Ok(()),
            None => usual.create().with_context(|| usual.unusable()),
        }
    }

    /// Looks at an operand and changes nothing. One that must stay is an error.
    pub fn examine(&self, operand: &Path) -> Result<Found> {
        if operand.as_os_str().is_empty() {
            return Ok(Found::Missing);
        }
        // As it is written, since `file/` names nothing.
        let written = self.cwd.join(operand);
        let path = match written.symlink_metadata().and_then(|_| locate(&written)) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Found::Missing);
            }
            located => located?,
        };
        for home in &self.homes {
            if let Some(reason) = refusal(&path, &self.cwd, home, &self.places.temp_folders) {
                bail!("it {reason}");
            }
        }
        ensure!(!ends_in_dots(operand), "it ends in . or ..; give the folder by its name");
        ensure!(!self.is_trash(&path), "it is a trash folder");
        ensure!(!self.main_folder().starts_with(&path), "it holds the trash");
        if path.ancestors().skip(1).any(|folder| self.is_trash(folder)) {
            return Ok(Found::AlreadyTrashed);
        }
        Ok(Found::At(path))
    }

    /// Whether something is mounted inside what [`Self::examine`] found.
    pub fn holds_mount(&self, path: &Path) -> bool {
        self.mount_points.lie_below(path)
    }

    /// Trashes what [`Self::examine`] found, and says where it now is.
    pub fn put(&self, path: &Path) -> Result<PathBuf> {
        // A rename would carry a mount along, out of sight of whoever uses it.
        self.mount_points.ensure_none_in(path)?;
        self.places.destination(path)?.put(path, self.project())
    }

    /// The entries, newest first. `warn` hears of what can't be read.
    pub fn entries(&self, scope: Scope, warn: impl FnMut(Error)) -> Result<Vec<Entry>> {
        let mut entries = self.read(&self.folders(scope), warn)?;
        entries.retain(|entry| self.is_in(scope, entry));
        Ok(entries)
    }

    /// The entries of any project that `operands` could name, for [`Self::find`].
    pub fn entries_near(
        &self,
        operands: &[PathBuf],
        warn: impl FnMut(Error),
    ) -> Result<Vec<Entry>> {
        let mut paths: Vec<_> = operands.iter().map(|operand| self.place_of(operand)).collect();
        paths.push(self.cwd.clone());
        self.read(&self.places.all_and_above(&paths), warn)
    }

    /// For each operand, the newest entry that came from there, or the one that is stored there.
    pub fn find<'a>(&self, operands: &[PathBuf], entries: &'a [Entry]) -> Vec<Result<&'a Entry>> {
        let mut by_path: HashMap<&Path, &Entry> = HashMap::new();
        for entry in entries {
            by_path.entry(&entry.origin).or_insert(entry);
            by_path.insert(&entry.stored, entry);
        }
        let find = |operand: &PathBuf| {
            let path = self.place_of(operand);
            match path.ancestors().find_map(|folder| by_path.get_key_value(folder)) {
                Some((&named, &entry)) if named == path => Ok(entry),
                Some((whole, _)) => {
                    Err(anyhow!("only the whole of {} can be restored", show::path(whole)))
                }
                None => Err(anyhow!("it is not in the trash (--list --all shows what is)")),
            }
        };
        operands.iter().map(find).collect()
    }

    /// Deletes for good the entries trashed up to `cutoff`, and returns them. `warn` hears of what
    /// stays.
    pub fn purge(
        &self,
        scope: Scope,
        cutoff: DateTime<Utc>,
        mut warn: impl FnMut(Error),
    ) -> Result<Vec<Entry>> {
        let due = |entry: &Entry| entry.trashed <= cutoff && self.is_in(scope, entry);
        let mut purged = Vec::new();
        for folder in self.folders(scope) {
            match folder.purge(due, &mut warn) {
                Ok(entries) => purged.extend(entries),
                Err(error) if self.is_chosen(&folder) => return Err(error),
                Err(error) => warn(error),
            }
        }
        purged.sort_by_key(|entry| Reverse(entry.trashed));
        Ok(purged)
    }

    /// A fault in one folder doesn't hide the others, unless it is the one that was asked for.
    fn read(&self, folders: &[Folder], mut warn: impl FnMut(Error)) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for folder in folders {
            match folder.entries(&mut warn) {
                Ok(found) => entries.extend(found),
                Err(error) if self.is_chosen(folder) => return Err(error),
                Err(error) => warn(error),
            }
        }
        entries.sort_by_key(|entry| Reverse(entry.trashed));
        Ok(entries)
    }

    fn folders(&self, scope: Scope) -> Vec<Folder> {
        match scope {
            Scope::Project => self.places.of_project(),
            Scope::All => self.places.all(),
        }
    }

    fn is_in(&self, scope: Scope, entry: &Entry) -> bool {
        match scope {
            Scope::Project => entry.project == self.project(),
            Scope::All => true,
        }
    }

    fn is_chosen(&self, folder: &Folder) -> bool {
        self.places.chosen.as_ref() == Some(folder)
    }

    fn is_trash(&self, path: &Path) -> bool {
        // Each directory outside a repository may have a `.trash` that the index lacks.
        self.known.iter().any(|folder| folder.path() == path)
            || path.ends_with(IN_PROJECT) && Folder::at(path.to_owned()).exists()
    }

    fn place_of(&self, operand: &Path) -> PathBuf {
        locate_vacant(&self.cwd.join(operand))
    }
}

/// The shell still knows the name of a working directory that has been deleted.
fn working_directory() -> Result<PathBuf> {
    let remembered = std::env::var_os("PWD").map(PathBuf::from).filter(|path| path.is_absolute());
    let found = std::env::current_dir().or_else(|error| remembered.ok_or(error));
    found.context("cannot find the working directory")
}

/// A symlink is followed if the user named it, but not if it came with the project.
fn chosen_folder(setting: &Path, project: &Path, home: &Path) -> Folder {
    // No shell reads a client's config, so `~` may arrive as it is.
    let path =
        setting.strip_prefix("~").map_or_else(|_| project.join(setting), |rest| home.join(rest));
    Folder::at(if path.starts_with(project) { locate_vacant(&path) } else { resolve(&path) })
}
