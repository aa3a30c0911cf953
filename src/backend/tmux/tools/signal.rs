//! `send_control_signal`: record, send, and say whether the prompt came back.

use rustix::process;
use tokio::time::Instant;

use super::input::recipient;
use super::{SHORT_WAIT, TerminalCall};
use crate::audit::Event;
use crate::backend::signal::{SentBy, Signal, WIND_DOWN};
use crate::backend::tmux::client::{JobSignal, Progress, WaitFor};
use crate::backend::tmux::input::{Echo, Input, Typed};
use crate::backend::tmux::protocol::Run;
use crate::reply::{AfterSignal, Failure, Note};

impl TerminalCall<'_> {
    pub async fn signal(&mut self, signal: Signal) -> Result<(), Failure> {
        self.require_shell()?;
        let target = self.pane.foreground().await.map(|program| program.pid);
        let progress = match signal.sent_by {
            SentBy::Key(key, _) => self.interrupt(signal, key).await?,
            SentBy::Input(key) => self.end_input(signal, key).await?,
            SentBy::Kill(number) => self.kill(signal, number).await?,
        };
        let Some(progress) = progress else {
            self.call.note([Note::NothingToStop(signal.name)]);
            return Ok(());
        };
        let outcome = match progress {
            Progress::Ended(_) if !self.pane.is_live() => AfterSignal::Ended,
            Progress::Ended(_) => AfterSignal::PromptIsBack,
            Progress::Waiting(_) | Progress::Running(_) => match self.pane.foreground().await {
                Some(now)
                    if Some(now.pid) != target && matches!(progress, Progress::Waiting(_)) =>
                {
                    AfterSignal::ParentWaits(now.name)
                }
                now => {
                    let program = now.map_or("the command".into(), |now| now.name);
                    AfterSignal::StillRunning { program, has_prompt: true, remedy: signal.remedy() }
                }
            },
        };
        self.call.note([Note::SignalSent { signal: signal.name, outcome }]);
        self.report(progress)
    }

    async fn interrupt(&mut self, signal: Signal, key: char) -> Result<Option<Progress>, Failure> {
        let (pane, before) = (self.pane.clone(), self.pane.state());
        self.record_signal(signal).await;
        let Some(run) = before.running() else {
            // At the prompt, Ctrl-C clears a half-typed line, and stops a prompt hook that hangs.
            if signal == Signal::INTERRUPT {
                pane.press_control(key).await;
                pane.wait_for(SHORT_WAIT, |now| now.serial > before.serial).await;
                self.mark_shown(before.written, pane.state().written);
            }
            return Ok(None);
        };
        pane.press_control(key).await;
        let progress = self.show_wind_down(run, before.written).await;
        // A shell that is back at a prompt has dropped its line.
        if signal == Signal::INTERRUPT && matches!(progress, Progress::Waiting(_)) {
            let typing = pane.lock_typing().await.map_err(Failure::not_sent)?;
            let mut typed = Typed::read(&pane);
            if typed.echo.from <= before.written {
                typed.interrupt();
                typed.save(&typing).map_err(Failure::not_sent)?;
            }
        }
        Ok(Some(progress))
    }

    /// Ctrl-D hands a half-typed line to its reader, so it is checked as any key is.
    async fn end_input(&mut self, signal: Signal, key: char) -> Result<Option<Progress>, Failure> {
        let pane = self.pane.clone();
        let Some(recipient) = recipient(&pane).await? else { return Ok(None) };
        let checked = self.check_input(recipient, Input::Keys(&[key.into()])).await?;
        self.record_signal(signal).await;
        self.deliver(checked, WaitFor::Answer, Instant::now() + WIND_DOWN).await.map(Some)
    }

    async fn kill(
        &mut self,
        signal: Signal,
        number: process::Signal,
    ) -> Result<Option<Progress>, Failure> {
        let before = self.pane.state();
        let Some(run) = before.running() else { return Ok(None) };
        self.record_signal(signal).await;
        match self.pane.signal_job(number).await {
            JobSignal::Sent => {}
            JobSignal::NoJob if !self.pane.state().is_running(run.serial) => return Ok(None),
            JobSignal::NoJob => {
                self.pane.press_control(Signal::INTERRUPT_KEY).await;
                self.call.note([Note::ShellInterruptedInstead(signal.name)]);
            }
            JobSignal::Denied => {
                return Err(Failure::not_sent(
                    "the job is another user's, as it is under sudo, and only a key such as \
                     SIGINT or SIGQUIT reaches it",
                ));
            }
        }
        Ok(Some(self.show_wind_down(run, before.written).await))
    }

    async fn show_wind_down(&mut self, run: Run, from: u64) -> Progress {
        let echo = Echo { from, ..Echo::default() };
        self.show_reaction(run, &echo, WaitFor::Answer(from), Instant::now() + WIND_DOWN).await
    }

    async fn record_signal(&mut self, signal: Signal) {
        let (session, id) = (&self.terminal.name, self.running_id());
        self.call
            .record(Event::Signal { session, parent: id.as_deref(), signal: signal.name })
            .await;
    }
}
