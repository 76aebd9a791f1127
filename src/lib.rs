//! Where a person signs off on AI work. Each module imports only those listed after it here:
//! `cli`, `tui`, `reading`, `bridge`, `client`, `server`, `lens`, `flow`, `attest`, `work`,
//! `packet`, then the files beside this one.

pub mod attest;
pub mod bridge;
pub mod cli;
pub mod client;
pub mod config;
pub mod flow;
pub mod lens;
pub mod outbound;
pub mod packet;
pub mod printable;
mod private;
pub mod reading;
mod room;
pub mod server;
pub mod tui;
pub mod work;
