//! `send_keys` and `send_control_signal`.

use serde_json::json;

use super::{Place, Terminal};

#[test]
fn less_is_shown_as_it_looks_and_driven_with_keys() {
    let place = Place::new();
    place.write("project/file", (1..=500).map(|n| format!("row {n}\n")).collect::<String>());
    let mut agent = place.agent();
    agent.output("echo scrollback");
    let first = agent.converse("less file");
    assert!(first.starts_with("row 1\nrow 2\n") && first.ends_with("row 49\nfile"), "{first}");

    assert!(!agent.press(&["Down", "Down"]).is_error);
    let screen = agent.await_text(r"\Arow 3$");
    assert_eq!(screen.status(), "waiting for input");
    assert!(screen.text.starts_with("row 3\n") && !screen.text.contains("scrollback"));
    agent.press(&["/row 300", "Enter"]);
    agent.await_text(r"\Arow 300$");

    assert!(!agent.press(&["q"]).text.contains("row"));
    assert_eq!(agent.await_end().status(), "exit:0");
    assert_eq!(place.records("input")[1]["command"], "/row 300 Enter");
}

#[test]
fn keys_arrive_as_the_bytes_that_a_terminal_sends() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch("stty raw; echo raw-$((6 * 7)); head -c 14 > keys; stty sane");
    agent.await_text("raw-42");
    agent.press(&["Up", "C-a", "M-x", "Tab", "é;", "-l", "Space", "Enter"]);
    assert_eq!(agent.await_end().status(), "exit:0");
    let received = std::fs::read_to_string(place.path("project/keys")).unwrap();
    assert_eq!(received, "\x1b[A\x01\x1bx\té;-l \r");
}

#[test]
fn each_signal_brings_the_prompt_back_in_any_letter_case() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("ulimit -c 0");
    let cases = [("sigint", "exit:130"), ("SigQuit", "exit:131"), ("eof", "exit:0")];
    let stopped = format!("exit:{}", 128 + libc::SIGTSTP);
    for (signal, status) in cases.into_iter().chain([("SIGTSTP", &*stopped)]) {
        agent.converse("sh -c 'printf \"> \"; exec cat'");
        let answer = agent.signal(signal);
        assert!(answer.text.contains("the prompt is back"), "{answer:?}");
        assert_eq!(answer.status(), status);
    }
    assert!(agent.output("jobs").contains("Stopped"));
    let signals: Vec<_> = place.records("signal").iter().map(|it| it["signal"].clone()).collect();
    assert_eq!(signals, ["SIGINT", "SIGQUIT", "EOF", "SIGTSTP"]);
}

#[test]
fn sigint_stops_all_lines_of_a_command() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch("sh -c 'echo $((6 * 7)); exec sleep 600'\nstamp");
    agent.await_text("42");
    assert_eq!(agent.signal("SIGINT").status(), "exit:130");
    agent.output("true");
    assert!(!place.is_marked());
}

#[test]
fn a_program_that_outlives_a_signal_is_named() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.converse("python3 -q");
    let answer = agent.signal("SIGINT");
    assert!(answer.text.contains("KeyboardInterrupt"), "{answer:?}");
    assert!(answer.text.contains("is still running, and the shell's prompt has not come back"));
    assert_eq!(answer.status(), "waiting for input");
}

#[test]
fn at_the_prompt_no_signal_harms_the_shell() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("v=kept");
    for signal in [json!(null), json!("SIGTSTP"), json!("SIGQUIT"), json!("EOF")] {
        let answer = agent.call("send_control_signal", json!({"signal": signal}));
        assert!(!answer.is_error && answer.text.contains("at its prompt"), "{answer:?}");
    }
    assert_eq!(agent.output("echo $v"), "kept");
}
