//! `setup --remove`: takes forge-bash out of the user's files for a client, and out of this project's.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::cli::tell;
use crate::clients::{self, CLIENTS, Client, Edited};
use crate::reply::show;

/// With `file`, only that one is changed.
pub fn run(client: &Client, file: Option<PathBuf>) -> Result<ExitCode> {
    let (mut code, mut changed, mut folders) = (ExitCode::SUCCESS, Vec::new(), Vec::new());
    for file in file.map_or_else(|| client.files(), |file| vec![file]) {
        let path = show::path(&file);
        let edited = clients::uninstall(&file, client, &mut folders);
        if matches!(edited, Ok(Edited::Deleted | Edited::Replaced { .. })) {
            changed.push(file);
        }
        let line = match edited {
            Ok(Edited::Unchanged | Edited::Created) => continue,
            Ok(Edited::Deleted) => format!("Deleted {path}, which held nothing else."),
            Ok(Edited::Replaced { backup }) => {
                format!("Took forge-bash out of {path}; the old one is {}.", show::path(&backup))
            }
            Err(error) => {
                code = ExitCode::FAILURE;
                format!("{path} was not changed: {error:#}. Take forge-bash out of it yourself.")
            }
        };
        tell(line);
    }
    // The innermost goes first, and one that has gained other files stays.
    folders.sort();
    folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    for other in CLIENTS.iter().filter(|other| other.name != client.name && other.is_installed()) {
        for file in other.files().iter().filter(|file| changed.contains(file)) {
            let (name, file) = (other.name, show::path(file));
            tell(format!(
                "Warning: {name} used {file} too. To keep forge-bash there, set {name} up again."
            ));
        }
    }
    let is_found = !changed.is_empty() || code != ExitCode::SUCCESS;
    let outcome = if is_found { "Restart" } else { "Nothing of forge-bash was found for" };
    tell(format!(
        "{outcome} {}. If you set it up in another project too, run this there.",
        client.name
    ));
    Ok(code)
}
