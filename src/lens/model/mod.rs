//! Which model a lens or step uses, and the two ways of asking it that both kinds of model share.

mod call;
mod chat;
mod jev;

use std::sync::Mutex;
use std::time::Duration;

pub use call::Connections;
pub use chat::{object, text_field};
use serde_json::Value;
use url::Url;

use super::budget::Account;
use super::definition::Question;
use super::window::Window;
use super::{Failure, Run};
use crate::flow::{ModelApi, ModelDef};
use crate::outbound;
use crate::packet::Severity;

/// Pinned, since `jev-latest` moves and a lens's statistics would move with it.
const JEV: &str = "jev-1.14.0";
const JEV_INPUT_USD: f64 = 0.042;
pub const DEFAULT_KEYS: [&str; 2] = ["TYPESAFE_API_KEY", "OPENAI_API_KEY"];
/// The way out of every menu.
pub const NONE: &str = "none";

/// A model, with the account that pays for it. It has no `Debug`, since it holds a key.
pub struct Model<'a> {
    pub id: String,
    pub api: ModelApi,
    def: ModelDef,
    url: Url,
    key: Option<String>,
    connections: &'a Connections,
    pub account: Account<'a>,
    answered_as: Mutex<Option<String>>,
}

/// The blind check, and the pick from the menu if the check let it through.
pub struct Answer {
    pub probability: f64,
    pub pick: Option<Pick>,
}

#[derive(Default)]
pub struct Pick {
    /// An index into the window's items; none for "none of these".
    pub item: Option<usize>,
    pub severity: Severity,
    pub says: Option<String>,
    pub suggest: Option<String>,
    /// Other items and their probabilities, likeliest first.
    pub runners_up: Vec<(usize, f64)>,
}

impl<'a> Run<'a> {
    /// The model `named`, else the step's, the service's, the settings', or Jev if its key is set.
    pub(super) fn model(&self, named: Option<&str>) -> Result<Model<'a>, Failure> {
        let (shared, service) = (self.shared, self.job.service);
        let variable = |name: &str| {
            shared
                .environment
                .get(name)
                .map(|value| value.trim().to_owned())
        };
        let name = named
            .or(self.step().model.as_deref())
            .or(service.model.as_deref())
            .or(shared.model.as_deref());
        let name = name.or(variable(DEFAULT_KEYS[0]).map(|_| "jev")).ok_or_else(|| {
            "no model is set; name one with `model` in the service file or config.toml, or set TYPESAFE_API_KEY for Jev"
                .to_owned()
        })?;
        let mut def = service
            .models
            .get(name)
            .or(shared.models.get(name))
            .cloned()
            .unwrap_or_default();
        let mut id = def.model.clone().unwrap_or_else(|| name.into());
        let api = def.api.unwrap_or(if id == "jev" || id.starts_with("jev-") {
            ModelApi::Jev
        } else {
            ModelApi::Openai
        });
        let (key_variable, url_variable, home, path) = match api {
            ModelApi::Jev => (
                DEFAULT_KEYS[0],
                "TYPESAFE_BASE_URL",
                "https://api.typesafe.ai",
                "v1/systemone",
            ),
            ModelApi::Openai => (
                DEFAULT_KEYS[1],
                "OPENAI_BASE_URL",
                "https://api.openai.com/v1",
                "chat/completions",
            ),
        };
        if api == ModelApi::Jev {
            def.input_usd = def.input_usd.or(Some(JEV_INPUT_USD));
            if id == "jev" {
                id = variable("TYPESAFE_DEFAULT_MODEL").unwrap_or_else(|| JEV.into());
            }
        }
        let base = def.url.clone().or_else(|| variable(url_variable));
        let unset = |variable: &str| {
            format!("the model {name} needs a key in {variable}, which is not set")
        };
        // A vendor's key goes only to the address that its own variables give.
        let key = match &def.key_env {
            Some(key_variable) => Some(variable(key_variable).ok_or_else(|| unset(key_variable))?),
            None if def.url.is_some() => None,
            None if base.is_some() => variable(key_variable),
            None => Some(variable(key_variable).ok_or_else(|| {
                format!(
                    "{}; for a model elsewhere, give its url under [models.{name}]",
                    unset(key_variable)
                )
            })?),
        };
        let url = Url::parse(&format!(
            "{}/{path}",
            base.as_deref().unwrap_or(home).trim_end_matches('/')
        ))
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| {
            format!("the url of the model {name} must start with http:// or https://")
        })?;
        let (connections, account) = (&shared.connections, Account::new(self.job.budget));
        let model = Model {
            id,
            api,
            def,
            url,
            key,
            connections,
            account,
            answered_as: Mutex::default(),
        };
        if service.budget.is_some() && !model.is_priced() {
            let fix =
                format!("give input_usd and output_usd under [models.{name}], as 0 if it is free");
            return Err(
                format!("the budget cannot be kept without the model's prices; {fix}").into(),
            );
        }
        Ok(model)
    }
}

impl Model<'_> {
    pub fn is_priced(&self) -> bool {
        outbound::is_loopback(&self.url)
            || self.def.input_usd.is_some()
                && (self.api == ModelApi::Jev || self.def.output_usd.is_some())
    }

    pub fn price(&self, input_tokens: usize, output_tokens: usize) -> f64 {
        let usd =
            |price: Option<f64>, tokens: usize| price.unwrap_or(0.0).max(0.0) * tokens as f64 / 1e6;
        usd(self.def.input_usd, input_tokens) + usd(self.def.output_usd, output_tokens)
    }

    fn context_tokens(&self) -> usize {
        self.def
            .context_tokens
            .unwrap_or(if self.api == ModelApi::Jev {
                32_000
            } else {
                16_000
            })
    }

    pub fn output_tokens(&self) -> usize {
        match self.api {
            ModelApi::Jev => 0,
            ModelApi::Openai => self
                .def
                .max_output_tokens
                .unwrap_or(self.context_tokens() / 4),
        }
    }

    /// Bytes of material that one request should hold, at a cautious two and a half to a token.
    pub fn room(&self) -> usize {
        (self
            .context_tokens()
            .saturating_sub(self.output_tokens() + 500)
            * 5
            / 2)
        .max(500)
    }

    /// Candidates on one menu, besides "none of these".
    pub fn menu_size(&self) -> usize {
        self.def.max_options.unwrap_or(255).clamp(2, 255) - 1
    }

    pub fn concurrency(&self) -> usize {
        self.def.concurrency.unwrap_or(4).clamp(1, 256)
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(
            self.def
                .timeout_seconds
                .unwrap_or(if self.api == ModelApi::Jev { 30 } else { 180 }),
        )
    }

    /// The name that the model gave in its last reply, which may be more exact than the one asked for.
    pub fn answered_as(&self) -> Option<String> {
        self.answered_as.lock().unwrap().clone()
    }

    /// The probability that the answer to `question` about `state` is yes.
    pub async fn check(&self, state: &Value, question: &Question) -> Result<f64, Failure> {
        match self.api {
            ModelApi::Jev => jev::check(self, state, question).await,
            ModelApi::Openai => chat::check(self, state, question).await,
        }
    }

    /// Asks the blind check and the menu. The check is the gate: under `threshold` there is no pick.
    pub async fn ask(
        &self,
        window: &Window<'_>,
        question: &Question,
        threshold: f64,
    ) -> Result<Answer, Failure> {
        let (probability, pick) = match self.api {
            ModelApi::Jev => jev::ask(self, window, question)
                .await
                .map(|(sure, pick)| (sure, Some(pick)))?,
            ModelApi::Openai => (self.check(&window.unnumbered(), question).await?, None),
        };
        let pick = match pick {
            _ if probability < threshold => None,
            Some(pick) => Some(pick),
            None => Some(chat::pick(self, window, question).await?),
        };
        Ok(Answer { probability, pick })
    }
}

pub fn probability(value: &Value) -> Result<f64, Failure> {
    let valid = value
        .as_f64()
        .filter(|probability| (0.0..=1.0).contains(probability));
    valid.ok_or_else(|| nonsense("a probability", value))
}

/// The item that `choice` names, or none for the way out.
pub fn on_menu(window: &Window, choice: &Value) -> Result<Option<usize>, Failure> {
    if choice == NONE {
        return Ok(None);
    }
    let item = window
        .items
        .iter()
        .position(|item| choice == item.label.as_str());
    item.map(Some).ok_or_else(|| {
        format!(
            "the model's answer, {}, is not on the menu",
            excerpt(&choice.to_string())
        )
        .into()
    })
}

fn nonsense(wanted: &str, value: &Value) -> Failure {
    format!(
        "the model gave {} where {wanted} belongs",
        excerpt(&value.to_string())
    )
    .into()
}

fn excerpt(text: &str) -> &str {
    text[..text.floor_char_boundary(300)].trim()
}
