//! Finds the policy files in their order, follows their includes and puts them together.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Policy;
use super::audit::PartialAudit;
use super::diagnostic::{LoadError, unknown};
use super::file::{self, Text};
use super::matcher::Placeholders;
use super::paths::{home, located, user_path};
use super::rule::{Rule, Rules};
use super::shipped::{DEFAULT_PACKS, PACKS, POLICIES};
use super::yaml::{MAX_BYTES, Source, Step};

const HOST: &str = "/etc/forge-bash/policy.yaml";
const MAX_INCLUDE_DEPTH: usize = 64;

/// Where the top files are looked for: the host's, then the user's.
#[derive(Clone)]
pub struct Places([Place; 2]);

#[derive(Clone)]
struct Place {
    path: PathBuf,
    /// It is an error if nothing is there.
    required: bool,
}

/// What was at a path when it was read.
pub type Reading = (PathBuf, Result<Vec<u8>, io::ErrorKind>);

pub struct Loaded {
    pub policy: Result<Policy, LoadError>,
    /// Every path that was tried: loading again gives the same until one of these changes.
    pub readings: Vec<Reading>,
}

/// Reads one byte more than a policy may hold, at most.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    std::fs::File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Places {
    pub fn new(named: Option<&Path>) -> Self {
        let path = user_path(named);
        Self([
            Place { path: HOST.into(), required: false },
            Place { path, required: named.is_some() },
        ])
    }

    /// From now on, the top files of `policy` may not go missing.
    pub fn keep(&mut self, policy: &Policy) {
        self.0.iter_mut().for_each(|place| place.required |= policy.files.contains(&place.path));
    }

    pub fn load(&self) -> Loaded {
        let mut loader = Loader::default();
        Loaded { policy: loader.load(self), readings: loader.readings }
    }
}

#[derive(Default)]
struct Loader {
    readings: Vec<Reading>,
    /// Each with the number of the top file that led to it.
    rules: Vec<(usize, Arc<Source>, usize, file::Rule)>,
    top: usize,
    /// The first file to give a setting wins: the host's before the user's, and a file before
    /// those that it includes.
    audit: PartialAudit,
    packs: Vec<&'static str>,
    /// The real paths of the files that have been read, and of those being read.
    done: HashSet<PathBuf>,
    open: Vec<PathBuf>,
    bytes: usize,
    sources: Vec<Arc<Source>>,
}

impl Loader {
    fn load(&mut self, places: &Places) -> Result<Policy, LoadError> {
        for Place { path, required } in &places.0 {
            self.top += 1;
            match self.read(path) {
                Ok(bytes) => self.file(path, &bytes, true)?,
                Err(error) if !required && is_absent(path, &error) => {
                    let misnamed = path.with_extension("yml");
                    if misnamed.exists() {
                        return Err(LoadError::in_file(
                            misnamed.display(),
                            "rename it to policy.yaml, which is the file that is read",
                        ));
                    }
                }
                Err(error) => {
                    return Err(LoadError::in_file(
                        path.display(),
                        format!("cannot read the policy: {error}"),
                    ));
                }
            }
        }
        if self.done.is_empty() {
            let source = Source::shipped("the built-in policy".into(), &POLICIES[0]);
            self.source(source, Path::new(""), true)?;
        }
        self.finish()
    }

    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = read(path);
        if !self.readings.iter().any(|(read, _)| read == path) {
            self.readings
                .push((path.into(), bytes.as_ref().map(Vec::clone).map_err(io::Error::kind)));
        }
        bytes
    }

    fn file(&mut self, path: &Path, bytes: &[u8], is_top: bool) -> Result<(), LoadError> {
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        if !self.done.insert(real.clone()) {
            return Ok(());
        }
        self.bytes += bytes.len();
        if self.bytes > MAX_BYTES {
            return Err(LoadError::in_file(
                path.display(),
                "the policy with its includes is larger than the limit of 4 MiB",
            ));
        }
        self.open.push(real);
        let source = Source::decode(path.display().to_string(), bytes)?;
        self.source(source, path.parent().unwrap_or(path), is_top)?;
        self.open.pop();
        Ok(())
    }

    fn source(&mut self, source: Source, folder: &Path, is_top: bool) -> Result<(), LoadError> {
        let file = source.parse()?;
        if !matches!(file.version.0.trim(), "1" | "1.0") {
            let message =
                format!("unknown version `{}`: this forge-bash reads version 1", file.version.0);
            return Err(source.error(&[Step::Key("version")], message));
        }
        if let Some(audit) = &file.audit {
            self.audit.fill(audit, &source, folder)?;
        }
        if is_top && file.include.0.is_none() {
            DEFAULT_PACKS.iter().try_for_each(|(name, _)| self.pack(name).map(drop))?;
        }
        for (index, Text(name)) in file.include.items().iter().enumerate() {
            let error = |message| source.error(&[Step::Key("include"), Step::Item(index)], message);
            self.include(name, folder, error)?;
        }
        let source = Arc::new(source);
        self.sources.push(source.clone());
        let rules = file.blocks.into_iter().flatten().enumerate();
        self.rules.extend(rules.map(|(index, rule)| (self.top, source.clone(), index, rule)));
        Ok(())
    }

    /// Gives `false` if there is no such pack.
    fn pack(&mut self, name: &str) -> Result<bool, LoadError> {
        let Some(pack) = PACKS.iter().find(|pack| pack.name == name) else {
            return Ok(false);
        };
        if !self.packs.contains(&name) {
            self.packs.push(pack.name);
            self.source(Source::shipped(format!("pack {name}"), pack), Path::new(""), false)?;
        }
        Ok(true)
    }

    fn include(
        &mut self,
        name: &str,
        folder: &Path,
        error: impl Fn(String) -> LoadError,
    ) -> Result<(), LoadError> {
        if self.pack(name)? {
            return Ok(());
        }
        if name.contains(", ") {
            return Err(error("several values take a list: [a, b]".into()));
        }
        if !name.contains(['/', '.']) {
            return Err(error(unknown(
                "pack",
                name,
                &PACKS.iter().map(|pack| pack.name).collect::<Vec<_>>(),
            )));
        }
        let path = located(Path::new(name), folder);
        let bytes = self
            .read(&path)
            .map_err(|cause| error(format!("cannot read {}: {cause}", path.display())))?;
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some(first) = self.open.iter().position(|open| *open == real) {
            let cycle =
                self.open[first..].iter().chain([&real]).map(|path| path.display().to_string());
            return Err(error(format!("include cycle: {}", cycle.collect::<Vec<_>>().join(" → "))));
        }
        if self.open.len() >= MAX_INCLUDE_DEPTH {
            return Err(error(format!(
                "includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}"
            )));
        }
        self.file(&path, &bytes, false)
    }

    fn finish(&mut self) -> Result<Policy, LoadError> {
        let audit = std::mem::take(&mut self.audit).with_defaults();
        let protected: Vec<PathBuf> = self.readings.iter().map(|(path, _)| path.clone()).collect();
        let placeholders = Arc::new(Placeholders::new(&home(), &protected, &audit.path));
        let mut rules: Vec<Rule> = Vec::new();
        // The host's file and the user's are edited apart, so neither can break the other by an id.
        let mut ids = std::collections::HashMap::new();
        for (top, source, index, written) in self.rules.drain(..) {
            let rule = Rule::compile(written, source, index, &placeholders)?;
            if let Some(first) = ids.insert((top, rule.id.clone()), rules.len()) {
                let message = format!(
                    "duplicate id `{}`: it is first used at {}",
                    rule.id,
                    rules[first].origin()
                );
                return Err(rule.error(&[Step::Key("id")], message));
            }
            rules.push(rule);
        }
        let files = self.readings.iter().filter(|(_, bytes)| bytes.is_ok());
        Ok(Policy {
            rules: Rules::new(rules),
            audit,
            sources: std::mem::take(&mut self.sources),
            digest: Default::default(),
            files: files.map(|(path, _)| path.clone()).collect(),
            packs: std::mem::take(&mut self.packs),
            protected,
        })
    }
}

/// Whether nothing is at `path`. A link to nothing is a policy that has gone missing.
fn is_absent(path: &Path, error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        && !path.is_symlink()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::AuditSettings;
    use crate::{Context, Environment, Verdict};

    fn load(host: &str, user: &str) -> Policy {
        let folder = tempfile::tempdir().unwrap();
        let places = [("host.yaml", host), ("user.yaml", user)].map(|(name, text)| {
            let path = folder.path().join(name);
            if !text.is_empty() {
                std::fs::write(&path, text).unwrap();
            }
            Place { path, required: false }
        });
        Places(places).load().policy.unwrap()
    }

    fn blocks(policy: &Policy, command: &str) -> bool {
        let environment = Environment::default();
        matches!(
            policy.check(command, &Context::new(Path::new("/p/q"), &environment)),
            Verdict::Block(_)
        )
    }

    #[test]
    fn the_users_policy_only_adds_to_the_hosts() {
        let rule = |program| format!("blocks: [{{id: same, program: {program}, message: no}}]");
        let host = format!(
            "version: 1\ninclude: no-rm\n{}\naudit: {{path: /host.log, redact: []}}",
            rule("a")
        );
        let user = format!(
            "version: 1\ninclude: []\n{}\naudit: {{path: /user.log, redact: x, rotate_mb: 1}}",
            rule("b")
        );
        let policy = load(&host, &user);
        assert!(["rm x", "a", "b"].iter().all(|command| blocks(&policy, command)));
        let expected = AuditSettings {
            path: "/host.log".into(),
            rotate_bytes: 1 << 20,
            keep_days: None,
            redact: vec![],
        };
        assert_eq!(policy.audit, expected);
    }

    #[test]
    fn the_built_in_policy_applies_only_where_there_is_no_file() {
        assert!(blocks(&load("", ""), "rm x"));
        assert!(!blocks(&load("version: 1\ninclude: sr01", ""), "rm x"));
    }
}
