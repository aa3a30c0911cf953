//! The terminal outlives servers, and servers outlive terminals.

use std::os::unix::fs::MetadataExt;

use rustix::process::Signal;
use serde_json::json;

use super::{Place, SESSION, Terminal, UNTIL_GO, assert_refused};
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
    std::fs::remove_dir_all(place.path("home/.local/state/forge-bash/terminal-1")).unwrap();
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
    assert_eq!(place.agent().await_text("42done").status(), "exit:3");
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
