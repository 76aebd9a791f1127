//! `signoff token`: people and their roles, straight in the store that `serve` uses.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Exit;
use super::serve::StoreArgs;
use crate::config::Settings;
use crate::server::People;
use crate::{attest, printable};

/// Add, list and revoke the people who may use the job service
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    store: StoreArgs,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a new token for a person
    Add {
        name: String,
        /// owner, submitter, or a role that a step names
        #[arg(long = "role", value_name = "ROLE", required = true, num_args = 1.., value_delimiter = ',')]
        roles: Vec<String>,
        /// The SSH public key that their signatures must match
        #[arg(long, value_name = "FILE.pub")]
        key: Option<PathBuf>,
    },
    /// List the tokens' names and roles
    List {
        /// Print OpenSSH's allowed-signers format, for `signoff verify`
        #[arg(long)]
        signers: bool,
    },
    /// End all of a person's tokens, at once
    Revoke { name: String },
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let lines = super::connect::runtime()?.block_on(async {
        let people = People::open(&args.store.options(&settings)).await?;
        let lines = act(&people, args.action).await;
        people.close().await;
        lines
    })?;
    lines.iter().try_for_each(|line| writeln!(std::io::stdout(), "{line}"))?;
    Ok(Exit::Done)
}

async fn act(people: &People, action: Action) -> Result<Vec<String>> {
    match action {
        Action::Add { name, roles, key } => {
            let read = |path: PathBuf| {
                let bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
                attest::public_key(&crate::work::decode(&bytes))
                    .with_context(|| format!("cannot use {}", path.display()))
            };
            let roles: Vec<_> = roles.iter().map(|role| role.trim()).collect();
            Ok(vec![people.add(&name, &roles, key.map(read).transpose()?.as_deref()).await?])
        }
        Action::List { signers: true } => {
            let people = people.list().await?.into_iter();
            let line = |name: &str, key: &str| attest::signer_line(name, key).trim_end().to_owned();
            let mut lines: Vec<_> = people.filter_map(|person| Some(line(&person.name, &person.key?))).collect();
            lines.dedup();
            Ok(lines)
        }
        Action::List { signers: false } => {
            let people = people.list().await?;
            let width = people.iter().map(|person| person.name.chars().count()).max().unwrap_or(0);
            let lines = people.iter().map(|person| {
                let key = if person.key.is_some() { "  (has a signing key)" } else { "" };
                printable::line(&format!("{:width$}  {}{key}", person.name, person.roles.join(", "))).into_owned()
            });
            Ok(lines.collect())
        }
        Action::Revoke { name } => {
            let tokens = people.revoke(&name).await?;
            ensure!(tokens > 0, "nobody named {name} has a token; `signoff token list` gives the names");
            eprintln!("revoked {tokens} token{} of {}", if tokens == 1 { "" } else { "s" }, printable::line(&name));
            Ok(Vec::new())
        }
    }
}
