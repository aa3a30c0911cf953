//! What a client must be told, so that its server has the binary and settings that `setup` has.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap::parser::ValueSource;

use crate::cli::{Cli, Options};
use crate::clients::{Client, Launch, Setting};
use crate::home::located;
use crate::own_binary::{self, NAME};
use crate::project;

/// They say where the policy, the log, the terminals, the trash and tmux's socket are. A client
/// that drops them would silently get the default policy.
const FOLDER_VARIABLES: [&str; 4] =
    ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "TMUX_TMPDIR"];

/// Who reads a config.
#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    /// It gets committed, so it holds as little of this machine as it can. The clients that read a
    /// project's file pass their environment on.
    Team,
    User,
    /// The user, through a client that starts the server with `wsl.exe`.
    WindowsHost,
}

pub fn server(client: &Client, options: &Options, readers: Readers) -> Result<Launch> {
    let (program, variables) = match readers {
        Readers::Team if own_binary::on_path().is_some() => (vec![NAME.to_owned()], Vec::new()),
        Readers::Team => (vec![binary()?], Vec::new()),
        Readers::User => (vec![binary()?], folder_variables()?),
        Readers::WindowsHost => (through_wsl()?, Vec::new()),
    };
    Ok(Launch {
        program,
        settings: settings(options, readers)?,
        defaults: defaults(client)?,
        variables,
    })
}

fn binary() -> Result<String> {
    text(&own_binary::lasting_path().context("cannot find a lasting path to this binary")?)
}

fn through_wsl() -> Result<Vec<String>> {
    let mut words = vec!["wsl.exe".to_owned()];
    if let Some(distribution) = env::var("WSL_DISTRO_NAME").ok().filter(|name| !name.is_empty()) {
        words.extend(["-d".to_owned(), distribution]);
    }
    // No shell comes between, to split the path or to print on stdout.
    words.push("-e".to_owned());
    // An entry's own variables would stay on the Windows side.
    let variables = folder_variables()?;
    if !variables.is_empty() {
        words.push("env".to_owned());
        words.extend(variables.iter().map(|(name, value)| format!("{name}={value}")));
    }
    words.push(binary()?);
    Ok(words)
}

fn folder_variables() -> Result<Vec<(String, String)>> {
    let mut variables = Vec::new();
    for name in FOLDER_VARIABLES {
        if let Some(folder) = env::var_os(name).filter(|value| Path::new(value).is_absolute()) {
            variables.push((name.to_owned(), text(Path::new(&folder))?));
        }
    }
    Ok(variables)
}

/// The settings that `setup` was given, for a process with another directory and environment.
fn settings(options: &Options, readers: Readers) -> Result<Vec<Setting>> {
    let definition = Cli::command();
    let flags = definition.clone().mut_args(|arg| arg.env(None)).try_get_matches()?;
    let mut settings = Vec::new();
    for argument in definition.get_arguments().filter(|it| it.get_action().takes_values()) {
        let (id, Some(flag)) = (argument.get_id().as_str(), argument.get_long()) else { continue };
        let value = if flags.value_source(id) == Some(ValueSource::CommandLine) {
            flags.get_raw(id).and_then(Iterator::last).map(OsStr::to_owned)
        } else if readers != Readers::Team || id == "policy" {
            argument.get_env().and_then(env::var_os).filter(|value| !value.is_empty())
        } else {
            None
        };
        let Some(value) = value.map(PathBuf::from) else { continue };
        let names = argument.get_value_names().unwrap_or_default();
        let names_file = names.iter().any(|name| name == "FILE" || name == "DIR");
        // A relative trash folder starts at whichever project the server is in.
        let is_path = id != "trash_dir" && (names_file || value.components().count() > 1);
        let value = if is_path { absolute(&value)? } else { text(&value)? };
        settings.push(Setting::new(&format!("--{flag}"), value));
    }
    if options.login {
        settings.push(Setting { flag: "--login".into(), value: None });
    }
    Ok(settings)
}

fn defaults(client: &Client) -> Result<Vec<Setting>> {
    let mut defaults = Vec::new();
    if let Some(limit) = client.reply_limit {
        // The rest is for the notes and the footer, which the budget doesn't count.
        defaults.push(Setting::new("--max-bytes", limit / 8 * 7));
    }
    if client.starts_in_root {
        let here = env::current_dir().context("cannot find the working directory")?;
        // As a setting, `/` would only silence the server's warning about it.
        if here.parent().is_some() {
            defaults.push(Setting::new("--directory", text(&here)?));
        }
    }
    Ok(defaults)
}

/// Shell text that finds `file` in any clone, if it is in the work tree whose root this is.
pub fn in_any_clone(file: &str) -> Result<Option<String>> {
    // Claude Code runs a hook wherever the agent has gone, which may be another repository.
    const ROOT: &str = r#""${CLAUDE_PROJECT_DIR:-$(git rev-parse --show-toplevel)}""#;
    let here = env::current_dir().context("cannot find the working directory")?;
    match Path::new(file).strip_prefix(&here) {
        Ok(inside) if project::work_tree(&here) == Some(&here) && !inside.starts_with("..") => {
            Ok(Some(format!("{ROOT}/{}", shlex::try_quote(&text(inside)?)?)))
        }
        _ => Ok(None),
    }
}

pub fn absolute(path: &Path) -> Result<String> {
    text(&located(path, Path::new("")))
}

fn text(path: &Path) -> Result<String> {
    let unfit = || format!("{} isn't UTF-8, so a config can't name it", path.display());
    path.to_str().map(str::to_owned).with_context(unfit)
}
