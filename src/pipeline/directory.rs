//! Settles the directory that a command runs in.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io};

const STARTED_IN_ROOT: &str = "[warning: the server was started in /, so that is where commands \
    run. Give cwd, or ask the user to set --directory in the server's config]";

#[derive(Clone)]
pub struct Directories {
    /// The default directory.
    start: PathBuf,
    /// It is a setting, and not this process's own directory.
    is_chosen: bool,
    has_warned: Arc<AtomicBool>,
}

impl Directories {
    /// The default is where forge-bash was started.
    pub fn current() -> Self {
        let inherited = || env::var_os("PWD").map(PathBuf::from).filter(|pwd| pwd.is_absolute());
        let start = env::current_dir().ok().or_else(inherited).unwrap_or("/(deleted)".into());
        Self { start, is_chosen: false, has_warned: Arc::default() }
    }

    /// The default is `directory`.
    pub fn at(directory: &Path) -> anyhow::Result<Self> {
        let start = existing(&located(directory, Path::new(""))).map_err(anyhow::Error::msg)?;
        Ok(Self { start, is_chosen: true, has_warned: Arc::default() })
    }

    /// The default directory, as an absolute path.
    pub fn start(&self) -> &Path {
        &self.start
    }

    /// Some clients start their servers in `/`, where nobody means to work. Says so once.
    pub fn warning(&self) -> Option<String> {
        let is_astray = !self.is_chosen && self.start() == Path::new("/");
        let is_due = is_astray && !self.has_warned.swap(true, Ordering::Relaxed);
        is_due.then(|| STARTED_IN_ROOT.into())
    }

    /// The absolute directory for a call's `cwd`, and a note if it is not the one expected.
    pub fn resolve(&self, cwd: Option<&Path>) -> Result<(PathBuf, Option<String>), String> {
        let Some(cwd) = cwd.filter(|cwd| !cwd.as_os_str().is_empty()) else {
            return self.default();
        };
        let base = self.default().map_or_else(|_| self.start.clone(), |(base, _)| base);
        let path = existing(&located(cwd, &base)).map_err(|cause| format!("cwd {cause}"))?;
        Ok((path, None))
    }

    /// A command meant for a deleted directory runs in it, where relative paths find nothing, or
    /// not at all. Anywhere else they would find the wrong files.
    fn default(&self) -> Result<(PathBuf, Option<String>), String> {
        if self.start.is_dir() {
            return Ok((self.start.clone(), None));
        }
        let start = self.start.display();
        if self.is_chosen {
            return Err(format!("the default directory {start} is gone; give cwd"));
        }
        let (path, fate) = match env::current_dir() {
            Ok(moved) => (moved.clone(), format!("was moved to {}", moved.display())),
            Err(_) => (self.start.clone(), "was deleted; give cwd to work in another".into()),
        };
        Ok((path, Some(format!("[warning: the working directory {start} {fate}]"))))
    }
}

fn located(path: &Path, folder: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(below), Some(home)) => home.join(below),
        _ => folder.join(path),
    }
}

/// Links are resolved so that the check sees the place where the command really runs.
fn existing(directory: &Path) -> Result<PathBuf, String> {
    match directory.canonicalize() {
        Ok(path) if path.is_dir() => Ok(path),
        Ok(_) => Err(format!("{} is not a directory", directory.display())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(format!("{} does not exist", directory.display()))
        }
        Err(error) => Err(format!("{}: {error}", directory.display())),
    }
}
