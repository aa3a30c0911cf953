//! Works out the programs that a command would run and the paths that it would write.

mod context;

pub use context::{Context, Environment};
