//! Tests of the terminal UI.

pub mod pty;
