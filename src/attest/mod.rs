//! A person's signed statement about exact bytes.
//!
//! A [`Signer`] signs a [`Statement`] on the person's machine. The service runs [`accept`] on it,
//! and keeps it in the job's export with a readable receipt. Later, anyone can [`verify`] that
//! export offline, against a list of [`AllowedSigners`].

mod accept;
mod allowed_signers;
mod export;
mod litter;
mod openssh;
mod receipt;
mod signed;
mod signer;
mod statement;
mod verify;

pub use accept::accept;
pub use allowed_signers::{AllowedSigners, public_key, signer_line};
pub use export::EXPORT_FOLDERS;
pub use signed::Signed;
pub use signer::Signer;
pub use statement::{NAMESPACE, Predicate, SigningTask, Statement};
pub use verify::{Verified, verify};
