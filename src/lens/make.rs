//! AI steps: making the work, redoing it from the findings, and asking whether a redo made progress.

use std::collections::{BTreeMap, HashMap};

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::definition::WORDING;
use super::model::{Model, object, text_field};
use super::window::{self, Context, Window};
use super::{Failure, Run, blocking};
use crate::flow::{Actor, Step};
use crate::packet::{File, FileRole, Finding, Ruling, apply_edits};
use crate::work::{Document, Layout, Position, Work, extension};

/// Strings in one reply. Strict schemas allow no more fields than this on some hosts.
const STRINGS_A_CALL: usize = 100;
const SHOWN_CHANGES: usize = 200;

/// The file that an AI step writes, as it stands before the step.
pub struct Target {
    pub file: File,
    /// It is filled in string by string, so the model cannot break its syntax and its size has no limit.
    pub by_string: bool,
}

impl Target {
    pub fn of(run: Run, made: &[String]) -> Self {
        let (step, files) = (run.step(), || run.job.files.iter().zip(&run.work.documents));
        let has_strings =
            |document: &Document| document.layout == Layout::Strings && !document.is_empty();
        if let Some((file, document)) = files().find(|(file, _)| made.contains(&file.name)) {
            return Self {
                file: file.clone(),
                by_string: has_strings(document) && document.paired && document.editable,
            };
        }
        let ordered = || {
            let steps = &run.job.service.steps[..run.step];
            files().filter(move |(file, _)| {
                !file.reference && !steps.iter().any(|maker| is_output(&file.name, maker))
            })
        };
        let prompt = step.prompt.as_deref().unwrap_or_default().to_lowercase();
        let template = ordered()
            .filter(|(_, document)| has_strings(document))
            .find(|(file, _)| match &step.output {
                Some(output) => extension(output) == extension(&file.name),
                None => prompt.starts_with("translate") || prompt.starts_with("locali"),
            });
        match template {
            // Gettext and XLIFF hold their own source, and are filled in where they are.
            Some((file, document)) if document.paired && step.output.is_none() => Self {
                file: file.clone(),
                by_string: true,
            },
            Some((file, _)) => {
                let default = || format!("{}.{}", step.name, extension(&file.name));
                let name = step.output.clone().unwrap_or_else(default);
                let source = Some(file.name.clone()).filter(|source| source != &name);
                Self {
                    file: File {
                        source,
                        ..File::new(name, file.bytes.clone())
                    },
                    by_string: true,
                }
            }
            None => {
                let name = step
                    .output
                    .clone()
                    .unwrap_or_else(|| format!("{}.md", step.name));
                let source = ordered()
                    .map(|(file, _)| file.name.clone())
                    .find(|source| source != &name);
                Self {
                    file: File {
                        source,
                        ..File::new(name, "")
                    },
                    by_string: false,
                }
            }
        }
    }

    /// The file, with its source and the references but no other work. It is the first document.
    pub fn read(&self, run: Run) -> Work {
        let needed = |file: &&File| file.reference || Some(&file.name) == self.file.source.as_ref();
        let others = run.job.files.iter().filter(needed).map(|file| File {
            source: None,
            ..file.clone()
        });
        blocking(|| {
            Work::read(
                &std::iter::once(self.file.clone())
                    .chain(others)
                    .collect::<Vec<_>>(),
            )
        })
    }
}

/// Whether `name` is what the AI step `maker` calls its file.
pub fn is_output(name: &str, maker: &Step) -> bool {
    let by_default = || {
        name.rsplit_once('.')
            .is_some_and(|(stem, _)| stem == maker.name)
    };
    maker.makes_work()
        && maker.actor() == Actor::Ai
        && maker
            .output
            .as_ref()
            .map_or_else(by_default, |output| output == name)
}

/// `file` with these segments of `document`, which it was read as, replaced.
pub fn rewritten(
    file: &File,
    document: &Document,
    texts: &BTreeMap<usize, String>,
) -> Result<File, Failure> {
    let changes: Vec<_> = texts
        .iter()
        .map(|(&segment, text)| (segment, text.as_str()))
        .collect();
    let cannot = |why: String| format!("the new text cannot be written to {}: {why}", file.name);
    let edits = document.splice(&changes).map_err(cannot)?;
    let edited = apply_edits(&[File::new(&file.name, file.bytes.clone())], &edits)
        .map_err(|why| cannot(why.detail))?;
    Ok(File {
        bytes: edited[0].bytes.clone(),
        ..file.clone()
    })
}

/// The findings that stand in these reviews, and their notes.
pub fn to_answer<'a>(run: Run<'a>, answer: &[usize]) -> (Vec<&'a Finding>, Vec<&'a str>) {
    let reviews = || {
        answer
            .iter()
            .filter_map(|&index| run.job.reviews.get(index))
    };
    let rulings: HashMap<_, _> = reviews().flat_map(|review| &review.rulings).collect();
    let stands = |finding: &&Finding| match rulings.get(&finding.id) {
        Some(&&ruling) => ruling == Ruling::Confirmed,
        None => !(finding.dismissed_earlier || finding.suppressed),
    };
    let findings = reviews()
        .flat_map(|review| &review.findings)
        .filter(stands)
        .collect();
    (
        findings,
        reviews()
            .filter_map(|review| review.note.as_deref())
            .filter(|note| !note.is_empty())
            .collect(),
    )
}

pub async fn by_model(
    run: Run<'_>,
    answer: &[usize],
    made: &[String],
) -> Result<Vec<File>, Failure> {
    let (model, target) = (run.model(None)?, Target::of(run, made));
    let (findings, notes) = to_answer(run, answer);
    let brief = run
        .step()
        .filled_prompt(run.job.input)
        .unwrap_or_else(|| run.step().name.clone());
    let maker = Maker {
        run,
        model: &model,
        target: &target,
        brief: &brief,
        findings,
        notes,
    };
    (run.job.progress)(&format!(
        "{}: writing {}",
        run.step().name,
        target.file.name
    ));
    Ok(vec![if target.by_string {
        maker.strings().await?
    } else {
        maker.file().await?
    }])
}

struct Maker<'a> {
    run: Run<'a>,
    model: &'a Model<'a>,
    target: &'a Target,
    brief: &'a str,
    findings: Vec<&'a Finding>,
    notes: Vec<&'a str>,
}

/// Findings by the segment of the target that they are on; under `None`, those on no segment.
type Faults<'a> = HashMap<Option<usize>, Vec<&'a Finding>>;

impl Maker<'_> {
    async fn file(&self) -> Result<File, Failure> {
        let name = &self.target.file.name;
        let mut state = json!({"input": self.run.job.input});
        for (file, document) in self.run.job.files.iter().zip(&self.run.work.documents) {
            let text = readable(file, document);
            if &file.name == name {
                state["your_last_version"] = text.into();
            } else {
                state["files"][&file.name] = text.into();
            }
        }
        self.add_faults(
            &mut state,
            self.findings
                .iter()
                .map(|finding| fault(finding, None))
                .collect(),
        );
        let instructions = WORDING
            .make_file
            .replace("{file}", name)
            .replace("{brief}", self.brief);
        let text = self.model.write(&instructions, &state).await?;
        if text.trim().is_empty() {
            return Err("the model wrote nothing".to_owned().into());
        }
        Ok(File {
            bytes: format!("{}\n", text.trim_end()).into(),
            ..self.target.file.clone()
        })
    }

    async fn strings(&self) -> Result<File, Failure> {
        let work = self.target.read(self.run);
        let mut faults = Faults::new();
        for &finding in &self.findings {
            match &finding.placed {
                Some(placed) if placed.file == self.target.file.name => {
                    faults
                        .entry(Some(placed.segment - 1))
                        .or_default()
                        .push(finding);
                }
                Some(placed) if Some(&placed.file) != self.target.file.source.as_ref() => {}
                _ => faults.entry(None).or_default().push(finding),
            }
        }
        let mut items = window::items(&work);
        // Strings that nobody faulted keep the bytes that were reviewed.
        if !faults.is_empty() && !faults.contains_key(&None) && self.notes.is_empty() {
            items.retain(|item| faults.contains_key(&Some(item.at.segment)));
        }
        // The reply is about as long as the request, and has less room.
        let room = self.model.room().min(self.model.output_tokens() * 3);
        let windows = window::cover(&work, items, None, room, STRINGS_A_CALL);
        let (total, mut done, mut texts) = (windows.len(), 0, BTreeMap::<usize, String>::new());
        let calls: Vec<_> = windows
            .into_iter()
            .map(|window| self.some_strings(window, &faults))
            .collect();
        let mut replies = stream::iter(calls).buffered(self.model.concurrency());
        while let Some(written) = replies.try_next().await? {
            written
                .into_iter()
                .for_each(|(at, piece)| texts.entry(at.segment).or_default().push_str(&piece));
            done += 1;
            (self.run.job.progress)(&format!(
                "{}: {done} of {total} parts written",
                self.run.step().name
            ));
        }
        rewritten(&self.target.file, &work.documents[0], &texts)
    }

    async fn some_strings(
        &self,
        window: Window<'_>,
        faults: &Faults<'_>,
    ) -> Result<Vec<(Position, String)>, Failure> {
        let instructions = WORDING.make_strings.replace("{brief}", self.brief);
        let (mut written, mut pending) = (Vec::new(), vec![window]);
        while let Some(window) = pending.pop() {
            let mut state = window.numbered();
            state["input"] = json!(self.run.job.input);
            self.add_earlier_work(&mut state);
            let places = window
                .items
                .iter()
                .map(|item| (Some(item.at.segment), Some(item.label.as_str())));
            let told = places.chain([(None, None)]).flat_map(|(segment, label)| {
                faults
                    .get(&segment)
                    .into_iter()
                    .flatten()
                    .map(move |finding| fault(finding, label))
            });
            self.add_faults(&mut state, told.collect());
            let schema = object(
                window
                    .items
                    .iter()
                    .map(|item| (item.label.as_str(), json!({"type": "string"}))),
            );
            match self
                .model
                .fill("strings", &instructions, &state, schema)
                .await
            {
                Err(Failure::TooLong) => {
                    pending.extend(window.halves().ok_or(Failure::TooLong)?.into_iter().rev())
                }
                reply => {
                    let reply = reply?;
                    for item in &window.items {
                        written.push((item.at, text_field(&reply, &item.label)?));
                    }
                }
            }
        }
        Ok(written)
    }

    /// Such as the term list that an earlier step drew up.
    fn add_earlier_work(&self, state: &mut Value) {
        let target = &self.target.file;
        let other = |document: &&Document| {
            document.role == FileRole::Work
                && document.name != target.name
                && Some(&document.name) != target.source.as_ref()
        };
        let mut room = self.model.room() / 3;
        for document in self.run.work.documents.iter().filter(other) {
            let Context { text, cut, .. } = Context::new(document, 0, room);
            if !text.is_empty() {
                room -= text.len();
                state["files"][&document.name] = if cut {
                    text + "\n[the rest is not shown]"
                } else {
                    text
                }
                .into();
            }
        }
    }

    fn add_faults(&self, state: &mut Value, faults: Vec<Value>) {
        if !faults.is_empty() {
            state["findings"] = faults.into();
        }
        if !self.notes.is_empty() {
            state["notes"] = json!(self.notes);
        }
    }
}

fn fault(finding: &Finding, label: Option<&str>) -> Value {
    let file = finding.at.as_ref().and_then(|at| at.file.as_deref());
    let fields = [
        ("segment", label),
        ("file", file.filter(|_| label.is_none())),
        ("quote", finding.quote()),
        ("says", Some(&finding.says)),
        ("suggest", finding.suggest.as_deref()),
    ];
    fields
        .into_iter()
        .filter_map(|(name, text)| Some((name, text?)))
        .collect()
}

/// A text file as it is, and the words of any other.
fn readable(file: &File, document: &Document) -> String {
    let text = str::from_utf8(&file.bytes)
        .ok()
        .filter(|text| !text.starts_with("%PDF"));
    text.map_or_else(|| Context::new(document, 0, usize::MAX).text, Into::into)
}

/// The probability that the last redo changed nothing that matters, judged on the two versions alone.
pub async fn stalled(run: Run<'_>) -> Option<f64> {
    let model = run.model(None).ok()?;
    let changes = blocking(|| changes(run))?;
    let state = json!({"changes": changes});
    // On part of the changes it could call real progress none.
    if state.to_string().len() > model.room() {
        return None;
    }
    model.check(&state, &WORDING.stalled).await.ok()
}

fn changes(run: Run) -> Option<Vec<Value>> {
    let earlier: Vec<_> = run
        .job
        .previous
        .iter()
        .map(|file| File::new(&file.name, file.bytes.clone()))
        .collect();
    let mut changes = Vec::new();
    for old in &Work::read(&earlier).documents {
        let new = run.work.documents.iter().find(|new| new.name == old.name)?;
        let [before, after] = [old, new].map(|side| {
            (0..side.len())
                .map(|index| side.text(index))
                .collect::<Vec<_>>()
        });
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(1);
        for change in similar::capture_diff_slices_deadline(
            similar::Algorithm::Myers,
            &before,
            &after,
            Some(deadline),
        ) {
            if change.tag() != similar::DiffTag::Equal {
                changes.push(json!({"before": before[change.old_range()], "after": after[change.new_range()]}));
            }
        }
    }
    (1..=SHOWN_CHANGES)
        .contains(&changes.len())
        .then_some(changes)
}
