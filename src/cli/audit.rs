//! `forge-bash audit`: finds the log, picks records from it and hands them to a view.

mod files;
mod filter;
mod here;
mod replay;
mod stats;
mod table;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;

use super::Options;
use crate::audit::{Entry, History, Line, Reader, Record};
use crate::policy::Policy;
use crate::show;
use files::Files;
use filter::Filter;
use here::Here;
use stats::Stats;
use table::Table;

/// How often `--follow` looks for more.
const POLL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    filter: Filter,

    /// Only the commands of this project: the git work tree around here, or else this directory
    #[arg(long, global = true)]
    here: bool,

    /// Go on printing records as they are written
    #[arg(long, short)]
    follow: bool,

    /// Print totals in place of the table
    #[arg(long, conflicts_with = "follow")]
    stats: bool,

    /// List the paths that commands were seen to write or remove, each with its last command
    #[arg(long, conflicts_with_all = ["follow", "stats", "failed", "blocked"])]
    files: bool,

    /// Print JSON Lines
    #[arg(long, global = true)]
    json: bool,

    /// The log to read, with its rotated files [default: the one that the policy names]
    #[arg(long, global = true, value_name = "FILE")]
    log: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the past commands whose verdict would change under the policy given with --policy
    Replay,
}

pub fn run(args: Args, options: &Options) -> anyhow::Result<ExitCode> {
    let out = &mut BufWriter::new(io::stdout().lock());
    let shown = match args.command {
        Some(Command::Replay) => replay::run(&args, options, out),
        None if args.files => list_files(&args, options, out),
        None => show(&args, options, out),
    };
    match shown.and_then(|()| Ok(out.flush()?)) {
        // As in `forge-bash audit | head`.
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {}
        shown => shown?,
    }
    Ok(ExitCode::SUCCESS)
}

fn show(args: &Args, options: &Options, out: &mut impl Write) -> anyhow::Result<()> {
    let mut log = Log::open(&path(args, options)?, args, options)?;
    let (mut history, mut table, mut stats) =
        (History::default(), Table::default(), Stats::default());
    let mut caught_up = false;
    loop {
        let mut emit = |entry: &Entry, out: &mut _| match args.filter.admits_outcome(&entry.outcome)
        {
            true if args.stats => {
                stats.count(entry);
                Ok(())
            }
            true => table.row(entry, caught_up, out),
            false => Ok(()),
        };
        log.each_record(|record, text| {
            let Some(entry) = Entry::of(&record) else { return Ok(()) };
            if !args.filter.admits(record.ts, &entry.text) {
                return Ok(());
            }
            if !args.json || args.stats {
                return history.add(record.id, entry).iter().try_for_each(|entry| emit(entry, out));
            }
            if args.filter.admits_outcome(&entry.outcome) {
                writeln!(out, "{}", show::visible_json(text))?;
            }
            Ok(())
        })?;
        history.unfinished().iter().try_for_each(|entry| emit(entry, out))?;
        if !args.follow {
            break;
        }
        out.flush()?;
        caught_up = true;
        std::thread::sleep(POLL);
    }
    if args.stats {
        stats.print(args.json, out)?;
    }
    Ok(())
}

fn list_files(args: &Args, options: &Options, out: &mut impl Write) -> anyhow::Result<()> {
    let mut files = Files::default();
    Log::open(&path(args, options)?, args, options)?.each_record(|record, _| {
        if args.filter.admits(record.ts, record.command.as_deref().unwrap_or_default()) {
            files.add(record);
        }
        Ok(())
    })?;
    Ok(files.print(args.json, out)?)
}

fn path(args: &Args, options: &Options) -> anyhow::Result<PathBuf> {
    match &args.log {
        Some(path) => Ok(path.clone()),
        None => Ok(Policy::load(options.policy.as_deref())?.audit().file().into()),
    }
}

/// The records of a log, or with `--here` those of one project.
struct Log {
    reader: Reader,
    here: Option<Here>,
}

impl Log {
    fn open(path: &Path, args: &Args, options: &Options) -> anyhow::Result<Self> {
        let reader = Reader::open(path, args.follow);
        let path = path.display();
        let reader = reader.with_context(|| format!("cannot read the audit log {path}"))?;
        if !reader.exists() {
            anyhow::ensure!(args.log.is_none() || args.follow, "there is no log at {path}");
            remark(&format!("nothing is recorded yet in {path}"));
        }
        let here = if args.here { Some(Here::new(options.project()?)) } else { None };
        Ok(Self { reader, here })
    }

    /// Visits the records up to the present end of the log, and warns of what it must skip.
    fn each_record(
        &mut self,
        mut visit: impl FnMut(Record, &str) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        while let Some(line) = self.reader.next_line().context("cannot read the audit log")? {
            match line {
                Line::Record(record, text) => {
                    if self.here.as_mut().is_none_or(|here| here.admits(&record)) {
                        visit(*record, &text)?;
                    }
                }
                Line::Skipped(what) => remark(&format!("warning: {what}")),
            }
        }
        Ok(())
    }
}

fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "forge-bash: {}", show::visible(text));
}
