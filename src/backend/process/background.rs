//! What a command leaves running: its processes, and the file that takes their further output.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;

use rustix::process::Pid;

use super::Bash;
use super::saved::{Description, SavedJob};
use super::session::reap_later;
use crate::backend::Watched;
use crate::os::processes;
use crate::reply::{LeftRunning, Note};

/// Makes a job of the processes `pids` that outlive bash, and takes over the pipes that are still
/// `held`. Returns the note on them, and the job if it could be saved; or `None` if nothing is left.
pub fn adopt(
    bash: &Bash,
    command: &Description,
    mut pids: Vec<Pid>,
    held: Vec<OwnedFd>,
) -> Option<(Note, Option<SavedJob>)> {
    if pids.is_empty() && held.is_empty() {
        return None;
    }
    if pids.is_empty() {
        // The process has moved to a group or a session of its own.
        pids = processes::writing_to(&held);
    }
    let file = (!held.is_empty()).then(|| keep_output(bash, &held));
    let path = file.as_ref().and_then(|file| file.as_ref().ok().cloned());
    let saved = SavedJob::left_behind(command, &pids, path).ok();
    let left = LeftRunning {
        pids: pids.into_iter().map(Pid::as_raw_pid).collect(),
        job: saved.as_ref().map(|saved| saved.name().into()),
        output: file.map(|file| file.map_err(|error| error.to_string())),
    };
    Some((Note::LeftRunning(left), saved))
}

/// Starts a reader process for each pipe. The reader lives as long as the writer, even after
/// forge-bash exits.
fn keep_output(Bash { shell, spills, .. }: &Bash, pipes: &[OwnedFd]) -> io::Result<PathBuf> {
    let lent = spills.lend("background");
    let file = lent.as_ref().ok().map(|(file, _)| file);
    for pipe in pipes {
        reap_later(shell.start_sink(pipe.as_fd(), file, spills.file_cap())?);
    }
    lent.map(|(_, path)| path)
}
