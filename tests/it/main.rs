//! Every test, in one binary. Those that need more than SQLite and this checkout are ignored by default.

#[cfg(unix)]
mod bridge;
mod commands;
mod flow;
mod layout;
mod lens;
mod server;
mod support;
mod tui;
mod work;
