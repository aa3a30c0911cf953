//! Joins each command's `start` and `finish` into one entry, followed by its input, in bounded memory.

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
    Input {
        program: Option<String>,
    },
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
            ("input", _) => {
                (Outcome::Input { program: record.program.clone() }, text(&record.command))
            }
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
    open: BTreeMap<u64, Open>,
    places: HashMap<String, u64>,
    /// The place of the open command of each terminal session.
    sessions: HashMap<String, u64>,
    starts: u64,
    reported: u64,
    weight: usize,
}

struct Open {
    id: String,
    /// The command, and then what was sent to it.
    entries: Vec<Entry>,
}

impl History {
    /// Takes the entry of the record with this `id`, and returns those that it settles.
    pub fn add(&mut self, id: Option<String>, entry: Entry) -> Vec<Entry> {
        match (id, &entry.outcome) {
            (Some(id), Outcome::Unfinished) => {
                self.weight += entry.weight();
                self.places.insert(id.clone(), self.starts);
                if let Some(session) = &entry.session {
                    self.sessions.insert(session.clone(), self.starts);
                }
                self.open.insert(self.starts, Open { id, entries: vec![entry] });
                self.starts += 1;
            }
            (Some(id), Outcome::Finished { .. }) => {
                let place = self.places.get(&id).copied();
                let Some(mut entries) = place.and_then(|place| self.close(place)) else {
                    return vec![entry];
                };
                (entries[0].outcome, entries[0].ms) = (entry.outcome, entry.ms);
                return entries;
            }
            (_, Outcome::Input { .. } | Outcome::Signal) => {
                let weight = entry.weight();
                let Some(command) = self.unreported_command(&entry) else { return vec![entry] };
                command.entries.push(entry);
                self.weight += weight;
            }
            _ => return vec![entry],
        }
        std::iter::from_fn(|| self.give_up_oldest()).flatten().collect()
    }

    /// The open commands that no earlier call returned, oldest first, each with its input.
    pub fn unfinished(&mut self) -> Vec<Entry> {
        let first = std::mem::replace(&mut self.reported, self.starts);
        let mut entries = Vec::new();
        for (_, open) in self.open.range_mut(first..) {
            let sent = open.entries.split_off(1);
            self.weight -= sent.iter().map(Entry::weight).sum::<usize>();
            entries.push(open.entries[0].clone());
            entries.extend(sent);
        }
        entries
    }

    /// The command that `sent` went to, unless that has its row already.
    fn unreported_command(&mut self, sent: &Entry) -> Option<&mut Open> {
        let place = self.sessions.get(sent.session.as_ref()?)?;
        self.open.get_mut(place).filter(|_| *place >= self.reported)
    }

    fn give_up_oldest(&mut self) -> Option<Vec<Entry>> {
        let (&place, oldest) = self.open.first_key_value()?;
        let is_alone = self.open.len() == 1 && oldest.entries.len() == 1;
        (self.weight > OPEN_CAP && !is_alone).then(|| self.close(place))?
    }

    fn close(&mut self, place: u64) -> Option<Vec<Entry>> {
        let Open { id, entries } = self.open.remove(&place)?;
        self.places.remove(&id);
        if let Some(session) = &entries[0].session
            && self.sessions.get(session) == Some(&place)
        {
            self.sessions.remove(session);
        }
        self.weight -= entries.iter().map(Entry::weight).sum::<usize>();
        Some(entries)
    }
}
