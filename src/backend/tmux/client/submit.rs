//! Submits a command to the shell at its prompt, and finds out for certain whether the shell took
//! it.

use std::io;
use std::path::Path;

use anyhow::Context;

use super::reaction::Stalled;
use super::typing::TypingLock;
use crate::backend::tmux::protocol::{
    Claim, Journal, Lock, NewCommand, Phase, RelayRequest, Stage, State, folder,
};
use crate::gate::Cleared;
use crate::reply::show;

/// A longer command is cut short on the screen.
const LONGEST_SHOWN: usize = 4000;

/// The shell at a prompt to which no command has been submitted yet.
pub struct Prompt {
    pub(super) typing: TypingLock,
    pub(super) serial: u64,
}

/// A command that is in the journal, where the shell can't take it yet.
#[must_use]
pub struct Prepared {
    prompt: Prompt,
    journal: Journal,
    lock: Lock,
}

#[must_use]
pub enum Submission {
    Started,
    /// The server has withdrawn the command, so it has not run and never will. If the terminal is
    /// stalled, sending it again is no use.
    Withdrawn(Option<Stalled>),
    /// The shell has taken the command, and has not been seen to start it.
    Taken,
}

impl Prompt {
    /// Writes the command to the journal, with the `directory` to run it in. The previous command
    /// must have its `finish` record.
    pub async fn prepare(
        self,
        cleared: &Cleared,
        directory: Option<&Path>,
    ) -> anyhow::Result<Prepared> {
        const FAILED: &str = "cannot hand the command to the shell";
        let folder = &self.typing.pane.folder;
        let lock = folder.lock(folder::JOURNAL).await?;
        let journal = Journal::open(folder).context(FAILED)?;
        anyhow::ensure!(
            journal.is_free(),
            "the end of the terminal's last command could not be recorded"
        );
        let (command, tool) = (&cleared.request().command, cleared.request().tool);
        let (serial, shown, id) = (self.serial, &shown(command), cleared.id());
        journal
            .prepare(&NewCommand { serial, shown, command, id, tool, directory })
            .context(FAILED)?;
        Ok(Prepared { prompt: self, journal, lock })
    }
}

impl Prepared {
    pub fn serial(&self) -> u64 {
        self.prompt.serial
    }

    /// Lets the shell take the command. An error means that it is unknown whether the shell did.
    pub async fn offer(self) -> io::Result<Submission> {
        let Self { prompt, journal, lock } = self;
        let (pane, serial, mut stalled) = (&prompt.typing.pane, prompt.serial, None);
        pane.wait_while_in(Phase::Prompting).await;
        if journal.set_stage(Stage::Offered).is_ok() {
            drop(lock);
            pane.link.request(&RelayRequest::Enter { serial }).await;
            let decided = |state: &State| {
                state.is_past(serial) || state.ours.is_some_and(|run| run.serial == serial)
            };
            stalled = pane.await_reaction(decided).await.err();
        }
        if pane.link.seen().own_run(serial).is_some() {
            return Ok(Submission::Started);
        }
        Ok(match journal.withdraw()? {
            Claim::Withdrawn => Submission::Withdrawn(stalled),
            Claim::Taken => Submission::Taken,
        })
    }
}

impl TypingLock {
    /// Withdraws the journal's command if it is unclaimed, and returns the claim on it. A server
    /// keeps the typing lock until its command is claimed, so an unclaimed one is from a killed
    /// server.
    pub fn withdraw_abandoned(&self) -> Option<Claim> {
        let journal = Journal::open(&self.pane.folder).ok()?;
        journal.entry()?.claim.or_else(|| journal.withdraw().ok())
    }
}

/// The command as a person sees it. Its control characters must not act on the terminal.
fn shown(command: &str) -> String {
    let whole = command.trim_end();
    let start = &whole[..whole.ceil_char_boundary(LONGEST_SHOWN)];
    let shown = show::visible_lines(start);
    if start.len() == whole.len() {
        return shown.into_owned();
    }
    format!("{shown} [... {} in all]", show::size(command.len() as u64))
}
