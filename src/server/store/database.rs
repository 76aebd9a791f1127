//! Opening and closing a store, and learning of its commits.

use std::time::Duration;

use anyhow::Context;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyPool, Connection};
use tokio::sync::watch;

use super::dialect::Dialect;
use super::location::Location;
use super::schema;
use super::writer::{Clock, Writer, advance_clock};
use crate::server::failure::Result;

/// A connection that has been idle for less than this is used without the round trip of testing it.
const TRUSTED_IDLE_TIME: Duration = Duration::from_millis(100);
/// How long a read waits for a connection.
const ACQUIRE_WITHIN: Duration = Duration::from_secs(5);

pub struct Store {
    /// Chosen when the store was made, so it outlives any address.
    pub id: String,
    pub(super) readers: AnyPool,
    pub(super) writer: Writer,
    clock: Clock,
}

impl Store {
    /// Makes the store if there is none, and brings an older one up to date.
    pub async fn open(location: &Location) -> anyhow::Result<Self> {
        Self::connect(location)
            .await
            .with_context(|| format!("cannot open the store at {location}"))
    }

    async fn connect(location: &Location) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        let options = location.prepare()?;
        let dialect = location.dialect();
        let mut connection = dialect.connect(&options).await?;
        let header = schema::migrate(&mut connection, dialect).await?;
        let clock = Clock::new(header.clock);
        Ok(Self {
            id: header.id,
            readers: reader_pool(options.clone(), dialect),
            writer: Writer::spawn(connection, options, dialect, clock.clone()),
            clock,
        })
    }

    /// The last number that the store is known to have given out. No event that was known by then has a higher one.
    pub fn latest_number(&self) -> i64 {
        *self.clock.borrow()
    }

    /// Changes at once when this process commits something new, and at a `poll` when another has.
    pub fn watch_commits(&self) -> watch::Receiver<i64> {
        self.clock.subscribe()
    }

    /// Learns of other processes' commits, and says whether there were any.
    pub async fn poll(&self) -> Result<bool> {
        let latest = sqlx::query_scalar("SELECT clock FROM store")
            .fetch_one(&self.readers)
            .await?;
        Ok(advance_clock(&self.clock, latest))
    }

    /// Lets the writes that were already asked for finish first.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

/// It connects only when something is read.
fn reader_pool(options: AnyConnectOptions, dialect: &'static Dialect) -> AnyPool {
    AnyPoolOptions::new()
        .max_connections(dialect.readers)
        .acquire_timeout(ACQUIRE_WITHIN)
        .idle_timeout(None)
        .max_lifetime(None)
        .test_before_acquire(false)
        .before_acquire(move |connection, usage| {
            Box::pin(async move {
                if dialect.drops_connections && usage.idle_for > TRUSTED_IDLE_TIME {
                    connection.ping().await?;
                }
                Ok(true)
            })
        })
        .after_connect(move |connection, _| Box::pin(dialect.set_up(connection)))
        .connect_lazy_with(options)
}
