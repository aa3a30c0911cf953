//! The matchers of a rule, and whether they hold for an invocation.

mod compile;
pub mod disk;
mod paths;
mod pattern;
mod subject;
mod touch;

pub use paths::Placeholders;
pub use pattern::regex;
pub use subject::Subject;

use crate::effects::Shape;
use crate::text::{Hole, Name, Text};
use crate::work::{Cost, Limit};
use pattern::Pattern;
use subject::Path;
use touch::{Kind, Touch};

/// Each list is "any of", and holds if it is empty.
#[derive(Debug, Default)]
pub struct Matcher {
    programs: Vec<Name>,
    subcommands: Vec<Vec<Name>>,
    flags: Vec<String>,
    args: Vec<Pattern>,
    stdin: Vec<Pattern>,
    /// All of these must hold.
    touches: Vec<Touch>,
    shapes: Vec<Shape>,
    is_local: bool,
    /// Each key with its values, as written.
    pub written: Vec<(&'static str, Vec<String>)>,
}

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

impl Question<'_> {
    /// Whether one of `texts` is taken to match whatever is asked of it.
    fn grants<'t>(self, texts: impl IntoIterator<Item = &'t Text>) -> bool {
        matches!(self, Self::CouldHold) && texts.into_iter().any(|text| text.has(Hole::Anything))
    }

    fn counts(self, path: &Path) -> bool {
        match self {
            Self::Holds => path.glob.is_some(),
            Self::CouldHold => true,
            Self::Excepts(_) => path.glob.is_some() && path.if_empty.is_none(),
        }
    }
}

impl Matcher {
    /// How many matchers it has, besides `scope`.
    pub fn count(&self) -> usize {
        self.written.iter().filter(|(key, _)| *key != "scope").count()
    }

    /// Whether it asks for a certain program and something more of it, so that words which match
    /// it are that program's command and no chance.
    pub fn is_specific(&self) -> bool {
        (!self.programs.is_empty() && self.count() > 1)
            || self.touches.iter().any(|touch| touch.kind != Kind::Operand)
    }

    /// Whether it holds wherever `other` does, because it only repeats what that says.
    pub fn repeats(&self, other: &Self) -> bool {
        self.written.iter().all(|(key, own)| {
            let is_within = |values: &[String]| values.iter().all(|value| own.contains(value));
            other.written.iter().any(|(same, values)| same == key && is_within(values))
        })
    }

    pub fn has_paths(&self) -> bool {
        !self.touches.is_empty()
    }

    pub fn programs(&self) -> &[Name] {
        &self.programs
    }

    pub fn matches(
        &self,
        subject: &Subject,
        question: Question,
    ) -> Result<Option<Evidence>, Limit> {
        let invocation = subject.invocation;
        Cost::STEP.pay(subject.budget)?;
        if (self.is_local && invocation.route.remote)
            || !self.has_shape(subject)
            || !self.has_program(subject, question)
        {
            return Ok(None);
        }
        let has_any_words = question.grants(invocation.words.iter().map(|word| &word.text));
        if !(has_any_words
            || (self.has_subcommand(subject)?
                && self.has_flag(subject, question)?
                && self.may_have_args(subject)?))
        {
            return Ok(None);
        }
        let Some(evidence) = self.touched(subject, question, &[])? else { return Ok(None) };
        // Regexes come last, as they may still have to be built.
        let (args, input) = (subject.args(), invocation.input.as_deref());
        let holds = (has_any_words || finds(&self.args, args, subject)?)
            && (finds(&self.stdin, input, subject)? || question.grants(input));
        Ok(holds.then_some(evidence))
    }

    /// It spares most commands the resolving of their paths, which at run time reads the disk.
    fn may_have_args(&self, subject: &Subject) -> Result<bool, Limit> {
        for pattern in &self.args {
            for arg in subject.invocation.args() {
                Cost::scan(arg.text.len()).pay(subject.budget)?;
                if pattern.may_find(&arg.text) {
                    return Ok(true);
                }
            }
        }
        Ok(self.args.is_empty())
    }

    fn has_shape(&self, subject: &Subject) -> bool {
        self.shapes.is_empty() || self.shapes.iter().any(|shape| subject.has_shape(*shape))
    }

    fn has_program(&self, subject: &Subject, question: Question) -> bool {
        // An alias that someone adds to the catalog must not open an exception.
        let takes_aliases = !matches!(question, Question::Excepts(_));
        self.programs.is_empty()
            || question.grants([&subject.program])
            || subject.runs(&self.programs)
            || (takes_aliases && subject.runs_alias_of(&self.programs))
    }

    fn has_subcommand(&self, subject: &Subject) -> Result<bool, Limit> {
        for words in &self.subcommands {
            if subject.has_subcommand(words)? {
                return Ok(true);
            }
        }
        Ok(self.subcommands.is_empty())
    }

    fn has_flag(&self, subject: &Subject, question: Question) -> Result<bool, Limit> {
        (Cost::STEP * self.flags.len() * subject.invocation.words.len()).pay(subject.budget)?;
        // `--force` is no abbreviation of `--force-with-lease` where the rule is about `--force`.
        let others = if let Question::Excepts(rule) = question { &rule.flags[..] } else { &[] };
        let is_given = |flag: &String| subject.arguments().options().has_rule_flag(flag, others);
        Ok(self.flags.is_empty() || self.flags.iter().any(is_given))
    }

    /// Given that it matches: whether it still does without the paths that `exceptions` excuse.
    pub fn matches_beyond(
        &self,
        exceptions: &[&Self],
        subject: &Subject,
        question: Question,
    ) -> Result<Option<Evidence>, Limit> {
        let excuses: Vec<&Touch> = exceptions.iter().flat_map(|it| &it.touches).collect();
        if self.has_paths() {
            return self.touched(subject, question, &excuses);
        }
        // With no paths of its own, it is about all those of the kinds that the exceptions name.
        for Touch { kind, .. } in &excuses {
            for path in kind.paths(subject)? {
                if !is_excused(path, *kind, &excuses, subject)? {
                    return Ok(Some(Evidence { if_empty: path.if_empty.clone() }));
                }
            }
        }
        Ok(None)
    }

    /// Whether each matcher on paths holds, for a path that isn't excused.
    fn touched(
        &self,
        subject: &Subject,
        question: Question,
        excuses: &[&Touch],
    ) -> Result<Option<Evidence>, Limit> {
        let mut evidence = Evidence::default();
        'touches: for touch in &self.touches {
            for path in touch.kind.paths(subject)?.filter(|path| question.counts(path)) {
                if touch.names(path, subject)? && !is_excused(path, touch.kind, excuses, subject)? {
                    evidence.if_empty = evidence.if_empty.or_else(|| path.if_empty.clone());
                    continue 'touches;
                }
            }
            return Ok(None);
        }
        Ok(Some(evidence))
    }
}

fn is_excused(
    path: &Path,
    kind: Kind,
    excuses: &[&Touch],
    subject: &Subject,
) -> Result<bool, Limit> {
    for excuse in excuses {
        if excuse.excuses(path, kind, subject)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether one of `patterns` is found in one of `texts`, or there is no pattern.
fn finds<'a>(
    patterns: &[Pattern],
    texts: impl IntoIterator<Item = &'a Text>,
    subject: &Subject,
) -> Result<bool, Limit> {
    if patterns.is_empty() {
        return Ok(true);
    }
    for text in texts {
        (Cost::each(text.len()) * patterns.len()).pay(subject.budget)?;
        for pattern in patterns {
            if pattern.finds(text)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
