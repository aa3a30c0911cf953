//! The `audit` section, put together from several files.

use std::path::{Path, PathBuf};

use super::diagnostic::{LoadError, nearest, unknown};
use super::file;
use super::paths::{base_directory, located};
use super::yaml::{Source, Step};
use crate::forms::Scalar;

/// The `audit` section, with its defaults filled in.
#[derive(Debug, Clone, PartialEq)]
pub struct AuditSettings {
    pub path: PathBuf,
    pub rotate_bytes: u64,
    pub keep_days: Option<u32>,
    /// `secrets` for the built-in set, or regexes that are known to compile.
    pub redact: Vec<String>,
}

#[derive(Default)]
pub struct PartialAudit {
    path: Option<PathBuf>,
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
            self.path.get_or_insert_with(|| located(Path::new(path), folder));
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
        let PartialAudit { path, rotate_bytes, keep_days, redact } = self;
        let state =
            || base_directory("XDG_STATE_HOME", ".local/state").join("forge-bash/audit.jsonl");
        AuditSettings {
            path: path.unwrap_or_else(state),
            rotate_bytes: rotate_bytes.unwrap_or(100 << 20),
            keep_days,
            redact: redact.unwrap_or_default(),
        }
    }
}
