//! `--database`, which the commands that open the service's store share.

use crate::config::Settings;
use crate::server::Options;

#[derive(clap::Args)]
pub struct StoreArgs {
    /// postgres://…, or a SQLite file [default: SIGNOFF_DATABASE_URL, or signoff.db in the data folder]
    #[arg(long, value_name = "URL", global = true)]
    database: Option<String>,
}

impl StoreArgs {
    pub fn options(self, settings: &Settings) -> Options {
        let mut options = Options::shared(settings);
        options.database = self.database.or(options.database);
        options
    }
}
