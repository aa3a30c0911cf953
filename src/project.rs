//! Which project a directory belongs to, and which folders are for temporary files.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The root of the git work tree around the absolute path `directory`, if there is one.
pub fn work_tree(directory: &Path) -> Option<&Path> {
    // In a linked work tree or a submodule, `.git` is a file.
    directory.ancestors().find(|folder| folder.join(".git").exists())
}

/// The project's root: that of the work tree around `directory`, or else `directory` itself.
pub fn root(directory: &Path) -> &Path {
    work_tree(directory).unwrap_or(directory)
}

/// The git directory that all work trees of a repository share, given the root of one of them.
pub fn common_git_directory(work_tree: &Path) -> Option<PathBuf> {
    let dot_git = work_tree.join(".git");
    let own = path_in(&dot_git, "gitdir: ").unwrap_or(dot_git);
    let common = path_in(&own.join("commondir"), "").unwrap_or(own);
    common.canonicalize().ok().filter(|common| common.join("HEAD").exists())
}

/// The path that follows `prefix` in one of git's files. It starts at the file's own folder.
fn path_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read(file).ok()?;
    let path = text.strip_prefix(prefix.as_bytes())?.trim_ascii_end();
    Some(file.parent()?.join(OsStr::from_bytes(path)))
}

/// Those of `$TMPDIR`, `/tmp` and `/var/tmp` that exist, in that order, with symlinks resolved.
pub fn temp_folders() -> Vec<PathBuf> {
    let named = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
    let absolute = named.iter().filter(|folder| folder.is_absolute());
    let found = absolute.filter_map(|folder| folder.canonicalize().ok());
    // With `TMPDIR=/`, every file would count as temporary.
    found.filter(|folder| folder.parent().is_some()).collect()
}

/// The innermost of `temp_folders` that the absolute `path` lies in. None lies in itself.
pub fn temp_folder_around<'a>(path: &'a Path, temp_folders: &[PathBuf]) -> Option<&'a Path> {
    path.ancestors().skip(1).find(|folder| temp_folders.iter().any(|temp| temp == folder))
}
