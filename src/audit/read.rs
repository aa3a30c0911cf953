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
    pub event: String,
    #[serde(deserialize_with = "timestamp")]
    pub ts: DateTime<Utc>,
    pub id: Option<String>,
    pub tool: Option<String>,
    pub command: Option<String>,
    pub cwd: Option<String>,
    pub project: Option<String>,
    /// `None` in a record from before they were kept.
    pub writes: Option<Vec<String>>,
    #[serde(default)]
    pub more_writes: bool,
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

#[derive(Deserialize)]
struct Kind {
    event: String,
}

impl Kind {
    fn is_known(&self) -> bool {
        ["start", "finish", "block", "input", "signal", "policy"].contains(&self.event.as_str())
    }
}

pub enum Line<'a> {
    /// A record, and its text as the log has it.
    Record(Box<Record>, Cow<'a, str>),
    /// What was passed over, and where.
    Skipped(String),
}

pub struct Reader {
    path: PathBuf,
    follow: bool,
    /// The files yet to read, oldest first.
    queue: VecDeque<Part>,
    /// The files that were read to their end. Names change, so they are known by their marks.
    done: Vec<Mark>,
    warnings: Vec<String>,
    line: Vec<u8>,
    line_is_partial: bool,
}

/// One file of the log. A rotated one is opened only in its turn, as there may be thousands.
struct Part {
    path: PathBuf,
    lines: Option<BufReader<File>>,
    number: u64,
}

/// The first bytes of a file, which hold the time of its first record, and its inode.
type Mark = (Vec<u8>, u64);

fn mark(file: &File) -> io::Result<Mark> {
    let mut start = [0; r#"{"v":1,"ts":"2000-01-01T00:00:00.000Z""#.len()];
    let length = file.read_at(&mut start, 0)?;
    Ok((start[..length].to_vec(), file.metadata()?.ino()))
}

impl Reader {
    /// With `follow`, [`Reader::next_line`] may be called again after it has returned `None`.
    pub fn open(path: &Path, follow: bool) -> io::Result<Self> {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let (queue, done, warnings, line) = Default::default();
        let path = path.into();
        let mut reader = Self { path, follow, queue, done, warnings, line, line_is_partial: false };
        reader.warnings = reader.find_parts()?;
        Ok(reader)
    }

    /// Whether there is any file to read.
    pub fn exists(&self) -> bool {
        !self.queue.is_empty()
    }

    /// `None` at the present end of the log.
    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        if let Some(warning) = self.warnings.pop() {
            return Ok(Some(Line::Skipped(warning)));
        }
        while self.read_line()? {
            let line = self.line.trim_ascii();
            let Ok(record) = serde_json::from_slice(line) else {
                // A later version may give a field of a new event another shape.
                if serde_json::from_slice::<Kind>(line).is_ok_and(|kind| !kind.is_known()) {
                    continue;
                }
                let place =
                    |Part { path, number, .. }: &Part| format!("{}:{number}", path.display());
                let place = self.queue.front().map(place).unwrap_or_default();
                return Ok(Some(Line::Skipped(format!("{place}: skipped a torn line"))));
            };
            return Ok(Some(Line::Record(record, String::from_utf8_lossy(self.line.trim_ascii()))));
        }
        Ok(None)
    }

    fn read_line(&mut self) -> io::Result<bool> {
        if !std::mem::take(&mut self.line_is_partial) {
            self.line.clear();
        }
        loop {
            if self.queue.is_empty() && self.follow {
                self.find_parts()?;
            }
            let Some(part) = self.queue.front_mut() else { return Ok(false) };
            let lines = match &mut part.lines {
                Some(lines) => lines,
                unopened => match open(&part.path)? {
                    Some(file) => unopened.insert(BufReader::new(file)),
                    None => {
                        self.queue.pop_front();
                        continue;
                    }
                },
            };
            lines.read_until(b'\n', &mut self.line)?;
            if !self.line.ends_with(b"\n") && self.follow {
                let found = lines.get_ref().metadata()?;
                if self.path.metadata().is_ok_and(|live| live.ino() == found.ino()) {
                    // logrotate's copytruncate empties the file in place.
                    if found.len() < lines.stream_position()? {
                        lines.rewind()?;
                        (part.number, self.line) = (0, Vec::new());
                    }
                    self.line_is_partial = true;
                    return Ok(false);
                }
                // It may have grown between the last read and its rotation.
                lines.read_until(b'\n', &mut self.line)?;
            }
            if self.line.is_empty() {
                self.done.push(mark(lines.get_ref())?);
                self.queue.pop_front();
                continue;
            }
            part.number += 1;
            if !self.line.trim_ascii().is_empty() {
                return Ok(true);
            }
            self.line.clear();
        }
    }

    /// Queues the files not yet read, and returns a warning for each that can't be.
    fn find_parts(&mut self) -> io::Result<Vec<String>> {
        // Opened before the listing, so that a rotation in between can't hide it.
        let live = open(&self.path)?;
        let live_inode = live.as_ref().map(File::metadata).transpose()?.map(|found| found.ino());
        let (mut rotated, mut warnings) = (Vec::new(), Vec::new());
        for (path, suffix) in rotated_files(&self.path) {
            if COMPRESSED.iter().any(|ending| suffix.ends_with(ending)) {
                warnings.push(format!("{}: skipped a compressed file", path.display()));
            } else if let Some(mark) = open(&path)?.as_ref().map(mark).transpose()?
                && Some(mark.1) != live_inode
                && !self.done.contains(&mark)
            {
                rotated.push((mark.0, path));
            }
        }
        rotated.sort_unstable();
        let rotated = rotated.into_iter().map(|(_, path)| (path, None));
        let live = live.map(|file| (self.path.clone(), Some(BufReader::new(file))));
        self.queue.extend(rotated.chain(live).map(|(path, lines)| Part { path, lines, number: 0 }));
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
