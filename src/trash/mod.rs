//! Recoverable deletion: what may be trashed, and which entry a path is restored from.

mod folder;
mod place;
mod relocate;
mod tree;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use folder::{Entry, Folder};
pub use place::shown;

/// The trash as it is seen from the working directory.
pub struct Trash {
    cwd: PathBuf,
    /// The home folder as it is named and, should that be a symlink, where it leads.
    homes: Vec<PathBuf>,
    folder: Folder,
}

/// What became of a path that was to be trashed.
pub enum Put {
    MovedTo(PathBuf),
    Missing,
    AlreadyTrashed,
}

impl Trash {
    /// The trash at the root of the enclosing repository, else in the working directory.
    pub fn here() -> Result<Self> {
        let cwd = std::env::current_dir().context("cannot find the working directory")?;
        // In a worktree or a submodule, `.git` is a file.
        let root = crate::project::root(&cwd);
        let home = std::env::home_dir().unwrap_or_default();
        let homes = [place::locate(&home), home.canonicalize()].into_iter().flatten().collect();
        Ok(Self { folder: Folder::under(root), homes, cwd })
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn put(&self, operand: &Path) -> Result<Put> {
        let path = match place::locate(operand) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Put::Missing);
            }
            located => located?,
        };
        if let Some(reason) = place::refusal(&path, &self.cwd, &self.homes) {
            bail!("it {reason}");
        }
        let is_trash = |path: &Path| path == self.folder.path() || Folder::is_at(path);
        if is_trash(&path) {
            bail!("it is a trash folder");
        }
        if path.ancestors().any(is_trash) {
            return Ok(Put::AlreadyTrashed);
        }
        self.folder.put(&path).map(Put::MovedTo)
    }

    /// The newest entry that came from `operand`, or the entry that is stored there.
    pub fn find(&self, operand: &Path, entries: &[Entry]) -> Result<Entry> {
        let path = place::locate_vacant(&self.cwd.join(operand));
        if let Some(entry) = entries.iter().find(|e| e.origin == path || e.stored == path) {
            return Ok(entry.clone());
        }
        match entries.iter().find(|entry| path.starts_with(&entry.origin)) {
            Some(whole) => bail!("only the whole of {} can be restored", shown(&whole.origin)),
            None => bail!("it is not in {} (--list shows what is)", shown(self.folder.path())),
        }
    }

    /// The other trash folders that may hold `operands`. Outside a repository, each working
    /// directory has its own, and whoever restores is seldom in the same one.
    pub fn folders_above(&self, operands: &[PathBuf]) -> Vec<Folder> {
        let paths: Vec<_> =
            operands.iter().map(|path| place::locate_vacant(&self.cwd.join(path))).collect();
        let mut roots: Vec<_> =
            paths.iter().chain([&self.cwd]).flat_map(|p| p.ancestors()).collect();
        roots.sort();
        roots.dedup();
        let folders = roots.into_iter().map(Folder::under);
        folders.filter(|folder| folder.path() != self.folder.path() && folder.is_ours()).collect()
    }
}
