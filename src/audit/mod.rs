//! Appends records to the audit log and reads them back.

mod file;
mod log;
mod record;
mod redact;

pub use log::Log;
pub use record::{Event, Reason, new_id};
