//! What a pause asks, and the order that puts it to a person.

use serde_json::Value;

use super::arguments::Arguments;
use super::calls::{Call, Calls};
use super::pause::{Pause, Thread};
use super::{conversation, warning};
use crate::packet::{File, Order};

const TITLE_CHARACTERS: usize = 200;
const VALUE_CHARACTERS: usize = 48;

pub enum Question {
    /// Whether these tool calls may run.
    Calls(Calls),
    /// The graph wrote an order of its own.
    Order(Box<Order>),
}

impl Question {
    /// The error says why the pause is left alone.
    pub fn read(pause: &Pause) -> Result<Self, String> {
        if pause.id.is_none() {
            return Err(
                "it has no id, without which an answer could reach another interrupt".into(),
            );
        }
        // After any other failure LangGraph has kept the answer, and would use it again whatever
        // the person said next.
        if let Some(error) = &pause.error
            && !has_refused_its_answer(pause)
        {
            return Err(format!("its node failed: {error:.300}"));
        }
        if let Some(calls) = Calls::read(&pause.value, &pause.schema) {
            if calls.verdicts().is_empty() {
                return Err("no one verdict suits all of its calls".into());
            }
            return Ok(Self::Calls(calls));
        }
        match as_order(&pause.value) {
            Some(order) => Ok(Self::Order(Box::new(order))),
            None => Err(format!(
                "its value has an unknown shape: {:.200}",
                pause.value.to_string()
            )),
        }
    }

    /// The caller gives the order its key.
    pub fn order(&self, pause: &Pause, thread: &Thread) -> Order {
        let mut order = match self {
            Self::Calls(calls) => order_for_calls(calls, thread),
            Self::Order(order) => Order {
                replace: false,
                ..Order::clone(order)
            },
        };
        if let Some(error) = &pause.error {
            let says = format!("LangGraph refused the last answer to this: {error:.1000}");
            warning::add(&mut order, says);
        } else if let Some(job) = &pause.answered_by {
            warning::add(&mut order, warning::still_asked(job));
        }
        order
    }
}

fn order_for_calls(asked: &Calls, thread: &Thread) -> Order {
    let arguments = Arguments::of(&asked.calls);
    let mut files: Vec<_> = arguments.iter().flat_map(Arguments::files).collect();
    files.push(File {
        reference: true,
        ..File::new("conversation.md", conversation::write(thread, &asked.calls))
    });
    Order {
        title: Some(title(&asked.calls)),
        files,
        verdicts: asked.verdicts(),
        ..Order::default()
    }
}

/// An answer that breaks the interrupt's schema is not kept, so the interrupt can be answered
/// again. LangGraph gives a task's error only as the text of a Python exception, so that is read.
fn has_refused_its_answer(pause: &Pause) -> bool {
    let Some(error) = &pause.error else {
        return false;
    };
    let first_line = error.lines().next().unwrap_or_default();
    !pause.schema.is_null()
        && first_line.contains("validation error")
        && first_line.contains("Decision")
}

/// A value with a field that orders lack is some other question, which happens to list files.
fn as_order(value: &Value) -> Option<Order> {
    let order: Order = serde_json::from_value(value.clone()).ok()?;
    (order.extra.is_empty() && !order.files.is_empty()).then_some(order)
}

fn title(calls: &[Call]) -> String {
    let summaries: Vec<_> = calls.iter().map(summary).collect();
    let mut title = summaries.join(", ");
    if calls.len() > 1 {
        title = format!("{} calls: {title}", calls.len());
    }
    shorten(title, TITLE_CHARACTERS)
}

/// Such as `pay(to: "ann", usd: 5) · Over the daily limit`.
fn summary(call: &Call) -> String {
    let args: Vec<_> = call
        .args
        .iter()
        .map(|(name, value)| format!("{name}: {}", shorten(value.to_string(), VALUE_CHARACTERS)))
        .collect();
    let written = format!("{}({})", call.name, args.join(", "));
    let description = call.description.as_deref().unwrap_or_default();
    match description.trim().lines().next() {
        Some(first_line) => format!("{written} · {first_line}"),
        None => written,
    }
}

fn shorten(text: String, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_title_shows_the_call_and_the_first_line_about_it() {
        let value = json!({
            "type": "tool_approval", "name": "pay", "args": {"to": "ann", "usd": 5},
            "description": "Over the daily limit\nAsk first",
        });
        let asked = Calls::read(&value, &Value::Null).unwrap();
        let expected = r#"pay(to: "ann", usd: 5) · Over the daily limit"#;
        assert_eq!(title(&asked.calls), expected);
    }

    #[test]
    fn text_is_shortened_by_characters() {
        assert_eq!(shorten("Größe".into(), 3), "Grö…");
        assert_eq!(shorten("Größe".into(), 5), "Größe");
    }

    #[test]
    fn a_value_that_only_happens_to_list_files_is_no_order() {
        let files = json!([{"name": "a.txt", "text": "a"}]);
        assert!(as_order(&json!({"files": files})).is_some());
        assert!(as_order(&json!({"files": files, "delete_them": true})).is_none());
    }
}
