//! How a job runs: in a fresh bash (`process`) or in a terminal (`tmux`). Each is a [`Backend`],
//! writes its reply in a [`Call`], and puts the guard at run time (`stand_ins`) on `PATH`.

mod call;
mod exit;
pub mod process;
mod read;
mod runtime_guard;
mod signal;
pub mod stand_ins;
pub mod tmux;

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

pub use call::{Call, Subject};
pub use read::{LONGEST_READ, MOST_LINES, ReadOptions};
pub use runtime_guard::RuntimeGuard;
pub use signal::Signal;

use crate::audit::{Reason, Recorded};
use crate::gate::{Cleared, Request};
use crate::reply::{Failure, Note};

/// A `finish` record names the secrets in this much of the output, whether or not it was read.
const LAST_OUTPUT: u64 = 64 << 10;

/// Runs one call's command. `job/lifecycle.rs` calls these methods in order.
pub trait Backend {
    type Job: Job;

    /// Describes the command to the check: its directory, its variables and its input.
    fn request(&self, command: String) -> Request;

    /// Does the steps that can fail or wait, before the `start` record is written.
    async fn prepare(&mut self, cleared: &Cleared) -> Result<(), Failure>;

    /// Brings the stand-ins up to date with the policy and `PATH`. Returns a warning if it can't.
    fn update_stand_ins(&self) -> Option<Note>;

    async fn start(&mut self, cleared: &Cleared) -> Result<Self::Job, NotStarted>;

    /// Waits for as long as the call allows, and puts the output and the footer in the reply.
    async fn wait(&mut self, job: &mut Self::Job) -> Result<(), Failure>;
}

/// A command that has a `start` record, and perhaps no `finish` record yet.
pub trait Job: Send + 'static {
    /// Whether [`Self::end`] returns without waiting for the command.
    fn has_ended(&self) -> bool;

    /// Waits for the end. Returns `None` if the `finish` record is another server's to write, as it
    /// is for a job that outlasts `shutdown`.
    fn end(self, shutdown: &CancellationToken) -> impl Future<Output = Option<End>> + Send;
}

/// A command that is on record, and failed to start.
pub struct NotStarted {
    pub failure: Failure,
    pub end: Option<End>,
}

/// How a job ended, and the right to write its `finish` record.
#[must_use]
pub struct End {
    pub id: String,
    pub tool: String,
    pub command: String,
    pub exit: Option<i32>,
    pub took: Duration,
    pub reason: Option<Reason>,
    /// Up to [`LAST_OUTPUT`] raw bytes, if the command's own call may not have seen them.
    pub last_output: Vec<u8>,
    /// The record that a killed server may have been writing. Only the log can tell whether it was
    /// written.
    pub in_doubt: Option<Recorded>,
    /// Call it once the record is written. Until then, other servers wait.
    pub mark_recorded: Box<dyn FnOnce() + Send>,
}

/// A job that goes on after a reply, so that a later reply has to report its end.
pub trait Watched: Send + Sync {
    /// The job's folder and a number in it, which no other job has.
    fn key(&self) -> (&Path, u64);

    fn name(&self) -> &str;

    /// The command's id in the log. A terminal has it only until its next command, and processes
    /// that were left behind have none, as their command has finished.
    fn id(&self) -> Option<String>;

    fn is_running(&self) -> bool;

    /// The note on a job that has ended, if its end is worth one.
    fn end_note(&self) -> Option<Note>;

    fn is_unreported(&self) -> bool;

    /// Saves whether the job's end still has to be reported, so that the next server knows.
    fn set_unreported(&self, is_unreported: bool);
}

/// A row of `list_terminals`.
pub struct Listed {
    pub name: String,
    /// The project of the terminal or job, if that is not this server's.
    pub other_project: Option<PathBuf>,
    pub state: String,
}

/// Shortens and quotes a command, for a list or a message.
fn quoted(command: &str) -> String {
    const LONGEST: usize = 200;
    format!("`{}`", crate::reply::show::shortened(command.trim_end(), LONGEST))
}

/// The reply to closing `name`, which has stopped `command` if one was running.
fn closed(name: &str, command: Option<&str>) -> String {
    let stopped = command.map(|command| format!(", which stopped {}", quoted(command)));
    format!("closed {name}{}", stopped.unwrap_or_default())
}
