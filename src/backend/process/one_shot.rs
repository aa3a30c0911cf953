//! The one-shot tool's [`Backend`], and the hand-over of a command that outlasts its call.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rustix::process::Pid;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use super::child::{Child, Ended};
use super::pipes::Stream;
use super::saved::{Description, Outcome, SavedJob};
use super::{Shell, background, editor};
use crate::audit::Reason;
use crate::backend::stand_ins::LatestCommand;
use crate::backend::{self, Backend, Call, End, NotStarted, RuntimeGuard, Watched};
use crate::gate::{Cleared, Request};
use crate::os::private_folder::Lock;
use crate::output::{Formatter, SpillFolder, Streams};
use crate::reply::{Failure, Note, Status};

/// No one-shot command runs longer, in its call or after it.
pub const LONGEST_RUN: Duration = Duration::from_secs(3600);

/// Calls past this many wait their turn.
const MOST_AT_ONCE: usize = 64;

/// What all one-shot commands of a server share.
pub struct Bash {
    pub shell: Shell,
    pub guard: RuntimeGuard,
    pub spills: SpillFolder,
    slots: Semaphore,
}

/// What happens to a command that has run this long.
#[derive(Clone, Copy)]
pub enum TimeLimit {
    Kill(Duration),
    /// The call answers, and the command goes on as a job.
    HandOver(Duration),
}

/// One call's fresh bash.
pub struct OneShot<'a> {
    pub call: &'a Call,
    pub bash: &'a Arc<Bash>,
    pub formatter: Formatter,
    pub cwd: PathBuf,
    pub stdin: Option<String>,
    pub limit: TimeLimit,
    /// One of the [`MOST_AT_ONCE`] slots. `prepare` waits for it, and the call holds it to its end.
    pub slot: Option<SemaphorePermit<'a>>,
}

pub struct Job {
    bash: Arc<Bash>,
    description: Description,
    child: Child,
    /// Stays empty if waiting for bash fails, and dropping `child` then kills it.
    outcome: Outcome,
    handed_over: Option<HandedOver>,
}

struct HandedOver {
    saved: SavedJob,
    /// Tells other servers that this one will write the `finish` record.
    lock: Lock,
    output: File,
}

impl Bash {
    pub fn new(shell: Shell, guard: RuntimeGuard, spills: SpillFolder) -> Self {
        Self { shell, guard, spills, slots: Semaphore::new(MOST_AT_ONCE) }
    }

    /// Adds to the reply what the stand-ins and git's editor have reported on the command `id`.
    /// `leader` is the pid of its bash.
    pub fn add_reports(&self, call: &Call, id: &str, leader: Option<Pid>) {
        let has_failed = call.reply().command_has_failed();
        call.note(self.guard.end(leader, LatestCommand { id, has_failed }));
        call.note(editor::take_notes(id));
    }
}

impl Backend for OneShot<'_> {
    type Job = Job;

    fn request(&self, command: String) -> Request {
        let request = self.call.request(command, self.cwd.clone(), self.bash.shell.environment());
        Request { stdin: self.stdin.clone(), ..request }
    }

    async fn prepare(&mut self, _: &Cleared) -> Result<(), Failure> {
        self.slot = self.call.unless_cancelled(self.bash.slots.acquire()).await?.ok();
        Ok(())
    }

    fn update_stand_ins(&self) -> Option<Note> {
        self.bash.guard.update(&self.call.gate, None)
    }

    async fn start(&mut self, cleared: &Cleared) -> Result<Job, NotStarted> {
        let (bash, description) = (self.bash.clone(), Description::of(cleared));
        let mut variables = bash.guard.begin(cleared);
        variables.extend(editor::variables_for(cleared.id()));
        match Child::start(&bash.shell, cleared, &variables) {
            Ok(child) => {
                Ok(Job { bash, description, child, outcome: Outcome::default(), handed_over: None })
            }
            Err(error) => {
                bash.add_reports(self.call, cleared.id(), None);
                let end = Some(description.end(&Outcome::default()));
                Err(NotStarted { failure: self.cannot_run(error), end })
            }
        }
    }

    async fn wait(&mut self, job: &mut Job) -> Result<(), Failure> {
        let waited = self.wait_and_report(job).await;
        self.bash.add_reports(self.call, &job.description.id, Some(job.child.leader()));
        waited.map_err(|error| self.cannot_run(error))
    }
}

impl OneShot<'_> {
    async fn wait_and_report(&self, job: &mut Job) -> io::Result<()> {
        let (TimeLimit::Kill(mut limit) | TimeLimit::HandOver(mut limit)) = self.limit;
        let (stdout, stderr) = (self.formatter.capture("stdout"), self.formatter.capture("stderr"));
        let (mut streams, cancel) = (Streams { stdout, stderr }, &self.call.cancel);
        let mut stopped = job.child.wait(limit, cancel, &mut feeding(&mut streams)).await?;

        if let (Some(Reason::Timeout), TimeLimit::HandOver(_)) = (stopped, self.limit) {
            if let Ok(saved) = job.hand_over(&streams) {
                self.call.set_output(streams.render(Status::Running).await);
                self.call.note([Note::HandedOver(saved.name().into())]);
                self.call.reply().footer = Some((Status::Running, job.child.elapsed()));
                self.call.set_subject(saved, false);
                return Ok(());
            }
            // The job's files can't be written, so the call keeps waiting rather than kill the
            // command.
            limit = LONGEST_RUN;
            stopped = job.child.wait(limit, cancel, &mut feeding(&mut streams)).await?;
        }

        let ended = job.child.end(stopped, &mut feeding(&mut streams)).await?;
        job.outcome = Outcome::of(&ended);
        let Ended { exit, killed, took, stragglers, held } = ended;
        let command = &job.description.command;
        self.call.set_output(streams.render(exit.worst_status(command)).await);
        if let Some((note, saved)) =
            background::adopt(self.bash, &job.description, stragglers, held)
        {
            self.call.note([note]);
            if let Some(saved) = saved {
                self.call.set_subject(saved, false);
            }
        }
        match killed {
            None => self.call.note(exit.notes(command)),
            Some(Reason::Timeout) => self.call.note([Note::TimedOut(limit)]),
            Some(_) => self.call.note([Note::Cancelled]),
        }
        self.call.reply().footer = Some((Status::Exit(exit.code), took));
        Ok(())
    }

    fn cannot_run(&self, error: io::Error) -> Failure {
        let (shell, cwd) = (self.bash.shell.path().display(), self.cwd.display());
        Failure::other(format!("cannot run {shell} in {cwd}: {error}"))
    }
}

fn feeding(streams: &mut Streams) -> impl FnMut(Stream, &[u8]) {
    |stream, bytes| match stream {
        Stream::Stdout => streams.stdout.feed(bytes),
        Stream::Stderr => streams.stderr.feed(bytes),
    }
}

impl Job {
    /// Gives the job a name and files. Its output file starts with the end of what `streams` hold.
    fn hand_over(&mut self, streams: &Streams) -> anyhow::Result<SavedJob> {
        let (mut output, path) = self.bash.spills.lend("job")?;
        let mut shown = [streams.stdout.last_bytes(), streams.stderr.last_bytes()];
        // An unfinished line goes last, so that a secret in it joins up with its rest.
        shown.sort_by_key(|bytes| !bytes.is_empty() && !bytes.ends_with(b"\n"));
        let shown = shown.concat();
        output.write_all(&shown)?;
        let (saved, lock) =
            SavedJob::handed_over(&self.description, self.child.leader(), path, shown.len())?;
        self.handed_over = Some(HandedOver { saved: saved.clone(), lock, output });
        Ok(saved)
    }
}

impl backend::Job for Job {
    fn has_ended(&self) -> bool {
        self.handed_over.is_none()
    }

    async fn end(self, shutdown: &CancellationToken) -> Option<End> {
        let Self { bash, description, mut child, outcome, handed_over } = self;
        let Some(HandedOver { saved, lock, mut output }) = handed_over else {
            return Some(description.end(&outcome));
        };
        let (mut room, mut is_whole) = (bash.spills.file_cap(), true);
        let mut append = |_, bytes: &[u8]| {
            room = room.saturating_sub(bytes.len() as u64);
            if is_whole && (room == 0 || output.write_all(bytes).is_err()) {
                is_whole = false;
                saved.mark_output_cut();
            }
        };
        let ended = match child.wait(LONGEST_RUN, shutdown, &mut append).await {
            Ok(stopped) => child.end(stopped, &mut append).await.ok(),
            Err(_) => None,
        };
        let outcome = ended.as_ref().map(Outcome::of).unwrap_or_default();
        if let Some(Ended { stragglers, held, .. }) = ended {
            background::adopt(&bash, &description, stragglers, held);
        }
        Some(saved.ended(&outcome, lock))
    }
}
