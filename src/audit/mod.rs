//! Appends records to the audit log and reads them back.

mod file;
mod history;
mod log;
mod read;
mod record;
mod redact;
mod search;
mod writes;

pub use history::{Entry, History, Outcome};
pub use log::Log;
pub use read::{Line, Reader, Record};
pub use record::{Checked, Event, Reason, Step, new_id};
pub use search::{Recorded, recorded};
pub use writes::Writes;
