//! Finds the real program behind a stand-in.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::folder::Folder;
use crate::exec::{DEFAULT_PATH, is_runnable};

/// What `PATH` would have given without the stand-in.
///
/// Only later folders count, so that a wrapper in an earlier one can call the stand-in by its path.
/// A nested server's stand-in hands over to the outer server's, and never back.
pub fn real_program(own: &Folder, name: &OsStr) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders: Vec<PathBuf> = env::split_paths(&path).collect();
    let start = folders.iter().position(|folder| folder == own.path());
    let later = start.map_or(0..0, |start| start + 1..folders.len());
    let firsts = later.filter(|&at| !folders[..at].contains(&folders[at]));
    // An empty entry is the working directory.
    let mut programs = firsts.map(|at| Path::new(".").join(&folders[at]).join(name));
    let is_next = |program: &PathBuf| {
        let is_own_place = |(folder, _): (Folder, _)| Some(folder.path()) == program.parent();
        is_runnable(program) && Folder::of_stand_in(program).is_none_or(is_own_place)
    };
    programs.find(is_next).or_else(|| {
        // It was called by a path that a build has recorded, in place of the one on the server's PATH.
        let paths = own.servers_path().into_iter().chain([path.clone(), DEFAULT_PATH.into()]);
        paths.into_iter().find_map(|path| installed(&searched_folders(&path), name))
    })
}

pub fn is_on_path(own: &Folder) -> bool {
    env::var_os("PATH").is_some_and(|path| env::split_paths(&path).any(|it| it == own.path()))
}

/// The first program of this name in `folders` that is no stand-in.
pub fn installed(folders: &[PathBuf], name: &OsStr) -> Option<PathBuf> {
    let mut programs = folders.iter().map(|folder| folder.join(name));
    programs.find(|program| is_runnable(program) && Folder::of_stand_in(program).is_none())
}

/// WSL adds dozens of Windows folders to `PATH`, in which each lookup takes about a millisecond.
pub fn searched_folders(path: &OsStr) -> Vec<PathBuf> {
    let is_on_windows_drive = |folder: &Path| {
        let drive = folder.strip_prefix("/mnt").ok().and_then(|rest| rest.iter().next());
        drive.is_some_and(|drive| drive.len() == 1)
    };
    env::split_paths(path).filter(|it| it.is_absolute() && !is_on_windows_drive(it)).collect()
}
