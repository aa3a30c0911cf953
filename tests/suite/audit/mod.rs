//! The audit log and its reader.

mod changes;
mod faults;
mod reading;
mod released;
mod writing;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::Scratch;

/// A command of this many bytes fills a log of `rotate_mb: 1` in some fifty calls.
const PADDING: usize = 10_000;

fn with_audit(settings: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.policy(format!("version: 1\naudit: {{{settings}}}\n"));
    scratch
}

fn padded(name: impl std::fmt::Display) -> String {
    format!(": {name} {}", "x".repeat(PADDING))
}

/// The log and all that lies beside it.
fn files(scratch: &Scratch) -> Vec<PathBuf> {
    let entries = fs::read_dir(scratch.log().parent().unwrap()).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect()
}

/// Every line must be a whole record.
fn records_in(file: &PathBuf) -> Vec<Value> {
    let text = fs::read_to_string(file).unwrap();
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

#[track_caller]
fn audit(scratch: &Scratch, args: &[&str]) -> String {
    let ended = scratch.cli(&[&["audit"], args].concat());
    assert_eq!(ended.code, 0, "{ended:?}");
    ended.stdout
}

/// The result and the command of each row of a table.
fn rows(table: &str) -> Vec<(&str, &str)> {
    let mut lines = table.lines();
    let Some(header) = lines.next() else { return Vec::new() };
    let [result, command] = ["RESULT", "COMMAND"].map(|name| header.find(name).unwrap());
    let from = |line: &str, column| line.char_indices().nth(column).unwrap().0;
    lines.map(|line| (line[result..result + 15].trim_end(), &line[from(line, command)..])).collect()
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}
