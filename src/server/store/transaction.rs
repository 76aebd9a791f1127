//! An open transaction. It gathers new rows, and inserts those of each table together just before the commit.

use std::collections::BTreeMap;

use bytes::Bytes;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

use super::setback::Setback;
use crate::server::failure::Result;
use crate::server::units::Moment;

/// Each different count of rows is another statement for the database to prepare, so the counts are kept few.
const ROWS_PER_INSERT: usize = 12;
/// In microseconds. It is short, so that the time catches up with the numbers.
const LONGEST_RANDOM_STEP: i64 = 10_000;

/// One column's value in a new row.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Text(String),
    Number(i64),
    Bytes(Bytes),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// An `INSERT` statement, with `{}` where its rows go.
type Insert = &'static str;

pub struct Transaction {
    pub connection: AnyConnection,
    /// The last number that the store has given out.
    pub clock: i64,
    /// The latest time that a writer's clock has shown.
    pub written_at: Moment,
    new_rows: BTreeMap<Insert, Vec<Vec<Value>>>,
    /// What is to be added to each counter, by its statement and its key.
    additions: BTreeMap<(Insert, Vec<Value>), i64>,
}

impl Transaction {
    /// `connection` has begun a transaction, and holds the store's write lock.
    pub fn new(connection: AnyConnection, clock: i64, written_at: Moment) -> Self {
        Self {
            connection,
            clock,
            written_at,
            new_rows: BTreeMap::new(),
            additions: BTreeMap::new(),
        }
    }

    /// A number above all that were committed before.
    ///
    /// It follows the time in microseconds. So the gap between two tells nobody how much was withheld from them, and a
    /// restored backup does not use a number again. While a clock that jumped has left the numbers ahead of the time,
    /// random steps stand in for it.
    pub fn next_number(&mut self) -> i64 {
        let now = Moment::now();
        let step = match Setback::since(Moment(self.clock), now) {
            Some(_) => fastrand::i64(1..=LONGEST_RANDOM_STEP),
            None => 1,
        };
        self.clock = now.0.max(self.clock + step);
        self.clock
    }

    /// Inserts a row just before the commit. Until then no write in this transaction can read it.
    pub fn insert_later(&mut self, insert: Insert, row: Vec<Value>) {
        self.new_rows.entry(insert).or_default().push(row);
    }

    /// Adds to a counter just before the commit. The row that `upsert` gets is `key`, then the sum of the amounts.
    pub fn add_later(&mut self, upsert: Insert, key: Vec<Value>, amount: i64) {
        *self.additions.entry((upsert, key)).or_default() += amount;
    }

    /// Carries out all that was left for later.
    pub async fn flush(&mut self) -> Result<()> {
        for ((upsert, mut row), sum) in std::mem::take(&mut self.additions) {
            row.push(Value::Number(sum));
            self.insert_later(upsert, row);
        }
        for (insert, rows) in std::mem::take(&mut self.new_rows) {
            for rows in rows.chunks(ROWS_PER_INSERT) {
                self.insert_now(insert, rows).await?;
            }
        }
        // The connection would otherwise keep a buffer as large as the largest order that it has carried.
        self.connection.shrink_buffers();
        Ok(())
    }

    async fn insert_now(&mut self, insert: Insert, rows: &[Vec<Value>]) -> Result<()> {
        let sql = insert.replace("{}", &row_placeholders(rows.len(), rows[0].len()));
        let mut query = sqlx::query(AssertSqlSafe(sql));
        for value in rows.iter().flatten() {
            query = match value {
                Value::Text(text) => query.bind(text),
                Value::Number(number) => query.bind(number),
                Value::Bytes(bytes) => query.bind(&bytes[..]),
            };
        }
        query.execute(&mut self.connection).await?;
        Ok(())
    }
}

/// Such as `($1,$2),($3,$4)`, for two rows of two columns.
pub fn row_placeholders(rows: usize, columns: usize) -> String {
    let row = |index: usize| {
        let numbers = index * columns + 1..=(index + 1) * columns;
        let placeholders: Vec<_> = numbers.map(|number| format!("${number}")).collect();
        format!("({})", placeholders.join(","))
    };
    (0..rows).map(row).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_numbered_across_rows() {
        assert_eq!(row_placeholders(1, 1), "($1)");
        assert_eq!(row_placeholders(2, 3), "($1,$2,$3),($4,$5,$6)");
    }
}
