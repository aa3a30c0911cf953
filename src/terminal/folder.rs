//! Where terminals keep their files, all private to the user.
//!
//! `~/.local/state/forge-bash/terminal-1/SOCKET-SESSION/` has a lock and a folder for each shell,
//! named by its nonce. The `1` is the version of all that a live shell shares with a server: these
//! files, the marks, and the relay's messages.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use sha2::{Digest, Sha256};

use super::state::State;

pub const SOCKET: &str = "relay";
pub const OUTPUT: &str = "output";
pub const COMMAND: &str = "command";
/// Not empty if input was sent, which the shell must then discard before its next prompt.
pub const UNREAD: &str = "unread";
/// What has been typed to the running program. Its lock is the right to type.
pub const TYPED: &str = "typed";
/// Where the shell was when it ended.
pub const DIRECTORY: &str = "directory";
const STATE: &str = "state";

#[derive(Debug, Clone)]
pub struct Folder(PathBuf);

/// An exclusive lock on a file, held until it is dropped or the process dies.
pub struct Lock<'a>(&'a File);

impl Folder {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The places that may hold terminals, the better one first. A home may be missing or read-only.
    pub fn roots() -> Vec<Self> {
        let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
        let home = std::env::home_dir().map(|home| home.join(".local/state"));
        let state = [state, home].into_iter().flatten().find(|path| path.is_absolute());
        let uid = rustix::process::geteuid().as_raw();
        let spare = std::env::temp_dir().join(format!("forge-bash-terminal-1-{uid}"));
        let state = state.map(|state| state.join("forge-bash/terminal-1"));
        state.into_iter().chain([spare]).map(Self).collect()
    }

    /// Makes this folder if it is missing, and refuses one that is a link or open to others.
    pub fn create(&self) -> anyhow::Result<()> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&self.0);
        made.with_context(|| format!("cannot create {}", self.0.display()))?;
        anyhow::ensure!(self.is_private(), "{} is not private to this user", self.0.display());
        Ok(())
    }

    pub fn is_private(&self) -> bool {
        fs::symlink_metadata(&self.0).is_ok_and(|found| {
            let mine = found.uid() == rustix::process::geteuid().as_raw();
            found.is_dir() && mine && found.mode() & 0o077 == 0
        })
    }

    pub fn child(&self, name: &str) -> Self {
        Self(self.0.join(name))
    }

    pub fn children(&self) -> Vec<Self> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.map(|entry| Self(entry.path())).collect()
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn name(&self) -> &str {
        self.0.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub fn nonce(&self) -> &str {
        self.name()
    }

    /// Opens a file to read and write, and makes it if it is missing.
    pub fn open(&self, name: &str) -> io::Result<File> {
        let mut options = File::options();
        options.read(true).write(true).create(true).mode(0o600).open(self.0.join(name))
    }

    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        overwrite(&self.open(name)?, content)
    }

    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.0);
    }

    pub fn saved_state(&self) -> Option<State> {
        serde_json::from_slice(&fs::read(self.0.join(STATE)).ok()?).ok()
    }

    /// On a full disk, the next server records the command as lost.
    pub fn save_state(&self, state: &State) {
        let _ = self.write(STATE, &serde_json::to_vec(state).unwrap_or_default());
    }
}

/// Replaces a file's content without first emptying it, which would make ext4 flush it to disk.
pub fn overwrite(file: &File, content: &[u8]) -> io::Result<()> {
    file.write_all_at(content, 0)?;
    file.set_len(content.len() as u64)
}

/// A short name that stands for `text`.
pub fn digest(text: &[u8]) -> String {
    Sha256::digest(text)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl<'a> Lock<'a> {
    /// For a lock that is only ever held across a few system calls.
    pub fn briefly(file: &'a File) -> io::Result<Self> {
        file.lock().map(|()| Self(file))
    }

    /// Waits without blocking the thread. It polls only while another server has the lock.
    pub async fn patiently(file: &'a File) -> anyhow::Result<Self> {
        const RETRY: Duration = Duration::from_millis(1);
        const PATIENCE: Duration = Duration::from_secs(25);
        let began = std::time::Instant::now();
        while began.elapsed() < PATIENCE {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(fs::TryLockError::WouldBlock) => tokio::time::sleep(RETRY).await,
                Err(fs::TryLockError::Error(error)) => return Err(error).context("cannot lock"),
            }
        }
        anyhow::bail!("another forge-bash server holds this session and doesn't let go of it")
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
