//! A hook's entry in a project's config. The file gets committed, so the entry doesn't name the
//! binary's path: it looks for forge-bash on whichever machine it runs, and says if there is none.

use std::env;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::{Hook, Layout};
use crate::clients::config::object;
use crate::own_binary::{self, NAME};

/// From the home folder. It holds a link to the binary that last installed a hook.
const LINK_FOLDER: &str = ".local/state/forge-bash/hook";

pub struct HookLaunch {
    pub client: &'static str,
    /// Shell text for the value of `--policy`. With none, an earlier entry keeps its flags.
    pub policy: Option<String>,
}

/// Lets this user's hooks find this binary, even if it isn't on the client's `PATH`.
pub fn link_for_hooks() -> Result<()> {
    let home = env::home_dir().context("cannot find the home folder; set HOME")?;
    Ok(own_binary::link_in(&home.join(LINK_FOLDER), &own_binary::lasting_path()?)?)
}

impl Hook {
    pub fn register(&self, config: &mut Map<String, Value>, launch: &HookLaunch) -> Result<()> {
        let field = match self.layout {
            Layout::Grouped | Layout::Cursor => "command",
            Layout::Copilot => "bash",
        };
        if !matches!(self.layout, Layout::Grouped) {
            config.entry("version").or_insert(json!(1));
        }
        let entries = object(config, "hooks")?.entry(self.event).or_insert(json!([]));
        let entries =
            entries.as_array_mut().with_context(|| format!("{} isn't a list", self.event))?;
        let handlers = entries.iter_mut().flat_map(|entry| self.handlers(entry));
        for earlier in handlers.filter_map(|handler| handler.get_mut(field)) {
            if let Some(flags) = earlier.as_str().and_then(flags_of_ours) {
                *earlier = json!(self.command(launch, flags));
                return Ok(());
            }
        }
        entries.push(self.entry(&self.command(launch, "")));
        Ok(())
    }

    fn entry(&self, command: &str) -> Value {
        match self.layout {
            Layout::Grouped => {
                let handler = json!({"type": "command", "command": command});
                json!({"matcher": self.tools.join("|"), "hooks": [handler]})
            }
            // The matcher is for Copilot: VS Code ignores it.
            Layout::Copilot => json!({"type": "command", "matcher": "bash", "bash": command}),
            Layout::Cursor => json!({"command": command}),
        }
    }

    fn handlers<'a>(&self, entry: &'a mut Value) -> &'a mut [Value] {
        match self.layout {
            Layout::Grouped => match entry.get_mut("hooks") {
                Some(Value::Array(handlers)) => handlers,
                _ => &mut [],
            },
            Layout::Copilot | Layout::Cursor => std::slice::from_mut(entry),
        }
    }

    /// It goes through `sh`, because some clients run a hook in the user's shell, which may be fish.
    /// Every client denies on exit code 2, where most take the 127 of a missing program as consent.
    fn command(&self, launch: &HookLaunch, earlier_flags: &str) -> String {
        let client = launch.client;
        let missing = format!(
            "BLOCKED: this project checks commands with {NAME}, which is not installed here. \
             Ask the user to install it and run: {NAME} setup {client} --hook"
        );
        let also_on_stdout = match self.layout {
            // Its stderr reaches the user, but not the model.
            Layout::Copilot => {
                r#"echo "{\"permissionDecision\":\"deny\",\"permissionDecisionReason\":\"$m\"}"; "#
            }
            Layout::Grouped | Layout::Cursor => "",
        };
        let script = format!(
            "PATH=$PATH:~/{LINK_FOLDER}:~/.local/bin:~/.cargo/bin; \
             command -v $0 >/dev/null && exec $0 \"$@\"; \
             m=\"{missing}\"; {also_on_stdout}echo \"$m\" >&2; exit 2"
        );
        let flags = match &launch.policy {
            Some(policy) => &format!(" --policy {policy}"),
            None => earlier_flags,
        };
        format!("sh -c '{script}' {NAME} hook {client}{flags}")
    }
}

/// What follows `hook CLIENT` in `command`, if it is one that starts forge-bash.
fn flags_of_ours(command: &str) -> Option<&str> {
    let (program, rest) = command.split_once(" hook ")?;
    let flags = rest.trim_start_matches(|c| c != ' ');
    let file_name = program.rsplit(['/', ' ']).next()?;
    file_name.contains(NAME).then_some(flags)
}
