//! A pause as an order, and a finished job as its answer.

use serde_json::{Map, Value, json};

use super::calls::{Call, Calls, Decided};
use super::conversation;
use super::pause::Pause;
use crate::packet::{Export, File, Finding, Job, JobState, Order, Review, Severity, Verdict};

const TITLE_CHARACTERS: usize = 200;

pub enum Question {
    Calls(Calls),
    /// The graph wrote an order of its own.
    Order(Box<Order>),
}

impl Question {
    /// The error says why the pause is left alone.
    pub fn read(pause: &Pause) -> Result<Self, String> {
        if pause.id.is_empty() {
            return Err("it has no id, without which an answer could reach another interrupt".into());
        }
        // After any other failure LangGraph has kept the answer, and would use it again whatever the person now said.
        if let Some(error) = pause.error.as_ref().filter(|_| !refused_its_answer(pause)) {
            return Err(format!("its node failed: {error:.300}"));
        }
        match (Calls::read(&pause.value, &pause.schema), as_order(&pause.value)) {
            (Some(calls), _) if calls.verdicts().is_empty() => Err("no one verdict suits all of its calls".into()),
            (Some(calls), _) => Ok(Self::Calls(calls)),
            (_, Some(order)) => Ok(Self::Order(order.into())),
            _ => Err(format!("its value has an unknown shape: {:.200}", pause.value.to_string())),
        }
    }

    /// With no key. `values` is the graph's state.
    pub fn order(&self, pause: &Pause, thread: &str, values: &Value) -> Order {
        let mut order = match self {
            Self::Order(order) => Order { replace: false, ..Order::clone(order) },
            Self::Calls(asked) => {
                let work = asked.calls.iter().zip(file_names(&asked.calls)).map(|(call, name)| File {
                    read_only: !call.is_editable(),
                    ..File::new(name, format!("{:#}\n", Value::from(call.args.clone())))
                });
                let conversation = File::new("conversation.md", conversation::write(thread, &asked.calls, values));
                Order {
                    title: Some(title(&asked.calls)),
                    files: work.chain([File { reference: true, ..conversation }]).collect(),
                    verdicts: asked.verdicts(),
                    ..Order::default()
                }
            }
        };
        match (&pause.answered_by, &pause.error) {
            (_, Some(error)) => warn(&mut order, format!("LangGraph refused the last answer to this: {error:.1000}")),
            (Some(job), _) => warn(&mut order, still_asked(job)),
            _ => {}
        }
        order
    }

    /// The error says why a person must be asked again.
    pub fn answer(&self, Export { job, files }: Export) -> Result<Value, String> {
        let in_work = |file: File| {
            let strip = |name: &str| name.strip_prefix("work/").map(String::from);
            Some(File { name: strip(&file.name)?, source: file.source.as_deref().and_then(strip), ..file })
        };
        let (verdict, files) = (verdict(&job), files.into_iter().filter_map(in_work).collect::<Vec<_>>());
        let Self::Calls(asked) = self else {
            let review = job.reviews.last();
            return Ok(
                json!({"verdict": verdict, "job": job.id, "digest": job.digest, "review": review, "files": files}),
            );
        };
        let names = file_names(&asked.calls);
        let decide = |(call, name): (&Call, &String)| {
            Ok(match verdict {
                Verdict::Pass => Decided { args: passed_args(call, name, &files)?, message: String::new() },
                _ => Decided { args: call.args.clone(), message: refusal(&job, name, &names, &files, call) },
            })
        };
        asked.answer(verdict, asked.calls.iter().zip(&names).map(decide).collect::<Result<_, String>>()?)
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
    format!("The verdict on {job} was posted, and the run still asks the same. Check whether it has been acted on.")
}

/// Tells the reviewer why they are asked again.
pub fn warn(order: &mut Order, says: String) {
    let finding = Finding { lens: "bridge".into(), severity: Severity::High, says, ..Finding::default() };
    order.reviews.push(Review { step: "bridge".into(), findings: vec![finding], ..Review::default() });
}

/// An answer that breaks the interrupt's schema is not kept, so the interrupt can be answered again.
fn refused_its_answer(pause: &Pause) -> bool {
    let first_line = pause.error.iter().flat_map(|error| error.lines()).next().unwrap_or_default();
    !pause.schema.is_null() && first_line.contains("validation error") && first_line.contains("Decision")
}

/// A value with a field that orders lack is some other question, which happens to list files.
fn as_order(value: &Value) -> Option<Order> {
    let order: Order = serde_json::from_value(value.clone()).ok()?;
    let known = serde_json::to_value(&order).ok()?;
    let is_empty = |value: &Value| [json!(null), json!(false), json!([]), json!({})].contains(value);
    let all_known = value.as_object()?.iter().all(|(field, value)| known.get(field).is_some() || is_empty(value));
    (all_known && !order.files.is_empty()).then_some(order)
}

fn file_names(calls: &[Call]) -> Vec<String> {
    let name = |(index, call): (usize, &Call)| {
        let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
        let tool: String = call.name.chars().take(60).map(plain).collect();
        format!("{:0width$}-{tool}.json", index + 1, width = calls.len().ilog10() as usize + 1)
    };
    calls.iter().enumerate().map(name).collect()
}

fn title(calls: &[Call]) -> String {
    let title = match calls {
        [Call { name, args, .. }] => {
            let args: Vec<_> = args.iter().map(|(name, value)| format!("{name}: {value}")).collect();
            format!("{name}({})", args.join(", "))
        }
        _ => {
            let names: Vec<_> = calls.iter().map(|call| call.name.as_str()).collect();
            format!("{} calls: {}", calls.len(), names.join(", "))
        }
    };
    title.char_indices().nth(TITLE_CHARACTERS).map_or(title.clone(), |(end, _)| format!("{}…", &title[..end]))
}

fn args_in(name: &str, files: &[File]) -> Result<Map<String, Value>, String> {
    let file = files.iter().find(|file| file.name == name).ok_or_else(|| format!("{name} is no longer in the job"))?;
    serde_json::from_str(&crate::work::decode(&file.bytes)).map_err(|why| format!("{name} is not a JSON object: {why}"))
}

fn passed_args(call: &Call, name: &str, files: &[File]) -> Result<Map<String, Value>, String> {
    let args = args_in(name, files)?;
    match changed_type(&call.args, &args) {
        Some((key, old, new)) => Err(format!("in {name}, {key} was {old} and became {new}, which is another type")),
        None => Ok(args),
    }
}

/// A slip such as `5O` for `50` turns a number into text.
fn changed_type<'a>(
    old: &'a Map<String, Value>,
    new: &'a Map<String, Value>,
) -> Option<(&'a str, &'a Value, &'a Value)> {
    fn within<'a>(key: &'a str, old: &'a Value, new: &'a Value) -> Option<(&'a str, &'a Value, &'a Value)> {
        match (old, new) {
            (Value::Object(old), Value::Object(new)) => changed_type(old, new),
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                old.iter().zip(new).find_map(|(old, new)| within(key, old, new))
            }
            (Value::Null, _) | (_, Value::Null) => None,
            _ => (std::mem::discriminant(old) != std::mem::discriminant(new)).then_some((key, old, new)),
        }
    }
    old.iter().find_map(|(key, old)| within(key, old, new.get(key)?))
}

/// What the model is told about the call in the file `name`, which is one of `names`.
fn refusal(job: &Job, name: &str, names: &[String], files: &[File], call: &Call) -> String {
    let review = job.reviews.last().cloned().unwrap_or_default();
    let mut lines: Vec<_> = review.note.into_iter().collect();
    for finding in review.findings.iter().filter(|finding| finding.lens != "bridge") {
        let place = finding.at.clone().unwrap_or_default();
        if place.file.as_ref().is_some_and(|file| file != name && names.contains(file)) {
            continue;
        }
        let key = place.key.map(|key| format!("{key}: ")).unwrap_or_default();
        let quote = finding.quote().map(|quote| format!(" (at \"{quote}\")")).unwrap_or_default();
        let suggest = finding.suggest.as_ref().map(|fix| format!(" Suggested: {fix}")).unwrap_or_default();
        lines.push(format!("- {key}{}{quote}{suggest}", finding.says));
    }
    if let Some(args) = args_in(name, files).ok().filter(|args| *args != call.args) {
        lines.push(format!("The reviewer suggests these arguments: {}", Value::from(args)));
    }
    if lines.is_empty() {
        lines.push(match verdict(job) {
            Verdict::Rejected => "The reviewer rejected this call. Do not try it again.".into(),
            _ => "The reviewer sent this call back, together with the others of its turn.".into(),
        });
    }
    lines.join("\n")
}
