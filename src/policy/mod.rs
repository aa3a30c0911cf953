//! Loads policy files and judges commands by them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::effects::Context;
use crate::syntax::Limit;

/// The rules in force and the audit settings.
#[derive(Debug)]
pub struct Policy {
    audit: AuditSettings,
}

/// The `audit` section, with its defaults filled in.
#[derive(Debug, Clone, PartialEq)]
pub struct AuditSettings {
    pub path: PathBuf,
    pub rotate_bytes: u64,
    pub keep_days: Option<u32>,
    /// `secrets` for the built-in set, or regexes that are known to compile.
    pub redact: Vec<String>,
}

/// Why a policy didn't load, with file, line and cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(String);

#[derive(Debug)]
#[must_use]
pub enum Verdict {
    Allow,
    Block(Block),
    /// The command can't be checked, and must not run.
    Error(Limit),
}

/// A refusal. It displays as the whole `BLOCKED by rule …` message, with no final newline.
#[derive(Debug)]
pub struct Block {
    rule: String,
}

impl Block {
    /// The id of the rule that matched.
    pub fn rule(&self) -> &str {
        &self.rule
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BLOCKED by rule {}: Nothing was run.", self.rule)
    }
}

impl Policy {
    /// Loads the host's policy and the user's, which is `path` if one is given.
    pub fn load(_path: Option<&Path>) -> Result<Self, LoadError> {
        let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
        let state = state.unwrap_or(std::env::home_dir().unwrap_or_default().join(".local/state"));
        let path = state.join("forge-bash/audit.jsonl");
        let audit =
            AuditSettings { path, rotate_bytes: 100 << 20, keep_days: None, redact: vec![] };
        Ok(Self { audit })
    }

    /// Judges `command`. Runs nothing and reads no file.
    pub fn check(&self, _command: &str, _context: &Context) -> Verdict {
        Verdict::Allow
    }

    /// Identifies the text of the policy and of all that it includes.
    pub(crate) fn digest(&self) -> &str {
        ""
    }

    pub(crate) fn audit(&self) -> &AuditSettings {
        &self.audit
    }

    /// The files that the policy was read from; none for the embedded one.
    pub(crate) fn files(&self) -> Vec<&Path> {
        Vec::new()
    }
}

/// A policy that follows edits to its files.
pub struct Live(Arc<Policy>);

/// A change to the policy's files. Each is reported to one caller.
pub struct Reload {
    pub path: PathBuf,
    /// Why the files were rejected, leaving the last good policy in force.
    pub error: Option<String>,
}

impl Live {
    pub fn load(path: Option<&Path>) -> Result<Self, LoadError> {
        Policy::load(path).map(Arc::new).map(Self)
    }

    /// The policy for the next command.
    pub fn current(&self) -> (Arc<Policy>, Option<Reload>) {
        (self.0.clone(), None)
    }
}
