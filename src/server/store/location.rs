//! Where a store is, and all that differs between the two databases.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sqlx::any::AnyConnectOptions;
use sqlx::{AnyConnection, ConnectOptions};
use url::Url;

use crate::private;

pub enum Location {
    File(PathBuf),
    Postgres(Url),
}

pub struct Dialect {
    session: &'static str,
    /// Keeps other processes from migrating at the same time.
    pub begin_migration: &'static str,
    /// Waits for all other writers, then gives the store's format and clock.
    pub begin_write: &'static str,
    /// Gives a row if the store has been made.
    pub find_store: &'static str,
    pub renamed_types: &'static [(&'static str, &'static str)],
    pub readers: u32,
    pub drops_connections: bool,
}

const SQLITE: Dialect = Dialect {
    session: "PRAGMA busy_timeout = 20000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
              PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 33554432; PRAGMA wal_autocheckpoint = 4000",
    begin_migration: "BEGIN IMMEDIATE",
    begin_write: "BEGIN IMMEDIATE; SELECT format, clock FROM store",
    find_store: "SELECT 1 FROM sqlite_schema WHERE name = 'store'",
    renamed_types: &[
        ("BIGINT PRIMARY KEY", "INTEGER PRIMARY KEY"),
        ("BYTEA", "BLOB"),
        ("TEXT COLLATE \"C\"", "TEXT"),
    ],
    readers: 4,
    drops_connections: false,
};

/// A server that stalls with the write lock is cut off, so that the others go on.
const POSTGRES: Dialect = Dialect {
    session: "SET idle_in_transaction_session_timeout = '15s'; SET lock_timeout = '20s'",
    begin_migration: "BEGIN; SELECT 1 FROM pg_advisory_xact_lock(7369676)",
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT format, clock FROM store FOR UPDATE",
    find_store: "SELECT 1 FROM pg_tables WHERE tablename = 'store' AND schemaname = current_schema()",
    renamed_types: &[],
    readers: 8,
    drops_connections: true,
};

impl Dialect {
    pub async fn connect(&self, options: &AnyConnectOptions) -> sqlx::Result<AnyConnection> {
        let connecting = tokio::time::timeout(Duration::from_secs(10), options.connect());
        let mut connection = connecting.await.map_err(std::io::Error::from)??;
        self.set_up(&mut connection).await?;
        Ok(connection)
    }

    pub async fn set_up(&self, connection: &mut AnyConnection) -> sqlx::Result<()> {
        // When processes race to turn a new file to WAL, SQLite says "busy" at once, whatever the time-out.
        let busy = |error: &sqlx::Error| {
            error
                .as_database_error()
                .and_then(|e| e.code())
                .is_some_and(|code| code == "5")
        };
        let mut tries = 0..500;
        loop {
            match sqlx::raw_sql(self.session).execute(&mut *connection).await {
                Err(error) if busy(&error) && tries.next().is_some() => {
                    tokio::time::sleep(Duration::from_millis(10)).await
                }
                done => return done.map(drop),
            }
        }
    }
}

impl Location {
    /// With no `database`, the SQLite file in the data folder.
    pub fn new(database: Option<&str>, data_dir: &Path) -> Result<Self> {
        let Some(database) = database else {
            return Ok(Self::File(data_dir.join("signoff.db")));
        };
        match database.split_once(':') {
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(
                database
                    .parse()
                    .context("the database's address is not a URL")?,
            )),
            Some(("sqlite", rest)) => {
                let path = rest.strip_prefix("//").unwrap_or(rest);
                let path = percent_decode_str(path.split_once('?').map_or(path, |(path, _)| path))
                    .decode_utf8()?;
                if path.is_empty() || path == ":memory:" {
                    bail!("a SQLite store must be a file; give its path, as in sqlite:signoff.db");
                }
                Ok(Self::File(path.as_ref().into()))
            }
            Some((scheme, rest)) if rest.starts_with("//") => {
                bail!(
                    "`{scheme}` databases are not supported; give postgres://…, or the path of a SQLite file"
                )
            }
            _ => Ok(Self::File(database.into())),
        }
    }

    pub(super) fn dialect(&self) -> &'static Dialect {
        match self {
            Self::File(_) => &SQLITE,
            Self::Postgres(_) => &POSTGRES,
        }
    }

    pub(super) fn prepare(&self) -> Result<AnyConnectOptions> {
        let url = match self {
            Self::Postgres(url) => url.clone(),
            Self::File(path) => {
                let path = std::path::absolute(path)?;
                create_private(&path)?;
                let path = path.to_str().context("its path is not UTF-8")?;
                format!("sqlite:{}", utf8_percent_encode(path, NON_ALPHANUMERIC)).parse()?
            }
        };
        Ok(AnyConnectOptions::from_url(&url)?.disable_statement_logging())
    }
}

/// SQLite gives its other files the mode of this one. A file that exists is never opened here: closing it would drop
/// the locks that SQLite holds on it elsewhere in this process.
fn create_private(path: &Path) -> std::io::Result<()> {
    private::create_folder(path.parent().unwrap_or(path))?;
    match private::file().create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Never shows a password.
impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(out),
            Self::Postgres(url) => {
                write!(
                    out,
                    "postgres://{}",
                    &url[url::Position::BeforeHost..url::Position::AfterPath]
                )
            }
        }
    }
}
