//! How commands end early, with all their processes.

use rustix::process::Signal;
use serde_json::json;

use crate::support::process::{is_alive, pid_in};
use crate::support::{Client, Scratch, until};

const WITH_A_CHILD: &str = "echo so far; sleep 600 & echo $! > child; wait";

#[test]
fn a_timeout_keeps_the_output_ends_every_process_and_points_to_the_terminal() {
    let scratch = Scratch::new();
    let mut client = scratch.serve(&[]);
    let answer = client.call("forge-bash", json!({"command": WITH_A_CHILD, "timeout_s": 2}));
    assert_eq!(answer.status(), "exit:124");
    let (output, note) = answer.body().split_once('\n').unwrap();
    assert_eq!(output, "so far");
    assert!(note.contains("timed out after 2s") && note.contains("execute_command"), "{note}");
    assert!(!is_alive(pid_in(&scratch.path("project/child"))));
    let finish = &scratch.records("finish")[0];
    assert_eq!((&finish["exit"], &finish["reason"]), (&json!(124), &json!("timeout")));
}

/// Starts `command`, lets `end` act once it runs, and expects its child dead and its end on record.
fn ends_and_records(command: &str, end: impl FnOnce(&mut Client, u64)) -> Scratch {
    let scratch = Scratch::new();
    let mut client = scratch.serve(&[]);
    let id = client.begin("forge-bash", json!({"command": command}));
    let child = pid_in(&scratch.path("project/child"));
    end(&mut client, id);
    until("the end is on record", || !scratch.records("finish").is_empty());
    assert!(!is_alive(child));
    assert_eq!(scratch.records("finish")[0]["reason"], "cancelled");
    scratch
}

#[test]
fn a_cancellation_sends_term_first() {
    let command = format!("trap 'touch cleaned; exit' TERM; {WITH_A_CHILD}");
    assert!(ends_and_records(&command, Client::cancel).path("project/cleaned").exists());
}

#[test]
fn what_ignores_term_is_killed_even_after_bash_is_gone() {
    ends_and_records("bash -c 'trap \"\" TERM; echo $$ > child; sleep 600' & wait", Client::cancel);
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_in_a_group_of_its_own_is_ended_too() {
    ends_and_records(&format!("set -m; {WITH_A_CHILD}"), Client::cancel);
}

#[test]
fn sigterm_ends_and_records_running_commands() {
    ends_and_records(WITH_A_CHILD, |client, _| assert!(client.kill(Signal::TERM).success()));
}

#[test]
fn the_end_of_stdin_ends_and_records_running_commands() {
    ends_and_records(WITH_A_CHILD, |client, _| assert!(client.close().success()));
}
