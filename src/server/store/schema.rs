//! Making a store, and bringing it up to date.

use sqlx::{AnyConnection, AssertSqlSafe};

use super::location::Dialect;
use crate::packet::new_id;
use crate::server::{Failure, Result};

/// A store's format is how many of these it has had. Never change one that was released: add another.
const MIGRATIONS: [&str; 1] = [include_str!("../../../assets/migrations/1.sql")];
const FORMAT: i64 = MIGRATIONS.len() as i64;

pub fn refuse_newer(format: i64) -> Result<()> {
    if format <= FORMAT {
        return Ok(());
    }
    Err(Failure::Store(format!(
        "it was written by a newer release of signoff (format {format}; this one reads up to {FORMAT}), so upgrade signoff"
    )))
}

/// Gives the store's id and clock.
pub async fn migrate(connection: &mut AnyConnection, dialect: &Dialect) -> Result<(String, i64)> {
    if let Some((id, FORMAT, clock)) = read(connection, dialect).await? {
        return Ok((id, clock));
    }
    sqlx::raw_sql(dialect.begin_migration)
        .execute(&mut *connection)
        .await?;
    let (id, format, clock) = read(connection, dialect)
        .await?
        .unwrap_or_else(|| (new_id("store"), 0, 0));
    refuse_newer(format)?;
    for migration in MIGRATIONS.iter().skip(format as usize) {
        let sql = dialect
            .renamed_types
            .iter()
            .fold(migration.to_string(), |sql, (from, to)| {
                sql.replace(from, to)
            });
        sqlx::raw_sql(AssertSqlSafe(sql))
            .execute(&mut *connection)
            .await?;
    }
    let keep = match format {
        0 => "INSERT INTO store (id, format, clock) VALUES ($1, $2, 0)",
        _ => "UPDATE store SET format = $2 WHERE id = $1",
    };
    sqlx::query(keep)
        .bind(&id)
        .bind(FORMAT)
        .execute(&mut *connection)
        .await?;
    sqlx::raw_sql("COMMIT").execute(connection).await?;
    Ok((id, clock))
}

async fn read(
    connection: &mut AnyConnection,
    dialect: &Dialect,
) -> Result<Option<(String, i64, i64)>> {
    if sqlx::raw_sql(dialect.find_store)
        .fetch_all(&mut *connection)
        .await?
        .is_empty()
    {
        return Ok(None);
    }
    Ok(sqlx::query_as("SELECT id, format, clock FROM store")
        .fetch_optional(connection)
        .await?)
}
