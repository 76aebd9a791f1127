//! How a service is to be run.

use std::path::PathBuf;
use std::time::Duration;

use super::store::Location;
use crate::config::Settings;

#[derive(Clone)]
pub struct Options {
    pub settings: Settings,
    /// `postgres://…`, `sqlite:PATH` or a path. With none, the store is the SQLite file in the data folder.
    pub database: Option<String>,
    /// The address and port to listen on.
    pub listen: String,
    /// A folder of service files, which are offered beside the built-in services.
    pub services: Option<PathBuf>,
    /// Whether AI steps and all lenses are simulated.
    pub sandbox: bool,
    /// Whether it runs inside another command. It then serves one person, who holds every role, with a token that
    /// lasts as long as the process.
    pub embedded: bool,
    /// How long a person holds a task without renewing. A runner's lease on a step is never longer.
    pub lease: Duration,
}

impl Options {
    /// The defaults of `signoff serve`.
    pub fn shared(settings: &Settings) -> Self {
        let services = settings.config_dir.join("services");
        Self {
            settings: settings.clone(),
            database: settings.database_url.clone(),
            listen: "127.0.0.1:0".into(),
            services: services.is_dir().then_some(services),
            sandbox: false,
            embedded: false,
            lease: Duration::from_secs(60),
        }
    }

    /// For a command that has no service configured, and so runs its own.
    pub fn embedded(settings: &Settings) -> Self {
        Self {
            database: None,
            embedded: true,
            ..Self::shared(settings)
        }
    }

    pub(super) fn location(&self) -> anyhow::Result<Location> {
        Location::new(self.database.as_deref(), &self.settings.data_dir)
    }
}
