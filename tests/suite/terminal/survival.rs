//! The terminal outlives servers, and servers outlive terminals.

use std::os::unix::fs::MetadataExt;

use rustix::process::{Signal, kill_process};
use serde_json::json;

use super::{Place, SESSION, Terminal, UNTIL_GO, assert_refused};
use crate::support::process::is_alive;
use crate::support::until;

#[test]
fn directory_variables_and_jobs_survive_a_killed_server() {
    let place = Place::new();
    let mut first = place.agent();
    first.output("mkdir sub; cd sub; v=kept; sleep 600 &");
    first.converse("python3 -q");
    first.kill(Signal::KILL);

    let mut second = place.agent();
    assert_eq!(second.output("exit()").trim(), "");
    assert_eq!(second.output("echo $v $PWD"), format!("kept {}/sub", place.project()));
    assert!(second.output("jobs").contains("Running"));
}

#[test]
fn the_next_server_records_a_command_that_ended_meanwhile() {
    let place = Place::new();
    let mut first = place.agent();
    let command = format!("{UNTIL_GO}; echo $((6 * 7))done; (exit 7)");
    first.launch(&command);
    first.kill(Signal::KILL);
    place.write("project/go", "");
    until("the command has ended", || place.screen().contains("42done"));
    place.tmux(&["send-keys", "-t", SESSION, "echo $((6 * 7))typed", "Enter"]);
    until("a person has run another", || place.screen().contains("42typed"));
    assert!(place.records("finish").is_empty());

    let mut second = place.agent();
    until("the end is recorded", || !place.records("finish").is_empty());
    assert!(second.await_end().text.contains("42done"));
    let finishes = place.records("finish");
    assert_eq!((finishes.len(), &finishes[0]["id"]), (1, &place.records("start")[0]["id"]));
    assert_eq!((&finishes[0]["exit"], &finishes[0]["command"]), (&json!(7), &json!(command)));
}

#[test]
fn the_next_server_waits_for_a_command_that_still_runs() {
    let place = Place::new();
    let mut first = place.agent();
    first.launch(&format!("{UNTIL_GO}; (exit 7)"));
    first.kill(Signal::KILL);
    let (mut second, mut third) = (place.agent(), place.agent());
    assert_eq!(third.call("read_terminal_buffer", json!({})).status(), "running");
    place.write("project/go", "");
    assert_eq!((second.await_end().status(), third.await_end().status()), ("exit:7", "exit:7"));
    drop((second, third));
    assert_eq!(place.records("finish").len(), 1);
}

#[test]
fn two_servers_share_a_session_without_mixing_their_commands() {
    let place = Place::new();
    std::thread::scope(|scope| {
        for name in ["a", "b"] {
            let mut agent = place.agent();
            scope.spawn(move || {
                for number in 0..100 {
                    let output = agent.output(&format!("n=$((n + 1)); echo {name}{number}"));
                    assert_eq!(output, format!("{name}{number}"));
                }
            });
        }
    });
    let ids = |event| {
        let records = place.records(event);
        let mut ids: Vec<_> = records.iter().map(|record| record["id"].to_string()).collect();
        ids.sort();
        ids
    };
    assert_eq!((ids("start").len(), ids("start")), (200, ids("finish")));
    assert_eq!(place.agent().output("echo $n"), "200");
    assert_eq!(place.tmux(&["list-panes", "-a"]).lines().count(), 1);
}

#[test]
fn after_a_killed_session_or_tmux_server_the_next_call_gets_a_new_shell_in_the_same_directory() {
    for kill in [&["kill-session", "-t", SESSION][..], &["kill-server"]] {
        let place = Place::new();
        let mut agent = place.agent();
        agent.output("mkdir sub; cd sub");
        let command = json!({"command": "echo $((6 * 7))up; sleep 600", "wait_s": 30});
        let id = agent.begin("execute_command", command);
        until("the command runs", || place.screen().contains("42up"));
        place.tmux(kill);
        assert_refused(&agent.answer(id), "session was killed");
        let lost = &place.records("finish")[1];
        assert_eq!((&lost["exit"], &lost["reason"]), (&json!(null), &json!("lost")));
        assert_eq!(agent.output("pwd"), format!("{}/sub", place.project()));

        place.tmux(kill);
        let output = agent.output("pwd");
        assert!(
            output.starts_with(&format!("{}/sub\n[the shell ended", place.project())),
            "{output}"
        );
    }
}

#[test]
fn a_killed_session_ends_its_shell_in_the_middle_of_a_loop() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("trap ': > hung-up; exit' HUP");
    agent.launch(&format!("echo $((6 * 7))up; {UNTIL_GO}"));
    agent.await_text("42up");
    place.tmux(&["kill-session", "-t", SESSION]);
    until("the shell has had SIGHUP", || place.path("project/hung-up").exists());
}

#[test]
fn a_terminal_whose_files_were_deleted_is_replaced() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("true");
    // The shell may still be on its way to the prompt, and write a file meanwhile.
    let folder = place.path("home/.local/state/forge-bash/terminal-1");
    until("the files are deleted", || std::fs::remove_dir_all(&folder).is_ok());
    assert!(agent.output("echo hi").starts_with("hi\n[the shell ended"));
}

#[test]
fn what_a_flood_leaves_on_disk_is_private_and_capped_while_no_server_runs() {
    let place = Place::with_rc("umask 0");
    let mut first = place.agent();
    // tmux skips NUL bytes quickly, and the relay keeps them like any other.
    first.launch(&format!("{UNTIL_GO}; head -c 40000000 /dev/zero; echo $((6 * 7))done; (exit 3)"));
    first.kill(Signal::KILL);
    place.write("project/go", "");
    until("the flood is over", || place.screen().contains("42done"));

    let files = place.files();
    assert!(files.iter().map(|(_, file)| file.len()).sum::<u64>() < 17 << 20);
    for (path, file) in files.iter().filter(|(_, file)| file.is_file() || file.is_dir()) {
        assert_eq!(file.mode() & 0o077, 0, "{path:?}");
    }
    let mut second = place.agent();
    second.await_text("42done");
    assert_eq!(second.await_end().status(), "exit:3");
}

#[test]
fn the_files_of_ended_shells_are_removed() {
    let place = Place::new();
    let mut agent = place.agent();
    for _ in 0..5 {
        agent.enter("exit");
    }
    agent.output("true");
    let shells = place.files().iter().filter(|(path, _)| path.ends_with("hooks.bash")).count();
    assert!(shells <= 2, "{shells}");
}

/// Ends the relay as a crash does, or as a person does who takes its pipe.
fn cut_relay(place: &Place, by_person: bool) {
    let relay = place.relay().unwrap();
    if by_person {
        place.tmux(&["pipe-pane", "-t", SESSION, "cat >/dev/null"]);
    } else {
        kill_process(relay, Signal::KILL).unwrap();
    }
    until("the relay has ended", || !is_alive(relay));
}

#[test]
fn a_call_whose_relay_ends_still_gets_the_real_result() {
    for by_person in [false, true] {
        let place = Place::new();
        let mut agent = place.agent();
        let command = format!("v=kept; echo $((6 * 7))up; {UNTIL_GO}; echo late; (exit 7)");
        let id = agent.begin("execute_command", json!({"command": command, "wait_s": 30}));
        until("the command runs", || {
            !place.records("start").is_empty() && place.screen().contains("42up")
        });
        cut_relay(&place, by_person);
        until("there is a new relay", || place.relay().is_some());
        place.go();

        let answer = agent.answer(id);
        assert!(
            answer.text.starts_with("42up\nlate\n[the link to the terminal was cut"),
            "{answer:?}"
        );
        assert_eq!((answer.status(), &*agent.output("echo $v")), ("exit:7", "kept"));
    }
}

#[test]
fn each_cut_is_told_once_though_no_output_came_between_two() {
    // Without this, the line editor prints a byte before each command.
    let place = Place::with_rc("bind 'set enable-bracketed-paste off'");
    let mut agent = place.agent();
    agent.output("true");
    for _ in 0..2 {
        let relay = place.relay().unwrap().as_raw_nonzero();
        let answer = agent.enter(&format!("kill -KILL {relay}"));
        assert!(answer.text.contains("output may be missing"), "{answer:?}");
    }
    assert_eq!(agent.output("echo whole"), "whole");
}

#[test]
fn a_command_that_ends_with_neither_relay_nor_server_keeps_its_exit_code() {
    for by_person in [false, true] {
        let place = Place::new();
        let mut first = place.agent();
        first.launch(&format!("v=kept; {UNTIL_GO}; echo $((6 * 7))done; (exit 7)"));
        first.kill(Signal::KILL);
        cut_relay(&place, by_person);
        place.go();
        place.tmux(&["send-keys", "-t", SESSION, "echo $((6 * 7))typed", "Enter"]);
        until("a person has run another", || place.screen().contains("42typed"));

        let mut second = place.agent();
        until("the end is recorded", || !place.records("finish").is_empty());
        assert_eq!(place.records("finish")[0]["exit"], 7);
        assert_eq!(second.output("echo $v"), "kept");
    }
}

#[test]
fn a_server_that_was_killed_between_two_steps_leaves_one_finish_for_each_start() {
    // The stage that the journal was left in, and how many of the two records were written.
    for (stage, written) in [(b'?', 0), (b'?', 1), (b'+', 1), (b'!', 1), (b'!', 2)] {
        let place = Place::new();
        place.agent().output("true");
        let log = std::fs::read_to_string(place.log()).unwrap();
        let kept: String = log.split_inclusive('\n').take(written).collect();
        std::fs::write(place.log(), kept).unwrap();
        let journal = format!("{}/command", place.shell_folder().unwrap());
        let mut content = std::fs::read(&journal).unwrap();
        content[0] = stage;
        std::fs::write(&journal, content).unwrap();

        place.agent().output(": next");
        let count =
            |event| place.records(event).iter().filter(|it| it["command"] == "true").count();
        let expected = written.min(1);
        assert_eq!((count("start"), count("finish")), (expected, expected), "{}", stage as char);
    }
}

#[test]
fn an_ended_shell_leaves_no_secret_in_its_files() {
    for ending in ["exit", "tmux kill-server"] {
        let place = Place::with_rc("PROMPT_COMMAND='history -a'");
        let mut agent = place.agent();
        agent.output("echo hunter2");
        agent.converse("read -p '> ' line # hunter2");
        agent.output("hunter2");
        agent.enter(&format!("{ending} # hunter2"));
        let has_secret = |path| {
            String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).contains("hunter2")
        };
        until("the files are gone", || {
            !place.files().into_iter().any(|(path, _)| has_secret(path))
        });
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ended_shells_cost_the_server_no_descriptor() {
    let place = Place::new();
    let mut agent = place.agent();
    let folder = format!("/proc/{}/fd", agent.pid());
    let descriptors = || std::fs::read_dir(&folder).unwrap().count();
    agent.enter("exit");
    let before = descriptors();
    for number in 0..5 {
        let session = format!("s{number}");
        agent.call("execute_command", json!({"command": "exit", "wait_s": 30, "session": session}));
    }
    until("all are closed", || descriptors() <= before);
}
