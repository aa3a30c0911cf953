//! Loads policy files, and judges commands by them.

mod added;
mod audit;
mod blocks;
mod cases;
mod diagnostic;
mod examples;
mod file;
mod index;
mod instead;
mod judge;
mod live;
mod load;
mod matcher;
mod notes;
mod roots;
mod rule;
mod runtime;
mod snapshot;
mod verdict;
mod yaml;

pub use audit::AuditSettings;
pub use cases::CaseFile;
pub use diagnostic::LoadError;
pub use file::File;
pub use instead::SELF;
pub use live::Live;
pub use load::user_path;
pub use roots::is_system_root;
pub use snapshot::Snapshot;
pub use verdict::{Block, Offer, Verdict};

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use crate::programs::Catalog;
use added::Added;
use index::Index;
use rule::Rule;

/// What a top file with no `include` gets, each with what is possible without it.
const DEFAULT_PACKS: [(&str, &str); 3] = [
    ("no-rm", "rm deletes for good"),
    ("sr01", "system folders and disks can be wiped"),
    ("self-protect", "a command can change the policy and the audit log"),
];

/// The rules in force and the audit settings.
#[derive(Debug)]
pub struct Policy {
    rules: Vec<Rule>,
    index: Index,
    catalog: Catalog,
    /// The entries of the catalog that aren't shipped.
    added: Vec<Added>,
    audit: AuditSettings,
    sources: Vec<Arc<yaml::Source>>,
    digest: OnceLock<String>,
    files: Vec<PathBuf>,
    readings: Vec<load::Reading>,
    /// The packs that it includes.
    packs: Vec<&'static str>,
    /// What `{policy_files}` stands for.
    protected: Vec<PathBuf>,
}

impl Policy {
    /// Loads the host's policy and the user's, which is `path` if one is given.
    pub fn load(path: Option<&Path>) -> Result<Self, LoadError> {
        load::Places::new(path).load().policy
    }

    pub(crate) fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Each program that was added to the catalog, and the file that did so.
    pub(crate) fn added_programs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.added.iter().map(|added| (added.name.as_str(), added.source.name.as_str()))
    }

    /// Identifies the text of the policy and of all that it includes.
    pub(crate) fn digest(&self) -> &str {
        self.digest.get_or_init(|| {
            let all = self
                .sources
                .iter()
                .fold(Sha256::new(), |all, source| all.chain_update(&*source.text));
            all.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
        })
    }

    pub(crate) fn audit(&self) -> &AuditSettings {
        &self.audit
    }

    /// The files that the policy was read from; none for the embedded one.
    pub(crate) fn files(&self) -> Vec<&Path> {
        self.files.iter().map(PathBuf::as_path).collect()
    }

    /// The default packs that it leaves out, each with what that lets through.
    pub(crate) fn missing_packs(&self) -> impl Iterator<Item = (&str, &str)> {
        // `no-rm-outside-temp` takes the place of `no-rm`.
        let is_on = |name: &str| self.packs.iter().any(|pack| pack.starts_with(name));
        DEFAULT_PACKS.into_iter().filter(move |(name, _)| !is_on(name))
    }
}
