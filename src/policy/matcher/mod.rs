//! The matchers of a rule, and whether they hold for an invocation.

mod compile;
mod subject;

use std::sync::OnceLock;

use regex::Regex;

pub use compile::{Placeholders, regex};
pub use subject::Subject;

use crate::effects::text::{ANY, show};
use crate::effects::{Glob, Name, Shape};
use crate::syntax::Limit;
use subject::Path;

const RULE_COST: usize = 20;

/// Each list is "any of", and holds if it is empty.
#[derive(Debug, Default)]
pub struct Matcher {
    programs: Vec<Name>,
    subcommands: Vec<Vec<Name>>,
    flags: Vec<String>,
    paths: Vec<Glob>,
    args: Vec<Pattern>,
    stdin: Vec<Pattern>,
    writes: Vec<Glob>,
    removes: Vec<Glob>,
    shapes: Vec<Shape>,
    pub is_local: bool,
    /// Each key with its values, as written.
    pub written: Vec<(&'static str, Vec<String>)>,
}

/// A regex. Those of the packs are compiled when first needed, to keep starting cheap.
#[derive(Debug)]
struct Pattern(String, OnceLock<Option<Regex>>);

/// What a match rests on, where the refusal should say so.
#[derive(Default)]
pub struct Evidence {
    /// The argument that matched, and the path that it is if its unknown values are empty.
    pub if_empty: Option<(String, String)>,
    /// Some of the invocation was too much to work out, and was taken to match.
    pub is_guess: bool,
}

impl Pattern {
    fn finds(&self, text: &str) -> bool {
        let regex = self.1.get_or_init(|| Regex::new(&self.0).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(&show(text)))
    }
}

impl Matcher {
    /// How many matchers it has, besides `scope`.
    pub fn count(&self) -> usize {
        self.written.len() - usize::from(self.is_local)
    }

    pub fn program_prefixes(&self) -> Vec<String> {
        match &self.programs[..] {
            [] => vec![String::new()],
            programs => programs.iter().map(Name::prefix).collect(),
        }
    }

    /// `excepts` is the matcher to which this one is an exception, if it is one. What can't be
    /// worked out counts for a block, and never for an exception.
    pub fn matches(
        &self,
        subject: &Subject,
        excepts: Option<&Self>,
    ) -> Result<Option<Evidence>, Limit> {
        let invocation = subject.invocation;
        subject.budget.spend(RULE_COST)?;
        let any_word = excepts.is_none() && subject.has_any_word;
        let any_input = excepts.is_none()
            && invocation
                .input
                .as_ref()
                .is_some_and(|text| !self.stdin.is_empty() && text.contains(ANY));
        let holds = !(self.is_local && invocation.route.remote)
            && (self.shapes.is_empty()
                || self.shapes.iter().any(|shape| invocation.shapes.contains(shape)))
            && (self.programs.is_empty() || subject.runs(&self.programs))
            && (self.subcommands.is_empty()
                || any_word
                || subject.has_subcommand(&self.subcommands)?)
            && (self.flags.is_empty() || any_word || self.has_flag(subject, excepts))
            && (self.args.is_empty()
                || any_word
                || finds(&self.args, invocation.args().iter().map(|arg| &*arg.text), subject)?)
            && (self.stdin.is_empty()
                || any_input
                || finds(&self.stdin, invocation.input.as_deref().into_iter(), subject)?);
        if !holds {
            return Ok(None);
        }
        let mut evidence = Evidence { if_empty: None, is_guess: subject.has_any_word || any_input };
        let keys =
            [(&self.paths, false, false), (&self.writes, true, false), (&self.removes, true, true)];
        for (globs, are_writes, only_removed) in keys {
            if globs.is_empty() {
                continue;
            }
            let paths = if are_writes { subject.writes()? } else { subject.operands()? };
            let paths = paths.iter().filter(|path| path.is_removed || !only_removed);
            let paths = paths.filter(|path| excepts.is_none() || path.is_certain());
            let Some(path) = first_touched(globs, paths, subject)? else { return Ok(None) };
            evidence.is_guess |= path.glob.is_none();
            evidence.if_empty = evidence.if_empty.or_else(|| path.if_empty.clone());
        }
        Ok(Some(evidence))
    }

    fn has_flag(&self, subject: &Subject, excepts: Option<&Self>) -> bool {
        // `--force` is no abbreviation of `--force-with-lease` where the rule is about `--force`.
        let others = excepts.map_or(&[][..], |rule| &rule.flags);
        self.flags.iter().any(|flag| subject.arguments().has_flag(flag, others))
    }
}

fn finds<'a>(
    patterns: &[Pattern],
    texts: impl Iterator<Item = &'a str>,
    subject: &Subject,
) -> Result<bool, Limit> {
    for text in texts {
        subject.budget.spend(patterns.len() * (text.len() + 10))?;
        if patterns.iter().any(|pattern| pattern.finds(text)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn first_touched<'a>(
    globs: &[Glob],
    paths: impl Iterator<Item = &'a Path>,
    subject: &Subject,
) -> Result<Option<&'a Path>, Limit> {
    for path in paths {
        subject.budget.spend(globs.len() * path.cost)?;
        if path
            .glob
            .as_ref()
            .is_none_or(|own| globs.iter().any(|glob| glob.is_touched(own, &path.reach)))
        {
            return Ok(Some(path));
        }
    }
    Ok(None)
}
