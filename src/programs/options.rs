//! The options that a program was given, and questions about them.

use super::entry::Condition;
use crate::text::Field;

/// One option as it was given. A cluster such as `-rf` gives one for each letter.
pub struct GivenOption<'a> {
    /// The place of its word among the arguments.
    pub index: usize,
    /// `-` or `--`.
    pub dashes: &'a str,
    pub name: &'a str,
    /// It stands for each long option that starts with its name.
    pub abbreviates: bool,
    /// The word that holds its value, and where in that word the value starts.
    pub value: Option<(&'a Field, usize)>,
}

impl GivenOption<'_> {
    pub fn is(&self, flag: &str) -> bool {
        flag.strip_prefix(self.dashes) == Some(self.name) || (self.abbreviates && self.starts(flag))
    }

    /// Whether it is the start of the long option `flag`.
    fn starts(&self, flag: &str) -> bool {
        let is_start = |long: &str| !self.name.is_empty() && long.starts_with(self.name);
        self.dashes == "--" && flag.strip_prefix("--").is_some_and(is_start)
    }

    pub fn value(&self) -> Option<Field> {
        let (word, start) = self.value?;
        Some(word.with(word.text.part(|text| &text[start..])))
    }
}

#[derive(Clone, Copy)]
pub struct GivenOptions<'s, 'a>(pub(super) &'s [GivenOption<'a>]);

impl<'s, 'a> GivenOptions<'s, 'a> {
    /// Those that stand before the argument at `index`.
    pub fn before(self, index: usize) -> Self {
        Self(&self.0[..self.0.partition_point(|given| given.index < index)])
    }

    pub fn named(self, flags: &[impl AsRef<str>]) -> impl Iterator<Item = &'s GivenOption<'a>> {
        self.0.iter().filter(move |given| flags.iter().any(|flag| given.is(flag.as_ref())))
    }

    /// Whether any of `flags` was given.
    pub fn has(self, flags: &[impl AsRef<str>]) -> bool {
        self.named(flags).next().is_some()
    }

    /// Every value of each of `flags`.
    pub fn values(self, flags: &[impl AsRef<str>]) -> impl Iterator<Item = Field> {
        self.named(flags).filter_map(GivenOption::value)
    }

    /// The last of those.
    pub fn value(self, flags: &[impl AsRef<str>]) -> Option<Field> {
        self.values(flags).last()
    }

    pub fn meet(self, conditions: &[Condition]) -> bool {
        conditions.iter().any(|condition| condition.flag().is_none_or(|flag| self.has(&[flag])))
    }

    /// Whether one of `when` was given, if any is listed, and none of `unless`.
    pub fn allow(self, when: &[impl AsRef<str>], unless: &[impl AsRef<str>]) -> bool {
        (when.is_empty() || self.has(when)) && !self.has(unless)
    }

    /// Whether a rule's `flag` was given. Any program is taken to accept an abbreviation, but not
    /// one that fits one of `others` too. `-rf` counts also where its letters are given apart.
    pub fn has_rule_flag(self, flag: &str, others: &[String]) -> bool {
        let is_given = |given: &GivenOption| {
            flag.strip_prefix(given.dashes) == Some(given.name)
                || (given.starts(flag) && !others.iter().any(|other| given.starts(other)))
        };
        let has_letter = |letter: char| self.has(&[format!("-{letter}")]);
        self.0.iter().any(is_given)
            || (!flag.starts_with("--") && flag.chars().skip(1).all(has_letter))
    }
}
