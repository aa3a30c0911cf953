//! Searches a tree for `.env` files. A folder is read again only if it has changed, because the search
//! comes before nearly every command.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use super::env_files::is_env_file;
use crate::os::stamp::Stamp;

/// A search ends with the folder in which it passes this many names.
const MOST_NAMES: usize = 10_000;

const SKIPPED_FOLDERS: [&str; 5] = ["node_modules", "target", "vendor", "venv", "__pycache__"];

#[derive(Default)]
pub struct Listings(HashMap<PathBuf, Listing>);

#[derive(Default)]
struct Listing {
    stamp: Stamp,
    names: usize,
    env_files: Vec<PathBuf>,
    subfolders: Vec<PathBuf>,
}

impl Listings {
    /// The `.env` files in `top` and up to `deepest` levels below it, the nearest first.
    pub fn search(&mut self, top: &Path, deepest: usize) -> Vec<PathBuf> {
        // Forgets the folders that are gone, once they are many.
        if self.0.len() > 2 * MOST_NAMES {
            self.0.clear();
        }
        let mut folders = VecDeque::from([(top.to_owned(), 0)]);
        let (mut files, mut names) = (Vec::new(), 0);
        while names < MOST_NAMES
            && let Some((folder, depth)) = folders.pop_front()
        {
            let listing = self.0.entry(folder.clone()).or_default();
            listing.update(&folder);
            names += listing.names;
            files.extend_from_slice(&listing.env_files);
            if depth < deepest {
                folders.extend(listing.subfolders.iter().map(|it| (it.clone(), depth + 1)));
            }
        }
        files
    }
}

impl Listing {
    fn update(&mut self, folder: &Path) {
        if !self.stamp.renew(folder) {
            return;
        }
        (self.names, self.env_files, self.subfolders) = Default::default();
        // The next search tries again.
        let Ok(entries) = fs::read_dir(folder) else { return self.stamp = Stamp::Unsettled };
        for entry in entries.flatten().take(MOST_NAMES) {
            self.names += 1;
            let name = entry.file_name();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.env_files.extend(is_env_file(name.as_ref()).then(|| entry.path()));
            } else if !is_skipped(&name.to_string_lossy()) {
                self.subfolders.push(entry.path());
            }
        }
    }
}

fn is_skipped(folder: &str) -> bool {
    SKIPPED_FOLDERS.contains(&folder) || (folder.starts_with('.') && folder != ".devcontainer")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_added_deep_in_a_known_tree_is_found_and_one_that_is_deleted_is_not() {
        let (top, mut listings) = (tempfile::tempdir().unwrap(), Listings::default());
        let file = top.path().join("a/b/.env");
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        let is_settled = |listing: &Listing| listing.stamp != Stamp::Unsettled;
        while listings.0.is_empty() || !listings.0.values().all(is_settled) {
            assert!(listings.search(top.path(), 2).is_empty());
        }

        fs::write(&file, "").unwrap();
        assert!(listings.search(top.path(), 1).is_empty());
        assert_eq!(listings.search(top.path(), 2), [file.as_path()]);
        fs::remove_file(&file).unwrap();
        assert!(listings.search(top.path(), 2).is_empty());
    }
}
