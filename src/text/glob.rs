//! A glob for a path, and whether an operand can touch what it names.

use super::name::Name;
use super::sentinels::STAR;
use super::sequences::{covers, overlap};
use super::value::Text;

/// Each `None` is a `**`, which stands for any number of components.
#[derive(Debug, Clone)]
pub struct Glob(Vec<Option<Name>>);

/// How much of what is below a path is affected with it.
#[derive(Clone)]
pub enum Reach {
    /// This many levels of it.
    Levels(usize),
    /// What has this name, and not the path itself.
    Named(Name),
}

impl Reach {
    pub const FILE: Self = Self::Levels(0);
    pub const CHILDREN: Self = Self::Levels(1);
    pub const TREE: Self = Self::Levels(usize::MAX);
}

impl Glob {
    /// Reads a normalized path. Its first component is empty, unless the directory that it starts
    /// from is unknown.
    pub fn of(path: &Text) -> Self {
        let path = path.0.strip_suffix('/').unwrap_or(&path.0);
        let component = |text: &str| {
            if text.chars().eq([STAR, STAR]) { None } else { Some(Name::of_marked(text)) }
        };
        Self(path.split('/').map(component).collect())
    }

    /// Whether it matches every path that `operand` can stand for.
    pub fn covers(&self, operand: &Self) -> bool {
        let takes_in = |own: &Option<Name>, other: &Option<Name>| match (own, other) {
            (Some(own), Some(other)) => own.covers(other),
            _ => false,
        };
        covers(&self.0, &operand.0, Option::is_none, takes_in)
    }

    /// Whether an operand that affects things as far as `reach` can touch a path of this pattern.
    pub fn is_touched(&self, operand: &Self, reach: &Reach) -> bool {
        let is_named = |own: &[Option<Name>]| {
            let agree = |own: &Option<Name>, other: &Option<Name>| match (own, other) {
                (Some(own), Some(other)) => own.names(other),
                _ => false,
            };
            overlap(own, &operand.0, Option::is_none, agree)
        };
        // A folder may hold a match for a `**` or not: that is no reason to keep every folder.
        let fixed = self.0.iter().take_while(|component| component.is_some()).count();
        let is_within = |levels: usize| {
            let shortest = self.0.len().saturating_sub(levels).max(1);
            (shortest..=fixed).any(|length| is_named(&self.0[..length]))
        };
        match reach {
            Reach::Levels(0) => is_named(&self.0),
            Reach::Levels(levels) => is_named(&self.0) || is_within(*levels),
            Reach::Named(name) => {
                let last = self.0.last().and_then(Option::as_ref);
                last.is_some_and(|last| last.without_stars().overlaps(name))
                    && is_within(usize::MAX)
            }
        }
    }
}
