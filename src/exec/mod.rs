//! Runs one command in a fresh bash.
