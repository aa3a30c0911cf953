//! What an entry tells the server, so that it behaves as it does in the shell that ran `setup`.

use super::*;
use crate::support::Client;

/// Starts the entry as the barest client does: in `/`, with only `HOME` and `PATH`.
fn start(scratch: &Scratch, entry: &Value) -> Client {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut server = as_in(scratch, text(&entry["command"]));
    server.args(entry["args"].as_array().unwrap().iter().map(text)).current_dir("/");
    for (name, value) in entry["env"].as_object().into_iter().flatten() {
        server.env(name, text(value));
    }
    Client::initialized(server)
}

fn entry(ended: crate::support::Ended) -> Value {
    assert_eq!(ended.code, 0, "{ended:?}");
    let config: Value = serde_yaml::from_str(&ended.stdout).unwrap();
    config["mcpServers"]["forge-bash"].clone()
}

#[test]
fn a_client_that_drops_variables_still_gets_the_policy_the_log_and_the_trash() {
    for client in ["librechat", "copilot", "cline", "claude-desktop"] {
        let scratch = Scratch::new();
        let policy = "version: 1\nblocks:\n- {id: no-mark, message: No., program: mark}\n";
        scratch.write("CONFIG/forge-bash/policy.yaml", policy);
        let mut command = setup_command(&scratch, client);
        for name in ["CONFIG", "STATE", "DATA"] {
            command.env(format!("XDG_{name}_HOME"), scratch.path(name));
        }
        let mut server = start(&scratch, &entry(finish(&mut command, "")));
        assert!(server.run("mark").text.starts_with("BLOCKED by rule no-mark"), "{client}");
        // Outside a work tree, it would go to the trash of the real temp folder.
        scratch.write("project/.git/HEAD", "");
        server.run(&format!("forge-bash trash {}", scratch.write("project/old", "").display()));
        assert!(scratch.path("STATE/forge-bash/audit.jsonl").exists());
        assert!(
            count(&scratch, "DATA/forge-bash/trash/.origins") == 1 && count(&scratch, "home") == 0
        );
    }
}

#[test]
fn codex_is_told_the_folders_and_the_socket_and_keeps_its_other_variables() {
    let scratch = Scratch::new();
    let mine = "[mcp_servers.forge-bash]\nenv = { MINE = '1' }\n";
    let file = scratch.write("home/.codex/config.toml", mine);
    let mut command = setup_command(&scratch, "codex --write");
    command.envs([("XDG_CONFIG_HOME", "/c"), ("TMUX_TMPDIR", "/t"), ("XDG_DATA_HOME", "relative")]);
    command.envs([("FORGE_BASH_TMUX_SOCKET", "agents"), ("FORGE_BASH_POLICY", "")]);
    let ended = finish(&mut command, "");
    assert!(ended.code == 0 && ended.stderr.contains("SSH_AUTH_SOCK"), "{ended:?}");
    let config: toml_edit::DocumentMut = fs::read_to_string(file).unwrap().parse().unwrap();
    let entry = &config["mcp_servers"]["forge-bash"];
    let variables = entry["env"].as_table_like().unwrap().iter();
    let variables: Vec<_> = variables.map(|(name, it)| (name, it.as_str().unwrap())).collect();
    assert_eq!(variables, [("MINE", "1"), ("XDG_CONFIG_HOME", "/c"), ("TMUX_TMPDIR", "/t")]);
    assert!(entry["args"].to_string().contains(r#"["--tmux-socket", "agents""#));
}

#[test]
fn a_file_for_the_team_gets_no_variable_and_setup_names_any_path_in_it() {
    let scratch = Scratch::new();
    let run = |args| {
        let mut command = setup_command(&scratch, args);
        command.envs([("FORGE_BASH_SESSION", "mine"), ("FORGE_BASH_LOGIN", "1")]);
        finish(command.env("XDG_CONFIG_HOME", "/c"), "")
    };
    let ended = run("cursor --trash-dir .trash");
    assert!(ended.stderr.contains(&format!("It names {}, which a", binary())), "{ended:?}");
    let args = ["--trash-dir", ".trash", "--whole-bytes", "24000"];
    assert_eq!(entry(ended), json!({"command": binary(), "args": args}));

    let ended = run("cursor --file /elsewhere/mcp.json");
    assert!(!ended.stderr.contains("teammate"), "{ended:?}");
    assert_eq!(entry(ended)["env"], json!({"XDG_CONFIG_HOME": "/c"}));
}

#[test]
fn a_relative_path_is_made_absolute_and_a_name_is_not() {
    let scratch = Scratch::new();
    let args = "cursor --session a/b --tmux-socket ./s --spill-dir out --shell bash";
    let (socket, spill) = (scratch.path("project/s"), scratch.path("project/out"));
    assert_eq!(
        entry(finish(&mut setup_command(&scratch, args), ""))["args"],
        json!([
            "--session",
            "a/b",
            "--tmux-socket",
            socket,
            "--spill-dir",
            spill,
            "--shell",
            "bash",
            "--whole-bytes",
            "24000"
        ])
    );
}

#[test]
fn setup_says_if_a_setting_would_keep_every_command_from_running() {
    let scratch = Scratch::new();
    let stderr = |args| finish(&mut setup_command(&scratch, args), "").stderr;
    for args in ["cursor --policy typo", "cursor --hook --policy typo", "cline --directory typo"] {
        let said = stderr(args);
        let (_, cause) = said.split_once("No command will run").expect(&said);
        assert!(cause.contains("typo"), "{said}");
    }
    assert!(!stderr("cursor").contains("No command will run"));
}

#[test]
fn a_client_that_starts_in_the_root_works_in_the_project() {
    for client in ["cline", "claude-desktop"] {
        let scratch = Scratch::new();
        let entry = entry(finish(&mut setup_command(&scratch, client), ""));
        assert_eq!(Path::new(start(&scratch, &entry).run("pwd").body()), scratch.path("project"));
    }
}

#[test]
fn a_long_failure_fits_the_smallest_limit_with_its_error_and_its_footer() {
    let scratch = Scratch::new();
    let mut server = start(&scratch, &entry(finish(&mut setup_command(&scratch, "cline"), "")));
    let lines = "seq -f '%0100.0f' 3000";
    let answer =
        server.run(&format!("{lines}; echo 'error: the cause'; {lines}; {lines} >&2; exit 3"));
    assert!(answer.text.len() <= 8000, "{}", answer.text.len());
    assert!(answer.text.contains("error: the cause") && answer.text.contains("[exit:3 |"));
}

#[test]
fn a_second_setup_changes_the_flags_that_it_is_given_and_keeps_the_rest() {
    let scratch = Scratch::new();
    let earlier = json!({
        "command": "uvx",
    "args": ["--from", "forge-bash", "--python", "3.12", "forge-bash", "--max-lines=9"],
        "env": {"FORGE_BASH_MAX_BYTES": "99", "FORGE_BASH_WHOLE_BYTES": "0"},
        "tools": ["forge-bash"],
    });
    let file = json!({"mcpServers": {"forge-bash": earlier}}).to_string();
    let file = scratch.write("project/mine.json", file);
    for flags in [" --tools exec --policy strict.yaml", "", " --max-lines 7 --tools all --login"] {
        setup(&scratch, &format!("copilot --write --file mine.json{flags}"));
    }
    let entry = &read_json(file)["mcpServers"]["forge-bash"];
    let policy = scratch.path("project/strict.yaml");
    let args = json!(["--max-lines=7", "--policy", policy, "--tools", "all", "--login"]);
    assert_eq!((&entry["command"], &entry["args"]), (&json!(binary()), &args));
    assert_eq!((&entry["env"], &entry["tools"]), (&earlier["env"], &earlier["tools"]));
}
