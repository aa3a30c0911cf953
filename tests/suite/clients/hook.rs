//! `hook`, as each client calls it. The commands in here are only ever checked.

use super::*;

const CLIENTS: [&str; 4] = ["claude-code", "codex", "gemini", "copilot"];

fn input(client: &str, command: &str, cwd: &Path) -> Value {
    let arguments = json!({"command": command, "description": "a step"});
    match client {
        "copilot" => json!({"cwd": cwd, "toolName": "bash", "toolArgs": arguments.to_string()}),
        "gemini" => json!({"cwd": cwd, "tool_name": "run_shell_command", "tool_input": arguments}),
        _ => json!({"cwd": cwd, "tool_name": "Bash", "tool_input": arguments}),
    }
}

/// The reason for the denial, whose whole form is checked, or `None` if nothing was printed.
#[track_caller]
fn denial(scratch: &Scratch, client: &str, input: impl ToString) -> Option<String> {
    let ended = finish(&mut scratch.command(&["hook", client]), input.to_string());
    assert_eq!((ended.code, &*ended.stderr), (0, ""));
    if ended.stdout.is_empty() {
        return None;
    }
    let reply: Value = serde_json::from_str(&ended.stdout).unwrap();
    let decision = reply.get("hookSpecificOutput").unwrap_or(&reply);
    let reason = decision.get("reason").unwrap_or(&decision["permissionDecisionReason"]);
    let expected = match client {
        "gemini" => json!({"decision": "deny", "reason": reason}),
        "copilot" => json!({"permissionDecision": "deny", "permissionDecisionReason": reason}),
        _ => json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }}),
    };
    assert_eq!(reply, expected);
    Some(reason.as_str().unwrap().to_owned())
}

#[test]
fn an_allowed_command_is_not_answered_run_or_recorded() {
    let scratch = Scratch::new();
    for client in CLIENTS {
        let call = input(client, "touch ran; echo rm", &scratch.path("project"));
        assert_eq!(denial(&scratch, client, call), None);
    }
    assert!(!scratch.path("project/ran").exists() && !scratch.log().exists());
}

#[test]
fn a_blocked_command_is_denied_with_the_usual_message_and_recorded() {
    let scratch = Scratch::new();
    let (command, cwd) = ("make && rm -rf build", scratch.path("project"));
    let usual = scratch.cli(&["check", command]).stdout;
    for client in CLIENTS {
        let reason = denial(&scratch, client, input(client, command, &cwd)).unwrap();
        assert!(
            reason.starts_with("BLOCKED by rule no-rm") && reason.starts_with(usual.trim_end())
        );
        let record = scratch.records("block").pop().unwrap();
        let fields = ["tool", "client", "rule", "command", "cwd"].map(|field| &record[field]);
        assert_eq!(json!(fields), json!(["hook", client, "no-rm", command, cwd]));
    }
}

#[test]
fn paths_resolve_against_the_directory_that_the_client_reports() {
    let scratch = Scratch::new();
    scratch.policy("version: 1\nblocks:\n- {id: m, message: No., program: mark, paths: /a/b/c}\n");
    let denied = |client, call| denial(&scratch, client, call).is_some();
    for client in CLIENTS {
        assert!(denied(client, input(client, "mark c", Path::new("/a/b"))));
        assert!(!denied(client, input(client, "mark c", Path::new("/a"))));
    }
    let mut call = input("gemini", "mark c", Path::new("/a"));
    call["tool_input"]["dir_path"] = json!("b");
    assert!(denied("gemini", call));
}

#[test]
fn every_shape_of_a_shell_call_is_checked_and_other_tools_pass() {
    let scratch = Scratch::new();
    let rm = json!({"command": "rm x"});
    for (client, call, blocked) in [
        ("copilot", json!({"toolName": "bash", "toolArgs": rm}), true),
        ("copilot", json!({"tool_name": "Bash", "tool_input": rm}), true),
        ("codex", json!({"tool_input": rm}), true),
        ("claude-code", json!({"tool_name": "Monitor", "tool_input": rm}), true),
        ("claude-code", json!({"tool_name": "Monitor", "tool_input": {}}), false),
        ("claude-code", json!({"tool_name": "Read", "tool_input": {"file_path": "x"}}), false),
        ("codex", json!({"tool_name": "apply_patch", "tool_input": rm}), false),
    ] {
        let reason = denial(&scratch, client, &call);
        assert_eq!(
            reason.map(|reason| reason.contains("no-rm")),
            blocked.then_some(true),
            "{call}"
        );
    }
}

#[test]
fn unreadable_input_is_denied() {
    let scratch = Scratch::new();
    let inputs =
        ["", "ls", "[]", "{}", r#"{"tool_input": {"command": 7}}"#, r#"{"toolArgs": "{"}"#];
    for client in CLIENTS {
        for input in inputs {
            let reason = denial(&scratch, client, input).unwrap();
            assert!(reason.contains("cannot read the hook's input"), "{input}: {reason}");
        }
    }
    assert!(denial(&scratch, "codex", " ".repeat(33 << 20)).unwrap().contains("32 MiB"));
}

#[test]
fn a_command_past_the_limits_is_denied() {
    let scratch = Scratch::new();
    let call = input("codex", &format!("echo {}", "x".repeat(5 << 20)), Path::new("/a"));
    assert!(denial(&scratch, "codex", call).unwrap().contains("4 MiB"));
}

#[test]
fn a_broken_policy_denies_and_is_named() {
    let scratch = Scratch::new();
    scratch.policy("version: 1\nblokcs: []\n");
    for client in CLIENTS {
        let reason = denial(&scratch, client, input(client, "ls", Path::new("/a"))).unwrap();
        assert!(reason.contains("policy.yaml:2"), "{reason}");
    }
}

#[test]
fn a_log_that_cannot_be_written_does_not_lift_a_block() {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.log()).unwrap();
    let reason = denial(&scratch, "gemini", input("gemini", "rm x", Path::new("/a"))).unwrap();
    assert!(reason.contains("no-rm") && reason.contains("audit log"), "{reason}");
}

#[test]
fn the_installed_command_runs_in_a_shell_with_the_policy_it_was_given() {
    let scratch = Scratch::new();
    let policy = "version: 1\nblocks:\n- {id: no-mark, message: No., program: mark}\n";
    scratch.write("project/it's mine.yaml", policy);
    assert_eq!(scratch.cli(&["setup", "copilot", "--hook", "--policy", "it's mine.yaml"]).code, 0);
    let config = read_json(scratch.path("project/.github/hooks/forge-bash.json"));
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", config["hooks"]["preToolUse"][0]["bash"].as_str().unwrap()]);
    shell.env_clear().env("HOME", scratch.path("home"));
    let ended = finish(&mut shell, input("copilot", "mark", Path::new("/a")).to_string());
    assert!(ended.stdout.contains("BLOCKED by rule no-mark"), "{ended:?}");
}
