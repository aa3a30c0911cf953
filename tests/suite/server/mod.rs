//! The MCP server and the one-shot tool.

mod blocks;
mod endings;
mod execution;
mod faults;
mod protocol;
mod replies;
mod run;
mod spills;
