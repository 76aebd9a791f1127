//! What a chat model's server has shown of itself. It is learned from answers, and never from an address,
//! since one model is served at many and one address serves many models.

use serde_json::Value;

#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub refusals: Refusals,
    /// How many tokens it reported for a prompt that it cut.
    pub cuts_to: Option<u64>,
}

/// The parameters that a model does not take.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Refusals {
    temperature: bool,
    max_tokens: bool,
    response_format: bool,
}

impl Refusals {
    /// These and any that an error names. Its `body` is in lower case.
    pub fn and_those_in(self, body: &str) -> Self {
        let has_any = |words: &[&str]| words.iter().any(|word| body.contains(word));
        // A limit that is only too high keeps its name.
        let is_unknown = has_any(&["max_completion_tokens", "unsupported", "not supported"]);
        Self {
            temperature: self.temperature || body.contains("temperature"),
            max_tokens: self.max_tokens || (body.contains("max_tokens") && is_unknown),
            response_format: self.response_format || has_any(&["response_format", "json_schema"]),
        }
    }

    /// Adds the parameters that the model takes. The older name for the limit is tried first, because a
    /// server that lacks the newer one ignores it, and the reply would then have no limit.
    pub fn add_parameters(self, request: &mut Value, output_tokens: usize, format: Option<&Value>) {
        let limit = if self.max_tokens {
            "max_completion_tokens"
        } else {
            "max_tokens"
        };
        request[limit] = output_tokens.into();
        if !self.temperature {
            request["temperature"] = 0.into();
        }
        if let Some(format) = format
            && !self.response_format
        {
            request["response_format"] = format.clone();
        }
    }
}
