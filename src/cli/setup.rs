//! `forge-bash setup`: stdout carries only config to paste, and stderr says what to do with it.

mod launch;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Options;
use crate::clients::{self, Addition, CLIENTS, Client, Edited, Place};
use launch::Readers;

#[derive(clap::Args)]
#[command(after_help = "Settings given as flags, such as --policy or --login, go into the config.")]
pub struct Args {
    #[arg(value_parser = client_among(|_| true))]
    client: &'static Client,
    /// Merge the server into the client's config file, after making a backup
    #[arg(long)]
    write: bool,
    /// Install the hook that holds the client's built-in shell to the policy
    #[arg(long)]
    hook: bool,
    /// With --hook: only print it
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

pub fn run(args: Args, options: &Options) -> Result<ExitCode> {
    let changes = changes(&args, options)?;
    if args.hook && !args.print {
        clients::link_for_hooks()
            .context("cannot make the link by which hooks find this binary")?;
    }
    let mut code = ExitCode::SUCCESS;
    for change in changes {
        if !carry_out(&change, &args)? {
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

/// Writes or prints the change, and returns whether that worked.
fn carry_out(change: &Change, args: &Args) -> Result<bool> {
    let path = change.path.display();
    let writes = args.write || (args.hook && !args.print);
    let edited = writes.then(|| clients::install(&change.path, &change.additions));
    let failed = matches!(edited, Some(Err(_)));
    if failed || !args.write {
        for addition in &change.additions {
            io::stdout().write_all(addition.alone()?.as_bytes())?;
        }
    }
    let outcome = match edited {
        None => format!("Add this to {path}."),
        Some(Ok(Edited::Unchanged)) => format!("{path} is up to date."),
        Some(Ok(Edited::Created)) => format!("Created {path}."),
        Some(Ok(Edited::Replaced { backup })) => {
            format!("Updated {path}; the old one is {}.", backup.display())
        }
        Some(Err(error)) => {
            format!("{path} was not changed: {error:#}.\nPaste the config above into it.")
        }
    };
    writeln!(io::stderr(), "{outcome} Next, {}.", change.next)?;
    if !change.local_paths.is_empty() {
        writeln!(
            io::stderr(),
            "It names {}, which a teammate won't have. For a file to commit, install forge-bash on \
             your PATH, and leave out settings that are paths.",
            change.local_paths.join(" and ")
        )?;
    }
    Ok(!failed)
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
    let usual_hook_file = args.client.hook.as_ref().map(|hook| PathBuf::from(hook.path));
    if args.client.place.path().ok() != usual_hook_file {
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
    let path = match (&args.file, &client.place) {
        (Some(file), _) => file.clone(),
        (None, Place::Home(home)) if args.wsl => {
            let file = home.on_windows();
            let advice = format!("--file /mnt/c/Users/NAME/{file}");
            ensure!(!args.write, "a Windows client reads its own home; add {advice}");
            format!("%USERPROFILE%\\{}", file.replace('/', "\\")).into()
        }
        (None, place) => place.path()?,
    };
    let readers = if args.wsl {
        Readers::WindowsHost
    } else if client.place.is_shared(&path) {
        Readers::Team
    } else {
        Readers::User
    };
    let launch = launch::server(client, options, readers)?;
    let local_paths = match readers {
        Readers::Team => launch.absolute_paths(),
        Readers::User | Readers::WindowsHost => Vec::new(),
    };
    let additions = vec![Addition::Server(client, launch)];
    Ok(Change { path, additions, next: client.next, local_paths })
}

fn hook_change(args: &Args, options: &Options) -> Result<Change> {
    let hook = args.client.hook.as_ref().ok_or_else(|| no_hook(args.client))?;
    let mut local_paths = Vec::new();
    let policy = match options.policy.as_deref().map(launch::absolute).transpose()? {
        None => None,
        // This may be the user's own file, for every project.
        Some(file) if args.file.is_some() => Some(shlex::try_quote(&file)?.into()),
        Some(file) => match launch::in_any_clone(&file)? {
            Some(anywhere) => Some(anywhere),
            None => {
                local_paths.push(file.clone());
                Some(shlex::try_quote(&file)?.into())
            }
        },
    };
    let launch = clients::HookLaunch { client: args.client.name, policy };
    let path = args.file.clone().unwrap_or(hook.path.into());
    Ok(Change { path, additions: vec![Addition::Hook(hook, launch)], next: hook.next, local_paths })
}

fn no_hook(client: &Client) -> anyhow::Error {
    let names: Vec<_> = CLIENTS.iter().filter(|c| c.hook.is_some()).map(|c| c.name).collect();
    anyhow!("there is no hook for {}, only for {}", client.name, names.join(", "))
}
