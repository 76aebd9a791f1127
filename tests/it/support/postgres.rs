//! Throw-away databases on the PostgreSQL server that `SIGNOFF_TEST_POSTGRES` names.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::{block_on, required};

pub const VARIABLE: &str = "SIGNOFF_TEST_POSTGRES";

/// Dropped with this value.
pub struct Database {
    pub url: String,
    pub name: String,
}

impl Database {
    pub fn create() -> Self {
        let name = signoff::packet::new_id("signoff_test").to_lowercase();
        administer(format!("CREATE DATABASE {name}")).unwrap();
        let mut url = url::Url::parse(&required(VARIABLE)).unwrap();
        url.set_path(&name);
        Self {
            url: url.into(),
            name,
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        administer(format!("DROP DATABASE {} WITH (FORCE)", self.name)).ok();
    }
}

pub fn administer(sql: String) -> sqlx::Result<()> {
    let url = required(VARIABLE);
    block_on(async {
        let mut connection = PgConnection::connect(&url).await?;
        sqlx::raw_sql(AssertSqlSafe(sql))
            .execute(&mut connection)
            .await?;
        connection.close().await
    })
}
