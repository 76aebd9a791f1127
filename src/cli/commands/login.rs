//! `signoff login`: keep a service's address and token, and have a key to sign with.

use std::io::{BufRead, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

use crate::attest::Signer;
use crate::cli::connect::{report_unsent, runtime};
use crate::cli::exit::Exit;
use crate::cli::output::{print_line, say};
use crate::client::disk::{self, Keep};
use crate::client::{Client, Desk};
use crate::config::{self, Settings};
use crate::packet::{Me, ServiceInfo};
use crate::work;

/// Keep a service's address and token, and print the public half of your signing key
///
/// The token comes from --token, SIGNOFF_TOKEN or standard input, where it is not echoed. The
/// service's owner makes it with `signoff token add`, and needs your public key if you are to
/// sign.
#[derive(clap::Args)]
pub struct Args {
    /// Such as https://signoff.example.com
    #[arg(value_name = "URL")]
    address: String,
}

const CTRL_C: u8 = 3;
const CTRL_D: u8 = 4;
const BACKSPACE: u8 = 8;
const DELETE: u8 = 127;

/// The token in `settings` is not used, as it may be the kept one that is being replaced.
pub fn run(args: Args, token_flag: Option<String>, settings: Settings) -> Result<Exit> {
    // A bad address is refused before anyone types a token for it.
    Client::new(&args.address, "")?;
    let token = match token_flag.or_else(|| config::variable("SIGNOFF_TOKEN")) {
        Some(token) => token,
        None => ask_for_token()?,
    };
    let token = token.trim();
    ensure!(
        !token.is_empty(),
        "no token was given; the service's owner makes one with `signoff token add`"
    );
    let client = Client::new(&args.address, token)?;
    let me = runtime()?.block_on(log_in(&client, token, &settings))?;
    print_signing_key(&me, &settings)?;
    Ok(Exit::Done)
}

/// Keeps the address and the token, once the service has accepted them.
async fn log_in(client: &Client, token: &str, settings: &Settings) -> Result<Me> {
    let me = client.me().await?;
    let services = client.services().await?;
    let url = client.url();
    save_login(&settings.config_dir.join("config.toml"), url, token)?;
    // Opening the desk sends the verdicts that an old token left unsent.
    let desk = Desk::open(client.clone(), settings).await?;
    report_unsent(&desk.close().await);

    let roles = me.roles.join(", ");
    say(format_args!("logged in to {url} as {} ({roles})", me.name));
    warn_of_unused_roles(&me, &services);
    if let Some(other) = config::variable("SIGNOFF_URL")
        && other.trim_end_matches('/') != url
    {
        say(format_args!(
            "SIGNOFF_URL is set to {other}, and comes first while it is"
        ));
    }
    Ok(me)
}

fn warn_of_unused_roles(me: &Me, services: &[ServiceInfo]) {
    for role in me.step_roles() {
        let mut used = services.iter().flat_map(|service| &service.roles);
        if !used.any(|used| used == role) {
            say(format_args!(
                "no service there has a step for `{role}`, so that role gets no tasks; tell the \
                 service's owner"
            ));
        }
    }
}

fn print_signing_key(me: &Me, settings: &Settings) -> Result<()> {
    let registered = me.key.as_deref();
    let public = find_or_create_signer(registered, settings)?.public();
    print_line(public.trim_end())?;
    let is_registered = registered.is_some_and(|key| key_data(key) == key_data(&public));
    if !is_registered {
        say(
            "if you are to sign, give that key to the service's owner, for \
             `signoff token key NAME FILE.pub`",
        );
    }
    Ok(())
}

/// The key that the service knows is best. Any other of the person's is better than a new one.
fn find_or_create_signer(registered: Option<&str>, settings: &Settings) -> Result<Signer> {
    let configured = settings.signing_key.as_deref();
    for wanted in [registered, None] {
        if let Some(signer) = Signer::find(configured, &settings.config_dir, wanted)? {
            return Ok(signer);
        }
    }
    Signer::create(&settings.config_dir)
}

/// An OpenSSH public key is its type, its data and a comment.
fn key_data(public_key: &str) -> Option<&str> {
    public_key.split_whitespace().nth(1)
}

fn ask_for_token() -> Result<String> {
    let stdin = std::io::stdin().lock();
    if !stdin.is_terminal() {
        let mut line = Vec::new();
        let read = stdin.take(64 << 10).read_until(b'\n', &mut line);
        read.context("cannot read the token")?;
        return Ok(work::decode(&line).into_owned());
    }
    crossterm::terminal::enable_raw_mode()
        .context("cannot hide what is typed; set SIGNOFF_TOKEN instead")?;
    eprint!("Token: ");
    let typed = read_typed_line(stdin);
    crossterm::terminal::disable_raw_mode()?;
    eprintln!();
    match typed {
        Some(line) => Ok(work::decode(&line).into_owned()),
        None => bail!("nothing was changed"),
    }
}

/// Reads keys from a terminal in raw mode. Gives `None` if the person gives up before Enter.
fn read_typed_line(keys: impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    for key in keys.bytes() {
        match key.ok()? {
            b'\r' | b'\n' => return Some(line),
            CTRL_C | CTRL_D => return None,
            BACKSPACE | DELETE => {
                line.pop();
            }
            byte => line.push(byte),
        }
    }
    None
}

fn save_login(config_file: &Path, url: &str, token: &str) -> Result<()> {
    // A link stays a link, and the file that it leads to is changed.
    let path = config_file
        .canonicalize()
        .unwrap_or_else(|_| config_file.into());
    let text = with_login(config::read(&path)?, url, token)?;
    Ok(disk::write(&path, text.as_bytes(), Keep::Durably)?)
}

/// Changes only these two values, so that the person's comments and layout stay.
fn with_login(mut config: String, url: &str, token: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Login {
        url: Option<Spanned<String>>,
        token: Option<Spanned<String>>,
    }
    let old_token = toml::from_str::<Login>(&config)?.token;
    set_value(&mut config, "token", old_token, token);
    // The text is read again, since the first change may have moved the other value.
    let old_url = toml::from_str::<Login>(&config)?.url;
    set_value(&mut config, "url", old_url, url);
    Ok(config)
}

/// A new line goes at the top, where it cannot fall under a table's heading.
fn set_value(config: &mut String, name: &str, old: Option<Spanned<String>>, new: &str) {
    let quoted = toml::Value::from(new).to_string();
    match old {
        Some(old) => config.replace_range(old.span(), &quoted),
        None => config.insert_str(0, &format!("{name} = {quoted}\n")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_changes_two_values_and_keeps_the_rest() {
        let config = "url = 'old' # ours\n[keys]\n".to_owned();
        assert_eq!(
            with_login(config, "https://new", "t").unwrap(),
            "token = \"t\"\nurl = \"https://new\" # ours\n[keys]\n"
        );
    }

    #[test]
    fn a_typed_token_can_be_corrected_and_counts_only_after_enter() {
        assert_eq!(read_typed_line(&b"abx\x7fc\r"[..]), Some(b"abc".to_vec()));
        assert_eq!(read_typed_line(&b"abc\x03\r"[..]), None);
        assert_eq!(read_typed_line(&b"abc"[..]), None);
    }
}
