//! Replaces a config file in one step, after a backup, keeping its mode, owner and symlinks.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::Access;
use tempfile::NamedTempFile;

const BOM: &str = "\u{feff}";
/// A longer chain of symlinks is a loop.
const MOST_LINKS: usize = 64;

pub enum Edited {
    Unchanged,
    Created,
    Replaced { backup: PathBuf },
}

/// Saves what `change` makes of the file's text. It is given that text with no BOM and with `\n`
/// line ends, or nothing for a missing file.
pub fn edit(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<Edited> {
    let target = followed(path);
    fs::create_dir_all(folder(&target))?;
    let _turn = take_turn(folder(&target))?;
    let found = match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        found => Some(found?),
    };
    let Some(found) = found else {
        staged(&target, &change("")?, None)?.persist_noclobber(&target)?;
        return Ok(Edited::Created);
    };
    ensure!(found.is_file(), "it isn't a regular file");
    let old = fs::read_to_string(path)?;
    let new = in_plain_form(&old, change)?;
    if new == old {
        return Ok(Edited::Unchanged);
    }
    rustix::fs::access(path, Access::WRITE_OK).context("it is read-only")?;
    let replacement = staged(&target, &new, Some(&found))?;
    let backup = back_up(path, &old, &found).context("cannot make a backup")?;
    replacement.persist(&target)?;
    Ok(Edited::Replaced { backup })
}

/// Keeps another `setup` from editing between our read and our write. The lock is on the folder,
/// because the file may be missing, and is replaced.
fn take_turn(folder: &Path) -> Result<File> {
    let folder = File::open(folder)?;
    // NFS can't lock a folder, which is no reason to refuse the edit.
    let _ = folder.lock();
    Ok(folder)
}

/// Applies `change` to the text without its BOM and its `\r\n` line ends, and puts those back.
fn in_plain_form(text: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    let bom = if text.starts_with(BOM) { BOM } else { "" };
    let text = &text[bom.len()..];
    let lines = text.matches('\n').count();
    let line_end = if lines > 0 && text.matches("\r\n").count() == lines { "\r\n" } else { "\n" };
    let changed = change(&text.replace(line_end, "\n"))?;
    Ok(format!("{bom}{}", changed.replace('\n', line_end)))
}

/// Where the symlink at `path` leads, even if nothing is there yet.
fn followed(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder(&path).join(target);
    }
    path
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// A temporary file beside `path` that holds `text`, with the mode and owner of `like`.
fn staged(path: &Path, text: &str, like: Option<&Metadata>) -> Result<NamedTempFile> {
    // A config may hold tokens, so its copies start out private.
    let mode = Permissions::from_mode(if like.is_some() { 0o600 } else { 0o666 });
    let mut file = tempfile::Builder::new().permissions(mode).tempfile_in(folder(path))?;
    file.write_all(text.as_bytes())?;
    if let Some(like) = like {
        // Only root can give a file away, and it is under sudo that it matters.
        let _ = fchown(&file, Some(like.uid()), Some(like.gid()));
        file.as_file().set_permissions(like.permissions())?;
    }
    file.as_file().sync_all()?;
    Ok(file)
}

/// Writes `FILE.bak`, else `FILE.2.bak` and so on: the first backup is often the one wanted.
fn back_up(path: &Path, text: &str, like: &Metadata) -> Result<PathBuf> {
    let (mut backup, mut count) = (path.with_added_extension("bak"), 1);
    while backup.symlink_metadata().is_ok() {
        count += 1;
        backup = path.with_added_extension(format!("{count}.bak"));
    }
    staged(path, text, Some(like))?.persist_noclobber(&backup)?;
    Ok(backup)
}
