//! The format of a `.trash` folder.
//!
//! ```text
//! .trash/.gitignore                               *
//! .trash/.origins/20260301T091500.000001Z.json    {"v":1,"origin":"src/old.rs"}
//! .trash/old.rs.20260301T091500.000001Z
//! ```
//!
//! A record is written before its item arrives and removed after it has left, so an item is never
//! without one. Creating the record claims the timestamp, which keeps names unique.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, NaiveDateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::{relocate, shown};

const NAME: &str = ".trash";
const RECORDS: &str = ".origins";
const VERSION: u32 = 1;
const STAMP: &str = "%Y%m%dT%H%M%S%.6fZ";
/// How much of a name is kept, leaving room for the stamp within the usual 255 bytes.
const NAME_BYTES: usize = 200;

#[derive(Serialize, Deserialize)]
struct Record {
    v: u32,
    /// Relative to the folder that holds the trash if it is inside, so that a project can move.
    origin: Spelling,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Text(String),
    Bytes(Vec<u8>),
}

/// A `.trash` folder, which need not exist yet.
#[derive(Clone)]
pub struct Folder {
    root: PathBuf,
    path: PathBuf,
}

/// One trashed file, folder or link.
#[derive(Clone)]
pub struct Entry {
    pub origin: PathBuf,
    pub stored: PathBuf,
    pub trashed: DateTime<Utc>,
    folder: Folder,
}

impl Folder {
    pub fn under(root: &Path) -> Self {
        Self { root: root.to_owned(), path: root.join(NAME) }
    }

    /// Whether forge-bash has used `path` as a trash folder.
    pub fn is_at(path: &Path) -> bool {
        path.ends_with(NAME) && path.join(RECORDS).is_dir()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it exists and belongs to this user.
    pub fn is_ours(&self) -> bool {
        let user = rustix::process::geteuid().as_raw();
        self.path.symlink_metadata().is_ok_and(|found| found.is_dir() && found.uid() == user)
    }

    /// Moves in what is at the absolute path `origin`, and says where it now is.
    pub fn put(&self, origin: &Path) -> Result<PathBuf> {
        let unusable = || format!("cannot use {} as the trash", shown(&self.path));
        self.create().with_context(unusable)?;
        let _lock = self.lock(File::lock_shared);
        let entry = self.claim(origin).with_context(unusable)?;
        let moved = relocate::relocate(origin, &entry.stored);
        entry.forget_if_gone();
        moved.map(|()| entry.stored)
    }

    /// The entries, newest first. `warn` hears of each record that can't be read.
    pub fn entries(&self, warn: impl FnMut(anyhow::Error)) -> Result<Vec<Entry>> {
        let mut entries = self.recorded(warn)?;
        entries.retain(Entry::is_stored);
        Ok(entries)
    }

    /// Deletes for good the entries trashed up to `cutoff` and what interrupted runs left behind,
    /// and returns those entries. Files that another tool put here stay.
    pub fn purge(
        &self,
        cutoff: DateTime<Utc>,
        mut warn: impl FnMut(anyhow::Error),
    ) -> Result<Vec<Entry>> {
        self.ensure_plain()?;
        let lock = self.lock(File::lock);
        let mut purged = Vec::new();
        for entry in self.recorded(&mut warn)? {
            if entry.trashed <= cutoff && entry.is_stored() {
                match relocate::discard(&entry.stored) {
                    Ok(()) => purged.push(entry.clone()),
                    Err(error) => {
                        warn(error.context(format!("cannot purge {}", shown(&entry.stored))))
                    }
                }
            }
            entry.forget_if_gone();
        }
        if lock.is_some() {
            relocate::sweep(&self.path)?;
        }
        Ok(purged)
    }

    fn records(&self) -> PathBuf {
        self.path.join(RECORDS)
    }

    /// A cloned repository could hold a symlink here, to send files elsewhere or have them purged.
    fn ensure_plain(&self) -> Result<()> {
        for path in [&self.path, &self.records()] {
            let plain = path.symlink_metadata().map_or(true, |found| found.is_dir());
            ensure!(plain, "{} is a file or a symlink, not a folder; rename it", shown(path));
        }
        Ok(())
    }

    fn create(&self) -> Result<()> {
        self.ensure_plain()?;
        // Private, as a file may come from a folder that was.
        DirBuilder::new().recursive(true).mode(0o700).create(self.records())?;
        let ignore = self.path.join(".gitignore");
        if ignore.symlink_metadata().map_or(true, |found| found.is_file() && found.len() == 0) {
            fs::write(ignore, "*\n")?;
        }
        Ok(())
    }

    /// Keeps a purge from clearing away a move that is under way. `None` if there are no records.
    fn lock(&self, how: fn(&File) -> io::Result<()>) -> Option<File> {
        let records = File::open(self.records()).ok()?;
        // Some network file systems have no locks, and must have a trash all the same.
        let _ = how(&records);
        Some(records)
    }

    fn claim(&self, origin: &Path) -> Result<Entry> {
        let relative = origin.strip_prefix(&self.root).unwrap_or(origin);
        let spelling = match relative.to_str() {
            Some(text) => Spelling::Text(text.to_owned()),
            None => Spelling::Bytes(relative.as_os_str().as_bytes().to_vec()),
        };
        let record = serde_json::to_string(&Record { v: VERSION, origin: spelling })? + "\n";
        let mut time = Utc::now();
        loop {
            let entry = self.entry(origin.to_owned(), time);
            match File::create_new(entry.record()) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    time += TimeDelta::microseconds(1);
                }
                created => {
                    created?
                        .write_all(record.as_bytes())
                        .inspect_err(|_| entry.forget_if_gone())?;
                    return Ok(entry);
                }
            }
        }
    }

    fn entry(&self, origin: PathBuf, trashed: DateTime<Utc>) -> Entry {
        let name = origin.file_name().unwrap_or_default();
        let kept = match name.to_str() {
            Some(text) => (0..=NAME_BYTES).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0),
            None => name.len().min(NAME_BYTES),
        };
        let mut name = OsStr::from_bytes(&name.as_bytes()[..kept]).to_owned();
        name.push(format!(".{}", trashed.format(STAMP)));
        Entry { stored: self.path.join(name), origin, trashed, folder: self.clone() }
    }

    /// An entry for each record, whether or not its item is there.
    fn recorded(&self, mut warn: impl FnMut(anyhow::Error)) -> Result<Vec<Entry>> {
        self.ensure_plain()?;
        let files = match fs::read_dir(self.records()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.with_context(|| format!("cannot read {}", shown(&self.path)))?,
        };
        let mut entries = Vec::new();
        for file in files {
            let path = file?.path();
            match self.read(&path) {
                Ok(entry) => entries.extend(entry),
                Err(error) => warn(error.context(format!("skipped {}", shown(&path)))),
            }
        }
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.trashed));
        Ok(entries)
    }

    fn read(&self, record: &Path) -> Result<Option<Entry>> {
        let stamp = record.file_stem().and_then(OsStr::to_str).unwrap_or_default();
        let Ok(trashed) = NaiveDateTime::parse_from_str(stamp, STAMP) else { return Ok(None) };
        // An empty record has been claimed and not yet written, and so has no item.
        if !record.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
            return Ok(None);
        }
        let record: serde_json::Value = serde_json::from_slice(&fs::read(record)?)?;
        if record["v"] != VERSION {
            bail!("it has format {}, and this forge-bash reads format {VERSION}", record["v"]);
        }
        let origin = match Record::deserialize(record)?.origin {
            Spelling::Text(text) => OsString::from(text),
            Spelling::Bytes(bytes) => OsString::from_vec(bytes),
        };
        Ok(Some(self.entry(self.root.join(origin), trashed.and_utc())))
    }
}

impl Entry {
    /// Moves the item back, making the folders above it if they are gone.
    pub fn restore(&self) -> Result<()> {
        let _lock = self.folder.lock(File::lock_shared);
        let vacant = self.origin.symlink_metadata().is_err();
        ensure!(vacant, "{} already exists; move it away first", shown(&self.origin));
        if let Some(parent) = self.origin.parent() {
            fs::create_dir_all(parent).with_context(|| format!("cannot make {}", shown(parent)))?;
        }
        let moved = relocate::relocate(&self.stored, &self.origin);
        self.forget_if_gone();
        moved
    }

    fn record(&self) -> PathBuf {
        self.folder.records().join(format!("{}.json", self.trashed.format(STAMP)))
    }

    fn is_stored(&self) -> bool {
        !self.stored.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
    }

    fn forget_if_gone(&self) {
        if !self.is_stored() {
            // A record without an item is harmless, and the next purge tries again.
            let _ = fs::remove_file(self.record());
        }
    }
}
