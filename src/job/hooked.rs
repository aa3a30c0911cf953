//! The life of a command that a client's own shell runs. One hook process checks and records it, the
//! client runs it, and another hook process finishes it. A small file carries it between the two.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::audit::{Changed, Event, Reason};
use crate::gate::resend::OwnName;
use crate::gate::{Gate, Request};
use crate::os::home;
use crate::os::stamp::is_older;
use crate::reply::{Note, Reply};
use crate::secrets::Masker;
use crate::undo::{self, Undo};

/// A user's hook and a project's may both fire for one call. Where the client gives no id, the same
/// command within this time is taken for the same call.
const SAME_CALL: Duration = Duration::from_secs(2);

/// No hook follows a command that the user declines, or whose client is killed. It counts as lost
/// after this time.
const LOST_AFTER: Duration = Duration::from_secs(3600);

/// One call of a client's shell tool, as either hook sees it.
pub struct HookedCommand {
    gate: Gate,
    undo: Undo,
    request: Request,
    /// Holds a [`Started`] while the command runs.
    file: PathBuf,
}

/// What the hook before a command leaves for the hook after it.
#[derive(Serialize, Deserialize)]
struct Started {
    id: String,
    command: String,
    at: SystemTime,
    only_reads: bool,
    /// The first hook can only speak by allowing or denying, so its warnings wait for the second.
    warnings: Vec<String>,
}

impl HookedCommand {
    /// The `tool` of its records.
    pub const TOOL: &str = "hook";

    /// `session` is the client's id of its session.
    pub fn new(gate: Gate, undo: Undo, request: Request, session: Option<&str>) -> Self {
        let call = request.call.as_ref().unwrap_or(&request.command);
        let file = home::state().join("hooked").join(home::name_for((session, call)));
        gate.secrets().watch(request.project.root(), &request.cwd, &request.command);
        Self { gate, undo, request, file }
    }

    /// Checks the command, and records its start or its refusal. Returns the refusal.
    pub async fn start(self) -> Option<Reply> {
        let Self { gate, undo, request, file } = self;
        // A refusal may quote what a variable expands to.
        let (masker, mut warnings) = (Masker::new(gate.secrets().clone()), Vec::new());
        masker.allow(&request.command);
        let cleared = match gate.check(request, &mut warnings).await {
            Ok(cleared) => cleared,
            Err(failure) => {
                let mut refusal = Reply::default();
                (refusal.failure, refusal.masker) = (Some(failure), masker);
                refusal.note(warnings);
                return Some(refusal);
            }
        };

        let folder = file.parent()?;
        for other in fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()) {
            let is_repeated = other == file && cleared.request().call.is_none();
            if is_older(&other, if is_repeated { SAME_CALL } else { LOST_AFTER }) {
                finish_lost(&gate, &other).await;
            }
        }
        let claim = home::create_private(folder).and_then(|()| File::create_new(&file));
        if claim
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::AlreadyExists && file.is_file())
        {
            return None;
        }

        let (gap, log_failure) =
            tokio::join!(undo.before(undo::Command::of(&cleared)), gate.record_start(&cleared));
        let started = Started {
            id: cleared.id().into(),
            command: cleared.request().command.clone(),
            at: SystemTime::now(),
            only_reads: cleared.writes().only_reads,
            warnings: warnings.iter().chain(&gap).chain(&log_failure).map(Note::line).collect(),
        };
        // As with the log, a full disk is no reason to stop a command.
        let _ = claim.and_then(|mut claim| claim.write_all(&serde_json::to_vec(&started)?));
        gate.flush();
        undo.flush();
        None
    }

    /// Records the command's end and what it changed. Returns the lines to tell the agent.
    pub async fn finish(self, exit: Option<i32>, took: Option<Duration>) -> Vec<String> {
        let Self { gate, undo, request, file } = self;
        let Some(started) = Started::take(&file) else { return Vec::new() };
        if started.only_reads {
            undo.skip(&started.id);
        }
        // Undo gets no duration: the command may have started long after its first hook.
        let outcome = undo.after(&started.id, None).await;
        let changed = Changed::new(outcome.changed.as_deref(), outcome.step());
        let log_failure = gate.record(started.finished(exit, took, None, changed)).await;
        let own_name = || OwnName::with(&request.environment).word().to_owned();
        let notes = outcome.notes(own_name, request.project.root(), None);
        gate.flush();
        undo.flush();

        let mut lines = started.warnings;
        lines.extend(notes.iter().chain(&log_failure).map(Note::line));
        lines.dedup();
        lines
    }
}

impl Started {
    /// Reads and removes `file`. If two hooks race, only one gets its content.
    fn take(file: &Path) -> Option<Self> {
        let bytes = fs::read(file).ok()?;
        fs::remove_file(file).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    fn finished(
        &self,
        exit: Option<i32>,
        took: Option<Duration>,
        reason: Option<Reason>,
        changed: Changed,
    ) -> Event<'_> {
        let ms = took.or(self.at.elapsed().ok()).unwrap_or_default().as_millis() as u64;
        Event::Finish {
            id: &self.id,
            tool: HookedCommand::TOOL,
            command: &self.command,
            exit,
            ms,
            reason,
            changed,
            masked: BTreeSet::new(),
        }
    }
}

/// Undo takes no look, as what has changed since is not that command's doing.
async fn finish_lost(gate: &Gate, file: &Path) {
    if let Some(started) = Started::take(file) {
        gate.record(started.finished(None, None, Some(Reason::Lost), Changed::new(None, None)))
            .await;
    }
}
