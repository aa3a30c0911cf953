//! `forge-bash setup`: stdout carries only config to paste, and stderr says what to do with it.

mod full;
mod hook;
mod remove;
mod server;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Options, tell};
use crate::clients::{self, Addition, CLIENTS, Client, Edited};
use crate::guard::policy::Policy;
use crate::os::home::located;
use server::Readers;

#[derive(clap::Args)]
#[command(after_help = "Settings given as flags, such as --policy or --login, go into the config.")]
pub struct Args {
    #[arg(value_parser = client_among(|_| true))]
    client: &'static Client,
    /// Do all that the client needs, for this user: register the server, load its tools, allow
    /// them, and install the hooks
    #[arg(long, conflicts_with_all = ["wsl", "file"])]
    full: bool,
    /// Take out all that setup has put in, for this user and in this project
    #[arg(long, conflicts_with_all = ["full", "write", "hook", "print", "wsl"])]
    remove: bool,
    /// Merge the server into the client's config file, and grant nothing
    #[arg(long)]
    write: bool,
    /// Install the hooks that check and record the client's built-in shell, in this project
    #[arg(long)]
    hook: bool,
    /// With --full or --hook: only print the config
    #[arg(long, conflicts_with = "write")]
    print: bool,
    /// Start the server through wsl.exe, for a client on the Windows host
    #[arg(long, conflicts_with = "hook")]
    wsl: bool,
    /// Write to FILE in place of the client's usual file
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
}

/// Parses the name of a client for which `offered` holds.
pub fn client_among(
    offered: fn(&Client) -> bool,
) -> impl TypedValueParser<Value = &'static Client> {
    let names = CLIENTS.iter().filter(|client| offered(client)).map(|client| client.name);
    PossibleValuesParser::new(names).try_map(|name| Client::named(&name).ok_or("no such client"))
}

/// What is to be added to one file.
struct Change {
    path: PathBuf,
    additions: Vec<Addition<'static>>,
    next: &'static str,
    /// Paths of this machine that the additions name, if teammates read the file too.
    local_paths: Vec<String>,
}

impl Args {
    /// `--hook` installs the hook by itself. With `--write`, it installs the server too.
    fn changes_files(&self) -> bool {
        self.write || (self.hook && !self.print)
    }

    /// A shell leaves the `~` of `--file=~/x` as it is.
    fn file(&self) -> Option<PathBuf> {
        let file = self.file.as_ref()?;
        Some(if file.starts_with("~") { located(file, Path::new("")) } else { file.clone() })
    }
}

pub fn run(args: Args, options: &Options) -> Result<ExitCode> {
    if args.remove {
        return remove::run(args.client, args.file());
    }
    let code = if args.full {
        full::run(args.client, options, args.print)?
    } else {
        write_or_print(&args, options)?
    };
    if let Some(line) =
        args.client.passing_variables.filter(|_| args.full || args.write || !args.hook)
    {
        tell(format!(
            "{} keeps SSH_AUTH_SOCK and tokens from a server. To pass one on, add {line} to the entry.",
            args.client.name
        ));
    }
    if let Err(error) = try_settings(options) {
        tell(format!("No command will run until you mend this: {error:#}"));
    }
    Ok(code)
}

fn link_for_hooks() -> Result<()> {
    clients::link_for_hooks().context("cannot make the link by which hooks find this binary")
}

fn write_or_print(args: &Args, options: &Options) -> Result<ExitCode> {
    let changes = changes(args, options)?;
    if args.hook && args.changes_files() {
        link_for_hooks()?;
    }
    let mut code = ExitCode::SUCCESS;
    for change in changes {
        let edited =
            args.changes_files().then(|| clients::install(&change.path, &change.additions));
        let failed = matches!(edited, Some(Err(_)));
        if failed {
            code = ExitCode::FAILURE;
        }
        if failed || !args.write {
            io::stdout().write_all(clients::alone(&change.additions)?.as_bytes())?;
        }
        report(&change, edited);
    }
    Ok(code)
}

/// A client shows little of why a server didn't start, so the usual causes are looked for here. They
/// don't stop `setup`, since a policy may be written after the config that names it.
fn try_settings(options: &Options) -> Result<()> {
    options.settings()?;
    Policy::load(options.policy.as_deref())?;
    Ok(())
}

/// Says what came of `change`, and what to do next. `edited` is `None` if it was only printed.
fn report(change: &Change, edited: Option<Result<Edited>>) {
    let path = change.path.display();
    let outcome = match edited {
        None => format!("Add this to {path}."),
        Some(Ok(Edited::Unchanged | Edited::Deleted)) => format!("{path} is up to date."),
        Some(Ok(Edited::Created)) => format!("Created {path}."),
        Some(Ok(Edited::Replaced { backup })) => {
            format!("Updated {path}; the old one is {}.", backup.display())
        }
        Some(Err(error)) => {
            format!("{path} was not changed: {error:#}.\nPaste the config above into it.")
        }
    };
    tell(format!("{outcome} Next, {}.", change.next));
    if !change.local_paths.is_empty() {
        tell(format!(
            "It names {}, which a teammate won't have. For a file to commit, install forge-bash on \
             your PATH, and leave out settings that are paths.",
            change.local_paths.join(" and ")
        ));
    }
}

fn changes(args: &Args, options: &Options) -> Result<Vec<Change>> {
    if !args.hook {
        return Ok(vec![server_change(args, options)?]);
    }
    let hook = hook_change(args, options)?;
    if !args.write {
        return Ok(vec![hook]);
    }
    let mut server = server_change(args, options)?;
    if server.path != hook.path {
        return Ok(vec![server, hook]);
    }
    // One file gets both, which is right only for a client that keeps them together, as Gemini does.
    let usual_hook_file = args.client.hook.as_ref().map(|hook| PathBuf::from(hook.path));
    if Some(args.client.location.path()) != usual_hook_file {
        bail!(
            "{} keeps servers and hooks in two files; give --file to --write and --hook in turn",
            args.client.name
        );
    }
    server.additions.extend(hook.additions);
    Ok(vec![server])
}

fn server_change(args: &Args, options: &Options) -> Result<Change> {
    let client = args.client;
    let path = match (args.file(), client.location.on_windows()) {
        (Some(file), _) => file,
        (None, Some(file)) if args.wsl => {
            let advice = format!("--file /mnt/c/Users/NAME/{file}");
            ensure!(!args.write, "a Windows client reads its own home; add {advice}");
            format!("%USERPROFILE%\\{}", file.replace('/', "\\")).into()
        }
        (None, _) => client.location.path(),
    };
    let readers = if args.wsl {
        Readers::WindowsHost
    } else if client.location.is_shared(&path) {
        Readers::Team
    } else {
        Readers::User
    };
    let config = server::config(client, options, readers)?;
    let local_paths = match readers {
        Readers::Team => config.absolute_paths(),
        Readers::User | Readers::WindowsHost => Vec::new(),
    };
    let additions = vec![Addition::Server(client, config)];
    Ok(Change { path, additions, next: client.next, local_paths })
}

fn hook_change(args: &Args, options: &Options) -> Result<Change> {
    let hook = args.client.hook.as_ref().ok_or_else(|| no_hook(args.client))?;
    // With `--file`, this may be the user's own file for every project, and keeps the full path.
    let readers = if args.file.is_none() { Readers::Team } else { Readers::User };
    let is_local =
        |policy: &&PathBuf| readers == Readers::Team && hook::in_any_clone(policy).is_none();
    let local_paths = options.policy.iter().filter(is_local).map(|it| server::absolute(it));
    Ok(Change {
        path: args.file().unwrap_or(hook.path.into()),
        additions: vec![Addition::Hook(hook, hook::config(args.client, hook, options, readers)?)],
        next: hook.next,
        local_paths: local_paths.collect::<Result<_>>()?,
    })
}

fn no_hook(client: &Client) -> anyhow::Error {
    let names: Vec<_> = CLIENTS.iter().filter(|c| c.hook.is_some()).map(|c| c.name).collect();
    anyhow!("there is no hook for {}, only for {}", client.name, names.join(", "))
}
