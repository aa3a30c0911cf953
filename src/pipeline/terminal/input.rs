//! Text, keys and signals for a running program: admit, record, send, and show the answer.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::admit::{Admitted, Input};
use super::{Visit, not_sent};
use crate::audit::Event;
use crate::format::{Failure, Reply};
use crate::pipeline::{Caller, Pipeline};
use crate::terminal::{
    Echo, Expect, Foreground, Opening, Pane, Phase, Run, Signal, Standing, Turn, key_text,
    without_echo,
};

/// How long a program gets to start reading, and to answer, where the call names no longer time.
const BRIEFLY: Duration = Duration::from_secs(1);

/// How long a program gets to wind down after a signal.
const AFTER_SIGNAL: Duration = Duration::from_secs(3);

impl Pipeline {
    /// `send_keys`.
    pub async fn press(
        self: &Arc<Self>,
        caller: &Caller,
        session: Option<String>,
        keys: Vec<String>,
    ) -> Result<Reply, Failure> {
        let mut visit = self.visit(caller, session).await?;
        let pane = visit.pane.clone();
        let Some((turn, run, reader)) = recipient(&pane).await? else {
            return Err(visit.refuse(not_sent(
                "the terminal is at the shell's prompt, where keys would get round the policy. \
                 Run commands with execute_command",
            )));
        };
        let application = pane.state().modes.application_cursor;
        let sent: Vec<_> = keys.iter().map(|key| key_text(key, application)).collect();
        let admitted = visit.admit(run, &reader, Input::Keys(&sent)).await?;
        if !admitted.secret {
            visit.record_input(&keys.join(" ")).await;
        }
        let deadline = Instant::now() + BRIEFLY;
        let standing =
            visit.deliver(turn, run, &reader, admitted, Expect::Reaction, deadline).await?;
        visit.conclude(standing).await
    }

    /// `send_control_signal`.
    pub async fn signal(
        self: &Arc<Self>,
        caller: &Caller,
        session: Option<String>,
        signal: Signal,
    ) -> Result<Reply, Failure> {
        let mut visit = self.visit(caller, session).await?;
        let (pane, name) = (visit.pane.clone(), signal.name);
        let standing = match signal {
            Signal::END_OF_FILE => visit.end_input().await?,
            _ => visit.interrupt(signal).await?,
        };
        let Some(standing) = standing else {
            visit.reply.note([format!(
                "[nothing is running for {name} to stop; the shell is at its prompt]"
            )]);
            return Ok(std::mem::take(&mut visit.reply));
        };
        let outcome = match standing {
            Standing::Ended(_) if pane.state().phase == Phase::Closed => String::new(),
            Standing::Ended(_) => "; the prompt is back".into(),
            Standing::Waiting(_) | Standing::Running(_) => {
                let program = pane.foreground().await.map_or("the command".into(), |it| it.name);
                format!(
                    "; {program} is still running, and the shell's prompt has not come back. Wait \
                     with read_terminal_buffer, or try another signal"
                )
            }
        };
        visit.reply.note([format!("[{name} sent{outcome}]")]);
        visit.conclude(standing).await
    }
}

impl Visit<'_> {
    /// `execute_command` while a program reads the terminal.
    pub(super) async fn answer(
        mut self,
        turn: Turn<'_>,
        run: Run,
        reader: Foreground,
        text: &str,
        deadline: Instant,
    ) -> Result<Reply, Failure> {
        let lines = text.strip_suffix('\n').unwrap_or(text);
        let admitted = self.admit(run, &reader, Input::Lines(lines)).await?;
        if !admitted.secret {
            self.record_input(text).await;
        }
        if !reader.reads() {
            self.reply.note([format!(
                "[can't tell whether {} reads the terminal, so the text was sent as its input; \
                 what it leaves unread is discarded]",
                reader.name
            )]);
        }
        let deadline = deadline.max(Instant::now() + BRIEFLY);
        let standing = self.deliver(turn, run, &reader, admitted, Expect::Answer, deadline).await?;
        self.conclude(standing).await
    }

    /// Ctrl-D hands a half-typed line to its reader, so it is admitted as any key is.
    async fn end_input(&mut self) -> Result<Option<Standing>, Failure> {
        let (pane, signal) = (self.pane.clone(), Signal::END_OF_FILE);
        let Some((turn, run, reader)) = recipient(&pane).await? else { return Ok(None) };
        let admitted = self.admit(run, &reader, Input::Keys(&[signal.key().into()])).await?;
        self.record_signal(signal).await;
        let deadline = Instant::now() + AFTER_SIGNAL;
        self.deliver(turn, run, &reader, admitted, Expect::Answer, deadline).await.map(Some)
    }

    async fn interrupt(&mut self, signal: Signal) -> Result<Option<Standing>, Failure> {
        let state = self.pane.state();
        self.record_signal(signal).await;
        let Some(run) = state.running() else {
            // It clears a half-typed line, and stops a prompt hook that hangs.
            if signal == Signal::INTERRUPT {
                self.pane.signal(signal).await;
                self.pane.wait_for(BRIEFLY, |now| now.is_past(state.serial)).await;
            }
            return Ok(None);
        };
        self.pane.signal(signal).await;
        let (expect, deadline) = (Expect::Answer(state.written), Instant::now() + AFTER_SIGNAL);
        let echo = Echo { from: state.written, ..Echo::default() };
        let standing = self.show_reaction(run, &echo, expect, deadline).await;
        // A shell that is back at a prompt has dropped its line.
        if signal == Signal::INTERRUPT && matches!(standing, Standing::Waiting(_)) {
            let _turn = self.pane.turn().await.map_err(not_sent)?;
            let mut typed = self.pane.typed();
            if typed.echo.from <= state.written {
                typed.interrupt();
                self.pane.set_typed(&typed).map_err(not_sent)?;
            }
        }
        Ok(Some(standing))
    }

    async fn deliver(
        &mut self,
        turn: Turn<'_>,
        run: Run,
        reader: &Foreground,
        admitted: Admitted,
        expect: fn(u64) -> Expect,
        deadline: Instant,
    ) -> Result<Standing, Failure> {
        let (mut pieces, mut sent_at) =
            (admitted.pieces.into_iter().peekable(), admitted.echo.from);
        while let Some(piece) = pieces.next() {
            sent_at = self.pane.state().written;
            let mut sent = turn.send(run.serial, piece).await.map_err(not_sent)?;
            if sent && pieces.peek().is_some() {
                let (expect, deadline) = (expect(sent_at), deadline.max(Instant::now() + BRIEFLY));
                self.pane.follow(run, &mut (), expect, deadline, &self.caller.cancel).await;
                let now = self.pane.foreground().await;
                sent = now.is_some_and(|now| now.pid == reader.pid && now.reads());
            }
            if !sent {
                let name = &reader.name;
                self.reply.note([format!("[{name} stopped reading, so not all input was sent]")]);
                break;
            }
        }
        drop(turn);
        Ok(self.show_reaction(run, &admitted.echo, expect(sent_at), deadline).await)
    }

    /// As `show`, but without the echo, or what a full-screen program drew before it ended.
    async fn show_reaction(
        &mut self,
        run: Run,
        echo: &Echo,
        expect: Expect,
        mut deadline: Instant,
    ) -> Standing {
        let modes = self.pane.state().modes;
        if echo.by_editor || modes.full_screen {
            // Where the answer starts is known only afterwards.
            self.pane.follow(run, &mut (), expect, deadline, &self.caller.cancel).await;
            deadline = Instant::now();
        }
        let modes = self.pane.state().modes;
        let (from, repeated) = echo.answer(&modes);
        let standing = self.show(run, from.max(modes.left_screen), expect, deadline).await;
        if !self.pane.state().modes.full_screen {
            self.reply.body = without_echo(&self.reply.body, repeated).to_owned();
        }
        standing
    }

    async fn record_input(&mut self, command: &str) {
        let event = Event::Input { session: &self.session, command };
        self.reply.note(self.pipeline.gate.record(event).await);
    }

    async fn record_signal(&mut self, signal: Signal) {
        let event = Event::Signal { session: &self.session, signal: signal.name };
        self.reply.note(self.pipeline.gate.record(event).await);
    }
}

/// The program that keys would go to, reading or not. None at the shell's prompt.
async fn recipient(pane: &Pane) -> Result<Option<(Turn<'_>, Run, Foreground)>, Failure> {
    if pane.state().running().is_none() {
        return Ok(None);
    }
    match pane.opening(Instant::now() + BRIEFLY).await.map_err(not_sent)? {
        Opening::Reader(turn, run, reader) => Ok(Some((turn, run, reader))),
        Opening::Busy(_) => {
            let turn = pane.turn().await.map_err(not_sent)?;
            let found = pane.state().running().zip(pane.foreground().await);
            Ok(found.map(|(run, program)| (turn, run, program)))
        }
        Opening::Prompt(..) | Opening::Closed => Ok(None),
    }
}
