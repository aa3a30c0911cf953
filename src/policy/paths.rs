//! Where forge-bash's own files are by default, and how a path in a setting is read.

use std::path::{Path, PathBuf};

pub fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| "/".into())
}

/// An XDG base directory. A relative one would be found from the working directory, so it is ignored.
pub fn base_directory(variable: &str, default: &str) -> PathBuf {
    let set = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    set.unwrap_or_else(|| Path::new("/").join(home()).join(default))
}

/// Where the user's policy is.
pub fn user_path(named: Option<&Path>) -> PathBuf {
    let default = || base_directory("XDG_CONFIG_HOME", ".config").join("forge-bash/policy.yaml");
    named.map_or_else(default, |path| located(path, Path::new("")))
}

/// `path` from `folder`, with a leading `~` expanded: client configs aren't read by a shell.
pub fn located(path: &Path, folder: &Path) -> PathBuf {
    let path = path.strip_prefix("~").map_or_else(|_| folder.join(path), |rest| home().join(rest));
    std::path::absolute(&path).unwrap_or(path)
}
