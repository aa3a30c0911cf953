//! The steps that every command takes, in order.
