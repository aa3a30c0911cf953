//! Listing terminals, ending their jobs, and closing them.

use serde_json::json;

use super::{Place, SESSION, Terminal, assert_refused};
use crate::support::process::{is_alive, pid_in};
use crate::support::{Answer, Client};

/// Writes its process id to the file that it is given, and outlasts every signal that can be ignored.
const STUBBORN: &str = "trap '' INT QUIT TSTP TERM HUP; echo $$ > \"$1\"; exec sleep 600";

fn run_in(agent: &mut Client, session: &str, command: &str, wait: u64) -> Answer {
    agent.call("execute_command", json!({"command": command, "session": session, "wait_s": wait}))
}

#[test]
fn the_list_has_each_terminal_with_what_it_does_also_for_a_later_server() {
    let place = Place::new();
    let mut first = place.agent();
    assert_eq!(first.list().text, "no terminal is open");
    assert!(!place.path("tmux.sock").exists());
    run_in(&mut first, "dev", "mkdir web; cd web; (exit 4)", 30);
    run_in(&mut first, "dev", "sh -c 'echo $$ > pid; exec sleep 600'", 0);
    run_in(&mut first, "gone", "exit 5", 30);
    run_in(&mut first, "idle", "false", 30);
    let pid = pid_in(&place.path("project/web/pid")).as_raw_nonzero();
    drop(first);

    let project = place.project();
    for text in [place.agent().list().text, place.cli(&["sessions"]).stdout] {
        let [dev, gone, idle] = text.lines().collect::<Vec<_>>()[..] else { panic!("{text}") };
        let running =
            format!("dev: running `sh -c 'echo $$ > pid; exec sleep 600'` (pid {pid}, for ");
        assert!(dev.starts_with(&running), "{dev}");
        assert!(dev.ends_with(&format!("s), in {project}/web, last exit 4")), "{dev}");
        assert_eq!(gone, format!("gone: the shell has ended with status 5, in {project}"));
        assert_eq!(idle, format!("idle: at the prompt, in {project}, last exit 1"));
    }
}

#[test]
fn closing_ends_the_shell_and_all_its_jobs_and_leaves_nothing() {
    for by_person in [false, true] {
        let place = Place::new();
        place.program("stubborn", STUBBORN);
        let mut agent = place.agent();
        run_in(
            &mut agent,
            "dev",
            "echo $$ > shell; stubborn job & (stubborn orphan &); stubborn fore",
            0,
        );
        let pids =
            ["shell", "job", "orphan", "fore"].map(|it| pid_in(&place.path("project").join(it)));
        let said = if by_person {
            drop(agent);
            place.cli(&["sessions", "--close", "dev"]).stdout
        } else {
            agent.call("close_terminal", json!({"session": "dev"})).text
        };
        assert!(said.starts_with("closed the terminal dev, which stopped `echo $$"), "{said}");
        assert!(!pids.into_iter().any(is_alive));
        assert_eq!(place.records("finish").len(), 1);
        assert_eq!(place.agent().list().text, "no terminal is open");
        assert_eq!(place.files().len(), 1, "{:?}", place.files());
    }
}

#[test]
fn closing_leaves_a_persons_windows_and_panes_alone() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("v=old");
    place.tmux(&["split-window", "-d", "-t", SESSION, "cat", "-"]);
    place.tmux(&["new-window", "-d", "-t", SESSION, "cat", "-"]);
    place.tmux(&["new-session", "-d", "-s", "theirs", "cat", "-"]);
    assert_refused(
        &agent.call("close_terminal", json!({"session": "theirs"})),
        "no terminal named",
    );
    assert_eq!(
        agent.call("close_terminal", json!({})).text,
        "closed the terminal local_agent_workspace"
    );
    assert_eq!(
        place.tmux(&["list-panes", "-a", "-F", "#{pane_start_command}"]),
        "cat -\ncat -\ncat -"
    );
    assert_eq!(agent.output("echo \"[$v]\""), "[]");
}

#[test]
fn a_mistyped_name_makes_no_terminal_and_the_reply_names_those_there_are() {
    let place = Place::new();
    let mut agent = place.agent();
    run_in(&mut agent, "dev", "true", 30);
    for tool in ["read_terminal_buffer", "send_control_signal", "send_keys", "close_terminal"] {
        let answer = agent.call(tool, json!({"session": "dve", "keys": ["q"]}));
        assert_refused(&answer, "there is no terminal named dve. There are: dev.");
    }
    assert_eq!(place.tmux(&["list-sessions", "-F", "#S"]), "dev");
    let ended = place.cli(&["sessions", "--close", "dve"]);
    assert!(ended.code == 2 && ended.stderr.contains("no terminal named dve"), "{ended:?}");
}

#[test]
fn reading_a_named_terminal_whose_shell_has_ended_starts_no_other() {
    let place = Place::new();
    run_in(&mut place.agent(), "dev", "echo $((6 * 7)); exit 3", 30);
    for new in [false, true] {
        let answer =
            place.agent().call("read_terminal_buffer", json!({"session": "dev", "new": new}));
        assert!(
            answer.text.contains("\n42\n") && answer.text.contains("shell exited"),
            "{answer:?}"
        );
        assert_eq!(answer.status(), "exit:3");
    }
}

#[test]
fn sigterm_and_sigkill_end_the_foreground_job_and_keep_the_shell() {
    let place = Place::new();
    place.program("stubborn", STUBBORN);
    let mut agent = place.agent();
    agent.output("v=kept; sleep 600 &");
    agent.launch("sh -c \"trap '' INT; echo up; sleep 600\" | cat");
    agent.await_text("up");
    assert_eq!(agent.signal("SIGTERM").status(), "exit:143");

    for (file, command) in [("a", "stubborn a"), ("b", "x=$(exec stubborn b)")] {
        agent.launch(command);
        let pid = pid_in(&place.path("project").join(file));
        assert!(agent.signal("sigterm").text.contains("send SIGKILL") && is_alive(pid));
        assert_eq!(agent.signal("SIGKILL").status(), "exit:137");
    }

    agent.launch("while :; do :; done");
    assert!(agent.signal("SIGKILL").text.contains("the prompt is back"));
    assert!(agent.signal("SIGKILL").text.contains("at its prompt"));
    assert_eq!(agent.output("echo $v; jobs -r | wc -l | tr -d ' '"), "kept\n1");
    assert_eq!(place.records("signal")[0]["signal"], "SIGTERM");
}

#[test]
fn calls_that_a_close_passes_say_so_and_open_no_other_shell() {
    for wait in [0, 30] {
        let place = Place::new();
        let mut agent = place.agent();
        let long = agent.begin("execute_command", json!({"command": "sleep 600", "wait_s": wait}));
        let next = agent.begin("execute_command", json!({"command": "stamp", "wait_s": 30}));
        agent.call("close_terminal", json!({}));
        assert_refused(
            &agent.answer(next),
            "closed while this call waited for it. Nothing was run",
        );
        if wait > 0 {
            assert_refused(&agent.answer(long), "[close_terminal has closed this terminal]");
        }
        assert_eq!(agent.list().text, "no terminal is open");
        assert!(!place.is_marked());
    }
}

#[test]
fn closing_ends_the_shell_though_the_socket_of_tmux_was_deleted() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("echo $$ > shell; sleep 600 & echo $! > job");
    std::fs::rename(place.path("tmux.sock"), place.path("person.sock")).unwrap();
    assert!(agent.call("close_terminal", json!({})).text.starts_with("closed the terminal"));
    let pids = ["shell", "job"].map(|it| pid_in(&place.path("project").join(it)));
    assert!(!pids.into_iter().any(is_alive));
}

#[test]
fn a_signal_that_ends_a_nested_shells_job_does_not_advise_killing_that_shell() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.converse("bash --norc");
    agent.call("execute_command", json!({"command": "sh -c 'echo $((6 * 7)); exec sleep 600'"}));
    agent.await_text("42");
    let answer = agent.signal("SIGTERM");
    assert!(answer.text.contains("bash has the terminal now, and waits for input"), "{answer:?}");
}

#[test]
fn a_close_that_names_its_terminal_under_another_argument_closes_nothing() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("v=kept");
    let answer = agent.call("close_terminal", json!({"terminal": "dev"}));
    assert!(answer.is_error && answer.text.contains("Nothing was closed"), "{answer:?}");
    assert_eq!(agent.output("echo $v"), "kept");
}
