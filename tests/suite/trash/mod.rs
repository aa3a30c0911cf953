//! `forge-bash trash`.

mod across;
mod agent;
mod as_rm;
mod keeping;
mod mounts;
mod moving;
mod places;
mod resend;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{BINARY, Ended, Scratch, finish};

/// The trash in the data home, from the scratch folder.
const USUAL: &str = "home/.local/share/forge-bash/trash";

/// The command that a refusal ends with.
fn offered(refusal: &str) -> Option<&str> {
    refusal.split_once("\n  resend: ").map(|(_, command)| command)
}

/// `program` in the project, with forge-bash on its PATH.
///
/// The scratch folder is its `TMPDIR`. It lies in a real temp folder, whose trash would otherwise
/// get what is outside the project, and be emptied by `--purge --all`.
fn sandboxed(scratch: &Scratch, program: impl AsRef<OsStr>) -> Command {
    let mut path = Path::new(BINARY).parent().unwrap().as_os_str().to_owned();
    path.push(":");
    path.push(std::env::var_os("PATH").unwrap());
    let mut command = Command::new(program);
    command.current_dir(scratch.path("project")).env_clear().env("PATH", path);
    command.env("HOME", scratch.path("home")).env("TMPDIR", scratch.path(""));
    command.env("XDG_DATA_HOME", scratch.path("home/.local/share"));
    command
}

fn trash_command(scratch: &Scratch, args: &[impl AsRef<OsStr>]) -> Command {
    let mut command = sandboxed(scratch, BINARY);
    command.arg("trash").args(args);
    command
}

/// Runs a script in the project. It must succeed. Returns stdout.
#[track_caller]
fn script_ok(scratch: &Scratch, script: &str) -> String {
    succeeded(finish(sandboxed(scratch, "bash").args(["-ec", script]), ""))
}

/// Runs `forge-bash trash` in the project.
fn trash(scratch: &Scratch, args: &[impl AsRef<OsStr>]) -> Ended {
    finish(&mut trash_command(scratch, args), "")
}

/// The same, where it must succeed. Returns stdout.
#[track_caller]
fn trash_ok(scratch: &Scratch, args: &[impl AsRef<OsStr>]) -> String {
    succeeded(trash(scratch, args))
}

#[track_caller]
fn succeeded(ended: Ended) -> String {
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
    assert!(Command::new("cp").arg(BINARY).arg(&binary).status().unwrap().success());
    finish(sandboxed(scratch, binary).arg("trash").args(args).uid(NOBODY).gid(NOBODY), "")
}

/// The name of this user's trash in a temp folder or a git directory.
fn private_name() -> String {
    format!(".forge-bash-trash-{}", rustix::process::geteuid().as_raw())
}

/// The items in a trash folder, oldest first for one name.
fn stored(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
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
