//! The globs of `paths`, `writes` and `removes`, with their placeholders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::policy::diagnostic::{bad_glob, unknown};
use crate::policy::roots::SYSTEM_ROOTS;
use crate::text::{Glob, Hole, Text};

/// What one glob of a rule names.
#[derive(Debug, Clone)]
pub struct Paths {
    globs: Arc<[Glob]>,
    /// It names the system's roots too. They are many, and are read only if a command gets to them.
    has_roots: bool,
}

impl Paths {
    fn of(paths: impl IntoIterator<Item = Text>) -> Self {
        Self { globs: paths.into_iter().map(|path| Glob::of(&path)).collect(), has_roots: false }
    }

    pub fn globs(&self) -> impl Iterator<Item = &Glob> {
        let roots = if self.has_roots { &SYSTEM_ROOTS[..] } else { &[] };
        self.globs.iter().chain(roots)
    }
}

/// What `~` and the placeholders in a glob stand for.
pub struct Placeholders {
    home: Vec<Text>,
    named: [(&'static str, Paths); 3],
}

impl Placeholders {
    pub fn new(home: &Path, policy_files: &[PathBuf], audit_log: &Path) -> Self {
        let own = |path: &Path| spellings(path).into_iter().chain(unknown_beside(path));
        let policy_files = policy_files.iter().flat_map(|path| own(path));
        let rotated = |log: Text| log + &Text::glob("[.-]") + &Text::any_number();
        let mut logs: Vec<Text> = spellings(audit_log).into_iter().map(rotated).collect();
        // A device that takes the log, such as /dev/null, is open to all.
        if !audit_log.starts_with("/dev") || audit_log.starts_with("/dev/shm") {
            logs.extend(own(audit_log));
        }
        let home = spellings(home);
        let named = [
            ("{policy_files}", Paths::of(policy_files)),
            ("{audit_log}", Paths::of(logs)),
            ("{roots}", Paths { has_roots: true, ..Paths::of(home.clone()) }),
        ];
        Self { home, named }
    }

    pub fn compile(&self, glob: &str) -> Result<Paths, String> {
        if let Some((_, paths)) = self.named.iter().find(|(name, _)| *name == glob) {
            return Ok(paths.clone());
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
        let alternatives = Text::alternatives(glob).map_err(bad_glob)?;
        let paths = alternatives.into_iter().flat_map(|text| self.absolute(text));
        Ok(Paths::of(paths.map(|path| path.normalized())))
    }

    fn absolute(&self, mut glob: Text) -> Vec<Text> {
        if glob.len() > 1 && glob.as_str().ends_with('/') {
            glob += &Text::glob("**");
        }
        match glob
            .strip_prefix("~")
            .filter(|rest| rest.is_empty() || rest.as_str().starts_with('/'))
        {
            Some(rest) => self.home.iter().map(|home| home.clone() + &rest).collect(),
            None if glob.as_str().starts_with('/') => vec![glob],
            // As in .gitignore, a relative glob matches at any depth.
            None => vec![Text::glob("**").child(&glob)],
        }
    }
}

fn text(path: &Path) -> Text {
    Text::from(&*path.to_string_lossy()).normalized()
}

/// In a folder of forge-bash's own, a file whose name isn't known is taken for `path` too:
/// `cp new/* ~/.config/forge-bash`.
fn unknown_beside(path: &Path) -> Option<Text> {
    let folder = path.parent().filter(|folder| folder.ends_with("forge-bash"))?;
    Some(text(folder).child(&Hole::Something.into()))
}

/// `path` as given, and with its links resolved as far as it exists.
fn spellings(path: &Path) -> Vec<Text> {
    let existing = path.ancestors().find(|above| above.exists());
    let real = existing
        .and_then(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
    let mut texts: Vec<_> = std::iter::once(path).chain(real.as_deref()).map(text).collect();
    texts.dedup();
    texts
}
