//! The bounds on a check. They count work and never read a clock, so a verdict is the same on a
//! busy machine.

use std::cell::Cell;

pub const MAX_COMMAND_BYTES: usize = 4 << 20;
pub const MAX_NESTING: usize = 200;
pub const MAX_STAGES: usize = 1000;

/// A bound on size or work that a command exceeds. Such a command never runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    #[error("the command is longer than the limit of 4 MiB: write large content in several parts")]
    Size,
    #[error("the command holds a NUL byte, which bash can't take: write it as printf '\\0'")]
    Nul,
    #[error("the command is nested deeper than the limit of {MAX_NESTING} levels: flatten it")]
    Nesting,
    #[error("a pipeline has more than the limit of 1,000 stages: split it")]
    Stages,
    #[error(
        "the command takes more than the limit of work to check, which is that of about 80,000 short commands, with each pass of a loop counted: split it into smaller ones"
    )]
    Work,
    #[error(
        "the command expands past the limit of what can be checked, where a rule could match: simplify it"
    )]
    Expansion,
}

/// The work left for one check. A unit is about a byte of memory or a few nanoseconds.
pub struct Budget(Cell<usize>);

impl Default for Budget {
    fn default() -> Self {
        Self::of(160 << 20)
    }
}

impl Budget {
    pub fn of(units: usize) -> Self {
        Self(Cell::new(units))
    }

    pub fn spend(&self, units: usize) -> Result<(), Limit> {
        let left = self.0.get();
        self.0.set(left.saturating_sub(units));
        if units <= left { Ok(()) } else { Err(Limit::Work) }
    }
}
