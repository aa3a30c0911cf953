//! The steps that a call takes to the persistent terminal. This file has those that all four tools
//! share: open the session, record what has ended, and frame the reply.

mod admit;
mod command;
mod input;
mod read;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::Instant;

use super::directory::Directories;
use super::{Caller, Pipeline, Settings};
use crate::audit::{Event, Reason};
use crate::effects::Environment;
use crate::exec::Variables;
use crate::format::{Failure, Reply, Status};
use crate::gate::Request;
use crate::terminal::{
    Excerpt, Expect, Launch, Opened, Pane, Phase, Run, Sessions, Standing, Tmux, session_name,
};
pub use read::{MOST_LINES, Reading};

pub const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct Terminals {
    sessions: Sessions,
    default_name: Option<String>,
    /// Only `HOME`: earlier calls may have changed any variable.
    environment: Arc<Environment>,
}

/// One call's use of a session.
struct Visit<'a> {
    pipeline: &'a Arc<Pipeline>,
    caller: &'a Caller,
    session: String,
    pane: Arc<Pane>,
    reply: Reply,
}

impl Terminals {
    /// `variables` are the user's own (after `--login`), without the one-shot tool's overrides.
    pub fn new(settings: &Settings, shell: &Path, variables: Variables) -> Self {
        let tmux = Tmux::new(settings.tmux_socket.as_deref(), variables.clone());
        let directory = Directories::current().resolve(None).map_or("/".into(), |it| it.0);
        let launch = Launch { shell: shell.into(), variables, directory };
        let environment = Arc::new(launch.home().map(|home| ("HOME", home)).into_iter().collect());
        let default_name = settings.session.clone();
        Self { sessions: Sessions::new(tmux, launch), default_name, environment }
    }

    fn name(&self, asked: Option<String>) -> Result<String, Failure> {
        session_name(asked.as_deref(), self.default_name.as_deref()).map_err(not_run)
    }
}

impl Pipeline {
    /// Takes over the `finish` records of commands that earlier servers left running.
    pub fn resume_terminals(self: &Arc<Self>) {
        let pipeline = self.clone();
        tokio::spawn(async move {
            for pane in pipeline.terminals.sessions.unrecorded().await {
                pipeline.record_finish_later(&pane);
            }
        });
    }

    async fn visit<'a>(
        self: &'a Arc<Self>,
        caller: &'a Caller,
        session: Option<String>,
    ) -> Result<Visit<'a>, Failure> {
        let (session, mut reply) = (self.terminals.name(session)?, Reply::default());
        let pane = self.open_pane(&session, &mut reply).await?;
        Ok(Visit { pipeline: self, caller, session, pane, reply })
    }

    async fn open_pane(&self, session: &str, reply: &mut Reply) -> Result<Arc<Pane>, Failure> {
        let opened = self.terminals.sessions.open(session).await;
        let Opened { pane, ended, notes } = opened.map_err(not_run)?;
        for pane in ended.iter().chain([&pane]) {
            reply.note(self.record_finish(pane).await);
        }
        reply.note(notes);
        Ok(pane)
    }

    /// Writes the `finish` record of the pane's last command, if it is over and no server has.
    async fn record_finish(&self, pane: &Pane) -> Option<String> {
        let _in_order = pane.recording.lock().await;
        let (entry, run) = pane.claim_finish()?;
        let exit = run.and_then(|run| run.end?.exit);
        let (id, tool, command) = (&entry.id, &entry.tool, &entry.command);
        let ms = run.map_or(0, |run| run.took().as_millis() as u64);
        let reason = exit.is_none().then_some(Reason::Lost);
        self.gate.record(Event::Finish { id, tool, command, exit, ms, reason }).await
    }

    /// Sees to the `finish` record of a command that no call waits for.
    fn record_finish_later(self: &Arc<Self>, pane: &Arc<Pane>) {
        let Some(serial) = pane.unrecorded() else { return };
        if pane.awaited.swap(serial, Ordering::Relaxed) != serial {
            let (pipeline, pane) = (self.clone(), pane.clone());
            tokio::spawn(async move {
                pane.wait_for(Duration::MAX, |state| state.is_past(serial)).await;
                pipeline.record_finish(&pane).await;
            });
        }
    }
}

impl Visit<'_> {
    fn request(&self, command: String, cwd: PathBuf, remote: bool) -> Request {
        Request {
            tool: self.caller.tool,
            client: self.caller.client.clone(),
            command,
            cwd,
            environment: self.pipeline.terminals.environment.clone(),
            stdin: None,
            remote,
            session: Some(self.session.clone()),
        }
    }

    /// Follows `run`, and puts in the reply what it prints from the offset `from` on.
    async fn show(&mut self, run: Run, from: u64, expect: Expect, deadline: Instant) -> Standing {
        let (pane, formatter) = (&*self.pane, &self.pipeline.formatter);
        let mut excerpt = Excerpt::new(pane, from, formatter.capture("terminal"));
        let standing = pane.follow(run, &mut excerpt, expect, deadline, &self.caller.cancel).await;
        let drawn = pane.state().modes.full_screen && !matches!(standing, Standing::Ended(_));
        if drawn && let Ok(screen) = pane.lines(usize::MAX).await {
            self.reply.body = formatter.ending("screen", screen);
        } else {
            let (body, note) = excerpt.render(pane);
            self.reply.body = body;
            self.reply.note(note);
        }
        standing
    }

    /// Ends the reply with how the command stands.
    async fn conclude(mut self, standing: Standing) -> Result<Reply, Failure> {
        let (status, run) = match standing {
            Standing::Running(run) => (Some(Status::Running), run),
            Standing::Waiting(run) => (Some(Status::WaitingForInput), run),
            Standing::Ended(run) => (run.end.and_then(|end| end.exit).map(Status::Exit), run),
        };
        self.reply.footer = status.map(|status| (status, run.took()));
        self.reply.note(self.pipeline.record_finish(&self.pane).await);
        if matches!(standing, Standing::Ended(_)) && self.pane.state().phase == Phase::Closed {
            self.reply.note([self.pane.tell_end()]);
            if status.is_none() {
                let unknown = "Error: the terminal was lost, and the command's exit code with it.";
                return Err(Failure::Error(format!("{}\n{unknown}", self.reply)));
            }
        }
        Ok(std::mem::take(&mut self.reply))
    }

    /// A refusal, with what the call had to tell anyway.
    fn refuse(&mut self, failure: Failure) -> Failure {
        let notes = std::mem::take(&mut self.reply).to_string();
        failure.noting((!notes.is_empty()).then_some(notes))
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.pipeline.record_finish_later(&self.pane);
    }
}

fn not_run(error: anyhow::Error) -> Failure {
    Failure::not_run(format!("{error:#}"))
}

fn not_sent(cause: impl std::fmt::Display) -> Failure {
    Failure::Error(format!("Error: {cause:#}. Nothing was sent."))
}
