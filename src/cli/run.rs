//! `forge-bash run`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &super::Options) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("run is not built yet")
}
