//! An AI step, simulated. No model is called, and all that it writes is marked.

use serde_json::json;

use super::rewrite::{NewTexts, rewritten};
use super::target::{Method, Target};
use crate::lens::budget::Account;
use crate::lens::failure::Failure;
use crate::lens::step::StepRun;
use crate::lens::window;
use crate::packet::File;

/// The mark names the round, so each round's bytes differ from the last's, as a real redo's would.
pub async fn simulated(
    run: StepRun<'_>,
    round: u32,
    made_before: &[String],
) -> Result<File, Failure> {
    Account::new(run.job.budget).pay_simulated().await?;
    let target = Target::of(run, made_before);
    let mark = format!("Simulated: {}, round {round}.", run.step().name);
    match target.method {
        Method::WholeFile => {
            let text = if target.file.name.ends_with(".json") {
                json!({"text": mark}).to_string()
            } else {
                mark
            };
            Ok(File {
                bytes: (text + "\n").into(),
                ..target.file
            })
        }
        Method::ByString => {
            let work = target.read(run);
            let mut texts = NewTexts::new();
            for passage in window::passages(&work) {
                let source = work.source_text(passage.at).unwrap_or_default();
                texts.insert(passage.at.segment, format!("{mark} {source}"));
            }
            rewritten(&target.file, &work.documents[0], &texts)
        }
    }
}
