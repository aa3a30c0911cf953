//! Tells by one `stat` whether a file or a folder has changed, and how long ago.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

/// Two changes within this many microseconds may give a file the same time: on most file systems,
/// and on those that keep only whole seconds.
const FINE_TICK: u64 = 20_000;
const COARSE_TICK: u64 = 2_000_000;

/// What a path is at one moment.
#[derive(Default, PartialEq)]
pub enum Stamp {
    /// Not looked at yet, or changed so lately that a further change might not show.
    #[default]
    Unsettled,
    Missing,
    /// Its inode, and the time of its last change in microseconds.
    Settled(u64, u64),
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let Ok(found) = path.metadata() else { return Self::Missing };
        let (seconds, nanoseconds) = (found.ctime() as u64, found.ctime_nsec() as u64);
        let changed = seconds.saturating_mul(1_000_000).saturating_add(nanoseconds / 1000);
        let tick = if nanoseconds == 0 { COARSE_TICK } else { FINE_TICK };
        if super::now().abs_diff(changed) < tick {
            return Self::Unsettled;
        }
        Self::Settled(found.ino(), changed)
    }

    /// Looks at `path` again. Returns whether it may have changed since this stamp was taken.
    pub fn renew(&mut self, path: &Path) -> bool {
        let before = std::mem::replace(self, Self::of(path));
        before == Self::Unsettled || before != *self
    }
}

/// Whether `path` exists, and was last modified longer than `age` ago.
pub fn is_older(path: &Path, age: Duration) -> bool {
    let modified = path.metadata().and_then(|found| found.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
}
