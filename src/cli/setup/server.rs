//! What a client must be told, so that its server has the binary and settings that `setup` has.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::parser::ValueSource;
use clap::{Arg, CommandFactory};

use crate::backend::process::LONGEST_RUN;
use crate::cli::options::PROJECT;
use crate::cli::{Cli, Options};
use crate::clients::{Client, ServerConfig, Setting};
use crate::os::home::located;
use crate::os::own_binary::{self, NAME};
use crate::os::project;

/// The variables that say where the policy, the log, the terminals, the trash and tmux's socket are.
/// A client that drops them would silently get the default policy.
const FOLDER_VARIABLES: [&str; 4] =
    ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "TMUX_TMPDIR"];

/// A minute over the longest `timeout_s`, so that the server's own reply comes first.
const CALL_TIMEOUT: Duration = LONGEST_RUN.saturating_add(Duration::from_secs(60));

/// A call may wait for undo before its command and after it, and must still answer in time.
const HAND_OVER_MARGIN: Duration = Duration::from_secs(10);

/// Enough for a source file of several hundred lines.
const WHOLE_BYTES: usize = 24_000;

/// Who reads a config.
#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    /// The file gets committed, so it holds as little of this machine as it can. The clients that read
    /// a project's file pass their environment on.
    Team,
    User,
    /// The user, through a client that starts the server with `wsl.exe`.
    WindowsHost,
}

pub fn config(client: &Client, options: &Options, readers: Readers) -> Result<ServerConfig> {
    let (program, variables) = match readers {
        Readers::Team if own_binary::on_path().is_some() => (vec![NAME.to_owned()], Vec::new()),
        Readers::Team => (vec![binary()?], Vec::new()),
        Readers::User => (vec![binary()?], folder_variables()?),
        Readers::WindowsHost => (through_wsl()?, Vec::new()),
    };
    Ok(ServerConfig {
        program,
        settings: settings(options, readers)?,
        defaults: defaults(client)?,
        variables,
        call_timeout: CALL_TIMEOUT,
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
pub fn settings(options: &Options, readers: Readers) -> Result<Vec<Setting>> {
    let definition = Cli::command();
    // Parsed again without the variables, to tell what the command line itself says.
    let flags = definition.clone().mut_args(|arg| arg.env(None)).try_get_matches()?;
    let mut settings = Vec::new();
    for argument in definition.get_arguments().filter(|it| it.get_action().takes_values()) {
        let (id, Some(flag)) = (argument.get_id().as_str(), argument.get_long()) else { continue };
        // A setting from a variable is personal, so the team's file gets only the policy from one.
        let takes_variable = readers != Readers::Team || id == "policy";
        let value = if flags.value_source(id) == Some(ValueSource::CommandLine) {
            flags.get_raw(id).and_then(Iterator::last).map(OsStr::to_owned)
        } else if takes_variable {
            argument.get_env().and_then(env::var_os).filter(|value| !value.is_empty())
        } else {
            None
        };
        let Some(value) = value.map(PathBuf::from) else { continue };
        let value = match options.policy.as_deref().filter(|_| id == "policy") {
            Some(policy) => match in_project(policy).filter(|_| readers == Readers::Team) {
                Some(inside) => format!("{PROJECT}/{inside}"),
                None => absolute(policy)?,
            },
            None if starts_here(argument, &value) => absolute(&value)?,
            None => text(&value)?,
        };
        settings.push(Setting::new(&format!("--{flag}"), value));
    }
    if flags.get_flag("login") || (options.login && readers != Readers::Team) {
        settings.push(Setting::switch("--login"));
    }
    Ok(settings)
}

/// Whether the `value` of a setting is a path that starts at the working directory if it is relative.
fn starts_here(setting: &Arg, value: &Path) -> bool {
    let value_name = setting.get_value_names().and_then(|names| names.first());
    match value_name.map(|name| name.as_str()) {
        // A relative trash folder starts at whichever project the server is in.
        Some("DIR") => setting.get_id() != "trash_dir",
        // A shell or a socket may also be a bare name, such as `bash`.
        Some("BASH" | "SOCKET") => value.components().count() > 1,
        _ => false,
    }
}

/// The settings that suit `client`, for a user who gives none.
fn defaults(client: &Client) -> Result<Vec<Setting>> {
    let mut defaults = Vec::new();
    // The last eighth is for the notes and the footer, which the budget doesn't count.
    let max_bytes = client.reply_limit.map(|limit| limit / 8 * 7);
    defaults.extend(max_bytes.map(|bytes| Setting::new("--max-bytes", bytes)));
    if client.reads_whole_files {
        let whole_bytes = max_bytes.map_or(WHOLE_BYTES, |bytes| bytes.min(WHOLE_BYTES));
        defaults.push(Setting::new("--whole-bytes", whole_bytes));
    }
    if let Some(limit) = client.line_limit {
        defaults.push(Setting::new("--line-cap", limit / 8 * 7));
    }
    if let Some(limit) = client.call_limit {
        defaults
            .push(Setting::new("--hand-over-s", limit.saturating_sub(HAND_OVER_MARGIN).as_secs()));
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

/// The path of `file` from the root of the project around the working directory, if it is in there.
pub fn in_project(file: &Path) -> Option<String> {
    let (here, file) = (env::current_dir().ok()?, located(file, Path::new("")));
    let inside = file.strip_prefix(project::root(&here)).ok()?;
    inside.to_str().filter(|_| !inside.iter().any(|name| name == "..")).map(String::from)
}

pub fn absolute(path: &Path) -> Result<String> {
    text(&located(path, Path::new("")))
}

fn text(path: &Path) -> Result<String> {
    let unfit = || format!("{} isn't UTF-8, so a config can't name it", path.display());
    path.to_str().map(str::to_owned).with_context(unfit)
}
