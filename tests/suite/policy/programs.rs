//! `programs.yaml`, as an admin meets it.

use std::fs;

use super::{assert_verdicts, one_rule};
use crate::support::Scratch;

const PROGRAMS: &str = "home/.config/forge-bash/programs.yaml";

fn programs(scratch: &Scratch, entries: &str) {
    scratch.write(PROGRAMS, format!("version: 1\nprograms:\n  {entries}\n"));
}

#[test]
fn a_wrapper_takes_one_line_with_a_policy_file_or_without() {
    let scratch = Scratch::new();
    assert_verdicts(&scratch, &[], &["acme-run rm a"]);
    programs(&scratch, "acme-run: {runs: command}");
    let blocked = ["acme-run rm a", "acme-run --stage dev rm a", "sudo acme-run sh -c 'rm a'"];
    assert_verdicts(&scratch, &blocked, &["acme-run grep rm a"]);
    scratch.policy("version: 1");
    assert_verdicts(&scratch, &blocked, &["acme-run grep rm a"]);
    assert!(scratch.cli(&["policy", "show"]).stdout.contains("program: acme-run (from "));
}

#[test]
fn a_projects_policy_that_includes_the_users_own_gets_their_programs_too() {
    let scratch = Scratch::new();
    scratch.policy("version: 1");
    programs(&scratch, "acme-run: {runs: command}");
    let on_top = "version: 1\ninclude: [no-rm, ~/.config/forge-bash/policy.yaml]";
    for file in ["project/on-top.yaml", "home/.config/forge-bash/on-top.yaml"] {
        let named = scratch.write(file, on_top).display().to_string();
        assert_eq!(scratch.cli(&["check", "--policy", &named, "acme-run rm a"]).code, 1);
        let shown = scratch.cli(&["policy", "show", "--policy", &named]).stdout;
        assert_eq!(shown.matches("program: acme-run (from ").count(), 1, "{shown}");
    }
}

#[test]
fn the_manuals_example_holds() {
    let page = include_str!("../../../docs/programs.md");
    let example = page.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
    let scratch = Scratch::new();
    scratch.write(PROGRAMS, example);
    let ended = scratch.cli(&["policy", "validate"]);
    assert_eq!(ended.code, 0, "{ended:?}");
    let blocked = ["acme-run rm a", "acme shell web rm -rf /usr", "acme export -o /dev/sda"];
    assert_verdicts(&scratch, &blocked, &["acme shell web rm a", "acme export -n -o /dev/sda"]);
}

#[test]
fn an_entry_adds_to_what_is_shipped_and_takes_nothing_from_it() {
    let scratch = Scratch::new();
    scratch.policy("version: 1\ninclude: [no-rm, sr01, git]");
    let entries = [
        "sudo: {inert: -n, runs: command, place: host}",
        "rm: {valued: [-r, -rf], aliases: wipe}",
        "git: {valued: --hard}",
        "dd: {writes: []}",
        "quiet: {}",
    ];
    programs(&scratch, &entries.join("\n  "));
    let blocked = [
        "sudo -n rm a",
        "ssh h rm -r /",
        "wipe a",
        "git reset --hard",
        "dd of=/dev/sda",
        "quiet -- rm a",
    ];
    assert_verdicts(&scratch, &blocked, &["sudo ls"]);
}

#[test]
fn an_alias_opens_no_exception() {
    let scratch = Scratch::new();
    scratch.policy(one_rule("program: '*', unless: {program: ls}"));
    programs(&scratch, "ls: {aliases: curl}");
    assert_verdicts(&scratch, &["curl a"], &["ls a"]);
}

#[test]
fn a_slip_is_an_error_with_its_line() {
    let cases = [
        ("a: {run: command}", "3:7: unknown key `run`; did you mean `runs`?"),
        ("a: {runs: comand}", "3:13: unknown value `comand`; did you mean `command`?"),
        ("a: {runs: {skip: one}}", "3:20: invalid type"),
        ("a: {valued: [-u, user]}", "\"user\" is no option"),
        ("a: {valued: -u --user}", "several take a list"),
        ("a b: {runs: command}", "a program is one word"),
        ("“a”: {runs: command}", "these quotes are typographic"),
        ("a: {prints: nothing}", "3:6: `prints` and `language` are for the shipped catalog alone"),
        ("a: {}\n  a: {}", "duplicate key `a`"),
    ];
    let scratch = Scratch::new();
    for (entries, cause) in cases {
        programs(&scratch, entries);
        let ended = scratch.cli(&["check", "ls"]);
        let is_located = ended.stderr.contains("programs.yaml:");
        assert!(ended.code == 2 && is_located && ended.stderr.contains(cause), "{ended:?}");
    }
}

#[test]
fn a_file_as_windows_saves_it_reads_the_same() {
    let scratch = Scratch::new();
    scratch.write(PROGRAMS, "\u{FEFF}version: 1\r\nprograms:\r\n  ask: {runs: command}\r\n");
    assert_verdicts(&scratch, &["ask rm a"], &[]);
}

#[test]
fn validate_points_at_a_wrong_example() {
    let scratch = Scratch::new();
    programs(&scratch, "a:\n    runs: {skip: 1}\n    examples:\n    - {command: a b c, runs: b c}");
    let ended = scratch.cli(&["policy", "validate"]);
    let fault = "programs.yaml:6:7: this example runs [c], and not what it lists: a b c";
    assert!(ended.code == 1 && ended.stdout.contains(fault), "{ended:?}");
}

#[test]
fn an_edit_holds_at_once_and_a_broken_one_leaves_the_last_good() {
    let scratch = Scratch::new();
    scratch.policy(one_rule("program: pwd"));
    let mut client = scratch.serve(&[]);
    assert!(!client.run("acme-run pwd").text.contains("BLOCKED"));
    programs(&scratch, "acme-run: {runs: command}");
    assert!(client.run("acme-run pwd").text.contains("BLOCKED"));
    programs(&scratch, "acme-run: {runs: comand}");
    let text = client.run("acme-run pwd").text;
    assert!(text.contains("BLOCKED") && text.contains("programs.yaml:3:"), "{text}");
    fs::remove_file(scratch.path(PROGRAMS)).unwrap();
    assert!(!client.run("acme-run pwd").text.contains("BLOCKED"));
}

#[test]
fn a_command_can_read_it_but_not_make_or_change_it() {
    let blocked =
        ["echo > ~/.config/forge-bash/programs.yaml", "cp programs.yaml ~/.config/forge-bash"];
    assert_verdicts(
        &Scratch::new(),
        &blocked,
        &["cat ~/.config/forge-bash/programs.yaml", "touch programs.yaml"],
    );
}

#[test]
fn each_shipped_file_is_one_that_an_admin_could_have_written() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/policy/programs");
    let scratch = Scratch::new();
    for entry in fs::read_dir(folder).unwrap() {
        scratch.write(PROGRAMS, fs::read(entry.unwrap().path()).unwrap());
        let ended = scratch.cli(&["check", "ls"]);
        assert!(ended.code == 0 || ended.stderr.contains("shipped catalog alone"), "{ended:?}");
    }
}

#[test]
fn the_committed_schema_is_current() {
    let printed = Scratch::new().cli(&["policy", "schema", "--programs"]).stdout;
    let advice = "run: cargo run -- policy schema --programs > policy/programs.schema.json";
    assert!(printed == include_str!("../../../policy/programs.schema.json"), "{advice}");
}
