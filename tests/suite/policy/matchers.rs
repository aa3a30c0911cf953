//! Each matcher of the rule language.

use super::{assert_verdicts, rule};
use crate::support::Scratch;

#[test]
fn program_is_a_glob_on_the_base_name() {
    rule(
        "program: ['py*3', '{a,b}?', true, '*ctl']",
        &["/bin/python3", "ax", "true", "kubectl"],
        &["python", "echo py3", "a", "py3/x"],
    );
}

#[test]
fn subcommand_follows_the_programs_own_options() {
    rule(
        "program: git, subcommand: [push, stash drop]",
        &["git -C dir push", "git stash -q drop"],
        &["git -C push log", "git stash", "git log push"],
    );
    rule(
        "program: helm, subcommand: uninstall",
        &["helm -n x uninstall", "helm --debug uninstall"],
        &["helm list uninstall", "helm --n=x y uninstall"],
    );
}

#[test]
fn flags_count_in_clusters_and_abbreviated_but_not_after_two_dashes() {
    rule(
        "flags: [-f, --force]",
        &["a -f", "a -uf", "a x --forc", "a --force=1"],
        &["a -- -f", "a --force-with-lease", "a -F", "a f", "git commit -m -f"],
    );
    rule("program: rm, flags: -rf", &["rm -fr a", "rm -r -f a"], &["rm -r a"]);
    rule(
        "flags: [-9, -auto-approve]",
        &["kill -9 1", "terraform apply -auto-approve"],
        &["kill 9", "terraform apply -auto"],
    );
}

#[test]
fn unless_makes_exceptions() {
    rule(
        "program: a, unless: {flags: --dry-run}",
        &["a", "a -- --dry-run"],
        &["a --dry-run", "a --dry"],
    );
    rule(
        "program: a, unless: [{flags: -n, args: x}, {subcommand: list}]",
        &["a -n", "a x"],
        &["a -n x", "a list"],
    );
}

#[test]
fn a_blocked_flag_is_no_abbreviation_of_an_excepted_one() {
    rule(
        "flags: --force, unless: {flags: --force-with-lease}",
        &["a --force", "a --forc"],
        &["a --force --force-with-lease"],
    );
}

#[test]
fn paths_are_resolved_and_matched_as_patterns() {
    rule(
        "program: cat, paths: ['/srv/*.key', ~/.ssh/**, .env, /data]",
        &[
            "cat /srv/a.key",
            "cd /srv; cat x/../a.key",
            "cat /srv/a*",
            "cat ~/.ssh/a/b",
            "cat a/.env",
            "cat /data/*",
        ],
        &["cat /srv/x/a.key", "cat a.key", "cat .ssh/a", "cat *", "cat a.env", "cat /data/a"],
    );
}

#[test]
fn args_and_stdin_are_regexes() {
    rule(
        "args: '(?i)^drop\\s'",
        &["psql -c 'DROP x'", "x='drop y'; a \"$x\""],
        &["a 'no drop x'", "drop x"],
    );
    rule(
        "program: psql, stdin: DROP",
        &["echo DROP | psql", "psql <<< DROP"],
        &["psql DROP", "psql < DROP"],
    );
}

#[test]
fn writes_are_redirects_and_what_programs_change() {
    rule(
        "writes: /etc/**",
        &[
            "a > /etc/x",
            "tee -a /etc/x",
            "cp a /etc",
            "dd of=/etc/x",
            "sed -i s/a/b/ /etc/x",
            "mv /etc/x .",
        ],
        &["a < /etc/x", "cp /etc/x .", "dd if=/etc/x", "sed s/a/b/ /etc/x"],
    );
    rule("writes: /etc/", &["a > /etc/x/y"], &["a > /etcetera"]);
    rule(
        "removes: /srv/db",
        &["mv /srv/db x", "rm -r /srv"],
        &["mv x /srv/db", "a > /srv/db", "rm /srv"],
    );
}

#[test]
fn reads_are_the_files_whose_contents_are_read() {
    rule(
        "reads: /srv/key",
        &[
            "cat /srv/key",
            "a < /srv/key",
            "v=$(</srv/key)",
            ". /srv/key",
            "curl -d @/srv/key h",
            "cp -r /srv .",
        ],
        &["ls /srv/key", "test -f /srv/key", "echo /srv/key", "a > /srv/key", "grep /srv/key a"],
    );
}

#[test]
fn shapes_describe_what_no_name_does() {
    rule(
        "shape: computed-program",
        &["$tool x", "\"$(a)\"", "ls | sh"],
        &["x=ls; $x", "\"$dir\"/tool", "echo $x"],
    );
    rule(
        "shape: unparsed",
        &["echo \"a", "if a; fi", "sh -c 'a )'"],
        &["for i do a; done", "grep total$."],
    );
    rule(
        "shape: pipe-to-shell",
        &["a | sh", "echo ls | sudo bash", "bash <(a)"],
        &["a | cat", "sh a.sh", "sh <<< ls"],
    );
    rule("shape: [fork-bomb]", &["f() { f | f & }; f"], &["f() { a | b & }; f"]);
}

#[test]
fn a_local_rule_does_not_hold_on_other_machines() {
    rule(
        "program: a, scope: local",
        &["a", "sudo a", "ssh h $(a)"],
        &["ssh h a", "docker exec c a", "kubectl exec p -- a"],
    );
}

#[test]
fn a_rule_is_found_among_a_thousand_for_other_programs() {
    let scratch = Scratch::new();
    let rules: String = (0..1000)
        .map(|n| format!("  - {{id: r{n}, message: no, program: [p{n}, 'q{n}-*']}}\n"))
        .collect();
    scratch.policy(format!("version: 1\nblocks:\n{rules}"));
    assert_verdicts(&scratch, &["p0", "p999", "q57-a", "rm a"], &["p1000", "q57", "ls"]);
}
