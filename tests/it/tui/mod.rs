//! Tests of the terminal UI: most send keys to the app and read its screen, and the rest drive the real binary.

mod accidents;
mod checked;
mod driven;
mod early;
mod echoes;
mod end_to_end;
mod fixing;
mod late;
mod monkey;
mod properties;
pub mod pty;
mod readme;
mod restored;
mod reviewing;
mod samples;
mod screens;
mod signing;
mod slow_steps;
#[cfg(unix)]
mod terminal;
