//! What a client sends to a hook: which client it is, and the command that it is about to run.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{CURSOR, Hook, VSCODE};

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

    /// The name of the client that sent it, where that shows. These three also run the hooks that
    /// were installed for others, and ignore a denial that isn't in their own form.
    pub fn sender(&self) -> Option<&'static str> {
        let calls = |hook: Hook| self.tool().is_some_and(|tool| hook.tools.contains(&tool));
        let has = |field| self.0.get(field).is_some();
        if calls(CURSOR) || has("cursor_version") || self.0["hook_event_name"] == CURSOR.event {
            Some("cursor")
        } else if calls(VSCODE) {
            Some("vscode")
        } else if has("toolName") {
            Some("copilot")
        } else {
            None
        }
    }

    /// The call, or `None` if the input is about another tool.
    pub fn shell_call(&self, hook: &Hook) -> Result<Option<ShellCall>> {
        // Copilot says `bash` or `Bash`, depending on how the hook was registered.
        let is_shell = |tool: &str| hook.tools.iter().any(|name| name.eq_ignore_ascii_case(tool));
        let needs_command = match self.tool() {
            None => true,
            Some(tool) if is_shell(tool) => true,
            Some(tool) if hook.other_tools.contains(&tool) => false,
            Some(_) => return Ok(None),
        };
        let arguments = self.arguments()?;
        match &arguments["command"] {
            Value::String(command) => {
                Ok(Some(ShellCall { command: command.clone(), cwd: self.directory(&arguments) }))
            }
            Value::Null if !needs_command => Ok(None),
            _ => bail!("it has no command as a string"),
        }
    }

    /// The workspace, then the session's directory, then the call's. Each starts at the one before.
    fn directory(&self, arguments: &Value) -> PathBuf {
        let of_call = DIRECTORY_ARGUMENTS.iter().find_map(|name| arguments[name].as_str());
        let folders = [self.0["workspace_roots"][0].as_str(), self.0["cwd"].as_str(), of_call];
        // Cursor gives an empty `cwd` for the workspace's root.
        folders.into_iter().flatten().filter(|folder| !folder.is_empty()).collect()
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
