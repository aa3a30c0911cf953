//! Which project a directory belongs to.

use std::path::Path;

/// The root of the git work tree around the absolute path `directory`, if there is one.
pub fn work_tree(directory: &Path) -> Option<&Path> {
    // In a linked work tree or a submodule, `.git` is a file.
    directory.ancestors().find(|folder| folder.join(".git").exists())
}

/// The project's root: that of the work tree around `directory`, or else `directory` itself.
pub fn root(directory: &Path) -> &Path {
    work_tree(directory).unwrap_or(directory)
}
