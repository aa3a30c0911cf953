//! `forge-bash audit replay`: judges past commands by another policy. It runs and records nothing.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use chrono::SecondsFormat;
use serde_json::json;

use super::table::time;
use super::{Args, Log, Options, remark};
use crate::audit::{Reader, Record};
use crate::effects::Environment;
use crate::gate::{self, Request};
use crate::policy::Policy;
use crate::project::Project;
use crate::show::{visible, visible_json};

pub fn run(args: &Args, options: &Options, out: &mut impl Write) -> anyhow::Result<()> {
    let candidate = Policy::load(options.policy.as_deref())?;
    let path = args.log.clone().or_else(log_in_use).unwrap_or(candidate.audit().file().into());
    // The log holds no environments, and the reader's is the nearest to be had.
    let environment = Arc::new(Environment::current());
    let (mut replayed, mut blocked, mut allowed) = (0u64, 0u64, 0u64);

    Log::open(&path, args, options)?.each_record(|record, _| {
        let Some(request) = request(&record, &environment) else { return Ok(()) };
        let command = &request.command;
        if !args.filter.admits(record.ts, command) {
            return Ok(());
        }
        replayed += 1;
        let verdict = request.judge(&candidate);
        let (was, now, rule, count) = match (record.rule.as_deref(), gate::refusing_rule(&verdict))
        {
            (None, Some(rule)) => ("allow", "block", rule, &mut blocked),
            (Some(rule), None) => ("block", "allow", rule, &mut allowed),
            _ => return Ok(()),
        };
        *count += 1;
        if args.json {
            let change = json!({
                "ts": record.ts.to_rfc3339_opts(SecondsFormat::Millis, true),
                "id": record.id, "command": command, "cwd": record.cwd,
                "was": was, "now": now, "rule": rule,
            });
            return writeln!(out, "{}", visible_json(&change.to_string()));
        }
        let (time, rule, command) = (time(record.ts), visible(rule), visible(command));
        writeln!(out, "{time}  {was} -> {now}  {rule:20}  {command}")
    })?;
    out.flush()?;
    let log = path.display();
    remark(&format!(
        "of {replayed} commands in {log}, {blocked} would now be blocked and {allowed} allowed"
    ));
    Ok(())
}

/// The log of the policy that is in force without `--policy`, which here names the one on trial.
fn log_in_use() -> Option<PathBuf> {
    let named = std::env::var_os("FORGE_BASH_POLICY").map(PathBuf::from);
    let path = Policy::load(named.as_deref()).ok()?.audit().file().to_owned();
    Reader::open(&path, false).is_ok_and(|reader| reader.exists()).then_some(path)
}

/// What the gate was asked, if `record` is about a command that it judged.
fn request(record: &Record, environment: &Arc<Environment>) -> Option<Request> {
    if !record.checked && !matches!(record.event.as_str(), "start" | "block") {
        return None;
    }
    // A step was judged by what was on disk at the time.
    if record.runtime {
        return None;
    }
    let cwd = record.cwd.as_deref().unwrap_or("/").into();
    let request = Request::new("replay", record.command.clone()?, cwd, environment.clone());
    // A record that names no project is taken to be from the one around its directory.
    let project = record.project.as_ref().map(|root| Project::at(root.as_ref()));
    let project = project.unwrap_or_else(|| request.project.clone());
    Some(Request { project, stdin: record.stdin.clone(), remote: record.remote, ..request })
}
