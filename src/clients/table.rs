//! The clients, a row each.

use serde_json::json;

use super::place::{HomeFile, Place};
use super::{Client, CommandForm, Syntax, hook};
use crate::pipeline::LONGEST_TIMEOUT;

/// A minute over the longest `timeout_s`, so that the server's own reply comes first.
const CALL_TIMEOUT_S: u64 = LONGEST_TIMEOUT.as_secs() + 60;
const CALL_TIMEOUT_MS: u64 = CALL_TIMEOUT_S * 1000;

pub static CLIENTS: [Client; 12] = [
    Client {
        name: "librechat",
        place: Place::Deployment("librechat.yaml"),
        syntax: Syntax::Yaml,
        defaults: || json!({"type": "stdio", "serverInstructions": true}),
        timeout: Some(("timeout", CALL_TIMEOUT_MS)),
        next: "restart LibreChat; for ssh, add `SSH_AUTH_SOCK: ${SSH_AUTH_SOCK}` under `env`",
        ..USUAL
    },
    Client {
        name: "copilot",
        place: Place::Home(HomeFile {
            variable: Some("COPILOT_HOME"),
            folder: ".copilot",
            windows_folder: ".copilot",
            file: "mcp-config.json",
        }),
        defaults: || json!({"type": "local", "tools": ["*"]}),
        timeout: Some(("timeout", CALL_TIMEOUT_MS)),
        reply_limit: Some(20 << 10),
        next: "check it with `copilot mcp list`",
        hook: Some(hook::COPILOT),
        ..USUAL
    },
    Client {
        name: "forgecode",
        next: "start ForgeCode; for calls over 300 s, set FORGE_TOOL_TIMEOUT_SECS=3660",
        ..USUAL
    },
    Client {
        name: "vscode",
        place: Place::Project(&[".vscode/mcp.json"]),
        servers: "servers",
        defaults: || json!({"type": "stdio"}),
        reply_limit: Some(8 << 10),
        next: "start the server from \"MCP: List Servers\"",
        hook: Some(hook::VSCODE),
        ..USUAL
    },
    Client {
        name: "claude-code",
        reply_limit: Some(50_000),
        next: "start `claude` here and approve the server",
        hook: Some(hook::CLAUDE_CODE),
        ..USUAL
    },
    Client {
        name: "codex",
        place: Place::Home(HomeFile {
            variable: Some("CODEX_HOME"),
            folder: ".codex",
            windows_folder: ".codex",
            file: "config.toml",
        }),
        syntax: Syntax::Toml,
        servers: "mcp_servers",
        timeout: Some(("tool_timeout_sec", CALL_TIMEOUT_S)),
        // 10,000 tokens, which it counts as four bytes each.
        reply_limit: Some(40_000),
        next: "check it with `codex mcp list`; for ssh, add `env_vars = [\"SSH_AUTH_SOCK\"]`",
        hook: Some(hook::CODEX),
        ..USUAL
    },
    Client {
        name: "gemini",
        place: Place::Project(&[".gemini/settings.json"]),
        timeout: Some(("timeout", CALL_TIMEOUT_MS)),
        reply_limit: Some(40_000),
        next: "start `gemini` here and trust the folder",
        hook: Some(hook::GEMINI),
        ..USUAL
    },
    Client {
        name: "cursor",
        place: Place::Project(&[".cursor/mcp.json"]),
        next: "turn the server on in Cursor's MCP settings",
        hook: Some(hook::CURSOR),
        ..USUAL
    },
    Client {
        name: "opencode",
        place: Place::Project(&["opencode.json", "opencode.jsonc"]),
        servers: "mcp",
        command: CommandForm::List,
        variables: "environment",
        defaults: || json!({"type": "local"}),
        timeout: Some(("timeout", CALL_TIMEOUT_MS)),
        reply_limit: Some(50 << 10),
        next: "check it with `opencode mcp list`",
        ..USUAL
    },
    Client {
        name: "zed",
        place: Place::Project(&[".zed/settings.json"]),
        servers: "context_servers",
        // In seconds, and the most that it allows.
        timeout: Some(("timeout", 600)),
        next: "open this folder in Zed and trust it",
        ..USUAL
    },
    Client {
        name: "cline",
        place: Place::Home(HomeFile {
            variable: Some("CLINE_DATA_DIR"),
            folder: ".cline/data",
            windows_folder: ".cline/data",
            file: "settings/cline_mcp_settings.json",
        }),
        // In seconds, and the most that it allows.
        timeout: Some(("timeout", 3600)),
        reply_limit: Some(8000),
        starts_in_root: true,
        next: "look for the server in Cline; for another project, run this with --directory",
        ..USUAL
    },
    Client {
        name: "claude-desktop",
        place: Place::Home(HomeFile {
            variable: None,
            folder: CLAUDE_DESKTOP_FOLDER,
            windows_folder: "AppData/Roaming/Claude",
            file: "claude_desktop_config.json",
        }),
        starts_in_root: true,
        next: "restart Claude Desktop; for another project, run this with --directory",
        ..USUAL
    },
];

const CLAUDE_DESKTOP_FOLDER: &str =
    if cfg!(target_os = "macos") { "Library/Application Support/Claude" } else { ".config/Claude" };

const USUAL: Client = Client {
    name: "",
    place: Place::Project(&[".mcp.json"]),
    syntax: Syntax::Json,
    servers: "mcpServers",
    command: CommandForm::WithArgs,
    variables: "env",
    defaults: || json!({}),
    // Claude Code and ForgeCode share `.mcp.json`, and read its `timeout` in different units.
    timeout: None,
    reply_limit: None,
    starts_in_root: false,
    next: "",
    hook: None,
};
