//! `forge-bash undo`: its arguments, and what an undo prints.

mod diff;
mod list;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};

use super::time::{local_time, moment};
use super::{Options, say, tell, warn};
use crate::os::home;
use crate::os::path::{resolve, resolve_parent};
use crate::reply::show;
use crate::trash::{Operand, Trash, Trashed};
use crate::undo::plan::Selection;
use crate::undo::restore::{self, Restored, restore};
use crate::undo::state::Change;
use crate::undo::store::projects::Project;
use crate::undo::store::steps::{Step, UNDO};
use crate::undo::store::{self, Store};
use crate::undo::summary::{Summary, shell_word, shown};

/// How many conflicts or failures are listed before the rest are counted.
const MAX_LISTED: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    /// A step's number [default: the last command's], then the paths to limit it to
    #[arg(value_name = "STEP|PATH", value_hint = clap::ValueHint::AnyPath)]
    operands: Vec<PathBuf>,
    /// Take every command's step from this one on, or from an age (2h, 1d), a date or a time
    #[arg(long, value_name = "STEP|WHEN", value_parser = since)]
    since: Option<Since>,
    /// Show the steps, newest first, or those that changed PATH
    #[arg(long, group = "action")]
    list: bool,
    /// List one JSON object a line
    #[arg(long, requires = "list")]
    json: bool,
    /// Show what the step did, as a unified diff
    #[arg(long, group = "action")]
    diff: bool,
    /// Go ahead where a path has changed again. A file in the way that can't be kept is trashed
    #[arg(long, group = "action")]
    force: bool,
    /// Delete what is kept for this project
    #[arg(long, group = "action", conflicts_with_all = ["operands", "since"])]
    forget: bool,
    /// Forget every project
    #[arg(long, requires = "forget", conflicts_with_all = ["list", "diff", "force"])]
    all: bool,
}

#[derive(Clone, Copy)]
enum Since {
    Step(u32),
    Time(DateTime<Utc>),
}

fn since(text: &str) -> Result<Since, &'static str> {
    text.parse().map(Since::Step).or_else(|_| moment(text).map(Since::Time))
}

pub fn run(args: Args, options: &Options) -> Result<ExitCode> {
    if args.all {
        store::delete().with_context(|| show::path(&store::folder()))?;
        say("forgot all that undo kept");
        return Ok(ExitCode::SUCCESS);
    }
    // The project may have been deleted, and this process's directory with it.
    let cwd = home::working_directory().unwrap_or("/".into());
    let directory = resolve(&home::located(options.directory.as_deref().unwrap_or(&cwd), &cwd));
    let nothing_kept = format!("nothing is kept for {}", show::path(&directory));
    let Some((store, project)) = open(&directory)? else {
        ensure!(args.list || args.forget, nothing_kept);
        warn(nothing_kept);
        return Ok(ExitCode::SUCCESS);
    };
    if args.forget {
        store.forget(&project)?;
        say(format!("forgot all that undo kept for {}", show::path(&project.root)));
        return Ok(ExitCode::SUCCESS);
    }
    if options.undo().is_some() {
        // On a full disk the latest changes can't be saved, but the earlier steps can still be read.
        let _ = restore::look(&store, &project.root);
    }
    let is_elsewhere = options.directory.is_some() && !cwd.starts_with(&project.root);
    let selection = select(&args, &store, &project, if is_elsewhere { &directory } else { &cwd })?;
    if args.list {
        list::print(&store, &project.root, &selection, args.json)?;
    } else if args.diff {
        diff::print(&store, &project.root, &selection, options)?;
    } else {
        return undo(&store, &project.root, &selection, &args, options);
    }
    Ok(ExitCode::SUCCESS)
}

/// The store, and its project around `directory`. An undo evicts nothing, so no size limit is set.
fn open(directory: &Path) -> Result<Option<(Store, Project)>> {
    if !store::exists() {
        return Ok(None);
    }
    let store = Store::open(u64::MAX).with_context(|| {
        let folder = show::path(&store::folder());
        format!("cannot open the store in {folder} (undo --forget --all deletes it)")
    })?;
    Ok(store.project_around(directory)?.map(|project| (store, project)))
}

/// The steps and paths that the arguments choose. A relative path starts at `start`.
fn select(args: &Args, store: &Store, project: &Project, start: &Path) -> Result<Selection> {
    let first = args.operands.first().and_then(|first| first.to_str()?.parse::<u32>().ok());
    let number = first.filter(|_| args.since.is_none() && !args.list);
    let operands = &args.operands[usize::from(number.is_some())..];
    let paths = operands.iter().map(|path| resolve_parent(&home::located(path, start))).collect();
    let mut steps = store.steps(project)?;
    let missing = |number| format!("step {number} isn't kept; undo --list shows those that are");
    match (args.since, number) {
        (Some(since), _) => {
            if let Since::Step(number) = since {
                ensure!(steps.iter().any(|step| step.number == number), missing(number));
            }
            steps.retain(|step| is_since(step, since) && (args.list || step.command.is_some()));
        }
        (None, Some(number)) => {
            steps.retain(|step| step.number == number);
            ensure!(!steps.is_empty(), missing(number));
        }
        (None, None) if args.list => {}
        (None, None) => steps = vec![last_command(store, project, steps)?],
    }
    let selection = Selection { steps, paths };
    if !args.list {
        ensure_changed(store, &selection, &project.root)?;
    }
    Ok(selection)
}

fn is_since(step: &Step, since: Since) -> bool {
    match since {
        Since::Step(number) => step.number >= number,
        Since::Time(time) => step.time >= time,
    }
}

/// The last command's step, leaving out those that no reply reported, such as a build's ignored files.
fn last_command(store: &Store, project: &Project, steps: Vec<Step>) -> Result<Step> {
    let may_belong_to_command = |step: &Step| step.command.is_some() || !step.overlaps.is_empty();
    // A job's step can grow after later steps were made.
    let steps =
        steps.into_iter().filter(may_belong_to_command).map(|it| Ok((store.recency(&it)?, it)));
    for step in steps.collect::<Result<BTreeMap<_, _>>>()?.into_values().rev() {
        let summary = Summary::of(store, &project.root, &store.changes(&step)?)?;
        if summary.changed.is_some() || summary.not_kept.is_some() {
            ensure!(
                step.command.is_some(),
                "step {} may or may not be a command's, so give a number; undo --list shows them",
                step.number
            );
            return Ok(step);
        }
    }
    anyhow::bail!("no command's step is kept for {}", show::path(&project.root))
}

/// Fails if a chosen path didn't change in the chosen steps, as it is probably mistyped.
fn ensure_changed(store: &Store, selection: &Selection, root: &Path) -> Result<()> {
    let mut unchanged: Vec<_> = selection.paths.iter().collect();
    for step in &selection.steps {
        if !unchanged.is_empty() {
            let changes = store.changes(step)?;
            unchanged.retain(|path| !changes.iter().any(|change| change.path.starts_with(path)));
        }
    }
    let Some(path) = unchanged.first().map(|path| shown(path, root)) else { return Ok(()) };
    let steps = step_names(&selection.steps);
    anyhow::bail!(
        "{path} didn't change in {steps}; undo --list {path} shows the steps that changed it"
    )
}

fn step_names(steps: &[Step]) -> String {
    match steps {
        [step] => format!("step {}", step.number),
        _ => show::count(steps.len() as u64, "step"),
    }
}

fn undo(
    store: &Store,
    root: &Path,
    selection: &Selection,
    args: &Args,
    options: &Options,
) -> Result<ExitCode> {
    if selection.steps.is_empty() {
        say("nothing to undo: no command's step is kept from then on");
        return Ok(ExitCode::SUCCESS);
    }
    let (steps, text) = (step_names(&selection.steps), command_text(selection, root, args));
    let set_aside = |path: &Path| move_to_trash(path, root, options);
    let (step, failed) = match restore(store, root, selection, args.force, &text, &set_aside)? {
        Restored::Done { step, left } => (step, left),
        Restored::Conflicts(paths) => {
            warn(format!("nothing was undone, as these have changed again since {steps}:"));
            warn_of_each(paths.iter().map(|path| shown(path, root)));
            warn("name the paths to undo, or add --force, which keeps the present versions");
            return Ok(ExitCode::FAILURE);
        }
    };
    if let Some(step) = step {
        let changes = store.changes(&step)?;
        // Folders are counted only in a step that changed no file.
        let has_files = changes.iter().any(Change::is_about_content);
        let counted = || changes.iter().filter(|change| change.is_about_content() || !has_files);
        let removed = counted().filter(|change| change.is_removal()).count();
        let noun = if has_files { "file" } else { "folder" };
        let restored = show::count((counted().count() - removed) as u64, noun);
        let directory = match options.directory {
            Some(_) => format!(" --directory {}", shell_word(root)),
            None => String::new(),
        };
        let command = match &selection.steps[..] {
            [only] => format!(" ({})", list::command(only)),
            _ => String::new(),
        };
        say(format!(
            "undid {steps}{command}: put back {restored}, removed {removed}. To redo: forge-bash undo {}{directory}",
            step.number
        ));
    } else if failed.is_empty() {
        say(format!("nothing to undo: the files are as they were before {steps}"));
    }
    if failed.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    warn("these could not be put back:");
    warn_of_each(failure_lines(store, root, selection, &failed)?.into_iter());
    Ok(ExitCode::FAILURE)
}

fn move_to_trash(path: &Path, root: &Path, options: &Options) -> Result<()> {
    let trash = Trash::at(root.into(), options.trash_dir.as_deref())?;
    let Operand::At(found) = trash.examine(path)? else {
        anyhow::bail!("it can be neither kept nor trashed")
    };
    trash.put(&found)?;
    warn(format!("moved the present {} to the trash, as undo can't keep it", shown(path, root)));
    Ok(())
}

/// One line for each path that wasn't put back. The trash may have a path that undo didn't keep.
fn failure_lines(
    store: &Store,
    root: &Path,
    selection: &Selection,
    failed: &[(PathBuf, String)],
) -> Result<Vec<String>> {
    let mut not_kept = HashSet::new();
    for step in &selection.steps {
        let changes = store.changes(step)?.into_iter();
        not_kept.extend(changes.filter(|it| it.before.why_not_kept().is_some()).map(|it| it.path));
    }
    let trash = Trashed::near(root, &Vec::from_iter(not_kept.iter().cloned()));
    let line = |(path, reason): &(PathBuf, String)| {
        let failure = format!("{}: {reason}", shown(path, root));
        let Some((entry, stored)) = not_kept.get(path).and_then(|path| trash.find(path)) else {
            return failure;
        };
        let time = local_time(entry.trashed);
        // `trash --restore` replaces nothing, and this undo may have put the entry's folder back.
        let how = match entry.origin.symlink_metadata() {
            Ok(_) => format!(", at {}", shell_word(&stored)),
            Err(_) => {
                format!(". To restore: forge-bash trash --restore {}", shell_word(&entry.origin))
            }
        };
        format!("{failure}, but the trash has its version of {time}{how}")
    };
    Ok(failed.iter().map(line).collect())
}

/// The command that the undo's own step shows, with the number that was implied.
fn command_text(selection: &Selection, root: &Path, args: &Args) -> String {
    let mut words = vec![UNDO.to_owned()];
    words.extend(args.force.then(|| "--force".into()));
    words.extend(args.since.map(|_| "--since".into()));
    words.extend(selection.steps.first().map(|step| step.number.to_string()));
    words.extend(selection.paths.iter().map(|path| shown(path, root)));
    words.join(" ")
}

fn warn_of_each(lines: impl ExactSizeIterator<Item = String>) {
    let more = lines.len().checked_sub(MAX_LISTED).filter(|more| *more > 0);
    for line in lines.take(MAX_LISTED).chain(more.map(|more| format!("and {more} more"))) {
        tell(format!("  {}", show::visible(&line)));
    }
}
