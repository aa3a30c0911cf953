//! The best of the other shell servers and guards. They are no dependency of the project.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::bench::{Bench, output};
use crate::server::Server;

/// Prints the median time of a check, in nanoseconds, over the corpus that is its argument.
const TIME_CHECKS: &str = "
import { checkCommand } from 'cc-safety-net/api';
import { readFileSync } from 'node:fs';
const [corpus, cwd] = process.argv.slice(1);
const times = readFileSync(corpus, 'utf8').trim().split('\\n').map((line) => {
  const [{ command }, began] = [JSON.parse(line), process.hrtime.bigint()];
  checkCommand({ command, cwd });
  return Number(process.hrtime.bigint() - began);
});
console.log(times.sort((a, b) => a - b)[times.length >> 1]);";

pub struct Peers(PathBuf);

impl Peers {
    pub fn install(folder: PathBuf) -> Self {
        let folder = std::path::absolute(folder).unwrap();
        let installs: [(&str, &str, &[&str]); 2] = [
            (
                "node_modules/cc-safety-net",
                "npm",
                &["install", "mcp-server-commands@0.5.0", "cc-safety-net@2.4.5", "--prefix"],
            ),
            ("bin/tmux-mcp-rs", "cargo", &["install", "tmux-mcp-rs@0.6.0", "--root"]),
        ];
        for (installed, program, args) in installs {
            assert!(
                folder.join(installed).exists()
                    || Command::new(program).args(args).arg(&folder).status().unwrap().success()
            );
        }
        Self(folder)
    }

    pub fn one_shot_server(&self, bench: &Bench) -> Command {
        bench.command(self.0.join("node_modules/.bin/mcp-server-commands"))
    }

    pub fn tmux_server(&self, bench: &Bench) -> Command {
        let mut command = bench.command(self.0.join("bin/tmux-mcp-rs"));
        command.arg("--socket").arg(bench.path("tmux.sock"));
        command
    }

    /// Runs `echo hi` in a pane of its own, to the output and the exit code.
    pub fn tmux_echo(&self, bench: &Bench) -> impl FnMut() {
        let mut tmux = bench.command("tmux");
        tmux.arg("-S").arg(bench.path("tmux.sock"));
        let pane =
            output(tmux.args(["new-session", "-dP", "-F", "#{pane_id}", "-s", "peer", "bash"]), "");
        let mut server = Server::start(&mut self.tmux_server(bench));
        move || {
            let begun = server
                .call("execute-command", json!({"paneId": pane.trim(), "command": "echo hi"}));
            let id = serde_json::from_str::<Value>(&begun).unwrap()["commandId"].take();
            let ended =
                server.call("get-command-result", json!({"commandId": id, "waitMs": 10_000}));
            assert!(ended.contains("completed"), "{ended}");
        }
    }

    pub fn hook(&self, bench: &Bench) -> Command {
        let mut command = bench.command(self.0.join("node_modules/.bin/cc-safety-net"));
        command.args(["hook", "--coding-cli"]);
        command
    }

    pub fn median_check(&self, bench: &Bench, corpus: &Path) -> Duration {
        let mut node = bench.command("node");
        node.current_dir(&self.0).args(["--input-type=module", "-e", TIME_CHECKS]);
        Duration::from_nanos(
            output(node.arg(corpus).arg(bench.path("project")), "").trim().parse().unwrap(),
        )
    }
}
