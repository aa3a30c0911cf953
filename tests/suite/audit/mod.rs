//! The audit log and its reader.
