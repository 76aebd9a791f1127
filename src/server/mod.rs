//! The job service.
//!
//! Each module imports only those below it:
//!
//! | Modules | Hold |
//! |---|---|
//! | `routes` | HTTP: connections, and a handler for each route |
//! | `runner` | carrying out the steps that need a lens, a model or a program |
//! | `tasks` | the queue, leases, verdicts and their history |
//! | `jobs` | orders, and turning what the step machine decides into a commit |
//! | `webhook`, `quality`, `events`, `people` | deliveries, the lenses' statistics, event streams, and tokens |
//! | `app`, `listeners`, `options` | what every request shares |
//! | `store` | the database, and all of the SQL |
//! | `records` | what is stored, as plain values, and who may see it |
//! | `workers`, `compute`, `units`, `failure` | background tasks, long computations, time and money, and errors |

mod app;
mod compute;
mod events;
mod failure;
mod jobs;
mod listeners;
mod options;
mod people;
mod quality;
mod records;
mod routes;
mod runner;
#[cfg(test)]
mod several_tasks;
mod store;
mod tasks;
mod units;
mod webhook;
mod workers;

use std::sync::Arc;

use anyhow::Context;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use self::app::App;
pub use self::options::Options;
pub use self::people::People;
pub use self::records::access::Person;

/// A service that is answering requests.
pub struct Running {
    /// `http://` and the address that was bound.
    pub url: String,
    /// The embedded service's token. A shared service has none of its own.
    pub token: Option<String>,
    app: Arc<App>,
    loops: [JoinHandle<()>; 4],
}

impl Running {
    /// Finishes the requests in flight, gives running steps a moment, and leaves the rest to the next runner.
    pub async fn shutdown(self) {
        self.app.stopping.cancel();
        for running in self.loops {
            running.await.ok();
        }
        self.app.store.close().await;
    }
}

/// Opens the store, and answers requests until [`Running::shutdown`].
pub async fn start(options: Options) -> anyhow::Result<Running> {
    let embedded_token = options.embedded.then(people::new_token);
    let app = Arc::new(App::open(&options, embedded_token.as_deref()).await?);
    webhook::check_secrets(&app.services)?;

    let address = &options.listen;
    let listener = TcpListener::bind(address).await.with_context(|| {
        format!("cannot listen on {address}; give another address with --listen")
    })?;
    let url = format!("http://{}", listener.local_addr()?);
    let loops = [
        tokio::spawn(routes::serve(listener, app.clone())),
        tokio::spawn(runner::run(app.clone())),
        tokio::spawn(events::follow_other_processes(app.clone())),
        tokio::spawn(webhook::run(app.clone())),
    ];
    Ok(Running {
        url,
        token: embedded_token,
        app,
        loops,
    })
}
