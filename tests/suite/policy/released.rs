//! A policy that the first release wrote, with the verdicts that it gave.

use serde_json::Value;

use crate::guard::answers;
use crate::support::Scratch;

#[test]
fn it_gives_the_same_verdicts_by_the_same_rules() {
    let scratch = Scratch::new();
    scratch.policy(include_str!("released/policy.yaml"));
    assert_eq!(scratch.cli(&["policy", "validate"]).code, 0);
    let lines = include_str!("released/verdicts.jsonl").lines();
    let before: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    let commands: Vec<&str> = before.iter().map(|case| case["command"].as_str().unwrap()).collect();
    assert!(commands.len() > 10);
    for (was, now) in before.iter().zip(answers(&scratch, &commands)) {
        assert_eq!((&now["verdict"], &now["rule"]), (&was["verdict"], &was["rule"]), "{was}");
    }
}
