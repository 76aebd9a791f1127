//! The `lanes` table: how many tasks are open in each lane.

use super::database::Store;
use super::transaction::{Transaction, Value};
use crate::server::failure::Result;
use crate::server::records::access::Lane;

pub struct LaneSize {
    pub lane: Lane,
    pub open_tasks: usize,
}

/// A lane's `barred` column: the names in order, one a line.
pub fn barred_column(lane: &Lane) -> String {
    let names: Vec<_> = lane.barred.iter().map(String::as_str).collect();
    names.join("\n")
}

pub fn from_columns(role: String, barred: &str) -> Lane {
    let barred = barred.lines().map(str::to_owned).collect();
    Lane { role, barred }
}

impl Store {
    /// The lanes that have open tasks, in order of role.
    pub async fn lane_sizes(&self) -> Result<Vec<LaneSize>> {
        let rows: Vec<(String, String, i64)> =
            sqlx::query_as("SELECT role, barred, size FROM lanes WHERE size > 0 ORDER BY role")
                .fetch_all(&self.readers)
                .await?;
        let sizes = rows.into_iter().map(|(role, barred, size)| LaneSize {
            lane: from_columns(role, &barred),
            open_tasks: size as usize,
        });
        Ok(sizes.collect())
    }
}

pub fn add_to_size(tx: &mut Transaction, lane: &Lane, amount: i64) {
    const UPSERT: &str = "INSERT INTO lanes (role, barred, size) VALUES {} \
                          ON CONFLICT (role, barred) DO UPDATE SET size = lanes.size + excluded.size";
    let key = vec![Value::text(&lane.role), Value::Text(barred_column(lane))];
    tx.add_later(UPSERT, key, amount);
}
