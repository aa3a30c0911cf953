//! What a terminal's shell has exported of the variables that the policy's `env` rules name.
//!
//! A server lists the names in a file, and the shell writes their values to another at each prompt.
//! The rest of the environment may hold secrets, and so stays off the disk.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use super::pane::Pane;
use super::submit::Prompt;
use crate::backend::tmux::protocol::{Phase, RelayRequest, State, folder};
use crate::guard::effects::Environment;

impl Prompt {
    /// Has the shell report the variables `names` as a command in `directory` would get them. If
    /// that takes a fresh prompt, because a name is new or the shell has to move, returns `None`.
    pub async fn watch_variables(
        self,
        names: &[String],
        directory: Option<&Path>,
    ) -> anyhow::Result<Option<Self>> {
        if names.is_empty() {
            return Ok(Some(self));
        }
        let (pane, serial) = (&self.typing.pane, self.serial);
        // Another server's policy may name others.
        let listed = String::from_utf8_lossy(&pane.folder.read(folder::WATCHED)).into_owned();
        let mut watched: Vec<&str> = listed.lines().collect();
        let new: Vec<_> = names.iter().filter(|name| !watched.contains(&name.as_str())).collect();
        // Prompt hooks such as direnv's set variables by directory.
        match directory.filter(|&directory| directory != pane.directory()) {
            Some(next) => pane.folder.write(folder::NEXT_DIRECTORY, next.as_os_str().as_bytes())?,
            None if new.is_empty() => return Ok(Some(self)),
            None => {}
        }
        watched.extend(new.into_iter().map(String::as_str));
        pane.folder.write(folder::WATCHED, watched.join("\n").as_bytes())?;
        pane.wait_while_in(Phase::Prompting).await;
        // With no command on offer, our key only draws the next prompt.
        pane.link.request(&RelayRequest::Enter { serial }).await;
        pane.await_reaction(|state: &State| state.is_past(serial)).await?;
        Ok(None)
    }
}

impl Pane {
    /// `initial`, with the watched variables as they were at the shell's last prompt.
    pub fn environment(&self, initial: &Arc<Environment>) -> Arc<Environment> {
        let report = self.folder.read(folder::VARIABLES);
        let report = String::from_utf8_lossy(&report);
        let mut environment = initial.clone();
        for field in report.split('\0').take_while(|field| !field.is_empty()) {
            match field.split_once('=') {
                Some((name, value)) => Arc::make_mut(&mut environment).set(name, value),
                None => Arc::make_mut(&mut environment).unset(field),
            }
        }
        environment
    }
}
