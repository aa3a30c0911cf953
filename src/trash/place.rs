//! Where a path really is, whether it may be trashed, and how it is shown.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

/// Folders that the system needs, by parent. `*` is every name.
const SYSTEM_ROOTS: &[(&str, &str)] = &[
    ("/", "bin boot dev etc home lib lib32 lib64 libx32 media mnt nix opt proc root run sbin"),
    ("/", "snap srv sys tmp usr var Applications Library System Users Volumes cores private"),
    ("/usr", "bin include lib lib32 lib64 libexec local sbin share"),
    ("/var", "lib"),
    ("/private", "etc tmp var"),
    ("/mnt", "c"),
    ("/home", "*"),
    ("/Users", "*"),
];

/// The absolute path of what `operand` names, following every symlink but a final one.
///
/// `link/` names the link too: completion adds that slash, and the target must stay.
pub fn locate(operand: &Path) -> io::Result<PathBuf> {
    let (Some(parent), Some(name)) = (operand.parent(), operand.file_name()) else {
        return operand.canonicalize();
    };
    let path = Path::new(".").join(parent).canonicalize()?.join(name);
    // On a file system that ignores letter case, this also gives the true spelling.
    if path.symlink_metadata()?.is_symlink() { Ok(path) } else { path.canonicalize() }
}

/// Like [`locate`], for an absolute path of which any part may be missing.
pub fn locate_vacant(path: &Path) -> PathBuf {
    let mut located = PathBuf::new();
    for component in path.components() {
        located = located.canonicalize().unwrap_or(located);
        if component == Component::ParentDir {
            located.pop();
        } else {
            located.push(component);
        }
    }
    located
}

/// Why the located `path` must stay, as words to follow "it".
pub fn refusal(path: &Path, cwd: &Path, homes: &[PathBuf]) -> Option<&'static str> {
    let is_listed = |&(parent, names): &(&str, &str)| {
        let is_name = |name| name == "*" || path.file_name().is_some_and(|own| own == name);
        path.parent() == Some(Path::new(parent)) && names.split(' ').any(is_name)
    };
    let reasons = [
        (homes.iter().any(|home| home == path), "is the home folder"),
        (path.parent().is_none() || SYSTEM_ROOTS.iter().any(is_listed), "is a system root"),
        (cwd == path, "is the working directory"),
        (cwd.starts_with(path), "holds the working directory"),
        (homes.iter().any(|home| home.starts_with(path)), "holds the home folder"),
    ];
    reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
}

/// `path` on one line and harmless to a terminal: as it is, or in bash's `$'…'` where it has
/// control characters or isn't UTF-8.
pub fn shown(path: &Path) -> String {
    match path.to_str() {
        Some("") => "''".to_owned(),
        Some(text) if !text.contains(char::is_control) => text.to_owned(),
        _ => format!("$'{}'", path.as_os_str().as_bytes().escape_ascii()),
    }
}

// Real system roots are never given to the binary, in case the refusal is broken.
#[cfg(test)]
mod tests {
    use super::*;

    fn refused(path: &str) -> Option<&'static str> {
        refusal(Path::new(path), Path::new("/srv/app/src"), &["/data/homes/me".into()])
    }

    #[test]
    fn system_roots_are_refused() {
        let roots = "/ /etc /usr /tmp /bin /usr/lib /usr/local /var/lib /mnt/c /home/other \
                     /Users/other /System /private/etc";
        for root in roots.split_whitespace() {
            assert_eq!(refused(root), Some("is a system root"), "{root}");
        }
    }

    #[test]
    fn what_holds_the_home_folder_or_the_working_directory_is_refused() {
        assert_eq!(refused("/data/homes"), Some("holds the home folder"));
        assert_eq!(refused("/srv/app"), Some("holds the working directory"));
    }

    #[test]
    fn paths_below_and_beside_them_may_go() {
        let paths = "/tmp/job /etc/app.conf /usr/local/app /etcetera /srv/ap /data/homes/me/.cache";
        for path in paths.split(' ') {
            assert_eq!(refused(path), None, "{path}");
        }
    }
}
