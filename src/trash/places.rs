//! Where trash folders are: which one a path goes to, and how all of them are found again.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::folder::Folder;
use super::mount::Mount;
use super::path::{locate_vacant, resolve};
use crate::project::{self, temp_folder_around, work_tree};

/// Where `$XDG_DATA_HOME` is by default, from the home folder.
pub const DATA_HOME: &str = ".local/share";
pub const IN_DATA_HOME: &str = "forge-bash/trash";
pub const IN_PROJECT: &str = ".trash";

/// Beside the data home's trash: a symlink to every other trash folder that has been used.
const INDEX: &str = "other-trash-folders";

pub struct Places {
    pub project: PathBuf,
    pub temp_folders: Vec<PathBuf>,
    /// The folder that `--trash-dir` names.
    pub chosen: Option<Folder>,
    /// The trash in the data home.
    pub usual: Folder,
    /// What `usual` is without `$XDG_DATA_HOME`, which some clients don't pass to their servers.
    usual_by_default: Folder,
}

impl Places {
    pub fn new(project: &Path, home: &Path, chosen: Option<Folder>) -> Self {
        let named = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from);
        let data_home = named.filter(|path| path.is_absolute()).unwrap_or(home.join(DATA_HOME));
        let in_data_home = |data: PathBuf| Folder::at(resolve(&data.join(IN_DATA_HOME)));
        Self {
            project: project.to_owned(),
            temp_folders: project::temp_folders(),
            chosen,
            usual: in_data_home(data_home),
            usual_by_default: in_data_home(home.join(DATA_HOME)),
        }
    }

    /// Makes ready the folder that the located `path` goes to.
    pub fn destination(&self, path: &Path) -> Result<Folder> {
        if let Some(chosen) = &self.chosen {
            return self.prepare(chosen);
        }
        let mut candidates = self.candidates(path);
        // One rename is better than a copy. The sort is stable.
        let mount = Mount::around(path);
        candidates.sort_by_cached_key(|folder| Mount::around(folder.path()) != mount);
        match candidates.iter().find_map(|folder| self.prepare(folder).ok()) {
            Some(folder) => Ok(folder),
            // As for a container's user, who may have no home to write in.
            None => self.prepare(&in_project(&self.project)),
        }
    }

    /// The folders that hold what this project has trashed.
    pub fn of_project(&self) -> Vec<Folder> {
        match self.chosen {
            Some(_) => self.existing(vec![in_project(&self.project)]),
            None => self.all(),
        }
    }

    /// Every folder that is known from here.
    pub fn all(&self) -> Vec<Folder> {
        self.existing(self.known())
    }

    /// Those of [`Self::all`], and any above `paths`, which the index may have missed: a project
    /// can move, and the first release kept no index.
    pub fn all_and_above(&self, paths: &[PathBuf]) -> Vec<Folder> {
        let above: BTreeSet<_> = paths.iter().flat_map(|path| path.ancestors()).collect();
        let mut found = Vec::new();
        for folder in above.into_iter().filter(|folder| folder.is_dir()) {
            found.extend([in_project(folder), private_in(folder)]);
            found.extend(in_repository(folder));
        }
        found.retain(Folder::is_ours);
        self.existing([self.known(), found].concat())
    }

    /// The folders that suit `path`, best first. No tool that reads its project looks in them.
    fn candidates(&self, path: &Path) -> Vec<Folder> {
        let temp = temp_folder_around(path, &self.temp_folders);
        let in_temp = temp.map(private_in);
        let usual = Some(self.usual.clone());
        let ranked = if let Some(tree) = path.parent().and_then(work_tree) {
            let is_outside = |folder: &Folder| !folder.path().starts_with(tree);
            vec![usual.filter(is_outside), in_repository(tree), in_temp.filter(is_outside)]
        } else if temp.is_some_and(|temp| self.project_lies_between(temp, path)) {
            vec![usual, in_temp]
        } else {
            vec![in_temp, usual]
        };
        ranked.into_iter().flatten().filter(|folder| !folder.path().starts_with(path)).collect()
    }

    /// Whether `path` is in this project, and that in the temp folder. A project of `/` or `/tmp`
    /// is only where a command happened to start.
    fn project_lies_between(&self, temp: &Path, path: &Path) -> bool {
        let mut between = path.ancestors().skip(1).take_while(|folder| *folder != temp);
        between.any(|folder| folder == self.project)
    }

    fn prepare(&self, folder: &Folder) -> Result<Folder> {
        folder.create().with_context(|| folder.unusable())?;
        if *folder != self.usual {
            // Without its link, a folder is still found from its project and from what it holds.
            let _ = self.add_to_index(folder);
        }
        Ok(folder.clone())
    }

    fn add_to_index(&self, folder: &Folder) -> io::Result<()> {
        let index = self.usual.path().with_file_name(INDEX);
        DirBuilder::new().recursive(true).mode(0o700).create(&index)?;
        let digest = Sha256::digest(folder.path().as_os_str().as_bytes());
        symlink(folder.path(), index.join(format!("{digest:.16x}")))
    }

    fn known(&self) -> Vec<Folder> {
        let mut folders = vec![in_project(&self.project)];
        folders.extend(in_repository(&self.project));
        folders.extend(self.temp_folders.first().map(|temp| private_in(temp)));
        for usual in [&self.usual, &self.usual_by_default] {
            folders.push(usual.clone());
            let Ok(links) = fs::read_dir(usual.path().with_file_name(INDEX)) else { continue };
            let targets = links.flatten().filter_map(|link| fs::read_link(link.path()).ok());
            folders.extend(targets.map(|target| Folder::at(locate_vacant(&target))));
        }
        folders
    }

    /// Each of `folders` that exists, once. The chosen one is always among them, so that it is an
    /// error if it can't be used.
    fn existing(&self, mut folders: Vec<Folder>) -> Vec<Folder> {
        folders.retain(Folder::exists);
        folders.extend(self.chosen.clone());
        folders.sort_by(|a, b| a.path().cmp(b.path()));
        folders.dedup();
        folders
    }
}

fn in_project(root: &Path) -> Folder {
    Folder::at(root.join(IN_PROJECT))
}

/// In the common git directory, which outlives `git clean` and `git worktree remove`.
fn in_repository(work_tree: &Path) -> Option<Folder> {
    let common = project::common_git_directory(work_tree)?;
    // A submodule's lies inside that of its parent, in a part that goes with a linked work tree.
    let outer = common.ancestors().find(|folder| folder.ends_with(".git"));
    Some(private_in(outer.unwrap_or(&common)))
}

/// This user's trash in a folder that others may use too. `*` passes over its name.
fn private_in(folder: &Path) -> Folder {
    Folder::at(folder.join(format!(".forge-bash-trash-{}", rustix::process::geteuid().as_raw())))
}
