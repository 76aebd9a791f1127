//! Puts a prompt to a chat model, in the form that its server takes, and makes sure that all of it was read.

use serde_json::{Value, json};

use super::content::{content, the_object, unfenced};
use super::handle::Model;
use super::reply::shortened;
use super::usage;
use crate::flow::ModelApi;
use crate::lens::failure::Failure;
use crate::lens::wording::WORDING;

struct Prompt<'a> {
    system: String,
    user: &'a str,
    format: Option<&'a Value>,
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
        let format = json!({
            "type": "json_schema",
            "json_schema": {"name": name, "strict": true, "schema": schema},
        });
        let text = self.answer(instructions, state, Some(&format)).await?;
        the_object(&text)
            .ok_or_else(|| format!("the model did not answer in JSON: {}", shortened(&text)).into())
    }

    /// Asks for free text.
    pub async fn write(&self, instructions: &str, state: &Value) -> Result<String, Failure> {
        let text = self.answer(instructions, state, None).await?;
        Ok(unfenced(&text).into())
    }

    async fn answer(
        &self,
        instructions: &str,
        state: &Value,
        format: Option<&Value>,
    ) -> Result<String, Failure> {
        if self.api == ModelApi::Jev {
            return Err(
                format!("{} writes no text; name a chat model with `model`", self.id).into(),
            );
        }
        let prompt = Prompt {
            system: format!("{instructions}\n\n{}", WORDING.material),
            user: &state.to_string(),
            format,
        };
        let reply = self.send(&prompt).await?;
        if let Some(tokens) = usage::input_tokens(&reply)
            && self.was_cut(prompt, tokens).await?
        {
            return Err(Failure::TooLong);
        }
        content(&reply)
    }

    /// Sends the prompt again without each parameter that is refused, and remembers what worked.
    async fn send(&self, prompt: &Prompt<'_>) -> Result<Value, Failure> {
        let endpoint = self.endpoint();
        let known = endpoint.habits().refusals;
        let mut refusals = known;
        loop {
            let mut request = json!({
                "model": self.id,
                "messages": [
                    {"role": "system", "content": prompt.system},
                    {"role": "user", "content": prompt.user},
                ],
            });
            refusals.add_parameters(&mut request, self.output_tokens(), prompt.format);
            let outcome = self.post(&request).await;
            if let Err(Failure::BadRequest { body, .. }) = &outcome
                && refusals.and_those_in(body) != refusals
            {
                refusals = refusals.and_those_in(body);
                continue;
            }
            if outcome.is_ok() && refusals != known {
                endpoint.habits().refusals = refusals;
            }
            return outcome;
        }
    }

    /// Some servers drop what does not fit their context, and answer all the same. They cut every such
    /// prompt to one length, so a count of `tokens` is that of a cut prompt if a longer one gets it too.
    async fn was_cut(&self, mut prompt: Prompt<'_>, tokens: u64) -> Result<bool, Failure> {
        let endpoint = self.endpoint();
        let sent = format!("{}{}", prompt.system, prompt.user);
        if endpoint.habits().cuts_to == Some(tokens) {
            return Ok(true);
        }
        if usage::is_far_too_few(&sent, tokens) {
            endpoint.habits().cuts_to = Some(tokens);
            return Ok(true);
        }
        if !usage::may_be_cut(&sent, tokens) {
            return Ok(false);
        }
        prompt.system += &format!("\n{}", WORDING.material);
        let reply = self.send(&prompt).await?;
        let is_cut = usage::input_tokens(&reply) == Some(tokens);
        if is_cut {
            endpoint.habits().cuts_to = Some(tokens);
        }
        Ok(is_cut)
    }
}
