//! A `run` step: a program makes the work.

use serde_json::json;

use super::feedback::Feedback;
use crate::lens::blocking::blocking;
use crate::lens::failure::Failure;
use crate::lens::program::{self, Purpose};
use crate::lens::step::StepRun;
use crate::packet::File;

/// Gives the files that the program wrote or changed. If it did not write its output, that is what it printed.
pub async fn by_program(
    run: StepRun<'_>,
    round: u32,
    to_answer: &[usize],
) -> Result<Vec<File>, Failure> {
    let step = run.step();
    let feedback = Feedback::gather(run.job.reviews, to_answer);
    let input = json!({
        "round": round,
        "prompt": step.filled_prompt(run.job.input),
        "input": run.job.input,
        "findings": feedback.findings,
        "notes": feedback.notes,
    });
    let finished =
        program::execute(run, Purpose::Making, &step.run, step.timeout_seconds, input).await?;
    if !finished.status.success() {
        return Err(finished.complaint.into());
    }
    let mut made = blocking(|| finished.folder.changed_files(run.job.files))
        .map_err(|why| format!("cannot take what {} made: {why}", step.run[0]))?;
    let wrote_output = match &step.output {
        Some(output) => made.iter().any(|file| file.name == *output),
        None => !made.is_empty(),
    };
    if !wrote_output && !finished.stdout.is_empty() {
        let name = step
            .output
            .clone()
            .unwrap_or_else(|| format!("{}.txt", step.name));
        let earlier = run.file_named(&name).cloned().unwrap_or_default();
        made.push(File {
            name,
            bytes: finished.stdout.into(),
            ..earlier
        });
    }
    Ok(made)
}
