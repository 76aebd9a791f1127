//! Working behind a connection pooler, such as PgBouncer: finding out at once if it is set wrongly, and saying what to set.

use sqlx::any::AnyConnectOptions;
use sqlx::{AnyConnection, Connection};

use super::dialect::Dialect;

const PROTOCOL_VIOLATION: &str = "08P01";
const DUPLICATE_STATEMENT: &str = "42P05";
const UNKNOWN_STATEMENT: &str = "26000";

/// Fails if a pooler lets connections share a session without keeping their prepared statements apart. Otherwise that
/// would show only under load.
///
/// `first` must not have prepared anything yet. Every connection gives its first statement the same name, so in a
/// shared session the second one's is a duplicate.
pub async fn check(
    first: &mut AnyConnection,
    options: &AnyConnectOptions,
    dialect: &Dialect,
) -> sqlx::Result<()> {
    let mut second = dialect.connect(options).await?;
    let checked = prepare_on_both(first, &mut second).await;
    if checked.is_err() {
        // The session outlives this process, and what is left in it would fail the next start too.
        let forget = sqlx::raw_sql("DEALLOCATE ALL");
        forget.execute(&mut second).await.ok();
    }
    second.close().await.ok();
    checked
}

async fn prepare_on_both(
    first: &mut AnyConnection,
    second: &mut AnyConnection,
) -> sqlx::Result<()> {
    sqlx::query("SELECT 1").execute(first).await?;
    sqlx::query("SELECT 1").execute(second).await?;
    Ok(())
}

/// The error's words, and what to set if a pooler caused it.
pub fn explain(error: &sqlx::Error) -> String {
    let Some(refusal) = error.as_database_error() else {
        return error.to_string();
    };
    let message = refusal.message();
    match refusal.code().as_deref() {
        // The driver always sends this parameter, and the store has no column that it affects.
        Some(PROTOCOL_VIOLATION) if message.contains("extra_float_digits") => format!(
            "{message}; in pgbouncer.ini, set `ignore_startup_parameters = extra_float_digits`, and keep \
             `pool_mode = session`"
        ),
        Some(DUPLICATE_STATEMENT | UNKNOWN_STATEMENT) => format!(
            "{message}, so a pooler is sharing sessions; in pgbouncer.ini, set `pool_mode = session` for this \
             database or, from PgBouncer 1.21, `max_prepared_statements = 200`"
        ),
        _ => error.to_string(),
    }
}
