//! What each MCP client expects of a config and of a hook. A new client is a row of [`CLIENTS`].

mod config;
mod file;
mod hook;
mod json;
mod toml;

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

pub use config::{Addition, Launch, install};
pub use file::Edited;
pub use hook::{Hook, ShellCall};

pub struct Client {
    pub name: &'static str,
    pub place: Place,
    syntax: Syntax,
    /// The key of the map of servers.
    servers: &'static str,
    /// Fields of the entry that the user may change, and that are then left alone.
    defaults: fn() -> Value,
    /// The field for the call timeout, and how many of its units make a second.
    timeout: Option<(&'static str, u64)>,
    /// What the user does once the config is in place.
    pub next: &'static str,
    pub hook: Option<Hook>,
}

/// Where a config file is.
pub enum Place {
    Project(&'static str),
    /// In `folder` of the home folder, unless `variable` names another.
    Home {
        variable: &'static str,
        folder: &'static str,
        file: &'static str,
    },
}

#[derive(Clone, Copy)]
enum Syntax {
    Json,
    Toml,
    Yaml,
}

pub static CLIENTS: [Client; 8] = [
    Client {
        name: "librechat",
        place: Place::Project("librechat.yaml"),
        syntax: Syntax::Yaml,
        defaults: || json!({"type": "stdio", "serverInstructions": true}),
        timeout: Some(("timeout", 1000)),
        next: "restart LibreChat",
        ..USUAL
    },
    Client {
        name: "copilot",
        place: Place::Home {
            variable: "COPILOT_HOME",
            folder: ".copilot",
            file: "mcp-config.json",
        },
        defaults: || json!({"type": "local", "tools": ["*"]}),
        timeout: Some(("timeout", 1000)),
        next: "check it with `copilot mcp list`",
        hook: Some(hook::COPILOT),
        ..USUAL
    },
    Client {
        name: "forgecode",
        next: "start ForgeCode; for calls over 300 s, set FORGE_MCP_TIMEOUT=3660",
        ..USUAL
    },
    Client {
        name: "vscode",
        place: Place::Project(".vscode/mcp.json"),
        servers: "servers",
        defaults: || json!({"type": "stdio"}),
        next: "start the server from \"MCP: List Servers\"",
        ..USUAL
    },
    Client {
        name: "claude-code",
        next: "start `claude` here and approve the server",
        hook: Some(hook::CLAUDE_CODE),
        ..USUAL
    },
    Client {
        name: "codex",
        place: Place::Home { variable: "CODEX_HOME", folder: ".codex", file: "config.toml" },
        syntax: Syntax::Toml,
        servers: "mcp_servers",
        timeout: Some(("tool_timeout_sec", 1)),
        next: "check it with `codex mcp list`",
        hook: Some(hook::CODEX),
        ..USUAL
    },
    Client {
        name: "gemini",
        place: Place::Project(".gemini/settings.json"),
        timeout: Some(("timeout", 1000)),
        next: "start `gemini` here and trust the folder",
        hook: Some(hook::GEMINI),
        ..USUAL
    },
    Client {
        name: "cursor",
        place: Place::Project(".cursor/mcp.json"),
        next: "turn the server on in Cursor's MCP settings",
        ..USUAL
    },
];

const USUAL: Client = Client {
    name: "",
    place: Place::Project(".mcp.json"),
    syntax: Syntax::Json,
    servers: "mcpServers",
    defaults: || json!({}),
    // Claude Code and ForgeCode share `.mcp.json`, and read its `timeout` in different units.
    timeout: None,
    next: "",
    hook: None,
};

impl Client {
    pub fn named(name: &str) -> Option<&'static Self> {
        CLIENTS.iter().find(|client| client.name == name)
    }
}

impl Place {
    pub fn path(&self) -> Result<PathBuf> {
        match *self {
            Self::Project(path) => Ok(path.into()),
            Self::Home { variable, folder, file } => {
                let named = std::env::var_os(variable).filter(|value| !value.is_empty());
                let folder =
                    named.map(PathBuf::from).or(std::env::home_dir().map(|h| h.join(folder)));
                Ok(folder.context("cannot find the home folder; set HOME")?.join(file))
            }
        }
    }
}
