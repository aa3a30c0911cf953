//! A policy that is wrong says where and why, and is never taken for a looser one.

use crate::support::Scratch;

fn error(yaml: impl AsRef<[u8]>) -> String {
    let scratch = Scratch::new();
    let path = scratch.policy(yaml);
    let ended = scratch.cli(&["policy", "validate"]);
    assert_eq!(ended.code, 2, "{ended:?}");
    ended.stderr.replace(&format!("forge-bash: {}:", path.display()), "")
}

#[test]
fn an_error_shows_its_line_and_column() {
    let expected =
        "4:5: unknown key `progam`; did you mean `program`?\n 4 |     progam: git\n   |     ^\n";
    assert_eq!(error("version: 1\nblocks:\n  - id: a\n    progam: git\n"), expected);
}

#[test]
fn each_fault_in_a_file_is_named_at_its_place() {
    let cases = [
        ("", "1:1: the file is empty"),
        ("# nothing\n---\n", "1:1: the file is empty"),
        ("include: []", "1:1: `version` is missing"),
        ("version: 1\n---\nblocks: []", "2:1: `---` starts a second document"),
        ("version: 1\ninclude: git, sr01", "2:10: several values take a list"),
        ("```yaml\nversion: 1\n```", "1:1: this is a Markdown fence"),
        ("version:\u{a0}1\ninclude: git", "1:9: this is a no-break space"),
        ("version: 1\n\"\\e[2J\": a", "2:1: unknown key `\\x1b[2J`"),
        ("version: 2", "1:10: unknown version `2`"),
        ("version: 1\nblock: []", "2:1: unknown key `block`; did you mean `blocks`?"),
        ("version: 1\nask: [rm]", "2:1: there is no `ask`: a policy only blocks"),
        ("version: 1\nblocks: []\nblocks: []", "3:1: duplicate key `blocks`"),
        ("version: 1\ninclude: [sr01, norm]", "2:17: unknown pack `norm`; did you mean `no-rm`?"),
        ("version: 1\ninclude: missing.yaml", "2:10: cannot read "),
        ("version: 1\ninclude: policy.yaml", "2:10: include cycle: "),
        ("version: 1\ninclude:\n", "2:9: this key has no value"),
        ("version: 1\nblocks:\n\t- id: a", "3:1: this line is indented with tabs"),
        (
            "version: 1\nblocks:\n  - {id: no-rm, message: a, program: b}",
            "3:10: duplicate id `no-rm`: it is first used at pack no-rm",
        ),
        ("version: 1\naudit: {rotate_mb: 0}", "2:20: `rotate_mb` must be a number above 0"),
        (
            "version: 1\naudit: {redact: [secret]}",
            "2:18: unknown set `secret`; did you mean `secrets`?",
        ),
        ("version: 1\naudit: {redact: '('}", "2:17: bad regex: unclosed group"),
    ];
    for (yaml, start) in cases {
        assert!(error(yaml).starts_with(start), "{yaml:?}: {}", error(yaml));
    }
}

#[test]
fn each_fault_in_a_rule_is_named_at_its_place() {
    let cases = [
        ("scope: local", "3:5: the rule `a` has no matcher"),
        ("confirm: true", "5:5: there is no `confirm`"),
        ("program: a\n    program: b", "6:5: duplicate key `program`"),
        ("program: [a, 'b[']", "5:18: bad glob: a `[` is never closed"),
        ("program: []", "5:14: `program` is an empty list"),
        ("program: ''", "5:14: this value is empty"),
        ("program:", "5:13: this key has no value"),
        ("program: /bin/a", "5:14: a program is matched by its base name"),
        ("program: git push", "5:14: a program is one word"),
        ("program: a, b", "5:14: several values take a list"),
        ("program: “a”", "5:14: these are typographic quotes"),
        ("subcommand: push -f", "5:17: `-f` is a flag"),
        ("program: ^a$", "5:14: this is a glob and no regex"),
        ("program: a\n    subcommand: a b", "6:17: a subcommand starts after"),
        ("args: \"\\ba\"", "5:11: in double quotes, YAML reads \\b as a backspace"),
        ("program: a\n    unless: {program: [a, b]}", "6:13: `unless` has no matcher of its own"),
        ("program: a\n    instead: b {operand}", "6:14: unknown placeholder `{operand}`"),
        ("program: a\n    replace: '{slef} b'", "6:14: unknown placeholder `{slef}`"),
        ("program: a\n    replace: b {operands}", "6:14: the arguments follow `replace`"),
        ("program: a\n    replace: b && c", "6:14: `replace` must be one program"),
        ("writes: /a\n    replace: b", "6:14: `replace` takes the place of a program"),
        ("instead: a: b", "5:15: unexpected `:`"),
        ("program: git.", "5:14: a name has no full-width letters and no final period"),
        ("flags: force", "5:12: `force` is no flag"),
        ("flags: –force", "5:12: `–force` is no flag"),
        ("flags: -f --force", "5:12: a flag is one name"),
        ("args: [a, '*']", "5:15: bad regex: "),
        ("paths: $HOME/a", "5:12: a path takes no variable"),
        ("paths: ~", "5:12: this key has no value"),
        ("paths: *.pem", "5:13: "),
        (
            "writes: '{policy_file}'",
            "5:13: unknown placeholder `{policy_file}`; did you mean `{policy_files}`?",
        ),
        ("writes: {project}/**", "5:22: a value with { or [ in it needs quotes"),
        ("writes: [/dev/{null,zero}]", "5:19: a value with { or [ in it needs quotes"),
        ("program: [cd, [, ls]", "5:20: a value with { or [ in it needs quotes"),
        ("writes: '{{project},{temp}}/**'", "5:13: a placeholder stands only at the start"),
        ("args: '\\p{Greak}'", "5:11: bad regex: "),
        ("shape: forkbomb", "5:12: unknown value `forkbomb`; did you mean `fork-bomb`?"),
        ("program: a\n    unless: {}", "6:13: `unless` has no matcher"),
        ("program: a\n    unless: {flag: -n}", "6:14: unknown key `flag`; did you mean `flags`?"),
        ("program: a\n    unless: {flags: n}", "6:21: `n` is no flag"),
    ];
    for (lines, start) in cases {
        let message =
            error(format!("version: 1\nblocks:\n  - id: a\n    message: b\n    {lines}\n"));
        assert!(message.starts_with(start), "{lines:?}: {message}");
    }
}

#[test]
fn a_policy_too_large_is_refused_also_where_aliases_make_it_so() {
    let levels = (1..30).map(|n| format!("  - &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    let nested = format!("version: 1\nblocks:\n  - &a0 [x]\n{}", levels.collect::<String>());
    let wide = format!("version: 1\ninclude: [&a {}{}]", "x".repeat(1 << 20), ", *a".repeat(5000));
    for yaml in [nested, wide, format!("version: 1\n#{}", "x".repeat(4 << 20))] {
        assert!(error(&yaml).contains("limit of 4 MiB"), "{}", error(&yaml));
    }
}

#[test]
fn text_in_another_encoding_is_named() {
    assert!(error(b"version: 1\n# caf\xe9\n").starts_with("2:6: this is not UTF-8"));
}

#[test]
fn a_fault_in_an_included_file_names_that_file() {
    let scratch = Scratch::new();
    scratch.policy("version: 1\ninclude: a.yaml");
    scratch.write("home/.config/forge-bash/a.yaml", "version: 1\ninclude: [sr01, ./policy.yaml]");
    let message = scratch.cli(&["check", "ls"]).stderr;
    assert!(
        message.contains("a.yaml:2:17: include cycle: ") && message.contains("a.yaml → "),
        "{message}"
    );
}
