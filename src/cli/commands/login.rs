//! `signoff login`: keep a service's address and token, and have a key to sign with.

use std::io::{BufRead, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

use crate::attest::Signer;
use crate::cli::connect::runtime;
use crate::cli::exit::Exit;
use crate::cli::output::{print_line, say};
use crate::client::disk::{self, Keep};
use crate::client::{Client, Desk};
use crate::config::{self, Settings};
use crate::work;

/// Keep a service's address and token, and print the public half of your signing key
///
/// The token comes from --token, SIGNOFF_TOKEN or standard input, where it is not echoed. The service's owner makes it
/// with `signoff token add`, and needs your public key if you are to sign.
#[derive(clap::Args)]
pub struct Args {
    /// Such as https://signoff.example.com
    #[arg(value_name = "URL")]
    address: String,
}

/// `token` is the flag's. The one in `settings` may be the kept one that is being replaced.
pub fn run(args: Args, token: Option<String>, settings: Settings) -> Result<Exit> {
    // Before anyone types a token for an address that cannot have it.
    Client::new(&args.address, "")?;
    let token = token
        .or_else(|| config::variable("SIGNOFF_TOKEN"))
        .map_or_else(ask_for_token, Ok)?;
    let token = token.trim();
    ensure!(
        !token.is_empty(),
        "no token was given; the service's owner makes one with `signoff token add`"
    );
    let client = Client::new(&args.address, token)?;
    let (me, services) = runtime()?.block_on(async {
        let (me, services) = (client.me().await?, client.services().await?);
        keep(
            &settings.config_dir.join("config.toml"),
            client.url(),
            token,
        )?;
        // Verdicts that an old token left unsent go now.
        crate::cli::connect::report_unsent(
            &Desk::open(client.clone(), &settings).await?.close().await,
        );
        anyhow::Ok((me, services))
    })?;
    say(format_args!(
        "logged in to {} as {} ({})",
        client.url(),
        me.name,
        me.roles.join(", ")
    ));
    for role in me.step_roles().filter(|role| {
        !services
            .iter()
            .flat_map(|service| &service.roles)
            .any(|known| known == role)
    }) {
        say(format_args!(
            "no service there has a step for `{role}`, so that role gets no tasks; tell the service's owner"
        ));
    }
    if let Some(other) =
        config::variable("SIGNOFF_URL").filter(|url| url.trim_end_matches('/') != client.url())
    {
        say(format_args!(
            "SIGNOFF_URL is set to {other}, and comes first while it is"
        ));
    }

    let find = |registered| {
        Signer::find(
            settings.signing_key.as_deref(),
            &settings.config_dir,
            registered,
        )
    };
    let signer = match find(me.key.as_deref())? {
        Some(signer) => signer,
        None => find(None)?.map_or_else(|| Signer::create(&settings.config_dir), Ok)?,
    };
    let public = signer.public();
    print_line(public.trim_end())?;
    let same_key = |registered: &String| {
        registered.split_whitespace().nth(1) == public.split_whitespace().nth(1)
    };
    if !me.key.as_ref().is_some_and(same_key) {
        say(
            "if you are to sign, give that key to the service's owner, for `signoff token key NAME FILE.pub`",
        );
    }
    Ok(Exit::Done)
}

fn ask_for_token() -> Result<String> {
    let mut stdin = std::io::stdin().lock();
    let mut typed = Vec::new();
    if !stdin.is_terminal() {
        stdin
            .take(64 << 10)
            .read_until(b'\n', &mut typed)
            .context("cannot read the token")?;
        return Ok(work::decode(&typed).into_owned());
    }
    crossterm::terminal::enable_raw_mode()
        .context("cannot hide what is typed; set SIGNOFF_TOKEN instead")?;
    eprint!("Token: ");
    let mut byte = [0];
    while stdin.read_exact(&mut byte).is_ok() && !matches!(byte[0], b'\r' | b'\n' | 3 | 4) {
        match byte[0] {
            8 | 127 => _ = typed.pop(),
            byte => typed.push(byte),
        }
    }
    crossterm::terminal::disable_raw_mode()?;
    eprintln!();
    if !matches!(byte[0], b'\r' | b'\n') {
        bail!("nothing was changed");
    }
    Ok(work::decode(&typed).into_owned())
}

/// Changes only these two values, so that the person's comments and layout stay.
fn keep(path: &Path, url: &str, token: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Kept {
        url: Option<Spanned<String>>,
        token: Option<Spanned<String>>,
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let mut text = config::read(&path)?;
    for (name, value) in [("token", token), ("url", url)] {
        let kept: Kept = toml::from_str(&text)?;
        let value = toml::Value::from(value).to_string();
        match if name == "url" { kept.url } else { kept.token } {
            Some(old) => text.replace_range(old.span(), &value),
            None => text.insert_str(0, &format!("{name} = {value}\n")),
        }
    }
    Ok(disk::write(&path, text.as_bytes(), Keep::Durably)?)
}
