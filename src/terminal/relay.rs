//! The process that tmux runs beside the pane, through `pipe-pane -IO`.
//!
//! Its stdin is the pane's output and its stdout the pane's keyboard. It keeps the output and the
//! shell's state whether or not a server runs, and never waits for one: tmux would buffer without
//! bound meanwhile.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::tcgetattr;

use super::folder::{self, Folder};
use super::marks::{Mark, Piece, Scanner};
use super::ring::Ring;
use super::state::{Phase, Request, State};

/// The key that hooks.bash binds.
const ENTER: &[u8] = b"\x1e\x1f";

/// Ends the shell's discarding of unread input. No UTF-8 text holds it.
const END_OF_INPUT: &[u8] = b"\xff";

/// A server that is this far behind misses the ends of commands too.
const LONGEST_BACKLOG: usize = 1 << 20;

struct Relay {
    folder: Folder,
    state: State,
    ring: Ring,
    servers: Vec<Server>,
}

struct Server {
    stream: UnixStream,
    received: Vec<u8>,
    unsent: Vec<u8>,
    /// The state has changed since it was last queued.
    behind: bool,
    gone: bool,
}

/// Relays for the shell that owns `folder`, until it ends or its pane is gone.
pub fn relay(folder: &Path, pane: String, tty: String) -> io::Result<()> {
    let folder = Folder::at(folder);
    let mut state = folder.saved_state().unwrap_or_default();
    if state.pid != 0 {
        state.resume();
    }
    let terminal = rustix::fs::open(&tty, OFlags::RDONLY | OFlags::NOCTTY, Mode::empty())?;
    (state.pane, state.tty) = (pane, tty);
    // A socket's path is limited to about 100 bytes, and a relative one is short.
    std::env::set_current_dir(folder.path())?;
    let _ = std::fs::remove_file(folder::SOCKET);
    let ring = Ring::new(folder.open(folder::OUTPUT)?);
    let listener = UnixListener::bind(folder::SOCKET)?;
    listener.set_nonblocking(true)?;

    let mut relay = Relay { folder, state, ring, servers: Vec::new() };
    let outcome = relay.serve(&listener);
    relay.state.close(None);
    relay.folder.save_state(&relay.state);
    // The servers that still want it have it open.
    let _ = std::fs::remove_file(folder::OUTPUT);
    relay.announce(true);
    let Relay { state, servers, .. } = relay;
    drop((listener, servers));
    if state.exit.is_none() {
        pass_on_hang_up(&terminal, state.pid);
    }
    outcome
}

/// When a pane is killed, the kernel signals only its first process and the foreground job. The
/// shell is neither, and would go on with a loop for ever. If only the pipe was closed, it lives on.
fn pass_on_hang_up(terminal: &OwnedFd, shell: i32) {
    // A tmux server that dies may close the pipe just before the terminal.
    let moment = Timespec { tv_sec: 1, tv_nsec: 0 };
    let _ = poll(&mut [PollFd::new(terminal, PollFlags::empty())], Some(&moment));
    if let (Err(_), Some(shell)) = (tcgetattr(terminal), Pid::from_raw(shell.max(0))) {
        let _ = kill_process(shell, Signal::HUP);
    }
}

impl Relay {
    fn serve(&mut self, listener: &UnixListener) -> io::Result<()> {
        let (mut scanner, mut buffer) = (Scanner::new(self.folder.nonce()), vec![0; 64 << 10]);
        while self.state.phase != Phase::Closed {
            let ready = self.wait(listener)?;
            if ready[0] {
                let length = rustix::io::read(io::stdin(), &mut buffer[..])?;
                if length == 0 {
                    break;
                }
                scanner.feed(&buffer[..length], |piece| self.take(piece));
                self.announce(false);
            }
            for index in (0..self.servers.len()).filter(|index| ready[2 + index]) {
                for request in self.servers[index].receive(&mut buffer) {
                    self.obey(request);
                }
                self.servers[index].send(&self.state, false);
            }
            self.servers.retain(|server| !server.gone);
            if ready[1]
                && let Ok(mut server) = listener.accept().and_then(|it| Server::new(it.0))
            {
                server.send(&self.state, false);
                self.servers.push(server);
            }
        }
        Ok(())
    }

    /// Which of the pane, the listener and the servers have something to do, in that order.
    fn wait(&self, listener: &UnixListener) -> io::Result<Vec<bool>> {
        let pane = io::stdin();
        let mut watched =
            vec![PollFd::new(&pane, PollFlags::IN), PollFd::new(listener, PollFlags::IN)];
        watched.extend(self.servers.iter().map(|server| {
            let room = if server.unsent.is_empty() { PollFlags::empty() } else { PollFlags::OUT };
            PollFd::new(&server.stream, PollFlags::IN | room)
        }));
        rustix::io::retry_on_intr(|| poll(&mut watched, None))?;
        Ok(watched.iter().map(|fd| !fd.revents().is_empty()).collect())
    }

    fn take(&mut self, piece: Piece) {
        match piece {
            _ if self.state.phase == Phase::Closed => {}
            Piece::Text(bytes) => {
                if self.ring.write(self.state.written, bytes).is_err() {
                    self.state.unstored += bytes.len() as u64;
                }
                self.state.written += bytes.len() as u64;
            }
            Piece::Mark(Mark::Drain) => type_bytes(END_OF_INPUT),
            Piece::Mark(mark) => {
                let ours_runs = |state: &State| state.ours.is_some_and(|run| run.end.is_none());
                let (hello, ran) = (matches!(mark, Mark::Hello { .. }), ours_runs(&self.state));
                self.state.apply(mark);
                let ended = ran && !ours_runs(&self.state);
                if ended {
                    self.announce(true);
                }
                // An exit code that no server has heard must outlive this process.
                if hello || (ended && self.servers.is_empty()) {
                    self.folder.save_state(&self.state);
                }
            }
        }
    }

    fn obey(&mut self, request: Request) {
        match request {
            Request::Enter { serial } => {
                let editing = matches!(self.state.phase, Phase::Prompting | Phase::Ready);
                if editing && self.state.serial == serial {
                    type_bytes(ENTER);
                }
            }
            Request::Input { serial, text } => {
                if self.state.is_running(serial) {
                    self.state.modes.left_editor = None;
                    type_bytes(text.as_bytes());
                }
            }
            Request::Control(character) => type_bytes(character.to_string().as_bytes()),
        }
    }

    fn announce(&mut self, must_arrive: bool) {
        for server in &mut self.servers {
            server.behind = true;
            server.send(&self.state, must_arrive);
        }
    }
}

/// A failure means that tmux is gone, which the next read reports.
fn type_bytes(bytes: &[u8]) {
    let mut keyboard = io::stdout().lock();
    let _ = keyboard.write_all(bytes).and_then(|()| keyboard.flush());
}

impl Server {
    fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        Ok(Self { stream, received: Vec::new(), unsent: Vec::new(), behind: true, gone: false })
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Vec<Request> {
        let length = self.stream.read(buffer);
        let length = self.transferred(length);
        self.received.extend_from_slice(&buffer[..length]);
        let Some(last) = memchr::memrchr(b'\n', &buffer[..length]) else { return Vec::new() };
        let rest = self.received.split_off(self.received.len() - length + last + 1);
        let lines = std::mem::replace(&mut self.received, rest);
        let lines = lines.split(|&byte| byte == b'\n');
        lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    /// A slow server skips states, other than those that `must_arrive`.
    fn send(&mut self, state: &State, must_arrive: bool) {
        while !self.gone {
            let room = if must_arrive { LONGEST_BACKLOG } else { 0 };
            if self.behind && self.unsent.len() <= room {
                self.unsent.extend(serde_json::to_vec(state).unwrap_or_default());
                self.unsent.push(b'\n');
                self.behind = false;
            }
            if self.unsent.is_empty() {
                return;
            }
            let length = self.stream.write(&self.unsent);
            match self.transferred(length) {
                0 => return,
                length => drop(self.unsent.drain(..length)),
            }
        }
    }

    fn transferred(&mut self, outcome: io::Result<usize>) -> usize {
        match outcome {
            Ok(length @ 1..) => return length,
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => self.gone = true,
        }
        0
    }
}
