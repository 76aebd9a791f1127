//! People, their roles and their tokens. A token is stored only as its hash.

use anyhow::{bail, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::store::{Location, Store, Tx};
use super::{App, Options, Result, queue};
use crate::packet::{Me, Problem, ProblemCode, is_plain_name, sha256};

pub struct People {
    store: Store,
    location: Location,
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
    /// Makes the store if there is none.
    pub async fn open(options: &Options) -> anyhow::Result<Self> {
        let location = options.location()?;
        Ok(Self {
            store: Store::open(&location).await?,
            location,
        })
    }

    /// Refuses a SQLite file that is not there, since its path is more likely mistyped than new.
    pub async fn open_existing(options: &Options) -> anyhow::Result<Self> {
        if let Location::File(path) = options.location()?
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
        let roles: Vec<_> = roles.iter().map(AsRef::as_ref).collect();
        ensure!(
            !roles.is_empty(),
            "a token needs a role: owner, submitter, or one that a step names"
        );
        for word in roles.iter().chain([&name]) {
            if !is_plain_name(word) {
                bail!(
                    "{word:?} cannot be a name or a role: use 1 to 200 printable bytes, with no space at either end"
                );
            }
        }
        let (token, key) = (new_token(), key.map(crate::attest::public_key).transpose()?);
        let row = (
            sha256(token.as_bytes()),
            name.to_owned(),
            serde_json::to_string(&roles)?,
            key,
        );
        let adding = self.store.write(row, |tx, (hash, name, roles, key)| {
            Box::pin(async move {
                sqlx::query("INSERT INTO tokens (hash, name, roles) VALUES ($1, $2, $3)")
                    .bind(hash)
                    .bind(name)
                    .bind(roles)
                    .execute(&mut tx.connection)
                    .await?;
                share_key(tx, name, key.as_deref()).await.map(drop)
            })
        });
        adding.await?;
        Ok(token)
    }

    /// Replaces a person's key. False if they have no token.
    pub async fn set_key(&self, name: &str, key: &str) -> anyhow::Result<bool> {
        let row = (name.to_owned(), crate::attest::public_key(key)?);
        Ok(self
            .store
            .write(row, |tx, (name, key)| {
                Box::pin(share_key(tx, name, Some(key)))
            })
            .await?)
    }

    pub async fn list(&self) -> anyhow::Result<Vec<Person>> {
        let rows =
            sqlx::query_as("SELECT name, roles, public_key FROM tokens ORDER BY name, roles");
        rows.fetch_all(&self.store.pool)
            .await?
            .into_iter()
            .map(|row| Ok(person(row)?))
            .collect()
    }

    /// Ends all of a person's tokens, streams and leases. Gives the number of tokens.
    pub async fn revoke(&self, name: &str) -> anyhow::Result<u64> {
        let revoking = self.store.write(name.to_owned(), |tx, name| {
            Box::pin(async move {
                let deleted = sqlx::query("DELETE FROM tokens WHERE name = $1")
                    .bind(name)
                    .execute(&mut tx.connection)
                    .await?;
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

/// Gives all of a person's tokens `key`, or with none the key that any of them has.
async fn share_key(tx: &mut Tx, name: &str, key: Option<&str>) -> Result<bool> {
    let update = "UPDATE tokens SET public_key = COALESCE($2, (SELECT MAX(public_key) FROM tokens WHERE name = $1)) WHERE name = $1";
    Ok(sqlx::query(update)
        .bind(name)
        .bind(key)
        .execute(&mut tx.connection)
        .await?
        .rows_affected()
        > 0)
}

fn person((name, roles, key): (String, String, Option<String>)) -> Result<Person> {
    Ok(Person {
        name,
        roles: serde_json::from_str(&roles)?,
        key,
    })
}

/// Asks the store every time, so that a revocation by any process holds at once.
pub async fn identify(app: &App, token_hash: &str) -> Result<Me> {
    let me = match &app.embedded {
        Some((hash, me)) => (hash == token_hash).then(|| me.clone()),
        None => {
            let row = sqlx::query_as("SELECT name, roles, public_key FROM tokens WHERE hash = $1")
                .bind(token_hash);
            let person = row
                .fetch_optional(&app.store.pool)
                .await?
                .map(person)
                .transpose()?;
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
    Ok(me.ok_or_else(|| Problem::new(ProblemCode::Unauthorized, detail))?)
}
