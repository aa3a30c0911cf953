//! Carries a stand-in's refusals and warnings to a reply, whatever a script does with its stderr
//! and exit code.
//!
//! A report is a file named `INBOX.PARENT.HASH`, and is created atomically. So no lock is needed,
//! and a step that a loop repeats is reported once.

use std::path::Path;
use std::time::Duration;
use std::{env, fs, io};

use rustix::process::{Pid, getsid};
use serde::{Deserialize, Serialize};

use super::folder::StandInFolder;
use crate::os::home::{self, create_private, replace};
use crate::os::stamp::is_older;
use crate::reply::Note;

/// The variables that carry a [`StepOrigin`]. A terminal's shell sets `PARENT` for each command.
pub const ORIGIN: &str = "ORIGIN";
pub const PARENT: &str = "PARENT";

const MOST_NOTES: usize = 5;
/// The most reports that one command leaves. The log has every refusal.
const MOST_KEPT: usize = 2 * MOST_NOTES;
/// A report that no server has collected after this long is deleted.
const STALE: Duration = Duration::from_secs(7 * 24 * 3600);

/// The command in which a step happens, and where its reports go.
#[derive(Serialize, Deserialize)]
pub struct StepOrigin {
    pub inbox: String,
    pub tool: String,
    pub client: Option<String>,
    pub session: Option<String>,
    /// The root of the server's project.
    pub project: Option<String>,
    /// The command's id in the log; empty for one that a person typed.
    #[serde(skip)]
    pub parent: String,
}

#[derive(Serialize, Deserialize, Hash)]
#[serde(rename_all = "lowercase")]
pub enum Report {
    Blocked { rule: String, step: String },
    Unchecked { program: String, cause: String },
    Unrecorded { warning: String },
}

/// The inbox for steps in the process session of `leader` that have lost their variables.
pub fn session_inbox(leader: Pid) -> String {
    format!("session-{}", leader.as_raw_nonzero())
}

impl StepOrigin {
    /// The value for [`ORIGIN`]: JSON in hex, so that a shell which reads it again finds no syntax.
    pub(super) fn encoded(&self) -> String {
        hex::encode(serde_json::to_vec(self).unwrap_or_default())
    }

    pub(super) fn inherited(folder: &StandInFolder) -> Option<Self> {
        let value = env::var(folder.variable(ORIGIN)).ok()?;
        let origin = serde_json::from_slice(&hex::decode(value).ok()?).ok()?;
        Some(Self { parent: env::var(folder.variable(PARENT)).unwrap_or_default(), ..origin })
    }

    /// The origin of a step that has lost its variables. Task runners such as tox pass on little
    /// but `PATH`.
    pub(super) fn unknown() -> Self {
        let inbox = getsid(None).map(session_inbox).unwrap_or_default();
        Self {
            inbox,
            tool: "stand-in".into(),
            client: None,
            session: None,
            project: None,
            parent: String::new(),
        }
    }

    pub(super) fn parent(&self) -> Option<&str> {
        Some(&*self.parent).filter(|id| !id.is_empty())
    }

    /// A failure to write the report is ignored, since there is nobody to tell.
    pub(super) fn report(&self, folder: &StandInFolder, report: &Report) {
        let _ = self.leave(&folder.reports(), report);
    }

    fn leave(&self, reports: &Path, report: &Report) -> io::Result<()> {
        create_private(reports)?;
        let (prefix, mut kept) = (format!("{}.{}.", self.inbox, self.parent), 0);
        for entry in fs::read_dir(reports)?.flatten() {
            if is_older(&entry.path(), STALE) {
                let _ = fs::remove_file(entry.path());
            } else if entry.file_name().to_string_lossy().starts_with(&prefix) {
                kept += 1;
            }
        }
        if kept >= MOST_KEPT {
            return Ok(());
        }
        let hash = home::name_for(report);
        let content = serde_json::to_vec(report)?;
        replace(&reports.join(format!("{prefix}{hash}")), |staged| fs::write(staged, content))
    }
}

/// The command that a reply is about.
#[derive(Clone, Copy)]
pub struct LatestCommand<'a> {
    pub id: &'a str,
    pub has_failed: bool,
}

/// Takes the reports in `inboxes` as notes for the reply about the command `latest`, oldest first.
/// The reports of a command for which `has_own_reply` holds are left for that reply.
pub fn take(
    reports: &Path,
    inboxes: &[&str],
    latest: LatestCommand,
    has_own_reply: impl Fn(&str) -> bool,
) -> Vec<Note> {
    let (mut notes, mut was_blocked) = (Vec::new(), false);
    for entry in fs::read_dir(reports).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let [inbox, parent, _] = name.split('.').collect::<Vec<_>>()[..] else { continue };
        if !inboxes.contains(&inbox) || has_own_reply(parent) {
            continue;
        }
        let time = entry.metadata().and_then(|file| file.modified()).ok();
        let content = fs::read(entry.path()).unwrap_or_default();
        // If two servers find a report, the one that deletes it puts it in its reply.
        if fs::remove_file(entry.path()).is_ok()
            && let Ok(report) = serde_json::from_slice::<Report>(&content)
        {
            let is_earlier = !parent.is_empty() && parent != latest.id;
            was_blocked |= !is_earlier && matches!(report, Report::Blocked { .. });
            notes.push((time, report.note(is_earlier)));
        }
    }
    notes.sort_by_key(|(time, _)| *time);
    let mut notes: Vec<_> = notes.into_iter().map(|(_, note)| note).collect();
    if notes.len() > MOST_NOTES {
        notes.truncate(MOST_NOTES);
        notes.push(Note::MoreStepsBlocked);
    }
    if was_blocked && latest.has_failed {
        notes.push(Note::MayHaveStopped);
    }
    notes
}

impl Report {
    fn note(self, is_earlier: bool) -> Note {
        match self {
            Self::Blocked { rule, step } if is_earlier => Note::EarlierStepBlocked { rule, step },
            Self::Blocked { rule, step } => Note::StepBlocked { rule, step },
            Self::Unchecked { program, cause } => Note::StepUnchecked { program, cause },
            Self::Unrecorded { warning } => Note::LogFailed(warning),
        }
    }
}
