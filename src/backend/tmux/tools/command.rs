//! `execute_command`: finds out whether its text is a command or input. [`AtPrompt`] is the
//! [`Backend`] that runs a command.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::time::Instant;

use super::{SHORT_WAIT, TerminalCall};
use crate::backend::tmux::client::{
    Excerpt, Job, Prepared, Progress, Prompt, Submission, Target, WaitFor,
};
use crate::backend::tmux::foreground::Foreground;
use crate::backend::tmux::input::{Recipient, require_finished};
use crate::backend::{self, Backend, Job as _, NotStarted};
use crate::gate::{Cleared, Request};
use crate::reply::{Busy, Failure, Note, Status};

pub const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// A call that doesn't wait still gets the result of a command that ends this soon.
const SHORTEST_WAIT: Duration = Duration::from_millis(25);

/// A shell that fails to take this many commands in a row is replaced.
const MOST_MISSES: usize = 3;

/// How often a call tries to reach a prompt. Each missed command and each new shell uses up one
/// attempt.
const MOST_ATTEMPTS: usize = 8;

/// Where the text of `execute_command` goes.
pub enum Destination {
    /// The text is a command.
    Prompt(Prompt),
    /// The text is input.
    Program(Recipient),
}

/// A terminal's shell at its prompt.
pub struct AtPrompt<'a, 'call> {
    terminal: &'a mut TerminalCall<'call>,
    /// `prepare` turns this into `prepared`, and `start` takes that.
    prompt: Option<Prompt>,
    prepared: Option<Prepared>,
    cwd: Option<PathBuf>,
    deadline: Instant,
}

impl<'call> TerminalCall<'call> {
    /// Waits for the prompt or a question, until `deadline` but at least briefly. A shell that has
    /// ended is replaced. `cwd` is the directory that the call has named.
    pub async fn destination(
        &mut self,
        mut cwd: Option<&Path>,
        deadline: Instant,
    ) -> Result<Destination, Failure> {
        let deadline = deadline.max(Instant::now() + SHORT_WAIT);
        while self.attempts < MOST_ATTEMPTS {
            self.attempts += 1;
            if !self.is_idle() {
                self.place.starts_waiting();
            }
            let target = self.call.unless_cancelled(self.pane.target(deadline)).await?;
            match target.map_err(Failure::not_run)? {
                Target::Prompt(prompt) => {
                    let policy = self.call.policy().await;
                    let prompt = prompt.watch_variables(policy.variables(), cwd.take()).await;
                    if let Some(prompt) = prompt.map_err(Failure::not_run)? {
                        return Ok(Destination::Prompt(prompt));
                    }
                }
                // A command must not become the input of what got to the prompt before it.
                Target::Program(_, _, reader) if self.misses > 0 => {
                    return Err(self.busy(Some(reader), Busy::CameFirst).await);
                }
                Target::Program(typing, run, reader) => {
                    return Ok(Destination::Program(Recipient { typing, run, reader }));
                }
                Target::Busy(program, reason) => return Err(self.busy(program, reason).await),
                Target::Closed => self.reopen().await?,
            }
        }
        Err(Failure::Withdrawn)
    }

    /// The [`Backend`] for one command at `prompt`. The shell goes to `cwd` before it runs that.
    pub fn at_prompt<'a>(
        &'a mut self,
        prompt: Prompt,
        cwd: Option<PathBuf>,
        deadline: Instant,
    ) -> AtPrompt<'a, 'call> {
        AtPrompt { terminal: self, prompt: Some(prompt), prepared: None, cwd, deadline }
    }

    /// Notes that the shell has not taken a command. A shell that keeps missing commands is ended.
    pub async fn count_miss(&mut self) -> Result<(), Failure> {
        self.misses += 1;
        // If a person has typed lines ahead, those run first, and the miss isn't the shell's fault.
        if self.pane.becomes_idle().await.map_err(Failure::not_run)? && self.misses >= MOST_MISSES {
            self.pane.end_unresponsive().await;
        }
        Ok(())
    }

    pub(super) fn request(&self, command: String, cwd: PathBuf) -> Request {
        Request {
            session: Some(self.terminal.name.clone()),
            has_own_name: true,
            ..self.call.request(command, cwd, self.pane.environment(&self.terminals.environment))
        }
    }

    async fn busy(&mut self, foreground: Option<Foreground>, reason: Busy) -> Failure {
        let (pane, state) = (self.pane.clone(), self.pane.state());
        if reason == Busy::QuestionNotShown {
            let capture = self.formatter.capture("terminal");
            let mut question = Excerpt::new(&pane, &self.output, &pane.unshown(), capture);
            question.take(state.written).await;
            self.render(question, 0, state.running().map(Progress::Waiting)).await;
        }
        let program = foreground.filter(|it| !it.is_own_shell).map(|it| it.command_line);
        let program = program.or(pane.running_command(None));
        let mut program = program.map_or("the shell's own work".into(), |it| backend::quoted(&it));
        program
            .extend(state.running().map(|run| format!(" (running for {}s)", run.took().as_secs())));
        Failure::Busy { program, reason }
    }
}

impl Backend for AtPrompt<'_, '_> {
    type Job = Job;

    fn request(&self, command: String) -> Request {
        let cwd = self.cwd.clone().unwrap_or_else(|| self.terminal.pane.directory());
        self.terminal.request(command, cwd)
    }

    async fn prepare(&mut self, cleared: &Cleared) -> Result<(), Failure> {
        require_finished(&cleared.request().command)?;
        let prompt = self.prompt.take().expect("a prompt is prepared once");
        let prepared = prompt.prepare(cleared, self.cwd.as_deref()).await;
        self.prepared = Some(prepared.map_err(Failure::not_run)?);
        Ok(())
    }

    fn update_stand_ins(&self) -> Option<Note> {
        let TerminalCall { call, terminals, pane, .. } = &*self.terminal;
        terminals.launcher.guard.update(&call.gate, pane.path())
    }

    async fn start(&mut self, _: &Cleared) -> Result<Job, NotStarted> {
        let prepared = self.prepared.take().expect("`prepare` comes first");
        let (job, pane) = (self.terminal.pane.job(prepared.serial()), &self.terminal.pane);
        let failure = match prepared.offer().await {
            Ok(Submission::Started) => return Ok(job),
            Ok(Submission::Taken) if !pane.state().is_past(job.serial) => return Ok(job),
            Ok(Submission::Taken) => {
                Failure::MayHaveRun("the shell was interrupted just as it took the command".into())
            }
            Ok(Submission::Withdrawn(None)) => Failure::Withdrawn,
            Ok(Submission::Withdrawn(Some(cause))) => Failure::not_run(cause),
            Err(error) => {
                Failure::MayHaveRun(format!("the terminal's files can't be used ({error})"))
            }
        };
        let end = if job.has_ended() { job.end(&self.terminal.call.cancel).await } else { None };
        Err(NotStarted { failure, end })
    }

    async fn wait(&mut self, job: &mut Job) -> Result<(), Failure> {
        let (terminal, deadline) = (&mut *self.terminal, self.deadline);
        let Some(run) = job.pane.run(job.serial).filter(|&run| job.pane.is_own_run(run)) else {
            terminal.call.note([Note::SlowToStart]);
            terminal.call.reply().footer = Some((Status::Running, Duration::ZERO));
            terminal.call.set_subject(job.clone(), false);
            return Ok(());
        };
        let is_shortest_wait = deadline <= Instant::now() + SHORTEST_WAIT;
        if is_shortest_wait
            && !job.pane.wait_for(SHORTEST_WAIT, |state| state.is_past(run.serial)).await
        {
            return terminal.report(Progress::Running(run));
        }
        let progress = terminal.follow_and_render(run, run.from, WaitFor::Question, deadline).await;
        terminal.report(progress)
    }
}
