//! `signoff token`: people and their roles, straight in the store that `serve` uses.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::serve::StoreArgs;
use crate::cli::exit::Exit;
use crate::cli::output::{print_line, say};
use crate::config::Settings;
use crate::server::People;
use crate::tui::count;
use crate::{attest, work};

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
    /// Set the SSH public key that a person's signatures must match
    Key {
        name: String,
        #[arg(value_name = "FILE.pub")]
        key: PathBuf,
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
    let options = args.store.options(&settings);
    let lines = crate::cli::connect::runtime()?.block_on(async {
        let people = match args.action {
            Action::Add { .. } => People::open(&options).await?,
            _ => People::open_existing(&options).await?,
        };
        let lines = act(&people, args.action).await;
        people.close().await;
        lines
    })?;
    lines
        .iter()
        .try_for_each(|line| print_line(line).map(drop))?;
    Ok(Exit::Done)
}

fn read_key(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    attest::public_key(&work::decode(&bytes))
        .with_context(|| format!("cannot use {}", path.display()))
}

async fn act(people: &People, action: Action) -> Result<Vec<String>> {
    // The store is named each time, since a change to the wrong one looks just like a change to the right one.
    let store = people.location();
    let nobody = |name: &str| {
        format!("nobody named {name} has a token in {store}; `signoff token list` gives the names")
    };
    match action {
        Action::Add { name, roles, key } => {
            let roles: Vec<_> = roles.iter().map(|role| role.trim()).collect();
            let token = people
                .add(
                    &name,
                    &roles,
                    key.as_deref().map(read_key).transpose()?.as_deref(),
                )
                .await?;
            say(format_args!(
                "added a token for {name} to {store}. It is shown only this once"
            ));
            Ok(vec![token])
        }
        Action::Key { name, key } => {
            ensure!(
                people.set_key(&name, &read_key(&key)?).await?,
                nobody(&name)
            );
            say(format_args!("set the key of {name} in {store}"));
            Ok(Vec::new())
        }
        Action::List { signers: true } => {
            let people = people.list().await?.into_iter();
            let line = |name: &str, key: &str| attest::signer_line(name, key).trim_end().to_owned();
            let mut lines: Vec<_> = people
                .filter_map(|person| Some(line(&person.name, &person.key?)))
                .collect();
            lines.dedup();
            Ok(lines)
        }
        Action::List { signers: false } => {
            let people = people.list().await?;
            let width = people
                .iter()
                .map(|person| person.name.chars().count())
                .max()
                .unwrap_or(0);
            let lines = people.iter().map(|person| {
                let key = if person.key.is_some() {
                    "  (has a signing key)"
                } else {
                    ""
                };
                format!("{:width$}  {}{key}", person.name, person.roles.join(", "))
            });
            Ok(lines.collect())
        }
        Action::Revoke { name } => {
            let tokens = people.revoke(&name).await?;
            ensure!(tokens > 0, nobody(&name));
            say(format_args!(
                "revoked {} of {name} in {store}",
                count(tokens as usize, "token")
            ));
            Ok(Vec::new())
        }
    }
}
