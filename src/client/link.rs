//! Whether the service is there, and is still the same store and person. One task probes; the others wait for it.

use std::path::Path;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::disk::{self, Keep, aside};
use super::{Client, Desk, Error, Notice, Result};
use crate::packet::Me;

/// How long a person waits for the service, where they could go on without it.
pub const PATIENCE: Duration = Duration::from_secs(5);

/// Why the service is out of reach, while it is.
pub struct Link(watch::Sender<Option<String>>);

impl Link {
    pub fn new(trouble: Option<String>) -> Self {
        Self(watch::Sender::new(trouble))
    }
}

/// Pauses that double up to 5 s, spread so that a team does not return all at once.
pub struct Backoff(ExponentialBackoff);

impl Default for Backoff {
    fn default() -> Self {
        let pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(25))
            .with_max_delay(PATIENCE / 2);
        Self(pauses.with_jitter().without_max_times().build())
    }
}

impl Backoff {
    pub fn pause(&mut self) -> Duration {
        self.0.next().unwrap_or(PATIENCE)
    }
}

/// Who the token is. With the service out of reach: who it was last time, and the trouble.
pub async fn identify(client: &Client, data_dir: &Path) -> Result<(Me, Option<String>)> {
    let path = disk::json_path(&data_dir.join("logins"), client.login());
    let known: Option<Me> = disk::load(&path).unwrap_or_default();
    let answer = if known.is_some() {
        patiently(client, client.me()).await
    } else {
        client.me().await
    };
    match (answer, known) {
        (Ok(me), _) if me.store.is_empty() => {
            Err(client.unreachable("its answer is not a signoff service's"))
        }
        (Ok(me), known) => {
            // The embedded service has a new address and token every time.
            if !me.embedded && known.as_ref() != Some(&me) {
                let me = me.clone();
                aside(move || disk::save(&path, &me, Keep::AsCache)).await?;
            }
            Ok((me, None))
        }
        (Err(why), Some(known)) if why.is_transient() => Ok((known, Some(why.to_string()))),
        (Err(why), _) => Err(why),
    }
}

pub async fn patiently<T>(client: &Client, call: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(PATIENCE, call)
        .await
        .unwrap_or_else(|_| Err(client.silent(PATIENCE)))
}

impl Desk {
    /// Why the desk is offline, while it is.
    pub fn trouble(&self) -> Option<String> {
        self.0.link.0.borrow().clone()
    }

    pub(super) fn is_online(&self) -> bool {
        self.0.link.0.borrow().is_none()
    }

    pub(super) async fn until_online(&self, online: bool) {
        self.0
            .link
            .0
            .subscribe()
            .wait_for(|trouble| trouble.is_none() == online)
            .await
            .ok();
    }

    /// Passes a call's result on, having gone offline if that is what it means.
    pub(super) fn observe<T>(&self, result: Result<T>) -> Result<T> {
        if let Err(why) = &result
            && (matches!(why, Error::Unreachable { .. })
                || why.problem().is_some_and(|problem| problem.status == 401))
        {
            self.set_trouble(Some(why.to_string()));
        }
        result
    }

    /// Asks the service who we are, and says whether the desk is online after that.
    pub(super) async fn probe(&self) -> bool {
        self.set_trouble(match patiently(self.client(), self.client().me()).await {
            Ok(me) if (&me.store, &me.name) == (&self.me().store, &self.me().name) => None,
            Ok(_) => Some(format!(
                "{} now serves another store; start signoff again to use it",
                self.client().url()
            )),
            Err(why) => Some(why.to_string()),
        });
        self.is_online()
    }

    pub(super) async fn keep_reconnecting(self) {
        loop {
            self.until_online(false).await;
            let mut backoff = Backoff::default();
            while !self.is_online() {
                sleep(backoff.pause()).await;
                self.probe().await;
            }
        }
    }

    fn set_trouble(&self, trouble: Option<String>) {
        self.0.link.0.send_if_modified(|current| {
            let changed = current.is_none() != trouble.is_none();
            *current = trouble;
            if changed {
                self.notify(Notice::Online(current.is_none()));
            }
            changed
        });
    }
}
