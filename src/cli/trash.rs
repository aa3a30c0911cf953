//! `forge-bash trash`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &super::Options) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("trash is not built yet")
}
