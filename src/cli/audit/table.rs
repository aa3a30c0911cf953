//! Entries as rows for a person, with nothing in them that a terminal would act on.

use std::io::{self, Write};

use chrono::{DateTime, Local, Utc};

use crate::audit::{Entry, Outcome};
use crate::show::{duration, visible};

/// Columns have fixed widths, because rows are printed before the rest are known.
#[derive(Default)]
pub struct Table {
    begun: bool,
}

impl Table {
    /// A `fresh` entry was written just now, so a command without an end is still running.
    pub fn row(&mut self, entry: &Entry, fresh: bool, out: &mut impl Write) -> io::Result<()> {
        if !std::mem::replace(&mut self.begun, true) {
            line(["TIME", "RESULT", "TOOK", "WHERE", "COMMAND"], out)?;
        }
        let result = match &entry.outcome {
            Outcome::Unfinished if fresh => "running".into(),
            Outcome::Unfinished => "unfinished".into(),
            Outcome::Finished { reason: Some(reason), .. } => reason.clone(),
            Outcome::Finished { exit: Some(code), .. } => format!("exit {code}"),
            Outcome::Finished { .. } => "exit unknown".into(),
            Outcome::Blocked { rule } => format!("blocked {rule}"),
            Outcome::Input { program: Some(program) } => format!("input {program}"),
            Outcome::Input { program: None } => "input".into(),
            Outcome::Signal => "signal".into(),
            Outcome::Reloaded => "policy reloaded".into(),
            Outcome::Rejected => "policy rejected".into(),
        };
        let place = last_characters(entry.cwd.as_deref().unwrap_or(""), 24);
        let command = match &entry.session {
            Some(session) => format!("[{session}] {}", entry.text),
            None => entry.text.clone(),
        };
        let took = entry.ms.map(duration).unwrap_or_default();
        line([&time(entry.time), &result, &took, &place, &command], out)
    }
}

fn line(cells: [&str; 5], out: &mut impl Write) -> io::Result<()> {
    let [time, result, took, place, command] = cells.map(visible);
    writeln!(out, "{time:19}  {result:15} {took:>7}  {place:24}  {command}")
}

pub fn time(time: DateTime<Utc>) -> String {
    time.with_timezone(&Local).format("%F %T").to_string()
}

fn last_characters(text: &str, most: usize) -> String {
    match text.chars().count().saturating_sub(most) {
        0 => text.into(),
        over => std::iter::once('…').chain(text.chars().skip(over + 1)).collect(),
    }
}
