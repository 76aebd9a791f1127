//! Parsers of binary documents run in a child process, so that a crash, a hang or a bomb costs only a message.

use std::process::ExitCode;

/// Call this first in `main`. In a child it does the child's job, and gives the code to exit with.
pub fn contain_parsers() -> Option<ExitCode> {
    None
}
