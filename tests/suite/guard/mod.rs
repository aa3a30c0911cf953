//! What the guard sees in a command. Dangerous strings here go to `check` alone.

mod check;
mod limits;
mod oracle;
mod places;
mod scripts;
mod words;

use serde_json::{Value, json};

use crate::support::{Scratch, finish};

pub const MARK_POLICY: &str = include_str!("../../../grammar-tests/mark.yaml");

/// The answer of `check --jsonl` to each of `commands`.
pub fn answers(scratch: &Scratch, commands: &[impl AsRef<str>]) -> Vec<Value> {
    let line = |command: &str| format!("{}\n", json!({ "command": command }));
    let input: String = commands.iter().map(|command| line(command.as_ref())).collect();
    let ended = finish(&mut scratch.command(&["check", "--jsonl"]), input);
    let answers: Vec<Value> =
        ended.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), commands.len(), "{}", ended.stderr);
    answers
}

#[test]
fn every_grammar_test_gets_its_verdict() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/grammar-tests");
    let ended = Scratch::new().cli(&["policy", "test", folder]);
    assert_eq!(ended.code, 0, "{}{}", ended.stdout, ended.stderr);
    let passed: usize = ended.stdout.split(' ').next().unwrap().parse().unwrap();
    assert!(passed > 1000, "{}", ended.stdout);
}
