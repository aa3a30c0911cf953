//! Calls and whole processes, against spawning bash from this same driver.

use std::time::Duration;

use serde_json::json;

use crate::bench::{Bench, Contender, compare, compare_after, megabytes, output};
use crate::peers::Peers;
use crate::server::Server;
use crate::undo::make_project;

fn floor(bench: &Bench) -> Contender<'static> {
    let mut bash = bench.command("bash");
    bash.args(["-c", "echo hi"]);
    ("floor: bash -c 'echo hi'", Box::new(move || assert_eq!(output(&mut bash, ""), "hi\n")))
}

/// The servers are kept, so that ending them isn't timed.
fn starting(name: &str, mut command: std::process::Command) -> Contender<'_> {
    let mut started = Vec::new();
    (name, Box::new(move || started.push(Server::start(&mut command))))
}

fn process<'a>(name: &'a str, mut command: std::process::Command, input: &'a str) -> Contender<'a> {
    (name, Box::new(move || drop(output(&mut command, input))))
}

fn hook_input(bench: &Bench, command: &str, call: usize) -> String {
    let input = json!({
        "hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": bench.path("project"),
        "tool_input": {"command": command}, "tool_use_id": format!("{command} {call}"),
    });
    input.to_string()
}

/// Each run is for a new call. The hooks before and after count alike, and so see the same calls.
fn hook_process<'a>(
    bench: &'a Bench,
    name: &'a str,
    text: &'a str,
    flags: &[&str],
) -> Contender<'a> {
    let mut hook = bench.forge_bash(&[&["hook", "claude-code"], flags].concat());
    let mut calls = 0..;
    let run = move || drop(output(&mut hook, &hook_input(bench, text, calls.next().unwrap())));
    (name, Box::new(run))
}

/// The floor, and `echo hi` in each backend.
fn echoes(bench: &Bench) -> Vec<Contender<'static>> {
    let start = || Server::start(&mut bench.forge_bash(&[]));
    let (mut one_shot, mut terminal) = (start(), start());
    let mut calls = vec![floor(bench)];
    calls.push((
        "one-shot",
        Box::new(move || assert!(one_shot.one_shot("echo hi").starts_with("hi\n[exit:0"))),
    ));
    calls.push((
        "terminal",
        Box::new(move || assert!(terminal.terminal("echo hi").starts_with("hi\n[exit:0"))),
    ));
    calls
}

/// As an agent makes them. Calls that follow each other at once find every cache warm, and skip
/// the work that is done only now and then.
pub fn calls_after_pauses(bench: &Bench) {
    make_project(bench, 7_000);
    let title = "echo hi after a second's pause, among 7,000 files";
    compare_after(Duration::from_secs(1), title, 41, 1, echoes(bench));
}

pub fn calls(bench: &Bench, peers: Option<&Peers>) {
    let mut calls = echoes(bench);
    if let Some(peers) = peers {
        let mut server = Server::start(&mut peers.one_shot_server(bench));
        let echo =
            move || assert_eq!(server.call("run_command", json!({"command": "echo hi"})), "hi\n");
        calls.push(("mcp-server-commands", Box::new(echo)));
        calls.push(("tmux-mcp-rs", Box::new(peers.tmux_echo(bench))));
    }
    compare("echo hi, MCP round trip", 40, 25, calls);

    let hook = hook_input(bench, "echo hi", 0);
    let mut processes = vec![floor(bench)];
    processes.push(process("check", bench.forge_bash(&["check", "echo hi"]), ""));
    processes.push(hook_process(bench, "hook before `echo hi`", "echo hi", &[]));
    processes.push(hook_process(bench, "hook after it", "echo hi", &["--after"]));
    processes.push(hook_process(bench, "hook before `make`, with undo's scan", "make", &[]));
    processes.push(hook_process(bench, "hook after it, with undo's scan", "make", &["--after"]));
    processes.extend(peers.map(|peers| process("cc-safety-net hook", peers.hook(bench), &hook)));
    compare("A whole process", 10, 20, processes);

    let mut servers = vec![("forge-bash", bench.forge_bash(&[]))];
    servers.extend(peers.map(|peers| ("mcp-server-commands", peers.one_shot_server(bench))));
    servers.extend(peers.map(|peers| ("tmux-mcp-rs", peers.tmux_server(bench))));
    println!("\nIdle memory, and the size of tools/list");
    for (name, command) in &mut servers {
        let mut server = Server::start(command);
        let bytes = server.request("tools/list", json!({})).to_string().len();
        println!("  {name:<44}{:>7.1} MB{bytes:>9} bytes", megabytes(server.pid(), "VmRSS"));
    }
    let starts = servers.into_iter().map(|(name, command)| starting(name, command));
    compare("Spawn to the first reply", 5, 10, [floor(bench)].into_iter().chain(starts).collect());
}

pub fn output_rate(bench: &Bench) {
    let mut bash = bench.command("bash");
    bash.args(["-c", "seq 1 20000000 | cat > $RANDOM$RANDOM"]);
    let mut server = Server::start(&mut bench.forge_bash(&[]));
    let pid = server.pid();
    let seq = || assert!(server.one_shot("seq 1 20000000").contains("(20000000 lines"));
    compare(
        "seq 1 20000000",
        9,
        1,
        vec![process("floor: seq | cat > file", bash, ""), ("one-shot", Box::new(seq))],
    );
    println!("  peak memory {:.1} MB", megabytes(pid, "VmHWM"));
}
