//! A one-shot job's state on disk, where any server can find it.
//!
//! Each job has a folder such as `~/.local/state/forge-bash/jobs/job-3/`. A job is either a command
//! that was handed over at the end of its call, or the processes that a command left behind.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use rustix::process::{Pid, getsid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::child::Ended;
use super::editor;
use crate::audit::{Reason, Recorded};
use crate::backend::exit::Exit;
use crate::backend::{self, End, Watched, tmux};
use crate::gate::Cleared;
use crate::os::private_folder::{Lock, PrivateFolder};
use crate::os::stamp::is_older;
use crate::os::{now, processes};
use crate::reply::Note;

const ROOT: &str = "jobs";
const PREFIX: &str = "job-";
/// In the root: the last number given out. Numbers aren't used twice.
const LAST_NUMBER: &str = "last";

/// The [`JobInfo`], which is written once.
const INFO: &str = "job";
/// The [`Outcome`] of a handed-over command.
const OUTCOME: &str = "outcome";
/// Locked by the server that will write the `finish` record.
const LOCK: &str = "lock";
/// The offset up to which replies have shown the output.
const SHOWN: &str = "shown";
/// Three empty files that act as flags.
const UNRECORDED: &str = "unrecorded";
const UNREPORTED: &str = "unreported";
const OUTPUT_CUT: &str = "output-cut";

/// The files of a job that has ended are deleted this long after they last changed.
const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

/// How often a server checks whether the job of a killed server has ended.
const ORPHAN_POLL: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct SavedJob {
    folder: PrivateFolder,
    pub(super) info: Arc<JobInfo>,
}

/// A command, as its `start` record has it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Description {
    pub id: String,
    pub tool: String,
    pub command: String,
    pub cwd: String,
    pub project: String,
    /// Microseconds since 1970.
    pub began: u64,
}

#[derive(Serialize, Deserialize)]
pub struct JobInfo {
    pub description: Description,
    pub is_left_behind: bool,
    pub output: Option<PathBuf>,
    /// Process ids with their start times, since the system reuses an id.
    processes: Vec<(i32, u64)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    /// `None` if no server saw it.
    pub exit: Option<Exit>,
    pub reason: Option<Reason>,
    pub took: Duration,
}

impl Description {
    pub fn of(cleared: &Cleared) -> Self {
        let request = cleared.request();
        Self {
            id: cleared.id().into(),
            tool: request.tool.into(),
            command: request.command.clone(),
            cwd: request.cwd.display().to_string(),
            project: request.project.root().display().to_string(),
            began: now(),
        }
    }

    pub fn elapsed(&self) -> Duration {
        Duration::from_micros(now().saturating_sub(self.began))
    }

    pub fn end(self, Outcome { exit, reason, took }: &Outcome) -> End {
        let Self { id, tool, command, .. } = self;
        let (exit, reason, took) = (exit.as_ref().map(|exit| exit.code), *reason, *took);
        End {
            id,
            tool,
            command,
            exit,
            took,
            reason,
            last_output: Vec::new(),
            in_doubt: None,
            mark_recorded: Box::new(|| ()),
        }
    }
}

impl Outcome {
    pub fn of(ended: &Ended) -> Self {
        Self { exit: Some(ended.exit.clone()), reason: ended.killed, took: ended.took }
    }
}

impl SavedJob {
    /// Saves a command that is still running. The caller keeps the lock until the command ends.
    pub(super) fn handed_over(
        description: &Description,
        leader: Pid,
        output: PathBuf,
        shown: usize,
    ) -> anyhow::Result<(Self, Lock)> {
        let job = Self::new(description, &[leader], Some(output), false)?;
        let lock =
            job.folder.try_lock(LOCK)?.ok_or_else(|| anyhow::anyhow!("the job is locked"))?;
        job.folder.write(UNRECORDED, b"")?;
        job.set_shown(shown as u64);
        job.save(INFO, &*job.info)?;
        Ok((job, lock))
    }

    pub(super) fn left_behind(
        description: &Description,
        pids: &[Pid],
        output: Option<PathBuf>,
    ) -> anyhow::Result<Self> {
        ensure!(!pids.is_empty(), "no process is known");
        let job = Self::new(description, pids, output, true)?;
        job.save(INFO, &*job.info)?;
        Ok(job)
    }

    fn new(
        description: &Description,
        pids: &[Pid],
        output: Option<PathBuf>,
        is_left_behind: bool,
    ) -> anyhow::Result<Self> {
        Self::delete_old();
        let root = PrivateFolder::create_root(ROOT)?;
        let counter = root.open(LAST_NUMBER)?;
        counter.lock()?;
        let mut number = read::<u64>(&root, LAST_NUMBER).unwrap_or(0) + 1;
        while tmux::is_name_in_use(&format!("{PREFIX}{number}")) {
            number += 1;
        }
        let written = root.write(LAST_NUMBER, number.to_string().as_bytes());
        counter.unlock()?;
        written?;

        let folder = root.child(&format!("{PREFIX}{number}"));
        folder.remove();
        folder.create()?;
        let identify = |&pid: &Pid| Some((pid.as_raw_pid(), processes::started_at(pid)?));
        let processes = pids.iter().filter_map(identify).collect();
        let info = JobInfo { description: description.clone(), is_left_behind, output, processes };
        Ok(Self { folder, info: info.into() })
    }

    /// The jobs of all servers and projects, oldest first.
    pub fn all() -> Vec<Self> {
        let mut jobs: Vec<_> =
            PrivateFolder::all_in(ROOT).into_iter().filter_map(Self::open).collect();
        jobs.sort_by_key(|job| job.info.description.began);
        jobs
    }

    /// The job that `name` stands for, unless a terminal has that name.
    pub fn named(name: &str) -> Option<Self> {
        name.strip_prefix(PREFIX)?.parse::<u64>().ok().filter(|_| !tmux::is_name_in_use(name))?;
        let roots = PrivateFolder::roots(ROOT).into_iter().filter(PrivateFolder::is_private);
        roots.map(|root| root.child(name)).find_map(Self::open)
    }

    fn open(folder: PrivateFolder) -> Option<Self> {
        Some(Self { info: Arc::new(read(&folder, INFO)?), folder })
    }

    pub fn delete_old() {
        for folder in PrivateFolder::all_in(ROOT) {
            match is_older(folder.path(), KEPT_FOR).then(|| Self::open(folder.clone())) {
                Some(Some(job)) if !job.is_running() && !job.is_unrecorded() => job.delete(),
                Some(None) => folder.remove(),
                _ => {}
            }
        }
    }

    pub fn project(&self) -> &Path {
        self.info.description.project.as_ref()
    }

    /// Those of the job's recorded processes that are still alive.
    pub(super) fn pids(&self) -> Vec<Pid> {
        let if_alive = |&(pid, started): &(i32, u64)| {
            processes::pid(pid).filter(|&pid| processes::started_at(pid) == Some(started))
        };
        self.info.processes.iter().filter_map(if_alive).collect()
    }

    /// The leaders of the process sessions in which the job runs.
    pub(super) fn sessions(&self) -> Vec<Pid> {
        self.pids().into_iter().filter_map(|pid| getsid(Some(pid)).ok()).collect()
    }

    pub(super) fn outcome(&self) -> Option<Outcome> {
        read(&self.folder, OUTCOME)
    }

    /// Whether a server has taken on the `finish` record, and hasn't written it yet.
    pub(super) fn has_server(&self) -> bool {
        self.is_unrecorded() && matches!(self.folder.try_lock(LOCK), Ok(None))
    }

    fn is_unrecorded(&self) -> bool {
        self.folder.has(UNRECORDED)
    }

    /// Whether the job's server was killed before it wrote the `finish` record.
    pub fn is_orphan(&self) -> bool {
        self.is_unrecorded() && !self.has_server()
    }

    /// Saves how the command ended. The `lock` is held until the `finish` record is written.
    pub(super) fn ended(self, outcome: &Outcome, lock: Lock) -> End {
        // On a full disk the log may still get the exit code.
        let _ = self.save(OUTCOME, outcome);
        let end = self.info.description.clone().end(outcome);
        let last_output = self.last_output();
        let mark_recorded = Box::new(move || {
            self.folder.delete(UNRECORDED);
            drop(lock);
        });
        End { last_output, mark_recorded, ..end }
    }

    pub(super) fn shown(&self) -> u64 {
        read(&self.folder, SHOWN).unwrap_or(0)
    }

    /// If the offset can't be saved, the next read repeats some output.
    pub(super) fn set_shown(&self, offset: u64) {
        let _ = self.save(SHOWN, &offset);
    }

    pub(super) fn mark_output_cut(&self) {
        let _ = self.folder.write(OUTPUT_CUT, b"");
    }

    pub(super) fn is_output_cut(&self) -> bool {
        self.folder.has(OUTPUT_CUT)
    }

    pub fn delete(&self) {
        // Taking the notes deletes their file.
        editor::take_notes(&self.info.description.id);
        self.folder.remove();
    }

    fn save(&self, name: &str, value: &impl Serialize) -> anyhow::Result<()> {
        Ok(self.folder.write(name, &serde_json::to_vec(value)?)?)
    }
}

impl Watched for SavedJob {
    fn key(&self) -> (&Path, u64) {
        (self.folder.path(), 0)
    }

    fn name(&self) -> &str {
        self.folder.name()
    }

    fn id(&self) -> Option<String> {
        (!self.info.is_left_behind).then(|| self.info.description.id.clone())
    }

    fn is_running(&self) -> bool {
        self.outcome().is_none() && (self.has_server() || !self.pids().is_empty())
    }

    /// Processes that were left behind have no exit code to report, so their end gets a note only
    /// if they printed something.
    fn end_note(&self) -> Option<Note> {
        let Outcome { exit, reason, .. } = self.outcome().unwrap_or_default();
        let cause = match reason {
            Some(Reason::Timeout) => Some("killed after an hour".into()),
            Some(Reason::Cancelled) => Some("killed when its server stopped".into()),
            _ => exit.as_ref().and_then(|exit| exit.cause(&self.info.description.command)),
        };
        let (name, exit, unread) =
            (self.name().into(), exit.map(|it| it.code), self.unread_lines());
        let note = Note::JobEnded { name, exit, cause, unread };
        (unread > 0 || !self.info.is_left_behind).then_some(note)
    }

    fn is_unreported(&self) -> bool {
        self.folder.has(UNREPORTED)
    }

    fn set_unreported(&self, is_unreported: bool) {
        if is_unreported {
            let _ = self.folder.write(UNREPORTED, b"");
        } else {
            self.folder.delete(UNREPORTED);
        }
    }
}

/// Awaits the job of a killed server. Only that server could have seen the exit code.
impl backend::Job for SavedJob {
    fn has_ended(&self) -> bool {
        self.pids().is_empty()
    }

    async fn end(self, shutdown: &CancellationToken) -> Option<End> {
        while !self.has_ended() {
            shutdown.run_until_cancelled(tokio::time::sleep(ORPHAN_POLL)).await?;
        }
        let lock = self.folder.lock(LOCK).await.ok().filter(|_| self.is_unrecorded())?;
        let took = self.info.description.elapsed();
        let lost = Outcome { exit: None, reason: Some(Reason::Lost), took };
        let outcome = self.outcome().unwrap_or(lost);
        Some(End { in_doubt: Some(Recorded::Finish), ..self.ended(&outcome, lock) })
    }
}

fn read<T: DeserializeOwned>(folder: &PrivateFolder, name: &str) -> Option<T> {
    serde_json::from_slice(&folder.read(name)).ok()
}
