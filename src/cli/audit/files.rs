//! `audit --files`: the paths that commands wrote or removed, each with the last that did.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::rc::Rc;

use chrono::SecondsFormat;
use serde_json::json;

use super::remark;
use super::table::time;
use crate::audit::Record;
use crate::show::{visible, visible_json};

/// A longer path pushes its own row's command to the right, and no other.
const PATH_WIDTH: usize = 60;

#[derive(Default)]
pub struct Files {
    last: BTreeMap<String, Rc<Record>>,
    /// How many commands have no list, or only a part of one.
    incomplete: u64,
}

impl Files {
    pub fn add(&mut self, mut record: Record) {
        if record.event != "start" {
            return;
        }
        if record.writes.is_none() || record.more_writes {
            self.incomplete += 1;
        }
        let paths = record.writes.take().unwrap_or_default();
        let record = Rc::new(Record { stdin: None, ..record });
        self.last.extend(paths.into_iter().map(|path| (path, record.clone())));
    }

    pub fn print(&self, json: bool, out: &mut impl Write) -> io::Result<()> {
        let lengths = self.last.keys().map(|path| path.chars().count());
        let width = lengths.filter(|length| *length <= PATH_WIDTH).max().unwrap_or(0);
        if !json && !self.last.is_empty() {
            writeln!(out, "{:19}  {:width$}  COMMAND", "TIME", "PATH")?;
        }
        for (path, record) in &self.last {
            let command = record.command.as_deref().unwrap_or_default();
            if json {
                let ts = record.ts.to_rfc3339_opts(SecondsFormat::Millis, true);
                let row = json!({"path": path, "ts": ts, "id": record.id, "command": command, "cwd": record.cwd});
                writeln!(out, "{}", visible_json(&row.to_string()))?;
            } else {
                writeln!(
                    out,
                    "{}  {:width$}  {}",
                    time(record.ts),
                    visible(path),
                    visible(command)
                )?;
            }
        }
        out.flush()?;
        remark(
            "this is only what the commands' text showed: not what scripts and builds changed, nor whether a step ran",
        );
        if self.incomplete > 0 {
            remark(&format!(
                "commands whose record lists no paths or not all: {}",
                self.incomplete
            ));
        }
        Ok(())
    }
}
