//! The look before a command and the look after it. All of this blocks.

mod fast_path;
mod markers;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::look::disk;
use super::look::named::{self, Coverage};
use super::look::{Deadlines, Tree};
use super::outcome::{Gap, Outcome};
use super::state::Change;
use super::store::projects::Project;
use super::store::running::{Place, Waiting};
use super::store::steps::Trigger;
use super::store::{self, Store};
use super::{Command, Settings};
use crate::os::path::resolve;
use crate::os::project::work_tree;

/// Of the two seconds that a command may wait, how long it waits for the first copy, and for the
/// copies that its own look takes.
const FIRST_COPY_WAIT: Duration = Duration::from_millis(1400);
const COPY_WAIT: Duration = Duration::from_millis(1700);

/// How long the look after a command copies files, and lists new folders.
const COPY_TIME: Duration = Duration::from_millis(500);
const LIST_TIME: Duration = Duration::from_millis(1500);

/// A file that changed this many microseconds after a command's end is not that command's doing.
const END_MARGIN: i64 = 2_000_000;

/// The most work trees besides the project that one command gets a look in.
const MAX_OTHER_TREES: usize = 3;

/// The most projects that one process watches.
const MAX_TREES: usize = 8;

#[derive(Default)]
pub struct Recorder {
    settings: Settings,
    /// The process lives long enough for a watcher to pay.
    is_server: bool,
    store: Option<Store>,
    trees: HashMap<PathBuf, Tree>,
    /// The projects that have no work left for the background.
    caught_up: HashSet<PathBuf>,
    /// For each command that this process started, its projects' generations at that time.
    quiet: HashMap<String, Vec<(PathBuf, u64)>>,
    /// The commands whose end isn't in the store yet. Until it is, they would be blamed for edits.
    unfinished: Vec<String>,
    /// The commands whose start isn't in the store yet, each with its time.
    unannounced: Vec<(Command, i64)>,
    /// The project that was last searched for markers, and its generation at that time.
    searched: Option<(PathBuf, u64)>,
}

impl Recorder {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Keeps all that `command` might change. `asked` is when it began to wait.
    pub fn before(&mut self, command: &Command, asked: Instant) -> Result<Option<Gap>> {
        let gap = self.with_store(|recorder, store| {
            let roots = recorder.roots(store, command, asked)?;
            let mut paths = named::expand(&command.writes);
            recorder.quiet.insert(command.id.clone(), Vec::new());
            let mut gap = None;
            for root in &roots {
                // The project comes last, and takes the named paths that lie in no work tree.
                let is_own = |path: &PathBuf| *root == command.project || path.starts_with(root);
                let own = paths.extract_if(.., is_own).collect();
                gap = gap.or(recorder.before_in(store, root, command, &own, asked)?);
            }
            Ok(gap)
        });
        gap.inspect_err(|_| self.unfinished.push(command.id.clone()))
    }

    /// The work trees that `command` runs in and that the project doesn't hold, then the project.
    fn roots(&mut self, store: &Store, command: &Command, asked: Instant) -> Result<Vec<PathBuf>> {
        let project = &command.project;
        if !self.trees.contains_key(project) {
            self.wait_for_copy(store, project, asked)?;
        }
        let mut roots: Vec<PathBuf> = Vec::new();
        for directory in
            command.directories.iter().chain([&command.cwd]).filter(|it| *it != project)
        {
            if let Some(other) = work_tree(&resolve(directory))
                && roots.len() < MAX_OTHER_TREES
                && other != project
                && !roots.iter().any(|root| root == other)
                && !self.covers(store, project, other, asked)?
            {
                self.wait_for_copy(store, other, asked)?;
                roots.push(other.into());
            }
        }
        roots.push(project.clone());
        Ok(roots)
    }

    fn before_in(
        &mut self,
        store: &Store,
        root: &Path,
        command: &Command,
        paths: &BTreeSet<PathBuf>,
        asked: Instant,
    ) -> Result<Option<Gap>> {
        let deadlines = Deadlines { copy: asked + COPY_WAIT, list: asked + COPY_WAIT };
        let mut may_wait = Instant::now() < asked + FIRST_COPY_WAIT;
        loop {
            let step = store.with_project(root, |project| {
                self.tree(root).record_edits(store, project, deadlines)?;
                // The look itself may have found files that have yet to be copied.
                if may_wait && self.tree(root).is_behind(store, project)? {
                    return Ok(ControlFlow::Continue(()));
                }
                self.start(store, project, command, paths, asked).map(ControlFlow::Break)
            })?;
            if let ControlFlow::Break(gap) = step {
                return Ok(gap);
            }
            self.caught_up.remove(root);
            self.wait_for_copy(store, root, asked)?;
            may_wait = false;
        }
    }

    fn wait_for_copy(&mut self, store: &Store, root: &Path, asked: Instant) -> Result<()> {
        while Instant::now() < asked + FIRST_COPY_WAIT && self.slice(store, root)? {}
        Ok(())
    }

    /// Whether the scan of the project at `root` takes in the work tree `other`.
    fn covers(&mut self, store: &Store, root: &Path, other: &Path, asked: Instant) -> Result<bool> {
        self.wait_for_copy(store, root, asked)?;
        let Some(project) = store.project(root)? else { return Ok(false) };
        Ok(self.tree(root).coverage(store, &project, &other.join(".git"))? == Coverage::Scanned)
    }

    fn start(
        &mut self,
        store: &Store,
        project: &mut Project,
        command: &Command,
        paths: &BTreeSet<PathBuf>,
        asked: Instant,
    ) -> Result<Option<Gap>> {
        let (tree, until) = (self.tree(&project.root), asked + COPY_WAIT);
        let named = tree.keep_named(store, project, paths, until)?;
        store.start(project, command, store::now(), &named)?;
        let generation = tree.idle_generation().filter(|_| named.is_empty());
        match (generation, self.quiet.get_mut(&command.id)) {
            (Some(generation), Some(generations)) => {
                generations.push((project.root.clone(), generation))
            }
            _ => drop(self.quiet.remove(&command.id)),
        }
        if project.is_too_large() {
            return Ok(Some(Gap::TooLarge));
        }
        if !store.has_waiting(project)? {
            return Ok(None);
        }
        if store::disk_room() == 0 {
            return Ok(Some(Gap::DiskFull));
        }
        self.caught_up.remove(&project.root);
        // With time to spare, what waits is only a file that is being written right now.
        Ok((Instant::now() >= asked + FIRST_COPY_WAIT).then_some(Gap::NotReady))
    }

    /// Records what `job` changed, whichever process took the look before it. If another process
    /// has done so already, this only reads the outcome.
    pub fn after(&mut self, job: &str, took: Option<Duration>) -> Result<Outcome> {
        self.quiet.remove(job);
        let outcome = self.with_store(|recorder, store| {
            store.write(|| {
                let places = store.places_of(job)?;
                if places.is_empty() {
                    return Outcome::on_record(store, job);
                }
                let mut outcome = Outcome::unchanged();
                for place in places {
                    store.with_project(&place.root, |project| {
                        let mut changes = recorder.changes_of(store, project, job)?;
                        // The end may have come long ago, while no server was there to see it.
                        let end = took.map(|it| place.started + it.as_micros() as i64 + END_MARGIN);
                        let is_later = |change: &mut Change| {
                            end.is_some_and(|end| {
                                end < store::now() && disk::changed_at(&change.path) > end
                            })
                        };
                        let later: Vec<_> = changes.extract_if(.., is_later).collect();
                        store.record(project, &changes, Trigger::After(job))?;
                        outcome.add(store, project, job, &place)?;
                        if !recorder.tree(&place.root).is_scanned(project) {
                            outcome.mark_unscanned();
                        }
                        store.finish_in(project, job)?;
                        store.record(project, &later, Trigger::Between).map(drop)
                    })?;
                }
                Ok(outcome)
            })
        });
        outcome.inspect_err(|_| self.unfinished.push(job.into()))
    }

    pub fn move_to_background(&mut self, job: &str) -> Result<Outcome> {
        self.with_store(|recorder, store| {
            store.write(|| {
                let mut outcome = Outcome::default();
                for place in store.places_of(job)? {
                    let place = Place { in_background: true, ..place };
                    store.with_project(&place.root, |project| {
                        let changes = recorder.changes_of(store, project, job)?;
                        store.record(project, &changes, Trigger::After(job))?;
                        if changes.iter().any(|change| change.is_news) {
                            outcome.add(store, project, job, &place)?;
                        }
                        Ok(())
                    })?;
                }
                store.follow(job, Waiting::No)?;
                Ok(outcome)
            })
        })
    }

    pub fn move_to_foreground(&mut self, job: &str) -> Result<()> {
        self.with_store(|recorder, store| {
            store.write(|| {
                for Place { root, .. } in store.places_of(job)? {
                    store.with_project(&root, |project| {
                        let changes = recorder.changes_of(store, project, job)?;
                        store.record(project, &changes, Trigger::Between).map(drop)
                    })?;
                }
                store.follow(job, Waiting::Yes)
            })
        })
    }

    pub fn adopt(&mut self, job: &str) -> Result<()> {
        self.with_store(|_, store| store.follow(job, Waiting::No))
    }

    /// What has changed in `project` since the last look, and at the paths that `job` names.
    fn changes_of(
        &mut self,
        store: &Store,
        project: &mut Project,
        job: &str,
    ) -> Result<Vec<Change>> {
        self.caught_up.remove(&project.root);
        let deadlines = Deadlines::after(COPY_TIME, LIST_TIME);
        let named = named::changes(store, project, job, deadlines.copy)?;
        let mut changes = self.tree(&project.root).look(store, project, deadlines)?;
        if !named.is_empty() {
            let scanned: HashSet<_> = changes.iter().map(|it| it.path.clone()).collect();
            changes.extend(named.into_iter().filter(|it| !scanned.contains(&it.path)));
        }
        Ok(changes)
    }

    pub fn serve(&mut self) {
        self.is_server = true;
    }

    /// Readies the project at `root` for its first command: sets its watches, and starts its copy.
    pub fn prepare(&mut self, root: &Path) -> Result<()> {
        self.with_store(|recorder, store| {
            store.with_project(root, |project| {
                let tree = recorder.tree(root);
                // A look now would take a running command's changes out of its step.
                if store.has_running(project)? {
                    return Ok(());
                }
                // A first listing is left to the background. In a known project, what a new
                // folder holds belongs in the step.
                let list_time = if project.entries == 0 { Duration::ZERO } else { COPY_TIME };
                tree.record_edits(store, project, Deadlines::after(COPY_TIME, list_time))
            })
        })
    }

    pub fn is_behind(&self) -> bool {
        self.behind().is_some()
    }

    /// Does a slice of the background work. After a failure none is left, until the next command.
    pub fn catch_up(&mut self) {
        if let Some(root) = self.behind().cloned() {
            let _ = self.with_store(|recorder, store| recorder.slice(store, &root));
        }
    }

    fn behind(&self) -> Option<&PathBuf> {
        self.trees.keys().find(|root| !self.caught_up.contains(*root))
    }

    fn slice(&mut self, store: &Store, root: &Path) -> Result<bool> {
        let has_worked = !self.caught_up.contains(root) && self.tree(root).catch_up(store)?;
        if !has_worked {
            self.caught_up.insert(root.into());
        }
        Ok(has_worked)
    }

    fn tree(&mut self, root: &Path) -> &mut Tree {
        if self.trees.len() >= MAX_TREES && !self.trees.contains_key(root) {
            self.drop_trees();
        }
        self.trees
            .entry(root.into())
            .or_insert_with(|| Tree::new(root, self.is_server && self.settings.watches))
    }

    fn drop_trees(&mut self) {
        self.trees.clear();
        self.caught_up.clear();
        self.quiet.clear();
        self.searched = None;
    }

    /// After a failure or `--forget --all`, this process starts afresh from what is on disk.
    fn with_store<T>(&mut self, work: impl FnOnce(&mut Self, &Store) -> Result<T>) -> Result<T> {
        let store = match self.store.take().filter(|store| !store.is_deleted()) {
            Some(store) => store,
            None => {
                self.drop_trees();
                Store::open(self.settings.limit)?
            }
        };
        let outcome = self.write_backlog(&store).and_then(|()| work(self, &store));
        match outcome {
            Ok(_) => self.store = Some(store),
            Err(_) => self.drop_trees(),
        }
        outcome
    }
}
