//! `audit --files`: the paths that commands changed, each with the last that did.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::rc::Rc;

use serde_json::json;

use super::records::warn_visibly;
use super::table::command_cell;
use crate::audit::{EventKind, Record, timestamp};
use crate::cli::time::local_time;
use crate::reply::show::{visible, visible_json};

/// A longer path pushes its own row's command to the right, and no other.
const PATH_WIDTH: usize = 60;

#[derive(Default)]
pub struct Files {
    /// By path, the last command that changed it.
    last: BTreeMap<String, Rc<Record>>,
    /// By its id, each unfinished command's `start`, and the input to it that was judged as a command.
    open: HashMap<String, Vec<Record>>,
    /// The id of each terminal's latest command.
    in_session: HashMap<String, String>,
    /// The number of commands whose changes undo didn't see.
    unseen: u64,
    /// The number of commands whose record lists only some paths, or none.
    incomplete: u64,
}

impl Files {
    /// `is_match` says whether the filter matches `record`. A `finish` counts if its `start` matched.
    pub fn add(&mut self, mut record: Record, is_match: bool) {
        record.stdin = None;
        match (record.event, record.id.clone()) {
            (EventKind::Start, Some(id)) if is_match => {
                self.in_session.extend(record.session.clone().zip(Some(id.clone())));
                self.open.insert(id, vec![record]);
            }
            (EventKind::Finish, Some(id)) => {
                let mut records = self.open.remove(&id).unwrap_or_default();
                let Some(paths) = record.changed.take() else {
                    return self.add_named_paths(records);
                };
                let is_cut = record.more_changed;
                records.extend(is_match.then_some(record));
                if let Some(first) = records.into_iter().next() {
                    self.incomplete += u64::from(is_cut);
                    self.add_paths(paths, first);
                }
            }
            (EventKind::Input, _) if is_match && record.checked => {
                let latest = record.session.as_ref().and_then(|it| self.in_session.get(it));
                let id = record.parent.as_ref().or(latest);
                match id.and_then(|id| self.open.get_mut(id)) {
                    Some(records) => records.push(record),
                    None => self.add_named_paths(vec![record]),
                }
            }
            _ => {}
        }
    }

    /// Adds the commands that have no `finish`. Call it at the end of the log.
    pub fn add_unfinished(&mut self) {
        for records in std::mem::take(&mut self.open).into_values() {
            self.add_named_paths(records);
        }
    }

    /// Falls back on the paths that the text of each record named.
    fn add_named_paths(&mut self, records: Vec<Record>) {
        for mut record in records {
            self.unseen += 1;
            self.incomplete += u64::from(record.writes.is_none() || record.more_writes);
            self.add_paths(record.writes.take().unwrap_or_default(), record);
        }
    }

    fn add_paths(&mut self, paths: Vec<String>, record: Record) {
        let record = Rc::new(Record { writes: None, ..record });
        for path in paths {
            let last = self.last.entry(path).or_insert_with(|| record.clone());
            if last.ts <= record.ts {
                *last = record.clone();
            }
        }
    }

    pub fn print_json(&self, out: &mut impl Write) -> io::Result<()> {
        for (path, record) in &self.last {
            let row = json!({
                "path": path, "ts": timestamp(record.ts), "id": record.id,
                "command": record.command, "cwd": record.cwd,
            });
            writeln!(out, "{}", visible_json(&row.to_string()))?;
        }
        self.warn_of_gaps(out)
    }

    pub fn print_table(&self, out: &mut impl Write) -> io::Result<()> {
        let lengths = self.last.keys().map(|path| path.chars().count());
        let width = lengths.filter(|length| *length <= PATH_WIDTH).max().unwrap_or(0);
        if !self.last.is_empty() {
            writeln!(out, "{:19}  {:width$}  COMMAND", "TIME", "PATH")?;
        }
        for (path, record) in &self.last {
            let command = command_cell(record.command.as_deref().unwrap_or_default());
            writeln!(out, "{}  {:width$}  {command}", local_time(record.ts), visible(path))?;
        }
        self.warn_of_gaps(out)
    }

    /// Flushes `out` first, so that the warnings come last.
    fn warn_of_gaps(&self, out: &mut impl Write) -> io::Result<()> {
        out.flush()?;
        if self.unseen > 0 {
            warn_visibly(&format!(
                "commands whose changes undo didn't see, and for which this is only what the text showed: {}",
                self.unseen
            ));
        }
        if self.incomplete > 0 {
            let count = self.incomplete;
            warn_visibly(&format!("commands whose record lists no paths or not all: {count}"));
        }
        Ok(())
    }
}
