//! `forge-bash audit`: finds the log, picks records from it and hands them to a view.

mod filter;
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
use filter::Filter;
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

    /// Go on printing records as they are written
    #[arg(long, short)]
    follow: bool,

    /// Print totals in place of the table
    #[arg(long, conflicts_with = "follow")]
    stats: bool,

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
    let path = match &args.log {
        Some(path) => path.clone(),
        None => Policy::load(options.policy.as_deref())?.audit().path.clone(),
    };
    let mut reader = open(&path, args)?;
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
        each_record(&mut reader, |record, text| {
            let Some(entry) = Entry::of(&record) else { return Ok(()) };
            if !args.filter.admits(record.ts, &entry.text) {
                return Ok(());
            }
            if !args.json || args.stats {
                return history.add(record.id, entry).iter().try_for_each(|entry| emit(entry, out));
            }
            if args.filter.admits_outcome(&entry.outcome) {
                writeln!(out, "{}", table::visible_json(text))?;
            }
            Ok(())
        })?;
        history.unfinished().try_for_each(|entry| emit(entry, out))?;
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

fn open(path: &Path, args: &Args) -> anyhow::Result<Reader> {
    let reader = Reader::open(path, args.follow);
    let reader = reader.with_context(|| format!("cannot read the audit log {}", path.display()))?;
    if !reader.exists() {
        anyhow::ensure!(args.log.is_none() || args.follow, "there is no log at {}", path.display());
        remark(&format!("nothing is recorded yet in {}", path.display()));
    }
    Ok(reader)
}

/// Visits the records up to the present end of the log, and warns of what it must skip.
fn each_record(
    reader: &mut Reader,
    mut visit: impl FnMut(Record, &str) -> io::Result<()>,
) -> anyhow::Result<()> {
    while let Some(line) = reader.next_line().context("cannot read the audit log")? {
        match line {
            Line::Record(record, text) => visit(*record, &text)?,
            Line::Skipped(what) => remark(&format!("warning: {what}")),
        }
    }
    Ok(())
}

fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "forge-bash: {}", table::visible(text));
}
