//! The log on disk: whole lines from several processes, rotation and expiry. Any call may block.

use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::{NaiveDateTime, Utc};
use globset::GlobBuilder;
use rustix::fs::OFlags;

use super::AuditSettings;
use crate::os::home;
use crate::os::stamp::is_older;

/// What follows the log's name and a dot in the name of a rotated file.
const STAMP: &str = "%Y%m%dT%H%M%S%.6fZ";

/// Keeps the log open between records.
#[derive(Default)]
pub struct Appender(Option<OpenLog>);

struct OpenLog {
    file: File,
    /// The file's device and inode.
    identity: (u64, u64),
    /// The file's length after this process's last record. If it differs, another process wrote last.
    end: u64,
}

impl Appender {
    pub fn append(&mut self, settings: &AuditSettings, line: &[u8]) -> io::Result<()> {
        // Dropping `open`, as every early exit does, releases its lock.
        loop {
            let path = settings.file();
            let mut open = match self.0.take() {
                Some(open) => open,
                None => match OpenLog::new(path, settings) {
                    // Another user has just made the file that the host's policy names.
                    Err(_) if settings.file() != path => continue,
                    opened => opened?,
                },
            };
            // Where the file system has no locks, appending alone still keeps records whole.
            let _ = open.file.lock();
            let found = match fs::metadata(path) {
                Ok(found) if identity(&found) == open.identity => found,
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                // Rotated by another server, or moved away.
                _ => continue,
            };
            let length = if found.is_file() { found.len() } else { 0 };
            let full = length > 0 && length + line.len() as u64 > settings.rotate_bytes;
            // A log that can't be renamed grows on, which loses nothing.
            if full && rotate(path).is_ok() {
                continue;
            }
            open.write(line, length)?;
            let _ = open.file.unlock();
            self.0 = Some(open);
            return Ok(());
        }
    }
}

impl OpenLog {
    fn new(path: &Path, settings: &AuditSettings) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if let (None, Some(folder)) = (&existing, path.parent()) {
            home::create_private(folder)?;
        }
        // Opening a FIFO to read would make this process the reader that it lacks, and opening it
        // without NONBLOCK would wait for one.
        let file = OpenOptions::new()
            .read(existing.is_none_or(|found| found.is_file()))
            .append(true)
            .create(true)
            .mode(0o600)
            .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
            .open(path)?;
        rustix::fs::fcntl_setfl(&file, OFlags::APPEND)?;
        let found = file.metadata()?;
        if is_stdout(&found) && path != Path::new("/dev/null") {
            return Err(io::Error::other("it is forge-bash's own stdout, which carries replies"));
        }
        if found.is_file() && found.mode() & 0o777 != 0o600 && !settings.is_shared(&found) {
            // A log that an administrator owns may be writable and yet not ours to change.
            let _ = file.set_permissions(Permissions::from_mode(0o600));
        }
        if let Some(days) = settings.keep_days {
            expire(path, Duration::from_secs(u64::from(days) * 86_400));
        }
        Ok(Self { file, identity: identity(&found), end: 0 })
    }

    /// Appends to a file of `length` bytes, ending first a line that a killed writer left torn.
    fn write(&mut self, line: &[u8], length: u64) -> io::Result<()> {
        let mut last = [b'\n'];
        if length > 0 && length != self.end {
            self.file.read_at(&mut last, length - 1)?;
        }
        let bytes = if last == [b'\n'] { line } else { &[b"\n", line].concat() };
        self.end = length + bytes.len() as u64;
        self.file.write_all(bytes)
    }
}

fn identity(found: &Metadata) -> (u64, u64) {
    (found.dev(), found.ino())
}

fn is_stdout(log: &Metadata) -> bool {
    let stdout = io::stdout().as_fd().try_clone_to_owned().and_then(|fd| File::from(fd).metadata());
    stdout.is_ok_and(|stdout| identity(&stdout) == identity(log))
}

fn rotate(path: &Path) -> io::Result<()> {
    // Where the path is a symbolic link, the file moves and the link stays.
    let path = path.canonicalize()?;
    loop {
        let rotated = PathBuf::from(format!("{}.{}", path.display(), Utc::now().format(STAMP)));
        if !rotated.try_exists()? {
            return fs::rename(&path, rotated);
        }
    }
}

/// Deletes the files that forge-bash rotated and whose last record is older than `age`.
fn expire(path: &Path, age: Duration) {
    for (file, suffix) in rotated_files(path) {
        if is_older(&file, age) && NaiveDateTime::parse_from_str(&suffix, STAMP).is_ok() {
            let _ = fs::remove_file(file);
        }
    }
}

/// The files that were once the log at `path`, whether forge-bash or logrotate renamed them, each
/// with what was added to its name.
pub fn rotated_files(path: &Path) -> Vec<(PathBuf, String)> {
    let path = path.canonicalize().unwrap_or(path.into());
    let (Some(folder), Some(log)) = (path.parent(), path.file_name()) else { return Vec::new() };
    let log = log.to_string_lossy();
    let glob = format!("{}[.-][0-9]*", globset::escape(&log));
    let glob = GlobBuilder::new(&glob).backslash_escape(false).build();
    let rotated = glob.expect("the log's name is escaped").compile_matcher();
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if rotated.is_match(&name) && entry.path().is_file() {
            files.push((entry.path(), name[log.len() + 1..].to_owned()));
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_hosts_log_that_was_opened_to_a_group_keeps_its_mode() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("audit.jsonl");
        let hosts = AuditSettings::for_everyone(path.clone());
        let own = AuditSettings::at(path.clone());
        for (settings, before, after) in
            [(&hosts, 0o660, 0o660), (&hosts, 0o644, 0o600), (&own, 0o660, 0o600)]
        {
            fs::write(&path, "").unwrap();
            fs::set_permissions(&path, Permissions::from_mode(before)).unwrap();
            Appender::default().append(settings, b"{}\n").unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"{}\n");
            assert_eq!(path.metadata().unwrap().mode() & 0o777, after, "from {before:o}");
        }
    }
}
