//! What a client sends to a hook: which client it is, and the command that it is about to run.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{CURSOR, Hook, VSCODE};
use crate::clients::Client;

/// What the shell tools call their argument for the directory to run in.
const DIRECTORY_ARGUMENTS: [&str; 4] = ["dir_path", "workdir", "working_directory", "cwd"];

pub struct HookInput(Value);

/// A command that a client's own shell is about to run.
pub struct ShellCall {
    pub command: String,
    /// Relative to the hook's working directory, and empty if the client names none.
    pub cwd: PathBuf,
}

impl HookInput {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let input: Value = serde_json::from_slice(bytes).context("it is not JSON")?;
        ensure!(input.is_object(), "it is not a JSON object");
        Ok(Self(input))
    }

    /// The client that sent it, where that shows. These three also run the hooks that were
    /// installed for others, and ignore a denial that isn't in their own form.
    pub fn sender(&self) -> Option<&'static Client> {
        let calls = |hook: Hook| self.tool().is_some_and(|tool| hook.tools.contains(&tool));
        let has = |field| self.0.get(field).is_some();
        if calls(CURSOR) || has("cursor_version") || self.0["hook_event_name"] == CURSOR.event {
            Client::named("cursor")
        } else if calls(VSCODE) {
            Client::named("vscode")
        } else if has("toolName") {
            Client::named("copilot")
        } else {
            None
        }
    }

    /// The call, or `None` if the input is about another tool.
    pub fn shell_call(&self, hook: &Hook) -> Result<Option<ShellCall>> {
        // Copilot says `bash` or `Bash`, depending on how the hook was registered.
        let is_shell = |tool: &str| hook.tools.iter().any(|name| name.eq_ignore_ascii_case(tool));
        let other = self.tool().filter(|tool| !is_shell(tool));
        if other.is_some_and(|tool| !hook.other_tools.contains(&tool)) {
            return Ok(None);
        }
        let arguments = self.arguments()?;
        let command = match &arguments["command"] {
            Value::String(command) => command.clone(),
            Value::Null if other.is_some() => return Ok(None),
            _ => bail!("it has no command as a string"),
        };
        let own = DIRECTORY_ARGUMENTS.iter().find_map(|name| arguments[name].as_str());
        // Each is relative to the one before. Cursor gives an empty `cwd` for the workspace's root.
        let folders = [self.0["workspace_roots"][0].as_str(), self.0["cwd"].as_str(), own];
        let cwd = folders.into_iter().flatten().filter(|folder| !folder.is_empty()).collect();
        Ok(Some(ShellCall { command, cwd }))
    }

    fn arguments(&self) -> Result<Value> {
        match self.0.get("tool_input").or(self.0.get("toolArgs")) {
            Some(Value::String(text)) => {
                serde_json::from_str(text).context("its arguments are not JSON")
            }
            Some(arguments) => Ok(arguments.clone()),
            // Cursor's own event has the command at the top.
            None => Ok(json!({"command": self.0["command"]})),
        }
    }

    fn tool(&self) -> Option<&str> {
        self.0.get("tool_name").or(self.0.get("toolName"))?.as_str()
    }
}
