//! Live terminals that the released commit cf47028 started.

use std::process::Command;

use serde_json::{Value, json};

use super::{Place, SESSION, Terminal, UNTIL_GO};
use crate::support::process::pid_in;
use crate::support::{Client, until};

/// A shell's folder as that commit left it, while `sleep 600` ran and after its relay had ended.
const FILES: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/terminal/written-by-cf47028.tar.gz");
const NONCE: &str = "730ca4c7b8285ac1";

const SET_UP: &str = "mkdir sub; cd sub; v=kept; f() { echo f; }; sleep 600 & echo $$ > ../pid";

/// Starts the shell from those files, with the tmux commands of that commit.
fn start_from_files(place: &Place) {
    let parent = place.path("home/.local/state/forge-bash/terminal-1/old");
    std::fs::create_dir_all(&parent).unwrap();
    let mut tar = Command::new("tar");
    assert!(
        tar.args(["-xzpf", FILES, "--no-same-owner", "-C"])
            .arg(&parent)
            .status()
            .unwrap()
            .success()
    );
    let folder = parent.join(NONCE).display().to_string();
    let (script, project) = (format!("{folder}/start.sh"), place.project());
    let session = ["new-session", "-d", "-s", "local_agent_workspace"];
    place.tmux(
        &[&session[..], &["/bin/sh", &script, &folder, NONCE, "bash", &project, ""]].concat(),
    );
    place.tmux(&["set-option", "-p", "-t", SESSION, "@forge-bash-1", &folder]);
    place.tmux(&["send-keys", "-t", SESSION, SET_UP, "Enter"]);

    let state = format!("{folder}/state");
    let mut saved: Value = serde_json::from_slice(&std::fs::read(&state).unwrap()).unwrap();
    saved["pid"] = pid_in(&place.path("project/pid")).as_raw_nonzero().get().into();
    std::fs::write(state, saved.to_string()).unwrap();
}

fn assert_picked_up(place: &Place, agent: &mut Client) {
    place.write("other/.git/HEAD", "");
    let mut other = place.server(&[]);
    other.current_dir(place.path("other"));
    assert_eq!(Client::initialized(other).enter("echo \"[$v]\"").body(), "[]");

    let output = agent.output("echo $v $PWD; f; jobs -r | wc -l | tr -d ' '");
    assert_eq!(output, format!("kept {}/sub\nf\n1", place.project()));

    // It has the present hooks now.
    agent.output("readonly status=x; trap '/bin/sleep 0.25' DEBUG");
    agent.output("echo x >> ran; trap - DEBUG");
    assert_eq!(agent.output("cat ran"), "x");
}

#[test]
fn a_shell_with_its_hooks_and_files_is_picked_up_in_its_own_project() {
    let place = Place::new();
    start_from_files(&place);
    assert_picked_up(&place, &mut place.agent());
    assert_eq!(place.records("finish").iter().filter(|it| it["command"] == "sleep 600").count(), 1);
}

#[test]
#[ignore = "RELEASED_BINARY must name a build of cf47028"]
fn a_shell_with_its_relay_is_picked_up_in_the_middle_of_a_command() {
    let place = Place::new();
    let present = place.server(&[]);
    let mut released = Command::new(std::env::var_os("RELEASED_BINARY").unwrap());
    released.env_clear().envs(present.get_envs().filter_map(|(name, value)| Some((name, value?))));
    released.current_dir(place.path("project"));
    let mut first = Client::initialized(released);
    first.output(&format!("set -u; {SET_UP}"));
    first.launch(&format!("read -p '> ' line; {UNTIL_GO}; echo got $line; (exit 7)"));
    drop(first);

    let mut agent = place.agent();
    assert!(agent.list().text.contains("`read -p"));
    agent.call("execute_command", json!({"command": "this"}));
    place.write("project/sub/go", "");
    agent.await_text("got this");
    assert_eq!(agent.await_end().status(), "exit:7");
    until("its end is recorded", || place.records("finish").len() == 2);
    assert_eq!(agent.output("echo $?"), "7");
    assert_picked_up(&place, &mut agent);
    let news = agent.call("read_terminal_buffer", json!({"new": true}));
    assert!(!news.text.contains("@fb") && !news.text.contains("binary"), "{news:?}");
}
