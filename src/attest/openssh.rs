//! What a person's own OpenSSH setup offers: the keys in ssh-agent, and those in `~/.ssh`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use ssh_key::PublicKey;

use super::statement::NAMESPACE;

/// The keys that ssh-agent holds. With no agent, or no `ssh-add` to ask it, there are none.
pub fn agent_keys() -> Vec<PublicKey> {
    let listing = Command::new("ssh-add")
        .arg("-L")
        .stdin(Stdio::null())
        .output();
    let Ok(listing) = listing else {
        return Vec::new();
    };
    String::from_utf8_lossy(&listing.stdout)
        .lines()
        .filter(|line| !is_certificate(line))
        .filter_map(|line| PublicKey::from_openssh(line).ok())
        .collect()
}

fn is_certificate(line: &str) -> bool {
    let key_type = line.split(' ').next();
    key_type.is_some_and(|key_type| key_type.contains("-cert-"))
}

/// `key` as ssh-agent lists it, if the agent holds its private half.
pub fn find_in_agent(key: &PublicKey) -> Option<PublicKey> {
    let mut held = agent_keys().into_iter();
    held.find(|held| held.key_data() == key.key_data())
}

/// Gives an armoured signature. It blocks while the agent asks the person for confirmation.
pub fn sign_in_agent(key: &PublicKey, statement: &str) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let key_file = folder.path().join("key.pub");
    std::fs::write(&key_file, key.to_string() + "\n")?;
    let statement_file = folder.path().join("statement");
    std::fs::write(&statement_file, statement)?;
    let output = Command::new("ssh-keygen")
        .args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"])
        .arg(key_file)
        .stdin(std::fs::File::open(statement_file)?)
        .output()
        .context("signing through ssh-agent needs `ssh-keygen`; install OpenSSH")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "ssh-agent did not sign: {}",
        errors.trim()
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// The private halves of the pairs in `~/.ssh`, with OpenSSH's own `id_…` names first.
pub fn home_keys() -> Vec<PathBuf> {
    let entries = std::env::home_dir().map(|home| std::fs::read_dir(home.join(".ssh")));
    let Some(Ok(entries)) = entries else {
        return Vec::new();
    };
    let mut private_halves = Vec::new();
    for entry in entries.flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|extension| extension == "pub") {
            private_halves.push(path.with_extension(""));
        }
    }
    private_halves.sort_by_key(|path| (!has_usual_name(path), path.clone()));
    private_halves
}

fn has_usual_name(key: &Path) -> bool {
    let name = key.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b"id_")
}
