//! `forge-bash setup`: stdout carries only config to paste, and stderr says what to do with it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use clap::CommandFactory;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;

use crate::clients::{self, Addition, CLIENTS, Client, Edited, Launch, Place};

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
}

pub fn run(args: Args, _: &super::Options) -> Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    for change in changes(&args)? {
        let (path, next) = (change.path.display(), change.next);
        let writes = args.write || (args.hook && !args.print);
        let edited = writes.then(|| clients::install(&change.path, &change.additions));
        if !(args.write && matches!(edited, Some(Ok(_)))) {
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
                code = ExitCode::FAILURE;
                format!("{path} was not changed: {error:#}.\nPaste the config above into it.")
            }
        };
        writeln!(io::stderr(), "{outcome} Next, {next}.")?;
    }
    Ok(code)
}

fn changes(args: &Args) -> Result<Vec<Change>> {
    let client = args.client;
    let mut changes = Vec::new();
    if args.write || !args.hook {
        let path = match (&args.file, &client.place) {
            (Some(file), _) => file.clone(),
            (None, Place::Home { folder, file, .. }) if args.wsl => {
                let advice = format!("--file /mnt/c/Users/NAME/{folder}/{file}");
                anyhow::ensure!(!args.write, "a Windows client reads its own home; add {advice}");
                format!("%USERPROFILE%\\{folder}\\{file}").into()
            }
            (None, place) => place.path()?,
        };
        let launch = Launch { program: program(args.wsl)?, settings: settings(|_| true)? };
        let additions = vec![Addition::Server(client, launch)];
        changes.push(Change { path, additions, next: client.next });
    }
    if args.hook {
        let hook = client.hook.as_ref().ok_or_else(|| no_hook(client))?;
        let launch = Launch { program: program(false)?, settings: settings(|id| id == "policy")? };
        let addition = Addition::Hook(client, hook, launch);
        let shares_file = matches!(client.place, Place::Project(path) if path == hook.path);
        match changes.first_mut() {
            Some(change) if shares_file => change.additions.push(addition),
            Some(_) if args.file.is_some() => anyhow::bail!(
                "{} keeps servers and hooks in two files; give --file to --write and --hook in turn",
                client.name
            ),
            _ => {
                let path = args.file.clone().unwrap_or(hook.path.into());
                changes.push(Change { path, additions: vec![addition], next: hook.next });
            }
        }
    }
    Ok(changes)
}

fn no_hook(client: &Client) -> anyhow::Error {
    let names: Vec<_> = CLIENTS.iter().filter(|c| c.hook.is_some()).map(|c| c.name).collect();
    anyhow!("there is no hook for {}, only for {}", client.name, names.join(", "))
}

fn program(wsl: bool) -> Result<Vec<String>> {
    let mut words = Vec::new();
    if wsl {
        words.push("wsl.exe".to_owned());
        if let Some(distribution) = std::env::var("WSL_DISTRO_NAME").ok().filter(|n| !n.is_empty())
        {
            words.extend(["-d".to_owned(), distribution]);
        }
        // No shell comes between, to split the path or to print on stdout.
        words.push("-e".to_owned());
    }
    words.push(text(&std::env::current_exe().context("cannot find this binary's path")?)?);
    Ok(words)
}

/// The `wanted` settings that were given as flags, for a process with another working directory.
///
/// The policy counts however it was given, as a client may not pass its variable on.
fn settings(wanted: fn(&str) -> bool) -> Result<Vec<String>> {
    let definition = super::Cli::command();
    let given = definition.clone().try_get_matches()?;
    let mut words = Vec::new();
    for setting in definition.get_arguments() {
        let (id, Some(flag)) = (setting.get_id().as_str(), setting.get_long()) else { continue };
        let source = given.value_source(id).filter(|_| wanted(id));
        if !source.is_some_and(|source| source == ValueSource::CommandLine || id == "policy") {
            continue;
        }
        words.push(format!("--{flag}"));
        let names = setting.get_value_names().unwrap_or_default();
        let names_file = names.iter().any(|name| name == "FILE" || name == "DIR");
        let values = given.get_raw(id).filter(|_| setting.get_action().takes_values());
        for value in values.into_iter().flatten().map(Path::new) {
            let is_path = names_file || value.components().count() > 1;
            words.push(if is_path { text(&std::path::absolute(value)?)? } else { text(value)? });
        }
    }
    Ok(words)
}

fn text(path: &Path) -> Result<String> {
    let unfit = || format!("{} isn't UTF-8, so a config can't name it", path.display());
    path.to_str().map(str::to_owned).with_context(unfit)
}
