//! Reaching the configured service or, with none, starting one inside this process.

use anyhow::{Context, Result, ensure};
use tokio::runtime::{Builder, Runtime};

use super::output::say;
use crate::client::{self, Client, Unsent};
use crate::config::Settings;
use crate::server;

/// A client, with the service that it reaches if that runs inside this process.
pub struct Connection {
    pub client: Client,
    embedded: Option<server::Running>,
}

impl Connection {
    pub async fn open(settings: &Settings) -> Result<Self> {
        let Some(url) = &settings.url else {
            // Work that was meant for a team must not be queued, unnoticed, on this machine.
            ensure!(
                settings.token.is_none(),
                "there is a token but no address; set SIGNOFF_URL, or remove the token"
            );
            return Self::embed(server::Options::embedded(settings)).await;
        };
        // A bad address is the first thing to put right, with a token or without.
        let client = Client::new(url, settings.token.as_deref().unwrap_or_default())?;
        ensure!(
            settings.token.is_some(),
            "there is no token for {url}; run `signoff login {url}`, or set SIGNOFF_TOKEN"
        );
        Ok(Self {
            client,
            embedded: None,
        })
    }

    pub async fn embed(options: server::Options) -> Result<Self> {
        let running = server::start(options).await?;
        Ok(Self {
            client: Client::new(&running.url, running.token.as_deref().unwrap_or_default())?,
            embedded: Some(running),
        })
    }

    pub async fn close(self) {
        // The client's idle connections would hold up the server's shutdown.
        drop(self.client);
        if let Some(running) = self.embedded {
            running.shutdown().await;
        }
    }
}

/// It has two threads on any machine. A command waits for others far more than it computes, and
/// each thread costs time at the start.
pub fn runtime() -> Result<Runtime> {
    Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
        .context("cannot start threads")
}

/// Runs a command that has no screen against the service, after sending the verdicts that earlier
/// runs left.
pub fn with_service<T>(
    settings: &Settings,
    command: impl AsyncFnOnce(&Client) -> Result<T>,
) -> Result<T> {
    runtime()?.block_on(async {
        let connection = Connection::open(settings).await?;
        match client::send_unsent(&connection.client, settings).await {
            Ok(unsent) => report_unsent(&unsent),
            // The command's own request will fail in the same way, and say so.
            Err(why) if why.is_transient() || why.problem().is_some() => {}
            Err(why) => say(format_args!("the outbox was not sent: {why}")),
        }
        let result = command(&connection.client).await;
        connection.close().await;
        result
    })
}

/// Tells the person of each verdict that the service does not have, and what they can do about it.
pub fn report_unsent(all: &[Unsent]) {
    for unsent in all {
        let task = &unsent.task;
        say(format_args!(
            "your verdict on {} ({}) {}",
            task.job,
            task.title,
            fate(unsent)
        ));
    }
}

fn fate(unsent: &Unsent) -> String {
    match &unsent.refused {
        None => "is not sent yet. It leaves when signoff next reaches the service".into(),
        Some(problem) if unsent.can_be_retried() => format!(
            "was refused: {problem}. To send it again or discard it, run `signoff` and press U"
        ),
        Some(problem) => format!("was refused: {problem}. Run `signoff` to see it or discard it"),
    }
}
