//! Where a command runs, and what the reply says of arguments that were not taken as given.

use serde_json::json;

use crate::support::{Client, Scratch};

#[test]
fn workdir_is_taken_for_cwd_unless_both_are_given() {
    let scratch = Scratch::new();
    let home = scratch.path("home").display().to_string();
    let mut client = scratch.serve(&[]);
    let alone = client.call("forge-bash", json!({"command": "pwd", "workdir": home, "cwd": null}));
    assert_eq!(alone.body(), home);
    let both = client.call("forge-bash", json!({"command": "pwd", "workdir": "/", "cwd": home}));
    assert!(both.text.starts_with(&format!("{home}\n[ignored: `workdir`; ")), "{both:?}");
}

#[test]
fn an_ignored_argument_and_a_capped_value_are_named() {
    let scratch = Scratch::new();
    let mut client = scratch.serve(&[]);
    let arguments =
        json!({"command": "echo hi", "timeout": 5, "a\nb": 1, "unset": null, "timeout_s": 1e300});
    let expected = "hi\n\
        [ignored: `timeout`, `a\\nb`; this tool takes command, cwd, timeout_s, stdin, max_lines]\n\
        [`timeout_s` was capped at 3600]";
    assert_eq!(client.call("forge-bash", arguments).body(), expected);

    let failed = client.call("forge-bash", json!({"cmd": "echo hi"}));
    assert!(failed.is_error && failed.text.contains("\n[ignored: `cmd`; "), "{failed:?}");
}

#[test]
fn directory_is_where_commands_run_and_where_a_relative_cwd_starts() {
    let scratch = Scratch::new();
    scratch.write("home/work/sub/file", "");
    let mut client = scratch.serve(&["--directory", "~/work"]);
    assert_eq!(client.run("pwd").body(), scratch.path("home/work").to_str().unwrap());
    assert_eq!(client.call("forge-bash", json!({"command": "ls", "cwd": "sub"})).body(), "file");

    std::fs::rename(scratch.path("home/work"), scratch.path("home/moved")).unwrap();
    let gone = client.run("touch stray");
    assert!(gone.is_error && gone.text.contains("work is gone; give cwd"), "{gone:?}");
    let refused = scratch.cli(&["--directory", "nowhere"]);
    assert!(refused.code == 2 && refused.stderr.contains("--directory: "), "{refused:?}");
}

#[test]
fn a_server_that_was_started_in_the_root_says_so_once_unless_that_is_a_setting() {
    let scratch = Scratch::new();
    let in_root = |flags: &[&str]| {
        let mut server = scratch.command(flags);
        server.current_dir("/");
        Client::initialized(server)
    };
    let mut astray = in_root(&[]);
    assert!(astray.run("pwd").text.starts_with("/\n[warning: the server was started in /"));
    assert_eq!(astray.run("pwd").body(), "/");
    assert_eq!(in_root(&["--directory", "/"]).run("pwd").body(), "/");
}
