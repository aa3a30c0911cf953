//! Settles the directory that a one-shot command runs in.

use std::env;
use std::path::{Path, PathBuf};

pub struct Directories {
    /// Where forge-bash was started.
    start: PathBuf,
}

impl Directories {
    pub fn current() -> Self {
        let inherited = || env::var_os("PWD").map(PathBuf::from).filter(|pwd| pwd.is_absolute());
        let start = env::current_dir().ok().or_else(inherited);
        Self { start: start.unwrap_or("/(deleted)".into()) }
    }

    /// The absolute directory for a call's `cwd`, and a note if it is not the one expected.
    pub fn resolve(&self, cwd: Option<&Path>) -> Result<(PathBuf, Option<String>), String> {
        let Some(cwd) = cwd.filter(|cwd| !cwd.as_os_str().is_empty()) else {
            return Ok(self.default());
        };
        let path = match (cwd.strip_prefix("~"), env::home_dir()) {
            (Ok(below), Some(home)) => home.join(below),
            _ => self.default().0.join(cwd),
        };
        // Links are resolved so that the check sees the place where the command really runs.
        match path.canonicalize() {
            Ok(path) if path.is_dir() => Ok((path, None)),
            Ok(_) => Err(format!("cwd {} is not a directory", path.display())),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                Err(format!("cwd {} does not exist", path.display()))
            }
            Err(error) => Err(format!("cwd {}: {error}", path.display())),
        }
    }

    /// A command meant for a deleted directory still runs in it, where relative paths find nothing.
    /// Anywhere else they would find the wrong files.
    fn default(&self) -> (PathBuf, Option<String>) {
        if self.start.is_dir() {
            return (self.start.clone(), None);
        }
        let (path, fate) = match env::current_dir() {
            Ok(moved) => (moved.clone(), format!("was moved to {}", moved.display())),
            Err(_) => (self.start.clone(), "was deleted; give cwd to work in another".into()),
        };
        (path, Some(format!("[warning: the working directory {} {fate}]", self.start.display())))
    }
}
