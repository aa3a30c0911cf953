//! Appends records to the audit log and reads them back.
