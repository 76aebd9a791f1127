//! `signoff verify`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use crate::attest::{self, AllowedSigners, Predicate};
use crate::cli::exit::Exit;
use crate::config::Settings;
use crate::{printable, work};

/// Check an export's attestations, offline
#[derive(clap::Args)]
pub struct Args {
    /// A folder that `signoff export` wrote
    #[arg(value_name = "DIR")]
    export: PathBuf,
    /// Whose keys to believe, in OpenSSH's allowed-signers format, as `signoff token list --signers` prints it
    #[arg(long, value_name = "FILE")]
    signers: PathBuf,
}

pub fn run(args: Args, _settings: Settings) -> anyhow::Result<Exit> {
    let read = || AllowedSigners::parse(&work::decode(&std::fs::read(&args.signers)?));
    let signers =
        read().with_context(|| format!("cannot read the signers in {}", args.signers.display()))?;
    let verified = attest::verify(&args.export, &signers)?;
    let mut out = std::io::stdout().lock();
    let mut say = |label: &str, text: &str| writeln!(out, "{label:<9} {}", printable::line(text));
    if !verified.faults.is_empty() {
        verified
            .faults
            .iter()
            .try_for_each(|fault| say("failed", fault))?;
        return Ok(Exit::Failed);
    }
    for signed in &verified.signed {
        let Predicate {
            name,
            role,
            time,
            attests,
            checklist,
            not_shown,
            job,
            step,
            digest,
        } = &signed.statement.predicate;
        say(
            "verified",
            &format!("{job}, step {step}: signed by {name}, as {role}, at {time}"),
        )?;
        say("attests", attests)?;
        checklist.iter().try_for_each(|item| say("ticked", item))?;
        not_shown
            .iter()
            .try_for_each(|part| say("not shown", part))?;
        say("work", digest)?;
        say("key", &signed.fingerprint())?;
    }
    verified
        .unsigned
        .iter()
        .try_for_each(|name| say("unsigned", &format!("{name} is from after the signature")))?;
    Ok(Exit::Done)
}
