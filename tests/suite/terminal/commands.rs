//! `execute_command` at the shell's prompt.

use serde_json::json;

#[cfg(target_os = "linux")]
use super::without_routine_notes;
use super::{Place, Terminal, UNTIL_GO, assert_refused};
use crate::support::until;

#[test]
fn a_thousand_commands_in_a_row_give_a_thousand_right_answers() {
    let place = Place::new();
    let mut agent = place.agent();
    for number in 0..1000 {
        let exit = number % 256;
        let answer = agent.enter(&format!("echo out-{number}; (exit {exit})"));
        assert_eq!(answer.body(), format!("out-{number}"));
        assert_eq!(answer.status(), format!("exit:{exit}"));
    }
    assert_eq!((place.records("start").len(), place.records("finish").len()), (1000, 1000));
}

#[test]
fn the_shell_keeps_its_state_between_calls() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("declare v=1; f() { echo f$v; }; alias a=f; mkdir sub");
    assert_eq!(agent.output("cd $_ && a && pwd"), format!("f1\n{}/sub", place.project()));
    agent.enter("(exit 7)");
    assert_eq!(agent.output("echo $?"), "7");
    agent.enter("false last");
    assert_eq!(agent.output("echo $? $_"), "1 last");
    assert_eq!(agent.output("echo $? $_"), "0 last");
}

#[test]
fn without_a_wait_the_call_returns_at_once_and_the_end_is_recorded_later() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch(&format!("{UNTIL_GO}; (exit 5)"));
    assert_eq!(place.records("start")[0]["session"], "local_agent_workspace");
    assert!(place.records("finish").is_empty());
    place.write("project/go", "");
    until("the end is recorded", || !place.records("finish").is_empty());
    assert_eq!(place.records("finish")[0]["exit"], 5);
}

#[test]
fn without_a_wait_a_command_that_ends_at_once_still_gives_its_result() {
    let place = Place::new();
    let mut agent = place.agent();
    // On a busy machine, not every command is that quick.
    until("a result comes without a wait", || {
        let answer = agent.call("execute_command", json!({"command": "echo quick; false"}));
        answer.status() == "exit:1" && answer.body() == "quick"
    });
}

#[test]
fn cwd_moves_the_shell_for_good_and_starts_at_the_default_directory() {
    let place = Place::new();
    place.write("project/it's here/precious/file", "");
    let mut agent = place.agent();
    let there = format!("{}/it's here", place.project());
    for name in ["cwd", "workdir"] {
        let arguments = json!({"command": "pwd", "wait_s": 30, name: "it's here"});
        assert_eq!(agent.call("execute_command", arguments).body(), there);
    }
    let arguments = json!({"command": "stamp file", "cwd": "it's here/precious"});
    assert_refused(&agent.call("execute_command", arguments), "BLOCKED by rule precious");
    assert_eq!(
        (agent.output("pwd"), &place.records("start")[0]["cwd"]),
        (there.clone(), &json!(there))
    );

    agent.converse("read -p '> ' line");
    let answer = agent.call("execute_command", json!({"command": "text", "cwd": "."}));
    assert!(answer.text.contains("`cwd` was ignored"), "{answer:?}");
}

#[test]
fn max_lines_lets_more_through_and_a_failure_is_cut_round_its_error() {
    let place = Place::new();
    let mut agent = place.agent();
    let arguments = json!({"command": "seq 400", "wait_s": 30, "max_lines": 400});
    assert_eq!(agent.call("execute_command", arguments).body().lines().count(), 400);
    let failed = agent.enter("seq 900; echo 'f.c:1: error: no such thing'; seq 900; false");
    assert!(failed.text.contains("\n900\nf.c:1: error: no such thing\n1\n"), "{failed:?}");
}

#[test]
fn when_the_wait_runs_out_the_reply_has_the_output_so_far() {
    let place = Place::new();
    let command = format!("echo early; {UNTIL_GO}; echo late");
    let answer = place.agent().call("execute_command", json!({"command": command, "wait_s": "2"}));
    assert_eq!((answer.body(), answer.status()), ("early", "running"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_busy_pane_is_waited_for_and_then_refused_with_the_choices() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch("sleep 600");
    let refusal = agent.call("execute_command", json!({"command": "stamp"}));
    for words in ["`sleep 600`", "read_terminal_buffer", "send_control_signal", "another session"] {
        assert_refused(&refusal, words);
    }
    agent.signal("SIGINT");

    agent.launch("until [ -e go ]; do :; done");
    assert_refused(&agent.call("execute_command", json!({"command": "stamp"})), "`until [ -e go ]");
    let next = agent.begin("execute_command", json!({"command": "echo next", "wait_s": 30}));
    agent.run("touch go");
    assert_eq!(without_routine_notes(agent.answer(next).body()), "next");
    assert!(!place.is_marked());
}

#[test]
fn calls_at_once_each_get_their_own_output() {
    let place = Place::new();
    let mut agent = place.agent();
    let call = |number| json!({"command": format!("echo n{number}"), "wait_s": 30});
    let ids: Vec<_> = (0..40).map(|number| agent.begin("execute_command", call(number))).collect();
    for (number, id) in ids.into_iter().enumerate() {
        assert_eq!(agent.answer(id).body(), format!("n{number}"));
    }
    assert_eq!(place.records("finish").len(), 40);
}

#[test]
fn a_cancelled_call_leaves_its_command_running() {
    let place = Place::new();
    let mut agent = place.agent();
    let id = agent.begin("execute_command", json!({"command": UNTIL_GO, "wait_s": 30}));
    until("the command starts", || !place.records("start").is_empty());
    agent.cancel(id);
    place.write("project/go", "");
    until("the end is recorded", || !place.records("finish").is_empty());
    assert_eq!(place.records("finish")[0]["exit"], 0);
}

#[test]
fn an_open_construct_is_an_error_and_a_syntax_error_an_exit_code() {
    let place = Place::new();
    let mut agent = place.agent();
    for open in ["echo \"a", "echo 'a", "cat <<E\na", "echo a \\", "true &&", "if true; then"] {
        assert_refused(&agent.enter(open), "incomplete");
    }
    let answer = agent.enter("echo a )");
    assert!(answer.body().contains("syntax error") && answer.status() != "exit:0", "{answer:?}");
    assert_eq!(agent.output("echo free"), "free");
}

#[test]
fn no_option_or_prompt_that_a_command_sets_breaks_the_next() {
    let place = Place::new();
    let mut agent = place.agent();
    let changes = [
        "PS1='new> ' PS0='zero' PS2=",
        "PROMPT_COMMAND='echo noise'",
        "unset PROMPT_COMMAND PS1 PS0",
        "PROMPT_COMMAND=('PS1=x' 'echo noise')",
        "unalias -a; shopt -u expand_aliases",
        "set -o vi",
        "set +o vi +o emacs",
        "set -H; unset histchars",
        "set -auC -o pipefail; IFS=0123456789",
        "alias printf=false eval=false read=false",
        "stty -echo; clear",
        "readonly PS1 PROMPT_COMMAND",
        "PATH=/nowhere",
    ];
    for change in changes {
        agent.enter(change);
        let answer = agent.enter("echo \"a!b\"; (exit 10)");
        assert!(!answer.is_error, "after {change}: {answer:?}\n{}", place.screen());
        assert_eq!((answer.body(), answer.status()), ("a!b", "exit:10"), "after {change}");
    }
}

#[test]
fn tracing_shows_the_command_and_none_of_the_hooks() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.output("set -x");
    assert_eq!(agent.output("echo a"), "++ echo a\na");
    assert!(!place.screen().contains("__forge"), "{}", place.screen());
}

#[test]
fn after_exit_the_next_call_gets_a_new_shell_in_the_same_directory() {
    let place = Place::new();
    let mut agent = place.agent();
    let answer = agent.enter("v=old; mkdir sub; cd sub; exit 3");
    assert_eq!(answer.status(), "exit:3");
    assert!(answer.body().contains("the shell exited with status 3"), "{answer:?}");
    assert_eq!(agent.output("echo \"$v\"; pwd"), format!("\n{}/sub", place.project()));
    assert_eq!(place.records("finish")[0]["exit"], 3);
    assert_eq!(place.tmux(&["list-panes", "-a"]).lines().count(), 1);
}

#[test]
fn set_e_ends_the_shell_only_where_bash_would() {
    let place = Place::new();
    let mut agent = place.agent();
    let harmless = agent.enter("set -e; false && true");
    assert_eq!((harmless.body(), harmless.status()), ("", "exit:1"));
    let fatal = agent.enter("set -e; false; stamp");
    assert!(fatal.status() == "exit:1" && fatal.body().contains("shell exited"), "{fatal:?}");
    assert_eq!(agent.output("false; echo alive"), "alive");
    assert!(!place.is_marked());
}

#[test]
fn a_shell_that_ended_unnoticed_is_reported_by_the_next_call() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch(&format!("{UNTIL_GO}; kill -KILL $$"));
    place.go();
    until("the end is recorded", || !place.records("finish").is_empty());
    let output = agent.output("echo again");
    assert!(output.starts_with("again\n[the shell exited with status 137"), "{output}");
}

#[test]
fn a_new_shell_whose_directory_is_gone_starts_above_it_and_says_so() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.enter("mkdir sub; cd sub; rmdir ../sub; exit");
    let output = agent.output("pwd");
    assert!(output.starts_with(&format!("{}\n", place.project())) && output.contains("is gone"));
}

#[test]
fn the_tools_are_listed_briefly_with_flat_schemas() {
    let place = Place::new();
    let listing = place.serve(&[]).request("tools/list", json!({}));
    let tools = listing["result"]["tools"].as_array().unwrap();
    let names: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    let expected = "forge-bash execute_command read_terminal_buffer send_control_signal send_keys \
                    list_terminals close_terminal";
    assert_eq!(names.join(" "), expected);
    let read_only: Vec<_> =
        tools.iter().map(|it| it["annotations"]["readOnlyHint"] == true).collect();
    assert_eq!(read_only, [false, false, true, false, false, true, false]);
    assert!(listing.to_string().len() < 4500, "{}", listing.to_string().len());
}

#[test]
fn bad_arguments_are_named_and_start_no_session() {
    let place = Place::new();
    let mut agent = place.agent();
    let cases = [
        ("execute_command", json!({}), "`command`"),
        ("execute_command", json!({"command": "true", "wait_s": -1}), "`wait_s`"),
        ("execute_command", json!({"command": "true", "session": "a#{b}"}), "session name"),
        ("read_terminal_buffer", json!({"lines": 0}), "`lines`"),
        ("read_terminal_buffer", json!({"until": "("}), "`until`"),
        ("send_control_signal", json!({"signal": "SIGSTOP"}), "SIGQUIT, EOF, SIGTERM, SIGKILL"),
        ("execute_command", json!({"command": "true", "cwd": "absent"}), "does not exist"),
        ("send_keys", json!({"keys": []}), "`keys`"),
    ];
    for (tool, arguments, words) in cases {
        assert_refused(&agent.call(tool, arguments), words);
    }
    assert!(!place.path("tmux.sock").exists());
}

#[test]
fn a_command_that_starts_with_a_dash_is_no_option_of_eval() {
    let place = Place::new();
    let mut agent = place.agent();
    for earlier in ["true", "false"] {
        agent.enter(earlier);
        assert_eq!(agent.output("-x 2>/dev/null || echo next"), "next");
    }
}

#[test]
fn a_command_is_on_the_screen_before_the_hooks_of_its_cwd_run() {
    let hook = r#"[[ $PWD != */sub || $seen ]] || { seen=1; echo entered >/dev/tty; }"#;
    let place = Place::with_rc(&format!("PS1='\\W> '; PROMPT_COMMAND='{hook}'"));
    place.write("project/sub/file", "");
    let call = json!({"command": "ls", "cwd": "sub", "wait_s": 30});
    assert_eq!(place.agent().call("execute_command", call).shown(), ["file"]);
    let screen = place.screen();
    let rows: Vec<_> = screen.lines().map(str::trim_end).collect();
    assert!(rows.starts_with(&["project> ls", "entered", "file"]), "{screen}");
}
