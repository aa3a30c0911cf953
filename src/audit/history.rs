//! Joins each command's `start` and `finish` into one activity, followed by its input, in bounded memory.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, TimeDelta, Utc};

use super::{EventKind, Record};

/// While the open commands take more memory than this, the oldest is given up as unfinished.
const OPEN_CAP: usize = 4 << 20;

/// A command, or another event in the log, as `forge-bash audit` shows it.
#[derive(Debug, Clone)]
pub struct Activity {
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
    /// The command still runs, or its server was killed.
    Unfinished,
    Finished {
        exit: Option<i64>,
        reason: Option<String>,
        /// The step that undoes the command.
        step: Option<u64>,
        /// How many files it changed, if that is known, and whether the log left some out.
        changed: Option<(usize, bool)>,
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
        matches!(self, Self::Finished { exit, reason, .. } if *exit != Some(0) || reason.is_some())
    }
}

impl Activity {
    /// What one record says by itself. `None` for an event that this version doesn't know.
    pub fn of(record: &Record) -> Option<Self> {
        let text = |field: &Option<String>| field.clone().unwrap_or_default();
        let command = text(&record.command);
        let (outcome, text) = match record.event {
            EventKind::Start => (Outcome::Unfinished, command),
            EventKind::Finish => {
                let (exit, reason) = (record.exit, record.reason.clone());
                let changed =
                    record.changed.as_ref().map(|paths| (paths.len(), record.more_changed));
                (Outcome::Finished { exit, reason, step: record.step, changed }, command)
            }
            EventKind::Block => (Outcome::Blocked { rule: text(&record.rule) }, command),
            EventKind::Input => (Outcome::Input { program: record.program.clone() }, command),
            EventKind::Signal => (Outcome::Signal, text(&record.signal)),
            EventKind::Policy => match &record.error {
                None => (Outcome::Reloaded, text(&record.path)),
                Some(error) => (Outcome::Rejected, error.clone()),
            },
            EventKind::Unknown => return None,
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

    /// About how many bytes it takes in a [`History`], whose maps and ids add twice its own size.
    fn memory(&self) -> usize {
        3 * size_of::<Self>() + self.text.len() + self.cwd.as_ref().map_or(0, String::len)
    }
}

/// The commands that have started and not yet finished.
#[derive(Default)]
pub struct History {
    /// Keyed by a number that rises with each `start` record.
    open: BTreeMap<u64, OpenCommand>,
    by_id: HashMap<String, u64>,
    /// The open command of each terminal session, for input and signals that name no `parent`.
    by_session: HashMap<String, u64>,
    next_number: u64,
    /// [`Self::visit_unfinished`] has visited the commands with a lower number.
    first_unvisited: u64,
    /// About how many bytes `open` takes.
    memory: usize,
}

struct OpenCommand {
    id: String,
    command: Activity,
    /// The input and the signals that it got.
    sent: Vec<Activity>,
}

impl OpenCommand {
    fn into_activities(self) -> Vec<Activity> {
        [self.command].into_iter().chain(self.sent).collect()
    }
}

impl History {
    /// Takes what a record says about the command `id`, and returns the activities that are now complete.
    pub fn add(&mut self, id: Option<String>, mut activity: Activity) -> Vec<Activity> {
        match (id, &activity.outcome) {
            (Some(id), Outcome::Unfinished) => self.start(id, activity),
            (Some(id), Outcome::Finished { .. }) => {
                let number = self.by_id.get(&id).copied();
                let Some(mut open) = number.and_then(|number| self.close(number)) else {
                    return vec![activity];
                };
                (open.command.outcome, open.command.ms) = (activity.outcome, activity.ms);
                return open.into_activities();
            }
            (id, Outcome::Input { .. } | Outcome::Signal) => {
                let number = match id {
                    Some(id) => self.by_id.get(&id),
                    None => activity.session.as_ref().and_then(|it| self.by_session.get(it)),
                };
                let Some((number, open)) =
                    number.and_then(|number| Some((*number, self.open.get_mut(number)?)))
                else {
                    return vec![activity];
                };
                // The record of a signal names no directory.
                activity.cwd = activity.cwd.or_else(|| open.command.cwd.clone());
                if number < self.first_unvisited {
                    return vec![activity];
                }
                self.memory += activity.memory();
                open.sent.push(activity);
            }
            _ => return vec![activity],
        }
        self.give_up_oldest()
    }

    /// Visits the open commands that no earlier call did, oldest first, each followed by its input.
    pub fn visit_unfinished<E>(
        &mut self,
        mut visit: impl FnMut(&Activity) -> Result<(), E>,
    ) -> Result<(), E> {
        for (_, open) in self.open.range_mut(self.first_unvisited..) {
            visit(&open.command)?;
            for sent in open.sent.drain(..) {
                self.memory -= sent.memory();
                visit(&sent)?;
            }
        }
        self.first_unvisited = self.next_number;
        Ok(())
    }

    fn start(&mut self, id: String, command: Activity) {
        let number = self.next_number;
        self.next_number += 1;
        self.memory += command.memory();
        self.by_id.insert(id.clone(), number);
        if let Some(session) = &command.session {
            self.by_session.insert(session.clone(), number);
        }
        self.open.insert(number, OpenCommand { id, command, sent: Vec::new() });
    }

    /// Closes the oldest commands until the rest fit, and returns them as unfinished.
    fn give_up_oldest(&mut self) -> Vec<Activity> {
        let mut given_up = Vec::new();
        while self.memory > OPEN_CAP
            && let Some((&number, oldest)) = self.open.first_key_value()
        {
            // One huge command by itself may still get its `finish`.
            if self.open.len() == 1 && oldest.sent.is_empty() {
                break;
            }
            given_up.extend(self.close(number).into_iter().flat_map(OpenCommand::into_activities));
        }
        given_up
    }

    fn close(&mut self, number: u64) -> Option<OpenCommand> {
        let open = self.open.remove(&number)?;
        self.by_id.remove(&open.id);
        if let Some(session) = &open.command.session
            && self.by_session.get(session) == Some(&number)
        {
            self.by_session.remove(session);
        }
        self.memory -=
            open.command.memory() + open.sent.iter().map(Activity::memory).sum::<usize>();
        Some(open)
    }
}
