//! A person's signed statement about exact bytes: making one, accepting one, and checking an export.

mod allowed_signers;
mod signer;
mod statement;
mod verify;

pub use allowed_signers::{AllowedSigners, public_key, signer_line};
pub use signer::Signer;
pub use statement::{Predicate, Signed, Statement, accept};
pub use verify::{Verified, verify};

/// Keeps a signature that was made for something else, such as a commit, from passing for one of ours.
pub const NAMESPACE: &str = "signoff";
