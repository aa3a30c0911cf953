//! The matchers of a rule, and whether they hold for an invocation.

mod compile;
mod paths;
mod subject;

use std::sync::OnceLock;

use regex::Regex;

pub use compile::regex;
pub use paths::Placeholders;
pub use subject::Subject;

use crate::effects::text::show;
use crate::effects::{Name, Shape};
use crate::syntax::Limit;
use paths::Paths;
use subject::{Path, has_any};

const RULE_COST: usize = 20;

/// Each list is "any of", and holds if it is empty.
#[derive(Debug, Default)]
pub struct Matcher {
    programs: Vec<Name>,
    subcommands: Vec<Vec<Name>>,
    flags: Vec<String>,
    paths: Vec<Paths>,
    args: Vec<Pattern>,
    stdin: Vec<Pattern>,
    writes: Vec<Paths>,
    removes: Vec<Paths>,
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
}

/// What a matcher is asked.
#[derive(Clone, Copy)]
pub enum Question<'a> {
    Holds,
    /// What was too much to work out is taken to match.
    CouldHold,
    /// It is an exception to this matcher, so nothing uncertain counts.
    Excepts(&'a Matcher),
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

    /// Whether it holds wherever `other` does, because it only repeats what that says.
    pub fn repeats(&self, other: &Self) -> bool {
        self.written.iter().all(|(key, own)| {
            other
                .written
                .iter()
                .any(|(same, values)| same == key && values.iter().all(|value| own.contains(value)))
        })
    }

    pub fn program_prefixes(&self) -> Vec<String> {
        match &self.programs[..] {
            [] => vec![String::new()],
            programs => programs.iter().map(Name::prefix).collect(),
        }
    }

    pub fn matches(
        &self,
        subject: &Subject,
        question: Question,
    ) -> Result<Option<Evidence>, Limit> {
        let invocation = subject.invocation;
        subject.budget.spend(RULE_COST)?;
        let guesses = matches!(question, Question::CouldHold);
        let any_program = guesses && invocation.program().is_some_and(has_any);
        let any_word = guesses && invocation.words.iter().any(|word| has_any(&word.text));
        let holds = !(self.is_local && invocation.route.remote)
            && (self.shapes.is_empty()
                || self.shapes.iter().any(|shape| invocation.shapes.contains(shape)))
            && (self.programs.is_empty() || any_program || subject.runs(&self.programs))
            && (self.subcommands.is_empty()
                || any_word
                || subject.has_subcommand(&self.subcommands)?)
            && (self.flags.is_empty() || any_word || self.has_flag(subject, question)?);
        let Some(evidence) = holds.then(|| self.touches(subject, question)).transpose()?.flatten()
        else {
            return Ok(None);
        };
        // Regexes come last, as they may still have to be compiled.
        let (args, input) =
            (invocation.args().iter().map(|arg| &*arg.text), invocation.input.as_deref());
        let holds = (self.args.is_empty() || any_word || finds(&self.args, args, subject)?)
            && (self.stdin.is_empty()
                || (guesses && input.is_some_and(has_any))
                || finds(&self.stdin, input.into_iter(), subject)?);
        Ok(holds.then_some(evidence))
    }

    fn has_flag(&self, subject: &Subject, question: Question) -> Result<bool, Limit> {
        subject.budget.spend(10 * self.flags.len() * subject.invocation.words.len())?;
        // `--force` is no abbreviation of `--force-with-lease` where the rule is about `--force`.
        let others = if let Question::Excepts(rule) = question { &rule.flags[..] } else { &[] };
        Ok(self.flags.iter().any(|flag| subject.arguments().has_flag(flag, others)))
    }

    /// Whether `paths`, `writes` and `removes` hold.
    fn touches(&self, subject: &Subject, question: Question) -> Result<Option<Evidence>, Limit> {
        let mut evidence = Evidence::default();
        let keys =
            [(&self.paths, false, false), (&self.writes, true, false), (&self.removes, true, true)];
        for (globs, are_writes, only_removed) in
            keys.into_iter().filter(|(globs, ..)| !globs.is_empty())
        {
            let paths = if are_writes { subject.writes()? } else { subject.operands()? };
            let counts = |path: &&Path| match question {
                _ if only_removed && !path.is_removed => false,
                Question::Holds => path.glob.is_some(),
                Question::CouldHold => true,
                Question::Excepts(_) => path.glob.is_some() && path.if_empty.is_none(),
            };
            let Some(path) = first_touched(globs, paths.iter().filter(counts), subject)? else {
                return Ok(None);
            };
            evidence.if_empty = evidence.if_empty.or_else(|| path.if_empty.clone());
        }
        Ok(Some(evidence))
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
    globs: &[Paths],
    paths: impl Iterator<Item = &'a Path>,
    subject: &Subject,
) -> Result<Option<&'a Path>, Limit> {
    for path in paths {
        let Some(own) = &path.glob else { return Ok(Some(path)) };
        for globs in globs.iter().map(Paths::globs) {
            subject.budget.spend(globs.len() * path.cost)?;
            if globs.iter().any(|glob| glob.is_touched(own, &path.reach)) {
                return Ok(Some(path));
            }
        }
    }
    Ok(None)
}
