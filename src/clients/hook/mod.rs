//! The pre-tool hooks: where each is registered, and how it is answered.

mod input;
mod register;

use serde_json::{Value, json};

pub use input::{HookInput, ShellCall};
pub use register::{HookConfig, link_for_hooks};

pub struct Hook {
    /// The config file, in the project.
    pub path: &'static str,
    event: &'static str,
    layout: Layout,
    /// The client's names for its shell tool.
    tools: &'static [&'static str],
    /// Its other tools that can run a command. A call of one that has no `command` is let through.
    other_tools: &'static [&'static str],
    /// The whole reply that denies. Codex runs the command if the reply has any other field.
    pub denial: fn(reason: &str) -> Value,
    /// The reply that leaves the decision to the client.
    pub no_objection: &'static str,
    /// What the user does once the hook is in place.
    pub next: &'static str,
}

/// The form of a hook's entry in the config.
enum Layout {
    /// `{"matcher": …, "hooks": [{"type": "command", "command": …}]}`
    Grouped,
    /// `{"type": "command", "matcher": …, "bash": …}`, in a file with `"version": 1`
    Copilot,
    /// `{"command": …}`, in a file with `"version": 1`
    Cursor,
}

pub(super) const CLAUDE_CODE: Hook = Hook {
    path: ".claude/settings.json",
    event: "PreToolUse",
    layout: Layout::Grouped,
    tools: &["Bash"],
    other_tools: &["Monitor"],
    denial: |reason| {
        json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }})
    },
    no_objection: "",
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
    tools: &["run_shell_command"],
    other_tools: &[],
    denial: |reason| json!({"decision": "deny", "reason": reason}),
    no_objection: "",
    next: "start `gemini` here and trust the folder",
};

pub(super) const COPILOT: Hook = Hook {
    path: ".github/hooks/forge-bash.json",
    event: "preToolUse",
    layout: Layout::Copilot,
    tools: &["bash"],
    other_tools: &[],
    denial: |reason| json!({"permissionDecision": "deny", "permissionDecisionReason": reason}),
    no_objection: "",
    next: "start `copilot` here and trust the folder",
};

/// VS Code reads Copilot's file, so one entry serves both, but it takes Claude Code's denial.
pub(super) const VSCODE: Hook = Hook {
    // Its source has the first name, and its manual the second.
    tools: &["run_in_terminal", "runTerminalCommand"],
    denial: CLAUDE_CODE.denial,
    next: "start a new chat in VS Code",
    ..COPILOT
};

pub(super) const CURSOR: Hook = Hook {
    path: ".cursor/hooks.json",
    event: "beforeShellExecution",
    layout: Layout::Cursor,
    tools: &["Shell"],
    other_tools: &[],
    denial: |reason| json!({"permission": "deny", "user_message": reason, "agent_message": reason}),
    // Cursor can take silence for a broken hook, and refuse the command.
    no_objection: "{}\n",
    next: "open this folder in Cursor and trust it",
};
