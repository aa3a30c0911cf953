//! Looks for commands that crash a check, or make it slow. None is run.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use forge_bash::{Context, Environment, Policy};

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../grammar-tests/all-packs.yaml");
    Policy::load(Some(Path::new(path))).unwrap()
});

libfuzzer_sys::fuzz_target!(|command: &str| {
    let environment: Environment = [("HOME", "/home/user")].into_iter().collect();
    let _ = POLICY.check(command, &Context::new(Path::new("/home/user/project"), &environment));
});
