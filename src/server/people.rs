//! People, their roles and their tokens.

use anyhow::ensure;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::app::App;
use super::failure::{Failure, Result};
use super::options::Options;
use super::records::access::{Person, TokenHash};
use super::store::{Location, Store};
use crate::attest;
use crate::packet::{Me, ProblemCode, is_plain_name};

/// Manages tokens straight in a store, whether or not a service is running on it.
pub struct People {
    store: Store,
    location: Location,
}

impl People {
    /// Makes the store if there is none.
    pub async fn open(options: &Options) -> anyhow::Result<Self> {
        let location = options.location()?;
        let store = Store::open(&location).await?;
        Ok(Self { store, location })
    }

    /// Refuses a SQLite file that was named and is not there, since its path is more likely mistyped than new.
    pub async fn open_existing(options: &Options) -> anyhow::Result<Self> {
        if let Location::Sqlite(path) = options.location()?
            && options.database.is_some()
        {
            ensure!(
                path.exists(),
                "there is no store at {}; give the --database that `serve` uses",
                path.display()
            );
        }
        Self::open(options).await
    }

    /// Where the store is, with no password.
    pub fn location(&self) -> String {
        self.location.to_string()
    }

    /// Gives a new token. A `key` replaces the person's; with none, they keep the one that they have.
    pub async fn add(
        &self,
        name: &str,
        roles: &[impl AsRef<str>],
        key: Option<&str>,
    ) -> anyhow::Result<String> {
        let roles: Vec<String> = roles.iter().map(|role| role.as_ref().to_owned()).collect();
        ensure!(
            !roles.is_empty(),
            "a token needs a role: owner, submitter, or one that a step names"
        );
        for word in roles.iter().map(String::as_str).chain([name]) {
            ensure!(
                is_plain_name(word),
                "{word:?} cannot be a name or a role: use 1 to 200 printable bytes, with no space at either end"
            );
        }
        let person = Person {
            name: name.to_owned(),
            roles,
            key: key.map(attest::public_key).transpose()?,
        };
        let token = new_token();
        self.store.add_token(TokenHash::of(&token), person).await?;
        Ok(token)
    }

    /// Replaces a person's key. Gives false if they have no token.
    pub async fn set_key(&self, name: &str, key: &str) -> anyhow::Result<bool> {
        let key = attest::public_key(key)?;
        Ok(self.store.set_key(name, key).await?)
    }

    pub async fn list(&self) -> anyhow::Result<Vec<Person>> {
        Ok(self.store.people().await?)
    }

    /// Ends all of a person's tokens, streams and leases. Gives the number of tokens.
    pub async fn revoke(&self, name: &str) -> anyhow::Result<u64> {
        Ok(self.store.revoke_tokens(name).await?)
    }

    pub async fn close(self) {
        self.store.close().await;
    }
}

pub fn new_token() -> String {
    let mut random = [0; 32];
    getrandom::fill(&mut random).expect("the system has a source of randomness");
    format!("signoff_{}", BASE64_URL_SAFE_NO_PAD.encode(random))
}

/// Says whose token this is. It asks the store every time, so that a revocation by any process holds at once.
pub async fn identify(app: &App, token: &TokenHash) -> Result<Me> {
    if let Some(embedded) = &app.embedded_person {
        if embedded.token != *token {
            return Err(unknown_token());
        }
        return Ok(embedded.me.clone());
    }
    let person = app
        .store
        .person_with_token(token)
        .await?
        .ok_or_else(unknown_token)?;
    Ok(Me {
        name: person.name,
        roles: person.roles,
        key: person.key,
        store: app.store.id.clone(),
        embedded: false,
    })
}

fn unknown_token() -> Failure {
    let detail = "the token is unknown or was revoked; ask the service's owner for one (`signoff token add`)";
    Failure::refused(ProblemCode::Unauthorized, detail)
}
