//! Joins each command's `start` and `finish` into one entry, in bounded memory.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, TimeDelta, Utc};

use super::Record;

/// While the open commands take more memory than this, the oldest is given up as unfinished.
const OPEN_CAP: usize = 4 << 20;

/// One thing that happened.
#[derive(Debug, Clone)]
pub struct Entry {
    /// For a command, when it started.
    pub time: DateTime<Utc>,
    pub outcome: Outcome,
    pub ms: Option<u64>,
    pub tool: Option<String>,
    pub session: Option<String>,
    pub cwd: Option<String>,
    /// The command, or what else the record is about.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// It still runs, or its server was killed.
    Unfinished,
    Finished {
        exit: Option<i64>,
        reason: Option<String>,
    },
    Blocked {
        rule: String,
    },
    Input,
    Signal,
    Reloaded,
    Rejected,
}

impl Outcome {
    pub fn failed(&self) -> bool {
        matches!(self, Self::Finished { exit, reason } if *exit != Some(0) || reason.is_some())
    }
}

impl Entry {
    /// What one record says by itself. `None` for an event that this version doesn't know.
    pub fn of(record: &Record) -> Option<Self> {
        let text = |field: &Option<String>| field.clone().unwrap_or_default();
        let (outcome, text) = match (record.event.as_str(), &record.error) {
            ("start", _) => (Outcome::Unfinished, text(&record.command)),
            ("finish", _) => {
                let (exit, reason) = (record.exit, record.reason.clone());
                (Outcome::Finished { exit, reason }, text(&record.command))
            }
            ("block", _) => (Outcome::Blocked { rule: text(&record.rule) }, text(&record.command)),
            ("input", _) => (Outcome::Input, text(&record.command)),
            ("signal", _) => (Outcome::Signal, text(&record.signal)),
            ("policy", None) => (Outcome::Reloaded, text(&record.path)),
            ("policy", Some(error)) => (Outcome::Rejected, error.clone()),
            _ => return None,
        };
        let took = record.ms.and_then(|ms| TimeDelta::try_milliseconds(ms.try_into().ok()?));
        Some(Self {
            time: took.and_then(|took| record.ts.checked_sub_signed(took)).unwrap_or(record.ts),
            outcome,
            ms: record.ms,
            tool: record.tool.clone(),
            session: record.session.clone(),
            cwd: record.cwd.clone(),
            text,
        })
    }

    fn weight(&self) -> usize {
        2 * size_of::<Self>() + self.text.len() + self.cwd.as_ref().map_or(0, String::len)
    }
}

/// The commands that have started and not yet finished.
#[derive(Default)]
pub struct History {
    /// By their place among all starts.
    open: BTreeMap<u64, (String, Entry)>,
    places: HashMap<String, u64>,
    starts: u64,
    reported: u64,
    weight: usize,
}

impl History {
    /// Takes the entry of the record with this `id`, and returns those that it settles.
    pub fn add(&mut self, id: Option<String>, entry: Entry) -> Vec<Entry> {
        match (id, &entry.outcome) {
            (Some(id), Outcome::Unfinished) => {
                self.weight += entry.weight();
                self.places.insert(id.clone(), self.starts);
                self.open.insert(self.starts, (id, entry));
                self.starts += 1;
                std::iter::from_fn(|| self.give_up_oldest()).collect()
            }
            (Some(id), Outcome::Finished { .. }) => {
                let start = self.places.get(&id).copied().and_then(|place| self.close(place));
                vec![match start {
                    Some(start) => Entry { outcome: entry.outcome, ms: entry.ms, ..start },
                    None => entry,
                }]
            }
            _ => vec![entry],
        }
    }

    /// The open commands that no earlier call returned, oldest first.
    pub fn unfinished(&mut self) -> impl Iterator<Item = &Entry> {
        let first = std::mem::replace(&mut self.reported, self.starts);
        self.open.range(first..).map(|(_, (_, entry))| entry)
    }

    fn give_up_oldest(&mut self) -> Option<Entry> {
        let (&place, _) = self.open.first_key_value()?;
        (self.weight > OPEN_CAP && self.open.len() > 1).then(|| self.close(place))?
    }

    fn close(&mut self, place: u64) -> Option<Entry> {
        let (id, entry) = self.open.remove(&place)?;
        self.places.remove(&id);
        self.weight -= entry.weight();
        Some(entry)
    }
}
