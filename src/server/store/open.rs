//! Opening a store.

use std::time::Duration;

use anyhow::Context;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyConnection, AnyPool, Connection};

use super::database::Store;
use super::dialect::Dialect;
use super::location::Location;
use super::setback::Setback;
use super::transaction::Transaction;
use super::writer::{Clock, Writer};
use super::{deliveries, pooler, schema, steps, tasks};
use crate::server::failure::Result;

/// A connection that has been idle for less than this is used without the round trip of testing it.
const TRUSTED_IDLE_TIME: Duration = Duration::from_millis(100);
/// How long a read waits for a connection.
const ACQUIRE_WITHIN: Duration = Duration::from_secs(5);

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
        let mut connection = first_connection(&options, dialect).await?;
        let header = schema::migrate(&mut connection, dialect).await?;
        let clock = Clock::new(header.clock);
        let store = Self {
            id: header.id,
            opened_at: header.clock,
            readers: reader_pool(options.clone(), dialect),
            writer: Writer::spawn(
                connection,
                options,
                dialect,
                clock.clone(),
                |tx, setback| Box::pin(move_deadlines_back(tx, *setback)),
            ),
            clock,
        };
        store.mend_any_setback(header.written_at).await;
        Ok(store)
    }
}

async fn first_connection(options: &AnyConnectOptions, dialect: &Dialect) -> Result<AnyConnection> {
    let mut connection = dialect.connect(options).await?;
    if dialect.may_be_pooled {
        pooler::check(&mut connection, options, dialect).await?;
    }
    Ok(connection)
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

async fn move_deadlines_back(tx: &mut Transaction, setback: Setback) -> Result<()> {
    let seconds = setback.microseconds / 1_000_000;
    tracing::warn!(
        seconds,
        "the time has gone back, so leases and retries are moved back with it"
    );
    tasks::move_leases_back(tx, setback).await?;
    steps::move_leases_back(tx, setback).await?;
    deliveries::move_back(tx, setback).await?;
    // Taking a number moves the clock, which wakes whoever sleeps until one of the old times.
    tx.next_number();
    Ok(())
}
