//! Text and keys for a running program: check, record, send, and show the answer.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::{SHORT_WAIT, TerminalCall};
use crate::audit::Event;
use crate::backend::read::without_echo;
use crate::backend::tmux::client::{Pane, Progress, Sinks, WaitFor};
use crate::backend::tmux::input::{CheckedInput, Echo, Input, Recipient, key_text};
use crate::backend::tmux::protocol::Run;
use crate::reply::{Failure, Note};

/// The time between two checks of whether a program reads.
const POLL: Duration = Duration::from_millis(20);

impl TerminalCall<'_> {
    /// `send_keys`.
    pub async fn press(&mut self, keys: &[String]) -> Result<(), Failure> {
        let pane = self.pane.clone();
        let Some(recipient) = recipient(&pane).await? else {
            self.require_shell()?;
            return Err(Failure::not_sent(
                "the terminal is at the shell's prompt, where keys would get round the policy. \
                 Run commands with execute_command",
            ));
        };
        let application = pane.state().modes.application_cursor;
        let sent: Vec<_> = keys.iter().map(|key| key_text(key, application)).collect();
        let checked = self.check_input(recipient, Input::Keys(&sent)).await?;
        self.record_input(&checked, &keys.join(" ")).await;
        let progress =
            self.deliver(checked, WaitFor::Reaction, Instant::now() + SHORT_WAIT).await?;
        self.report(progress)
    }

    /// `execute_command` while a program asks for input.
    pub async fn send_text(
        &mut self,
        recipient: Recipient,
        text: &str,
        has_cwd: bool,
        deadline: Instant,
    ) -> Result<(), Failure> {
        let lines = text.strip_suffix('\n').unwrap_or(text);
        let checked = self.check_input(recipient, Input::Lines(lines)).await?;
        self.record_input(&checked, text).await;
        let name = checked.recipient().reader.name.clone();
        self.call.note(has_cwd.then(|| Note::CwdIgnored(name.clone())));
        let deadline = deadline.max(Instant::now() + SHORT_WAIT);
        let progress = self.deliver(checked, WaitFor::Answer, deadline).await?;
        self.call.note([Note::SentAsInput(name)]);
        self.report(progress)
    }

    pub(super) async fn check_input(
        &mut self,
        recipient: Recipient,
        input: Input<'_>,
    ) -> Result<CheckedInput, Failure> {
        let request = |command, cwd| self.request(command, cwd);
        recipient.check(input, self.call, request).await
    }

    pub(super) async fn deliver(
        &mut self,
        mut checked: CheckedInput,
        wait_for: fn(u64) -> WaitFor,
        deadline: Instant,
    ) -> Result<Progress, Failure> {
        let (run, reader) = (checked.recipient().run, checked.recipient().reader.clone());
        self.place.starts_waiting();
        let sent_at = loop {
            let sent_at = self.pane.state().written;
            let mut still_reads = checked.send_piece().await.map_err(Failure::not_sent)?;
            if still_reads && checked.is_all_sent() {
                break sent_at;
            }
            if still_reads {
                let (wait_for, deadline) =
                    (wait_for(sent_at), deadline.max(Instant::now() + SHORT_WAIT));
                self.pane
                    .follow(run, &mut Sinks::default(), wait_for, deadline, &self.call.cancel)
                    .await;
                let now = self.pane.foreground().await;
                still_reads = now.is_some_and(|now| now.pid == reader.pid && now.reads());
            }
            if !still_reads {
                self.call.note([Note::InputCutShort(reader.name)]);
                break sent_at;
            }
        };
        let echo = checked.echo.clone();
        drop(checked);
        Ok(self.show_reaction(run, &echo, wait_for(sent_at), deadline).await)
    }

    /// As `show`, but without the echo, or what a full-screen program drew before it ended.
    pub(super) async fn show_reaction(
        &mut self,
        run: Run,
        echo: &Echo,
        wait_for: WaitFor,
        mut deadline: Instant,
    ) -> Progress {
        let modes = self.pane.state().modes;
        if echo.by_editor || modes.full_screen {
            // Where the answer starts is known only afterwards.
            self.place.starts_waiting();
            self.pane
                .follow(run, &mut Sinks::default(), wait_for, deadline, &self.call.cancel)
                .await;
            deadline = Instant::now();
        }
        let modes = self.pane.state().modes;
        let (from, repeated) = echo.answer(&modes);
        let from = from.max(modes.left_screen);
        self.mark_shown(echo.from, from);
        let progress = self.follow_and_render(run, from, wait_for, deadline).await;
        if !self.pane.state().modes.full_screen {
            let body = &mut self.call.reply().body;
            *body = without_echo(body, repeated).to_owned();
        }
        progress
    }

    /// Fails if the shell has ended, since keys and signals don't start a new one.
    pub(super) fn require_shell(&mut self) -> Result<(), Failure> {
        if self.pane.is_live() {
            return Ok(());
        }
        self.call.note([self.pane.report_end()]);
        Err(Failure::not_sent("the terminal's shell has ended"))
    }

    async fn record_input(&mut self, checked: &CheckedInput, command: &str) {
        if !checked.is_secret() {
            let id = self.running_id();
            let event = Event::Input {
                session: &self.terminal.name,
                parent: id.as_deref(),
                command,
                program: &checked.recipient().reader.name,
                cwd: &checked.cwd,
                project: self.call.project.on_record(&checked.cwd),
                checked: checked.commands.as_ref(),
            };
            self.call.record(event).await;
        }
    }
}

/// The program that keys would go to, whether or not it reads. `None` at the shell's prompt.
pub(super) async fn recipient(pane: &Arc<Pane>) -> Result<Option<Recipient>, Failure> {
    // Keys that come before a new program has set up its terminal would be misread.
    let deadline = Instant::now() + SHORT_WAIT;
    while let Some(run) = pane.state().running() {
        let typing = pane.lock_typing().await.map_err(Failure::not_sent)?;
        let is_late = Instant::now() >= deadline;
        match pane.foreground().await {
            Some(reader) if reader.reads() || is_late => {
                let is_running = pane.expect_input(run.serial).await.map_err(Failure::not_sent)?;
                if is_running && !pane.restore_lost_hooks().await.map_err(Failure::not_sent)? {
                    return Ok(Some(Recipient { typing, run, reader }));
                }
            }
            None if is_late => break,
            _ => {
                drop(typing);
                pane.wait_for(POLL, |state| !state.is_running(run.serial)).await;
            }
        }
    }
    Ok(None)
}
