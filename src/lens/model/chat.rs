//! Chat models in the OpenAI format. The fields of one reply see each other, so the blind check goes by itself.

use serde_json::{Map, Value, json};

use super::{Model, NONE, Pick, excerpt, nonsense, on_menu, probability};
use crate::flow::ModelApi;
use crate::lens::Failure;
use crate::lens::definition::{Question, WORDING};
use crate::lens::window::Window;
use crate::packet::Severity;

pub async fn check(model: &Model<'_>, state: &Value, question: &Question) -> Result<f64, Failure> {
    let schema = object([("probability", Model::probability_schema())]);
    let reply = model
        .fill(
            "check",
            &WORDING.check.replace("{ask}", &in_full(question)),
            state,
            schema,
        )
        .await?;
    probability(&reply["probability"])
}

pub async fn pick(
    model: &Model<'_>,
    window: &Window<'_>,
    question: &Question,
) -> Result<Pick, Failure> {
    let schema = object([
        ("segment", Model::menu_schema(window)),
        ("severity", json!({"type": "string", "enum": Severity::ALL})),
        ("says", json!({"type": "string"})),
        ("suggest", json!({"type": "string"})),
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
        item: on_menu(window, &reply["segment"])?,
        severity: serde_json::from_value(severity.clone())
            .map_err(|_| nonsense("a severity", severity))?,
        says: text_field(&reply, "says")
            .ok()
            .filter(|says| !says.trim().is_empty()),
        suggest: text_field(&reply, "suggest")
            .ok()
            .filter(|suggest| !suggest.is_empty()),
        runners_up: Vec::new(),
    })
}

fn in_full(question: &Question) -> String {
    let cases = [("Yes", &question.yes), ("No", &question.no)];
    let cases = cases
        .into_iter()
        .filter_map(|(answer, case)| Some(format!("\n{answer}: {}", case.as_ref()?)));
    std::iter::once(question.ask.clone()).chain(cases).collect()
}

/// The schema of an object with exactly these fields, which is what strict mode demands.
pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<_, _> = fields
        .into_iter()
        .map(|(name, schema)| (name.to_owned(), schema))
        .collect();
    let required: Vec<_> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub fn text_field(reply: &Value, name: &str) -> Result<String, Failure> {
    reply[name]
        .as_str()
        .map(Into::into)
        .ok_or_else(|| nonsense("text", &reply[name]))
}

impl Model<'_> {
    pub fn probability_schema() -> Value {
        json!({"type": "number", "enum": [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]})
    }

    pub fn menu_schema(window: &Window) -> Value {
        let options: Vec<_> = window
            .items
            .iter()
            .map(|item| item.label.as_str())
            .chain([NONE])
            .collect();
        json!({"type": "string", "enum": options})
    }

    /// A reply in the shape of `schema`. Not every server enforces it, so callers check what they read.
    pub async fn fill(
        &self,
        name: &str,
        instructions: &str,
        state: &Value,
        schema: Value,
    ) -> Result<Value, Failure> {
        let format = json!({"type": "json_schema", "json_schema": {"name": name, "strict": true, "schema": schema}});
        let text = self.complete(instructions, state, Some(format)).await?;
        serde_json::from_str(unfenced(&text))
            .map_err(|_| format!("the model did not answer in JSON: {}", excerpt(&text)).into())
    }

    pub async fn write(&self, instructions: &str, state: &Value) -> Result<String, Failure> {
        Ok(unfenced(&self.complete(instructions, state, None).await?).into())
    }

    async fn complete(
        &self,
        instructions: &str,
        state: &Value,
        format: Option<Value>,
    ) -> Result<String, Failure> {
        if self.api == ModelApi::Jev {
            return Err(
                format!("{} writes no text; name a chat model with `model`", self.id).into(),
            );
        }
        let mut body = json!({"model": self.id, "messages": [
            {"role": "system", "content": format!("{instructions}\n\n{}", WORDING.material)},
            {"role": "user", "content": state.to_string()},
        ]});
        // OpenAI's reasoning models refuse the older name and any temperature, and other servers know only those.
        if self
            .url
            .domain()
            .is_some_and(|host| host == "api.openai.com" || host.ends_with(".openai.azure.com"))
        {
            body["max_completion_tokens"] = self.output_tokens().into();
        } else {
            body["max_tokens"] = self.output_tokens().into();
            body["temperature"] = 0.into();
        }
        if let Some(format) = format {
            body["response_format"] = format;
        }
        let reply = self.post(&body).await?;
        let choice = &reply["choices"][0];
        match (
            choice["finish_reason"].as_str(),
            choice["message"]["refusal"].as_str(),
        ) {
            (Some("length"), _) => {
                Err("the model's reply was cut off; raise its max_output_tokens"
                    .to_owned()
                    .into())
            }
            (Some("content_filter"), _) => Err("the model's reply was cut off by a content filter"
                .to_owned()
                .into()),
            (_, Some(why)) if !why.is_empty() => {
                Err(format!("the model refused: {}", excerpt(why)).into())
            }
            _ => text_field(&choice["message"], "content"),
        }
    }
}

/// Models wrap a whole reply in a code fence even when told not to.
fn unfenced(text: &str) -> &str {
    let inside = text
        .trim()
        .strip_prefix("```")
        .and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
    inside
        .filter(|inside| !inside.contains("```"))
        .unwrap_or(text)
}
