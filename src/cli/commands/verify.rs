//! `signoff verify`: who signed what in an export, checked with no service.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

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

pub fn run(args: Args, _settings: Settings) -> Result<Exit> {
    let signers = read_signers(&args.signers)
        .with_context(|| format!("cannot read the signers in {}", args.signers.display()))?;
    let verified = attest::verify(&args.export, &signers)?;
    if !verified.faults.is_empty() {
        for fault in &verified.faults {
            print_row("failed", fault)?;
        }
        return Ok(Exit::Failed);
    }
    for signed in &verified.signed {
        print_statement(&signed.statement.predicate)?;
        print_row("key", &signed.fingerprint())?;
    }
    for name in &verified.unsigned {
        print_row("unsigned", &format!("{name} is from after the signature"))?;
    }
    for name in &verified.first_looks {
        print_row("unsigned", &format!("{name} is a blind first look"))?;
    }
    for name in &verified.ignored {
        print_row(
            "ignored",
            &format!("{name} is named like a system's own file, and is not signed"),
        )?;
    }
    Ok(Exit::Done)
}

fn read_signers(path: &Path) -> Result<AllowedSigners> {
    let bytes = std::fs::read(path)?;
    AllowedSigners::parse(&work::decode(&bytes))
}

fn print_statement(predicate: &Predicate) -> std::io::Result<()> {
    // Every field is named, so that a new one cannot be signed and go unprinted.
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
    } = predicate;
    let who = format!("{job}, step {step}: signed by {name}, as {role}, at {time}");
    print_row("verified", &who)?;
    print_row("attests", attests)?;
    for item in checklist {
        print_row("ticked", item)?;
    }
    for part in not_shown {
        print_row("not shown", part)?;
    }
    print_row("work", digest)
}

fn print_row(label: &str, text: &str) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{label:<9} {}", printable::line(text))
}
