//! The paths that a command is seen to write or remove, as its `start` record gives them.

use std::path::Path;

use serde::Serialize;

use crate::effects::{Effects, Invocation};
use crate::programs::{Access, Role, Use};
use crate::text::{PATH_MAX, Reach, Text};
use crate::work::{Budget, Limit};

const MAX_PATHS: usize = 100;
/// A loop can name a few paths very many times.
const MAX_WORK: usize = 256 << 10;

/// Streams, which hold nothing afterwards.
const DEVICES: [&str; 10] = [
    "/dev/null",
    "/dev/zero",
    "/dev/tty",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/fd",
    "/proc/self/fd",
    "/dev/tcp",
    "/dev/udp",
];

#[derive(Debug, Default, Serialize)]
pub struct Writes {
    /// Absolute, with `…` for a stretch that isn't known.
    writes: Vec<String>,
    /// There were too many to give them all.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    more_writes: bool,
    /// The folders that earlier steps of the command make.
    #[serde(skip)]
    made: Vec<String>,
}

impl Writes {
    pub fn of(effects: &Effects) -> Self {
        let (mut all, budget) = (Self::default(), Budget::of(MAX_WORK));
        let is_here = |it: &&Invocation| !it.route.remote && it.route.guessed_in.is_none();
        let mut invocations = effects.invocations.iter().filter(is_here);
        all.more_writes = invocations.try_for_each(|it| all.add(it, &budget)).is_err();
        all
    }

    fn add(&mut self, invocation: &Invocation, budget: &Budget) -> Result<(), Limit> {
        let makes_folders = invocation.program().is_some_and(|name| name == "mkdir");
        // The destinations that have turned out to be folders.
        let mut folders = Vec::new();
        for access in invocation.accesses.iter().filter(|access| is_change(access)) {
            for path in paths(access, invocation, budget)? {
                if access.role == Role::IfInFolder {
                    let folder = path.folder().normalized().to_string();
                    if !Path::new(&folder).is_dir() && !self.made.contains(&folder) {
                        continue;
                    }
                    folders.push(folder);
                }
                let path = path.to_string();
                if makes_folders {
                    self.made.push(path.clone());
                }
                if folders.contains(&path) || self.writes.contains(&path) {
                    continue;
                }
                if self.writes.len() == MAX_PATHS {
                    return Err(Limit::Expansion);
                }
                self.writes.push(path);
            }
        }
        Ok(())
    }
}

/// A folder that is copied into, or that `find` picks files from, isn't itself what changes.
fn is_change(access: &Access) -> bool {
    access.usage != Use::Read
        && access.role != Role::Holder
        && matches!(access.reach, Reach::Levels(_))
}

/// What `access` names on this machine, where at least the start of that is known.
fn paths(access: &Access, invocation: &Invocation, budget: &Budget) -> Result<Vec<Text>, Limit> {
    let mut paths = Vec::new();
    // To scp and rsync, `host:name` is on another machine.
    let is_remote = invocation.program().is_some_and(|name| name == "scp" || name == "rsync")
        && access.path.as_str().split('/').next().is_some_and(|first| first.contains(':'));
    for found in invocation.directories.resolve(&access.path, budget)? {
        let path = Path::new(found.path.as_str());
        let is_file = path.is_absolute() && !DEVICES.iter().any(|device| path.starts_with(device));
        if is_file && !is_remote && !found.if_empty && found.path.len() <= PATH_MAX {
            paths.push(found.path);
        }
    }
    Ok(paths)
}
