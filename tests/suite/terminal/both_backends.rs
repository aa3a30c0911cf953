//! One suite of cases, for the one-shot tool and the terminal alike.

use serde_json::json;

use super::{Place, Terminal, assert_refused};
use crate::support::{Answer, Client};

/// A command, its output and its exit code.
const CASES: &[(&str, &str, i32)] = &[
    ("echo hi", "hi", 0),
    ("true", "", 0),
    ("printf 'no newline'", "no newline", 0),
    ("printf '\\n\\na\\n\\n'", "\n\na\n", 0),
    ("printf 'a  \\n  b\\n'", "a  \n  b", 0),
    ("(exit 42)", "", 42),
    ("echo a; false", "a", 1),
    ("false || echo b && echo c", "b\nc", 0),
    ("printf 'b\\na\\n' | sort | head -1", "a", 0),
    ("yes | head -1", "y", 0),
    ("echo 'a\tb'", "a\tb", 0),
    ("cat <<'E'\n\t$x `y` !!\nE", "\t$x `y` !!", 0),
    ("cat <<-E\n\t$((6 * 7))\n\tE\necho after", "42\nafter", 0),
    ("echo \"wow!\" a!b !! !$", "wow! a!b !! !$", 0),
    ("! true", "", 1),
    ("find . -maxdepth 0 -exec echo found {} \\;", "found .", 0),
    ("echo a;", "a", 0),
    ("echo a \\\n  b", "a b", 0),
    ("echo a # comment", "a", 0),
    ("# only a comment", "", 0),
    ("echo 'é 日本語 🦀'", "é 日本語 🦀", 0),
    ("f() {\n  echo \"$1\"\n}\nfor i in 1 2; do\n  f $i\ndone\n", "1\n2", 0),
    ("shopt -s extglob\ncase ab in @(ab|c)) echo yes ;; esac", "yes", 0),
    ("echo '#{pane_id} %s ~ \\'", "#{pane_id} %s ~ \\", 0),
    ("printf '\\033[31mred\\033[0m\\n'", "red", 0),
    ("printf '1%%\\r50%%\\rdone\\n'", "done", 0),
    ("printf 'a: 1\\nb: 1\\n\\033[2Aa: 2\\nb: 2\\n'", "a: 2\nb: 2", 0),
    ("printf 'old\\n\\n\\n\\n\\033[1;1H\\033[0Jnew\\n'", "old\nnew", 0),
    ("echo $AI_AGENT; forge-bash --version | cut -d' ' -f1", "forge-bash\nforge-bash", 0),
    ("printf '\\033]133;D;7\\007\\033]7770;0;end;7\\007a\\n'", "a", 0),
    ("printf %s '\x03\x15\x1b[201~\r\x7f' | od -An -tx1 | tr -d ' '", "03151b5b3230317e0d7f", 0),
    ("printf 'caf\\351\\n'", r"caf\xE9", 0),
];

fn on_both(check: impl Fn(&Place, &mut dyn FnMut(&str) -> Answer)) {
    for tool in ["forge-bash", "execute_command"] {
        let place = Place::new();
        let mut agent: Client = place.agent();
        check(&place, &mut |command| match tool {
            "forge-bash" => agent.run(command),
            _ => agent.enter(command),
        });
    }
}

#[test]
fn commands_give_the_same_output_and_exit_code() {
    on_both(|_, run| {
        for (command, output, exit) in CASES {
            let answer = run(command);
            let expected = (*output, &*format!("exit:{exit}"));
            let is_note = |line: &&str| line.starts_with("[escape") || line.starts_with("[bytes");
            let lines: Vec<_> = answer.body().split('\n').filter(|it| !is_note(it)).collect();
            assert_eq!((&*lines.join("\n"), answer.status()), expected, "{command:?}");
        }
    });
}

#[test]
fn a_failure_shows_its_message_and_a_signal_its_name() {
    on_both(|_, run| {
        let missing = run("no-such-program");
        assert!(missing.body().contains("no-such-program"), "{missing:?}");
        assert_eq!(missing.status(), "exit:127");
        for (signal, status) in [("TERM", "exit:143"), ("SEGV", "exit:139"), ("KILL", "exit:137")] {
            let killed = run(&format!("ulimit -c 0; sh -c 'kill -{signal} $$'"));
            assert!(killed.body().ends_with(&format!("[killed by SIG{signal}]")), "{killed:?}");
            assert_eq!(killed.status(), status);
        }
        assert_eq!(run("(exit 137)").body(), "");
        let timed_out = run("mkfifo silent; read -t 0.01 <>silent");
        assert_eq!((timed_out.body(), timed_out.status()), ("", "exit:142"));
    });
}

#[test]
fn a_failure_that_a_pipe_hides_is_named_and_the_exit_code_stays_that_of_bash() {
    let hidden = "[pipeline: `fail -q` exited 2; the exit code below is that of `tail -1`]";
    let cases = [
        ("fail -q | tail -1", hidden, 0),
        ("cd . && fail -q 2>&1 | cat | tail -1 # why", hidden, 0),
        ("cat <<E >/dev/null\ntext\nE\nfail -q | tail -1\n", hidden, 0),
        ("(set -o pipefail); fail -q | tail -1; true", "", 0),
        ("yes | head -0", "", 0),
        ("grep none /dev/null | tail -1", "", 0),
        ("env -u NAME grep none /dev/null | tail -1", "", 0),
        ("echo a > a; diff a /dev/null | head -0", "", 0),
        ("true | fail", "", 2),
    ];
    on_both(|place, run| {
        place.program("fail", "exit 2");
        for (command, note, exit) in cases {
            let answer = run(command);
            let notes = answer.body().lines().filter(|line| line.starts_with("[pipeline"));
            assert_eq!(notes.collect::<String>(), note, "{command:?}");
            assert_eq!(answer.status(), format!("exit:{exit}"), "{command:?}");
        }
    });
}

#[test]
fn long_output_of_a_failure_that_a_pipe_hides_is_searched_for_errors() {
    on_both(|place, run| {
        place.program("tests", "seq 1000; echo 'error: the cause'; seq 1000; exit 1");
        let answer = run("tests | cat");
        assert!(answer.text.contains("\nerror: the cause\n") && answer.status() == "exit:0");
    });
}

#[test]
fn a_command_of_200_kb_arrives_whole() {
    on_both(|place, run| {
        let text = format!("{}\n{}", "long\tline é ".repeat(8000), "short line!\n".repeat(9000));
        assert_eq!(run(&format!("cat > copy <<'E'\n{text}E")).status(), "exit:0");
        assert!(std::fs::read_to_string(place.path("project/copy")).unwrap() == text);
    });
}

#[test]
fn long_output_is_cut_and_spilled_byte_for_byte() {
    on_both(|_, run| {
        let answer = run("seq 1 100000");
        assert!(answer.text.starts_with("1\n2\n") && answer.body().ends_with("\n100000"));
        assert!(answer.text.contains("--- output truncated (100000 lines, 575.1 KB) ---"));
        let all: String = (1..=100_000).map(|number| format!("{number}\n")).collect();
        assert!(std::fs::read_to_string(answer.spills()[0]).unwrap() == all);
    });
}

#[test]
fn binary_output_is_not_shown() {
    on_both(|_, run| {
        let answer = run("printf 'a\\0b\\r\\n'");
        assert!(answer.text.starts_with("[binary output: 5 B]"), "{answer:?}");
        assert_eq!(std::fs::read(answer.spills()[0]).unwrap(), b"a\0b\r\n");
    });
}

#[test]
fn bad_commands_get_an_error_that_names_the_cause() {
    on_both(|_, run| {
        assert_refused(&run(" \n"), "empty");
        assert_refused(&run("echo a\0b"), "NUL");
        assert_eq!(run("echo next").body(), "next");
    });
}

#[test]
fn a_blocked_command_runs_in_no_part_and_is_recorded() {
    on_both(|place, run| {
        assert_refused(&run("stamp first; echo $(mark x)"), "BLOCKED by rule no-mark");
        assert!(!place.is_marked() && place.records("start").is_empty());
        assert_eq!(place.records("block")[0]["rule"], "no-mark");
        assert_eq!(run("echo mark").body(), "mark");
    });
}

#[test]
fn a_command_has_one_start_record_and_one_finish_record() {
    on_both(|place, run| {
        run("(exit 3)");
        let (starts, finishes) = (place.records("start"), place.records("finish"));
        let ([start], [finish]) = (&starts[..], &finishes[..]) else { panic!("{finishes:?}") };
        assert_eq!((&start["cwd"], &start["client"]), (&json!(place.project()), &json!("suite")));
        assert_eq!((&finish["id"], &finish["tool"]), (&start["id"], &start["tool"]));
        assert_eq!((&finish["command"], &finish["exit"]), (&json!("(exit 3)"), &json!(3)));
    });
}
