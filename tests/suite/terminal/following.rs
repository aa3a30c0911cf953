//! Following a long job: `new`, `until` and long waits.

use serde_json::json;

use super::{Place, Terminal, UNTIL_GO};
use crate::support::{Answer, Client, until};

/// Builds whenever the file `source` appears, as a watcher does.
const WATCHER: &str = "while :; do until [ -s source ]; do sleep 0.02; done; \
    errors=$(cat source); : > source; echo \"Found $errors errors. Watching for changes.\"; done";

fn read_new(agent: &mut Client) -> Answer {
    agent.call("read_terminal_buffer", json!({"new": true}))
}

fn await_new(agent: &mut Client, pattern: &str) -> Answer {
    agent.call("read_terminal_buffer", json!({"new": true, "until": pattern, "wait_s": 30}))
}

#[test]
fn one_read_waits_for_a_rebuild_and_holds_that_alone() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("echo installed");
    agent.launch(WATCHER);
    for errors in 0..3 {
        let read = json!({"new": true, "until": "Watching for.*\n", "wait_s": 30});
        let read = agent.begin("read_terminal_buffer", read);
        place.write("project/source", errors.to_string());
        let answer = agent.answer(read);
        let expected = format!("Found {errors} errors. Watching for changes.");
        assert_eq!((answer.body(), answer.status()), (&*expected, "running"));
    }
    assert_eq!(read_new(&mut agent).body(), "[no new output]");
}

#[test]
fn without_new_a_match_that_was_already_shown_says_so() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch(WATCHER);
    place.write("project/source", "0");
    assert!(!agent.await_text("Watching for").text.contains("already shown"));
    let again = agent.await_text("Watching for");
    assert!(again.text.contains("already shown") && again.text.contains("new: true"), "{again:?}");

    place.write("project/source", "1");
    until("it has built again", || place.screen().contains("Found 1"));
    assert!(!agent.await_text("Watching for").text.contains("already shown"));
}

#[test]
fn the_matching_line_is_in_the_reply_however_much_follows_it() {
    for new in [false, true] {
        let place = Place::new();
        let mut agent = place.agent();
        agent.launch(&format!(
            "{UNTIL_GO}; seq 500; echo port $((6 * 7)) is open; seq 501 $((999 + 1)); sleep 600"
        ));
        place.go();
        until("all is printed", || place.screen().contains("1000"));
        let answer = agent.call("read_terminal_buffer", json!({"new": new, "until": r"port \d+"}));
        assert!(answer.text.contains("matched this line: port 42 is open]"), "{answer:?}");
    }
}

#[test]
fn new_has_all_that_no_reply_has_shown_and_neither_prompts_nor_commands() {
    let place = Place::with_rc(r"PS1='two\nlines\$ '");
    let mut agent = place.agent();
    agent.output("echo shown");
    assert_eq!(read_new(&mut agent).body(), "[no new output]\n[at the prompt]");

    agent.launch(&format!("{UNTIL_GO}; printf unseen"));
    place.go();
    agent.output("echo shown too");
    assert_eq!(read_new(&mut agent).body(), "unseen\n[at the prompt]");

    agent.output("(until [ -e again ]; do sleep 0.02; done; echo from a job; sleep 600) &");
    place.write("project/again", "");
    assert_eq!(await_new(&mut agent, "job\n").body(), "from a job\n[at the prompt]");

    agent.converse("PYTHON_BASIC_REPL=1 python3 -q");
    agent.converse("6 * 7");
    assert_eq!(read_new(&mut agent).body(), "[no new output]");
}

#[test]
fn new_output_is_cut_and_spilled_as_any_other() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch(&format!("{UNTIL_GO}; seq 900; echo 'error: in the middle'; seq 900; false"));
    place.go();
    let answer = agent.call("read_terminal_buffer", json!({"new": true, "wait_s": 30}));
    assert!(answer.text.contains("\nerror: in the middle\n") && answer.status() == "exit:1");
    assert!(answer.text.contains("output truncated (1801 lines") && answer.spills().len() == 1);
}

#[test]
fn a_long_wait_reports_progress_holds_up_nothing_and_can_be_cancelled() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.converse("read -p '> ' line; echo $line");
    let arguments = json!({"new": true, "wait_s": 3600, "until": "never"});
    let call = json!({"name": "read_terminal_buffer", "arguments": arguments, "_meta": {"progressToken": "t"}});
    let read = agent.send("tools/call", call);
    agent.receive(|message| message["params"]["progressToken"] == "t");
    assert_eq!(agent.output("meanwhile"), "meanwhile");
    assert!(!agent.answer(read).text.contains("capped"));

    agent.launch(&format!("{UNTIL_GO}; echo $((6 * 7)); sleep 600"));
    let read = agent.begin("read_terminal_buffer", json!({"new": true, "wait_s": 3600}));
    place.go();
    until("it has printed", || place.screen().contains("42"));
    agent.cancel(read);
    agent.run("true");
    assert_eq!(await_new(&mut agent, "42\n").body(), "42");
}

#[test]
fn a_wait_for_a_background_job_ends_with_the_job() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output(&format!("({UNTIL_GO}; echo failed) &"));
    until("the job is listed", || agent.list().text.contains("background jobs: 1"));
    let read = json!({"new": true, "until": "built", "wait_s": 3600});
    let read = agent.begin("read_terminal_buffer", read);
    place.go();
    assert_eq!(agent.answer(read).body(), "failed\n[`until` has not matched]\n[at the prompt]");
    assert!(!agent.list().text.contains("background jobs"));
}

#[test]
fn a_wait_for_a_background_job_tells_of_a_command_that_began_meanwhile() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output(&format!("({UNTIL_GO}; echo built; sleep 600) &"));
    let read = json!({"new": true, "until": "built", "wait_s": 30});
    let read = agent.begin("read_terminal_buffer", read);
    agent.launch("sleep 600");
    place.go();
    let answer = agent.answer(read);
    assert_eq!((answer.body(), answer.status()), ("built", "running"));
}

#[test]
fn output_from_before_a_full_screen_program_stays_new() {
    for read_meanwhile in [false, true] {
        let place = Place::new();
        let mut agent = place.agent();
        agent.launch(&format!(
            r"echo before; printf '\e[?1049h%s' $((6 * 7)); {UNTIL_GO}; printf '\e[?1049l'; echo after"
        ));
        until("it has drawn", || place.screen().contains("42"));
        if read_meanwhile {
            assert_eq!(await_new(&mut agent, "42").body().trim(), "42");
            assert_eq!(read_new(&mut agent).body(), "[no new output]");
        }
        place.go();
        until("it has ended", || agent.list().text.contains("at the prompt"));
        assert_eq!(read_new(&mut agent).body(), "before\nafter\n[at the prompt]");
    }
}

#[test]
fn the_output_of_a_shell_that_has_ended_is_new_only_once() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.call(
        "execute_command",
        json!({"command": "echo last; exit 3", "session": "dev", "wait_s": 30}),
    );
    until("its output is deleted", || !place.files().iter().any(|it| it.0.ends_with("output")));
    let answer = agent.call("read_terminal_buffer", json!({"session": "dev", "new": true}));
    assert!(answer.text.starts_with("[no new output]\n[the shell exited"), "{answer:?}");
}

#[test]
fn a_read_of_the_last_lines_names_a_file_with_the_new_ones_that_it_leaves_out() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch(&format!("{UNTIL_GO}; echo 'error: the cause'; seq 300; false"));
    place.go();
    let answer = agent.await_end();
    assert!(!answer.text.contains("the cause"), "{answer:?}");
    let (_, file) = answer.text.split_once("301 lines were new").expect(&answer.text);
    let file = file.split_once("Full output: ").unwrap().1.split_once(']').unwrap().0;
    assert!(std::fs::read_to_string(file).unwrap().contains("error: the cause\n1\n"));
    assert!(!agent.await_end().text.contains("were new"));
}

#[test]
fn a_read_of_what_is_new_does_not_wait_behind_a_question_that_was_never_shown() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch(&format!("{UNTIL_GO}; read -p 'Name? ' name"));
    place.go();
    until("it asks", || agent.list().text.contains("waiting for input"));
    let answer = agent.call("read_terminal_buffer", json!({"new": true, "wait_s": 3600}));
    assert_eq!((answer.body().trim(), answer.status()), ("Name?", "waiting for input"));
}
