//! Keeps track of the `.env` files that commands may print, at the cost of a few `stat`s a call.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::dotenv;
use super::listings::Listings;
use crate::os::home;
use crate::os::stamp::Stamp;

/// In a file's name, these mark it as a template that is meant to be read.
const EXAMPLE_WORDS: [&str; 6] = ["example", "sample", "template", "tpl", "dist", "defaults"];

const LARGEST_FILE: u64 = 1 << 20;

/// This many of the folders that commands have used are looked at in each call.
const MOST_FOLDERS: usize = 8;

/// The search below a project's root goes this deep.
const DEEPEST: usize = 4;

/// After a search, the next waits this many times as long as it took, unless a text mentions `.env`.
const SEARCH_PAUSE_FACTOR: u32 = 200;

#[derive(Default)]
pub struct EnvFiles {
    root: Option<PathBuf>,
    /// `None` if the search is due.
    next_search: Option<Instant>,
    /// The latest first.
    folders: VecDeque<PathBuf>,
    listings: Listings,
    files: BTreeMap<PathBuf, EnvFile>,
}

#[derive(Default)]
struct EnvFile {
    stamp: Stamp,
    assignments: Vec<(String, String)>,
}

impl EnvFiles {
    /// Watches the folder that `command` runs in, and the files that it names. Returns whether any
    /// of them may be new.
    pub fn watch(&mut self, root: &Path, cwd: &Path, command: &str) -> bool {
        let mut is_new = self.root.as_deref() != Some(root);
        if is_new {
            (self.root, self.next_search) = (Some(root.into()), None);
        }
        let above = cwd.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
        let used: Vec<_> = [root, cwd].into_iter().chain(above).take(MOST_FOLDERS).collect();
        for folder in used {
            is_new |= !self.folders.iter().any(|known| known == folder);
            self.folders.retain(|known| known != folder);
            self.folders.push_front(folder.into());
        }
        self.folders.truncate(MOST_FOLDERS);
        for path in named_in(command).take(MOST_FOLDERS) {
            self.files.entry(home::located(path, cwd)).or_default();
            is_new = true;
        }
        is_new
    }

    /// Has the next [`Self::update`] search the whole project.
    pub fn search_again(&mut self) {
        self.next_search = None;
    }

    /// Reads what has changed. Returns whether any assignment has.
    pub fn update(&mut self) -> bool {
        let mut listed = Vec::new();
        for folder in &self.folders {
            listed.extend(self.listings.search(folder, 0));
        }
        let began = Instant::now();
        if let Some(root) = &self.root
            && self.next_search.is_none_or(|due| due <= began)
            // A home folder is no project, and macOS asks the user before it lists one's subfolders.
            && !home::folder().starts_with(root)
        {
            listed.extend(self.listings.search(root, DEEPEST));
            self.next_search = Some(Instant::now() + began.elapsed() * SEARCH_PAUSE_FACTOR);
        }
        for path in listed {
            self.files.entry(path).or_default();
        }

        let mut is_different = false;
        self.files.retain(|path, file| {
            if !file.stamp.renew(path) {
                return true;
            }
            let text = read(path);
            let assignments = text.as_deref().map(dotenv::assignments).unwrap_or_default();
            is_different |= assignments != file.assignments;
            file.assignments = assignments;
            text.is_some()
        });
        is_different
    }

    /// Each file, name and value.
    pub fn assignments(&self) -> impl Iterator<Item = (&Path, &str, &str)> {
        self.files.iter().flat_map(|(path, file)| {
            file.assignments.iter().map(move |(name, value)| (&**path, &**name, &**value))
        })
    }
}

/// The words of `command` that look like the paths of `.env` files.
pub fn named_in(command: &str) -> impl Iterator<Item = &Path> {
    let is_separator = |it: char| it.is_whitespace() || "\"'`;&|<>()=".contains(it);
    command.split(is_separator).map(Path::new).filter(|path| is_env_file(path))
}

pub fn is_example(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split(['.', '-', '_']).any(|word| EXAMPLE_WORDS.contains(&word))
}

pub fn is_env_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    [".env.", ".env-", ".env_", "env.example", "env.sample"].iter().any(|it| name.starts_with(it))
        || name.ends_with(".env")
        || [".envrc", ".dev.vars"].contains(&name)
}

/// Some password managers serve `.env` through a named pipe, which must not be opened.
fn read(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|found| found.is_file() && found.len() <= LARGEST_FILE)?;
    Some(dotenv::decoded(&fs::read(path).ok()?))
}
