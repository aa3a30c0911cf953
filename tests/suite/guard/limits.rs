//! Large and hostile commands get a verdict or a clear refusal, and a limit lets nothing through.

use std::process::Command;

use serde_json::json;

use super::{MARK_POLICY, answers};
use crate::support::{BINARY, Scratch, finish};

fn judged(commands: &[String]) -> Vec<(String, String)> {
    let scratch = Scratch::new();
    scratch.policy(MARK_POLICY);
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    answers(&scratch, commands)
        .iter()
        .map(|answer| (text(&answer["verdict"]), text(&answer["message"])))
        .collect()
}

#[test]
fn large_ordinary_commands_pass_and_a_mark_at_their_end_is_found() {
    let line = |n| {
        format!(
            "if [ -f f{n} ]; then x{n}=$(grep -c a f{n} | sort); cd d{n} && make >log && cd ..; fi\n"
        )
    };
    let ordinary = [
        format!("cat > f <<'E'\n{}E\n", "some text; mark x\n".repeat(60_000)),
        format!("cat > f <<E\n{}\nE\n", "$x".repeat(8000)),
        (0..5000).map(line).collect(),
        format!("{}a\n", "a && ".repeat(100_000)),
        format!("{}a\n", "a | ".repeat(999)),
        format!("echo {}a{}\n", "$(".repeat(190), ")".repeat(190)),
        format!("{}a{}\n", "if a; then ".repeat(190), "; fi".repeat(190)),
        format!("echo {}\n", "{a,b}".repeat(40)),
        format!("a=x; {}echo $a\n", "a=$a$a; ".repeat(60)),
        format!("{}cc $f\n", (0..100).map(|n| format!("a && f=\"$f -{n}\"\n")).collect::<String>()),
        "for a in {1..100}; do for b in {1..100}; do for c in {1..100000}; do touch $a$b$c; done; done; done\n".into(),
        format!("while read p; do $p; done <<E\n{}E\n", (0..1000).map(|n| format!("p{n}\n")).collect::<String>()),
        "echo {\u{E0041}\n".into(),
    ];
    for (index, (verdict, message)) in judged(&ordinary).iter().enumerate() {
        assert_eq!(verdict, "allow", "{index}: {message}");
    }
    for (index, (verdict, message)) in
        judged(&ordinary.map(|command| command + "mark")).iter().enumerate()
    {
        assert_eq!(verdict, "block", "{index}: {message}");
    }
}

#[test]
fn a_refusal_names_the_limit() {
    let cases = [
        ("a".repeat((4 << 20) + 1), "4 MiB"),
        ("a\0b".into(), "NUL"),
        ("a|".repeat(8000), "1,000 stages"),
        ("a=($(".repeat(8000), "200 levels"),
        ("${a#".repeat(8000), "200 levels"),
        ("{ ".repeat(8000), "200 levels"),
        (format!("{}a", "sudo ".repeat(300)), "200 levels"),
        ("x='eval \"$x\"'; eval \"$x\"".into(), "200 levels"),
        ((0..60).map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n + 1)).collect(), "limit of work"),
        (format!("{}a{}", "$((".repeat(60), ") )".repeat(60)), "limit of work"),
    ];
    let commands: Vec<String> = cases.iter().map(|(command, _)| command.clone()).collect();
    for ((verdict, message), (_, limit)) in judged(&commands).iter().zip(&cases) {
        assert!(verdict == "error" && message.contains(limit), "{limit}: {verdict} {message}");
    }
}

#[test]
fn what_is_too_much_to_work_out_never_hides_a_mark() {
    let many: String = (0..300).map(|n| format!("a && x=p{n}; ")).collect();
    let commands = [
        format!("{{mark,x}}{}", "{,}".repeat(40)),
        format!("a='mark '; {}$a", "a=$a$a; ".repeat(60)),
        format!("a='mark;'; {}sh -c \"$a\"", "a=$a$a; ".repeat(60)),
        format!("x=mark; {many}$x"),
        format!("while read p; do $p; done <<E\n{}mark\nE", "a\n".repeat(1000)),
        format!("x=mark; {many}sudo $x"),
        format!("{}mark{}", "( ".repeat(300), " )".repeat(300)),
        format!("{}mark", "a | ".repeat(2000)),
    ];
    for (index, (verdict, _)) in judged(&commands).iter().enumerate() {
        assert_ne!(verdict, "allow", "{index}");
    }
}

/// Each of these has the check copy one value many times over, which takes a gigabyte or more if the
/// copies aren't charged.
#[test]
fn the_limit_of_work_comes_before_memory_runs_out() {
    let (path, large) = ("a".repeat(4000), "a".repeat(1 << 20));
    let appends: String = (0..7).map(|n| format!("t && a+=({n}); ")).collect();
    let names: Vec<String> = (0..8).map(|n| format!("-name {n:0250}")).collect();
    let commands = [
        format!("{appends}x={large}; export \"${{a[@]}}\" {}", "b=$x ".repeat(20)),
        format!("cd /{path}; {}", "pushd .; ".repeat(20_000)),
        format!("HOME=/{path}; a {}", "<~ ".repeat(200_000)),
        format!("t && x={large}; case $x in {}esac", "a) ;; ".repeat(2000)),
        format!("find . '(' {} ')' {}", names.join(" -o "), "-ls ".repeat(300_000)),
    ];
    let scratch = Scratch::new();
    for (index, command) in commands.iter().enumerate() {
        let mut check = Command::new("bash");
        check.args(["-c", r#"ulimit -d 400000; exec "$0" check --jsonl"#, BINARY]);
        check.env_clear().env("HOME", scratch.path("home")).current_dir(scratch.path("project"));
        let ended = finish(&mut check, json!({ "command": command }).to_string());
        assert!(ended.stdout.contains("limit of work"), "{index}: {ended:?}");
    }
}
