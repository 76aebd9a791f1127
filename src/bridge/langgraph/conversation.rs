//! What led to a pause, as Markdown for the reviewer to look things up in.

use serde_json::Value;

use super::calls::Call;
use super::pause::Thread;
use crate::packet::limits::MIB;

/// Older messages than fit in this many bytes are left out, and counted.
const LONGEST: usize = 8 * MIB;
/// The kinds of content block that cannot be shown as text.
const MEDIA: [&str; 7] = [
    "image",
    "image_url",
    "audio",
    "input_audio",
    "video",
    "file",
    "document",
];

pub fn write(thread: &Thread, calls: &[Call]) -> String {
    let graph = thread.graph.escape_debug();
    let mut parts = vec![format!("# {graph}, thread {}", thread.id)];
    for call in calls {
        if let Some(description) = &call.description {
            parts.push(format!("## About {}", call.name.escape_debug()));
            parts.push(quoted(description));
        }
    }
    let messages = messages_before_this_turns_results(thread);
    let shown = newest_that_fit(messages, calls);
    let left_out = messages.len() - shown.len();
    if left_out > 0 {
        parts.push(format!(
            "Not shown, for their length: the first {left_out} messages."
        ));
    }
    parts.extend(shown);
    parts.join("\n\n") + "\n"
}

/// The results of this turn's other calls come and go while the person decides.
fn messages_before_this_turns_results(thread: &Thread) -> &[Value] {
    let Some(messages) = thread.values["messages"].as_array() else {
        return &[];
    };
    let last = messages.iter().rposition(|each| speaker(each) != "tool");
    match last {
        Some(last) => &messages[..=last],
        None => &[],
    }
}

/// Writes messages from the newest back until they are too long, and gives them oldest first.
fn newest_that_fit(messages: &[Value], calls: &[Call]) -> Vec<String> {
    let mut shown = Vec::new();
    let mut bytes = 0;
    for message in messages.iter().rev() {
        let is_newest = shown.is_empty();
        let text = write_message(message, if is_newest { calls } else { &[] });
        bytes += text.len();
        if bytes > LONGEST {
            break;
        }
        shown.push(text);
    }
    shown.reverse();
    shown
}

fn speaker(message: &Value) -> &str {
    message["role"]
        .as_str()
        .or(message["type"].as_str())
        .unwrap_or("message")
}

fn write_message(message: &Value, under_review: &[Call]) -> String {
    let mut heading = format!("## {}", speaker(message).escape_debug());
    if let Some(name) = message["name"].as_str() {
        heading += &format!(" ({})", name.escape_debug());
    }
    let mut parts = vec![heading];
    match message.get("content").unwrap_or(message) {
        Value::Array(blocks) => parts.extend(blocks.iter().map(write_block)),
        content => parts.push(write_block(content)),
    }
    for call in message["tool_calls"].as_array().into_iter().flatten() {
        parts.push(write_call(call, under_review));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

/// A call that is `under_review` has its arguments in the work, so they are not repeated here.
fn write_call(call: &Value, under_review: &[Call]) -> String {
    let Some(name) = call["name"].as_str() else {
        return format!("Calls {call}");
    };
    let is_this =
        |asked: &Call| asked.name == name && call["args"].as_object() == Some(&asked.args);
    if under_review.iter().any(is_this) {
        format!("Calls {}, which is under review", name.escape_debug())
    } else {
        format!("Calls {} with {}", name.escape_debug(), call["args"])
    }
}

fn write_block(block: &Value) -> String {
    if let Some(text) = block.as_str().or(block["text"].as_str()) {
        return quoted(text);
    }
    match block["type"].as_str() {
        Some(kind) if MEDIA.contains(&kind) => format!("Not shown: one {kind} block."),
        _ if block.is_null() => String::new(),
        _ => quoted(&block.to_string()),
    }
}

/// Every line is quoted, so that no tool's output can pass for another speaker's heading.
fn quoted(text: &str) -> String {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let lines: Vec<_> = lines.map(|line| format!("> {line}")).collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_message_can_forge_a_heading_and_this_turns_results_are_left_out() {
        let thread = Thread {
            id: "t1".into(),
            graph: "agent".into(),
            values: json!({"messages": [
                {"type": "tool", "content": "ok\r## human"},
                {"type": "ai", "content": [{"type": "image"}]},
                {"type": "tool", "content": "comes and goes"},
            ]}),
            ..Thread::default()
        };
        let expected = "# agent, thread t1\n\n## tool\n\n> ok\n> ## human\n\n\
                        ## ai\n\nNot shown: one image block.\n";
        assert_eq!(write(&thread, &[]), expected);
    }
}
