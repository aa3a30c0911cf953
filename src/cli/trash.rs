//! `forge-bash trash`: its flags, and what it prints.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};

use super::age::age;
use crate::trash::{Put, Trash, shown};

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// Files, folders and links to move to .trash/, at the repository's root or else here
    #[arg(value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<std::ffi::OsString>,
    /// Accepted as by rm; folders go without it
    #[arg(short, long, visible_short_alias = 'R', short_alias = 'd', alias = "dir")]
    recursive: bool,
    /// Ignore paths that don't exist
    #[arg(short, long)]
    force: bool,
    /// Say what is done with each path
    #[arg(short, long)]
    verbose: bool,
    /// Accepted as by rm; both always hold
    #[arg(long, alias = "one-file-system", hide = true)]
    preserve_root: bool,
    /// Show what is in the trash, newest first
    #[arg(long, group = "action", conflicts_with = "paths")]
    list: bool,
    /// Bring back what was last trashed from PATH, never over an existing file
    // The value is optional so that `--restore -- -name` works.
    #[arg(long, group = "action", value_name = "PATH", num_args = 0..=1)]
    restore: Option<Vec<PathBuf>>,
    /// Delete what is in the trash for good
    #[arg(long, group = "action", conflicts_with = "paths")]
    purge: bool,
    /// Purge only what was trashed at least this long ago: 90s, 15m, 12h, 30d, 2w
    #[arg(long, value_name = "AGE", value_parser = age)]
    #[arg(requires = "purge", conflicts_with_all = ["paths", "list", "restore"])]
    older_than: Option<TimeDelta>,
}

/// Like rm, goes on past a path that fails, and then exits 1.
#[derive(Default)]
struct Report {
    failed: bool,
}

pub fn run(args: Args, _: &super::Options) -> Result<ExitCode> {
    let trash = Trash::here()?;
    let mut report = Report::default();
    let paths: Vec<_> = args.paths.iter().map(PathBuf::from).collect();
    if args.list {
        list(&trash)?;
    } else if args.purge {
        purge(&trash, &args, &mut report)?;
    } else if let Some(first) = &args.restore {
        restore(&trash, &[&first[..], &paths].concat(), &mut report)?;
    } else {
        ensure!(
            args.force || !paths.is_empty(),
            "trash needs a PATH, --list, --restore or --purge"
        );
        put(&trash, &paths, &args, &mut report);
    }
    Ok(ExitCode::from(u8::from(report.failed)))
}

fn put(trash: &Trash, paths: &[PathBuf], args: &Args, report: &mut Report) {
    for path in paths {
        let name = shown(path);
        match trash.put(path) {
            Ok(Put::MovedTo(to)) if args.verbose => {
                say(&format!("trashed {name} -> {}", shown(&to)))
            }
            Ok(Put::Missing) if !args.force => {
                report.fail(anyhow!(
                    "cannot trash {name}: No such file or directory (-f ignores this)"
                ));
            }
            Ok(Put::MovedTo(_) | Put::Missing) => {}
            // No failure, as find walks into the trash too.
            Ok(Put::AlreadyTrashed) => {
                warn(anyhow!("{name} is already in the trash, and stays there"))
            }
            Err(error) => report.fail(error.context(format!("cannot trash {name}"))),
        }
    }
}

fn list(trash: &Trash) -> Result<()> {
    let entries = trash.folder().entries(warn)?;
    if entries.is_empty() {
        warn(anyhow!("nothing is in {}", shown(trash.folder().path())));
    }
    let mut out = io::stdout().lock();
    for entry in entries {
        let time = entry.trashed.to_rfc3339_opts(SecondsFormat::Secs, true);
        writeln!(out, "{time}\t{}\t{}", shown(&entry.origin), shown(&entry.stored))?;
    }
    Ok(())
}

fn restore(trash: &Trash, paths: &[PathBuf], report: &mut Report) -> Result<()> {
    ensure!(!paths.is_empty(), "--restore needs a PATH; --list shows what is in the trash");
    let mut entries = trash.folder().entries(warn)?;
    for folder in trash.folders_above(paths) {
        entries.extend(folder.entries(warn).unwrap_or_default());
    }
    entries.sort_by_key(|entry| Reverse(entry.trashed));
    let failed = |path| format!("cannot restore {}", shown(path));
    let mut wanted = Vec::new();
    for path in paths {
        match trash.find(path, &entries) {
            Ok(entry) => wanted.push((entry, path)),
            Err(error) => report.fail(error.context(failed(path))),
        }
    }
    // A folder goes back before what was taken out of it.
    wanted.sort_by(|a, b| a.0.origin.cmp(&b.0.origin));
    for (entry, path) in wanted {
        match entry.restore().with_context(|| failed(path)) {
            Ok(()) => say(&format!("restored {}", shown(&entry.origin))),
            Err(error) => report.fail(error),
        }
    }
    Ok(())
}

fn purge(trash: &Trash, args: &Args, report: &mut Report) -> Result<()> {
    let cutoff = args.older_than.map_or(DateTime::<Utc>::MAX_UTC, |age| {
        Utc::now().checked_sub_signed(age).unwrap_or(DateTime::<Utc>::MIN_UTC)
    });
    let purged = trash.folder().purge(cutoff, |error| report.fail(error))?;
    for entry in purged.iter().filter(|_| args.verbose) {
        say(&format!("purged {}", shown(&entry.stored)));
    }
    let entries = if purged.len() == 1 { "entry" } else { "entries" };
    say(&format!("purged {} {entries} from {}", purged.len(), shown(trash.folder().path())));
    Ok(())
}

impl Report {
    fn fail(&mut self, error: anyhow::Error) {
        self.failed = true;
        warn(error);
    }
}

// A closed pipe must not stop the work half done, so these two ignore it.
fn say(line: &str) {
    let _ = writeln!(io::stdout(), "{line}");
}

fn warn(error: anyhow::Error) {
    let _ = writeln!(io::stderr(), "forge-bash: {error:#}");
}
