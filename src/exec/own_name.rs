//! Lets commands find `forge-bash` by its bare name, through a private folder with a link to it.
//!
//! The binary's own folder won't do: on `PATH` it would expose whatever else lies there.

use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::{env, io};

use super::Variables;
use super::shell::is_runnable;
use crate::home;
use crate::own_binary::{self, NAME};

/// For a client that passes no `PATH`: setting one turns off the default that bash has.
pub const DEFAULT_PATH: &str = "/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin";

/// The `PATH` of `variables` without what `uvx` added, and with the folder at its end unless it has
/// a `forge-bash` already. `None` if the link can't be made, which is no reason to refuse commands.
pub fn extended_path(variables: &Variables) -> Option<OsString> {
    let path = variables.get(OsStr::new("PATH")).filter(|path| !path.is_empty());
    let path = path.map_or(OsStr::new(DEFAULT_PATH), OsString::as_os_str);
    let mut folders: Vec<_> = env::split_paths(path).collect();
    if let Some(added) = own_binary::launcher_folder() {
        folders.retain(|folder| !folder.canonicalize().is_ok_and(|folder| folder == added));
    }
    if !folders.iter().any(|folder| folder.is_absolute() && is_runnable(&folder.join(NAME))) {
        folders.push(linked_folder().ok()?);
    }
    env::join_paths(folders).ok()
}

/// Each installed binary has a folder of its own, so that two never change each other's link.
fn linked_folder() -> io::Result<PathBuf> {
    let binary = own_binary::lasting_or_present_path()?;
    let name = format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(&binary));
    let folder = home::state().join("bin").join(name);
    own_binary::link_in(&folder, &binary)?;
    Ok(folder)
}
