//! The one gate: every door has its commands judged here, and here is kept the record of what passed
//! and what didn't. Only it can make a [`Cleared`].

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::audit::{self, Event, Log, Reason, Step, Writes};
use crate::effects::{Context, Effects, Environment};
use crate::format::Failure;
use crate::policy::{AuditSettings, Block, Live, LoadError, Policy, Verdict};
use crate::project::Project;
use crate::resend::{self, OwnName};
use crate::work::{Budget, Limit};

/// The `rule` on record for a command that was refused for its size or depth.
const LIMIT_RULE: &str = "(limit)";

/// A command that someone wants to run, and where.
#[derive(Debug)]
pub struct Request {
    pub tool: &'static str,
    pub client: Option<String>,
    pub command: String,
    /// An absolute path.
    pub cwd: PathBuf,
    pub project: Project,
    /// The variables that the command will get.
    pub environment: Arc<Environment>,
    pub stdin: Option<String>,
    /// It is typed into a shell on another machine or in a container.
    pub remote: bool,
    pub session: Option<String>,
    /// Its shell finds `forge-bash` by that name, whatever `environment` shows of its `PATH`.
    pub has_own_name: bool,
}

/// A request that the policy allows.
#[derive(Debug)]
#[must_use]
pub struct Cleared {
    request: Arc<Request>,
    id: String,
    policy: Arc<Policy>,
    writes: Writes,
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
        let brief = request
            .in_context(|context| policy.assess_briefly(&request.command, context))
            .map(|assessed| request.concluded(assessed, &policy));
        let (verdict, writes) = match brief {
            Some(concluded) => concluded,
            // A long check goes to another thread, so that other calls go on meanwhile.
            None => {
                let (request, policy) = (request.clone(), policy.clone());
                let judged = tokio::task::spawn_blocking(move || {
                    let assessed =
                        request.in_context(|context| policy.assess(&request.command, context));
                    request.concluded(assessed, &policy)
                });
                judged
                    .await
                    .map_err(|error| Failure::not_run(format!("the check failed: {error}")))?
            }
        };
        let id = audit::new_id();
        let Some((rule, failure)) = refusal(&verdict) else {
            return Ok(Cleared { request, id, policy, writes, notes });
        };
        notes.extend(self.record(request.blocked(&id, rule, None)).await);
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
            project: request.project.on_record(&request.cwd),
            writes: &cleared.writes,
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
        self.log.record(&self.audit_settings(), event).await
    }

    /// The policy of the last check.
    pub fn policy(&self) -> Arc<Policy> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn audit_settings(&self) -> AuditSettings {
        self.policy().audit().clone()
    }

    /// The line that names the stand-ins of the policy of the last check.
    pub fn stand_ins(&self) -> Option<String> {
        resend::hint(&self.policy())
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

/// The `rule` to record and the failure to report, unless `verdict` allows the command.
pub fn refusal(verdict: &Verdict) -> Option<(&str, Failure)> {
    match verdict {
        Verdict::Allow => None,
        Verdict::Block(block) => Some((block.rule(), Failure::Blocked(block.to_string()))),
        Verdict::Error(limit) => Some((LIMIT_RULE, Failure::not_run(limit))),
    }
}

impl Request {
    /// On this machine, in the project around `cwd`, with no input, from no client or session.
    pub fn new(
        tool: &'static str,
        command: String,
        cwd: PathBuf,
        environment: Arc<Environment>,
    ) -> Self {
        Self {
            tool,
            client: None,
            command,
            project: Project::around(&cwd),
            cwd,
            environment,
            stdin: None,
            remote: false,
            session: None,
            has_own_name: false,
        }
    }

    /// The verdict, with nothing recorded.
    pub fn judge(&self, policy: &Policy) -> Verdict {
        self.completed(self.in_context(|context| policy.check(&self.command, context)), policy)
    }

    /// The verdict to give, and what the log keeps of the effects, which can't leave their thread.
    fn concluded(
        &self,
        (verdict, effects): (Verdict, Effects),
        policy: &Policy,
    ) -> (Verdict, Writes) {
        (self.completed(verdict, policy), Writes::of(&effects))
    }

    /// `verdict`, with advice that works in the shell that the command is for.
    fn completed(&self, mut verdict: Verdict, policy: &Policy) -> Verdict {
        if let Verdict::Block(block) = &mut verdict {
            let own_name =
                if self.has_own_name { OwnName::bare() } else { OwnName::with(&self.environment) };
            self.in_context(|context| {
                resend::complete(block, policy, &self.command, context, &own_name)
            });
        }
        verdict
    }

    /// What that verdict rests on.
    pub fn effects(&self, policy: &Policy) -> Effects {
        self.in_context(|context| policy.effects(&self.command, context, &Budget::default()))
    }

    /// Judges it and records a refusal, for a short-lived process with no [`Gate`] and no async runtime.
    pub fn check_blocking(&self, policy: &Policy) -> Result<(), Failure> {
        let verdict = self.judge(policy);
        let Some((rule, failure)) = refusal(&verdict) else { return Ok(()) };
        let id = audit::new_id();
        Err(failure
            .noting(Log::default().record_blocking(policy.audit(), self.blocked(&id, rule, None))))
    }

    /// Judges one program that the command `parent` is about to start, and records a refusal. That
    /// comes with the log's warning.
    pub fn check_step(
        &self,
        policy: &Policy,
        parent: Option<&str>,
    ) -> Result<Option<(Block, Option<String>)>, Limit> {
        let block = match self.in_context(|context| policy.check_step(&self.command, context)) {
            Verdict::Allow => return Ok(None),
            Verdict::Error(limit) => return Err(limit),
            Verdict::Block(block) => block,
        };
        let id = audit::new_id();
        let event = self.blocked(&id, block.rule(), Some(Step::of(parent)));
        let warning = Log::default().record_blocking(policy.audit(), event);
        Ok(Some((block, warning)))
    }

    fn in_context<T>(&self, look: impl FnOnce(&Context) -> T) -> T {
        // A command acts where its directory really is. One that isn't here is taken as it is given.
        let real = self.cwd.canonicalize();
        let mut context = Context::new(real.as_deref().unwrap_or(&self.cwd), &self.environment);
        (context.stdin, context.remote) = (self.stdin.as_deref(), self.remote);
        context.project = Some(&self.project);
        look(&context)
    }

    fn blocked<'a>(&'a self, id: &'a str, rule: &'a str, step: Option<Step<'a>>) -> Event<'a> {
        Event::Block {
            id,
            tool: self.tool,
            command: &self.command,
            cwd: &self.cwd,
            project: self.project.on_record(&self.cwd),
            rule,
            client: self.client.as_deref(),
            session: self.session.as_deref(),
            stdin: self.stdin.as_deref(),
            remote: self.remote,
            step,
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
