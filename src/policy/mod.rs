//! Loads policy files, and judges commands by them.

mod audit;
mod cases;
mod diagnostic;
mod file;
mod live;
mod load;
mod matcher;
mod paths;
mod rule;
mod shipped;
mod verdict;
mod yaml;

pub use audit::AuditSettings;
pub use cases::CaseFile;
pub use diagnostic::LoadError;
pub use file::schema;
pub use live::Live;
pub use paths::user_path;
pub use shipped::{POLICIES, SCHEMA_FILE};
pub use verdict::{Block, Verdict, one_line};

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use crate::effects::{Context, Effects, Invocation};
use crate::syntax::{Budget, Limit};
use matcher::{Evidence, Question, Subject};
use rule::{Rule, Rules};

/// The rules in force and the audit settings.
#[derive(Debug)]
pub struct Policy {
    rules: Rules,
    audit: AuditSettings,
    sources: Vec<Arc<yaml::Source>>,
    digest: OnceLock<String>,
    files: Vec<PathBuf>,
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

    /// Judges `command`. Runs nothing and reads no file.
    ///
    /// Deeply nested commands need a stack of some megabytes in a build without optimisation.
    pub fn check(&self, command: &str, context: &Context) -> Verdict {
        self.rules.check(command, context)
    }

    /// Each invocation in `command`, and the id of the rule that matches it.
    pub(crate) fn explain(
        &self,
        command: &str,
        context: &Context,
    ) -> Vec<(Invocation, Option<String>)> {
        let budget = Budget::default();
        let invocations = Effects::of(command, context, &budget).invocations.into_iter();
        let invocations = invocations.map(|invocation| {
            let matched = self.rules.matching(&invocation, &budget).ok().flatten();
            let id = matched.map(|(rule, _)| rule.id.clone());
            (invocation, id)
        });
        invocations.collect()
    }

    pub(crate) fn rules(&self) -> &[Rule] {
        &self.rules.all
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
        shipped::DEFAULT_PACKS.into_iter().filter(|(name, _)| !self.packs.contains(name))
    }
}

impl Rules {
    fn check(&self, command: &str, context: &Context) -> Verdict {
        let Effects { invocations, mut limit } = Effects::of(command, context, &Budget::default());
        // A block says more than a limit, so what was found before the limit is still matched.
        let budget = Budget::for_matching();
        for invocation in &invocations {
            match self.matching(invocation, &budget) {
                Ok(Some((rule, evidence))) => {
                    return Verdict::Block(Block::new(rule, invocation, &evidence, command));
                }
                Ok(None) => {}
                Err(Limit::Expansion) => limit = Some(Limit::Expansion),
                Err(limit) => return Verdict::Error(limit),
            }
        }
        limit.map_or(Verdict::Allow, Verdict::Error)
    }

    /// Of the rules that match, the one with the most matchers: its advice fits best.
    fn matching(
        &self,
        invocation: &Invocation,
        budget: &Budget,
    ) -> Result<Option<(&Rule, Evidence)>, Limit> {
        let subject = Subject::new(invocation, budget);
        let candidates = self.candidates(&subject);
        for rule in &candidates {
            if let Some(evidence) = rule.matches(&subject, Question::Holds)? {
                return Ok(Some((rule, evidence)));
            }
        }
        if subject.is_vague() {
            for rule in candidates {
                rule.matches(&subject, Question::CouldHold)?
                    .map_or(Ok(()), |_| Err(Limit::Expansion))?;
            }
        }
        Ok(None)
    }
}
