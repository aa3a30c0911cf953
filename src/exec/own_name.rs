//! Lets commands find `forge-bash` by its bare name, through a private folder with a link to it.
//!
//! The binary's own folder won't do: on `PATH` it would expose whatever else lies there.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::PathBuf;
use std::{env, io};

use super::Variables;
use super::shell::is_runnable;

const NAME: &str = "forge-bash";

/// For a client that passes no `PATH`: setting one turns off the default that bash has.
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin";

/// The `PATH` of `variables` with the folder at its end. `None` if it has a `forge-bash` already,
/// or if the link can't be made, which is no reason to refuse commands.
pub fn extended_path(variables: &Variables) -> Option<OsString> {
    let path = variables.get(OsStr::new("PATH")).filter(|path| !path.is_empty());
    let path = path.map_or(OsStr::new(DEFAULT_PATH), OsString::as_os_str);
    let mut folders: Vec<_> = env::split_paths(path).collect();
    if folders.iter().any(|folder| folder.is_absolute() && is_runnable(&folder.join(NAME))) {
        return None;
    }
    folders.push(linked_folder().ok()?);
    env::join_paths(folders).ok()
}

/// Each installed binary has a folder of its own, so that two never change each other's link.
fn linked_folder() -> io::Result<PathBuf> {
    let binary = env::current_exe()?;
    let name = format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(&binary));
    let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let state = state.or_else(|| Some(env::home_dir()?.join(".local/state")));
    let folder = state.ok_or(io::ErrorKind::NotFound)?.join("forge-bash/bin").join(name);
    let link = folder.join(NAME);
    if fs::symlink_metadata(&link).is_err() {
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        match symlink(&binary, &link) {
            // Another server was first.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            linked => linked?,
        }
    }
    Ok(folder)
}
