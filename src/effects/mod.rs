//! Works out the programs that a command would run and the paths that it would write.
//!
//! It walks the tree as bash would, but takes every branch and runs nothing. A variable has a set
//! of possible values, and text can have holes where its value isn't known (see [`text`]).

mod assume;
mod braces;
mod builtins;
mod command;
mod context;
mod edit;
mod evaluate;
mod expand;
mod feeders;
mod find;
mod flow;
mod functions;
mod glob;
mod invocation;
mod options;
mod parameter;
mod path;
mod printers;
mod shells;
mod state;
pub mod text;
mod walk;
mod wrappers;
mod writers;

pub use context::{Context, Environment};
pub use glob::{Glob, Name};
pub use invocation::{Field, Invocation, Reach, Shape};
pub use options::Arguments;
pub use path::normalize;

use crate::syntax::{Budget, Limit, MAX_COMMAND_BYTES};

/// What a command would do.
pub struct Effects {
    pub invocations: Vec<Invocation>,
    /// The limit that ended the walk, if it didn't get to the end.
    pub limit: Option<Limit>,
}

impl Effects {
    pub fn of(command: &str, context: &Context, budget: &Budget) -> Self {
        let mut walk = walk::Walk::new(command.into(), context, budget);
        let limit = if command.len() > MAX_COMMAND_BYTES {
            Some(Limit::Size)
        } else if command.contains('\0') {
            Some(Limit::Nul)
        } else {
            walk.start().err()
        };
        Self { invocations: walk.invocations, limit }
    }
}
