//! A server's connection to one shell: its state as the relay reports it, its files, its terminal.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::{Mutex, MutexGuard, watch};
use tokio::time::{Instant, timeout};

use super::folder::{self, Folder, Lock};
use super::foreground::Foreground;
use super::journal::{Entry, Journal};
use super::ring::Ring;
use super::state::{self, Phase, Request, Run, State};
use super::tmux::Tmux;
use super::typed::Typed;
use super::{marks, processes};

/// A call must find its command's end though other commands have run since.
const ENDS_KEPT: usize = 256;
const RELAY_PATIENCE: Duration = Duration::from_secs(10);
const SYNC_PATIENCE: Duration = Duration::from_secs(3);

pub struct Pane {
    tmux: Arc<Tmux>,
    folder: Folder,
    pub(super) seen: watch::Receiver<Seen>,
    relay: Mutex<Option<OwnedWriteHalf>>,
    pub(super) journal: Journal,
    pub(super) ring: Option<Ring>,
    typed: Mutex<()>,
    typed_file: File,
    /// A reply has said that the shell ended.
    told: AtomicBool,
    /// Held while a `finish` record is written, so that no reply overtakes it.
    pub recording: Mutex<()>,
    /// The serial of the last command whose end a task was set to wait for.
    pub awaited: AtomicU64,
}

#[derive(Default)]
pub(super) struct Seen {
    pub state: State,
    ended: VecDeque<Run>,
}

/// The right to type in the pane, which one call of one server has at a time.
pub struct Turn<'a> {
    pub(super) pane: &'a Pane,
    _among_servers: Lock<'a>,
    _among_calls: MutexGuard<'a, ()>,
}

impl Pane {
    /// Connects to the shell's relay. If there is none, the pane is closed.
    pub(super) async fn open(tmux: &Arc<Tmux>, folder: &Folder) -> anyhow::Result<Arc<Self>> {
        let unusable = || format!("cannot use {}", folder.path().display());
        let journal = Journal::open(folder).with_context(unusable)?;
        let typed_file = folder.open(folder::TYPED).with_context(unusable)?;
        let (sender, mut seen) = watch::channel(Seen::default());
        let stream = connect(folder).await.ok().map(UnixStream::into_split);
        let (reader, relay) = stream.unzip();
        let ring = File::open(folder.path().join(folder::OUTPUT)).ok().map(Ring::new);
        tokio::spawn(follow(reader, sender, folder.clone()));
        let greeted = timeout(RELAY_PATIENCE, seen.changed()).await;
        ensure!(greeted.is_ok(), "the pane's `forge-bash relay` process doesn't answer");
        Ok(Arc::new(Self {
            tmux: tmux.clone(),
            folder: folder.clone(),
            seen,
            relay: Mutex::new(relay),
            journal,
            ring,
            typed: Mutex::default(),
            typed_file,
            told: AtomicBool::default(),
            recording: Mutex::default(),
            awaited: AtomicU64::default(),
        }))
    }

    pub fn state(&self) -> State {
        self.seen.borrow().state.clone()
    }

    pub fn is_live(&self) -> bool {
        self.seen.borrow().state.phase != Phase::Closed && !self.journal.is_deleted()
    }

    pub(super) fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Whether `wanted` came to hold in time.
    pub async fn wait_for(&self, patience: Duration, wanted: impl Fn(&State) -> bool) -> bool {
        let mut seen = self.seen.clone();
        let outcome = timeout(patience, seen.wait_for(|seen| wanted(&seen.state))).await;
        outcome.is_ok_and(|held| held.is_ok())
    }

    /// The command that was entered at the prompt `serial`, if it has started.
    pub fn run(&self, serial: u64) -> Option<Run> {
        let seen = self.seen.borrow();
        let ours = seen.state.ours.iter().chain(seen.ended.iter().rev());
        ours.chain(&seen.state.theirs).find(|run| run.serial == serial).copied()
    }

    /// The serial of our command that has no `finish` record yet.
    pub fn unrecorded(&self) -> Option<u64> {
        self.journal.pending()
    }

    /// Takes on the `finish` record of a command that is over, with its run if it ever started.
    pub fn claim_finish(&self) -> Option<(Entry, Option<Run>)> {
        let serial = self.journal.pending().filter(|&it| self.seen.borrow().state.is_past(it))?;
        let run = self.own_run(serial);
        Some((self.journal.claim(serial)?, run))
    }

    pub(super) fn own_run(&self, serial: u64) -> Option<Run> {
        let seen = self.seen.borrow();
        seen.state.ours.iter().chain(&seen.ended).find(|run| run.serial == serial).copied()
    }

    /// The shell has exited, and no reply has said so.
    pub fn has_untold_exit(&self) -> bool {
        self.seen.borrow().state.exit.is_some() && !self.told.load(Ordering::Relaxed)
    }

    /// The note that says how the shell ended, the first time that it is asked for.
    pub fn untold_end(&self) -> Option<String> {
        let told = self.is_live() || self.told.swap(true, Ordering::Relaxed);
        (!told).then(|| self.end_note())
    }

    /// The note that says how the shell ended.
    pub fn tell_end(&self) -> String {
        self.told.store(true, Ordering::Relaxed);
        self.end_note()
    }

    fn end_note(&self) -> String {
        let fate = match self.state().exit {
            Some(status) => format!("the shell exited with status {status}"),
            None => "the shell ended, because its tmux session was killed or lost".into(),
        };
        let place = self.last_directory().map(|path| format!(" in {}", path.display()));
        let place = place.unwrap_or_default();
        format!("[{fate}; a new shell takes over{place}, without its variables and jobs]")
    }

    pub(super) fn lost_only_its_relay(&self) -> bool {
        let State { exit, pid, .. } = self.state();
        let pid = rustix::process::Pid::from_raw(pid.max(0));
        exit.is_none() && pid.is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
    }

    /// The shell's real working directory, whatever `$PWD` says.
    pub fn directory(&self) -> PathBuf {
        let State { pid, directory, .. } = self.state();
        let canonical = || fs::canonicalize(&directory).ok();
        processes::directory(pid).or_else(canonical).unwrap_or_else(|| directory.into())
    }

    /// The working directory of the program that would get input.
    pub async fn directory_of(&self, foreground: &Foreground) -> PathBuf {
        match foreground.directory.clone() {
            Some(directory) => directory,
            None => self.tmux.directory(&self.state().pane).await.unwrap_or(self.directory()),
        }
    }

    pub(super) fn last_directory(&self) -> Option<PathBuf> {
        let at_exit = fs::read(self.folder.path().join(folder::DIRECTORY)).unwrap_or_default();
        let known = [at_exit, self.state().directory.into_bytes()];
        let path = known.into_iter().find(|path| path.starts_with(b"/"))?;
        Some(std::ffi::OsString::from_vec(path).into())
    }

    /// The last `count` lines of the pane; of its screen alone while a full-screen program runs.
    pub async fn lines(&self, count: usize) -> anyhow::Result<String> {
        let State { pane, modes, .. } = self.state();
        if modes.full_screen {
            return self.tmux.screen(&pane, count).await;
        }
        self.tmux.lines(&pane, count).await
    }

    /// What has the terminal now.
    pub async fn foreground(&self) -> Option<Foreground> {
        let (tty, state) = (self.tty().ok()?, self.state());
        tokio::task::spawn_blocking(move || Foreground::of(&tty, &state)).await.ok()?
    }

    /// What keeps the pane busy, for a message. The shell's own arguments would say nothing.
    pub fn occupation(&self, foreground: Option<Foreground>) -> Option<String> {
        let state = self.state();
        let program = foreground.filter(|it| it.pid != state.pid).map(|it| it.command_line);
        let ours = state.running().is_some() && state.theirs.is_none();
        program.or_else(|| Some(self.journal.entry().filter(|_| ours)?.command))
    }

    pub async fn turn(&self) -> anyhow::Result<Turn<'_>> {
        let _among_calls = self.typed.lock().await;
        let _among_servers = Lock::patiently(&self.typed_file).await?;
        Ok(Turn { pane: self, _among_servers, _among_calls })
    }

    /// What was typed last. Change it only with a [`Turn`].
    pub fn typed(&self) -> Typed {
        let mut content = vec![0; self.typed_file.metadata().map_or(0, |it| it.len() as usize)];
        let _ = self.typed_file.read_exact_at(&mut content, 0);
        serde_json::from_slice(&content).unwrap_or_default()
    }

    pub fn set_typed(&self, typed: &Typed) -> anyhow::Result<()> {
        folder::overwrite(&self.typed_file, &serde_json::to_vec(typed)?)
            .context("cannot keep track of the input")
    }

    /// Makes the shell discard unread input when the command `serial` ends, and says whether that
    /// still runs. If it does, the shell is sure to see the flag: it looks after printing the end
    /// mark, and that mark would have arrived before ours.
    pub(super) async fn expect_input(&self, serial: u64) -> anyhow::Result<bool> {
        self.folder.write(folder::UNREAD, b"1").context("cannot prepare the shell for input")?;
        let synced = self.sync().await;
        let running = self.state().is_running(serial);
        ensure!(synced || !running, "the terminal's output is stopped or far behind");
        Ok(running)
    }

    /// Waits until the state reflects all that has been written to the terminal so far.
    pub(super) async fn sync(&self) -> bool {
        let (stamp, deadline) = (state::now(), Instant::now() + SYNC_PATIENCE);
        let mark = marks::sync(self.folder.nonce(), stamp);
        let arrived = |state: &State| state.synced >= stamp || state.phase == Phase::Closed;
        // A full terminal refuses the mark, and Ctrl-C may flush it.
        while Instant::now() < deadline {
            let written = self.tty().and_then(|mut tty| tty.write_all(mark.as_bytes()));
            let patience = Duration::from_millis(if written.is_ok() { 500 } else { 2 });
            if self.wait_for(patience, arrived).await {
                return true;
            }
        }
        false
    }

    /// A failure means that the relay is gone, which the state will show.
    pub(super) async fn request(&self, request: &Request) {
        let mut line = serde_json::to_vec(request).unwrap_or_default();
        line.push(b'\n');
        if let Some(relay) = self.relay.lock().await.as_mut() {
            let _ = relay.write_all(&line).await;
        }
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

async fn connect(folder: &Folder) -> io::Result<UnixStream> {
    // A socket's path is limited to about 100 bytes. Linux has a short one for any open folder.
    #[cfg(target_os = "linux")]
    if folder.path().as_os_str().len() > 90 {
        use std::os::fd::AsRawFd;
        let opened = File::open(folder.path())?;
        let path = format!("/proc/self/fd/{}/{}", opened.as_raw_fd(), folder::SOCKET);
        return UnixStream::connect(path).await;
    }
    UnixStream::connect(folder.path().join(folder::SOCKET)).await
}

/// Publishes each state that the relay sends, and a closed one at the end.
async fn follow(relay: Option<OwnedReadHalf>, seen: watch::Sender<Seen>, folder: Folder) {
    if let Some(relay) = relay {
        let mut lines = BufReader::new(relay).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            if let Ok(state) = serde_json::from_str(&line) {
                seen.send_modify(|seen| seen.update(state));
            }
        }
    }
    let mut last = seen.borrow().state.clone();
    if let Some(saved) = folder.saved_state().filter(|saved| saved.written >= last.written) {
        last = saved;
    }
    last.close(None);
    seen.send_modify(|seen| seen.update(last));
}

impl Seen {
    fn update(&mut self, state: State) {
        if let Some(run) = state.ours.filter(|run| run.end.is_some())
            && self.ended.back().is_none_or(|last| last.serial != run.serial)
        {
            if self.ended.len() == ENDS_KEPT {
                self.ended.pop_front();
            }
            self.ended.push_back(run);
        }
        self.state = state;
    }
}
