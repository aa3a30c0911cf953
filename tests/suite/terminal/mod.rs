//! The persistent terminal.
