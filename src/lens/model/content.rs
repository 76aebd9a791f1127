//! Takes the answer out of a chat model's reply, if that is a whole one.

use serde_json::{Deserializer, Value};

use super::reply::{shortened, text_field};
use crate::lens::failure::Failure;

/// How servers say that a model ended by itself. Any other reason, or none, leaves that in doubt.
const FINISHED: [&str; 5] = ["stop", "end_turn", "stop_sequence", "eos", "eos_token"];
const OUT_OF_ROOM: [&str; 3] = ["length", "max_tokens", "model_length"];
const FILTERED: [&str; 5] = [
    "content_filter",
    "refusal",
    "safety",
    "recitation",
    "prohibited_content",
];

/// The text of a reply that was neither cut off nor refused, without the model's thinking.
pub fn content(reply: &Value) -> Result<String, Failure> {
    let choice = &reply["choices"][0];
    let message = &choice["message"];
    if let Some(why) = message["refusal"].as_str()
        && !why.is_empty()
    {
        return Err(format!("the model refused: {}", shortened(why)).into());
    }
    if !choice.is_null() {
        check_finished(choice)?;
    }
    let text = match message["content"].as_array() {
        Some(parts) => parts
            .iter()
            .filter(|part| part["type"] == "text")
            .filter_map(|part| part["text"].as_str())
            .collect(),
        None => text_field(message, "content")?,
    };
    Ok(without_thinking(&text)?.into())
}

fn check_finished(choice: &Value) -> Result<(), Failure> {
    let reason_in = |field: &str| choice[field].as_str().unwrap_or_default().to_lowercase();
    let reason = reason_in("finish_reason");
    // A gateway may say "stop" for a reason that it has no word for, and give the model's own beside it.
    for reason in [&reason, &reason_in("native_finish_reason")] {
        if OUT_OF_ROOM.contains(&reason.as_str()) {
            return Err(Failure::CutOff);
        }
        if FILTERED.contains(&reason.as_str()) {
            return Err("the model's reply was cut off by a content filter".into());
        }
    }
    if FINISHED.contains(&reason.as_str()) {
        return Ok(());
    }
    let stated = choice["finish_reason"].to_string();
    let stated = shortened(&stated);
    Err(format!("the model did not finish its reply: its finish_reason is {stated}").into())
}

/// Some servers leave a model's thinking at the start of its text.
fn without_thinking(text: &str) -> Result<&str, Failure> {
    if !text.trim_start().starts_with("<think>") {
        return Ok(text);
    }
    let (_, answer) = text.split_once("</think>").ok_or(Failure::CutOff)?;
    Ok(answer.trim_start())
}

/// The JSON object in a text, whatever fence or words are around it. Two that differ are no answer.
pub fn the_object(text: &str) -> Option<Value> {
    let mut found = None;
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut values = Deserializer::from_str(rest).into_iter::<Value>();
        let Some(Ok(object)) = values.next() else {
            rest = &rest[1..];
            continue;
        };
        if found.as_ref().is_some_and(|first| *first != object) {
            return None;
        }
        found = Some(object);
        rest = &rest[values.byte_offset()..];
    }
    found
}

/// Models wrap a whole reply in a code fence even when they are told not to.
pub fn unfenced(text: &str) -> &str {
    if let Some(opened) = text.trim().strip_prefix("```")
        && let Some((_language, rest)) = opened.split_once('\n')
        && let Some(inside) = rest.strip_suffix("```")
        && !inside.contains("```")
    {
        return inside;
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_fence_around_the_whole_reply_is_taken_off() {
        assert_eq!(unfenced("```json\n{}\n```\n"), "{}\n");
        let two_blocks = "```\na\n```\nand\n```\nb\n```";
        assert_eq!(unfenced(two_blocks), two_blocks);
    }

    #[test]
    fn an_object_is_taken_from_among_words_unless_there_are_two() {
        let text = "It drops {name}.\n```json\n{\"says\": \"{}\"}\n```\nI hope that helps.";
        assert_eq!(the_object(text), Some(json!({"says": "{}"})));
        assert_eq!(the_object(r#"{"a": 1}, or rather {"a": 0}"#), None);
        assert_eq!(the_object(r#"{"a": 1"#), None);
    }
}
