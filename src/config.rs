//! The user's settings. Each comes from a flag, or else the environment, or else `config.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// It has no `Debug`, since it holds a token.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub url: Option<String>,
    pub token: Option<String>,
    pub signing_key: Option<PathBuf>,
    pub database_url: Option<String>,
    pub undo_seconds: Option<u64>,
    pub theme: Theme,
    pub mouse: Option<bool>,
    /// Ring when work arrives in an empty queue.
    pub bell: Option<bool>,
    /// A command's name, and the keys that replace its own.
    pub keys: BTreeMap<String, Vec<String>>,
    /// The model for a lens or step that names none.
    pub model: Option<String>,
    /// The `[models.NAME]` tables. The lenses parse them, since they know what a model needs.
    pub models: toml::Table,
    /// Lenses that `--lens` may name, defined as in a service file.
    pub lens: toml::Table,
    #[serde(skip)]
    pub config_dir: PathBuf,
    #[serde(skip)]
    pub data_dir: PathBuf,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// Follow the terminal's background.
    #[default]
    Auto,
    Dark,
    Light,
}

impl Settings {
    /// Reads the settings. `url` and `token` are what flags gave, if anything.
    pub fn load(url: Option<String>, token: Option<String>) -> Result<Self> {
        let (config_dir, data_dir) = match variable("SIGNOFF_HOME") {
            Some(home) => (PathBuf::from(&home), PathBuf::from(home)),
            None => directories::ProjectDirs::from("", "", "signoff")
                .map(|dirs| (dirs.config_dir().into(), dirs.data_local_dir().into()))
                .context(
                    "there is no home folder; set SIGNOFF_HOME to a folder for settings and data",
                )?,
        };
        let path = config_dir.join("config.toml");
        let text = read(&path)?;
        let file: Self = toml::from_str(&text).map_err(|why| mistake(&path, &text, &why))?;
        let url = url.or_else(|| variable("SIGNOFF_URL"));
        // The token that was kept for one host is not offered to another.
        let is_other_host = match (&url, &file.url) {
            (Some(given), Some(kept)) => host(given) != host(kept),
            _ => false,
        };
        let kept_token = if is_other_host { None } else { file.token };
        Ok(Self {
            url: url.or(file.url),
            token: token.or_else(|| variable("SIGNOFF_TOKEN")).or(kept_token),
            signing_key: variable("SIGNOFF_SIGNING_KEY")
                .map(PathBuf::from)
                .or(file.signing_key.map(|key| locate(key, &config_dir))),
            database_url: variable("SIGNOFF_DATABASE_URL").or(file.database_url),
            config_dir,
            data_dir,
            ..file
        })
    }

    /// How long a verdict can be taken back before it is sent.
    pub fn undo_time(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.undo_seconds.unwrap_or(5))
    }
}

/// The text of `config.toml`, which need not be there.
pub fn read(path: &Path) -> Result<String> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(String::new()),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !damaged,
        "{} is not UTF-8 text; save it as that",
        path.display()
    );
    Ok(text.into())
}

/// The error for a file that does not parse. It does not quote the line, which may hold the token.
fn mistake(path: &Path, text: &str, why: &toml::de::Error) -> anyhow::Error {
    let before = why
        .span()
        .and_then(|span| text.get(..span.start))
        .unwrap_or_default();
    anyhow::anyhow!(
        "{} has a mistake on line {}: {}",
        path.display(),
        before.split('\n').count(),
        why.message()
    )
}

/// No shell has seen a path in the file, so `~` is ours to expand, and it is relative to the file.
fn locate(path: PathBuf, config_dir: &Path) -> PathBuf {
    if let Ok(from_home) = path.strip_prefix("~")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(from_home);
    }
    config_dir.join(path)
}

/// Reads an environment variable. One that is empty counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn host(url: &str) -> Option<String> {
    Some(url::Url::parse(url).ok()?.host_str()?.into())
}
