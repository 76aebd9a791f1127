//! A throw-away store for tests. It is on the PostgreSQL server that `SIGNOFF_TEST_POSTGRES` names, or else in SQLite.

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use url::Url;

use crate::packet::new_id;

pub struct ScratchDatabase {
    server: Url,
    name: String,
}

impl ScratchDatabase {
    /// Gives nothing if no PostgreSQL server is named.
    pub async fn create() -> Option<Self> {
        let database = Self {
            server: std::env::var("SIGNOFF_TEST_POSTGRES")
                .ok()?
                .parse()
                .unwrap(),
            name: new_id("signoff_test").to_lowercase(),
        };
        database
            .administer(format!("CREATE DATABASE {}", database.name))
            .await;
        Some(database)
    }

    pub fn url(&self) -> String {
        let mut url = self.server.clone();
        url.set_path(&self.name);
        url.into()
    }

    pub async fn remove(self) {
        self.administer(format!("DROP DATABASE {} WITH (FORCE)", self.name))
            .await;
    }

    async fn administer(&self, sql: String) {
        let mut connection = PgConnection::connect(self.server.as_str()).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(sql))
            .execute(&mut connection)
            .await
            .unwrap();
    }
}
