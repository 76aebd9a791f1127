//! An AI step: a model makes the work, or redoes it from the feedback.

use serde_json::json;

use super::feedback::{Feedback, for_model};
use super::language;
use super::rewrite::adapted;
use super::strings::StringWriter;
use super::target::{Method, Target};
use crate::lens::blocking::blocking;
use crate::lens::failure::Failure;
use crate::lens::model::Model;
use crate::lens::step::StepRun;
use crate::lens::window::Excerpt;
use crate::lens::wording::WORDING;
use crate::packet::File;
use crate::work::Document;

/// `to_answer` holds the indexes of the reviews that sent the work back, and `made_before` the names
/// of the files that the step made in earlier rounds.
pub async fn by_model(
    run: StepRun<'_>,
    to_answer: &[usize],
    made_before: &[String],
) -> Result<File, Failure> {
    let step = run.step();
    let model = run.model(None)?;
    let mut target = Target::of(run, made_before);
    let feedback = Feedback::gather(run.job.reviews, to_answer);
    let brief = step
        .filled_prompt(run.job.input)
        .unwrap_or_else(|| step.name.clone());
    run.report_progress(&format!("{}: writing {}", step.name, target.file.name));
    match target.method {
        Method::WholeFile => write_whole(run, &model, target.file, &brief, &feedback).await,
        Method::ByString => {
            let language = language::of_step(run, &model, &target, &brief).await?;
            // In a redo the rows stay, since the findings are placed on them.
            if let Some(language) = &language
                && !made_before.contains(&target.file.name)
            {
                target.file = blocking(|| adapted(&target.file, language))?;
            }
            StringWriter::new(run, &model, &target, &brief, &feedback)
                .write(language.as_deref())
                .await
        }
    }
}

async fn write_whole(
    run: StepRun<'_>,
    model: &Model<'_>,
    target: File,
    brief: &str,
    feedback: &Feedback<'_>,
) -> Result<File, Failure> {
    let mut state = json!({"input": run.job.input});
    for (file, document) in run.files() {
        let text = readable(file, document);
        if file.name == target.name {
            state["your_last_version"] = text.into();
        } else {
            state["files"][&file.name] = text.into();
        }
    }
    let findings = feedback
        .findings
        .iter()
        .map(|finding| for_model(finding, None));
    feedback.add_to(&mut state, findings.collect());
    let instructions = WORDING
        .make_file
        .replace("{file}", &target.name)
        .replace("{brief}", brief);
    let text = model.write(&instructions, &state).await?;
    if text.trim().is_empty() {
        return Err("the model wrote nothing".into());
    }
    Ok(File {
        bytes: format!("{}\n", text.trim_end()).into(),
        ..target
    })
}

/// A text file as it is, and the words of any other. A PDF may be valid UTF-8, and still is no text.
fn readable(file: &File, document: &Document) -> String {
    match str::from_utf8(&file.bytes) {
        Ok(text) if !text.starts_with("%PDF") => text.into(),
        _ => Excerpt::from_start(document, usize::MAX).text,
    }
}
