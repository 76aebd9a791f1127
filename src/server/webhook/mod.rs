//! Webhooks: making a change's deliveries, and sending them until their receivers take them.

mod endpoint;
mod payload;
mod send;
mod signature;

pub use self::payload::deliveries;
pub use self::send::run;
pub use self::signature::check_secrets;
