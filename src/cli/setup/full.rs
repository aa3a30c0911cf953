//! `setup --full`: all that a client needs, in files that no teammate shares.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::server::{self, Readers};
use super::{hook, link_for_hooks};
use crate::cli::{Options, tell};
use crate::clients::{self, Addition, Client, Edited, Key, Setting, State};
use crate::reply::show;

/// The most characters of the rules that are named for one file.
const LONGEST_RULES: usize = 400;

/// What is to be added to one file.
struct Change {
    path: PathBuf,
    additions: Vec<Addition<'static>>,
    /// For each addition, what it brings about.
    effects: Vec<&'static str>,
}

pub fn run(client: &'static Client, options: &Options, only_prints: bool) -> Result<ExitCode> {
    let changes = changes(client, options)?;
    if client.hook.is_some() && !only_prints {
        link_for_hooks()?;
    }
    let mut code = ExitCode::SUCCESS;
    for change in &changes {
        if !apply(change, only_prints)? {
            code = ExitCode::FAILURE;
        }
    }
    let state = State::read(client);
    for step in client.left_after_full {
        tell(format!("Left to you: {step}."));
    }
    if let Some(entry) = state.entry().filter(|entry| !client.is_own_file(entry.file)) {
        let file = show::path(entry.file);
        tell(format!("Left to you: {file} has an entry of its own, which wins in this project."));
    }
    warn_of_sandbox(client, &state);
    Ok(code)
}

fn changes(client: &'static Client, options: &Options) -> Result<Vec<Change>> {
    let mut changes = Vec::<Change>::new();
    let mut add =
        |path: PathBuf, addition, effect| match changes.iter_mut().find(|it| it.path == path) {
            Some(change) => {
                change.additions.push(addition);
                change.effects.push(effect);
            }
            None => changes.push(Change { path, additions: vec![addition], effects: vec![effect] }),
        };
    let file_of = |key: &Key| key.file.map_or_else(|| client.own_file(), |file| file.path());
    let mut config = server::config(client, options, Readers::User)?;
    if client.starts_from_dock {
        config.defaults.push(Setting::switch("--login"));
    }
    add(client.own_file(), Addition::Server(client, config), "the server is registered");
    if let Some(key) = &client.loading {
        let effect = "its tools are loaded at the start";
        add(file_of(key), Addition::Key(client, key), effect);
    }
    if let Some(key) = &client.approval {
        let effect = match key.is_per_repository() {
            true => "its tools may be called without asking, in this repository",
            false => "its tools may be called without asking",
        };
        add(file_of(key), Addition::Key(client, key), effect);
    }
    if let Some(hooks) = &client.hook {
        let addition = Addition::Hook(hooks, hook::config(client, hooks, options, Readers::User)?);
        add(hooks.own_location.path(), addition, "the client's own shell is checked and recorded");
    }
    Ok(changes)
}

/// Makes the change and reports it. Returns whether that has worked.
fn apply(change: &Change, only_prints: bool) -> Result<bool> {
    let path = show::path(&change.path);
    let edited = (!only_prints).then(|| clients::install(&change.path, &change.additions));
    let Some(Ok(edited)) = edited else {
        io::stdout().write_all(clients::alone(&change.additions)?.as_bytes())?;
        match edited {
            Some(Err(error)) => {
                tell(format!("Failed: {path}: {error:#}. Paste the config above into it."))
            }
            _ => tell(format!("Add this to {path}.")),
        }
        return Ok(only_prints);
    };
    let word = if matches!(edited, Edited::Unchanged) { "Already done" } else { "Done" };
    for effect in &change.effects {
        tell(format!("{word}: {effect} ({path})."));
    }
    if let Edited::Replaced { backup } = edited {
        tell(format!("  The old file is {}.", show::path(&backup)));
    }
    Ok(true)
}

fn warn_of_sandbox(client: &Client, state: &State) {
    let name = client.name;
    tell(
        "Warning: the sandbox and the deny rules of a client don't reach an MCP server. A command that \
         goes through forge-bash's tools has all your rights, and only forge-bash's policy stops it.",
    );
    for (file, settings) in state.restrictions() {
        tell(format!("  {}", restriction(file, &settings)));
    }
    if client.hook.is_some() {
        tell(format!(
            "To keep them for every command, use only the hooks: `forge-bash setup {name} --remove`, \
             and then `forge-bash setup {name} --hook`."
        ));
    }
}

fn restriction(file: &Path, settings: &[String]) -> String {
    let file = show::path(file);
    if settings.is_empty() {
        return format!("Not applied: the rules in {file}");
    }
    let settings = settings.join("; ");
    format!(
        "Not applied, from {file}: {}",
        show::visible(&show::shortened(&settings, LONGEST_RULES))
    )
}
