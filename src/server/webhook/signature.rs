//! Signing a delivery as Standard Webhooks specifies.

use anyhow::{Context, Result, bail, ensure};
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::flow::Services;

const SHORTEST_KEY_BYTES: usize = 24;
const MAKE_ONE: &str = "make one with: echo whsec_$(openssl rand -base64 32)";
const BASE64_ANY_PADDING: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    general_purpose::PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// One receiver's signing keys. It has more than one while a secret is being replaced.
pub struct Secrets {
    keys: Vec<Vec<u8>>,
}

impl Secrets {
    pub fn from_environment(variable: &str) -> Result<Self> {
        Self::parse(variable, &std::env::var(variable).unwrap_or_default())
    }

    /// `value` is what the variable holds. An error names the variable, and never shows its value.
    fn parse(variable: &str, value: &str) -> Result<Self> {
        let mut keys = Vec::new();
        for secret in value.split_whitespace() {
            let encoded = secret.strip_prefix("whsec_").unwrap_or(secret);
            let Ok(key) = BASE64_ANY_PADDING.decode(encoded) else {
                bail!("{variable} is not `whsec_` and then base64; {MAKE_ONE}");
            };
            ensure!(
                key.len() >= SHORTEST_KEY_BYTES,
                "{variable} holds under {SHORTEST_KEY_BYTES} bytes; {MAKE_ONE}"
            );
            keys.push(key);
        }
        ensure!(
            !keys.is_empty(),
            "{variable} is not set; set it to the receiver's secret, or {MAKE_ONE}"
        );
        Ok(Self { keys })
    }

    /// The `webhook-signature` header, with one signature for each key.
    pub fn sign(&self, id: &str, seconds: i64, body: &[u8]) -> String {
        let mut signatures = Vec::new();
        for key in &self.keys {
            let mut mac =
                Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
            mac.update(format!("{id}.{seconds}.").as_bytes());
            mac.update(body);
            let tag = BASE64_STANDARD.encode(mac.finalize().into_bytes());
            signatures.push(format!("v1,{tag}"));
        }
        signatures.join(" ")
    }
}

/// Run at the start, since a server that could not sign would pile up deliveries that nobody knows of.
pub fn check_secrets(services: &Services) -> Result<()> {
    for service in services.iter() {
        for webhook in &service.webhooks {
            Secrets::from_environment(&webhook.secret_env).with_context(|| {
                format!("cannot sign the webhooks of the service {}", service.name)
            })?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The key is 24 zero bytes.
    const SECRET: &str = "whsec_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

    #[test]
    fn each_secret_signs_the_id_the_time_and_the_body() {
        let secrets = Secrets::parse("HOOK", &format!("{SECRET} {SECRET}")).unwrap();
        let signature = "v1,KBisAZ27u+TpV9tyVQbhKXDP+NaNxZBE+UdqvlZXD4I=";
        assert_eq!(
            secrets.sign("msg_1", 7, b"{}"),
            format!("{signature} {signature}")
        );
    }

    #[test]
    fn a_missing_short_or_garbled_secret_is_refused_and_not_shown() {
        for value in ["", "whsec_hush", "hush!"] {
            let error = Secrets::parse("HOOK", value).err().unwrap().to_string();
            assert!(
                error.starts_with("HOOK") && !error.contains("hush"),
                "{error}"
            );
        }
    }
}
