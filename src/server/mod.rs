//! The job service: routes, auth, the store, the runner that carries out the flow's effects, events and quality.

mod access;
mod app;
mod blind;
mod budget;
mod change;
mod decide;
mod events;
mod export;
mod failure;
mod history;
mod job;
mod listen;
mod orders;
mod people;
mod quality;
mod queue;
mod reply;
mod routes;
mod runner;
mod store;
mod view;
mod webhook;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::task::JoinHandle;

use self::app::App;
use self::failure::{Failure, Result};
pub use self::people::{People, Person};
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
    /// How long a person holds a task without renewing. A runner's lease is no longer.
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
        Self {
            database: None,
            embedded: true,
            ..Self::shared(settings)
        }
    }

    fn location(&self) -> anyhow::Result<store::Location> {
        store::Location::new(self.database.as_deref(), &self.settings.data_dir)
    }
}

pub struct Running {
    /// `http://ADDR`, as bound.
    pub url: String,
    /// The embedded person's. Empty at a shared service.
    pub token: String,
    app: Arc<App>,
    tasks: [JoinHandle<()>; 4],
}

impl Running {
    /// Finishes the requests in flight, gives running steps a moment, and leaves the rest to the next runner.
    pub async fn shutdown(self) {
        self.app.stopping.cancel();
        for task in self.tasks {
            task.await.ok();
        }
        self.app.store.close().await;
    }
}

pub async fn start(options: Options) -> anyhow::Result<Running> {
    let token = if options.embedded {
        people::new_token()
    } else {
        String::new()
    };
    let app = Arc::new(App::open(&options, &token).await?);
    webhook::check_secrets(&app.services)?;
    let listener = tokio::net::TcpListener::bind(&options.listen)
        .await
        .with_context(|| {
            format!(
                "cannot listen on {}; give another address with --listen",
                options.listen
            )
        })?;
    let url = format!("http://{}", listener.local_addr()?);
    let tasks = [
        tokio::spawn(listen::serve(
            listener,
            routes::router(app.clone()),
            app.stopping.clone(),
        )),
        tokio::spawn(runner::run(app.clone())),
        tokio::spawn(events::follow_other_processes(app.clone())),
        tokio::spawn(webhook::run(app.clone())),
    ];
    Ok(Running {
        url,
        token,
        app,
        tasks,
    })
}
