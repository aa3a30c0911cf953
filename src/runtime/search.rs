//! Finds the real program behind a stand-in.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::{env, process};

use super::folder::Folder;
use crate::variables::{DEFAULT_PATH, is_runnable};

const WRAPPER: &str = "WRAPPER";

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
    let mut programs: Vec<_> =
        firsts.map(|at| Path::new(".").join(&folders[at]).join(name)).collect();
    let caller = calling_wrapper(own);
    if let Some(at) = programs.iter().position(|program| Some(program) == caller.as_ref()) {
        programs.drain(..=at);
    }
    let is_next = |program: &PathBuf| {
        let is_own_place = |(folder, _): (Folder, _)| Some(folder.path()) == program.parent();
        is_runnable(program) && Folder::of_stand_in(program).is_none_or(is_own_place)
    };
    programs.into_iter().find(is_next).or_else(|| {
        // It was called by a path that a build has recorded, in place of the one on the server's PATH.
        let paths = own.servers_path().into_iter().chain([path.clone(), DEFAULT_PATH.into()]);
        paths.into_iter().find_map(|path| installed(&searched_folders(&path), name))
    })
}

/// The variable to give `program` if it is a script. That may be a wrapper which runs the first other
/// program of its name on `PATH`, and so the stand-in again, without end.
pub fn wrapper_mark(own: &Folder, program: &Path) -> Option<(String, OsString)> {
    let mut start = [0; 2];
    File::open(program).ok()?.read_exact(&mut start).ok()?;
    let mut mark = OsString::from(format!("{}:", process::id()));
    mark.push(program);
    (&start == b"#!").then(|| (own.variable(WRAPPER), mark))
}

/// The marked script, if it has started this process or become it.
fn calling_wrapper(own: &Folder) -> Option<PathBuf> {
    let mark = env::var(own.variable(WRAPPER)).ok()?;
    let (pid, program) = mark.split_once(':')?;
    [process::id(), parent_id()].contains(&pid.parse().ok()?).then(|| program.into())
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
