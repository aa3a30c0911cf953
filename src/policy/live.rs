//! A policy that follows edits to its files.
//!
//! The files are read again before each command. That takes microseconds and, unlike a watcher or
//! a timestamp, can't be late or miss an edit.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::load::{Loaded, Places, Reading, read};
use super::{LoadError, Policy};

pub struct Live(Mutex<Latest>);

struct Latest {
    places: Places,
    /// The last one that loaded.
    policy: Arc<Policy>,
    /// Of the last attempt, good or not.
    readings: Vec<Reading>,
}

/// A change to the policy's files. Each is reported to one caller.
pub struct Reload {
    pub path: PathBuf,
    /// Why the files were rejected, leaving the last good policy in force.
    pub error: Option<String>,
}

impl Live {
    pub fn load(path: Option<&Path>) -> Result<Self, LoadError> {
        let mut places = Places::new(path);
        let Loaded { policy, readings } = places.load();
        let policy = Arc::new(policy?);
        places.keep(&policy);
        Ok(Self(Mutex::new(Latest { places, policy, readings })))
    }

    /// The policy for the next command.
    pub fn current(&self) -> (Arc<Policy>, Option<Reload>) {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let changed = latest.readings.iter().find(|reading| has_changed(reading));
        let reload = changed
            .map(|(path, _)| path.clone())
            .map(|path| Reload { path, error: latest.reload().err() });
        (latest.policy.clone(), reload)
    }
}

impl Latest {
    fn reload(&mut self) -> Result<(), String> {
        let Loaded { policy, readings } = self.places.load();
        self.readings = readings;
        self.policy = Arc::new(policy.map_err(|error| error.to_string())?);
        self.places.keep(&self.policy);
        Ok(())
    }
}

pub(super) fn has_changed((path, before): &Reading) -> bool {
    let now = match path.metadata() {
        // A pipe, as from `--policy <(…)`, can be read only once.
        Ok(file) if !file.is_file() && !file.is_dir() => return false,
        Ok(_) => read(path),
        Err(error) => Err(error),
    };
    now.map_err(|error| error.kind()) != *before
}
