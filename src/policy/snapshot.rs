//! A server's policy, in a form from which another process loads the same one.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::live::has_changed;
use super::load::{Places, Reading};
use super::{LoadError, Policy, user_path};
use crate::home;

/// Paths are `OsString`s here, which JSON can hold even if they aren't UTF-8.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    /// The server's values of the variables by which files are found.
    variables: BTreeMap<String, OsString>,
    /// The user's policy.
    path: OsString,
    /// Each path that the server tried, and what it read there.
    files: Vec<(OsString, Option<Vec<u8>>)>,
    /// One of them is a pipe or a descriptor, which only the server can read.
    is_fleeting: bool,
}

impl Snapshot {
    /// `policy` was loaded in this process, with `named` as the user's file.
    pub fn of(policy: &Policy, named: Option<&Path>) -> Self {
        let file = |(path, read): &Reading| (path.into(), read.clone().ok());
        Self {
            variables: home::variables(),
            path: user_path(named).into(),
            files: policy.readings.iter().map(file).collect(),
            is_fleeting: policy.is_fleeting(),
        }
    }

    /// The policy for judging `program`: as its files are now, or else as it last loaded in the server.
    /// From here on this process takes the server's home folder for its own.
    pub fn load(self, program: &str) -> Result<Policy, LoadError> {
        home::adopt(self.variables);
        let reading = |(path, bytes): (OsString, Option<Vec<u8>>)| {
            (PathBuf::from(path), bytes.ok_or(io::ErrorKind::NotFound))
        };
        let readings: Vec<Reading> = self.files.into_iter().map(reading).collect();
        let places = Places::as_found(self.path.into(), &readings);
        if !self.is_fleeting
            && readings.iter().any(has_changed)
            && let Ok(policy) = places.load().policy
        {
            return Ok(policy);
        }
        places.load_for(program, readings)
    }
}

impl Policy {
    /// Whether it came from a file that no other process finds, as with `--policy <(…)`.
    pub(crate) fn is_fleeting(&self) -> bool {
        let is_own = |path: &Path| path.starts_with("/dev/fd") || path.starts_with("/proc/self");
        self.files.iter().any(|path| is_own(path) || !path.is_file())
    }
}
