//! People, their roles and their tokens. A token is stored only as its hash.

use anyhow::{bail, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::store::Store;
use super::{App, Options, Result, queue};
use crate::packet::{Me, Problem, sha256};

pub struct People {
    store: Store,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    pub name: String,
    /// Those of one token: a person with several is listed once for each.
    pub roles: Vec<String>,
    pub key: Option<String>,
}

pub fn new_token() -> String {
    let mut random = [0; 32];
    getrandom::fill(&mut random).expect("the system has a source of randomness");
    format!("signoff_{}", BASE64_URL_SAFE_NO_PAD.encode(random))
}

impl People {
    pub async fn open(options: &Options) -> anyhow::Result<Self> {
        Ok(Self { store: Store::open(&options.location()?).await? })
    }

    /// Gives a new token. A `key` replaces the person's; with none, they keep the one that they have.
    pub async fn add(&self, name: &str, roles: &[impl AsRef<str>], key: Option<&str>) -> anyhow::Result<String> {
        let roles: Vec<_> = roles.iter().map(AsRef::as_ref).collect();
        ensure!(!roles.is_empty(), "a token needs a role: owner, submitter, or one that a step names");
        for word in roles.iter().chain([&name]) {
            if word.is_empty() || word.len() > 200 || word.trim() != *word || word.contains(char::is_control) {
                bail!("{word:?} cannot be a name or a role: use 1 to 200 printable bytes, with no space at either end");
            }
        }
        let (token, key) = (new_token(), key.map(crate::attest::public_key).transpose()?);
        let row = (sha256(token.as_bytes()), name.to_owned(), serde_json::to_string(&roles)?, key);
        let adding = self.store.write(row, |tx, (hash, name, roles, key)| {
            Box::pin(async move {
                sqlx::query("INSERT INTO tokens (hash, name, roles) VALUES ($1, $2, $3)")
                    .bind(hash)
                    .bind(name)
                    .bind(roles)
                    .execute(&mut tx.connection)
                    .await?;
                let share_key = "UPDATE tokens SET public_key = \
                                 COALESCE($2, (SELECT MAX(public_key) FROM tokens WHERE name = $1)) WHERE name = $1";
                sqlx::query(share_key).bind(name).bind(key.as_deref()).execute(&mut tx.connection).await?;
                Ok(())
            })
        });
        adding.await?;
        Ok(token)
    }

    pub async fn list(&self) -> anyhow::Result<Vec<Person>> {
        let rows = sqlx::query_as("SELECT name, roles, public_key FROM tokens ORDER BY name, roles");
        rows.fetch_all(&self.store.pool).await?.into_iter().map(|row| Ok(person(row)?)).collect()
    }

    /// Ends all of a person's tokens, streams and leases. Gives the number of tokens.
    pub async fn revoke(&self, name: &str) -> anyhow::Result<u64> {
        let revoking = self.store.write(name.to_owned(), |tx, name| {
            Box::pin(async move {
                let deleted =
                    sqlx::query("DELETE FROM tokens WHERE name = $1").bind(name).execute(&mut tx.connection).await?;
                if deleted.rows_affected() > 0 {
                    queue::release_all(tx, name).await?;
                    // Open streams check their token whenever the clock moves.
                    tx.tick();
                }
                Ok(deleted.rows_affected())
            })
        });
        Ok(revoking.await?)
    }

    pub async fn close(self) {
        self.store.close().await;
    }
}

fn person((name, roles, key): (String, String, Option<String>)) -> Result<Person> {
    Ok(Person { name, roles: serde_json::from_str(&roles)?, key })
}

/// Asks the store every time, so that a revocation by any process holds at once.
pub async fn identify(app: &App, token_hash: &str) -> Result<Me> {
    let me = match &app.embedded {
        Some((hash, me)) => (hash == token_hash).then(|| me.clone()),
        None => {
            let row = sqlx::query_as("SELECT name, roles, public_key FROM tokens WHERE hash = $1").bind(token_hash);
            let person = row.fetch_optional(&app.store.pool).await?.map(person).transpose()?;
            person.map(|Person { name, roles, key }| Me {
                name,
                roles,
                key,
                store: app.store.id.clone(),
                embedded: false,
            })
        }
    };
    let detail = "the token is unknown or was revoked; ask the service's owner for one (`signoff token add`)";
    Ok(me.ok_or_else(|| Problem::new(401, "unauthorized", detail))?)
}
