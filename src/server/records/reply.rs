//! Requests that are safe to repeat. Each is stored with its answer, in the commit that carries it out.
//!
//! A refused request is not stored, so the same one can be sent again once the reason has gone.

use serde::Serialize;

use crate::packet::{Me, sha256};
use crate::server::failure::Result;

/// What tells a repeat of a request from a new one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestKey {
    /// A hash of the sender's name and their id for the request, so that people cannot use up each other's ids.
    pub id: String,
    /// The request's [`request_hash`].
    pub hash: String,
}

impl RequestKey {
    pub fn new(sender: &Me, senders_id: &str, hash: String) -> Self {
        Self {
            id: sha256(format!("{}\0{senders_id}", sender.name).as_bytes()),
            hash,
        }
    }
}

/// A request that was carried out, and what it was answered.
pub struct Reply {
    pub request: RequestKey,
    /// The job as the sender was shown it, in JSON, with its reviews named by hash.
    pub answer: String,
}

/// A hash that is the same for equal values, whatever the order of their fields.
pub fn request_hash(request: &impl Serialize) -> Result<String> {
    let mut value = serde_json::to_value(request)?;
    value.sort_all_objects();
    Ok(sha256(&serde_json::to_vec(&value)?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::server::records::access::person;

    #[test]
    fn a_requests_hash_ignores_the_order_of_fields_but_not_of_items() {
        let hash = |value| request_hash(&value).unwrap();
        assert_eq!(
            hash(json!([{"a": 1, "b": 2}])),
            hash(json!([{"b": 2, "a": 1}]))
        );
        assert_ne!(hash(json!([1, 2])), hash(json!([2, 1])));
    }

    #[test]
    fn two_people_may_use_the_same_id() {
        let key = |name| RequestKey::new(&person(name, &[]), "1", "hash".into());
        assert_ne!(key("rita").id, key("rob").id);
    }
}
