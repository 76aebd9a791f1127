//! Every format through `signoff review`, at its usual size and at ten times that.

use std::time::Duration;

use super::ms;
use super::pty::Pty;
use crate::times::median;
use crate::work::inputs::{self, Input};

pub fn run() {
    println!(
        "\n| Work | First paint | ×10 | Key p50 | ×10 | MiB | ×10 |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for (usual, tenfold) in inputs::all(1).iter().zip(&inputs::all(10)) {
        let figures = measure(usual).into_iter().zip(measure(tenfold));
        println!(
            "| {} |{}",
            usual.label,
            String::from_iter(figures.map(|(usual, tenfold)| format!(" {usual} | {tenfold} |")))
        );
    }
}

fn measure(input: &Input) -> [String; 3] {
    let home = input.home();
    let start = |run| {
        Pty::start(
            &home,
            &format!("SIGNOFF_HOME=$PWD/{run} signoff review {}", input.arguments),
        )
    };
    let first_paint = median(|run| start(run.to_string()).until("? help"));
    let mut pty = start("last".into());
    // Its lenses have run and the service has the job.
    pty.sees("here because")
        .send("g")
        .send(&"j".repeat(50))
        .rest(Duration::from_millis(300));
    [
        ms(first_paint),
        ms(pty.keys("j").p50),
        format!("{:.0}", pty.peak_mib()),
    ]
}
