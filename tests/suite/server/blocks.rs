//! The policy between a call and bash. Whatever is blocked here would only touch a scratch file.

use serde_json::json;

use crate::support::{Client, Scratch, finish};

const NO_TOUCH: &str =
    "version: 1\nblocks:\n  - {id: no-touch, program: touch, message: Hands off.}\n";

#[test]
fn rm_is_refused_whatever_the_arguments_say_and_none_of_the_command_runs() {
    let scratch = Scratch::new();
    let file = scratch.write("project/file", "");
    let mut client = scratch.serve(&[]);
    let calls = [
        json!({"command": "mkdir ran; rm file"}),
        json!({"command": "mkdir ran; rm file", "approve": true, "force": true}),
        json!({"command": "mkdir ran; echo $(true | (rm file))"}),
        json!({"command": "bash", "stdin": "mkdir ran; rm file\n"}),
        json!({"command": format!("mkdir ran # {}\nrm file", "long ".repeat(50_000))}),
    ];
    for arguments in &calls {
        let answer = client.call("forge-bash", arguments.clone());
        assert!(
            answer.is_error && answer.text.starts_with("BLOCKED by rule no-rm: "),
            "{answer:?}"
        );
        assert!(answer.text.contains("Nothing was run.") && answer.text.contains("uvilo-trash"));
    }
    assert!(file.exists() && !scratch.path("project/ran").exists());
    assert_eq!((scratch.records("block").len(), scratch.records("start").len()), (calls.len(), 0));
    assert_eq!(client.run("echo 'rm file'").body(), "rm file");
}

#[test]
fn run_exits_with_126_on_a_block() {
    let scratch = Scratch::new();
    scratch.policy(NO_TOUCH);
    let ended = scratch.cli(&["run", "touch ran"]);
    assert!(ended.code == 126 && ended.stdout.starts_with("BLOCKED by rule no-touch"), "{ended:?}");
    assert!(!scratch.path("project/ran").exists());
    let block = &scratch.records("block")[0];
    assert_eq!((&block["rule"], &block["command"]), (&json!("no-touch"), &json!("touch ran")));
    assert_eq!(block["cwd"], json!(scratch.path("project")));
}

#[test]
fn the_check_sees_the_variables_and_the_directory_that_the_command_gets() {
    let scratch = Scratch::new();
    let kept = scratch.write("kept/file", "").parent().unwrap().display().to_string();
    let rule = format!("{{id: keep, program: touch, paths: '{kept}/*', message: Kept.}}");
    scratch.policy(format!("version: 1\nblocks: [{rule}]\n"));
    scratch.write("home/.bash_profile", format!("export KEPT={kept}"));
    std::os::unix::fs::symlink(&kept, scratch.path("project/link")).unwrap();
    let mut server = scratch.command(&["--login"]);
    server.env("SHELL", "bash");
    let mut client = Client::initialized(server);
    assert!(client.run("touch $KEPT/new").is_error);
    assert!(client.call("forge-bash", json!({"command": "touch new", "cwd": "link"})).is_error);
    assert_eq!(client.run("touch new").status(), "exit:0");
}

#[test]
fn a_command_past_a_limit_is_refused_by_name_and_recorded() {
    let scratch = Scratch::new();
    let mut client = scratch.serve(&[]);
    let long = format!("touch ran # {}", "x".repeat(4 << 20));
    let deep =
        |levels| format!("touch ran; {}true{}", "echo $( ".repeat(levels), ")".repeat(levels));
    for (command, limit) in [(long, "4 MiB"), (deep(300), "200"), (deep(5000), "200")] {
        let answer = client.run(&command);
        assert!(answer.is_error && answer.text.contains(limit), "{answer:?}");
    }
    assert!(!scratch.path("project/ran").exists());
    assert_eq!(client.run("echo alive").body(), "alive");
    client.close();
    assert_eq!(scratch.records("block")[0]["rule"], "(limit)");
}

#[test]
fn a_policy_that_does_not_load_stops_the_server_and_run_at_start() {
    let scratch = Scratch::new();
    scratch.policy("version: 1\nblokcs: []\n");
    for args in [&["serve"][..], &["run", "touch ran"]] {
        let ended = finish(&mut scratch.command(args), "");
        assert_eq!((ended.code, &*ended.stdout), (2, ""));
        assert!(
            ended.stderr.contains("policy.yaml:2") && ended.stderr.contains("blokcs"),
            "{ended:?}"
        );
    }
    assert!(!scratch.path("project/ran").exists());
}

#[test]
fn an_edited_policy_is_recorded_and_a_broken_edit_is_reported_once() {
    let scratch = Scratch::new();
    let path = scratch.policy("version: 1\n");
    let mut client = scratch.serve(&[]);
    assert_eq!(client.run("touch file").status(), "exit:0");
    scratch.policy(NO_TOUCH);
    assert!(client.run("touch file").is_error);

    scratch.policy("version: 1\nblocks: [\n");
    let answer = client.run("echo hi");
    assert!(
        answer.body().starts_with("hi\n[warning: the edited policy was rejected"),
        "{answer:?}"
    );
    assert_eq!(client.run("echo hi").body(), "hi");
    assert!(client.run("touch file").is_error);

    let (changes, starts) = (scratch.records("policy"), scratch.records("start"));
    let [reloaded, rejected] = &changes[..] else { panic!("{changes:?}") };
    assert_eq!((&reloaded["path"], &reloaded["error"]), (&json!(path), &json!(null)));
    assert!(rejected["error"].is_string());
    assert_ne!(starts[0]["policy"], reloaded["policy"]);
    assert_eq!(starts[1]["policy"], reloaded["policy"]);
}
