//! The `tokens` table: people, their roles and their keys. All of one person's tokens have the same key.

use super::database::Store;
use super::tasks;
use super::transaction::Transaction;
use crate::server::failure::Result;
use crate::server::records::access::{Person, TokenHash};

impl Store {
    pub async fn person_with_token(&self, token: &TokenHash) -> Result<Option<Person>> {
        let row = sqlx::query_as("SELECT name, roles, public_key FROM tokens WHERE hash = $1")
            .bind(token.as_str())
            .fetch_optional(&self.readers)
            .await?;
        row.map(parse_person).transpose()
    }

    /// One for each token, in order of name.
    pub async fn people(&self) -> Result<Vec<Person>> {
        let rows =
            sqlx::query_as("SELECT name, roles, public_key FROM tokens ORDER BY name, roles")
                .fetch_all(&self.readers)
                .await?;
        rows.into_iter().map(parse_person).collect()
    }

    /// If `person` has a key, it replaces that of their other tokens. Otherwise the new token gets theirs.
    pub async fn add_token(&self, token: TokenHash, person: Person) -> Result<()> {
        let data = (token, person);
        self.writer
            .write(data, |tx, (token, person)| Box::pin(add(tx, token, person)))
            .await
    }

    /// Gives false if the person has no token.
    pub async fn set_key(&self, name: &str, key: String) -> Result<bool> {
        let data = (name.to_owned(), key);
        self.writer
            .write(data, |tx, (name, key)| {
                Box::pin(share_key(tx, name, Some(key)))
            })
            .await
    }

    /// Deletes a person's tokens and ends their leases. Gives the number of tokens.
    pub async fn revoke_tokens(&self, name: &str) -> Result<u64> {
        self.writer
            .write(name.to_owned(), |tx, name| Box::pin(revoke(tx, name)))
            .await
    }
}

fn parse_person((name, roles, key): (String, String, Option<String>)) -> Result<Person> {
    let roles = serde_json::from_str(&roles)?;
    Ok(Person { name, roles, key })
}

async fn add(tx: &mut Transaction, token: &TokenHash, person: &Person) -> Result<()> {
    let roles = serde_json::to_string(&person.roles)?;
    sqlx::query("INSERT INTO tokens (hash, name, roles) VALUES ($1, $2, $3)")
        .bind(token.as_str())
        .bind(&person.name)
        .bind(roles)
        .execute(&mut tx.connection)
        .await?;
    share_key(tx, &person.name, person.key.as_deref()).await?;
    Ok(())
}

/// Gives all of a person's tokens `key`, or with none the key that any of them has. Says whether they have a token.
async fn share_key(tx: &mut Transaction, name: &str, key: Option<&str>) -> Result<bool> {
    let sql = "UPDATE tokens SET public_key = COALESCE($2, (SELECT MAX(public_key) FROM tokens WHERE name = $1)) \
               WHERE name = $1";
    let updated = sqlx::query(sql)
        .bind(name)
        .bind(key)
        .execute(&mut tx.connection)
        .await?;
    Ok(updated.rows_affected() > 0)
}

async fn revoke(tx: &mut Transaction, name: &str) -> Result<u64> {
    let deleted = sqlx::query("DELETE FROM tokens WHERE name = $1")
        .bind(name)
        .execute(&mut tx.connection)
        .await?
        .rows_affected();
    if deleted > 0 {
        tasks::release_all(tx, name).await?;
        // Taking a number moves the clock, and open streams check their token whenever it moves.
        tx.next_number();
    }
    Ok(deleted)
}
