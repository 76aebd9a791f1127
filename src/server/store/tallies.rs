//! The `tallies` table: each lens's counters, by version and week.

use super::database::Store;
use super::transaction::{Transaction, Value};
use crate::server::failure::Result;
use crate::server::records::tally::{Tally, TallyKey};

impl Store {
    pub async fn tallies(&self) -> Result<Vec<Tally>> {
        let rows = sqlx::query_as("SELECT lens, version, week, counter, amount FROM tallies")
            .fetch_all(&self.readers)
            .await?;
        let tally = |(lens, version, week, counter, amount)| Tally {
            key: TallyKey {
                lens,
                version,
                week,
                counter,
            },
            amount,
        };
        Ok(rows.into_iter().map(tally).collect())
    }
}

pub fn add(tx: &mut Transaction, tally: &Tally) {
    const UPSERT: &str = "\
        INSERT INTO tallies (lens, version, week, counter, amount) VALUES {} \
        ON CONFLICT (lens, version, week, counter) DO UPDATE SET amount = tallies.amount + excluded.amount";
    let key = vec![
        Value::text(&tally.key.lens),
        Value::text(&tally.key.version),
        Value::text(&tally.key.week),
        Value::text(&tally.key.counter),
    ];
    tx.add_later(UPSERT, key, tally.amount);
}
