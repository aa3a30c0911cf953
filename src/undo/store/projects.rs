//! The projects that the store knows.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Store, blob, now};
use crate::os::{home, project};

const MINUTE: i64 = 60_000_000;

/// A row of `projects`. `schema.sql` describes the fields.
#[derive(Debug, Clone, PartialEq)]
pub struct Project {
    pub id: i64,
    pub root: PathBuf,
    pub used: i64,
    pub entries: i64,
    pub layout: i64,
    pub git_stamp: i64,
    pub too_large_until: i64,
}

impl Project {
    pub fn is_too_large(&self) -> bool {
        now() < self.too_large_until
    }
}

/// Whether `folder` is `/`, a home or temp folder, above one of those, or the kernel's. None is
/// copied whole.
pub fn is_too_wide(folder: &Path) -> bool {
    let home = home::folder();
    let mut wide = project::temp_folders();
    wide.extend([home.canonicalize().unwrap_or(home), "/root".into()]);
    let is_a_home = ["/home", "/Users"].map(Path::new).iter().any(|homes| {
        folder == *homes || folder.parent() == Some(homes) && project::work_tree(folder).is_none()
    });
    is_a_home || is_kernel_file(folder) || wide.iter().any(|wide| wide.starts_with(folder))
}

/// Whether `path` is a kernel file, which may block or have side effects when read.
pub fn is_kernel_file(path: &Path) -> bool {
    let is_in_memory = path.parent().is_some_and(|folder| folder.starts_with("/dev/shm"));
    !is_in_memory && ["/dev", "/proc", "/sys"].iter().any(|folder| path.starts_with(folder))
}

impl Store {
    pub fn project(&self, root: &Path) -> Result<Option<Project>> {
        let sql = "SELECT id, used, entries, layout, git_stamp, too_large_until
                   FROM projects WHERE root = ?";
        self.row(sql, [blob(root)], |row| {
            let (id, used, entries, layout, git_stamp, too_large_until) = row.try_into()?;
            Ok(Project { id, root: root.into(), used, entries, layout, git_stamp, too_large_until })
        })
    }

    /// The project that `forge-bash undo` means in `directory`: the nearest one at or above it.
    pub fn project_around(&self, directory: &Path) -> Result<Option<Project>> {
        let own_root = project::root(directory);
        for folder in directory.ancestors() {
            if let Some(project) = self.project(folder)?
                && (folder.starts_with(own_root) || !is_too_wide(folder))
            {
                return Ok(Some(project));
            }
        }
        Ok(None)
    }

    /// Lets `work` use and change the project at `root`, which is added if it is new. All of that is
    /// one [`Self::write`].
    pub fn with_project<T>(
        &self,
        root: &Path,
        work: impl FnOnce(&mut Project) -> Result<T>,
    ) -> Result<T> {
        self.write(|| {
            let Some(stored) = self.project(root)? else {
                self.run("INSERT INTO projects (root, used) VALUES (?, ?)", (blob(root), now()))?;
                return self.with_project(root, work);
            };
            let mut project = stored.clone();
            let outcome = work(&mut project)?;
            self.save_project(&project, &stored)?;
            Ok(outcome)
        })
    }

    fn save_project(&self, project: &Project, stored: &Project) -> Result<()> {
        if project != stored || now() - stored.used > MINUTE {
            self.run(
                "UPDATE projects SET used = ?, entries = ?, layout = ?, git_stamp = ?,
                 too_large_until = ? WHERE id = ?",
                (
                    now(),
                    project.entries,
                    project.layout,
                    project.git_stamp,
                    project.too_large_until,
                    project.id,
                ),
            )?;
        }
        Ok(())
    }
}
