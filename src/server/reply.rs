//! Requests that are safe to repeat: each is stored with its answer, in the commit that carries it out.

use super::store::{Tx, Value};
use super::view::{JobView, Rendered};
use super::{App, Failure, Result};
use crate::packet::{Me, Problem, ProblemCode, sha256};

#[derive(Clone)]
pub struct Reply {
    pub id: String,
    request: String,
    /// A `JobView`, as JSON.
    pub answer: String,
}

impl Reply {
    /// `id` is the sender's name for `request`, a hash.
    pub fn new(me: &Me, id: &str, request: String) -> Self {
        Self {
            id: sha256(format!("{}\0{id}", me.name).as_bytes()),
            request,
            answer: String::new(),
        }
    }

    pub fn record(&self, tx: &mut Tx) {
        let row = [&self.id, &self.request, &self.answer].map(|text| Value::Text(text.clone()));
        tx.append(
            "INSERT INTO replies (id, request, answer) VALUES {}",
            row.into(),
        );
    }

    /// Gives what `outcome` says, unless it failed because the request had been carried out before.
    pub async fn or_earlier(&self, app: &App, outcome: Result<Rendered>) -> Result<Rendered> {
        if !matches!(outcome, Err(Failure::Refused(_) | Failure::Raced)) {
            return outcome;
        }
        let earlier = sqlx::query_as::<_, (String, String)>(
            "SELECT request, answer FROM replies WHERE id = $1",
        );
        match earlier
            .bind(&self.id)
            .fetch_optional(&app.store.pool)
            .await?
        {
            None => outcome,
            Some((request, answer)) if request == self.request => {
                serde_json::from_str::<JobView>(&answer)?
                    .fetch(&app.store, Default::default())
                    .await
            }
            Some(_) => {
                let detail =
                    "that id was already used for a different request; send this one with a new id";
                Err(Problem::new(ProblemCode::IdReused, detail).into())
            }
        }
    }
}

/// The same for equal values, whatever the order of their fields.
pub fn request_hash(request: &impl serde::Serialize) -> Result<String> {
    let mut value = serde_json::to_value(request)?;
    value.sort_all_objects();
    Ok(sha256(&serde_json::to_vec(&value)?))
}
