//! `forge-bash run`.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::Scratch;
use crate::support::process::{is_alive, pid_in};

#[test]
fn run_prints_the_reply_exits_with_the_commands_code_and_is_recorded() {
    let scratch = Scratch::new();
    scratch.write("project/sub/file", "");
    let ended = scratch.cli(&["run", "--cwd", "sub", "ls; echo oops >&2; exit 3"]);
    assert!(ended.code == 3 && ended.stdout.starts_with("file\n[stderr]\noops\n"), "{ended:?}");
    assert!(ended.stdout.lines().last().unwrap().starts_with("[exit:3 | "));
    assert_eq!(scratch.records("start")[0]["client"], "cli");
    assert_eq!(scratch.records("finish")[0]["exit"], 3);
}

#[test]
fn run_exits_with_2_on_a_bad_argument_and_124_on_a_timeout() {
    let scratch = Scratch::new();
    let ended = scratch.cli(&["run", "--cwd", "nowhere", "true"]);
    assert!(ended.code == 2 && ended.stderr.contains("nowhere does not exist"), "{ended:?}");
    assert_eq!(scratch.cli(&["run", "--timeout-s", "1", "sleep 600"]).code, 124);
}

#[test]
fn an_interrupt_ends_the_command_too() {
    let scratch = Scratch::new();
    let mut run = scratch.command(&["run", "echo $$ > pid; exec sleep 600"]);
    let mut run = run.stdout(Stdio::null()).spawn().unwrap();
    let command = pid_in(&scratch.path("project/pid"));
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(143));
    assert!(!is_alive(command));
}
