//! What `unless` excuses.

use super::{assert_verdicts, rule};
use crate::support::Scratch;

#[test]
fn a_path_in_unless_excuses_that_path_and_no_other() {
    rule(
        "writes: '/**', unless: {writes: ['{project}/**', /dev/null]}",
        &[
            "echo a >> ~/x",
            "echo a >> ~/x 2>/dev/null",
            "mv f ~/f",
            "mv ~/f f",
            "touch a ../b",
            "touch ../*",
        ],
        &["echo a >> x 2>/dev/null", "mv f g", "cp ~/f .", "touch a/* \"a/$b\""],
    );
}

#[test]
fn several_exceptions_excuse_their_paths_together() {
    rule(
        "writes: /srv/**, unless: [{writes: /srv/a/**}, {program: tee, writes: /srv/b/**}]",
        &["touch /srv/a/1 /srv/b/1", "tee /srv/a/1 /srv/c/1"],
        &["tee /srv/a/1 /srv/b/1", "touch /srv/a/1 /opt/1"],
    );
}

#[test]
fn a_rule_without_paths_holds_for_each_path_that_is_left() {
    rule(
        "program: a, unless: {paths: /srv/**}",
        &["a", "a /srv/1 /opt/1", "a /srv/1 $x", "a /s*/1", "a /srv/../1"],
        &["a -f /srv/1 /srv/2/*"],
    );
}

#[test]
fn a_path_that_is_not_known_is_not_excused() {
    rule(
        "writes: '/**', unless: {writes: [/dev/null, '/srv/*.log']}",
        &["a > $x", "a > \"$x\" 2>/dev/null", "a > $x/dev/null", "a > /srv/$x", "touch /srv/*"],
        &["a > /srv/$x.log", "touch /srv/*.log"],
    );
}

#[test]
fn a_copy_is_excused_where_it_lands() {
    rule(
        "writes: /srv/**, unless: {writes: [/srv/hosts, '/srv/out/*.txt']}",
        &["cp a.sh /srv/out/", "cp a.txt b.sh /srv/out", "cp a /srv/hosts/"],
        &["cp a /srv/hosts", "cp a.txt /srv/out/", "cp a.txt b.txt /srv/out"],
    );
}

#[test]
fn an_exception_for_removing_excuses_no_writing() {
    rule(
        "writes: /srv/**, unless: {removes: /srv/**}",
        &["mv /srv/a /srv/b", "rm /srv/a > /srv/log"],
        &["rm /srv/a", "mv /srv/a ."],
    );
}

#[test]
fn an_exception_for_reading_excuses_no_operand_that_is_changed() {
    rule(
        "paths: /srv/**, unless: {reads: /srv/a}",
        &["sed -i d /srv/a", "rm /srv/a < /srv/a", "cat /srv/a /srv/b"],
        &["sed d /srv/a", "cp /srv/a b"],
    );
}

#[test]
fn a_files_own_unless_holds_for_its_rules_alone() {
    let scratch = Scratch::new();
    let rules = "blocks: [{id: a, program: a, message: m}, {id: b, program: b, message: m}]";
    scratch.policy(format!("version: 1\ninclude: no-rm\nunless: {{shape: inert}}\n{rules}"));
    assert_verdicts(
        &scratch,
        &["a", "a -h host", "b --dry-run=none", "b -- --help", "rm --help"],
        &["a --help", "a -h", "b --dry-run"],
    );
    assert!(scratch.cli(&["policy", "show"]).stdout.contains("program: b\n  unless shape: inert"));

    scratch.policy(format!("version: 1\nunless: {{}}\n{rules}"));
    let ended = scratch.cli(&["policy", "validate"]);
    assert!(ended.code == 2 && ended.stderr.contains("would turn every rule off"), "{ended:?}");
}
