//! The frame of a reply: output, then notes, then the footer.

use std::fmt;
use std::time::Duration;

/// The state of a command, as the footer gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Exit(i32),
    Running,
    WaitingForInput,
}

/// The answer to a call that was carried out. It displays with no final newline.
#[derive(Debug, Default)]
pub struct Reply {
    pub body: String,
    notes: Vec<String>,
    pub footer: Option<(Status, Duration)>,
}

/// The answer to a call that was refused or could not be carried out.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Blocked(String),
    #[error("{0}")]
    Error(String),
}

impl Reply {
    /// Adds lines above the footer, each once however often it is given.
    pub fn note(&mut self, notes: impl IntoIterator<Item = String>) {
        for note in notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }
}

impl Failure {
    /// An error that came before the command could start.
    pub fn not_run(cause: impl fmt::Display) -> Self {
        Self::Error(format!("Error: {cause}. Nothing was run."))
    }

    /// Adds lines below the message.
    pub fn noting(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        let (Self::Blocked(text) | Self::Error(text)) = &mut self;
        text.extend(notes.into_iter().map(|note| format!("\n{note}")));
        self
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(code) => write!(f, "exit:{code}"),
            Self::Running => f.write_str("running"),
            Self::WaitingForInput => f.write_str("waiting for input"),
        }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = self.body.strip_suffix('\n').unwrap_or(&self.body);
        let footer =
            self.footer.map(|(status, took)| format!("[{status} | {}ms]", took.as_millis()));
        let lines = (!self.body.is_empty()).then_some(body).into_iter();
        let lines = lines.chain(self.notes.iter().chain(&footer).map(String::as_str));
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
