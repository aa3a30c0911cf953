//! The matchers on paths: which paths each looks at, and which of them an exception excuses.

use super::paths::Paths;
use super::subject::{Path, Subject};
use crate::programs::{Role, Use};
use crate::text::Glob;
use crate::work::Limit;

/// One of `paths`, `reads`, `writes` and `removes`.
#[derive(Debug)]
pub struct Touch {
    pub kind: Kind,
    pub globs: Vec<Paths>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Operand,
    Read,
    /// Written or removed.
    Written,
    Removed,
}

impl Kind {
    /// The paths of this kind that `subject` has.
    pub fn paths<'s>(self, subject: &'s Subject) -> Result<impl Iterator<Item = &'s Path>, Limit> {
        let paths = match self {
            Self::Operand => subject.operands()?,
            Self::Read => subject.reads()?,
            Self::Written | Self::Removed => subject.writes()?,
        };
        Ok(paths.iter().filter(move |path| self.takes_in(path.usage)))
    }

    fn takes_in(self, usage: Use) -> bool {
        match self {
            Self::Operand => true,
            Self::Read => usage == Use::Read,
            Self::Written => usage != Use::Read,
            Self::Removed => usage == Use::Remove,
        }
    }
}

impl Touch {
    /// Whether `path` can be one that it names.
    pub fn names(&self, path: &Path, subject: &Subject) -> Result<bool, Limit> {
        let Some(own) = &path.glob else { return Ok(true) };
        let mut tried = 0;
        let mut is_touched = |glob: &Glob| {
            tried += 1;
            glob.is_touched(own, &path.reach)
        };
        let project = &subject.invocation.project;
        let names = self.globs.iter().any(|paths| paths.any(project, &mut is_touched));
        (path.cost * tried).pay(subject.budget)?;
        Ok(names)
    }

    /// Whether, as part of an exception, it names all that `path` can be. The rule took that path
    /// for one of `kind`.
    pub fn excuses(&self, path: &Path, kind: Kind, subject: &Subject) -> Result<bool, Limit> {
        if kind != Kind::Operand && !self.kind.takes_in(path.usage) {
            return Ok(false);
        }
        (path.cost * self.globs.len()).pay(subject.budget)?;
        let project = &subject.invocation.project;
        let is_covered =
            |own: &Glob| self.globs.iter().any(|paths| paths.covers(own, &path.reach, project));
        Ok(path.role == Role::Holder || path.glob.iter().chain(&path.origin).any(is_covered))
    }
}
