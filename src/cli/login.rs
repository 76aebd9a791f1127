use super::Exit;
use crate::config::Settings;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _token: Option<String>, _settings: Settings) -> anyhow::Result<Exit> {
    anyhow::bail!("`login` is not built yet")
}
