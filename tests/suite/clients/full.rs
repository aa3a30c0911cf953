//! `setup --full` and `setup --remove`. `tests/clients/` tries their files on the real clients.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::*;

/// All but LibreChat, whose YAML is never written.
pub const CLIENTS: [&str; 11] = [
    "claude-code",
    "claude-desktop",
    "cline",
    "codex",
    "copilot",
    "cursor",
    "forgecode",
    "gemini",
    "opencode",
    "vscode",
    "zed",
];

/// Every folder and file, with its text, but for forge-bash's own state.
fn tree(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        if !path.ends_with("home/.local") {
            found.extend(tree(&path));
            found.insert(path.clone(), fs::read_to_string(path).unwrap_or_default());
        }
    }
    found
}

fn said(scratch: &Scratch, args: &str) -> String {
    finish(&mut setup_command(scratch, args), "").stderr
}

#[test]
fn full_writes_nothing_into_the_project_and_remove_leaves_nothing_anywhere() {
    for client in CLIENTS {
        let scratch = Scratch::new();
        let before = tree(&scratch.path(""));
        setup(&scratch, &format!("{client} --full --print"));
        assert_eq!(tree(&scratch.path("")), before);

        let first = said(&scratch, &format!("{client} --full"));
        assert!(first.starts_with("Done: the server is registered"), "{first}");
        assert!(first.contains("Left to you: ") && first.contains("don't reach"), "{first}");
        assert!(!said(&scratch, &format!("{client} --full")).contains("Done:"));
        assert_eq!(count(&scratch, "project"), 0);

        for flag in ["--write", "--hook"] {
            said(&scratch, &format!("{client} {flag}"));
        }
        setup(&scratch, &format!("{client} --remove"));
        assert_eq!(tree(&scratch.path("")), before);
        assert!(said(&scratch, &format!("{client} --remove")).starts_with("Nothing of forge-bash"));
    }
}

#[test]
fn remove_gives_back_each_byte_of_the_users_own_files() {
    let claude = "{\n  // mine\n  \"permissions\": {\n    \"allow\": [\n      \"Read\" // why\n    ],\n    \
        \"deny\": []\n  },\n  \"hooks\": {\n    \"PreToolUse\": [\n      \
        {\"matcher\": \"Bash\", \"hooks\": [{\"command\": \"lint\"}]}\n    ]\n  }\n}\n";
    let toml = "# mine\nmodel = 'm'\n\n[mcp_servers.other] # theirs\ncommand = 'o'\n\n[z]\na = true\n# end\n";
    for (client, file, text) in [
        ("claude-code", ".claude/settings.json", claude),
        ("claude-code", ".claude/settings.json", r#"{"permissions": {"allow": []}, "hooks": {}}"#),
        (
            "claude-code",
            ".claude/settings.json",
            "{\n  \"permissions\": {\"allow\": [\"Read\"]}\n}",
        ),
        ("claude-code", ".claude.json", "\u{feff}{\r\n\t\"a\": 1.0,\r\n\t\"mcpServers\": {}\r\n}"),
        ("codex", ".codex/config.toml", toml),
        ("codex", ".codex/config.toml", "# only this\n"),
        ("codex", ".codex/config.toml", "[mcp_servers]\n"),
        ("copilot", ".copilot/mcp-config.json", "{\n  \"mcpServers\": {}\n}\n"),
        ("cursor", ".cursor/hooks.json", "{\n  \"version\": 1,\n  \"hooks\": {}\n}\n"),
        ("gemini", ".gemini/settings.json", "{}\n"),
        (
            "opencode",
            ".config/opencode/opencode.jsonc",
            "{\n  \"permission\": {\n    \"*\": \"ask\",\n  },\n}",
        ),
    ] {
        let scratch = Scratch::new();
        let file = scratch.write(Path::new("home").join(file), text);
        setup(&scratch, &format!("{client} --full"));
        assert!(fs::read_to_string(&file).unwrap().contains("forge-bash"));
        setup(&scratch, &format!("{client} --remove"));
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn remove_deletes_a_file_that_came_with_a_clone_and_holds_only_forge_bash() {
    let scratch = Scratch::new();
    scratch
        .write("project/.mcp.json", r#"{"mcpServers": {"forge-bash": {"command": "forge-bash"}}}"#);
    setup(&scratch, "claude-code --write");
    setup(&scratch, "claude-code --remove");
    assert_eq!(count(&scratch, "project"), 0);
}

#[test]
fn remove_keeps_what_the_user_has_added_since() {
    let scratch = Scratch::new();
    setup(&scratch, "claude-code --full");
    let file = scratch.path("home/.claude/settings.json");
    let (mut config, mine) = (read_json(&file), json!({"command": "forge-bash-lint hooks"}));
    config["permissions"]["allow"].as_array_mut().unwrap().push(json!("Read"));
    config["hooks"]["PostToolUse"][0]["hooks"].as_array_mut().unwrap().push(mine.clone());
    fs::write(&file, config.to_string()).unwrap();
    setup(&scratch, "claude-code --remove");
    let hooks = json!({"PostToolUse": [{"matcher": "Bash", "hooks": [mine]}]});
    assert_eq!(read_json(&file), json!({"permissions": {"allow": ["Read"]}, "hooks": hooks}));
}

#[test]
fn a_file_that_does_not_parse_is_left_and_named_and_the_others_are_done() {
    let scratch = Scratch::new();
    let broken = scratch.write("home/.claude.json", "{forge-bash");
    for (flag, has_hooks) in [("--full", true), ("--remove", false)] {
        let ended = finish(&mut setup_command(&scratch, &format!("claude-code {flag}")), "");
        assert!(ended.code == 1 && ended.stderr.contains("isn't valid JSON"), "{ended:?}");
        assert_eq!(scratch.path("home/.claude/settings.json").exists(), has_hooks);
        assert_eq!(fs::read_to_string(&broken).unwrap(), "{forge-bash");
    }
}

#[test]
fn copilot_is_allowed_in_each_repository_and_remove_covers_them_all() {
    let scratch = Scratch::new();
    scratch.write("other/.git/HEAD", "");
    scratch.write("other/src/a", "");
    setup(&scratch, "copilot --full");
    finish(setup_command(&scratch, "copilot --full").current_dir(scratch.path("other/src")), "");
    let file = scratch.path("home/.copilot/permissions-config.json");
    let places: Vec<_> =
        read_json(&file)["locations"].as_object().unwrap().keys().map(PathBuf::from).collect();
    assert_eq!(places, [scratch.path("project"), scratch.path("other")]);
    setup(&scratch, "copilot --remove");
    assert!(!file.exists());
}

#[test]
fn full_names_the_rules_that_a_server_escapes_and_an_entry_that_wins() {
    for (client, file, text, named) in [
        (
            "claude-code",
            "project/.claude/settings.json",
            r#"{"sandbox": {"enabled": true}}"#,
            "sandbox.enabled = true",
        ),
        ("codex", "home/.codex/config.toml", "sandbox_mode = 'read-only'", "read-only"),
        ("codex", "home/.codex/rules/default.rules", "", "the rules in"),
        (
            "opencode",
            "project/opencode.json",
            r#"{"permission": {"bash": {"ls": "allow", "git push": "deny"}}}"#,
            ": permission.bash.git push = \"deny\"\n",
        ),
        (
            "gemini",
            "project/.gemini/settings.json",
            r#"{"mcpServers": {"forge-bash": {}}}"#,
            "wins in this project",
        ),
    ] {
        let scratch = Scratch::new();
        assert!(!said(&scratch, &format!("{client} --full")).contains(named));
        scratch.write(file, text);
        let said = said(&scratch, &format!("{client} --full"));
        assert!(said.contains(named), "{said}");
    }
}

#[test]
fn only_full_sets_login_and_only_for_a_client_that_starts_from_the_dock() {
    for client in CLIENTS {
        let scratch = Scratch::new();
        let from_dock = ["claude-desktop", "cline", "cursor", "vscode", "zed"].contains(&client);
        let printed = setup(&scratch, &format!("{client} --full --print"));
        assert_eq!(printed.contains("\"--login\""), from_dock, "{printed}");
        assert!(!setup(&scratch, client).contains("--login"));
    }
}

#[test]
fn a_teams_committed_policy_holds_in_another_clone_with_or_without_a_policy_of_ones_own() {
    let (author, teammate) = (Scratch::new(), Scratch::new());
    let policy = "version: 1\ninclude: [~/.config/forge-bash/policy.yaml]\n\
                  blocks: [{id: team, program: mark, message: No.}]\n";
    for scratch in [&author, &teammate] {
        scratch.write("project/.git/HEAD", "");
        scratch.write("project/forge-bash.yaml", policy);
        scratch.write("project/src/a", "");
    }
    let printed = parsed(&setup(&author, "claude-code --policy forge-bash.yaml"));
    let args = printed["mcpServers"]["forge-bash"]["args"].as_array().unwrap();
    let args: Vec<_> = args.iter().map(|arg| arg.as_str().unwrap()).collect();
    assert_eq!(args[..2], ["--policy", "{project}/forge-bash.yaml"]);

    let mut server = teammate.command(&args);
    server.current_dir(teammate.path("project/src")).env("XDG_CONFIG_HOME", teammate.path("xdg"));
    let mut client = crate::support::Client::initialized(server);
    assert!(client.run("mark").text.starts_with("BLOCKED by rule team"));
    let own = "version: 1\nblocks: [{id: own, program: mark2, message: No.}]\n";
    let own = teammate.write("xdg/forge-bash/policy.yaml", own);
    assert!(client.run("mark2").text.starts_with("BLOCKED by rule own"));
    fs::remove_file(own).unwrap();
    assert!(client.run("mark2").text.starts_with("BLOCKED by rule own"));
}

#[test]
fn remove_takes_out_the_entry_that_claude_mcp_add_made_for_this_project() {
    let scratch = Scratch::new();
    let config = |servers: Value| {
        let here = scratch.path("project").display().to_string();
        let elsewhere = json!({"mcpServers": {"forge-bash": {"command": "forge-bash"}}});
        json!({"projects": {here: {"mcpServers": servers}, "/elsewhere": elsewhere}})
    };
    let both = config(json!({"forge-bash": {"command": "forge-bash"}, "other": {}}));
    let file = scratch.write("home/.claude.json", both.to_string());
    setup(&scratch, "claude-code --remove");
    assert_eq!(read_json(file), config(json!({"other": {}})));
}

#[test]
fn remove_names_another_client_that_used_the_same_file() {
    let scratch = Scratch::new();
    setup(&scratch, "vscode --full");
    assert!(!said(&scratch, "vscode --remove").contains("Warning"));
    setup(&scratch, "copilot --full");
    assert!(said(&scratch, "vscode --remove").contains("Warning: copilot used "));
}

#[test]
fn a_closed_pipe_does_not_stop_setup_between_two_files() {
    let scratch = Scratch::new();
    let before = tree(&scratch.path("home"));
    for (args, is_as_before) in [("claude-code --full", false), ("claude-code --remove", true)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut setup = setup_command(&scratch, args);
        assert!(
            setup.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success()
        );
        assert_eq!(tree(&scratch.path("home")) == before, is_as_before, "{args}");
    }
}
