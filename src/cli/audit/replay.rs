//! `forge-bash audit replay`: judges past commands by another policy. It runs and records nothing.

use std::io::Write;
use std::path::{Path, PathBuf};

use chrono::SecondsFormat;
use serde_json::json;

use super::table::{time, visible, visible_json};
use super::{Args, Options, each_record, open, remark};
use crate::audit::{Reader, Record};
use crate::effects::{Context, Environment};
use crate::gate::LIMIT_RULE;
use crate::policy::{Policy, Verdict};

pub fn run(args: &Args, options: &Options, out: &mut impl Write) -> anyhow::Result<()> {
    let candidate = Policy::load(options.policy.as_deref())?;
    let path = args.log.clone().or_else(log_in_use).unwrap_or(candidate.audit().path.clone());
    // The log holds no environments, and the reader's is the nearest to be had.
    let environment = Environment::current();
    let (mut replayed, mut blocked, mut allowed) = (0u64, 0u64, 0u64);

    each_record(&mut open(&path, args)?, |record, _| {
        let ("start" | "block", Some(command)) = (record.event.as_str(), &record.command) else {
            return Ok(());
        };
        if !args.filter.admits(record.ts, command) {
            return Ok(());
        }
        replayed += 1;
        let refusal = refusal(&candidate, command, &record, &environment);
        let (was, now, rule) = match (&record.rule, &refusal) {
            (None, Some(rule)) => ("allow", "block", rule),
            (Some(rule), None) => ("block", "allow", rule),
            _ => return Ok(()),
        };
        *(if refusal.is_some() { &mut blocked } else { &mut allowed }) += 1;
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
    let path = Policy::load(named.as_deref()).ok()?.audit().path.clone();
    Reader::open(&path, false).is_ok_and(|reader| reader.exists()).then_some(path)
}

/// The rule by which `policy` refuses the command of `record`.
fn refusal(policy: &Policy, command: &str, record: &Record, known: &Environment) -> Option<String> {
    let mut context = Context::new(Path::new(record.cwd.as_deref().unwrap_or("/")), known);
    (context.stdin, context.remote) = (record.stdin.as_deref(), record.remote);
    match policy.check(command, &context) {
        Verdict::Allow => None,
        Verdict::Block(block) => Some(block.rule().into()),
        Verdict::Error(_) => Some(LIMIT_RULE.into()),
    }
}
