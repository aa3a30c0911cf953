//! Where forge-bash's own files are by default, and how a path in a setting is read.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// In a process that judges for a server: that server's [`variables`]. Its own are a script's, which
/// may have any `HOME`.
static ADOPTED: OnceLock<BTreeMap<String, OsString>> = OnceLock::new();

/// The variables on which a policy's meaning depends.
pub fn variables() -> BTreeMap<String, OsString> {
    let names = ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "TMPDIR"];
    let set = names.into_iter().filter_map(|name| Some((name.into(), variable(name)?)));
    set.chain([("HOME".into(), home().into())]).collect()
}

pub(super) fn adopt(variables: BTreeMap<String, OsString>) {
    ADOPTED.get_or_init(|| variables);
}

pub(super) fn variable(name: &str) -> Option<OsString> {
    match ADOPTED.get() {
        Some(adopted) => adopted.get(name).cloned(),
        None => std::env::var_os(name),
    }
}

pub fn home() -> PathBuf {
    let set = variable("HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    set.or_else(std::env::home_dir).unwrap_or_else(|| "/".into())
}

/// An XDG base directory. A relative one would be found from the working directory, so it is ignored.
pub fn base_directory(name: &str, default: &str) -> PathBuf {
    let set = variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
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
