//! Finding a person's SSH key, and signing with it.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::Timestamp;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey};

use super::openssh;
use super::statement::{NAMESPACE, Statement};
use crate::packet::{Attestation, Packet, digest};

/// The name, in the config folder, of the key that we make for a person who has none.
const OUR_KEY: &str = "signing_key";

/// A key that can sign, perhaps after it is unlocked.
#[derive(Clone)]
pub struct Signer {
    public: PublicKey,
    private: PrivateHalf,
}

#[derive(Clone)]
enum PrivateHalf {
    /// It was read from a file, and may still be encrypted.
    Loaded(Arc<PrivateKey>),
    InAgent,
}

impl std::fmt::Debug for Signer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Signer({})", self.fingerprint())
    }
}

impl Signer {
    /// The key at the `configured` path, if the settings give one. Otherwise the first that fits
    /// of ours, ssh-agent's and those in `~/.ssh`. If the service has a key `registered` for the
    /// person, only that one fits.
    pub fn find(
        configured: Option<&Path>,
        config_dir: &Path,
        registered: Option<&str>,
    ) -> Result<Option<Self>> {
        let registered = registered
            .map(PublicKey::from_openssh)
            .transpose()
            .context("the registered key is unreadable")?;
        let fits = |signer: &Self| match &registered {
            Some(key) => key.key_data() == signer.public.key_data(),
            None => true,
        };
        let cannot_sign = |path: &Path| format!("cannot sign with {}", path.display());

        if let Some(path) = configured {
            let signer = Self::read(path).with_context(|| cannot_sign(path))?;
            ensure!(
                fits(&signer),
                "{} is not the key that the service has for you; \
                 point SIGNOFF_SIGNING_KEY or `signing_key` at that one",
                path.display()
            );
            return Ok(Some(signer));
        }
        let ours = config_dir.join(OUR_KEY);
        if ours.exists() {
            let signer = Self::read(&ours).with_context(|| cannot_sign(&ours))?;
            if fits(&signer) {
                return Ok(Some(signer));
            }
        }
        let in_agent = openssh::agent_keys().into_iter().map(Self::in_agent);
        let in_home = openssh::home_keys().into_iter();
        let readable = in_home.filter_map(|path| Self::read(&path).ok());
        Ok(in_agent.chain(readable).find(fits))
    }

    /// Makes an Ed25519 key in the config folder, readable only by its user.
    /// It never overwrites one.
    pub fn create(config_dir: &Path) -> Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)
            .map_err(|why| anyhow!("the system gave no randomness: {why}"))?;
        let key = PrivateKey::new(Ed25519Keypair::from_seed(&seed).into(), NAMESPACE)?;
        let path = config_dir.join(OUR_KEY);
        write_new_pair(&key, config_dir, &path)
            .with_context(|| format!("cannot make a key at {}", path.display()))?;
        Ok(Self::loaded(key))
    }

    fn loaded(key: PrivateKey) -> Self {
        Self {
            public: key.public_key().clone(),
            private: PrivateHalf::Loaded(Arc::new(key)),
        }
    }

    fn in_agent(public: PublicKey) -> Self {
        Self {
            public,
            private: PrivateHalf::InAgent,
        }
    }

    /// `path` is either half of a key pair.
    fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)?;
        let text = crate::work::decode(&bytes);
        // A key that was pasted often has spaces at the ends of its lines.
        let lines: Vec<_> = text.trim().lines().map(str::trim).collect();
        let text = lines.join("\n");
        match PublicKey::from_openssh(&text) {
            Ok(public) => Self::from_public_half(&public, path),
            Err(_) => Self::from_private_half(&text),
        }
    }

    /// Looks for the private half in ssh-agent, and then beside the file at `path`.
    fn from_public_half(public: &PublicKey, path: &Path) -> Result<Self> {
        if let Some(held) = openssh::find_in_agent(public) {
            return Ok(Self::in_agent(held));
        }
        let private = path.with_extension("");
        if private == path || !private.exists() {
            bail!(
                "it is a public key, and ssh-agent does not hold its private half; \
                 add that with `ssh-add`"
            );
        }
        Self::read(&private)
    }

    fn from_private_half(text: &str) -> Result<Self> {
        let key = PrivateKey::from_openssh(text).map_err(|why| {
            anyhow!(
                "it is not a private key in OpenSSH's format ({why}); \
                 `ssh-keygen -p -f FILE` converts an older one"
            )
        })?;
        let is_on_hardware = key.algorithm().as_str().starts_with("sk-");
        // An agent spares the person their passphrase, and it alone can reach a hardware key.
        if (key.is_encrypted() || is_on_hardware)
            && let Some(held) = openssh::find_in_agent(key.public_key())
        {
            return Ok(Self::in_agent(held));
        }
        if is_on_hardware {
            bail!("a hardware key signs through ssh-agent; add it with `ssh-add`");
        }
        Ok(Self::loaded(key))
    }

    fn encrypted_key(&self) -> Option<&PrivateKey> {
        match &self.private {
            PrivateHalf::Loaded(key) if key.is_encrypted() => Some(key),
            PrivateHalf::Loaded(_) | PrivateHalf::InAgent => None,
        }
    }

    pub fn needs_passphrase(&self) -> bool {
        self.encrypted_key().is_some()
    }

    /// This is slow, because the key's format is made to resist guessing.
    pub fn unlock(&self, passphrase: &str) -> Result<Self> {
        let Some(key) = self.encrypted_key() else {
            return Ok(self.clone());
        };
        match key.decrypt(passphrase) {
            Ok(key) => Ok(Self::loaded(key)),
            Err(_) => bail!("that is not the key's passphrase"),
        }
    }

    /// The public key, in OpenSSH's format.
    pub fn public(&self) -> String {
        self.public.to_string()
    }

    pub fn fingerprint(&self) -> String {
        self.public.fingerprint(HashAlg::Sha256).to_string()
    }

    /// Signs for `packet`, with every item of its checklist ticked.
    /// It blocks while an agent asks for confirmation.
    pub fn attest(
        &self,
        packet: &Packet,
        name: &str,
        not_shown: &[String],
        now: Timestamp,
    ) -> Result<Attestation> {
        // The person signs the files that they were shown, whatever the service says those are.
        ensure!(
            digest(&packet.files) == packet.digest,
            "the packet's files do not match its digest"
        );
        self.sign(Statement::new(packet, name, not_shown, now).text())
    }

    /// Signs this exact text, whatever it says.
    pub fn sign(&self, statement: String) -> Result<Attestation> {
        ensure!(
            !self.needs_passphrase(),
            "the key is encrypted; give its passphrase first"
        );
        let signature = match &self.private {
            PrivateHalf::Loaded(key) => key
                .sign(NAMESPACE, HashAlg::Sha512, statement.as_bytes())?
                .to_pem(LineEnding::LF)?,
            PrivateHalf::InAgent => openssh::sign_in_agent(&self.public, &statement)?,
        };
        Ok(Attestation {
            statement,
            signature,
        })
    }
}

/// Writes `key` to `path`, which is in `folder`, and its public half beside it.
/// A temporary file is readable only by its user, and takes the name whole or not at all.
fn write_new_pair(key: &PrivateKey, folder: &Path, path: &Path) -> Result<()> {
    crate::private::create_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(key.to_openssh(LineEnding::LF)?.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)
        .map_err(|refused| refused.error)?;
    let public = key.public_key().to_openssh()? + "\n";
    std::fs::write(path.with_extension("pub"), public)?;
    Ok(())
}
