//! Finding a person's SSH key, and signing with it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::Timestamp;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey};

use super::{NAMESPACE, Statement};
use crate::packet::{Attestation, Packet};

/// In the config folder.
const OUR_KEY: &str = "signing_key";

#[derive(Clone)]
pub struct Signer {
    public: PublicKey,
    /// None where ssh-agent holds it.
    private: Option<Arc<PrivateKey>>,
}

impl std::fmt::Debug for Signer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Signer({})", self.fingerprint())
    }
}

impl Signer {
    /// The `key` from the settings; else the first of ours, ssh-agent's and those in `~/.ssh` that is the `registered`
    /// one, or the first of all if none is registered.
    pub fn find(
        key: Option<&Path>,
        config_dir: &Path,
        registered: Option<&str>,
    ) -> Result<Option<Self>> {
        let registered = registered
            .map(PublicKey::from_openssh)
            .transpose()
            .context("the registered key is unreadable")?;
        let fits = |signer: &Self| {
            registered
                .as_ref()
                .is_none_or(|key| key.key_data() == signer.public.key_data())
        };
        if let Some(path) = key {
            let signer =
                Self::read(path).with_context(|| format!("cannot sign with {}", path.display()))?;
            ensure!(
                fits(&signer),
                "{} is not the key that the service has for you; point SIGNOFF_SIGNING_KEY or `signing_key` at that one",
                path.display()
            );
            return Ok(Some(signer));
        }
        let ours = config_dir.join(OUR_KEY);
        let ours = ours.exists().then(|| {
            Self::read(&ours).with_context(|| format!("cannot sign with {}", ours.display()))
        });
        Ok(ours.transpose()?.filter(fits).or_else(|| {
            let in_agent = agent_keys().into_iter().map(|public| Self {
                public,
                private: None,
            });
            in_agent
                .chain(home_keys().iter().filter_map(|path| Self::read(path).ok()))
                .find(fits)
        }))
    }

    /// Makes an Ed25519 key in the config folder, readable only by its user. It never overwrites one.
    pub fn create(config_dir: &Path) -> Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)
            .map_err(|why| anyhow!("the system gave no randomness: {why}"))?;
        let key = PrivateKey::new(Ed25519Keypair::from_seed(&seed).into(), NAMESPACE)?;
        let path = config_dir.join(OUR_KEY);
        let write = || -> Result<()> {
            crate::private::create_folder(config_dir)?;
            let mut file = tempfile::NamedTempFile::new_in(config_dir)?;
            file.write_all(key.to_openssh(LineEnding::LF)?.as_bytes())?;
            file.as_file().sync_all()?;
            file.persist_noclobber(&path)
                .map_err(|refused| refused.error)?;
            Ok(std::fs::write(
                path.with_extension("pub"),
                key.public_key().to_openssh()? + "\n",
            )?)
        };
        write().with_context(|| format!("cannot make a key at {}", path.display()))?;
        Ok(Self::holding(key))
    }

    fn holding(key: PrivateKey) -> Self {
        Self {
            public: key.public_key().clone(),
            private: Some(Arc::new(key)),
        }
    }

    /// `path` is either half of a key pair.
    fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)?;
        // A key that was pasted often has spaces at the ends of its lines.
        let text = crate::work::decode(&bytes)
            .lines()
            .map(str::trim)
            .collect::<Vec<_>>()
            .join("\n");
        let in_agent = |public: &PublicKey| {
            agent_keys()
                .into_iter()
                .find(|key| key.key_data() == public.key_data())
        };
        if let Ok(public) = PublicKey::from_openssh(text.trim()) {
            let private = path.with_extension("");
            return match in_agent(&public) {
                Some(public) => Ok(Self {
                    public,
                    private: None,
                }),
                None if private != path && private.exists() => Self::read(&private),
                None => {
                    bail!(
                        "it is a public key, and ssh-agent does not hold its private half; add that with `ssh-add`"
                    )
                }
            };
        }
        let key = PrivateKey::from_openssh(text.trim()).map_err(|why| {
            anyhow!(
                "it is not a private key in OpenSSH's format ({why}); `ssh-keygen -p -f FILE` converts an older one"
            )
        })?;
        let on_token = key.algorithm().as_str().starts_with("sk-");
        match (key.is_encrypted() || on_token)
            .then(|| in_agent(key.public_key()))
            .flatten()
        {
            Some(public) => Ok(Self {
                public,
                private: None,
            }),
            None if on_token => {
                bail!("a hardware key signs through ssh-agent; add it with `ssh-add`")
            }
            None => Ok(Self::holding(key)),
        }
    }

    pub fn needs_passphrase(&self) -> bool {
        self.private.as_ref().is_some_and(|key| key.is_encrypted())
    }

    /// Slow, on purpose of the key's format.
    pub fn unlock(&self, passphrase: &str) -> Result<Self> {
        match self.private.as_ref().filter(|key| key.is_encrypted()) {
            Some(key) => key
                .decrypt(passphrase)
                .map(Self::holding)
                .map_err(|_| anyhow!("that is not the key's passphrase")),
            None => Ok(self.clone()),
        }
    }

    /// In OpenSSH's format.
    pub fn public(&self) -> String {
        self.public.to_string()
    }

    pub fn fingerprint(&self) -> String {
        self.public.fingerprint(HashAlg::Sha256).to_string()
    }

    /// Signs for `packet`, with every item of its checklist ticked. It blocks while an agent asks for confirmation.
    pub fn attest(
        &self,
        packet: &Packet,
        name: &str,
        not_shown: &[String],
        now: Timestamp,
    ) -> Result<Attestation> {
        // The person signs the files that they were shown, whatever the service says those are.
        ensure!(
            crate::packet::digest(&packet.files) == packet.digest,
            "the packet's files do not match its digest"
        );
        self.sign(Statement::new(packet, name, not_shown, now).text())
    }

    pub fn sign(&self, statement: String) -> Result<Attestation> {
        ensure!(
            !self.needs_passphrase(),
            "the key is encrypted; give its passphrase first"
        );
        let signature = match &self.private {
            Some(key) => key
                .sign(NAMESPACE, HashAlg::Sha512, statement.as_bytes())?
                .to_pem(LineEnding::LF)?,
            None => self.sign_in_agent(&statement)?,
        };
        Ok(Attestation {
            statement,
            signature,
        })
    }

    fn sign_in_agent(&self, statement: &str) -> Result<String> {
        let folder = tempfile::tempdir()?;
        let (key, message) = (
            folder.path().join("key.pub"),
            folder.path().join("statement"),
        );
        std::fs::write(&key, self.public() + "\n")?;
        std::fs::write(&message, statement)?;
        let mut command = Command::new("ssh-keygen");
        command
            .args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"])
            .arg(key)
            .stdin(std::fs::File::open(message)?);
        let output = command
            .output()
            .context("signing through ssh-agent needs `ssh-keygen`; install OpenSSH")?;
        ensure!(
            output.status.success(),
            "ssh-agent did not sign: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// With no agent, or no `ssh-add` to ask it, there are none.
fn agent_keys() -> Vec<PublicKey> {
    let listed = Command::new("ssh-add")
        .arg("-L")
        .stdin(Stdio::null())
        .output()
        .map(|output| output.stdout);
    let listed = listed.unwrap_or_default();
    let is_certificate = |line: &&str| {
        line.split(' ')
            .next()
            .is_some_and(|kind| kind.contains("-cert-"))
    };
    let lines = str::from_utf8(&listed)
        .unwrap_or_default()
        .lines()
        .filter(|line| !is_certificate(line));
    lines
        .filter_map(|line| PublicKey::from_openssh(line).ok())
        .collect()
}

/// The private halves of the pairs in `~/.ssh`, with OpenSSH's own `id_…` names first.
fn home_keys() -> Vec<PathBuf> {
    let entries = std::env::home_dir().and_then(|home| std::fs::read_dir(home.join(".ssh")).ok());
    let paths = entries
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let public = paths.filter(|path| path.extension().is_some_and(|extension| extension == "pub"));
    let mut private: Vec<_> = public.map(|path| path.with_extension("")).collect();
    let is_usual = |path: &Path| {
        path.file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"id_"))
    };
    private.sort_by_key(|path| (!is_usual(path), path.clone()));
    private
}
