use super::Exit;
use crate::config::Settings;

pub fn run(_settings: Settings) -> anyhow::Result<Exit> {
    anyhow::bail!("`queue` is not built yet")
}
