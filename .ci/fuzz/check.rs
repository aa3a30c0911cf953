//! Looks for commands that crash a check, make it slow, or get a wrong verdict. None is run.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use forge_bash::{Context, Environment, Policy, Verdict};

static ALL_PACKS: LazyLock<Policy> = LazyLock::new(|| load("all-packs.yaml"));

/// Blocks `mark`, and nothing else.
static NO_MARK: LazyLock<Policy> = LazyLock::new(|| load("mark.yaml"));

fn load(name: &str) -> Policy {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../grammar-tests");
    Policy::load(Some(&Path::new(folder).join(name))).unwrap()
}

libfuzzer_sys::fuzz_target!(|command: &str| {
    let environment: Environment = [("HOME", "/home/user")].into_iter().collect();
    let context = Context::new(Path::new("/home/user/project"), &environment);

    let verdict = || format!("{:?}", ALL_PACKS.check(command, &context));
    assert_eq!(verdict(), verdict(), "two checks of one command differ");

    // Bash runs the first line before it reads the next, whatever that holds.
    let after_mark = NO_MARK.check(&format!("mark\n{command}"), &context);
    assert!(!matches!(after_mark, Verdict::Allow), "a later line hides a blocked command");

    // The same text is data in a heredoc whose delimiter is quoted, so only a limit may refuse it.
    if !command.contains("END") {
        let as_data = NO_MARK.check(&format!("cat <<'END'\nmark\n{command}\nEND\n"), &context);
        assert!(!matches!(as_data, Verdict::Block(_)), "data is taken for a command");
    }
});
