//! Undo: sees what each command does to a project's files, keeps the old versions, and puts them back.
//!
//! [`Undo`] is what a command's lifecycle calls. The work is done in order on one thread,
//! and a caller waits only so long for it, so that no fault in here can fail or stall a command.

mod look;
mod markers;
mod outcome;
pub mod plan;
mod recorder;
pub mod restore;
mod sqlite;
pub mod state;
pub mod store;
pub mod summary;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::gate::Cleared;
use crate::reply::{Note, show};
pub use markers::WhileRunning;
use outcome::Gap;
pub use outcome::Outcome;
use recorder::Recorder;
use store::markers::MarkedFile;

/// The longest that a command waits to start, and that its reply waits for the look after it.
const WAIT_BEFORE: Duration = Duration::from_secs(2);
const WAIT_AFTER: Duration = Duration::from_secs(5);

/// The pause before each slice of background work, in which other processes can use the store.
const PAUSE: Duration = Duration::from_millis(3);

/// How long a command that started with no look can stay unknown to other processes.
const ANNOUNCE_AFTER: Duration = Duration::from_millis(5);

/// The most characters of a command that its step keeps.
const MAX_COMMAND_CHARS: usize = 1000;

/// A scan recurses once for each level of folders.
const STACK: usize = 16 << 20;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// The most bytes that the store may take.
    pub limit: u64,
    /// Whether a server uses a watcher, where the system has one.
    pub watches: bool,
}

/// A command that is about to run.
pub struct Command {
    /// The command's id in the audit log.
    pub id: String,
    pub text: String,
    pub cwd: PathBuf,
    /// The directories that the command goes to and may write in.
    pub directories: Vec<PathBuf>,
    /// The root of the project.
    pub project: PathBuf,
    /// The paths that the check sees the command write or remove.
    pub writes: Vec<String>,
    pub only_reads: bool,
}

type Task = Box<dyn FnOnce(&mut Recorder) + Send>;

#[derive(Default)]
pub struct Undo {
    /// `None` with `--undo off`.
    recorder: Option<Arc<Mutex<Recorder>>>,
    /// The thread starts with its first task.
    tasks: OnceLock<Sender<Task>>,
    /// By a command's id, the outcomes that are known and that no reply has taken yet.
    outcomes: Mutex<HashMap<String, Outcome>>,
    /// A lasting gap is reported only once.
    last_gap: Mutex<Option<Gap>>,
    /// The answers that no reply has taken yet.
    marker_searches: Mutex<Vec<oneshot::Receiver<Vec<MarkedFile>>>>,
}

impl Command {
    pub fn of(cleared: &Cleared) -> Self {
        let (request, writes) = (cleared.request(), cleared.writes());
        Self {
            id: cleared.id().into(),
            text: show::shortened(&cleared.masked_command(), MAX_COMMAND_CHARS).into(),
            cwd: request.cwd.clone(),
            directories: writes.directories.clone(),
            project: request.project.root().into(),
            writes: writes.paths().into(),
            only_reads: writes.only_reads,
        }
    }
}

impl Undo {
    /// With no settings, undo is off: nothing is looked at, kept or told.
    pub fn new(settings: Option<Settings>) -> Self {
        let recorder = settings.map(|settings| Arc::new(Mutex::new(Recorder::new(settings))));
        Self { recorder, ..Self::default() }
    }

    pub fn is_on(&self) -> bool {
        self.recorder.is_some()
    }

    /// Marks this process as a server, which lives long enough for watchers to pay off.
    pub fn serve(&self) {
        self.send(Recorder::serve);
    }

    /// Starts the first copy of the project at `root` in the background.
    pub fn prepare(&self, root: &Path) {
        let root = root.to_owned();
        self.send(move |recorder| drop(recorder.prepare(&root)));
    }

    /// The look before a command. [`Self::after`] follows, in this process or another.
    pub async fn before(&self, mut command: Command) -> Option<Note> {
        let recorder = self.recorder.as_ref()?;
        let (id, asked) = (command.id.clone(), Instant::now());
        if command.only_reads {
            self.search_markers(&command.project, WhileRunning::Look);
            self.skip(&id);
            return None;
        }
        if let Some(mut recorder) = recorder.try_lock() {
            let Some(returned) = recorder.start_if_quiet(command) else {
                self.announce_soon(id);
                return None;
            };
            command = returned;
        }
        let gap =
            match self.ask(WAIT_BEFORE, move |recorder| recorder.before(&command, asked)).await {
                Some(Ok(gap)) => gap,
                Some(Err(error)) => {
                    self.outcomes.lock().insert(id, Outcome::default());
                    Some(Gap::failed(&error))
                }
                None => Some(Gap::NotReady),
            };
        let last = std::mem::replace(&mut *self.last_gap.lock(), gap.clone());
        let is_news =
            |gap: &Gap| !matches!(gap, Gap::TooLarge | Gap::DiskFull) || last.as_ref() != Some(gap);
        gap.filter(is_news).map(|gap| Note::NotKept(gap.to_string()))
    }

    /// Says that the command with this id only reads, so that no look is taken after it.
    pub fn skip(&self, id: &str) {
        if self.recorder.is_some() {
            self.outcomes.lock().insert(id.into(), Outcome::unchanged());
        }
    }

    /// The look after the command with this id, which ran for `took` if that is known. A second
    /// call, in any process, takes no look and gives the same outcome.
    pub async fn after(&self, id: &str, took: Option<Duration>) -> Outcome {
        let Some(recorder) = &self.recorder else { return Outcome::default() };
        if let Some(known) = self.outcomes.lock().get(id) {
            return known.clone();
        }
        let job = id.to_owned();
        let quiet_end = recorder
            .try_lock()
            .and_then(|mut recorder| recorder.finish_if_quiet(id).then(|| recorder.has_backlog()));
        let outcome = if let Some(has_backlog) = quiet_end {
            if has_backlog {
                self.send(Recorder::flush);
            }
            Outcome::unchanged()
        } else {
            self.look(move |recorder| recorder.after(&job, took)).await
        };
        self.outcomes.lock().insert(id.into(), outcome.clone());
        outcome
    }

    /// The outcome of a command that has ended, for the reply that reports its end.
    pub async fn take(&self, id: &str) -> Outcome {
        let outcome = self.after(id, None).await;
        self.outcomes.lock().remove(id);
        outcome
    }

    /// Called when a reply leaves the command running. The changes so far are the command's, but
    /// from now on the agent may be editing files. The outcome is empty unless there are new ones.
    pub async fn move_to_background(&self, id: &str) -> Outcome {
        let job = id.to_owned();
        match self.is_looked_at(id) {
            true => self.look(move |recorder| recorder.move_to_background(&job)).await,
            false => Outcome::default(),
        }
    }

    /// Called before a running command gets input. What changes next is that command's doing.
    pub async fn move_to_foreground(&self, id: &str) {
        let job = id.to_owned();
        if self.is_looked_at(id) {
            self.ask(WAIT_BEFORE, move |recorder| recorder.move_to_foreground(&job)).await;
        }
    }

    /// Says that this process will see the end of a command that another one started.
    pub fn adopt(&self, id: &str) {
        let job = id.to_owned();
        self.send(move |recorder| drop(recorder.adopt(&job)));
    }

    /// Tells other processes of the command, if it is still running in a moment.
    fn announce_soon(&self, id: String) {
        let Some((recorder, tasks)) = self.recorder.clone().zip(self.tasks.get().cloned()) else {
            return;
        };
        tokio::spawn(async move {
            tokio::time::sleep(ANNOUNCE_AFTER).await;
            if recorder.try_lock().is_none_or(|recorder| recorder.is_unannounced(&id)) {
                let _ = tasks.send(Box::new(Recorder::flush));
            }
        });
    }

    fn is_looked_at(&self, id: &str) -> bool {
        self.is_on() && !self.outcomes.lock().contains_key(id)
    }

    async fn look(
        &self,
        work: impl FnOnce(&mut Recorder) -> anyhow::Result<Outcome> + Send + 'static,
    ) -> Outcome {
        match self.ask(WAIT_AFTER, work).await {
            Some(Ok(outcome)) => outcome,
            Some(Err(error)) => Outcome::unknown(Gap::failed(&error)),
            None => Outcome::unknown(Gap::Late),
        }
    }

    /// Waits briefly for the queued tasks, before the process exits.
    pub fn flush(&self) {
        if self.tasks.get().is_some() {
            let (done, is_done) = channel();
            self.send(move |_| done.send(()).unwrap_or(()));
            let _ = is_done.recv_timeout(Duration::from_millis(500));
        }
    }

    /// Returns `None` if the answer takes longer than `wait`. The work is done even so.
    async fn ask<T: Send + 'static>(
        &self,
        wait: Duration,
        work: impl FnOnce(&mut Recorder) -> anyhow::Result<T> + Send + 'static,
    ) -> Option<anyhow::Result<T>> {
        let (answer, answered) = oneshot::channel();
        self.send(move |recorder| drop(answer.send(work(recorder))));
        let answered = tokio::time::timeout(wait, answered).await.ok()?;
        Some(answered.unwrap_or_else(|_| Err(anyhow::anyhow!("its thread has stopped"))))
    }

    /// If the thread can't be started or has panicked, the task is dropped.
    fn send(&self, task: impl FnOnce(&mut Recorder) + Send + 'static) {
        let Some(recorder) = &self.recorder else { return };
        let tasks = self.tasks.get_or_init(|| {
            let ((sender, tasks), recorder) = (channel(), recorder.clone());
            let thread = std::thread::Builder::new().name("undo".into()).stack_size(STACK);
            let _ = thread.spawn(move || work(&recorder, &tasks));
            sender
        });
        let _ = tasks.send(Box::new(task));
    }
}

/// Does each task as it comes, and the background work in between.
fn work(recorder: &Mutex<Recorder>, tasks: &Receiver<Task>) {
    loop {
        let wait = if recorder.lock().is_behind() { PAUSE } else { Duration::MAX };
        match tasks.recv_timeout(wait) {
            Ok(task) => task(&mut recorder.lock()),
            Err(RecvTimeoutError::Timeout) => recorder.lock().catch_up(),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
