//! Signing a delivery as Standard Webhooks specifies.

use anyhow::{Context, Result, anyhow, ensure};
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::flow::Services;

const SHORTEST_BYTES: usize = 24;
const MAKE_ONE: &str = "make one with: echo whsec_$(openssl rand -base64 32)";
const ANY_PADDING: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    general_purpose::PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// More than one while a secret is being replaced.
pub struct Secrets(Vec<Vec<u8>>);

impl Secrets {
    pub fn read(variable: &str) -> Result<Self> {
        let decode = |secret: &str| {
            let key = ANY_PADDING.decode(secret.strip_prefix("whsec_").unwrap_or(secret));
            let key =
                key.map_err(|_| anyhow!("{variable} is not `whsec_` and then base64; {MAKE_ONE}"))?;
            ensure!(
                key.len() >= SHORTEST_BYTES,
                "{variable} holds under {SHORTEST_BYTES} bytes; {MAKE_ONE}"
            );
            Ok(key)
        };
        let text = std::env::var(variable).unwrap_or_default();
        let keys: Vec<_> = text.split_whitespace().map(decode).collect::<Result<_>>()?;
        ensure!(
            !keys.is_empty(),
            "{variable} is not set; set it to the receiver's secret, or {MAKE_ONE}"
        );
        Ok(Self(keys))
    }

    /// The `webhook-signature` header.
    pub fn sign(&self, id: &str, seconds: i64, body: &[u8]) -> String {
        let sign = |key: &Vec<u8>| {
            let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
            let tag = mac
                .chain_update(format!("{id}.{seconds}."))
                .chain_update(body)
                .finalize();
            format!("v1,{}", BASE64_STANDARD.encode(tag.into_bytes()))
        };
        self.0.iter().map(sign).collect::<Vec<_>>().join(" ")
    }
}

/// A server that could not sign would pile up deliveries that nobody knows of.
pub fn check_secrets(services: &Services) -> Result<()> {
    for service in services.iter() {
        for webhook in &service.webhooks {
            Secrets::read(&webhook.secret_env).with_context(|| {
                format!("cannot sign the webhooks of the service {}", service.name)
            })?;
        }
    }
    Ok(())
}
