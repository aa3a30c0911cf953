//! What `{project}` and `{temp}` stand for at each door.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{assert_verdicts, one_rule};
use crate::support::{Scratch, finish};

/// `project/` is a work tree with a folder `sub`, and nothing outside it may be written.
fn confined() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("project/.git/HEAD", "");
    scratch.write("project/sub/file", "");
    scratch.policy(one_rule("writes: '/**', unless: {writes: '{project}/**'}"));
    scratch
}

#[test]
fn a_servers_project_is_around_its_default_directory_and_no_cwd_moves_it() {
    let scratch = confined();
    let (sub, home) = (scratch.path("project/sub"), scratch.path("home"));
    let mut client = scratch.serve(&["--directory", sub.to_str().unwrap()]);
    client.run("touch ../made");
    client.call("forge-bash", json!({"command": "touch made", "cwd": home}));
    assert!(scratch.path("project/made").exists() && !home.join("made").exists());

    // From anywhere, replay judges each command in the project that it had.
    let replayed = finish(scratch.command(&["audit", "replay"]).current_dir(home), "");
    assert!(
        replayed.stderr.contains("of 2 commands") && replayed.stdout.is_empty(),
        "{replayed:?}"
    );
}

#[test]
fn a_verbs_project_is_around_the_working_directory_by_any_of_its_names() {
    let scratch = confined();
    let link = scratch.path("link");
    symlink(scratch.path("project"), &link).unwrap();
    let code = |args: &[&str]| {
        let mut check = scratch.command(&[&["check"], args].concat());
        finish(check.current_dir(link.join("sub")).env("PWD", link.join("sub")), "").code
    };
    assert_eq!(code(&["touch ../a"]), 0);
    assert_eq!(code(&[&format!("touch {}/a", link.display())]), 0);
    assert_eq!(code(&["touch ../../a"]), 1);
    assert_eq!(code(&["--cwd", "~", "touch a"]), 1);
}

#[test]
fn a_hooks_project_is_around_the_clients_directory() {
    let scratch = confined();
    let denies = |command: &str| {
        let call = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash",
            "tool_input": {"command": command}, "cwd": scratch.path("project/sub")});
        let mut hook = scratch.command(&["hook", "claude-code"]);
        finish(hook.current_dir(scratch.path("home")), call.to_string()).stdout.contains("BLOCKED")
    };
    assert!(!denies("touch ../a") && denies("touch ~/a"));
}

#[test]
fn temp_takes_in_tmpdir_but_not_a_project_or_a_home_that_lies_there() {
    let scratch = Scratch::new();
    scratch.policy("version: 1\ninclude: no-rm-outside-temp");
    assert_verdicts(&scratch, &["rm a", "rm ~/a", "rm ~/tmp/a"], &["rm /var/tmp/a"]);

    fs::create_dir(scratch.path("home/tmp")).unwrap();
    for (tmpdir, command, code) in
        [("home/tmp", "rm ~/tmp/a", 0), ("", "rm ../a", 0), ("", "rm a", 1), ("", "rm -r ../*", 1)]
    {
        let mut check = scratch.command(&["check", command]);
        assert_eq!(finish(check.env("TMPDIR", scratch.path(tmpdir)), "").code, code, "{command}");
    }
    assert!(!scratch.cli(&["policy", "validate"]).stdout.contains("no-rm is off"));
}
