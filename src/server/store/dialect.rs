//! All that differs between SQLite and PostgreSQL.

use std::time::Duration;

use sqlx::any::AnyConnectOptions;
use sqlx::{AnyConnection, ConnectOptions};

const CONNECT_WITHIN: Duration = Duration::from_secs(10);
const BUSY_RETRIES: usize = 500;
const BUSY_PAUSE: Duration = Duration::from_millis(10);

pub struct Dialect {
    /// Run once on each new connection.
    session_settings: &'static str,
    /// Begins a transaction that keeps other processes from migrating at the same time.
    pub begin_migration: &'static str,
    /// Begins a transaction, waits for all other writers, and then gives the store's `format`, `clock` and `written_at`.
    pub begin_write: &'static str,
    /// Gives a row if the store's tables have been made.
    pub find_store: &'static str,
    /// Migrations are written with PostgreSQL's types. Each pair is one of those, and this database's word for it.
    renamed_types: &'static [(&'static str, &'static str)],
    /// How many connections may read at once.
    pub readers: u32,
    /// Whether an idle connection may have been closed from the other end.
    pub drops_connections: bool,
    /// Whether a pooler, such as PgBouncer, may stand in front of the database.
    pub may_be_pooled: bool,
}

pub const SQLITE: Dialect = Dialect {
    session_settings: "PRAGMA busy_timeout = 20000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
                       PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 33554432; PRAGMA wal_autocheckpoint = 4000",
    begin_migration: "BEGIN IMMEDIATE",
    begin_write: "BEGIN IMMEDIATE; SELECT format, clock, written_at FROM store",
    find_store: "SELECT 1 FROM sqlite_schema WHERE name = 'store'",
    renamed_types: &[
        ("BIGINT PRIMARY KEY", "INTEGER PRIMARY KEY"),
        ("BYTEA", "BLOB"),
        ("TEXT COLLATE \"C\"", "TEXT"),
    ],
    readers: 4,
    drops_connections: false,
    may_be_pooled: false,
};

pub const POSTGRES: Dialect = Dialect {
    session_settings: "SET lock_timeout = '20s'",
    // A server that stalls while it has a lock is cut off, so that the others go on. Each transaction sets that for
    // itself, because a pooler may run it in any session.
    begin_migration: "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '15s'; \
                      SELECT 1 FROM pg_advisory_xact_lock(7369676)",
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED; \
                  SELECT format, clock, written_at, set_config('idle_in_transaction_session_timeout', '15s', true) \
                  FROM store FOR UPDATE",
    find_store: "SELECT 1 FROM pg_tables WHERE tablename = 'store' AND schemaname = current_schema()",
    renamed_types: &[],
    readers: 8,
    drops_connections: true,
    may_be_pooled: true,
};

impl Dialect {
    pub async fn connect(&self, options: &AnyConnectOptions) -> sqlx::Result<AnyConnection> {
        let connecting = tokio::time::timeout(CONNECT_WITHIN, options.connect());
        let mut connection = connecting.await.map_err(std::io::Error::from)??;
        self.set_up(&mut connection).await?;
        Ok(connection)
    }

    pub async fn set_up(&self, connection: &mut AnyConnection) -> sqlx::Result<()> {
        let mut retries = 0;
        loop {
            let settings = sqlx::raw_sql(self.session_settings);
            match settings.execute(&mut *connection).await {
                Ok(_) => return Ok(()),
                // When processes race to turn a new file to WAL, SQLite says "busy" at once, whatever the time-out.
                Err(error) if is_busy(&error) && retries < BUSY_RETRIES => retries += 1,
                Err(error) => return Err(error),
            }
            tokio::time::sleep(BUSY_PAUSE).await;
        }
    }

    /// A migration, with its types in this database's words.
    pub fn translate(&self, migration: &str) -> String {
        let mut sql = migration.to_owned();
        for (postgres_type, own_type) in self.renamed_types {
            sql = sql.replace(postgres_type, own_type);
        }
        sql
    }
}

fn is_busy(error: &sqlx::Error) -> bool {
    const SQLITE_BUSY: &str = "5";
    let code = error.as_database_error().and_then(|error| error.code());
    code.is_some_and(|code| code == SQLITE_BUSY)
}
