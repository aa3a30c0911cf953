//! Puts files back. Nothing else in undo writes outside the store.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::look::named::present;
use super::look::{Deadlines, Tree};
use super::plan::{Action, Plan, Planner, Selection};
use super::state::{Change, Reason, State};
use super::store::Store;
use super::store::steps::{Step, Trigger};
use crate::os::path::resolve_parent;

/// How long an undo's own looks may copy and list.
const LOOK_TIME: Duration = Duration::from_secs(60);

/// The same for a look that only serves to choose steps, while commands may be waiting for the store.
const BRIEF_LOOK_TIME: Duration = Duration::from_secs(1);

/// Moves a file that undo can't keep out of the way, without destroying it.
pub type SetAside<'a> = &'a dyn Fn(&Path) -> Result<()>;

pub enum Restored {
    /// These paths have changed again, so nothing was touched.
    Conflicts(Vec<PathBuf>),
    Done {
        /// The undo's own step, unless there was nothing to do.
        step: Option<Step>,
        /// The paths that could not be put back, each with the reason.
        left: Vec<(PathBuf, String)>,
    },
}

/// Records what has changed since the last look, so that the steps are up to date.
pub fn look(store: &Store, root: &Path) -> Result<()> {
    let deadlines = Deadlines::after(BRIEF_LOOK_TIME, BRIEF_LOOK_TIME);
    store.with_project(root, |it| Tree::new(root, false).record_edits(store, it, deadlines))
}

/// Undoes `selection` in the project at `root`. `call` is the command that its step shows.
pub fn restore(
    store: &Store,
    root: &Path,
    selection: &Selection,
    is_forced: bool,
    call: &str,
    set_aside: SetAside,
) -> Result<Restored> {
    let mut tree = Tree::new(root, false);
    // The present versions are safely on record before anything overwrites them.
    let plan = store.with_project(root, |project| {
        tree.record_edits(store, project, Deadlines::after(LOOK_TIME, LOOK_TIME))?;
        Planner { store, project, tree: &tree, is_forced }.plan(selection)
    })?;
    let Plan { groups, conflicts, mut left } = plan;
    if !conflicts.is_empty() && !is_forced {
        return Ok(Restored::Conflicts(conflicts));
    }
    // The store stays locked meanwhile, so that no other look takes these changes for its own.
    let step = store.with_project(root, |project| {
        left.extend(apply(store, &groups, set_aside));
        let mut changes = tree.look(store, project, Deadlines::after(LOOK_TIME, LOOK_TIME))?;
        let scanned: HashSet<_> = changes.iter().map(|change| change.path.clone()).collect();
        for action in groups.iter().flatten().filter(|it| !scanned.contains(&it.path)) {
            let (path, before) = (action.path.clone(), action.present.clone());
            let after = present(store, &path, true)?;
            if before.differs_from(&after) {
                store.update_named(&path, &after)?;
                changes.push(Change { path, before, after, is_news: true });
            }
        }
        store.record(project, &changes, Trigger::Undo(call))
    })?;
    Ok(Restored::Done { step: step.map(|id| store.step(id)).transpose()?, left })
}

/// Carries out `groups`, and returns the paths that failed.
fn apply(store: &Store, groups: &[Vec<Action>], set_aside: SetAside) -> Vec<(PathBuf, String)> {
    let mut failures = Vec::new();
    let mut attempt = |group: &[Action], outcome: Result<()>| {
        if let Err(error) = outcome {
            failures.extend(group.iter().map(|it| (it.path.clone(), format!("{error:#}"))));
        }
    };
    let folders = || groups.iter().flatten().filter_map(Action::folder_mode);
    // A folder stays writable until what is in it is done.
    for action in groups.iter().flatten().filter(|action| action.present.is_folder()) {
        if let State::Folder { mode } = action.present
            && mode & 0o700 != 0o700
        {
            let _ = set_folder_mode(&action.path, mode | 0o700);
        }
    }
    // Folders come first, then files, and last the removals, so that a kill loses the least.
    let is_removal = |group: &&Vec<Action>| group.iter().all(|it| it.target == State::Absent);
    let replaces_folder = |group: &&Vec<Action>| {
        group.iter().any(|it| it.present.is_folder() && !it.target.is_folder())
    };
    let (late, early): (Vec<_>, Vec<_>) =
        groups.iter().partition(|group| is_removal(group) || replaces_folder(group));
    // Where names ignore case, `readme` can come back only once `README` has gone.
    let taken: Vec<_> =
        early.iter().copied().flatten().filter(|action| action.is_name_taken()).collect();
    let (last, early): (Vec<_>, Vec<_>) = early.into_iter().partition(|group| {
        group.iter().any(|action| taken.iter().any(|it| action.path.starts_with(&it.path)))
    });
    for group in early.into_iter().chain(late.into_iter().rev()).chain(last) {
        attempt(group, put_back(store, group, set_aside));
    }
    // A removed folder's path may now lead elsewhere, through a symlink that was put back.
    let is_there = |path: &Path| path.is_dir() && resolve_parent(path) == path;
    for (action, mode) in folders().rev().filter(|(action, _)| is_there(&action.path)) {
        attempt(std::slice::from_ref(action), set_folder_mode(&action.path, mode));
    }
    failures
}

impl Action {
    /// Whether the path is absent, but leads to a file whose name differs from it only by case.
    fn is_name_taken(&self) -> bool {
        self.present == State::Absent && self.path.symlink_metadata().is_ok()
    }

    /// The mode that the path is to have in the end, if it is then still a folder.
    fn folder_mode(&self) -> Option<(&Self, u32)> {
        match (&self.target, &self.present) {
            (State::Folder { mode }, _) | (_, State::Folder { mode }) => Some((self, *mode)),
            _ => None,
        }
    }
}

/// Every file of the group is written in full under another name before any takes its place.
fn put_back(store: &Store, group: &[Action], set_aside: SetAside) -> Result<()> {
    let mut temp_files = Vec::new();
    for action in group {
        ensure_no_symlink_above(&action.path)?;
        temp_files.push(temp_file(store, action)?);
    }
    for Action { path, present: planned, target } in group {
        let found = present(store, path, true)?;
        let is_same = !found.differs_from(planned) || found.is_folder() && planned.is_folder();
        ensure!(is_same || found == *target, "it changed during the undo");
    }
    for (Action { path, present, target }, temp_file) in group.iter().zip(temp_files) {
        match (present, target) {
            (State::Folder { .. }, State::Folder { .. }) => continue,
            (State::Folder { .. }, _) => remove_empty_folder(path)?,
            (State::Absent, _) => {}
            (State::NotKept { why, .. }, _) if *why != Reason::Special => set_aside(path)?,
            (_, State::Absent | State::Folder { .. }) => fs::remove_file(path)?,
            _ => {}
        }
        match temp_file {
            Some(temp_file) => temp_file.persist(path).map_err(|failure| failure.error)?,
            None if target.is_folder() => make_folders(path)?,
            None => {}
        }
    }
    Ok(())
}

/// The file or symlink that the action's path is to become, beside that path.
fn temp_file(store: &Store, Action { path, target, .. }: &Action) -> Result<Option<TempPath>> {
    let folder = path.parent().context("it has no folder")?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".forge-bash-undo-");
    match target {
        State::File { mode, hash, .. } => {
            let bytes = store.content(hash)?;
            make_folders(folder)?;
            let mut file = builder.tempfile_in(folder)?;
            file.write_all(&bytes)?;
            copy_owner(file.path(), path);
            file.as_file().set_permissions(Permissions::from_mode(*mode))?;
            Ok(Some(file.into_temp_path()))
        }
        State::Link(destination) => {
            make_folders(folder)?;
            let link = builder.make_in(folder, |name| symlink(destination, name))?;
            copy_owner(link.path(), path);
            Ok(Some(link.into_temp_path()))
        }
        _ => Ok(None),
    }
}

fn make_folders(folder: &Path) -> io::Result<()> {
    let missing: Vec<_> = folder.ancestors().take_while(|it| !it.is_dir()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        copy_owner(folder, folder.parent().unwrap_or(folder));
    }
    Ok(())
}

/// Sets the owner of `new` to that of `model`, or else of the folder above that. Without this, an
/// undo by root in a container would take the user's files from them. Only root can, so it may fail.
fn copy_owner(new: &Path, model: &Path) {
    if let Some(found) = model.ancestors().find_map(|path| path.symlink_metadata().ok()) {
        let _ = lchown(new, Some(found.uid()), Some(found.gid()));
    }
}

fn remove_empty_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {
            anyhow::bail!("it holds files that undo doesn't remove")
        }
        outcome => Ok(outcome?),
    }
}

fn set_folder_mode(folder: &Path, mode: u32) -> Result<()> {
    ensure_no_symlink_above(folder)?;
    let found = folder.symlink_metadata()?;
    if found.is_dir() && found.mode() & 0o7777 != mode {
        fs::set_permissions(folder, Permissions::from_mode(mode))?;
    }
    Ok(())
}

fn ensure_no_symlink_above(path: &Path) -> Result<()> {
    ensure!(resolve_parent(path) == path, "a symlink has taken the place of a folder above it");
    Ok(())
}
