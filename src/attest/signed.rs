//! Checking a signature against the statement that it came with.

use ssh_key::{HashAlg, PublicKey, SshSig};

use super::receipt::receipt;
use super::statement::{NAMESPACE, PREDICATE_TYPE, Statement};

/// A statement whose signature is good. Whose key made it is for the caller to judge.
#[derive(Clone, Debug)]
pub struct Signed {
    pub statement: Statement,
    pub key: PublicKey,
}

impl Signed {
    /// Checks `signature` over the very bytes of `statement`, and only then reads them.
    /// The error completes a sentence that starts "the attestation".
    pub fn open(statement: &[u8], signature: &[u8]) -> Result<Self, String> {
        let signature = SshSig::from_pem(signature.trim_ascii())
            .map_err(|why| format!("has no SSH signature ({why})"))?;
        let namespace = signature.namespace();
        if namespace != NAMESPACE {
            return Err(format!(
                "was signed for `{namespace}`, not for `{NAMESPACE}`"
            ));
        }
        let key = PublicKey::from(signature.public_key().clone());
        if key.verify(NAMESPACE, statement, &signature).is_err() {
            let why = "does not match its signature: \
                       it was changed, or the signature is another statement's";
            return Err(why.into());
        }
        let statement: Statement = serde_json::from_slice(statement)
            .map_err(|why| format!("is not a statement that this release knows ({why})"))?;
        if !statement.is_of_known_type() {
            let given = &statement.predicate_type;
            return Err(format!(
                "is of type {given}, and this release knows {PREDICATE_TYPE}"
            ));
        }
        Ok(Self { statement, key })
    }

    pub fn fingerprint(&self) -> String {
        self.key.fingerprint(HashAlg::Sha256).to_string()
    }

    /// Whether `key` made the signature. A key's comment makes no difference.
    pub(super) fn is_by(&self, key: &PublicKey) -> bool {
        self.key.key_data() == key.key_data()
    }

    /// The statement as a page for people to read.
    pub fn receipt(&self) -> String {
        receipt(&self.statement, &self.fingerprint())
    }
}
