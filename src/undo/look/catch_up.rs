//! The work that looks put off, the first copy above all. The work is done in short slices, each a
//! transaction, so that commands and other processes get their turn and a later process can go on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::disk::{self, Stat};
use super::{Deadlines, Tree, tracked};
use crate::undo::state::{Reason, State};
use crate::undo::store::entries::Entry;
use crate::undo::store::projects::Project;
use crate::undo::store::steps::Trigger;
use crate::undo::store::{Store, disk_room};

const SLICE: Duration = Duration::from_millis(50);

/// The most paths in one slice.
const BATCH: u32 = 1000;

impl Tree {
    /// Does one slice. Returns `false` if there was nothing to do.
    pub fn catch_up(&mut self, store: &Store) -> Result<bool> {
        if store.is_sweep_due()? {
            store.write(|| store.sweep())?;
        }
        let known = store.project(&self.root)?;
        if self.is_too_wide || known.as_ref().is_some_and(Project::is_too_large) {
            return Ok(false);
        }
        let Some(project) = known.filter(|project| project.entries > 0) else {
            return self.slice(store, |tree, project| {
                tree.record_edits(store, project, Deadlines::after(Duration::ZERO, SLICE))
            });
        };
        if !store.has_room_for(0)? {
            store.write(|| store.make_room(&project, 0))?;
        }
        let (folders, files): (Vec<_>, Vec<_>) =
            store.waiting(&project, BATCH)?.into_iter().partition(|(_, state)| state.is_folder());
        if !folders.is_empty() {
            return self.list(store, folders.into_iter().map(|(path, _)| path).collect());
        }
        if !files.is_empty() && disk_room() > 0 {
            return self.copy(store, files.iter().map(|(path, _)| path.as_path()));
        }
        self.follow_tracked(store, &project)
    }

    /// Whether [`Self::catch_up`] has something to keep that a command could destroy.
    pub fn is_behind(&self, store: &Store, project: &Project) -> Result<bool> {
        let has_new_index = || -> Result<_> {
            Ok(tracked::stamp(&store.repositories(project)?) != project.git_stamp)
        };
        Ok(self.is_scanned(project) && (store.has_waiting(project)? || has_new_index()?))
    }

    fn list(&mut self, store: &Store, folders: BTreeSet<PathBuf>) -> Result<bool> {
        self.slice(store, |tree, project| {
            // A folder that can't be reached must not stay first in the queue for ever.
            for folder in &folders {
                leave_queue(store, project, folder)?;
            }
            let deadlines = Deadlines::after(Duration::ZERO, SLICE);
            let changes = tree.scan(store, project, deadlines, |scan| scan.paths(&folders))?;
            store.record(project, &changes, Trigger::Between).map(drop)
        })
    }

    fn copy<'a>(&mut self, store: &Store, files: impl Iterator<Item = &'a Path>) -> Result<bool> {
        self.slice(store, |_, project| {
            let end = Instant::now() + SLICE;
            let mut files = files.take_while(|_| Instant::now() < end);
            files.try_for_each(|file| copy_waiting(store, project, file))
        })
    }

    fn follow_tracked(&mut self, store: &Store, project: &Project) -> Result<bool> {
        let repositories = store.repositories(project)?;
        let stamp = tracked::stamp(&repositories);
        if stamp == project.git_stamp {
            return Ok(false);
        }
        let files = tracked::list(store, project, &repositories)?;
        self.slice(store, |tree, project| {
            let deadlines = Deadlines::after(Duration::ZERO, SLICE);
            tree.scan(store, project, deadlines, |scan| {
                files.iter().try_for_each(|file| scan.follow(file))
            })?;
            project.git_stamp = stamp;
            Ok(())
        })
    }

    /// Takes a look, and records what has changed as a step between commands.
    pub fn record_edits(
        &mut self,
        store: &Store,
        project: &mut Project,
        deadlines: Deadlines,
    ) -> Result<()> {
        let changes = self.look(store, project, deadlines)?;
        store.record(project, &changes, Trigger::Between).map(drop)
    }

    fn slice(
        &mut self,
        store: &Store,
        work: impl FnOnce(&mut Self, &mut Project) -> Result<()>,
    ) -> Result<bool> {
        let root = self.root.clone();
        store.with_project(&root, |project| work(self, project))?;
        Ok(true)
    }
}

/// Copies `file` if its copy was put off and it is still the version that a look saw. Either way it
/// leaves the queue: a newer version is for the next look to find.
pub fn copy_waiting(store: &Store, project: &mut Project, file: &Path) -> Result<()> {
    let Some(old) = store.entry(project, file)? else { return Ok(()) };
    let State::NotKept { why: Reason::NotCopiedYet | Reason::NoRoom, stamp } = old.state else {
        return Ok(());
    };
    let Some(stat) = Stat::of(file).ok().flatten().filter(|stat| stat.stamp == stamp) else {
        return leave_queue(store, project, file);
    };
    let mut new = disk::entry(store, file, &stat, true)?;
    if new.state.why_not_kept() == Some(Reason::NoRoom) && !store.has_room_for(stat.size)? {
        store.make_room(project, stat.size)?;
        new = disk::entry(store, file, &stat, true)?;
    }
    store.add_late_copy(file, &old.state, &new.state)?;
    store.set_entry(project, file, Some(&old), Some(&Entry { priority: None, ..new }))
}

fn leave_queue(store: &Store, project: &mut Project, path: &Path) -> Result<()> {
    let old = store.entry(project, path)?;
    let new = old.clone().map(|old| Entry { priority: None, ..old });
    store.set_entry(project, path, old.as_ref(), new.as_ref())
}
