//! A person who attaches to the session.

use super::{Place, SESSION, Terminal};
use crate::support::{BINARY, until};

#[test]
fn attach_shows_commands_and_output_without_markers_and_lets_a_person_type() {
    let place = Place::with_rc("PS1='agent$ '");
    let mut agent = place.agent();
    agent.output("echo one");
    agent.output("printf two\nprintf ' three'");

    // The person's terminal is a small pane of another tmux server.
    let person = |args: &[&str]| {
        let output = place.tmux_command("person.sock").args(args).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    let socket = place.path("tmux.sock").display().to_string();
    person(&[
        "new-session",
        "-d",
        "-x",
        "60",
        "-y",
        "20",
        BINARY,
        "attach",
        "--tmux-socket",
        &socket,
    ]);
    let seen = "agent$ echo one\none\nagent$ printf two\nprintf ' three'\ntwo three\nagent$";
    until("the person sees the session", || person(&["capture-pane", "-p"]).contains(seen));

    person(&["send-keys", "v=$((6 * 7)); echo typed-$v", "Enter"]);
    until("the person's command has run", || place.screen().contains("typed-42"));
    assert_eq!(agent.output("echo $v $COLUMNS"), "42 200");
    assert_eq!(place.records("start").len(), 3);
}

#[test]
fn attach_without_a_session_says_how_one_is_made() {
    let ended = Place::new().cli(&["attach", "--session", "absent"]);
    assert_eq!(ended.code, 2);
    assert!(ended.stderr.contains("no session absent"), "{ended:?}");
}

#[test]
fn scrolling_resizing_and_splitting_break_nothing() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("seq 100");
    place.tmux(&["copy-mode", "-u", "-t", SESSION]);
    assert_eq!(agent.output("echo scrolled"), "scrolled");
    assert_eq!(place.tmux(&["display-message", "-p", "-t", SESSION, "#{pane_in_mode}"]), "1");

    place.tmux(&["resize-window", "-t", SESSION, "-x", "30", "-y", "10"]);
    assert_eq!(agent.output("printf %0100d 0"), "0".repeat(100));
    place.tmux(&["split-window", "-t", SESSION, "cat", "-"]);
    assert_eq!(place.agent().output("echo split"), "split");
    assert_eq!(place.screen(), "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_persons_own_command_keeps_the_pane_busy() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("true");
    place.tmux(&["send-keys", "-t", SESSION, "sh -c 'echo $((6 * 7))up; exec sleep 600'", "Enter"]);
    until("the person's command runs", || place.screen().contains("42up"));
    let answer = agent.call("execute_command", serde_json::json!({"command": "stamp"}));
    super::assert_refused(&answer, "busy with `sleep 600`");
    assert_eq!(agent.signal("SIGINT").status(), "exit:130");
    assert!(!place.is_marked());
}
