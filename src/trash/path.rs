//! Where a path really is.

use std::io;
use std::path::{Component, Path, PathBuf};

/// What the absolute `path` names, following every symlink but a final one.
///
/// `link/` names the link too: completion adds that slash, and the target must stay.
pub fn locate(path: &Path) -> io::Result<PathBuf> {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
        return path.canonicalize();
    };
    let path = parent.canonicalize()?.join(name);
    // On a file system that ignores letter case, this also gives the true spelling.
    if path.symlink_metadata()?.is_symlink() { Ok(path) } else { path.canonicalize() }
}

/// Like [`locate`], for a path of which any part may be missing.
pub fn locate_vacant(path: &Path) -> PathBuf {
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
        return path.to_owned();
    };
    let mut located = resolve(parent);
    if last == Component::ParentDir {
        located.pop();
    } else {
        located.push(last);
    }
    located
}

/// Like [`locate_vacant`], but follows a final symlink too.
pub fn resolve(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| locate_vacant(path))
}
