//! The gate before both backends: it checks a command against the policy, and keeps the record of
//! what passed and what didn't. Only it can make a [`Cleared`].

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::audit::{self, Event, Log, Reason};
use crate::effects::{Context, Environment};
use crate::format::Failure;
use crate::policy::{Live, LoadError, Policy, Verdict};

/// The `rule` on record for a command that was refused for its size or depth.
pub const LIMIT_RULE: &str = "(limit)";

/// More text than this is checked on another thread, so that other calls go on meanwhile.
const CHECKED_INLINE: usize = 16 << 10;

/// A command that someone wants to run, and where.
#[derive(Debug)]
pub struct Request {
    pub tool: &'static str,
    pub client: Option<String>,
    pub command: String,
    /// An absolute path.
    pub cwd: PathBuf,
    /// The variables that the command will get.
    pub environment: Arc<Environment>,
    pub stdin: Option<String>,
    /// It is typed into a shell on another machine or in a container.
    pub remote: bool,
    pub session: Option<String>,
}

/// A request that the policy allows.
#[derive(Debug)]
#[must_use]
pub struct Cleared {
    request: Arc<Request>,
    id: String,
    policy: Arc<Policy>,
    notes: Vec<String>,
}

/// Methods that record return the warning for the reply, if the record could not be written.
pub struct Gate {
    live: Live,
    /// The policy of the last check, whose audit settings are in force.
    latest: Mutex<Arc<Policy>>,
    log: Log,
}

impl Gate {
    /// Loads the policy, which is the user's file at `policy` if one is given.
    pub fn new(policy: Option<&Path>) -> Result<Self, LoadError> {
        let live = Live::load(policy)?;
        let latest = Mutex::new(live.current().0);
        Ok(Self { live, latest, log: Log::default() })
    }

    /// Judges a request by the policy as it is now. Only a refusal is recorded here.
    pub async fn check(&self, request: Request) -> Result<Cleared, Failure> {
        if let Some(at) = request.command.find('\0') {
            let cause = format!("the command has a NUL byte at offset {at}, which bash can't take");
            return Err(Failure::not_run(cause));
        }
        let (policy, mut notes) = self.current_policy().await;
        let request = Arc::new(request);
        let verdict = if request.text_length() <= CHECKED_INLINE {
            request.judge(&policy)
        } else {
            let (request, policy) = (request.clone(), policy.clone());
            let judged = tokio::task::spawn_blocking(move || request.judge(&policy)).await;
            judged.map_err(|error| Failure::not_run(format!("the check failed: {error}")))?
        };
        let id = audit::new_id();
        let (rule, failure) = match &verdict {
            Verdict::Allow => return Ok(Cleared { request, id, policy, notes }),
            Verdict::Block(block) => (block.rule(), Failure::Blocked(block.to_string())),
            Verdict::Error(limit) => (LIMIT_RULE, Failure::not_run(limit)),
        };
        notes.extend(self.record(request.blocked(&id, rule)).await);
        notes.dedup();
        Err(failure.noting(notes))
    }

    /// Records that a command is about to run.
    pub async fn start(&self, cleared: &Cleared) -> Option<String> {
        let request = cleared.request();
        self.record(Event::Start {
            id: cleared.id(),
            tool: request.tool,
            command: &request.command,
            cwd: &request.cwd,
            client: request.client.as_deref(),
            policy: cleared.policy.digest(),
            session: request.session.as_deref(),
            stdin: request.stdin.as_deref(),
            remote: request.remote,
        })
        .await
    }

    /// Records that a command has ended.
    pub async fn finish(
        &self,
        cleared: &Cleared,
        exit: Option<i32>,
        took: Duration,
        reason: Option<Reason>,
    ) -> Option<String> {
        let Request { tool, command, .. } = cleared.request();
        let (id, ms) = (cleared.id(), took.as_millis() as u64);
        self.record(Event::Finish { id, tool, command, exit, ms, reason }).await
    }

    /// Records any event: input, a signal, or the end of a command that an earlier server started.
    pub async fn record(&self, event: Event<'_>) -> Option<String> {
        let policy = self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.log.record(policy.audit(), event).await
    }

    /// Gives queued records a last chance. Call it before exiting.
    pub fn flush(&self) {
        self.log.flush();
    }

    /// The policy for the next command, and what the reply should say about a change to it.
    async fn current_policy(&self) -> (Arc<Policy>, Vec<String>) {
        let (policy, reload) = self.live.current();
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = policy.clone();
        let mut notes = Vec::new();
        if let Some(reload) = reload {
            let (path, error) = (&reload.path, reload.error.as_deref());
            notes.extend(error.map(|error| {
                let error = error.replace('\n', " ");
                format!("[warning: the edited policy was rejected, and the last good one holds: {error}]")
            }));
            notes.extend(self.record(Event::Policy { policy: policy.digest(), path, error }).await);
        }
        (policy, notes)
    }
}

impl Request {
    pub fn judge(&self, policy: &Policy) -> Verdict {
        let mut context = Context::new(&self.cwd, &self.environment);
        (context.stdin, context.remote) = (self.stdin.as_deref(), self.remote);
        policy.check(&self.command, &context)
    }

    /// Records a refusal from a short-lived process, which needs no [`Gate`] and no async runtime.
    pub fn record_block(&self, policy: &Policy, rule: &str) -> Option<String> {
        Log::default().record_blocking(policy.audit(), self.blocked(&audit::new_id(), rule))
    }

    fn text_length(&self) -> usize {
        self.command.len() + self.stdin.as_ref().map_or(0, String::len)
    }

    fn blocked<'a>(&'a self, id: &'a str, rule: &'a str) -> Event<'a> {
        Event::Block {
            id,
            tool: self.tool,
            command: &self.command,
            cwd: &self.cwd,
            rule,
            client: self.client.as_deref(),
            session: self.session.as_deref(),
            stdin: self.stdin.as_deref(),
            remote: self.remote,
        }
    }
}

impl Cleared {
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// What ties the command's `start` record to its `finish`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// What the check has to tell the caller, for the lines above the footer.
    pub fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}
