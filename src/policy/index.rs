//! Finds the few rules that can match a program, so that a check doesn't slow down with their number.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::rule::Rule;

/// A rule is known here by its position among the rules of the policy.
#[derive(Debug)]
pub struct Index {
    /// Each program that a rule names in full.
    names: GlobSet,
    /// The rule of each of those, in the same order.
    owners: Vec<usize>,
    /// Each other rule, after the text that a program's name must start with: `mkfs` for `mkfs*`,
    /// and nothing for a rule on any program. In the set, they would cost an automaton at each start.
    by_prefix: Vec<(String, usize)>,
}

impl Index {
    pub fn new(rules: &[Rule]) -> Result<Self, globset::Error> {
        let (mut names, mut owners, mut by_prefix) = (GlobSetBuilder::new(), vec![], vec![]);
        for (position, rule) in rules.iter().enumerate() {
            if rule.when.programs().is_empty() {
                by_prefix.push((String::new(), position));
            }
            for program in rule.when.programs() {
                if program.is_literal() {
                    let name = globset::escape(&program.prefix());
                    names.add(GlobBuilder::new(&name).backslash_escape(false).build()?);
                    owners.push(position);
                } else {
                    by_prefix.push((program.prefix(), position));
                }
            }
        }
        Ok(Self { names: names.build()?, owners, by_prefix })
    }

    /// Whether a rule is about the program `name` in particular, and not about any program.
    pub fn has(&self, name: &str) -> bool {
        let mut prefixes = self.by_prefix.iter().map(|(prefix, _)| prefix);
        self.names.is_match(name)
            || prefixes.any(|prefix| !prefix.is_empty() && name.starts_with(prefix))
    }

    /// The rules that may match the program `name`.
    pub fn candidates(&self, name: &str) -> impl Iterator<Item = usize> {
        let named = self.names.matches(name).into_iter().map(|glob| self.owners[glob]);
        let prefixed = self.by_prefix.iter().filter(move |(prefix, _)| name.starts_with(prefix));
        named.chain(prefixed.map(|(_, position)| *position))
    }
}
