//! Reads the log a line at a time, oldest file first, and keeps up with it as it grows and rotates.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer};

use super::file::rotated_files;

/// What logrotate adds to the name of a file that it has compressed.
const COMPRESSED: [&str; 4] = [".gz", ".xz", ".bz2", ".zst"];

/// A record of any event, with the fields that readers use.
#[derive(Debug, Deserialize)]
pub struct Record {
    pub event: EventKind,
    #[serde(deserialize_with = "timestamp")]
    pub ts: DateTime<Utc>,
    pub id: Option<String>,
    /// The id of the command that got this input or signal, or in which this step was blocked.
    pub parent: Option<String>,
    pub tool: Option<String>,
    pub command: Option<String>,
    pub cwd: Option<String>,
    pub project: Option<String>,
    /// `None` in the record of an older version.
    pub writes: Option<Vec<String>>,
    #[serde(default)]
    pub more_writes: bool,
    /// `None` if undo didn't see what the command changed.
    pub changed: Option<Vec<String>>,
    #[serde(default)]
    pub more_changed: bool,
    /// The step that undoes the command.
    pub step: Option<u64>,
    pub program: Option<String>,
    pub session: Option<String>,
    pub stdin: Option<String>,
    #[serde(default)]
    pub remote: bool,
    #[serde(default)]
    pub checked: bool,
    #[serde(default)]
    pub runtime: bool,
    pub exit: Option<i64>,
    pub ms: Option<u64>,
    pub reason: Option<String>,
    pub rule: Option<String>,
    pub signal: Option<String>,
    pub path: Option<String>,
    pub error: Option<String>,
}

fn timestamp<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DateTime<Utc>, D::Error> {
    let time = DateTime::parse_from_rfc3339(&String::deserialize(deserializer)?);
    time.map(|time| time.to_utc()).map_err(serde::de::Error::custom)
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    Start,
    Finish,
    Block,
    Input,
    Signal,
    Policy,
    /// An event that a later version has added.
    #[serde(other)]
    Unknown,
}

/// Whether `line` is a record of a later version's event, whose fields may have other shapes.
fn is_unknown_event(line: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Head {
        event: EventKind,
    }
    serde_json::from_slice(line).is_ok_and(|Head { event }| event == EventKind::Unknown)
}

pub enum LogLine<'a> {
    /// A record, and its text as the log has it.
    Record(Box<Record>, Cow<'a, str>),
    /// A warning that says what was skipped, and where.
    Skipped(String),
}

/// What a reader does at the end of the log.
#[derive(Clone, Copy, PartialEq)]
pub enum AtEnd {
    Stop,
    /// [`Reader::next_line`] may be called again after it has returned `None`.
    Follow,
}

pub struct Reader {
    path: PathBuf,
    at_end: AtEnd,
    /// The files yet to read, oldest first.
    queue: VecDeque<LogFile>,
    /// The files that were read to their end.
    done: Vec<Fingerprint>,
    warnings: Vec<String>,
    line: Vec<u8>,
    /// The live file ended within `line`, so the next read goes on with it.
    line_is_partial: bool,
}

/// One file of the log. A rotated one is opened only in its turn, as there may be thousands.
struct LogFile {
    path: PathBuf,
    lines: Option<BufReader<File>>,
    /// The number of the last line that was read.
    number: u64,
}

/// What tells a file of the log from the others, whatever it is renamed to.
#[derive(PartialEq)]
struct Fingerprint {
    /// The first bytes hold the time of the first record, so they sort the files by age too.
    first_bytes: Vec<u8>,
    inode: u64,
}

impl Fingerprint {
    fn of(file: &File) -> io::Result<Self> {
        let mut start = [0; r#"{"v":1,"ts":"2000-01-01T00:00:00.000Z""#.len()];
        let length = file.read_at(&mut start, 0)?;
        Ok(Self { first_bytes: start[..length].to_vec(), inode: file.metadata()?.ino() })
    }
}

impl Reader {
    pub fn open(path: &Path, at_end: AtEnd) -> io::Result<Self> {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut reader = Self {
            path: path.into(),
            at_end,
            queue: VecDeque::new(),
            done: Vec::new(),
            warnings: Vec::new(),
            line: Vec::new(),
            line_is_partial: false,
        };
        reader.warnings = reader.find_files()?;
        Ok(reader)
    }

    /// Whether there is any file to read.
    pub fn exists(&self) -> bool {
        !self.queue.is_empty()
    }

    /// `None` at the present end of the log.
    pub fn next_line(&mut self) -> io::Result<Option<LogLine<'_>>> {
        if let Some(warning) = self.warnings.pop() {
            return Ok(Some(LogLine::Skipped(warning)));
        }
        while self.read_line()? {
            let line = self.line.trim_ascii();
            let Ok(record) = serde_json::from_slice(line) else {
                if is_unknown_event(line) {
                    continue;
                }
                let LogFile { path, number, .. } = &self.queue[0];
                let warning = format!("{}:{number}: skipped a torn line", path.display());
                return Ok(Some(LogLine::Skipped(warning)));
            };
            let text = String::from_utf8_lossy(self.line.trim_ascii());
            return Ok(Some(LogLine::Record(record, text)));
        }
        Ok(None)
    }

    /// Puts the next line of the first file in the queue into `self.line`. False if there is none.
    fn read_line(&mut self) -> io::Result<bool> {
        if !std::mem::take(&mut self.line_is_partial) {
            self.line.clear();
        }
        loop {
            if self.queue.is_empty() && self.at_end == AtEnd::Follow {
                self.find_files()?;
            }
            let Some(file) = self.queue.front_mut() else { return Ok(false) };
            let lines = match &mut file.lines {
                Some(lines) => lines,
                unopened => match open(&file.path)? {
                    Some(file) => unopened.insert(BufReader::new(file)),
                    None => {
                        self.queue.pop_front();
                        continue;
                    }
                },
            };
            lines.read_until(b'\n', &mut self.line)?;
            if !self.line.ends_with(b"\n") && self.at_end == AtEnd::Follow {
                let found = lines.get_ref().metadata()?;
                if self.path.metadata().is_ok_and(|live| live.ino() == found.ino()) {
                    // logrotate's copytruncate empties the file in place.
                    if found.len() < lines.stream_position()? {
                        lines.rewind()?;
                        (file.number, self.line) = (0, Vec::new());
                    }
                    self.line_is_partial = true;
                    return Ok(false);
                }
                // The file may have grown between the last read and its rotation.
                lines.read_until(b'\n', &mut self.line)?;
            }
            if self.line.is_empty() {
                self.done.push(Fingerprint::of(lines.get_ref())?);
                self.queue.pop_front();
                continue;
            }
            file.number += 1;
            if !self.line.trim_ascii().is_empty() {
                return Ok(true);
            }
            self.line.clear();
        }
    }

    /// Queues the files not yet read, and returns a warning for each that can't be.
    fn find_files(&mut self) -> io::Result<Vec<String>> {
        // Opened before the listing, so that a rotation in between can't hide it.
        let live = open(&self.path)?;
        let live_inode = live.as_ref().map(File::metadata).transpose()?.map(|found| found.ino());
        let (mut rotated, mut warnings) = (Vec::new(), Vec::new());
        for (path, suffix) in rotated_files(&self.path) {
            if COMPRESSED.iter().any(|ending| suffix.ends_with(ending)) {
                warnings.push(format!("{}: skipped a compressed file", path.display()));
                continue;
            }
            match open(&path) {
                Ok(Some(file)) => {
                    let found = Fingerprint::of(&file)?;
                    if Some(found.inode) != live_inode && !self.done.contains(&found) {
                        rotated.push((found.first_bytes, path));
                    }
                }
                Ok(None) => {}
                // In a folder that users share, it may be someone else's.
                Err(error) => warnings.push(format!("{}: skipped: {error}", path.display())),
            }
        }
        rotated.sort_unstable();
        let rotated = rotated.into_iter().map(|(_, path)| (path, None));
        let live = live.map(|file| (self.path.clone(), Some(BufReader::new(file))));
        let files = rotated.chain(live).map(|(path, lines)| LogFile { path, lines, number: 0 });
        self.queue.extend(files);
        Ok(warnings)
    }
}

/// `None` if the file has been rotated or has expired meanwhile.
fn open(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}
