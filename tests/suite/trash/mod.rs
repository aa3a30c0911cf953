//! `forge-bash trash`.

mod across;
mod agent;
mod keeping;
mod moving;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use crate::support::{BINARY, Ended, Scratch, finish};

/// Runs `forge-bash trash` in the project.
fn trash(scratch: &Scratch, args: &[impl AsRef<OsStr>]) -> Ended {
    finish(scratch.command(&["trash"]).args(args), "")
}

/// The same, where it must succeed. Returns stdout.
#[track_caller]
fn trash_ok(scratch: &Scratch, args: &[impl AsRef<OsStr>]) -> String {
    let ended = trash(scratch, args);
    assert_eq!(ended.code, 0, "{ended:?}");
    ended.stdout
}

/// Runs `forge-bash trash` as a user whom file modes bind, and who owns `folders`.
fn trash_unprivileged(scratch: &Scratch, folders: &[&Path], args: &[impl AsRef<OsStr>]) -> Ended {
    const NOBODY: u32 = 65534;
    if !rustix::process::geteuid().is_root() {
        return trash(scratch, args);
    }
    for root in folders.iter().copied().chain([scratch.path("").as_path()]) {
        for path in walk(root) {
            lchown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }
    // The build folder may be closed to that user. `cp` makes the copy because a file that this
    // process had open for writing can stay open in another test's fork, and then can't be run.
    let binary = scratch.path("forge-bash");
    assert!(std::process::Command::new("cp").arg(BINARY).arg(&binary).status().unwrap().success());
    let mut command = std::process::Command::new(binary);
    command.arg("trash").args(args).current_dir(scratch.path("project"));
    finish(command.env_clear().env("HOME", scratch.path("home")).uid(NOBODY).gid(NOBODY), "")
}

/// The items in the trash under `root`, oldest first for one name.
fn stored(root: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(root.join(".trash")).unwrap().map(|file| file.unwrap().path());
    let own = |path: &PathBuf| path.ends_with(".gitignore") || path.ends_with(".origins");
    let mut items: Vec<_> = files.filter(|path| !own(path)).collect();
    items.sort();
    items
}

fn walk(root: &Path) -> Vec<PathBuf> {
    let mut paths = vec![root.to_owned()];
    if root.symlink_metadata().unwrap().is_dir() {
        paths.extend(fs::read_dir(root).unwrap().flat_map(|file| walk(&file.unwrap().path())));
    }
    paths
}

/// Each path's mode, time, count of hard links, and bytes or link target.
fn snapshot(root: &Path) -> BTreeMap<PathBuf, (u32, i64, u64, Vec<u8>)> {
    let describe = |path: PathBuf| {
        let found = path.symlink_metadata().unwrap();
        let content = match fs::read_link(&path) {
            Ok(target) => target.as_os_str().as_bytes().to_vec(),
            Err(_) if found.is_file() => fs::read(&path).unwrap(),
            Err(_) => Vec::new(),
        };
        let links = if found.is_dir() { 0 } else { found.nlink() };
        let relative = path.strip_prefix(root).unwrap().to_owned();
        (relative, (found.mode(), found.mtime_nsec(), links, content))
    };
    walk(root).into_iter().map(describe).collect()
}

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Makes a folder with a bit of everything in it.
fn make_build(root: &Path) {
    fs::create_dir_all(root.join("deep/empty")).unwrap();
    fs::write(root.join("tool"), b"\x7fELF\0\xff").unwrap();
    fs::write(root.join("deep/secret"), "key").unwrap();
    fs::hard_link(root.join("tool"), root.join("deep/twin")).unwrap();
    symlink("deep/secret", root.join("link")).unwrap();
    symlink("nowhere", root.join("dangling")).unwrap();
    for (name, mode) in [("tool", 0o755), ("deep/secret", 0o400), ("deep", 0o750)] {
        set_mode(root.join(name), mode);
    }
}
