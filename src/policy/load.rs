//! Finds the policy files in their order, follows their includes and puts them together.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::added::{self, Added};
use super::audit::PartialAudit;
use super::blocks::{self, Blocks};
use super::diagnostic::{LoadError, unknown};
use super::file;
use super::index::Index;
use super::matcher::Placeholders;
use super::runtime::may_watch;
use super::yaml::{MAX_BYTES, Source, Step};
use super::{DEFAULT_PACKS, Policy};
use crate::forms::Scalar;
use crate::home::{self, located};
use crate::programs::{Catalog, Standing};
use crate::shipped::{PACKS, POLICIES};

const HOST: &str = "/etc/forge-bash/policy.yaml";
/// The number of the host's file among the top files.
const HOST_TOP: usize = 1;
const MAX_INCLUDE_DEPTH: usize = 64;

/// Where the user's policy is, given the one that `--policy` names.
pub fn user_path(named: Option<&Path>) -> PathBuf {
    match named {
        Some(path) => located(path, Path::new("")),
        None => home::config().join("policy.yaml"),
    }
}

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

    /// Where there is no file, so that the built-in policy applies.
    #[cfg(test)]
    pub fn nowhere() -> Self {
        Self(["/nowhere/a", "/nowhere/b"].map(|path| Place { path: path.into(), required: false }))
    }

    /// From now on, the top files of `policy` may not go missing.
    pub fn keep(&mut self, policy: &Policy) {
        for place in &mut self.0 {
            place.required |= policy.files.contains(&place.path);
        }
    }

    /// With the user's file at `path`. The top files that `readings` found may not go missing.
    pub fn as_found(path: PathBuf, readings: &[Reading]) -> Self {
        Self([HOST.into(), path].map(|path| {
            let required = readings.iter().any(|(read, bytes)| *read == path && bytes.is_ok());
            Place { path, required }
        }))
    }

    pub fn load(&self) -> Loaded {
        let mut loader = Loader::default();
        Loaded { policy: loader.load(self), readings: loader.readings }
    }

    /// Only what is needed to judge `program` at run time, since each `rm` of a build waits for this.
    /// `readings` stand for the files, and are known to load.
    pub fn load_for(&self, program: &str, readings: Vec<Reading>) -> Result<Policy, LoadError> {
        Loader { readings, only_for: Some(program.into()), ..Loader::default() }.load(self)
    }
}

#[derive(Default)]
struct Loader {
    only_for: Option<String>,
    readings: Vec<Reading>,
    blocks: Vec<Blocks>,
    /// The number of the top file that is being read.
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
    added: Vec<Added>,
    /// The policy files that were found.
    files: Vec<PathBuf>,
}

impl Loader {
    fn load(&mut self, places: &Places) -> Result<Policy, LoadError> {
        for Place { path, required } in &places.0 {
            self.top += 1;
            let standing =
                if self.done.is_empty() { Standing::Final } else { Standing::Subordinate };
            let beside = path.with_file_name(added::FILE);
            if beside != *path
                && let Some(bytes) = self.optional(&beside)?
            {
                self.programs(&beside, &bytes, standing)?;
            }
            let bytes = if *required {
                Some(self.read(path).map_err(|error| unreadable(path, &error))?)
            } else {
                self.optional(path)?
            };
            if let Some(bytes) = bytes {
                self.file(path, &bytes, true)?;
            }
        }
        if self.done.is_empty() {
            let source = Source::shipped("the built-in policy".into(), &POLICIES[0]);
            self.source(source, Path::new(""), true)?;
        }
        self.finish()
    }

    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some((_, bytes)) = self.readings.iter().find(|(read, _)| read == path) {
            return bytes.clone().map_err(io::Error::from);
        }
        let bytes = read(path);
        self.readings.push((path.into(), bytes.as_ref().map(Vec::clone).map_err(io::Error::kind)));
        bytes
    }

    /// Reads a file that may be missing.
    fn optional(&mut self, path: &Path) -> Result<Option<Vec<u8>>, LoadError> {
        match self.read(path) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if !is_absent(path, &error) => Err(unreadable(path, &error)),
            Err(_) if path.with_extension("yml").exists() => {
                let name = path.file_name().unwrap_or_default().display();
                let message = format!("rename it to {name}, which is the file that is read");
                Err(LoadError::in_file(path.with_extension("yml").display(), message))
            }
            Err(_) => Ok(None),
        }
    }

    fn decode(&mut self, path: &Path, bytes: &[u8]) -> Result<Source, LoadError> {
        self.bytes += bytes.len();
        if self.bytes > MAX_BYTES {
            let message = "the policy with its includes is larger than the limit of 4 MiB";
            return Err(LoadError::in_file(path.display(), message));
        }
        Source::decode(path.display().to_string(), bytes)
    }

    fn programs(&mut self, path: &Path, bytes: &[u8], standing: Standing) -> Result<(), LoadError> {
        let source = Arc::new(self.decode(path, bytes)?);
        self.added.extend(added::read(&source, standing)?);
        self.sources.push(source);
        Ok(())
    }

    fn file(&mut self, path: &Path, bytes: &[u8], is_top: bool) -> Result<(), LoadError> {
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        if !self.done.insert(real.clone()) {
            return Ok(());
        }
        self.files.push(path.into());
        self.open.push(real);
        let source = self.decode(path, bytes)?;
        self.source(source, path.parent().unwrap_or(path), is_top)?;
        self.open.pop();
        Ok(())
    }

    fn source(&mut self, source: Source, folder: &Path, is_top: bool) -> Result<(), LoadError> {
        let file: file::File = source.parse()?;
        source.require_version(&file.version)?;
        if let Some(audit) = &file.audit {
            self.audit.fill(audit, &source, folder, self.top == HOST_TOP)?;
        }
        if is_top && file.include.0.is_none() {
            DEFAULT_PACKS.iter().try_for_each(|(name, _)| self.pack(name).map(drop))?;
        }
        for (index, Scalar(name)) in file.include.iter().enumerate() {
            let error = |message| source.error(&[Step::Key("include"), Step::Item(index)], message);
            self.include(name, folder, error)?;
        }
        let source = Arc::new(source);
        self.sources.push(source.clone());
        let unless = file.unless.0.unwrap_or_default();
        let rules = file.blocks.into_iter().flatten().enumerate().collect();
        self.blocks.push(Blocks { top: self.top, source, unless, rules });
        Ok(())
    }

    /// Gives `false` if there is no such pack.
    fn pack(&mut self, name: &str) -> Result<bool, LoadError> {
        let Some(pack) = PACKS.iter().find(|pack| pack.name == name) else {
            return Ok(false);
        };
        let is_needed = self.only_for.is_none() || pack.yaml.contains("runtime:");
        if is_needed && !self.packs.contains(&name) {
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
        let mut catalog = Catalog::default();
        for Added { name, entry, standing, .. } in &self.added {
            catalog.add(name, entry, *standing);
        }
        if let Some(program) = &self.only_for {
            for file in &mut self.blocks {
                file.rules.retain(|(_, rule)| may_watch(rule, program, &catalog));
            }
        }
        let audit = std::mem::take(&mut self.audit).with_defaults();
        let protected: Vec<PathBuf> = self.readings.iter().map(|(path, _)| path.clone()).collect();
        let logs = audit.paths().map(PathBuf::from).collect();
        let placeholders = Placeholders::new(&home::folder(), protected.clone(), logs);
        let rules = blocks::compile(std::mem::take(&mut self.blocks), &placeholders)?;
        Ok(Policy {
            index: Index::new(&rules),
            rules,
            catalog,
            added: std::mem::take(&mut self.added),
            audit,
            sources: std::mem::take(&mut self.sources),
            digest: Default::default(),
            files: std::mem::take(&mut self.files),
            readings: self.readings.clone(),
            packs: std::mem::take(&mut self.packs),
            protected,
        })
    }
}

fn unreadable(path: &Path, error: &io::Error) -> LoadError {
    LoadError::in_file(path.display(), format!("cannot read the policy: {error}"))
}

/// Whether nothing is at `path`. A link to nothing is a policy that has gone missing.
fn is_absent(path: &Path, error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        && !path.is_symlink()
}

#[cfg(test)]
mod tests;
