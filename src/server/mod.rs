//! The job service: routes, auth, the store, the runner that carries out the flow's effects, events and quality.

use std::path::PathBuf;
use std::time::Duration;

use crate::config::Settings;

#[derive(Clone)]
pub struct Options {
    pub settings: Settings,
    /// `postgres://…`, `sqlite:PATH` or a path. With none, the SQLite file in the data folder.
    pub database: Option<String>,
    pub listen: String,
    /// A folder of service files, beside the built-in services.
    pub services: Option<PathBuf>,
    pub sandbox: bool,
    /// Inside another command: one person, who holds every role, with a token that lasts as long as the process.
    pub embedded: bool,
    /// How long a person or a runner holds work without renewing.
    pub lease: Duration,
}

impl Options {
    /// For `signoff serve`.
    pub fn shared(settings: &Settings) -> Self {
        Self {
            settings: settings.clone(),
            database: settings.database_url.clone(),
            listen: "127.0.0.1:0".into(),
            services: Some(settings.config_dir.join("services")).filter(|folder| folder.is_dir()),
            sandbox: false,
            embedded: false,
            lease: Duration::from_secs(60),
        }
    }

    pub fn embedded(settings: &Settings) -> Self {
        Self { database: None, embedded: true, ..Self::shared(settings) }
    }
}

pub struct Running {
    /// `http://ADDR`, as bound.
    pub url: String,
    /// The embedded person's. Empty at a shared service.
    pub token: String,
}

impl Running {
    /// Finishes the requests in flight, and gives up the runner's leases.
    pub async fn shutdown(self) {}
}

pub async fn start(_options: Options) -> anyhow::Result<Running> {
    anyhow::bail!("the job service is not built yet")
}
