//! `forge-bash audit`: finds the log, picks records from it and hands them to a view.

mod files;
mod filter;
mod here;
mod records;
mod replay;
mod stats;
mod table;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::policy::HostDraft;
use super::{Options, is_broken_pipe};
use crate::audit::{Activity, AtEnd, History};
use crate::guard::policy::Policy;
use crate::reply::show;
use files::Files;
use filter::Filter;
use records::{Records, warn_visibly};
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
    #[arg(long, short, conflicts_with = "until")]
    follow: bool,

    /// Print totals in place of the table
    #[arg(long, conflicts_with = "follow")]
    stats: bool,

    /// List the paths that commands changed, each with its last command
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
    Replay(HostDraft),
}

pub fn run(args: Args, options: &Options) -> Result<ExitCode> {
    let out = &mut BufWriter::new(io::stdout().lock());
    let printed = match &args.command {
        Some(Command::Replay(draft)) => print_replay(&args, draft, options, out),
        None => print_view(&args, options, out),
    };
    match printed.and_then(|()| Ok(out.flush()?)) {
        // As in `forge-bash audit | head`.
        Err(error) if is_broken_pipe(&error) => {}
        printed => printed?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print_view(args: &Args, options: &Options, out: &mut impl Write) -> Result<()> {
    let path = match &args.log {
        Some(path) => path.clone(),
        None => Policy::load(options.policy.as_deref())?.audit().file().into(),
    };
    let records = &mut open(&path, args, options)?;
    if args.files {
        print_files(records, args, out)
    } else if args.stats {
        print_stats(records, args, out)
    } else if args.json {
        print_or_follow(args, out, |out| print_records(records, &args.filter, out))
    } else {
        let (mut history, mut table) = (History::default(), Table::default());
        print_or_follow(args, out, |out| {
            each_activity(records, &mut history, &args.filter, |it| table.row(it, out))?;
            table.is_live = true;
            Ok(())
        })
    }
}

fn open(path: &Path, args: &Args, options: &Options) -> Result<Records> {
    let at_end = if args.follow { AtEnd::Follow } else { AtEnd::Stop };
    let project = if args.here { Some(options.project()?) } else { None };
    let records = Records::open(path, at_end, project)?;
    if !records.exists() {
        ensure!(args.log.is_none() || args.follow, "there is no log at {}", path.display());
        warn_visibly(&format!("nothing is recorded yet in {}", path.display()));
    }
    Ok(records)
}

/// Calls `print` once, or with `--follow` for ever.
fn print_or_follow<W: Write>(
    args: &Args,
    out: &mut W,
    mut print: impl FnMut(&mut W) -> Result<()>,
) -> Result<()> {
    print(out)?;
    if !args.follow {
        return Ok(());
    }
    loop {
        out.flush()?;
        std::thread::sleep(POLL);
        print(out)?;
    }
}

/// Visits what `filter` matches, up to the present end of the log. Unfinished commands come last.
fn each_activity(
    records: &mut Records,
    history: &mut History,
    filter: &Filter,
    mut visit: impl FnMut(&Activity) -> io::Result<()>,
) -> Result<()> {
    let mut visit_matching = |activity: &Activity| {
        let is_match =
            filter.matches_outcome(&activity.outcome) && filter.is_before_until(activity.time);
        if is_match { visit(activity) } else { Ok(()) }
    };
    // A command that started before `--until` gets its result from a record that may come later.
    records.each(|record, _| match Activity::of(&record) {
        Some(activity) if filter.matches_ignoring_until(record.ts, &activity.text) => history
            .add(record.id.or(record.parent), activity)
            .iter()
            .try_for_each(&mut visit_matching),
        _ => Ok(()),
    })?;
    Ok(history.visit_unfinished(visit_matching)?)
}

fn print_records(records: &mut Records, filter: &Filter, out: &mut impl Write) -> Result<()> {
    records.each(|record, text| {
        if let Some(activity) = Activity::of(&record)
            && filter.matches(record.ts, &activity.text)
            && filter.matches_outcome(&activity.outcome)
        {
            writeln!(out, "{}", show::visible_json(text))?;
        }
        Ok(())
    })
}

fn print_stats(records: &mut Records, args: &Args, out: &mut impl Write) -> Result<()> {
    let mut stats = Stats::default();
    each_activity(records, &mut History::default(), &args.filter, |activity| {
        stats.count(activity);
        Ok(())
    })?;
    Ok(if args.json { stats.print_json(out) } else { stats.print_table(out) }?)
}

fn print_files(records: &mut Records, args: &Args, out: &mut impl Write) -> Result<()> {
    let mut files = Files::default();
    records.each(|record, _| {
        let is_match =
            args.filter.matches(record.ts, record.command.as_deref().unwrap_or_default());
        files.add(record, is_match);
        Ok(())
    })?;
    files.add_unfinished();
    Ok(if args.json { files.print_json(out) } else { files.print_table(out) }?)
}

fn print_replay(
    args: &Args,
    draft: &HostDraft,
    options: &Options,
    out: &mut impl Write,
) -> Result<()> {
    ensure!(
        !(args.follow || args.stats || args.files || args.filter.asks_for_outcome()),
        "replay takes only --since, --until, --grep, --here, --json and --log"
    );
    let candidate = draft.load(options.policy.as_deref())?;
    let path = args.log.clone().or_else(|| replay::log_in_use(options));
    let path = path.unwrap_or_else(|| candidate.audit().file().into());
    let records = &mut open(&path, args, options)?;
    let replay::Totals { replayed, now_blocked, now_allowed } =
        replay::run(records, &args.filter, &candidate, |change| {
            if args.json { change.print_json(out) } else { change.print_row(out) }
        })?;
    out.flush()?;
    let log = path.display();
    warn_visibly(&format!(
        "of {replayed} commands in {log}, {now_blocked} would now be blocked and {now_allowed} allowed"
    ));
    Ok(())
}
