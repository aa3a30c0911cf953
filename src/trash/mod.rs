//! Recoverable deletion, as it is seen from the working directory.
//!
//! `refusal` says what must stay, and `locations` which folder the rest goes to. `folder` and `record`
//! own the format. `relocate` does the moving, with `tree` and `delete` where a rename won't do.
//!
//! Paths here are *resolved*: absolute, with every symlink above the last name followed.

mod delete;
mod folder;
mod locations;
mod lookup;
mod mount;
mod record;
mod refusal;
mod relocate;
mod signals;
mod tree;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use chrono::{DateTime, Utc};

use crate::guard::policy::is_system_root;
use crate::os::home;
use crate::os::path::{resolve, resolve_entry, resolve_parent};
use crate::os::project;
use crate::reply::show;
pub use folder::TrashEntry;
use folder::TrashFolder;
use locations::{IN_PROJECT, TrashLocations};
pub use lookup::Trashed;
use mount::MountPoints;
pub use refusal::{KeptFolders, ends_in_dots, is_foreign_option};
pub use tree::size as tree_size;

pub struct Trash {
    cwd: PathBuf,
    kept: KeptFolders,
    locations: TrashLocations,
    /// The trash folders that were known at the start.
    known: Vec<TrashFolder>,
    mount_points: MountPoints,
}

/// Which projects' entries to list or purge.
#[derive(Clone, Copy)]
pub enum Scope {
    Project,
    All,
}

/// What an operand turns out to be.
pub enum Operand {
    /// The resolved path of something that may be trashed.
    At(PathBuf),
    Missing,
    AlreadyTrashed,
}

impl Trash {
    /// The trash as seen from the working directory. `trash_dir` is the value of `--trash-dir`.
    pub fn here(trash_dir: Option<&Path>) -> Result<Self> {
        let cwd = home::working_directory().context("cannot find the working directory")?;
        Self::at(cwd, trash_dir)
    }

    /// The trash as seen from the directory `cwd`.
    pub fn at(cwd: PathBuf, trash_dir: Option<&Path>) -> Result<Self> {
        let project = project::root(&cwd);
        let chosen = trash_dir.map(|setting| chosen_folder(setting, project));
        let locations = TrashLocations::new(project, chosen);
        let (known, kept) = (locations.all(), KeptFolders::of_this_user());
        let trash = Self { cwd, kept, locations, known, mount_points: MountPoints::read() };
        if let Some(chosen) = &trash.locations.chosen {
            let is_free = !trash.has_other_use(chosen);
            ensure!(is_free, "{}: --trash-dir needs a folder of its own", chosen.unusable());
        }
        Ok(trash)
    }

    pub fn project(&self) -> &Path {
        &self.locations.project
    }

    /// The folder that things go to unless there is a reason for another.
    pub fn main_folder(&self) -> &Path {
        self.locations.chosen.as_ref().unwrap_or(&self.locations.usual).path()
    }

    /// Fails if the data home is meant to hold the trash, and can't.
    pub fn try_data_home(&self) -> Result<()> {
        let usual = &self.locations.usual;
        match self.locations.chosen {
            Some(_) => Ok(()),
            None => usual.create().with_context(|| usual.unusable()),
        }
    }

    /// Classifies an operand without changing anything. Fails if it must not be trashed.
    pub fn examine(&self, operand: &Path) -> Result<Operand> {
        if operand.as_os_str().is_empty() {
            return Ok(Operand::Missing);
        }
        // The operand is looked up as written, since a regular `file` is missing as `file/`.
        let written = self.cwd.join(operand);
        let path = match written.symlink_metadata().and_then(|_| resolve_entry(&written)) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Operand::Missing);
            }
            resolved => resolved?,
        };
        if let Some(reason) = self.kept.refusal(&path, &self.cwd) {
            bail!("it {reason}");
        }
        ensure!(!ends_in_dots(operand), "it ends in . or ..; give the folder by its name");
        ensure!(!self.is_trash(&path), "it is a trash folder");
        ensure!(!self.main_folder().starts_with(&path), "it holds the trash");
        if path.ancestors().skip(1).any(|folder| self.is_trash(folder)) {
            return Ok(Operand::AlreadyTrashed);
        }
        Ok(Operand::At(path))
    }

    /// Whether something is mounted inside what [`Self::examine`] found.
    pub fn holds_mount(&self, path: &Path) -> bool {
        self.mount_points.lie_below(path)
    }

    /// Trashes what [`Self::examine`] found, and says where it now is.
    pub fn put(&self, path: &Path) -> Result<PathBuf> {
        // A rename would carry a mount along, out of sight of whoever uses it.
        self.mount_points.ensure_none_in(path)?;
        self.locations.destination(path)?.put(path, self.project())
    }

    /// The entries, newest first. `warn` is called for what can't be read. The leftovers of killed
    /// moves are deleted first, so that the entries account for all the space in use.
    pub fn entries(&self, scope: Scope, mut warn: impl FnMut(Error)) -> Result<Vec<TrashEntry>> {
        let folders = self.folders(scope);
        folders.iter().filter_map(|folder| folder.sweep_if_idle().err()).for_each(&mut warn);
        let mut entries = self.read(&folders, warn)?;
        entries.retain(|entry| self.is_in(scope, entry));
        Ok(entries)
    }

    /// The entries of any project that `operands` could name, for [`Self::find`].
    pub fn entries_near(
        &self,
        operands: &[PathBuf],
        warn: impl FnMut(Error),
    ) -> Result<Vec<TrashEntry>> {
        let mut paths: Vec<_> =
            operands.iter().map(|operand| self.resolve_operand(operand)).collect();
        paths.push(self.cwd.clone());
        self.read(&self.locations.all_and_above(&paths), warn)
    }

    /// For each operand, the newest entry that came from there, or the one that is stored there.
    pub fn find<'a>(
        &self,
        operands: &[PathBuf],
        entries: &'a [TrashEntry],
    ) -> Vec<Result<&'a TrashEntry>> {
        let mut by_path: HashMap<&Path, &TrashEntry> = HashMap::new();
        for entry in entries {
            // The entries are newest first, so the first from each origin stays.
            by_path.entry(&entry.origin).or_insert(entry);
            by_path.insert(&entry.stored, entry);
        }
        let entry_for = |operand: &PathBuf| {
            let path = self.resolve_operand(operand);
            match path.ancestors().find_map(|folder| by_path.get_key_value(folder)) {
                Some((&named, &entry)) if named == path => Ok(entry),
                Some((whole, _)) => {
                    Err(anyhow!("only the whole of {} can be restored", show::path(whole)))
                }
                None => Err(anyhow!("it is not in the trash (--list --all shows what is)")),
            }
        };
        operands.iter().map(entry_for).collect()
    }

    /// Deletes for good the entries trashed up to `cutoff`, and returns them. `warn` is called for
    /// each that stays.
    pub fn purge(
        &self,
        scope: Scope,
        cutoff: DateTime<Utc>,
        mut warn: impl FnMut(Error),
    ) -> Result<Vec<TrashEntry>> {
        let due = |entry: &TrashEntry| entry.trashed <= cutoff && self.is_in(scope, entry);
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

    /// The entries of `folders`, newest first. A fault in one folder doesn't hide the others,
    /// unless `--trash-dir` names it.
    fn read(
        &self,
        folders: &[TrashFolder],
        mut warn: impl FnMut(Error),
    ) -> Result<Vec<TrashEntry>> {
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

    fn folders(&self, scope: Scope) -> Vec<TrashFolder> {
        match scope {
            Scope::Project => self.locations.of_project(),
            Scope::All => self.locations.all(),
        }
    }

    fn is_in(&self, scope: Scope, entry: &TrashEntry) -> bool {
        match scope {
            Scope::Project => entry.project == self.project(),
            Scope::All => true,
        }
    }

    fn is_chosen(&self, folder: &TrashFolder) -> bool {
        self.locations.chosen.as_ref() == Some(folder)
    }

    /// Whether `folder` is in use for something else. As a trash, it would be closed to other users
    /// and hidden from git, and all in it would count as trashed. A `.trash` may be shared with
    /// another tool.
    fn has_other_use(&self, folder: &TrashFolder) -> bool {
        let path = folder.path();
        let holds_any = |folders: &[PathBuf]| folders.iter().any(|it| it.starts_with(path));
        is_system_root(path)
            || self.project().starts_with(path)
            || holds_any(self.kept.homes())
            || holds_any(&self.locations.temp_folders)
            || (folder.holds_only_other_files() && !path.ends_with(IN_PROJECT))
    }

    fn is_trash(&self, path: &Path) -> bool {
        // A directory outside any repository may have a `.trash` that isn't in the index.
        self.known.iter().any(|folder| folder.path() == path)
            || (path.ends_with(IN_PROJECT) && TrashFolder::at(path.to_owned()).exists())
    }

    fn resolve_operand(&self, operand: &Path) -> PathBuf {
        resolve_parent(&self.cwd.join(operand))
    }
}

/// The folder that `--trash-dir` names. A symlink there is followed outside the project, where the
/// user made it. Inside, it may have come with a clone, and is refused later.
fn chosen_folder(setting: &Path, project: &Path) -> TrashFolder {
    let path = home::located(setting, project);
    TrashFolder::at(if path.starts_with(project) { resolve_parent(&path) } else { resolve(&path) })
}
