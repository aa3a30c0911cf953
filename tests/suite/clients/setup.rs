//! What `setup` prints and writes.

use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use super::*;

/// Runs `setup`, which must succeed, and returns stdout.
#[track_caller]
fn setup(scratch: &Scratch, args: &str) -> String {
    let ended = finish(scratch.command(&["setup"]).args(args.split(' ')), "");
    assert_eq!(ended.code, 0, "{ended:?}");
    ended.stdout
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn count(scratch: &Scratch, folder: &str) -> usize {
    fs::read_dir(scratch.path(folder)).unwrap().count()
}

#[test]
fn each_json_client_gets_its_own_form_in_its_own_file() {
    let plain = json!({"command": binary(), "args": []});
    let copilot = json!({"type": "local", "tools": ["*"], "timeout": 3_660_000});
    for (client, file, servers, further) in [
        ("copilot", "home/.copilot/mcp-config.json", "mcpServers", copilot),
        ("forgecode", "project/.mcp.json", "mcpServers", json!({})),
        ("claude-code", "project/.mcp.json", "mcpServers", json!({})),
        ("vscode", "project/.vscode/mcp.json", "servers", json!({"type": "stdio"})),
        ("gemini", "project/.gemini/settings.json", "mcpServers", json!({"timeout": 3_660_000})),
        ("cursor", "project/.cursor/mcp.json", "mcpServers", json!({})),
    ] {
        let scratch = Scratch::new();
        let mut entry = plain.clone();
        entry.as_object_mut().unwrap().extend(further.as_object().unwrap().clone());
        let expected = json!({servers: {"forge-bash": entry}});
        assert_eq!(parsed(&setup(&scratch, client)), expected);
        assert_eq!(count(&scratch, "project") + count(&scratch, "home"), 0);
        setup(&scratch, &format!("{client} --write"));
        assert_eq!(read_json(scratch.path(file)), expected);
    }
}

#[test]
fn librechat_gets_yaml_to_paste_and_its_file_is_never_touched() {
    let scratch = Scratch::new();
    let printed = setup(&scratch, "librechat");
    let entry = json!({
        "type": "stdio", "command": binary(), "args": [],
        "timeout": 3_660_000, "serverInstructions": true,
    });
    let config: Value = serde_yaml::from_str(&printed).unwrap();
    assert_eq!(config, json!({"mcpServers": {"forge-bash": entry}}));

    let file = scratch.write("project/librechat.yaml", "# mine\n");
    let ended = scratch.cli(&["setup", "librechat", "--write"]);
    assert_eq!((ended.code, ended.stdout), (1, printed));
    assert_eq!(fs::read_to_string(file).unwrap(), "# mine\n");
    assert_eq!(count(&scratch, "project"), 1);
}

#[test]
fn writing_json_keeps_every_other_byte() {
    let scratch = Scratch::new();
    let head = "\u{feff}{\r\n\t\"z\": [1.50, 123456789012345678901234567890, \"\\u00e9}\"],\r\n\
                \t\"mcpServers\": {\r\n\t\t\"old\": { \"command\": \"uv\" }";
    let tail = "\r\n\t},\r\n\t\"a\" : null\r\n}";
    let file = scratch.write("project/.mcp.json", [head, tail].concat());
    setup(&scratch, "claude-code --write");
    let added = format!(
        ",\r\n\t\t\"forge-bash\": {{\r\n\t\t\t\"command\": {},\r\n\t\t\t\"args\": []\r\n\t\t}}",
        json!(binary())
    );
    assert_eq!(fs::read_to_string(file).unwrap(), [head, &added, tail].concat());
}

#[test]
fn json_in_any_layout_gains_the_server() {
    let twice = r#"{"mcpServers": {"a": {}}, "mcpServers": {"b": {}}}"#;
    for text in ["", " \n", "{}", r#"{"a":1}"#, r#" {"mcpServers":null} "#, twice] {
        let scratch = Scratch::new();
        let file = scratch.write("project/.mcp.json", text);
        setup(&scratch, "forgecode --write");
        assert_eq!(read_json(file)["mcpServers"]["forge-bash"]["command"], binary(), "{text}");
    }
}

#[test]
fn writing_toml_keeps_comments_and_the_entrys_other_fields() {
    let scratch = Scratch::new();
    let printed = setup(&scratch, "codex");
    let command = format!("command = {}", json!(binary()));
    let entry =
        format!("[mcp_servers.forge-bash]\n{command}\nargs = []\ntool_timeout_sec = 3660\n");
    assert_eq!(printed, entry);

    let mine = "# mine\nmodel = 'x' # this one\n\n[mcp_servers.old]\ncommand = \"uv\"\n";
    let file = scratch.write("home/.codex/config.toml", mine);
    setup(&scratch, "codex --write");
    assert_eq!(fs::read_to_string(&file).unwrap(), format!("{mine}\n{entry}"));

    let stale = format!("{mine}\n{entry}enabled = true\n");
    let stale = stale.replace(&command, "command = '/old/forge-bash' # moved");
    fs::write(&file, &stale).unwrap();
    setup(&scratch, "codex --write");
    let expected = stale.replace("command = '/old/forge-bash'", &command);
    assert_eq!(fs::read_to_string(&file).unwrap(), expected);
}

#[test]
fn toml_in_any_layout_gains_the_server() {
    for text in ["mcp_servers = { old = { command = 'uv' } }", "mcp_servers.old.command = 'uv'"] {
        let scratch = Scratch::new();
        let file = scratch.write("elsewhere/config.toml", text);
        let mut command = scratch.command(&["setup", "codex", "--write"]);
        assert_eq!(finish(command.env("CODEX_HOME", scratch.path("elsewhere")), "").code, 0);
        let config: toml_edit::DocumentMut = fs::read_to_string(file).unwrap().parse().unwrap();
        let command = |server: &str| config["mcp_servers"][server]["command"].as_str().unwrap();
        assert_eq!((command("old"), command("forge-bash")), ("uv", &*binary()));
    }
}

#[test]
fn writing_backs_up_once_and_keeps_the_mode_and_the_symlink() {
    let scratch = Scratch::new();
    let (old, link) = ("{\"token\": 1}\n", scratch.path("project/.mcp.json"));
    let target = scratch.write("home/dotfiles/mcp.json", old);
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("../home/dotfiles/mcp.json", &link).unwrap();
    setup(&scratch, "claude-code --write");
    let written = target.metadata().unwrap().ino();
    setup(&scratch, "claude-code --write");
    assert_eq!((target.metadata().unwrap().ino(), count(&scratch, "project")), (written, 2));

    setup(&scratch, "claude-code --write --login");
    let backup = scratch.path("project/.mcp.json.bak");
    assert_eq!(fs::read_to_string(&backup).unwrap(), old);
    assert!(link.is_symlink() && scratch.path("project/.mcp.json.2.bak").exists());
    assert_eq!(read_json(&target)["mcpServers"]["forge-bash"]["args"], json!(["--login"]));
    assert_eq!([target, backup].map(|file| file.metadata().unwrap().mode() & 0o777), [0o640; 2]);
}

#[test]
fn a_config_that_cannot_be_merged_is_left_alone_and_the_entry_is_printed() {
    let json = ("vscode", "project/.vscode/mcp.json");
    let toml = ("codex", "home/.codex/config.toml");
    for ((client, file), text) in [
        (json, &b"{\n  // mine\n  \"servers\": {}\n}"[..]),
        (json, b"{\"servers\": {},}"),
        (json, b"{\"servers\": []}"),
        (json, b"[]"),
        (json, b"\xff\xfe{\0}\0"),
        (toml, b"[broken"),
        (toml, b"mcp_servers = 1"),
    ] {
        let scratch = Scratch::new();
        let file = scratch.write(file, text);
        let ended = scratch.cli(&["setup", client, "--write"]);
        assert!(ended.code == 1 && ended.stderr.contains("was not changed"), "{ended:?}");
        assert_eq!(ended.stdout, setup(&scratch, client));
        assert_eq!(fs::read(&file).unwrap(), text);
        assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
    }
}

#[test]
fn settings_go_into_the_config_and_outlast_a_second_setup() {
    let scratch = Scratch::new();
    let earlier = json!({"command": "/old/forge-bash", "env": {"A": "1"}, "tools": ["forge-bash"]});
    let file = json!({"mcpServers": {"forge-bash": earlier}}).to_string();
    let file = scratch.write("project/mine.json", file);
    setup(&scratch, "copilot --write --file mine.json --tools exec --policy strict.yaml");
    setup(&scratch, "copilot --write --file mine.json");
    let entry = &read_json(file)["mcpServers"]["forge-bash"];
    let policy = scratch.path("project/strict.yaml");
    assert_eq!(entry["args"], json!(["--policy", policy, "--tools", "exec"]));
    assert_eq!(entry["command"], binary());
    assert_eq!((&entry["env"], &entry["tools"]), (&earlier["env"], &earlier["tools"]));
}

#[test]
fn the_wsl_form_starts_the_binary_in_this_distribution() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["setup", "vscode", "--wsl", "--login"]);
    let printed = finish(command.env("WSL_DISTRO_NAME", "Debian"), "").stdout;
    let entry = &parsed(&printed)["servers"]["forge-bash"];
    assert_eq!(entry["command"], "wsl.exe");
    assert_eq!(entry["args"], json!(["-d", "Debian", "-e", binary(), "--login"]));

    let ended = scratch.cli(&["setup", "codex", "--wsl", "--write"]);
    assert!(ended.code == 2 && ended.stderr.contains("--file"), "{ended:?}");
    assert_eq!(count(&scratch, "home"), 0);
}

#[test]
fn each_hook_is_installed_in_its_clients_form() {
    let command = |client| format!("{} hook {client}", shlex::try_quote(&binary()).unwrap());
    let grouped = |client, event: &str, tool: &str| {
        let handler = json!({"type": "command", "command": command(client)});
        json!({"hooks": {event: [{"matcher": tool, "hooks": [handler]}]}})
    };
    let flat = json!({"type": "command", "matcher": "bash", "bash": command("copilot")});
    let flat = json!({"version": 1, "hooks": {"preToolUse": [flat]}});
    for (client, file, expected) in [
        ("claude-code", ".claude/settings.json", grouped("claude-code", "PreToolUse", "Bash")),
        ("codex", ".codex/hooks.json", grouped("codex", "PreToolUse", "Bash")),
        ("gemini", ".gemini/settings.json", grouped("gemini", "BeforeTool", "run_shell_command")),
        ("copilot", ".github/hooks/forge-bash.json", flat),
    ] {
        let scratch = Scratch::new();
        assert_eq!(parsed(&setup(&scratch, &format!("{client} --hook --print"))), expected);
        assert_eq!(count(&scratch, "project"), 0);
        for _ in 0..2 {
            setup(&scratch, &format!("{client} --hook"));
            assert_eq!(read_json(scratch.path("project").join(file)), expected);
        }
    }
    let ended = Scratch::new().cli(&["setup", "cursor", "--hook"]);
    assert!(ended.code == 2 && ended.stderr.contains("no hook for cursor"), "{ended:?}");
}

#[test]
fn a_hook_joins_the_users_own_and_replaces_a_stale_one() {
    let scratch = Scratch::new();
    let group = |command: &str| json!({"matcher": "x", "hooks": [{"command": command}]});
    let config = |groups: Value| json!({"theme": "dark", "hooks": {"BeforeTool": groups}});
    let mine = config(json!([group("./lint")]));
    let file = scratch.write("project/.gemini/settings.json", mine.to_string());
    setup(&scratch, "gemini --hook --write");
    let written = read_json(&file);
    assert_eq!(written["hooks"]["BeforeTool"][0], group("./lint"));
    assert_eq!(written["hooks"]["BeforeTool"][1]["matcher"], "run_shell_command");
    assert_eq!(written["mcpServers"]["forge-bash"]["command"], binary());
    assert_eq!(count(&scratch, "project/.gemini"), 2);

    let with = |binary: &str| config(json!([group(&format!("{binary} hook gemini --policy /p"))]));
    fs::write(&file, with("/old/forge-bash").to_string()).unwrap();
    setup(&scratch, "gemini --hook");
    assert_eq!(read_json(&file), with(&shlex::try_quote(&binary()).unwrap()));
}
