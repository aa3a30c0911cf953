//! `execute_command` while a program reads the terminal.

use std::process::Command;

use serde_json::json;

use super::{Place, Terminal, UNTIL_GO, assert_refused, assert_sent_to_python};
use crate::support::Client;

#[test]
fn a_python_repl_gets_text_unchecked_and_the_reply_is_its_answer() {
    let place = Place::new();
    let mut agent = place.agent();
    assert_eq!(agent.converse("PYTHON_BASIC_REPL=1 python3 -q"), ">>> ");
    assert_eq!(agent.converse("mark = 6 * 7"), ">>> ");
    assert_eq!(agent.converse("mark"), "42\n>>> ");
    assert_eq!(agent.converse("import time; time.sleep(0.3); print('é!')"), "é!\n>>> ");
    agent.converse("def f():\n    return 5\n\n");
    assert_eq!(agent.converse("f()"), "5\n>>> ");
    assert_eq!(agent.enter("exit(3)").status(), "exit:3");

    let inputs = place.records("input");
    assert_eq!((&inputs[1]["command"], inputs.len()), (&json!("mark"), 6));
    assert_eq!(inputs[1]["session"], "local_agent_workspace");
    assert!(inputs[1]["program"].as_str().unwrap().to_lowercase().starts_with("python"));
    assert_eq!(inputs[1]["cwd"], place.records("start")[0]["cwd"]);
    assert_eq!((place.records("start").len(), place.records("finish").len()), (1, 1));
}

#[test]
fn input_right_after_a_launch_waits_for_the_program_to_read() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.launch("PYTHON_BASIC_REPL=1 python3 -q");
    assert!(agent.converse("print(6 * 7)").contains("42\n"));
}

#[test]
fn in_a_repl_until_looks_only_at_the_answer_to_the_last_input() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.converse("PYTHON_BASIC_REPL=1 python3 -q");
    agent.converse("import os, time; print('done')");
    let slow = "while not os.path.exists('go') or print('done'): time.sleep(0.02)\n\n";
    agent.call("execute_command", json!({"command": slow}));
    let early = agent.call("read_terminal_buffer", json!({"until": "done"}));
    assert!(early.text.contains("has not matched"), "{early:?}");
    place.write("project/go", "");
    agent.await_text("done");
}

#[test]
fn a_nested_shells_answer_comes_without_the_echo_of_several_lines() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.converse("PS1='in$ ' bash --norc");
    assert!(agent.converse("for i in 1 2; do\n  echo $i\ndone").ends_with("1\n2\nin$ "));
    assert_eq!(agent.converse(&format!(": {}; echo long", "x".repeat(500))), "long\nin$ ");
}

#[test]
fn a_question_is_answered_and_an_empty_text_presses_enter() {
    let place = Place::new();
    let mut agent = place.agent();
    let asks =
        "read -p 'Sure? [y/n] ' a; read -p 'Name: ' b; read -p 'More: ' c; echo \"$a|$b|$c\"";
    assert_eq!(agent.converse(asks), "Sure? [y/n] ");
    assert_eq!(agent.converse("y"), "Name: ");
    assert_eq!(agent.converse("it's me"), "More: ");
    assert_eq!(agent.output(""), "y|it's me|");
}

#[test]
fn input_left_unread_never_reaches_the_shell() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.converse("read -p '> ' a; echo got $a");
    assert!(agent.output("one\nstamp two\nstamp three").contains("got one"));
    agent.converse("read -n 1 -p '> ' a");
    agent.output("ystamp");
    agent.converse("python3 -c 'input(\"> \")'");
    agent.output(&format!("first\n{}", "mark unchecked\n".repeat(5000)));

    agent.launch(UNTIL_GO);
    assert_eq!(agent.press(&["stamp", "Enter", "stamp half"]).status(), "running");
    place.write("project/go", "");
    assert_eq!(agent.await_end().status(), "exit:0");
    assert_eq!(agent.output("echo clean"), "clean");
    assert!(!place.is_marked());
}

#[test]
fn a_password_is_neither_checked_nor_kept() {
    let place = Place::new();
    let mut agent = place.agent();
    let asks = "read -rs -p 'Secret? ' p; echo; echo ${#p}";
    agent.converse(asks);
    assert_refused(&agent.enter("hunter2\nmark"), "one line");
    assert_eq!(agent.output("mark hunter2"), "\n12");
    agent.converse("python3 -c 'import getpass; print(len(getpass.getpass()))'");
    agent.press(&["hunter2", "Enter"]);
    assert!(agent.await_end().text.contains("\n7\n"));

    assert!(place.records("input").is_empty() && place.records("block").is_empty());
    for path in place.files().into_iter().map(|(path, _)| path).chain([place.log()]) {
        let content = std::fs::read(&path).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&content).contains("hunter2"), "{path:?}");
    }
}

#[test]
fn a_line_that_the_terminal_would_cut_is_refused() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.converse("read -p '> ' a; echo ${#a}");
    assert_refused(&agent.enter(&"x".repeat(5000)), "would cut");
    assert_eq!(agent.output(&"x".repeat(1000)), "1000");
}

#[test]
fn several_lines_reach_a_line_editor_one_by_one() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.converse("sqlite3");
    let answer = agent.converse(".mode csv\nselect 6 * 7, 'a\tb' like 'a_b';\nselect 7 * 8;");
    assert!(answer.contains("42,1\n") && answer.ends_with("56\nsqlite> "), "{answer}");
    agent.enter(".quit");

    agent.converse("bash -c 'while read -ep \"> \" line; do echo \"[$line]\"; done'");
    let answer = agent.converse("one\ntwo");
    assert!(answer.contains("[one]\n") && answer.ends_with("[two]\n> "), "{answer}");
}

#[test]
fn an_indented_block_reaches_a_python_that_indents_by_itself() {
    let place = Place::new();
    let mut agent = place.agent();
    // As Python does from 3.13 on, it asks for pastes, and shows whether it got one.
    let repl = "import sys, tty; tty.setcbreak(0); print('\\x1b[?2004h>>> ', end='', flush=True)\n\
                print(repr(sys.stdin.read(27)))";
    place.write("project/repl.py", repl);
    agent.converse("python3 repl.py");
    let answer = agent.enter("if 1:\n    pass");
    assert!(answer.text.contains(r"'\x1b[200~if 1:\n    pass\x1b[201~\n'"), "{answer:?}");

    // The REPL would wait for more after several statements, unless the paste ends with a newline.
    agent.converse("python3 repl.py");
    let answer = agent.enter("x = 123\nx + 1");
    assert!(answer.text.contains(r"'\x1b[200~x = 123\nx + 1\n\x1b[201~\n'"), "{answer:?}");
}

/// A process that forbids tracing hides its system calls, as a setuid one does, from all who lack
/// root's powers.
#[test]
fn where_it_cannot_be_told_whether_a_program_reads_text_is_input_only_after_a_question() {
    let place = Place::new();
    let mut server = place.server(&[]);
    if cfg!(target_os = "linux") && rustix::process::geteuid().is_root() {
        let drop = "--bounding-set=-sys_ptrace,-dac_override,-dac_read_search";
        server = wrapped(&["setpriv", drop], &server);
    }
    let mut agent = Client::initialized(server);
    let hide = "import ctypes; getattr(ctypes.CDLL(None), 'prctl', max)(4, 0)";
    let program = "print('up'); input(); print(input('name: ') * 2)";
    place.write("project/hidden.py", format!("{hide}\n{program}"));
    place.write("project/sub/file", "");
    agent.launch("cd sub; python3 ../hidden.py");
    agent.await_text("up");
    assert_refused(&agent.call("execute_command", json!({"command": "stamp"})), "send_keys");

    agent.press(&["Enter"]);
    agent.await_text("name: ");
    assert_sent_to_python(&agent.enter("ab"), "abab");
    assert!(!place.is_marked());
    // The program's own directory is hidden too, and the shell's is the best guess.
    assert_eq!(place.records("input")[1]["cwd"], format!("{}/sub", place.project()));
}

#[test]
fn as_on_macos_the_command_after_a_dev_server_is_not_typed_into_it() {
    let place = Place::new();
    let mut server = place.server(&[]);
    server.env("FORGE_BASH_PORTABLE", "1");
    let mut agent = Client::initialized(server);
    place.write("project/package.json", r#"{"scripts": {"dev": "node dev.js"}}"#);
    // Dev servers listen for shortcuts: as lines, as single keys, or not at all.
    let record = "process.stdin.on('data', () => require('fs').writeFileSync('typed', ''))";
    for listen in [record, &format!("process.stdin.setRawMode(true); {record}"), ""] {
        let banner = r"console.log('  Local: http://localhost:5173/\n  press h + enter for help')";
        place.write("project/dev.js", format!("{listen}; {banner}; setInterval(() => {{}}, 1e3)"));
        agent.launch("npm run dev");
        agent.await_text("for help");
        for _ in 0..2 {
            let answer = agent.call("execute_command", json!({"command": "stamp"}));
            assert_refused(&answer, "Nothing was run");
        }
        assert!(!place.path("project/typed").exists() && !place.is_marked(), "{listen}");
        agent.signal("SIGTERM");
        agent.output("clear");
    }
}

fn wrapped(wrapper: &[&str], inner: &Command) -> Command {
    let mut outer = Command::new(wrapper[0]);
    outer.args(&wrapper[1..]).arg(inner.get_program()).args(inner.get_args());
    outer.env_clear().envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    outer.current_dir(inner.get_current_dir().unwrap());
    outer
}

#[test]
fn a_program_that_reads_and_asks_nothing_gets_no_command() {
    let place = Place::new();
    let mut agent = place.agent();
    let server = "import select; print('up')\nwhile select.select([0], [], []): input()";
    place.write("project/server.py", server);
    agent.launch("python3 server.py");
    agent.await_text("up");
    assert_refused(&agent.call("execute_command", json!({"command": "stamp"})), "send_keys");
    assert!(!place.is_marked());
}

#[test]
fn what_a_nested_shell_is_told_to_write_is_on_record() {
    let place = Place::new();
    let mut agent = place.agent();
    agent.converse("bash --norc");
    agent.converse("touch a\necho > b");
    agent.press(&["touch c", "Enter"]);
    let [a, b, c] = ["a", "b", "c"].map(|name| format!("{}/{name}", place.project()));
    let inputs = place.records("input");
    assert_eq!([&inputs[0]["writes"], &inputs[1]["writes"]], [&json!([a, b]), &json!([c])]);
    let listed = place.cli(&["audit", "--files"]).stdout;
    assert!(listed.contains(&format!("{b}  touch a\\necho > b\n")), "{listed}");
}

#[test]
fn audit_tells_apart_the_input_to_two_projects_terminals_of_one_name() {
    let place = Place::new();
    let other = place.write("other/file", "");
    let other = ["--directory", other.parent().unwrap().to_str().unwrap()];
    let (mut here, mut there) = (place.agent(), Client::initialized(place.server(&other)));
    place.program("ask", "exec python3 -c \"input('first: '); input('second: ')\"");
    here.converse("ask here");
    there.converse("ask there");
    here.converse("typed here");
    assert_eq!(here.signal("SIGINT").status(), "exit:130");

    let table = place.cli(&["audit"]).stdout;
    let texts = table.lines().skip(1).map(|row| row.rsplit("] ").next().unwrap());
    assert_eq!(Vec::from_iter(texts), ["ask here", "typed here", "SIGINT", "ask there"], "{table}");
    assert!(place.cli(&["audit", "--here"]).stdout.contains("SIGINT"));
    assert!(!place.cli(&["audit", "--here", other[0], other[1]]).stdout.contains("SIGINT"));
}
