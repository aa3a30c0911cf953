//! `forge-bash serve`: MCP on stdio.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::options::{Options, Tools};
use super::runner::with_runner;
use crate::mcp::{self, ONE_SHOT, TERMINAL, Toolset};

const HINT: &str =
    "forge-bash is an MCP server, and now waits for a client on stdin (Ctrl-D quits).
To run a command: forge-bash run 'echo hi'. To set up a client: forge-bash setup --help.";

pub fn run(options: &Options) -> anyhow::Result<ExitCode> {
    let toolsets: &[Toolset] = match options.tools {
        Tools::All => &[ONE_SHOT, TERMINAL],
        Tools::Exec => &[ONE_SHOT],
        Tools::Terminal => &[TERMINAL],
    };
    with_runner(options, async |runner, stop| {
        if io::stdin().is_terminal() {
            super::tell(HINT);
        }
        runner.resume(options.tools != Tools::Exec);
        mcp::serve(runner, toolsets, stop).await?;
        Ok(ExitCode::SUCCESS)
    })
}
