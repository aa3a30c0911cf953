//! `read_terminal_buffer`.

use serde_json::json;

use super::{Place, Terminal, UNTIL_GO};

const PLAIN_PROMPT: &str = "PS1='$ '";

#[test]
fn the_last_lines_come_clean_and_joined_and_then_the_state() {
    let place = Place::with_rc(PLAIN_PROMPT);
    let mut agent = place.agent();
    let fresh = agent.call("read_terminal_buffer", json!({"lines": 1}));
    assert_eq!(fresh.text, "$\n[at the prompt]");

    let command = r"printf '\033[31mred\033[0m   \n%0500d\nend' 0; (exit 4)";
    agent.enter(command);
    crate::support::until("the prompt is drawn", || place.screen().ends_with('$'));
    let answer = agent.call("read_terminal_buffer", json!({"lines": 5}));
    assert_eq!(
        answer.body(),
        format!("$ {command}\nred\n{}\nend\n$\n[at the prompt]", "0".repeat(500))
    );
    assert_eq!(answer.status(), "exit:4");
}

#[test]
fn lines_replaces_the_line_cap_and_counts_wrapped_rows_as_one() {
    let place = Place::with_rc(PLAIN_PROMPT);
    let mut agent = place.agent();
    agent.launch(&format!("seq -f %0450g 300; seq 1000; echo printed; {UNTIL_GO}"));
    agent.await_text("printed");
    let read = |agent: &mut crate::support::Client, lines: serde_json::Value| {
        agent.call("read_terminal_buffer", json!({"lines": lines})).body().to_owned()
    };
    assert_eq!(read(&mut agent, json!(null)).lines().count(), 100);
    let many = read(&mut agent, json!(1081));
    assert_eq!(many.lines().count(), 1081);
    assert_eq!(many.lines().next().unwrap(), format!("{:0450}", 221));
}

#[test]
fn past_50_kb_the_end_is_kept_and_all_of_it_spilled() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.enter("seq -f 'line %g' 17000");
    let answer = agent.call("read_terminal_buffer", json!({"lines": 1_000_000}));
    assert!(answer.text.starts_with("--- output truncated (") && answer.text.len() < 52_000);
    assert!(answer.text.contains("\nline 17000\n") && !answer.text.contains("\nline 1\n"));
    let spilled = std::fs::read_to_string(answer.spills()[0]).unwrap();
    assert!(spilled.contains("\nline 1\n") && spilled.contains("\nline 17000\n"));
}

#[test]
fn a_wait_ends_with_the_running_command() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch(&format!("{UNTIL_GO}; echo $((6 * 7)); (exit 2)"));
    assert_eq!(agent.call("read_terminal_buffer", json!({})).status(), "running");
    let read = agent.begin("read_terminal_buffer", json!({"wait_s": 30}));
    agent.run("touch go");
    let answer = agent.answer(read);
    assert!(answer.status() == "exit:2" && answer.text.contains("\n42\n"), "{answer:?}");
}

#[test]
fn a_dev_server_is_awaited_with_until_and_stopped_with_sigint() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch("python3 -m http.server --bind 127.0.0.1 0");
    let up = agent.await_text(r"Serving HTTP on \S+ port \d+");
    assert_eq!(up.status(), "running");
    let port = up.text.split(" port ").nth(1).unwrap().split(' ').next().unwrap();
    let address = format!("127.0.0.1:{port}");
    let mut connection = std::net::TcpStream::connect(&address).unwrap();
    std::io::Write::write_all(&mut connection, b"GET /page HTTP/1.0\r\n\r\n").unwrap();
    agent.await_text("GET /page .* 404");

    let stopped = agent.call("send_control_signal", json!({}));
    assert!(stopped.text.contains("the prompt is back"), "{stopped:?}");
    assert!(std::net::TcpStream::connect(&address).is_err());
}

#[test]
fn until_matches_neither_the_command_nor_earlier_output() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("echo ready");
    agent.launch(&format!(r"{UNTIL_GO}; printf 're\033[1mady\n'; sleep 600 # ready"));
    let early = agent.call("read_terminal_buffer", json!({"until": "ready", "wait_s": 0.2}));
    assert!(early.status() == "running" && early.text.contains("has not matched"), "{early:?}");
    place.write("project/go", "");
    assert_eq!(agent.await_text("^ready$").status(), "running");
}

#[test]
fn until_gives_up_when_the_command_ends_but_follows_a_background_job() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.call("execute_command", json!({"command": "(exit 9)"}));
    let crashed = agent.call("read_terminal_buffer", json!({"until": "never", "wait_s": 30}));
    assert!(crashed.status() == "exit:9" && crashed.text.contains("has not matched"));

    agent.output(&format!("({UNTIL_GO}; echo $((6 * 7))up) &"));
    let read = agent.begin("read_terminal_buffer", json!({"until": "42up", "wait_s": 30}));
    agent.run("touch go");
    assert!(agent.answer(read).text.contains("42up"));
}

#[test]
fn a_shell_that_ended_unnoticed_is_shown_as_it_ended() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch(&format!("{UNTIL_GO}; echo last-$((6 * 7)); exit 6"));
    place.go();
    crate::support::until("the end is recorded", || !place.records("finish").is_empty());
    let answer = agent.await_end();
    assert!(answer.text.contains("last-42") && answer.text.contains("shell exited"), "{answer:?}");
    assert_eq!((answer.status(), &*agent.output("echo new")), ("exit:6", "new"));
}
