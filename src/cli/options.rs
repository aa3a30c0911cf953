//! The settings that every subcommand shares, each a flag and a variable.

use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Options {
    /// The policy file [default: ~/.config/forge-bash/policy.yaml, else the built-in policy]
    #[arg(long, global = true, env = "FORGE_BASH_POLICY", value_name = "FILE")]
    pub policy: Option<PathBuf>,
}
