//! The command line. Each subcommand has a file; errors are printed here, once.

mod attach;
mod audit;
mod check;
mod doctor;
mod explain;
mod help;
mod hook;
mod options;
mod policy;
mod relay;
mod run;
mod runner;
mod serve;
mod sessions;
mod setup;
mod time;
mod trash;
mod undo;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use options::Options;

/// A shell for AI agents: checks, records and runs bash commands, and never asks.
///
/// With no subcommand, serves MCP on stdio.
#[derive(Parser)]
#[command(name = "forge-bash", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

// Only the chosen subcommand has its arguments built, as a hook starts for every command.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Serve MCP on stdio
    Serve,
    /// Check, record and run one command
    Run(run::Args),
    /// Give the policy's verdict on a command, without running or recording it
    Check(check::Args),
    /// Create, validate, show and test a policy
    Policy(policy::Args),
    /// Read the audit log
    Audit(audit::Args),
    /// Move files to a trash folder, from which they can be restored
    Trash(trash::Args),
    /// Put back what a command did to the files, or list the steps
    Undo(undo::Args),
    /// Set up an MCP client, or take forge-bash out of one
    Setup(setup::Args),
    /// Answer a client's hook, to check and record the commands of its built-in shell
    Hook(hook::Args),
    /// Check the installation and say how to mend what fails
    Doctor,
    /// Attach to the agent's terminal
    Attach(attach::Args),
    /// List the agents' terminals and jobs, or close one
    Sessions(sessions::Args),
    /// Carry a terminal's output and input; tmux starts this
    #[command(hide = true)]
    Relay(relay::Args),
    /// Print a completion script
    Completions {
        // The name `shell` is taken by the global setting.
        #[arg(id = "completed_shell", value_name = "SHELL")]
        shell: clap_complete::Shell,
    },
}

/// Runs the `forge-bash` command line on this process's arguments.
pub fn main() -> ExitCode {
    if let Some(code) = crate::backend::stand_ins::act_as_stand_in() {
        return code;
    }
    let Cli { command, mut options } = parse();
    options.expand_project();
    let outcome = match command.unwrap_or(Command::Serve) {
        Command::Serve => serve::run(&options),
        Command::Run(args) => run::run(args, &options),
        Command::Check(args) => check::run(args, &options),
        Command::Policy(args) => policy::run(args, &options),
        Command::Audit(args) => audit::run(args, &options),
        Command::Trash(args) => trash::run(args, &options),
        Command::Undo(args) => undo::run(args, &options),
        Command::Setup(args) => setup::run(args, &options),
        Command::Hook(args) => hook::run(args, &options),
        Command::Doctor => doctor::run(&options),
        Command::Attach(args) => attach::run(args, &options),
        Command::Sessions(args) => sessions::run(args, &options),
        Command::Relay(args) => relay::run(args),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        if !is_broken_pipe(&error) {
            warn(error);
        }
        ExitCode::from(2)
    })
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe)
}

/// Prints on stdout. A closed pipe is ignored, as it must not stop the work half done.
fn say(line: impl Display) {
    let _ = writeln!(io::stdout(), "{line}");
}

/// As [`say`], on stderr.
fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

fn warn(message: impl Display) {
    tell(format!("forge-bash: {message:#}"));
}

/// An empty variable counts as unset, because client configs often leave one empty.
fn without_empty_variables(command: clap::Command) -> clap::Command {
    command.mut_args(|arg| {
        let is_empty =
            arg.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
        if is_empty { arg.env(None) } else { arg }
    })
}

/// The settings, and only the subcommands that the arguments name. clap copies every setting into
/// every subcommand, which would slow each hook.
fn short_command_line() -> clap::Command {
    let arguments: Vec<_> = std::env::args_os().collect();
    let all = Command::augment_subcommands(clap::Command::default());
    let named = all.get_subcommands().filter(|it| arguments.contains(&it.get_name().into()));
    Options::augment_args(clap::Command::default()).subcommands(named.cloned())
}

fn parse() -> Cli {
    // Only a second parse, for a help page or an error, builds the whole command line.
    let matches = without_empty_variables(short_command_line()).try_get_matches();
    let whole = || help::documented(without_empty_variables(Cli::command()));
    let matches = matches.unwrap_or_else(|_| whole().get_matches());
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    // The generator panics on a failed write, so it gets a buffer.
    let mut script = Vec::new();
    // Its bash script completes nothing past a subcommand if the program's name has a hyphen.
    let name = if shell == clap_complete::Shell::Bash { "forge_bash" } else { "forge-bash" };
    clap_complete::generate(shell, &mut Cli::command(), name, &mut script);
    let script = String::from_utf8(script)?.replace("default forge_bash", "default forge-bash");
    io::stdout().write_all(script.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
