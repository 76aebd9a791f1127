//! Chat models in the OpenAI format. The fields of one reply see each other, so the blind check is
//! a request of its own.

use serde_json::{Value, json};

use super::handle::Model;
use super::reply::{Pick, nonsense, on_menu, probability, shortened, text_field};
use super::schema;
use crate::flow::ModelApi;
use crate::lens::failure::Failure;
use crate::lens::window::Window;
use crate::lens::wording::{Question, WORDING};
use crate::packet::Severity;

pub async fn check(model: &Model<'_>, state: &Value, question: &Question) -> Result<f64, Failure> {
    let schema = schema::object([("probability", schema::probability())]);
    let instructions = WORDING.check.replace("{ask}", &in_full(question));
    let reply = model.fill("check", &instructions, state, schema).await?;
    probability(&reply["probability"])
}

pub async fn pick(
    model: &Model<'_>,
    window: &Window<'_>,
    question: &Question,
) -> Result<Pick, Failure> {
    let schema = schema::object([
        ("segment", schema::menu(window)),
        ("severity", json!({"type": "string", "enum": Severity::ALL})),
        ("says", schema::text()),
        ("suggest", schema::text()),
    ]);
    let menu = WORDING.menu.replace("{ask}", &in_full(question));
    let instructions = format!(
        "{menu}\n{}\n{}",
        WORDING.explain,
        WORDING.severities.join("\n")
    );
    let reply = model
        .fill("menu", &instructions, &window.numbered(), schema)
        .await?;
    let severity = &reply["severity"];
    Ok(Pick {
        passage: on_menu(window, &reply["segment"])?,
        severity: serde_json::from_value(severity.clone())
            .map_err(|_| nonsense("a severity", severity))?,
        says: reply["says"]
            .as_str()
            .filter(|says| !says.trim().is_empty())
            .map(Into::into),
        suggest: reply["suggest"]
            .as_str()
            .filter(|suggest| !suggest.is_empty())
            .map(Into::into),
        runners_up: Vec::new(),
    })
}

/// The question, with what counts as yes and as no.
fn in_full(question: &Question) -> String {
    let mut text = question.ask.clone();
    if let Some(yes) = &question.yes {
        text += &format!("\nYes: {yes}");
    }
    if let Some(no) = &question.no {
        text += &format!("\nNo: {no}");
    }
    text
}

impl Model<'_> {
    /// Asks for JSON in the shape of `schema`, which is sent under `name`. The caller checks the shape.
    pub async fn fill(
        &self,
        name: &str,
        instructions: &str,
        state: &Value,
        schema: Value,
    ) -> Result<Value, Failure> {
        let mut request = self.chat_request(instructions, state)?;
        request["response_format"] = json!({
            "type": "json_schema",
            "json_schema": {"name": name, "strict": true, "schema": schema},
        });
        let text = content(&self.post(&request).await?)?;
        serde_json::from_str(unfenced(&text))
            .map_err(|_| format!("the model did not answer in JSON: {}", shortened(&text)).into())
    }

    /// Asks for free text.
    pub async fn write(&self, instructions: &str, state: &Value) -> Result<String, Failure> {
        let request = self.chat_request(instructions, state)?;
        let text = content(&self.post(&request).await?)?;
        Ok(unfenced(&text).into())
    }

    fn chat_request(&self, instructions: &str, state: &Value) -> Result<Value, Failure> {
        if self.api == ModelApi::Jev {
            return Err(
                format!("{} writes no text; name a chat model with `model`", self.id).into(),
            );
        }
        let mut request = json!({
            "model": self.id,
            "messages": [
                {"role": "system", "content": format!("{instructions}\n\n{}", WORDING.material)},
                {"role": "user", "content": state.to_string()},
            ],
        });
        // OpenAI's reasoning models refuse the older name and any temperature, and other servers know only those.
        let host = self.url.domain().unwrap_or_default();
        if host == "api.openai.com" || host.ends_with(".openai.azure.com") {
            request["max_completion_tokens"] = self.output_tokens().into();
        } else {
            request["max_tokens"] = self.output_tokens().into();
            request["temperature"] = 0.into();
        }
        Ok(request)
    }
}

/// The text of a reply that was neither cut off nor refused.
fn content(reply: &Value) -> Result<String, Failure> {
    let choice = &reply["choices"][0];
    if choice["finish_reason"] == "length" {
        return Err("the model's reply was cut off; raise its max_output_tokens".into());
    }
    if choice["finish_reason"] == "content_filter" {
        return Err("the model's reply was cut off by a content filter".into());
    }
    if let Some(why) = choice["message"]["refusal"].as_str()
        && !why.is_empty()
    {
        return Err(format!("the model refused: {}", shortened(why)).into());
    }
    text_field(&choice["message"], "content")
}

/// Models wrap a whole reply in a code fence even when they are told not to.
fn unfenced(text: &str) -> &str {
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
    use super::*;

    #[test]
    fn only_a_fence_around_the_whole_reply_is_taken_off() {
        assert_eq!(unfenced("```json\n{}\n```\n"), "{}\n");
        let two_blocks = "```\na\n```\nand\n```\nb\n```";
        assert_eq!(unfenced(two_blocks), two_blocks);
    }
}
