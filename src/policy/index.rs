//! Finds the few rules that can match a program, so that a check doesn't slow down with their number.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::rule::Rule;

/// A rule is known by its place in the policy.
#[derive(Debug)]
pub struct Index {
    /// A name, or the start of one with a `*`. For those two kinds globset builds no regex.
    names: GlobSet,
    /// The rule of each of `names`.
    owners: Vec<usize>,
    /// The rules that can match a name whatever it starts with.
    general: Vec<usize>,
}

impl Index {
    pub fn new(rules: &[Rule]) -> Result<Self, globset::Error> {
        let (mut names, mut owners, mut general) = (GlobSetBuilder::new(), Vec::new(), Vec::new());
        for (place, rule) in rules.iter().enumerate() {
            if rule.when.programs().is_empty() {
                general.push(place);
            }
            for program in rule.when.programs() {
                let prefix = globset::escape(&program.prefix());
                if prefix.is_empty() {
                    general.push(place);
                    continue;
                }
                let glob = if program.is_literal() { prefix } else { prefix + "*" };
                names.add(GlobBuilder::new(&glob).backslash_escape(false).build()?);
                owners.push(place);
            }
        }
        Ok(Self { names: names.build()?, owners, general })
    }

    /// Whether a rule is about this very program.
    pub fn has(&self, name: &str) -> bool {
        self.names.is_match(name)
    }

    /// The rules that may match a program that goes by these names.
    pub fn candidates<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<usize> {
        let named = names.flat_map(|name| self.names.matches(name)).map(|glob| self.owners[glob]);
        named.chain(self.general.iter().copied()).collect()
    }
}
