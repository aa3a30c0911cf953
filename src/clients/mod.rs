//! What each MCP client expects of a config and of a hook. A new client is a row of [`CLIENTS`].

mod config;
mod file;
mod hook;
mod json;
mod launch;
mod place;
mod server;
mod table;
mod toml;

use serde_json::Value;

pub use config::{Addition, install};
pub use file::Edited;
pub use hook::{Hook, HookInput, HookLaunch, ShellCall, link_for_hooks};
pub use launch::{Launch, Setting};
pub use place::Place;
pub use table::CLIENTS;

pub struct Client {
    pub name: &'static str,
    pub place: Place,
    syntax: Syntax,
    /// The key of the map of servers.
    servers: &'static str,
    command: CommandForm,
    /// The key of an entry's map of variables.
    variables: &'static str,
    /// Fields of the entry that the user may change, and that are then left alone.
    defaults: fn() -> Value,
    /// The field for the call timeout, and its value in the client's unit.
    timeout: Option<(&'static str, u64)>,
    /// The size of a result that the client cuts, or moves to a file, with its default settings.
    pub reply_limit: Option<usize>,
    /// Whether it has no project of its own, and starts a server in `/`.
    pub starts_in_root: bool,
    /// What the user does once the config is in place.
    pub next: &'static str,
    pub hook: Option<Hook>,
}

#[derive(Clone, Copy)]
enum Syntax {
    Json,
    Toml,
    Yaml,
}

#[derive(Clone, Copy)]
enum CommandForm {
    /// `"command": "program", "args": ["argument"]`
    WithArgs,
    /// `"command": ["program", "argument"]`
    List,
}

impl Client {
    pub fn named(name: &str) -> Option<&'static Self> {
        CLIENTS.iter().find(|client| client.name == name)
    }
}
