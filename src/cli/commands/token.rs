//! `signoff token`: people and their roles, straight in the store that `serve` uses.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cli::connect::runtime;
use crate::cli::exit::Exit;
use crate::cli::output::{print_line, say};
use crate::cli::store::StoreArgs;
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
    let lines = runtime()?.block_on(async {
        let people = match args.action {
            Action::Add { .. } => People::open(&options).await?,
            Action::Key { .. } | Action::List { .. } | Action::Revoke { .. } => {
                People::open_existing(&options).await?
            }
        };
        let lines = act(&people, args.action).await;
        people.close().await;
        lines
    })?;
    for line in &lines {
        print_line(line)?;
    }
    Ok(Exit::Done)
}

fn read_key(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    attest::public_key(&work::decode(&bytes))
        .with_context(|| format!("cannot use {}", path.display()))
}

/// Gives the lines to print. Each message names the store, since a change to the wrong one looks
/// just like a change to the right one.
async fn act(people: &People, action: Action) -> Result<Vec<String>> {
    let store = people.location();
    let nobody = |name: &str| {
        format!("nobody named {name} has a token in {store}; `signoff token list` gives the names")
    };
    match action {
        Action::Add { name, roles, key } => {
            let roles: Vec<_> = roles.iter().map(|role| role.trim()).collect();
            let key = key.as_deref().map(read_key).transpose()?;
            let token = people.add(&name, &roles, key.as_deref()).await?;
            say(format_args!(
                "added a token for {name} to {store}. It is shown only this once"
            ));
            Ok(vec![token])
        }
        Action::Key { name, key } => {
            let is_known = people.set_key(&name, &read_key(&key)?).await?;
            ensure!(is_known, nobody(&name));
            say(format_args!("set the key of {name} in {store}"));
            Ok(Vec::new())
        }
        Action::List { signers: true } => list_signers(people).await,
        Action::List { signers: false } => list_tokens(people).await,
        Action::Revoke { name } => {
            let revoked = people.revoke(&name).await?;
            ensure!(revoked > 0, nobody(&name));
            let tokens = count(revoked as usize, "token");
            say(format_args!("revoked {tokens} of {name} in {store}"));
            Ok(Vec::new())
        }
    }
}

async fn list_signers(people: &People) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for person in people.list().await? {
        if let Some(key) = &person.key {
            lines.push(attest::signer_line(&person.name, key).trim_end().to_owned());
        }
    }
    // A person is listed once for each of their tokens.
    lines.dedup();
    Ok(lines)
}

async fn list_tokens(people: &People) -> Result<Vec<String>> {
    let people = people.list().await?;
    let name_lengths = people.iter().map(|person| person.name.chars().count());
    let width = name_lengths.max().unwrap_or(0);
    let mut lines = Vec::new();
    for person in &people {
        let mut line = format!("{:width$}  {}", person.name, person.roles.join(", "));
        if person.key.is_some() {
            line.push_str("  (has a signing key)");
        }
        lines.push(line);
    }
    Ok(lines)
}
