//! What commands print. Results go to standard output, and words for the person to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};

use crate::printable;

/// False once the reader has left, as `head` does. That changes neither what a command stores nor its exit code.
pub fn print(text: &str) -> Result<bool> {
    let mut stdout = std::io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(why) if why.kind() == ErrorKind::BrokenPipe => Ok(false),
        written => written
            .map(|()| true)
            .context("cannot write to standard output"),
    }
}

pub fn print_line(text: &str) -> Result<bool> {
    print(&format!("{}\n", printable::line(text)))
}

pub fn print_json(value: &serde_json::Value) -> Result<bool> {
    print(&format!("{}\n", printable::json(&value.to_string())))
}

/// With the terminal gone, there is nobody to tell.
pub fn say(words: impl Display) {
    writeln!(
        std::io::stderr(),
        "signoff: {}",
        printable::line(&words.to_string())
    )
    .ok();
}
