//! Who is calling the service.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Whose a token is, and at which store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Me {
    pub name: String,
    pub roles: Vec<String>,
    /// The store's lasting id, which outlives any address.
    pub store: String,
    /// The public key that their signatures must match, in OpenSSH's format.
    pub key: Option<String>,
    /// They are at the embedded service, where they hold every role, review their own jobs and
    /// sign with any key.
    pub embedded: bool,
}

impl Me {
    /// Their roles that a step can give a task to.
    pub fn step_roles(&self) -> impl Iterator<Item = &str> {
        self.roles
            .iter()
            .map(String::as_str)
            .filter(|role| !matches!(*role, "owner" | "submitter"))
    }
}

/// Whether `word` can be a person's name or a role.
pub fn is_plain_name(word: &str) -> bool {
    (1..=200).contains(&word.len()) && word.trim() == word && !word.contains(char::is_control)
}
