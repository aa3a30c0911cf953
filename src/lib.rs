//! A shell for AI agents: every command is parsed, checked against a policy, recorded and run.
//!
//! The product is the `forge-bash` binary. The library offers its guard alone.

mod audit;
mod cli;
mod clients;
mod effects;
mod excerpt;
mod exec;
mod format;
mod forms;
mod gate;
mod home;
mod mcp;
mod own_binary;
mod pipeline;
mod policy;
mod processes;
mod programs;
mod project;
mod quote;
mod reply;
mod resend;
mod runtime;
mod shipped;
mod show;
mod syntax;
mod terminal;
mod text;
mod trash;
mod variables;
mod work;

pub use cli::main;
pub use effects::{Context, Environment};
pub use policy::{Block, LoadError, Policy, Verdict};
pub use work::Limit;
