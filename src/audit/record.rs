//! The records of the log, as they are written.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Serialize, Serializer};

use super::redact::Redactor;
use super::{Changed, Writes};

#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event<'a> {
    Start {
        id: &'a str,
        tool: &'a str,
        command: &'a str,
        #[serde(serialize_with = "lossy")]
        cwd: &'a Path,
        #[serde(skip_serializing_if = "Option::is_none")]
        project: Option<&'a str>,
        #[serde(flatten)]
        writes: &'a Writes,
        client: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        call: Option<&'a str>,
        policy: &'a str,
        session: Option<&'a str>,
        stdin: Option<&'a str>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        remote: bool,
    },
    Finish {
        id: &'a str,
        tool: &'a str,
        command: &'a str,
        exit: Option<i32>,
        ms: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<Reason>,
        #[serde(flatten)]
        changed: Changed,
        /// The names of the secrets that were hidden in the output. Redaction adds the command's.
        #[serde(skip_serializing_if = "BTreeSet::is_empty")]
        masked: BTreeSet<String>,
    },
    Block {
        id: &'a str,
        tool: &'a str,
        command: &'a str,
        #[serde(serialize_with = "lossy")]
        cwd: &'a Path,
        #[serde(skip_serializing_if = "Option::is_none")]
        project: Option<&'a str>,
        rule: &'a str,
        client: Option<&'a str>,
        session: Option<&'a str>,
        stdin: Option<&'a str>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        remote: bool,
        #[serde(flatten)]
        at_runtime: Option<AtRuntime<'a>>,
    },
    /// Text or keys sent to a running program.
    Input {
        session: &'a str,
        /// The id of the running command, unless a person entered it. Other projects have terminals
        /// of the same name, so `session` doesn't tell.
        parent: Option<&'a str>,
        command: &'a str,
        program: &'a str,
        #[serde(serialize_with = "lossy")]
        cwd: &'a Path,
        #[serde(skip_serializing_if = "Option::is_none")]
        project: Option<&'a str>,
        #[serde(flatten)]
        checked: Option<&'a Checked>,
    },
    Signal {
        session: &'a str,
        parent: Option<&'a str>,
        signal: &'a str,
    },
    Policy {
        policy: &'a str,
        #[serde(serialize_with = "lossy")]
        path: &'a Path,
        error: Option<&'a str>,
    },
}

/// The extra fields of a `block` that refused one step of a running command.
#[derive(Debug, Serialize)]
pub struct AtRuntime<'a> {
    runtime: bool,
    /// The id of the command in which the step was blocked, if it is known.
    parent: Option<&'a str>,
}

impl<'a> AtRuntime<'a> {
    pub fn of(parent: Option<&'a str>) -> Self {
        Self { runtime: true, parent }
    }
}

/// The extra fields of an `input` that was judged as a command.
#[derive(Debug, Serialize)]
pub struct Checked {
    checked: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    remote: bool,
    #[serde(flatten)]
    writes: Writes,
}

impl Checked {
    pub fn new(remote: bool) -> Self {
        Self { checked: true, remote, writes: Writes::default() }
    }

    /// Adds what one command writes. One input can complete several commands.
    pub fn add_writes(&mut self, writes: &Writes) {
        self.writes.extend(writes);
    }
}

/// Why a command didn't end by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Timeout,
    /// By the client, or because forge-bash was told to stop.
    Cancelled,
    /// The command's terminal went away, or the server that it ran under was killed.
    Lost,
    /// The command never ran: the server took it back before the terminal's shell had taken it.
    Withdrawn,
}

#[derive(Serialize)]
struct Stamped<'a> {
    v: u8,
    ts: String,
    #[serde(flatten)]
    event: &'a Event<'a>,
}

impl Event<'_> {
    /// The record as one line, stamped with the present time.
    pub(super) fn line(&self, redactor: Option<&Redactor>) -> serde_json::Result<Vec<u8>> {
        let record = Stamped { v: 1, ts: timestamp(Utc::now()), event: self };
        let mut line = match redactor {
            None => serde_json::to_vec(&record)?,
            Some(redactor) => {
                let mut record = serde_json::to_value(&record)?;
                redactor.apply(&mut record);
                serde_json::to_vec(&record)?
            }
        };
        line.push(b'\n');
        Ok(line)
    }
}

/// A time as the log and all `--json` output give it.
pub fn timestamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// An id that no other command has, in this process or another.
pub fn new_id() -> String {
    // The standard hasher's keys come from the system's random source.
    static PROCESS: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));
    static COUNT: AtomicU64 = AtomicU64::new(1);
    format!("{:016x}-{}", *PROCESS, COUNT.fetch_add(1, Ordering::Relaxed))
}
