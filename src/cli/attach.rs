//! `forge-bash attach`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &super::Options) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("attach is not built yet")
}
