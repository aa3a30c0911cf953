//! One shell as a server sees it: its state, its files and its terminal.
//!
//! A [`Pane`] keeps no file open except its link, so it holds no resources once its shell has
//! ended.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::{Pid, getsid};
use tokio::time::{Instant, timeout};

use super::link::Link;
use super::server::Tmux;
use super::unshown::Unshown;
use crate::backend::tmux::foreground::Foreground;
use crate::backend::tmux::protocol::{
    self, JournalEntry, Phase, PrivateFolder, Run, State, folder, marks,
};
use crate::os::processes;
use crate::reply::{Note, ShellEnd};

const SYNC_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Pane {
    /// The terminal's name.
    pub(super) name: String,
    pub(super) tmux: Arc<Tmux>,
    pub(in crate::backend::tmux) folder: PrivateFolder,
    pub(super) link: Link,
    /// The output that no reply of this server has shown.
    pub(super) unshown: Mutex<Unshown>,
    /// The serial of the last command for which a task is awaiting the end.
    pub(super) awaited: AtomicU64,
    /// Why this server ended the shell, if it did.
    pub(super) ended_for: OnceLock<EndCause>,
    is_end_reported: AtomicBool,
    path: OnceLock<OsString>,
}

/// Why a server ends a shell.
pub(super) enum EndCause {
    Closed,
    /// The shell had stopped taking commands.
    Unresponsive,
}

impl Pane {
    pub async fn open(tmux: &Arc<Tmux>, folder: &PrivateFolder) -> anyhow::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            link: Link::open(tmux, folder).await?,
            name: protocol::name(folder),
            tmux: tmux.clone(),
            folder: folder.clone(),
            unshown: Mutex::default(),
            awaited: AtomicU64::default(),
            ended_for: OnceLock::new(),
            is_end_reported: AtomicBool::default(),
            path: OnceLock::new(),
        }))
    }

    pub fn state(&self) -> State {
        self.link.seen().state.clone()
    }

    /// Whether the shell can take commands. One whose files were deleted can't.
    pub fn is_live(&self) -> bool {
        self.link.seen().state.phase != Phase::Closed && self.folder.has(folder::JOURNAL)
    }

    /// Waits until the state is as `wanted`. Returns false on a timeout.
    pub async fn wait_for(&self, limit: Duration, wanted: impl Fn(&State) -> bool) -> bool {
        let mut changes = self.link.changes();
        let outcome = timeout(limit, changes.wait_for(|seen| wanted(&seen.state))).await;
        outcome.is_ok_and(|held| held.is_ok())
    }

    /// The command that was entered at the prompt `serial`, by anyone, if it has started.
    pub fn run(&self, serial: u64) -> Option<Run> {
        let seen = self.link.seen();
        seen.own_run(serial).or(seen.state.theirs.filter(|run| run.serial == serial))
    }

    /// Whether a server entered `run`, and not a person.
    pub fn is_own_run(&self, run: Run) -> bool {
        self.link.seen().own_run(run.serial).is_some()
    }

    /// The journal's entry for `run`, until the next command replaces it.
    pub fn entry_for(&self, run: Run) -> Option<JournalEntry> {
        let entry = JournalEntry::read(&self.folder)?;
        (self.is_own_run(run) && entry.serial == run.serial).then_some(entry)
    }

    /// The id of the last command that a server gave the shell.
    pub fn latest_id(&self) -> String {
        JournalEntry::read(&self.folder).map(|entry| entry.id).unwrap_or_default()
    }

    /// Where stand-ins leave their reports for this terminal.
    pub fn inbox(&self) -> &str {
        self.folder.parent_name()
    }

    /// The leader of the shell's process session, which is the pane's first process.
    pub fn leader(&self) -> Option<Pid> {
        getsid(Some(processes::pid(self.state().pid)?)).ok()
    }

    /// The `PATH` that the rc file left. Ask only once the shell has come to a prompt.
    pub fn path(&self) -> Option<&OsStr> {
        let path = self.path.get_or_init(|| OsString::from_vec(self.folder.read(folder::PATH)));
        (!path.is_empty()).then_some(path)
    }

    /// Whether the shell has ended, and no reply has said so.
    pub fn has_unreported_end(&self) -> bool {
        !self.is_live() && !self.is_end_reported.load(Ordering::Relaxed)
    }

    /// The note that says how the shell ended.
    pub fn report_end(&self) -> Note {
        self.is_end_reported.store(true, Ordering::Relaxed);
        let how = match (self.ended_for.get(), self.state().exit) {
            (Some(EndCause::Closed), _) => return Note::TerminalClosed,
            (Some(EndCause::Unresponsive), _) => ShellEnd::Unresponsive,
            (None, Some(status)) => ShellEnd::Exited(status),
            (None, None) => ShellEnd::Lost,
        };
        Note::ShellEnded { how, directory: self.last_directory() }
    }

    /// The shell's real working directory, whatever `$PWD` says.
    pub fn directory(&self) -> PathBuf {
        let State { pid, directory, .. } = self.state();
        let canonical = || fs::canonicalize(&directory).ok();
        processes::directory(pid).or_else(canonical).unwrap_or_else(|| directory.into())
    }

    /// Where a shell that has ended was last.
    pub fn last_directory(&self) -> Option<PathBuf> {
        let known = [self.folder.read(folder::DIRECTORY), self.state().directory.into_bytes()];
        let path = known.into_iter().find(|path| path.starts_with(b"/"))?;
        Some(OsString::from_vec(path).into())
    }

    /// The last `count` lines of the pane; of its screen alone while a full-screen program runs.
    pub async fn lines(&self, count: usize) -> anyhow::Result<String> {
        let State { pane, modes, .. } = self.state();
        // The id of a pane that is gone may be another's by now.
        if !self.is_live() && self.tmux.window_of(&self.folder).await?.is_none() {
            return Ok(String::new());
        }
        if modes.full_screen {
            return self.tmux.screen(&pane, count).await;
        }
        self.tmux.lines(&pane, count).await
    }

    /// The program in the terminal's foreground.
    pub async fn foreground(&self) -> Option<Foreground> {
        let (tty, state, folder) = (self.tty().ok()?, self.state(), self.folder.clone());
        tokio::task::spawn_blocking(move || Foreground::of(&tty, &state, &folder)).await.ok()?
    }

    /// How many background jobs still run. The shell's own count is only as fresh as its last
    /// prompt.
    pub async fn jobs(&self) -> usize {
        let State { pid, jobs, .. } = self.state();
        if jobs == 0 || !self.is_live() {
            return 0;
        }
        let counted = tokio::task::spawn_blocking(move || processes::jobs(pid)).await;
        counted.unwrap_or_default().min(jobs as usize)
    }

    /// The command that runs: as a server sent it, or else as the process table has it.
    pub fn running_command(&self, foreground: Option<&Foreground>) -> Option<String> {
        let entry = self.state().running().and_then(|run| self.entry_for(run));
        let program = foreground.filter(|it| !it.is_own_shell);
        entry.map(|entry| entry.command).or(program.map(|it| it.command_line.clone()))
    }

    /// Waits until the state reflects all that has been written to the terminal so far.
    pub(in crate::backend::tmux) async fn sync(&self) -> bool {
        let (stamp, deadline) = (crate::os::now(), Instant::now() + SYNC_TIMEOUT);
        let mark = marks::sync(self.folder.name(), stamp);
        let arrived = |state: &State| state.synced >= stamp || state.phase == Phase::Closed;
        // A full terminal refuses the mark, and Ctrl-C may flush it.
        while Instant::now() < deadline {
            let written = self.tty().and_then(|mut tty| tty.write_all(mark.as_bytes()));
            let limit = Duration::from_millis(if written.is_ok() { 500 } else { 2 });
            if self.wait_for(limit, arrived).await {
                return true;
            }
        }
        false
    }

    fn tty(&self) -> io::Result<File> {
        let State { tty, phase, .. } = self.state();
        if phase == Phase::Closed {
            // The device may be another terminal by now.
            return Err(io::ErrorKind::NotFound.into());
        }
        let flags = libc::O_NOCTTY | libc::O_NONBLOCK;
        File::options().read(true).write(true).custom_flags(flags).open(tty)
    }
}
