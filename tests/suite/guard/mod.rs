//! What the guard sees in a command.
