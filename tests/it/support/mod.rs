//! What the tests share: a sealed home that runs the real binary, real servers, and plain HTTP.

#![allow(
    dead_code,
    unused_imports,
    reason = "which of these are in use depends on the platform"
)]

mod home;
pub mod http;
pub mod postgres;
mod serve;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use home::{BINARY, Home, Process, Ran};
pub use http::Api;
pub use serve::Server;

/// Only a test that is failing waits this long.
pub const DEADLINE: Duration = Duration::from_secs(90);

/// Asks until there is an answer.
#[track_caller]
pub fn wait_for<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}");
        std::thread::sleep(
            (start.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(200)),
        );
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// A `SIGNOFF_TEST_*` variable that the test cannot do without.
#[track_caller]
pub fn required(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("this test needs {variable}; see .ci/run"))
}

#[track_caller]
pub fn corpus(path: &str) -> PathBuf {
    let path = PathBuf::from(required("SIGNOFF_TEST_CORPUS")).join(path);
    path.canonicalize()
        .unwrap_or_else(|why| panic!("{}: {why}", path.display()))
}

/// A page's fenced examples in one language.
pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0)
        .collect()
}

/// Runs async code from a plain test. Tasks that it spawns go on running afterwards.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: std::sync::LazyLock<tokio::runtime::Runtime> =
        std::sync::LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
    RUNTIME.block_on(future)
}
