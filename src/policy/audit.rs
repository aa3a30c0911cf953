//! The `audit` section, put together from several files.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::process::geteuid;

use super::diagnostic::{LoadError, nearest, unknown};
use super::file;
use super::yaml::{Source, Step};
use crate::forms::Scalar;
use crate::home::{self, located};

const WRITABLE_BY_OTHERS: u32 = 0o022;

/// The `audit` section, with its defaults filled in.
#[derive(Debug, Clone, PartialEq)]
pub struct AuditSettings {
    /// As the policy gives it; see [`Self::file`].
    pub path: PathBuf,
    /// Where the host's policy gives one `path` for everyone: this user's file beside it.
    pub beside: Option<PathBuf>,
    pub rotate_bytes: u64,
    pub keep_days: Option<u32>,
    /// `secrets` for the built-in set, or regexes that are known to compile.
    pub redact: Vec<String>,
}

impl AuditSettings {
    /// The file that this user's records go to. Whoever makes `path` first keeps it to themselves.
    pub fn file(&self) -> &Path {
        self.file_of(geteuid().as_raw())
    }

    fn file_of(&self, user: u32) -> &Path {
        let is_closed = |log: std::fs::Metadata| {
            log.is_file() && log.uid() != user && log.mode() & WRITABLE_BY_OTHERS == 0
        };
        match &self.beside {
            // Once it has been begun, it stays in use even if `path` comes free.
            Some(own) if own.exists() || self.path.metadata().is_ok_and(is_closed) => own,
            _ => &self.path,
        }
    }

    /// Each file that the records may go to.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.beside.as_deref().into_iter().chain([&*self.path])
    }
}

/// `audit.uid1001.jsonl` for `audit.jsonl`.
fn beside(path: &Path, user: u32) -> PathBuf {
    let mut own = path.with_extension(format!("uid{user}"));
    own.add_extension(path.extension().unwrap_or_default());
    own
}

#[derive(Default)]
pub struct PartialAudit {
    path: Option<PathBuf>,
    is_for_everyone: bool,
    rotate_bytes: Option<u64>,
    keep_days: Option<u32>,
    redact: Option<Vec<String>>,
}

impl PartialAudit {
    /// Takes the settings that no earlier file has given.
    pub fn fill(
        &mut self,
        audit: &file::Audit,
        source: &Source,
        folder: &Path,
        is_hosts: bool,
    ) -> Result<(), LoadError> {
        let error = |key, message: &str| {
            source.error(&[Step::Key("audit"), Step::Key(key)], format!("`{key}` {message}"))
        };
        if let Some(Scalar(path)) = &audit.path {
            if path.trim().is_empty() || path.contains('$') {
                return Err(error(
                    "path",
                    "must name a file; it may start with ~, but no variable is expanded",
                ));
            }
            if self.path.is_none() {
                self.path = Some(located(Path::new(path), folder));
                self.is_for_everyone = is_hosts && !path.starts_with('~');
            }
        }
        if let Some(Scalar(size)) = &audit.rotate_mb {
            let size = size.parse::<f64>().ok().filter(|size| *size > 0.0 && size.is_finite());
            let size = size.ok_or_else(|| error("rotate_mb", "must be a number above 0"))?;
            self.rotate_bytes.get_or_insert((size * f64::from(1 << 20)).ceil() as u64);
        }
        if let Some(Scalar(days)) = &audit.keep_days {
            let days = days.parse().ok().filter(|days| *days > 0);
            let advice = "must be a whole number above 0; leave it out to keep everything";
            self.keep_days.get_or_insert(days.ok_or_else(|| error("keep_days", advice))?);
        }
        for (index, Scalar(pattern)) in
            audit.redact.iter().enumerate().filter(|(_, p)| p.0 != "secrets")
        {
            let is_word = pattern.bytes().all(|byte| byte.is_ascii_alphabetic());
            let compiled = match nearest(pattern, ["secrets"]).filter(|_| is_word) {
                Some(_) => Err(format!(
                    "{} As a regex, write `({pattern})`",
                    unknown("set", pattern, &["secrets"])
                )),
                None => super::matcher::regex(pattern),
            };
            compiled.map_err(|message| {
                source.error(&[Step::Key("audit"), Step::Key("redact"), Step::Item(index)], message)
            })?;
        }
        if let Some(patterns) = &audit.redact.0 {
            self.redact.get_or_insert_with(|| {
                patterns.iter().map(|Scalar(pattern)| pattern.clone()).collect()
            });
        }
        Ok(())
    }

    pub fn with_defaults(self) -> AuditSettings {
        let PartialAudit { path, is_for_everyone, rotate_bytes, keep_days, redact } = self;
        let state = || home::state().join("audit.jsonl");
        let path = path.unwrap_or_else(state);
        AuditSettings {
            beside: is_for_everyone.then(|| beside(&path, geteuid().as_raw())),
            path,
            rotate_bytes: rotate_bytes.unwrap_or(100 << 20),
            keep_days,
            redact: redact.unwrap_or_default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_user_who_finds_the_hosts_log_taken_gets_a_file_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let (path, first) = (folder.path().join("audit.jsonl"), geteuid().as_raw());
        let (second, own) =
            (first + 1, folder.path().join(format!("audit.uid{}.jsonl", first + 1)));
        let of = |user| AuditSettings {
            path: path.clone(),
            beside: Some(beside(&path, user)),
            ..PartialAudit::default().with_defaults()
        };
        assert_eq!(of(second).file_of(second), path);

        fs::write(&path, "").unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o660)).unwrap();
        assert_eq!(of(second).file_of(second), path, "an admin opened it to a group");
        fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
        assert_eq!((of(first).file_of(first), of(second).file_of(second)), (&*path, &*own));

        fs::rename(&path, &own).unwrap();
        assert_eq!(of(second).file_of(second), own);
    }
}
