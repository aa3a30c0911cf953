//! A log that the first release wrote.

use super::{audit, json_lines, rows};
use crate::support::Scratch;

const LOG: &str = include_str!("released/audit.jsonl");

#[test]
fn it_reads_whole_in_every_view() {
    let scratch = Scratch::new();
    scratch.write(scratch.log(), LOG);
    assert_eq!(audit(&scratch, &["--json"]), LOG);
    // As that release's own reader gave them.
    let stats = json_lines(include_str!("released/stats.json"));
    assert_eq!(json_lines(&audit(&scratch, &["--stats", "--json"])), stats);
    assert_eq!(
        rows(&audit(&scratch, &[])),
        [
            ("exit 0", "echo hello > a.txt"),
            ("exit 3", "exit 3"),
            ("blocked no-rm", "rm a.txt"),
            ("exit 130", "[api] cat"),
            ("input", "[api] typed"),
            ("signal", "[api] SIGINT"),
        ]
    );
    let replayed = scratch.cli(&["audit", "replay"]);
    assert!(
        replayed.stderr.contains("of 4 commands") && replayed.stdout.is_empty(),
        "{replayed:?}"
    );
    let files = scratch.cli(&["audit", "--files"]);
    assert!(
        files.stdout.is_empty() && files.stderr.contains("no paths or not all: 3"),
        "{files:?}"
    );
}
