//! Making a store, and bringing an older one up to date.

use sqlx::{AnyConnection, AssertSqlSafe, Row};

use super::dialect::Dialect;
use crate::packet::new_id;
use crate::server::failure::{Failure, Result};
use crate::server::units::Moment;

/// A store's format is how many of these it has had. Never change one that was released: add another.
const MIGRATIONS: [&str; 2] = [
    include_str!("../../../assets/migrations/1.sql"),
    include_str!("../../../assets/migrations/2.sql"),
];
const FORMAT: i64 = MIGRATIONS.len() as i64;

/// The one row of the `store` table.
pub struct Header {
    pub id: String,
    format: i64,
    pub clock: i64,
    pub written_at: Moment,
}

pub fn refuse_newer(format: i64) -> Result<()> {
    if format <= FORMAT {
        return Ok(());
    }
    Err(Failure::Store(format!(
        "it was written by a newer release of signoff (format {format}; this one reads up to {FORMAT}), so upgrade signoff"
    )))
}

pub async fn migrate(connection: &mut AnyConnection, dialect: &Dialect) -> Result<Header> {
    // A store that is up to date opens without waiting for a lock.
    if let Some(header) = read_header(connection, dialect).await?
        && header.format == FORMAT
    {
        return Ok(header);
    }
    sqlx::raw_sql(dialect.begin_migration)
        .execute(&mut *connection)
        .await?;

    // Another process may have migrated while this one waited for the lock.
    let (mut header, write_header) = match read_header(connection, dialect).await? {
        Some(header) => (header, "UPDATE store SET format = $2 WHERE id = $1"),
        None => (
            empty_header(),
            "INSERT INTO store (id, format, clock) VALUES ($1, $2, 0)",
        ),
    };
    refuse_newer(header.format)?;
    for migration in MIGRATIONS.iter().skip(header.format as usize) {
        let sql = AssertSqlSafe(dialect.translate(migration));
        sqlx::raw_sql(sql).execute(&mut *connection).await?;
    }
    header.format = FORMAT;
    sqlx::query(write_header)
        .bind(&header.id)
        .bind(header.format)
        .execute(&mut *connection)
        .await?;
    sqlx::raw_sql("COMMIT").execute(connection).await?;
    Ok(header)
}

fn empty_header() -> Header {
    Header {
        id: new_id("store"),
        format: 0,
        clock: 0,
        written_at: Moment(0),
    }
}

/// Gives nothing if the store has not been made.
async fn read_header(connection: &mut AnyConnection, dialect: &Dialect) -> Result<Option<Header>> {
    let tables = sqlx::raw_sql(dialect.find_store)
        .fetch_all(&mut *connection)
        .await?;
    if tables.is_empty() {
        return Ok(None);
    }
    // The columns depend on the format, so this statement is not one to keep prepared.
    let mut rows = sqlx::raw_sql("SELECT * FROM store")
        .fetch_all(connection)
        .await?;
    let Some(row) = rows.pop() else {
        return Ok(None);
    };
    let clock = row.try_get("clock")?;
    Ok(Some(Header {
        id: row.try_get("id")?,
        format: row.try_get("format")?,
        clock,
        // Format 1 has only its clock, which follows the time.
        written_at: Moment(row.try_get("written_at").unwrap_or(clock)),
    }))
}
