//! Every format through `show`, from exec to exit, with the built-in lenses that suit it.

pub mod inputs;

use std::process::Stdio;

use super::home::{BINARY, Home};
use super::times::{RUNS, median};

pub fn milliseconds(home: &Home, line: &str) -> f64 {
    median(|_| home.run(line).0).as_secs_f64() * 1e3
}

/// Of the command or of its parser's process, whichever is larger. It takes GNU time.
fn peak_mebibytes(home: &Home, line: &str) -> Option<f64> {
    let output = home
        .program("time")
        .args(["-f", "%M", BINARY])
        .args(line.split(' '))
        .stdout(Stdio::null())
        .output();
    Some(
        String::from_utf8_lossy(&output.ok()?.stderr)
            .trim()
            .parse::<f64>()
            .ok()?
            / 1024.0,
    )
}

pub fn run() {
    println!("Milliseconds are the median of {RUNS} runs.\n");
    println!(
        "| Work | KiB | `show`, ms | `show --json`, ms | Peak memory, MiB |\n|---|--:|--:|--:|--:|"
    );
    let sizes = [1, 10, 100].map(inputs::all);
    for input in (0..sizes[0].len()).flat_map(|format| sizes.iter().map(move |all| &all[format])) {
        let (home, line) = (input.home(), format!("show {}", input.arguments));
        println!(
            "| {} | {} | {:.1} | {:.1} | {} |",
            input.label,
            input
                .files
                .iter()
                .map(|(_, bytes)| bytes.len())
                .sum::<usize>()
                / 1024,
            milliseconds(&home, &line),
            milliseconds(&home, &format!("{line} --json")),
            peak_mebibytes(&home, &line).map_or("-".into(), |peak| format!("{peak:.0}")),
        );
    }
}
