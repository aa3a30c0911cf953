//! An edit holds from the next command of a running server.

use std::fs;

use super::one_rule;
use crate::support::{Client, Scratch};

/// Of two harmless builtins, those that are refused.
fn refused(client: &mut Client) -> Vec<&'static str> {
    ["pwd", "true"].into_iter().filter(|command| client.run(command).is_error).collect()
}

#[test]
fn a_policy_that_is_made_edited_or_renamed_into_place_holds_at_once() {
    let scratch = Scratch::new();
    let mut client = scratch.serve(&[]);
    assert!(refused(&mut client).is_empty());
    let path = scratch.policy(one_rule("program: pwd "));
    assert_eq!(refused(&mut client), ["pwd"]);
    scratch.policy(one_rule("program: true"));
    assert_eq!(refused(&mut client), ["true"]);
    let included = scratch.write("team.yaml", one_rule("program: pwd"));
    fs::rename(
        scratch.write("draft", format!("version: 1\ninclude: {}", included.display())),
        &path,
    )
    .unwrap();
    assert_eq!(refused(&mut client), ["pwd"]);
    scratch.write("team.yaml", one_rule("program: [pwd, true]"));
    assert_eq!(refused(&mut client), ["pwd", "true"]);
    let records = scratch.records("policy");
    assert!(
        records.len() == 4 && records.iter().all(|record| record["error"].is_null()),
        "{records:?}"
    );
    assert_eq!(records[3]["path"], included.to_str().unwrap());
}

#[test]
fn a_broken_or_deleted_policy_leaves_the_last_good_one_and_says_so_once() {
    let scratch = Scratch::new();
    let path = scratch.policy(one_rule("program: pwd"));
    let mut client = scratch.serve(&[]);
    let mut expect_warning = |cause: &str| {
        let text = client.run("true").text;
        assert!(text.contains("last good one holds") && text.contains(cause), "{text}");
        assert!(!client.run("true").text.contains("warning"));
        assert_eq!(refused(&mut client), ["pwd"]);
        assert!(
            scratch.records("policy").last().unwrap()["error"].as_str().unwrap().contains(cause)
        );
    };
    scratch.policy(one_rule("progam: true"));
    expect_warning("policy.yaml:4:");
    fs::remove_file(path).unwrap();
    expect_warning("cannot read");
    scratch.policy(one_rule("program: true"));
    assert_eq!(refused(&mut client), ["true"]);
    assert_eq!(scratch.records("policy").len(), 3);
}
