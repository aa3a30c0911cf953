//! `forge-bash serve`.

pub fn run(_: &super::Options) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("serve is not built yet")
}
