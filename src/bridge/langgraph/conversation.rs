//! What led to a pause, as Markdown for the reviewer to look things up in.

use serde_json::Value;

use super::calls::Call;
use super::pause::Thread;
use crate::packet::limits::MIB;

/// Older messages than fit in this are left out, and counted.
const LONGEST: usize = 8 * MIB;

pub fn write(thread: &Thread, calls: &[Call]) -> String {
    let mut parts = vec![format!(
        "# {}, thread {}",
        thread.graph.escape_debug(),
        thread.id
    )];
    let described = calls.iter().filter(|call| !call.description.is_empty());
    parts.extend(described.map(|call| {
        format!(
            "## About {}\n\n{}",
            call.name.escape_debug(),
            quoted(&call.description)
        )
    }));

    let mut messages = thread.values["messages"]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    // The results of this turn's other calls come and go while the person decides.
    while let [earlier @ .., last] = messages
        && speaker(last) == "tool"
    {
        messages = earlier;
    }
    let mut bytes = 0;
    let fits = |message: &String| {
        bytes += message.len();
        bytes <= LONGEST
    };
    let shown: Vec<_> = messages
        .iter()
        .rev()
        .enumerate()
        .map(|(age, each)| message(each, if age == 0 { calls } else { &[] }))
        .take_while(fits)
        .collect();
    if shown.len() < messages.len() {
        parts.push(format!(
            "Not shown, for their length: the first {} messages.",
            messages.len() - shown.len()
        ));
    }
    parts.extend(shown.into_iter().rev());
    parts.join("\n\n") + "\n"
}

fn speaker(message: &Value) -> &str {
    message["role"]
        .as_str()
        .or(message["type"].as_str())
        .unwrap_or("message")
}

/// The calls that are `under_review` have their arguments in the work.
fn message(message: &Value, under_review: &[Call]) -> String {
    let name = message["name"]
        .as_str()
        .map(|name| format!(" ({})", name.escape_debug()))
        .unwrap_or_default();
    let mut parts = vec![format!("## {}{name}", speaker(message).escape_debug())];
    match message.get("content").unwrap_or(message) {
        Value::Array(blocks) => parts.extend(blocks.iter().map(block)),
        content => parts.push(block(content)),
    }
    for call in message["tool_calls"].as_array().into_iter().flatten() {
        let is_it = |asked: &Call| {
            call["name"] == asked.name && call["args"].as_object() == Some(&asked.args)
        };
        parts.push(match call["name"].as_str() {
            Some(name) if under_review.iter().any(is_it) => {
                format!("Calls {}, which is under review", name.escape_debug())
            }
            Some(name) => format!("Calls {} with {}", name.escape_debug(), call["args"]),
            None => format!("Calls {call}"),
        });
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn block(block: &Value) -> String {
    match (
        block.as_str().or(block["text"].as_str()),
        block["type"].as_str(),
    ) {
        (Some(text), _) => quoted(text),
        (
            _,
            Some(
                kind @ ("image" | "image_url" | "audio" | "input_audio" | "video" | "file"
                | "document"),
            ),
        ) => {
            format!("Not shown: one {kind} block.")
        }
        _ if block.is_null() => String::new(),
        _ => quoted(&block.to_string()),
    }
}

/// So that no tool's output can pass for another speaker's heading.
fn quoted(text: &str) -> String {
    text.lines()
        .flat_map(|line| line.split('\r'))
        .map(|line| format!("> {line}"))
        .collect::<Vec<_>>()
        .join("\n")
}
