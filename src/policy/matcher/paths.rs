//! The globs of `paths`, `writes` and `removes`, with their placeholders.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::compile::bad_glob;
use crate::effects::text::{CLASS, SOME, STAR, any_number};
use crate::effects::{Glob, normalize};
use crate::policy::diagnostic::unknown;

/// One glob as written. Those of the packs are compiled when first needed, to keep starting cheap.
#[derive(Debug)]
pub struct Paths {
    written: String,
    placeholders: Arc<Placeholders>,
    globs: OnceLock<Vec<Glob>>,
}

impl Paths {
    pub fn new(
        glob: &str,
        placeholders: &Arc<Placeholders>,
        is_shipped: bool,
    ) -> Result<Self, String> {
        let globs = if is_shipped { OnceLock::new() } else { placeholders.globs(glob)?.into() };
        Ok(Self { written: glob.into(), placeholders: placeholders.clone(), globs })
    }

    pub fn globs(&self) -> &[Glob] {
        self.globs.get_or_init(|| self.placeholders.globs(&self.written).unwrap_or_default())
    }
}

/// What `~` and the placeholders in a glob stand for, as marked text.
#[derive(Debug)]
pub struct Placeholders {
    home: Vec<String>,
    named: [(&'static str, Vec<String>); 2],
}

impl Placeholders {
    pub fn new(home: &Path, policy_files: &[PathBuf], audit_log: &Path) -> Self {
        let policy_files = policy_files
            .iter()
            .flat_map(|path| spellings(path).into_iter().chain(unknown_beside(path)))
            .collect();
        // Rotated files are the log too. A device that takes it, such as /dev/null, is open to all.
        let is_device = audit_log.starts_with("/dev") && !audit_log.starts_with("/dev/shm");
        let log = spellings(audit_log);
        let rotated = log.iter().map(|path| format!("{path}{CLASS}.-]{}", any_number()));
        let live = log.iter().cloned().chain(unknown_beside(audit_log)).filter(|_| !is_device);
        let logs = rotated.chain(live).collect();
        let named = [("{policy_files}", policy_files), ("{audit_log}", logs)];
        Self { home: spellings(home), named }
    }

    fn globs(&self, glob: &str) -> Result<Vec<Glob>, String> {
        if let Some((_, paths)) = self.named.iter().find(|(name, _)| *name == glob) {
            return Ok(paths.iter().map(|path| Glob::of(path)).collect());
        }
        if glob.starts_with('{') && glob.ends_with('}') && !glob.contains(',') {
            return Err(unknown(
                "placeholder",
                glob,
                &self.named.each_ref().map(|(name, _)| *name),
            ));
        }
        if glob.starts_with('$') || glob.contains(", ") {
            return Err("a path takes no variable (write ~ for the home folder), and several take a list: [a, b]".into());
        }
        let mut globs = Vec::new();
        for text in Glob::alternatives(glob).map_err(bad_glob)? {
            let text = if text.len() > 1 && text.ends_with('/') {
                format!("{text}{STAR}{STAR}")
            } else {
                text
            };
            let mut add = |path: &str| globs.push(Glob::of(&normalize(path)));
            match text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
                Some(rest) => self.home.iter().for_each(|home| add(&format!("{home}{rest}"))),
                None if text.starts_with('/') => add(&text),
                // As in .gitignore, a relative glob matches at any depth.
                None => add(&format!("{STAR}{STAR}/{text}")),
            }
        }
        Ok(globs)
    }
}

/// In a folder of forge-bash's own, a file whose name isn't known is taken for `path` too:
/// `cp new/* ~/.config/forge-bash`.
fn unknown_beside(path: &Path) -> Option<String> {
    let folder = path.parent().filter(|folder| folder.ends_with("forge-bash"))?;
    Some(format!("{}/{SOME}", normalize(&folder.to_string_lossy())))
}

/// `path` as given, and with its links resolved as far as it exists.
fn spellings(path: &Path) -> Vec<String> {
    let existing = path.ancestors().find(|above| above.exists());
    let real = existing
        .and_then(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
    let mut texts: Vec<_> = std::iter::once(path)
        .chain(real.as_deref())
        .map(|path| normalize(&path.to_string_lossy()))
        .collect();
    texts.dedup();
    texts
}
