//! The pre-tool hooks: where each is registered, what it is sent and how it denies.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

pub struct Hook {
    /// The config file, in the project.
    pub path: &'static str,
    pub(super) event: &'static str,
    pub(super) layout: Layout,
    /// The client's name for its shell tool.
    pub(super) tool: &'static str,
    /// Tools that only sometimes have a `command`.
    other_tools: &'static [&'static str],
    /// The whole reply that denies. Codex runs the command if the reply has any other field.
    pub denial: fn(reason: &str) -> Value,
    /// What the user does once the hook is in place.
    pub next: &'static str,
}

pub(super) enum Layout {
    /// `{"matcher": …, "hooks": [{"type": "command", "command": …}]}`
    Grouped,
    /// `{"type": "command", "matcher": …, "bash": …}`, in a file with `"version": 1`
    Flat,
}

pub(super) const CLAUDE_CODE: Hook = Hook {
    path: ".claude/settings.json",
    event: "PreToolUse",
    layout: Layout::Grouped,
    tool: "Bash",
    other_tools: &["Monitor"],
    denial: |reason| {
        json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }})
    },
    next: "start a new session here",
};

pub(super) const CODEX: Hook = Hook {
    path: ".codex/hooks.json",
    other_tools: &[],
    next: "start `codex` here and trust the hook with /hooks; until then it doesn't run",
    ..CLAUDE_CODE
};

pub(super) const GEMINI: Hook = Hook {
    path: ".gemini/settings.json",
    event: "BeforeTool",
    layout: Layout::Grouped,
    tool: "run_shell_command",
    other_tools: &[],
    denial: |reason| json!({"decision": "deny", "reason": reason}),
    next: "start `gemini` here and trust the folder",
};

pub(super) const COPILOT: Hook = Hook {
    path: ".github/hooks/forge-bash.json",
    event: "preToolUse",
    layout: Layout::Flat,
    tool: "bash",
    other_tools: &[],
    denial: |reason| json!({"permissionDecision": "deny", "permissionDecisionReason": reason}),
    next: "start `copilot` here and trust the folder",
};

/// A command that a client's own shell is about to run.
pub struct ShellCall {
    pub command: String,
    /// Relative to the hook's working directory, and empty if the client names none.
    pub cwd: PathBuf,
}

impl Hook {
    /// The call in a hook's input, or `None` if the input is about another tool.
    pub fn read(&self, input: &[u8]) -> Result<Option<ShellCall>> {
        let mut input: Value = serde_json::from_slice(input).context("it is not JSON")?;
        ensure!(input.is_object(), "it is not a JSON object");
        // Copilot uses either spelling, depending on how the hook was registered.
        let tool = take(&mut input, &["tool_name", "toolName"]);
        let other = tool.as_str().filter(|tool| !tool.eq_ignore_ascii_case(self.tool));
        if other.is_some_and(|tool| !self.other_tools.contains(&tool)) {
            return Ok(None);
        }
        let mut arguments = match take(&mut input, &["tool_input", "toolArgs"]) {
            Value::String(text) => {
                serde_json::from_str(&text).context("its arguments are not JSON")?
            }
            arguments => arguments,
        };
        let command = match take(&mut arguments, &["command"]) {
            Value::String(command) => command,
            Value::Null if other.is_some() => return Ok(None),
            _ => bail!("it has no command as a string"),
        };
        // Each is relative to the one before.
        let folders = [take(&mut input, &["cwd"]), take(&mut arguments, &["dir_path", "workdir"])];
        Ok(Some(ShellCall { command, cwd: folders.iter().filter_map(Value::as_str).collect() }))
    }
}

/// The value of the first of `keys` that `object` has, else null.
fn take(object: &mut Value, keys: &[&str]) -> Value {
    keys.iter().find_map(|key| object.get_mut(key).map(Value::take)).unwrap_or_default()
}
