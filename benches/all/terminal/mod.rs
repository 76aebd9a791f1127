//! The UI from outside, through a pseudo-terminal of 160 by 48. A real terminal's drawing is not in the times.

mod formats;
mod large;
mod network;
mod peers;
mod pty;

use std::time::Duration;

pub use peers::run as beside_peers;

pub fn run() {
    large::run();
    formats::run();
    network::run();
}

fn ms(time: Duration) -> String {
    let ms = time.as_secs_f64() * 1e3;
    format!("{ms:.*}", if ms < 10.0 { 2 } else { 0 })
}

/// Lines of real code, as many as are taken: this crate's own.
fn code() -> impl Iterator<Item = String> {
    let (mut pending, mut lines) = (
        vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src")],
        Vec::new(),
    );
    while let Some(path) = pending.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => lines.extend(
                std::fs::read_to_string(path)
                    .unwrap()
                    .lines()
                    .map(String::from),
            ),
        }
        pending.sort();
    }
    lines.retain(|line| !line.trim().is_empty());
    lines.into_iter().cycle()
}
