//! The guard alone, in this process.

use std::path::Path;
use std::time::Duration;

use forge_bash::{Context, Environment, Policy};

use crate::bench::{Bench, median, timed};
use crate::peers::Peers;

/// What is checked where no corpus is given.
const SAMPLE: &[&str] = &[
    "ls -la src",
    "grep -rn 'def parse' src | head -20",
    "cd app && python -m pytest tests/test_parse.py -x 2>&1 | tail -30",
    "sed -n '120,180p' src/parse.py",
    "cat > try.py <<'EOF'\nimport parse\nprint(parse.parse('a'))\nEOF\npython try.py",
    "for f in src/*.py; do wc -l \"$f\"; done",
    "rm try.py",
];

pub fn policy(bench: &Bench, yaml: &str) -> Policy {
    Policy::load(Some(&bench.write("policy.yaml", yaml))).unwrap()
}

/// The time that `policy` takes for each of `commands`.
pub fn times(bench: &Bench, policy: &Policy, commands: &[String]) -> Vec<Duration> {
    let environment: Environment = [("HOME", bench.path("home"))].into_iter().collect();
    let cwd = bench.path("project");
    let context = Context::new(&cwd, &environment);
    let check = |command: &str| {
        assert!(!matches!(policy.check(command, &context), forge_bash::Verdict::Error(_)))
    };
    commands.iter().map(|command| timed(|| check(command))).collect()
}

pub fn in_process(bench: &Bench, corpus: Option<&Path>, peers: Option<&Peers>) {
    let sample =
        || SAMPLE.iter().map(|command| format!("{}\n", serde_json::json!({"command": command})));
    let lines = corpus.map_or_else(
        || sample().collect::<String>().repeat(300),
        |path| std::fs::read_to_string(path).unwrap(),
    );
    let command = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["command"].as_str().unwrap().into()
    };
    let commands: Vec<String> = lines.lines().map(command).collect();
    let rules =
        (0..1000).map(|n| format!("  - {{id: r{n}, program: tool{n}, flags: -f, message: No.}}\n"));
    let policies = [
        ("the default policy", "version: 1".into()),
        (
            "with 1,000 rules for other programs",
            format!("version: 1\nblocks:\n{}", rules.collect::<String>()),
        ),
        (
            "with every pack",
            "version: 1\ninclude: [no-rm, sr01, self-protect, git, no-delete, infra, system, \
             secrets, stay-in-project]"
                .into(),
        ),
    ];
    let mut medians = Vec::from(
        policies.map(|(name, yaml)| (name, median(times(bench, &policy(bench, &yaml), &commands)))),
    );
    medians.extend(peers.map(|peers| {
        ("cc-safety-net", peers.median_check(bench, &bench.write("corpus.jsonl", &lines)))
    }));
    println!("\nA check in process (median of {} commands)", commands.len());
    for (name, time) in &medians {
        println!("  {name:<44}{time:>10.2?}{:>9.2} ×", time.div_duration_f64(medians[0].1));
    }
}
