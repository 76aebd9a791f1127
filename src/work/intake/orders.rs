//! Orders, from the files that people and programs write them in.

use crate::packet::{Order, Problem, ProblemCode};
use crate::work::file::json_values;
use crate::work::text::decode;

/// Reads one order, a list of them, or JSON Lines.
pub fn read_orders(bytes: &[u8]) -> Result<Vec<Order>, Problem> {
    let orders: Vec<Order> = json_values(&decode(bytes)).map_err(|why| bad_order(&why))?;
    if orders.is_empty() {
        return Err(bad_order("it is empty"));
    }
    let asks_nothing =
        |order: &Order| order.files.is_empty() && order.input.is_empty() && order.service.is_none();
    if let Some(index) = orders.iter().position(asks_nothing) {
        return Err(bad_order(&format!("order {} has no `files`", index + 1)));
    }
    Ok(orders)
}

fn bad_order(why: &str) -> Problem {
    let detail = format!("not an order in JSON or JSON Lines: {why}");
    Problem::new(ProblemCode::BadOrder, detail)
}
