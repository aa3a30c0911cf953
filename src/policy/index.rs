//! Finds the few rules that can match a program, so that a check doesn't slow down with their number.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::rule::Rule;

/// A rule is known by its place in the policy.
#[derive(Debug)]
pub struct Index {
    /// The programs that rules name in full, and the rule of each.
    names: GlobSet,
    owners: Vec<usize>,
    /// How a name must start for each other rule: `mkfs` for `mkfs*`, and empty for a rule on any
    /// program. There are few, and a set would build an automaton for them at every start.
    starts: Vec<(String, usize)>,
}

impl Index {
    pub fn new(rules: &[Rule]) -> Result<Self, globset::Error> {
        let (mut names, mut owners, mut starts) = (GlobSetBuilder::new(), Vec::new(), Vec::new());
        for (place, rule) in rules.iter().enumerate() {
            if rule.when.programs().is_empty() {
                starts.push((String::new(), place));
            }
            for program in rule.when.programs() {
                if program.is_literal() {
                    let name = globset::escape(&program.prefix());
                    names.add(GlobBuilder::new(&name).backslash_escape(false).build()?);
                    owners.push(place);
                } else {
                    starts.push((program.prefix(), place));
                }
            }
        }
        Ok(Self { names: names.build()?, owners, starts })
    }

    /// Whether a rule is about this very program.
    pub fn has(&self, name: &str) -> bool {
        let is_start = |(start, _): &(String, usize)| !start.is_empty() && name.starts_with(start);
        self.names.is_match(name) || self.starts.iter().any(is_start)
    }

    /// The rules that may match the program `name`.
    pub fn candidates(&self, name: &str) -> impl Iterator<Item = usize> {
        let named = self.names.matches(name).into_iter().map(|glob| self.owners[glob]);
        let started = self.starts.iter().filter(move |(start, _)| name.starts_with(start));
        named.chain(started.map(|(_, place)| *place))
    }
}
