//! Recoverable deletion.
