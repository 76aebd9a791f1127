//! Tests of the terminal UI: most send keys to the app and read its screen, and the rest drive the real binary.

mod accidents;
mod driven;
mod end_to_end;
mod fixing;
mod monkey;
pub mod pty;
mod readme;
mod reviewing;
mod samples;
mod screens;
mod signing;
#[cfg(unix)]
mod terminal;
