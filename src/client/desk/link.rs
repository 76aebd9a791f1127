//! Whether the service is there, and is still the same store and person. One task probes, and the
//! others wait for it.

use std::path::Path;
use std::sync::Arc;

use tokio::sync::watch;
use tokio::time::sleep;

use super::notice::{Notice, Notifier};
use super::patience::{Backoff, within_patience};
use super::threads::on_disk_thread;
use crate::client::disk::{self, Keep};
use crate::client::error::{Error, Result};
use crate::client::http::Client;
use crate::packet::Me;

#[derive(Clone)]
enum Reach {
    Online,
    Offline { why: String },
}

impl Reach {
    fn offline(why: impl ToString) -> Self {
        Self::Offline {
            why: why.to_string(),
        }
    }

    fn is_online(&self) -> bool {
        matches!(self, Self::Online)
    }
}

/// A client, with who it is to the service and whether it can reach it.
pub struct Link {
    pub client: Client,
    pub me: Me,
    reach: watch::Sender<Reach>,
    notifier: Notifier,
}

impl Link {
    /// Asks the service whose the token is. If the service cannot be reached and has answered that
    /// before, the link starts offline with the earlier answer.
    pub async fn open(client: Client, data_dir: &Path, notifier: Notifier) -> Result<Self> {
        let path = disk::json_path(&data_dir.join("logins"), client.login_hash());
        let known: Option<Me> = disk::load(&path).unwrap_or_default();
        let answer = if known.is_some() {
            within_patience(&client, client.me()).await
        } else {
            client.me().await
        };
        let (me, reach) = match (answer, known) {
            (Ok(me), _) if me.store.is_empty() => return Err(client.not_a_service()),
            (Ok(me), known) => {
                // The embedded service has a new address and token every time.
                if !me.embedded && known.as_ref() != Some(&me) {
                    let me = me.clone();
                    on_disk_thread(move || disk::save(&path, &me, Keep::AsCache)).await?;
                }
                (me, Reach::Online)
            }
            (Err(why), Some(known)) if why.is_transient() => (known, Reach::offline(why)),
            (Err(why), _) => return Err(why),
        };
        Ok(Self {
            client,
            me,
            reach: watch::Sender::new(reach),
            notifier,
        })
    }

    /// Why the link is offline, while it is.
    pub fn trouble(&self) -> Option<String> {
        match &*self.reach.borrow() {
            Reach::Online => None,
            Reach::Offline { why } => Some(why.clone()),
        }
    }

    pub fn is_online(&self) -> bool {
        self.reach.borrow().is_online()
    }

    pub async fn until_online(&self) {
        let mut changes = self.reach.subscribe();
        changes.wait_for(Reach::is_online).await.ok();
    }

    pub async fn until_offline(&self) {
        let mut changes = self.reach.subscribe();
        changes.wait_for(|reach| !reach.is_online()).await.ok();
    }

    /// Passes a call's result on, and goes offline if it shows that the service is out of reach.
    pub fn observe<T>(&self, result: Result<T>) -> Result<T> {
        if let Err(why) = &result
            && (matches!(why, Error::Unreachable { .. }) || why.is_bad_token())
        {
            self.set_reach(Reach::offline(why));
        }
        result
    }

    /// Asks the service who we are, and goes online or offline by its answer.
    pub async fn probe(&self) {
        let reach = match within_patience(&self.client, self.client.me()).await {
            Ok(me) if me.store == self.me.store && me.name == self.me.name => Reach::Online,
            Ok(_) => Reach::offline(format!(
                "{} now serves another store; start signoff again to use it",
                self.client.url()
            )),
            Err(why) => Reach::offline(why),
        };
        self.set_reach(reach);
    }

    pub async fn keep_reconnecting(self: Arc<Self>) {
        loop {
            self.until_offline().await;
            let mut backoff = Backoff::default();
            while !self.is_online() {
                sleep(backoff.next_pause()).await;
                self.probe().await;
            }
        }
    }

    /// The notice is sent under the channel's lock, so that the last notice is always the truth.
    fn set_reach(&self, reach: Reach) {
        self.reach.send_if_modified(|current| {
            let has_changed = current.is_online() != reach.is_online();
            *current = reach;
            if has_changed {
                self.notifier.send(Notice::Online(current.is_online()));
            }
            has_changed
        });
    }
}
