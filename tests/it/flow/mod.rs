//! Service files, the step machine, attestations and the demo.

mod agreement;
mod check;
mod checked;
mod demo;
mod format_1;
mod job;
mod machine;
mod properties;
mod served;
mod signing;

use std::path::{Path, PathBuf};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A service's text. Each step is its name and then its keys, with `;` between.
fn service_text(head: &str, steps: &[&str]) -> String {
    let step = |step: &&str| {
        let (name, keys) = step.split_once(' ').unwrap();
        format!(
            "\n[[step]]\nname = '{name}'\n{}\n",
            keys.replace("; ", "\n")
        )
    };
    format!(
        "{}\n{}",
        head.replace("; ", "\n"),
        steps.iter().map(step).collect::<String>()
    )
}
