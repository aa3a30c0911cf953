//! What is never trashed, as far as the arguments alone can tell.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::places::{DATA_HOME, IN_DATA_HOME, IN_PROJECT};
use crate::policy::is_system_root;
use crate::project::temp_folder_around;

/// The system needs these as it does its roots. A `$TMPDIR` is no such folder: a script may have made it.
const SHARED_TEMP_FOLDERS: &[&str] = &["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"];

const RM_LETTERS: &str = "dfiIrRvx";
const RM_OPTIONS: &[&str] = &[
    "dir",
    "force",
    "help",
    "interactive",
    "no-preserve-root",
    "one-file-system",
    "preserve-root",
    "recursive",
    "verbose",
    "version",
];

/// Why `trash` would refuse `path`, as words to follow "it". All the paths are absolute, with no
/// `..` in them, and `temp_folders` are those of [`crate::project::temp_folders`].
///
/// It reads no disk, so it can't know of a mount point or of a trash folder in an unusual place.
pub fn refusal(
    path: &Path,
    cwd: &Path,
    home: &Path,
    temp_folders: &[PathBuf],
) -> Option<&'static str> {
    // A script may clear away the scratch folder that it stands in.
    let takes_cwd = cwd.starts_with(path) && temp_folder_around(path, temp_folders).is_none();
    if path == home {
        Some("is the home folder")
    } else if is_system_root(path) || SHARED_TEMP_FOLDERS.iter().any(|temp| path == *temp) {
        Some("is a system root")
    } else if takes_cwd && path == cwd {
        Some("is the working directory")
    } else if takes_cwd {
        Some("holds the working directory")
    } else if home.starts_with(path) {
        Some("holds the home folder")
    } else if path.ends_with(IN_PROJECT) && path.parent().is_some_and(|at| cwd.starts_with(at)) {
        Some("is a trash folder")
    } else if home.join(DATA_HOME).join(IN_DATA_HOME).starts_with(path) {
        Some("holds the trash")
    } else {
        None
    }
}

/// Whether an operand, as it is written, ends in `.` or `..`. Like rm, `trash` refuses those.
pub fn ends_in_dots(operand: &Path) -> bool {
    // `Path::components` would drop a final `.`.
    let mut names = operand.as_os_str().as_bytes().split(|&byte| byte == b'/');
    matches!(names.rfind(|name| !name.is_empty()), Some(b"." | b".."))
}

/// Whether a word before any `--` is an option that `trash` doesn't have in common with rm.
pub fn is_foreign_option(word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(long) => !RM_OPTIONS.contains(&long.split_once('=').map_or(long, |(name, _)| name)),
        None => {
            word.strip_prefix('-').is_some_and(|rest| rest.contains(|c| !RM_LETTERS.contains(c)))
        }
    }
}

// Real system roots are never given to the binary, in case the refusal is broken.
#[cfg(test)]
mod tests {
    use super::*;

    fn refused_from(cwd: &str, path: &str) -> Option<&'static str> {
        let temp_folders = ["/tmp".into(), "/var/tmp".into()];
        refusal(Path::new(path), Path::new(cwd), Path::new("/data/homes/me"), &temp_folders)
    }

    fn refused(path: &str) -> Option<&'static str> {
        refused_from("/srv/app/src", path)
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
    fn the_home_folder_the_working_directory_the_trash_and_what_holds_them_are_refused() {
        assert_eq!(refused("/data/homes/me/"), Some("is the home folder"));
        assert_eq!(refused("/data/homes"), Some("holds the home folder"));
        assert_eq!(refused("/srv/app/src"), Some("is the working directory"));
        assert_eq!(refused("/srv/app"), Some("holds the working directory"));
        assert_eq!(refused("/srv/app/.trash"), Some("is a trash folder"));
        assert_eq!(refused("/data/homes/me/.local/share"), Some("holds the trash"));
    }

    #[test]
    fn a_working_directory_may_go_if_it_lies_in_a_temp_folder() {
        assert_eq!(refused_from("/tmp/job", "/tmp/job"), None);
        assert_eq!(refused_from("/var/tmp/job/src", "/var/tmp/job"), None);
        assert_eq!(refused_from("/var/tmp/job", "/var/tmp"), Some("is a system root"));
    }

    #[test]
    fn paths_below_and_beside_them_may_go() {
        let paths = "/tmp/job /etc/app.conf /usr/local/app /etcetera /srv/ap /data/homes/me/.cache";
        for path in paths.split(' ') {
            assert_eq!(refused(path), None, "{path}");
        }
    }

    #[test]
    fn an_option_is_foreign_unless_both_rm_and_the_trash_have_it() {
        for word in ["-P", "-rfW", "--rec", "--purge", "--policy=a"] {
            assert!(is_foreign_option(word), "{word}");
        }
        for word in ["a", "-", "-rfv", "--force", "--interactive=never"] {
            assert!(!is_foreign_option(word), "{word}");
        }
    }

    #[test]
    fn only_a_whole_last_name_counts_as_dots() {
        for operand in [".", "./", "..", "d/.", "d/e/..//"] {
            assert!(ends_in_dots(Path::new(operand)), "{operand}");
        }
        for operand in ["", "...", "./d", "../d/", "d."] {
            assert!(!ends_in_dots(Path::new(operand)), "{operand}");
        }
    }
}
