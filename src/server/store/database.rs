//! An open store: learning of its commits, and closing it.

use sqlx::AnyPool;
use tokio::sync::watch;

use super::setback::Setback;
use super::writer::{Clock, Writer, advance_clock};
use crate::server::failure::Result;
use crate::server::units::Moment;

pub struct Store {
    /// Chosen when the store was made, so it outlives any address.
    pub id: String,
    /// The last number that it had given out when this process opened it.
    pub opened_at: i64,
    pub(super) readers: AnyPool,
    pub(super) writer: Writer,
    pub(super) clock: Clock,
}

impl Store {
    /// Changes at once when this process commits something new, and at a `poll` when another has.
    pub fn watch_commits(&self) -> watch::Receiver<i64> {
        self.clock.subscribe()
    }

    /// Learns of other processes' commits, and says whether there were any.
    pub async fn poll(&self) -> Result<bool> {
        let (latest, written_at) = sqlx::query_as("SELECT clock, written_at FROM store")
            .fetch_one(&self.readers)
            .await?;
        self.mend_any_setback(Moment(written_at)).await;
        Ok(advance_clock(&self.clock, latest))
    }

    /// Any write mends a setback, so this makes an empty one. If that fails, the next poll tries again.
    pub(super) async fn mend_any_setback(&self, written_at: Moment) {
        if Setback::since(written_at, Moment::now()).is_some() {
            let nothing = self.writer.write((), |_, ()| Box::pin(async { Ok(()) }));
            nothing.await.ok();
        }
    }

    /// Lets the writes that were already asked for finish first.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}
