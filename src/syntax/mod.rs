//! Turns text into a small owned tree that agrees with bash.

/// A bound on size or work that a command exceeds. Such a command never runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    #[error("the command is longer than the limit of 4 MiB")]
    Size,
}

/// What `text` leaves open at its end ("a double quote"), if a shell would ask for another line.
pub fn unfinished(_text: &str) -> Option<&'static str> {
    None
}
