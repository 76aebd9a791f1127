//! Has a model fill in a file of strings, a window at a time.

use std::collections::HashMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::feedback::{Feedback, for_model};
use super::plurals::{Lacking, Plurals};
use super::rewrite::{NewTexts, rewritten};
use super::target::Target;
use crate::lens::failure::Failure;
use crate::lens::model::{Model, schema, text_field};
use crate::lens::step::StepRun;
use crate::lens::window::{self, Excerpt, Limits, Passage, Window};
use crate::lens::wording::WORDING;
use crate::packet::{File, FileRole, Finding};
use crate::work::Work;

/// On some hosts, a strict schema may have no more fields than this.
const MOST_STRINGS_A_CALL: usize = 100;
/// A string that comes back without some of its plural cases is asked for again.
const MOST_TRIES: usize = 2;
const REPLY_BYTES_A_TOKEN: usize = 3;

pub struct StringWriter<'a> {
    run: StepRun<'a>,
    model: &'a Model<'a>,
    target: &'a Target,
    instructions: String,
    feedback: &'a Feedback<'a>,
    /// The findings on the target's strings, by the index of the segment.
    on_strings: HashMap<usize, Vec<&'a Finding>>,
    /// The findings that are on the source or on nothing, and so concern every string.
    on_all: Vec<&'a Finding>,
}

/// What the model is told about plural forms in one try.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    language: Option<&'a str>,
    /// What the try before left out.
    lacking: &'a Lacking,
}

/// The new text of a segment, or of one piece of a long one.
struct Written {
    segment: usize,
    text: String,
}

impl<'a> StringWriter<'a> {
    pub fn new(
        run: StepRun<'a>,
        model: &'a Model<'a>,
        target: &'a Target,
        brief: &str,
        feedback: &'a Feedback<'a>,
    ) -> Self {
        let mut on_strings: HashMap<_, Vec<_>> = HashMap::new();
        let mut on_all = Vec::new();
        for &finding in &feedback.findings {
            let placed = finding.placed.as_ref();
            if let Some(placed) = placed
                && placed.file == target.file.name
            {
                on_strings
                    .entry(placed.segment - 1)
                    .or_default()
                    .push(finding);
            } else if placed.is_none_or(|placed| target.is_made_from(&placed.file)) {
                on_all.push(finding);
            }
        }
        let instructions = WORDING.make_strings.replace("{brief}", brief);
        Self {
            run,
            model,
            target,
            instructions,
            feedback,
            on_strings,
            on_all,
        }
    }

    /// `language` is the tag of the language that it translates into, if it does.
    pub async fn write(&self, language: Option<&str>) -> Result<File, Failure> {
        let work = self.target.read(self.run);
        let document = &work.documents[0];
        let mut passages = self.passages(&work);
        let mut texts = NewTexts::new();
        let mut lacking = Lacking::new();
        for _ in 0..MOST_TRIES {
            let attempt = Attempt {
                language,
                lacking: &lacking,
            };
            texts.extend(
                self.write_all(self.windows(&work, passages.clone()), attempt)
                    .await?,
            );
            let plurals = Plurals::new(language, document);
            lacking = plurals.map_or_else(Lacking::new, |plurals| plurals.lacking(&texts));
            passages.retain(|passage| lacking.contains_key(&passage.at.segment));
        }
        if let Some((&segment, says)) = lacking.first_key_value() {
            let key = document.key(segment).unwrap_or_default();
            return Err(format!("the model's text for {key} is incomplete: {says}").into());
        }
        rewritten(&self.target.file, document, &texts)
    }

    async fn write_all(
        &self,
        windows: Vec<Window<'_>>,
        attempt: Attempt<'_>,
    ) -> Result<NewTexts, Failure> {
        let total = windows.len();
        let calls: Vec<_> = windows
            .into_iter()
            .map(|window| self.write_window(window, attempt))
            .collect();
        // The replies come in order, so the pieces of a long string join up.
        let mut replies = stream::iter(calls).buffered(self.model.concurrency());
        let mut texts = NewTexts::new();
        let mut done = 0;
        while let Some(written) = replies.try_next().await? {
            for Written { segment, text } in written {
                texts.entry(segment).or_default().push_str(&text);
            }
            done += 1;
            self.run.report_progress(&format!(
                "{}: {done} of {total} parts written",
                self.run.step().name
            ));
        }
        Ok(texts)
    }

    fn passages(&self, work: &Work) -> Vec<Passage> {
        let mut passages = window::passages(work);
        // Where all the feedback is on single strings, the others keep the bytes that were reviewed.
        if !self.on_strings.is_empty() && self.on_all.is_empty() && self.feedback.notes.is_empty() {
            passages.retain(|passage| self.on_strings.contains_key(&passage.at.segment));
        }
        passages
    }

    fn windows<'w>(&self, work: &'w Work, passages: Vec<Passage>) -> Vec<Window<'w>> {
        // The reply is about as long as the request, and has less room.
        let reply_room = self.model.output_tokens() * REPLY_BYTES_A_TOKEN;
        let limits = Limits {
            bytes: self.model.room().min(reply_room),
            passages: MOST_STRINGS_A_CALL,
        };
        window::cover(work, passages, None, limits)
    }

    /// Halves the window for as long as it or its reply is too long for the model.
    async fn write_window(
        &self,
        window: Window<'_>,
        attempt: Attempt<'_>,
    ) -> Result<Vec<Written>, Failure> {
        let mut written = Vec::new();
        let mut pending = vec![window];
        while let Some(window) = pending.pop() {
            let schema = schema::object(window.labels().map(|label| (label, schema::text())));
            let state = self.state(&window, attempt);
            let reply = match self
                .model
                .fill("strings", &self.instructions, &state, schema)
                .await
            {
                Ok(reply) => reply,
                Err(Failure::TooLong | Failure::CutOff)
                    if let Some([first, second]) = window.halves() =>
                {
                    pending.extend([second, first]);
                    continue;
                }
                Err(failure) => return Err(failure),
            };
            for passage in &window.passages {
                written.push(Written {
                    segment: passage.at.segment,
                    text: text_field(&reply, &passage.label)?,
                });
            }
        }
        Ok(written)
    }

    fn state(&self, window: &Window, attempt: Attempt) -> Value {
        let mut state = window.numbered();
        state["input"] = json!(self.run.job.input);
        self.add_other_work(&mut state);
        let plurals = Plurals::new(attempt.language, window.passages[0].document(window.work));
        let mut findings = Vec::new();
        for passage in &window.passages {
            let segment = passage.at.segment;
            if let Some(plurals) = &plurals {
                plurals.explain(segment, &mut state["segments"][&passage.label]);
            }
            if let Some(says) = attempt.lacking.get(&segment) {
                findings.push(json!({"segment": passage.label, "says": says}));
            }
            let on_passage = self.on_strings.get(&segment).into_iter().flatten();
            findings.extend(on_passage.map(|finding| for_model(finding, Some(&passage.label))));
        }
        findings.extend(self.on_all.iter().map(|finding| for_model(finding, None)));
        self.feedback.add_to(&mut state, findings);
        state
    }

    /// Adds the job's other work files, such as a list of terms that an earlier step drew up.
    fn add_other_work(&self, state: &mut Value) {
        let mut room = self.model.room() / 3;
        for document in self.run.documents(FileRole::Work) {
            if document.name == self.target.file.name || self.target.is_made_from(&document.name) {
                continue;
            }
            let Excerpt {
                mut text, is_cut, ..
            } = Excerpt::from_start(document, room);
            if text.is_empty() {
                continue;
            }
            room -= text.len();
            if is_cut {
                text.push_str("\n[the rest is not shown]");
            }
            state["files"][&document.name] = text.into();
        }
    }
}
