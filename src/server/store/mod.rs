//! The database, SQLite or PostgreSQL, behind one set of SQL. Reads use the pool; every write goes through `write`.

mod blobs;
mod location;
mod schema;
mod writer;

use std::time::Duration;

use anyhow::Context;
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyPool, Connection};
use tokio::sync::{mpsc, watch};

pub use self::blobs::Blobs;
pub use self::location::Location;
pub use self::writer::{Tx, Value};

/// A connection that worked this lately is used without the round trip of testing it.
const RECENTLY: Duration = Duration::from_millis(100);

pub struct Store {
    /// Outlives any address.
    pub id: String,
    pub pool: AnyPool,
    /// The latest commit that this process knows of.
    pub clock: watch::Sender<i64>,
    writes: mpsc::UnboundedSender<writer::Message>,
}

/// Microseconds since 1970.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

pub fn timestamp(microseconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_microsecond(microseconds).unwrap_or_default()
}

/// Money is stored whole, so that the database adds it exactly.
pub fn billionths(usd: f64) -> i64 {
    (usd * 1e9).round() as i64
}

pub fn dollars(billionths: i64) -> f64 {
    billionths as f64 / 1e9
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
        let (options, dialect) = (location.prepare()?, location.dialect());
        let mut connection = dialect.connect(&options).await?;
        let (id, clock) = schema::migrate(&mut connection, dialect).await?;
        let pool = AnyPoolOptions::new()
            .max_connections(dialect.readers)
            .acquire_timeout(Duration::from_secs(5))
            .idle_timeout(None)
            .max_lifetime(None)
            .test_before_acquire(false)
            .before_acquire(move |connection, past| {
                let may_be_stale = dialect.drops_connections && past.idle_for > RECENTLY;
                Box::pin(async move {
                    if may_be_stale {
                        connection.ping().await.map(|()| true)
                    } else {
                        Ok(true)
                    }
                })
            })
            .after_connect(move |connection, _| Box::pin(dialect.set_up(connection)))
            .connect_lazy_with(options.clone());
        let clock = watch::Sender::new(clock);
        let writes = writer::spawn(connection, options, dialect, clock.clone());
        Ok(Self {
            id,
            pool,
            clock,
            writes,
        })
    }

    /// Learns of commits by other processes, and says whether there were any.
    pub async fn poll(&self) -> super::Result<bool> {
        let latest = sqlx::query_scalar("SELECT clock FROM store")
            .fetch_one(&self.pool)
            .await?;
        Ok(advance(&self.clock, latest))
    }

    /// Lets the writes that were asked for finish first.
    pub async fn close(&self) {
        self.pool.close().await;
        if self.writes.send(writer::Message::Close).is_ok() {
            self.writes.closed().await;
        }
    }
}

fn advance(clock: &watch::Sender<i64>, latest: i64) -> bool {
    clock.send_if_modified(|known| std::mem::replace(known, latest.max(*known)) < latest)
}
