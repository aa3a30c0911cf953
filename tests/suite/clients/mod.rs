//! Client set-up, hooks and the doctor.
