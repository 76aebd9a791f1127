//! A pause as an order, and a finished job as its answer.

use serde_json::{Value, json};

use super::arguments::{Arguments, own_key};
use super::calls::{Call, Calls, Decided};
use super::conversation;
use super::pause::{Pause, Thread};
use crate::packet::{Export, File, Finding, Job, JobState, Order, Review, Severity, Verdict};

const TITLE_CHARACTERS: usize = 200;
const VALUE_CHARACTERS: usize = 48;
/// Of the findings that tell a reviewer why they are asked again. The model is not told of them.
const LENS: &str = "bridge";

pub enum Question {
    Calls(Calls),
    /// The graph wrote an order of its own.
    Order(Box<Order>),
}

impl Question {
    /// The error says why the pause is left alone.
    pub fn read(pause: &Pause) -> Result<Self, String> {
        if pause.id.is_empty() {
            return Err(
                "it has no id, without which an answer could reach another interrupt".into(),
            );
        }
        // After any other failure LangGraph has kept the answer, and would use it again whatever the person now said.
        if let Some(error) = pause.error.as_ref().filter(|_| !refused_its_answer(pause)) {
            return Err(format!("its node failed: {error:.300}"));
        }
        match (
            Calls::read(&pause.value, &pause.schema),
            as_order(&pause.value),
        ) {
            (Some(calls), _) if calls.verdicts().is_empty() => {
                Err("no one verdict suits all of its calls".into())
            }
            (Some(calls), _) => Ok(Self::Calls(calls)),
            (_, Some(order)) => Ok(Self::Order(order.into())),
            _ => Err(format!(
                "its value has an unknown shape: {:.200}",
                pause.value.to_string()
            )),
        }
    }

    /// With no key.
    pub fn order(&self, pause: &Pause, thread: &Thread) -> Order {
        let mut order = match self {
            Self::Order(order) => Order {
                replace: false,
                ..Order::clone(order)
            },
            Self::Calls(asked) => {
                let work = Arguments::of(&asked.calls)
                    .into_iter()
                    .flat_map(|each| each.files());
                let conversation =
                    File::new("conversation.md", conversation::write(thread, &asked.calls));
                Order {
                    title: Some(title(&asked.calls)),
                    files: work
                        .chain([File {
                            reference: true,
                            ..conversation
                        }])
                        .collect(),
                    verdicts: asked.verdicts(),
                    ..Order::default()
                }
            }
        };
        match (&pause.answered_by, &pause.error) {
            (_, Some(error)) => warn(
                &mut order,
                format!("LangGraph refused the last answer to this: {error:.1000}"),
            ),
            (Some(job), _) => warn(&mut order, still_asked(job)),
            _ => {}
        }
        order
    }

    /// The error says why a person must be asked again.
    pub fn answer(&self, Export { job, files }: Export) -> Result<Value, String> {
        let in_work = |file: File| {
            let strip = |name: &str| name.strip_prefix("work/").map(String::from);
            Some(File {
                name: strip(&file.name)?,
                source: file.source.as_deref().and_then(strip),
                ..file
            })
        };
        let (verdict, files) = (
            verdict(&job),
            files.into_iter().filter_map(in_work).collect::<Vec<_>>(),
        );
        let Self::Calls(asked) = self else {
            let review = job.reviews.last();
            return Ok(
                json!({"verdict": verdict, "job": job.id, "digest": job.digest, "review": review, "files": files}),
            );
        };
        let all = Arguments::of(&asked.calls);
        let decide = |this: &Arguments| {
            Ok(match verdict {
                Verdict::Pass => Decided {
                    args: this.read_passed(&files)?,
                    message: String::new(),
                },
                _ => Decided {
                    args: this.call.args.clone(),
                    message: refusal(&job, this, &all, &files),
                },
            })
        };
        asked.answer(
            verdict,
            all.iter().map(decide).collect::<Result<_, String>>()?,
        )
    }
}

/// Of a job that has settled. One that was delivered while flagged has not passed.
pub fn verdict(job: &Job) -> Verdict {
    match job.state {
        JobState::Done if job.why.is_none() => Verdict::Pass,
        JobState::Stopped => Verdict::Rejected,
        _ => Verdict::Flagged,
    }
}

pub fn still_asked(job: &str) -> String {
    format!(
        "The verdict on {job} was posted, and the run still asks the same. Check whether it has been acted on."
    )
}

/// Tells the reviewer why they are asked again.
pub fn warn(order: &mut Order, says: String) {
    let finding = Finding {
        lens: LENS.into(),
        severity: Severity::High,
        says,
        ..Finding::default()
    };
    order.reviews.push(Review {
        step: LENS.into(),
        findings: vec![finding],
        ..Review::default()
    });
}

/// Whether no person has decided the job since `warn`. A service of lenses alone would be asked again for ever.
pub fn has_unread_warning(job: &Job) -> bool {
    let is_warning = |review: &Review| review.step == LENS;
    job.reviews
        .iter()
        .rfind(|review| is_warning(review) || review.by.is_some())
        .is_some_and(is_warning)
}

/// An answer that breaks the interrupt's schema is not kept, so the interrupt can be answered again.
fn refused_its_answer(pause: &Pause) -> bool {
    let first_line = pause
        .error
        .iter()
        .flat_map(|error| error.lines())
        .next()
        .unwrap_or_default();
    !pause.schema.is_null()
        && first_line.contains("validation error")
        && first_line.contains("Decision")
}

/// A value with a field that orders lack is some other question, which happens to list files.
fn as_order(value: &Value) -> Option<Order> {
    serde_json::from_value(value.clone())
        .ok()
        .filter(|order: &Order| order.extra.is_empty() && !order.files.is_empty())
}

/// Such as `pay(to: "ann", usd: 5) · Over the daily limit`.
fn title(calls: &[Call]) -> String {
    let written = |Call {
                       name,
                       args,
                       description,
                       ..
                   }: &Call| {
        let arg = |(name, value): (&String, &Value)| {
            format!("{name}: {}", shorten(value.to_string(), VALUE_CHARACTERS))
        };
        let about = description
            .trim()
            .lines()
            .next()
            .map(|line| format!(" · {line}"))
            .unwrap_or_default();
        format!(
            "{name}({}){about}",
            args.iter().map(arg).collect::<Vec<_>>().join(", ")
        )
    };
    let count = if calls.len() > 1 {
        format!("{} calls: ", calls.len())
    } else {
        String::new()
    };
    shorten(
        count + &calls.iter().map(written).collect::<Vec<_>>().join(", "),
        TITLE_CHARACTERS,
    )
}

fn shorten(text: String, characters: usize) -> String {
    text.char_indices()
        .nth(characters)
        .map(|(end, _)| format!("{}…", &text[..end]))
        .unwrap_or(text)
}

/// What the model is told about the call `this`, which is one of `all`.
fn refusal(job: &Job, this: &Arguments, all: &[Arguments], files: &[File]) -> String {
    let review = job.reviews.last().cloned().unwrap_or_default();
    let mut lines: Vec<_> = review.note.into_iter().collect();
    for finding in review
        .findings
        .iter()
        .filter(|finding| finding.lens != LENS)
    {
        let place = finding.at.clone().unwrap_or_default();
        let file = place.file.unwrap_or_default();
        if !this.has_file(&file) && all.iter().any(|other| other.has_file(&file)) {
            continue;
        }
        let at = match (own_key(&file), place.line, place.key) {
            (Some(key), Some(line), _) => format!("{key}, line {line}: "),
            (Some(key), None, _) => format!("{key}: "),
            (None, _, key) => key.map(|key| format!("{key}: ")).unwrap_or_default(),
        };
        let quote = finding
            .quote()
            .map(|quote| format!(" (at \"{quote}\")"))
            .unwrap_or_default();
        let suggest = finding
            .suggest
            .as_ref()
            .map(|fix| format!(" Suggested: {fix}"))
            .unwrap_or_default();
        lines.push(format!("- {at}{}{quote}{suggest}", finding.says));
    }
    if let Some(args) = this.read(files).ok().filter(|args| *args != this.call.args) {
        lines.push(format!(
            "The reviewer suggests these arguments: {}",
            Value::from(args)
        ));
    }
    if lines.is_empty() {
        lines.push(match verdict(job) {
            Verdict::Rejected => "The reviewer rejected this call. Do not try it again.".into(),
            _ => "The reviewer sent this call back, together with the others of its turn.".into(),
        });
    }
    lines.join("\n")
}
