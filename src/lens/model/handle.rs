//! A model that is ready to be called: its address, its key, its limits and its prices.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use url::Url;

use super::connections::{Connections, Endpoint, Queue};
use crate::flow::{ModelApi, ModelDef};
use crate::lens::budget::Account;
use crate::lens::window::Limits;
use crate::outbound;

/// What is kept free in a request for the instructions.
const INSTRUCTION_TOKENS: usize = 500;
const LEAST_ROOM_BYTES: usize = 500;
/// The most options that a menu may have, with its way out.
const MOST_OPTIONS: usize = 255;

/// One lens's or step's use of a model. It has no `Debug`, since it holds a key.
pub struct Model<'a> {
    /// The id that is sent.
    pub id: String,
    pub api: ModelApi,
    pub(super) def: ModelDef,
    pub(super) url: Url,
    pub(super) key: Option<String>,
    pub(super) connections: &'a Connections,
    pub(super) account: Account<'a>,
    pub(super) answered_as: Mutex<Option<String>>,
}

impl Model<'_> {
    /// Whether the cost of a call can be known. A model on this machine is free unless it has prices.
    pub fn is_priced(&self) -> bool {
        // Jev writes no text, so it needs no price for output.
        let output_is_priced = self.api == ModelApi::Jev || self.def.output_usd.is_some();
        outbound::is_loopback(&self.url) || (self.def.input_usd.is_some() && output_is_priced)
    }

    /// In US dollars.
    pub fn price(&self, input_tokens: usize, output_tokens: usize) -> f64 {
        let usd = |per_million: Option<f64>, tokens: usize| {
            per_million.unwrap_or(0.0).max(0.0) * tokens as f64 / 1e6
        };
        usd(self.def.input_usd, input_tokens) + usd(self.def.output_usd, output_tokens)
    }

    /// What the calls through this value have cost, in US dollars.
    pub fn spent(&self) -> f64 {
        self.account.spent()
    }

    /// The name that the model gave in its last reply, which may be more exact than the one asked for.
    pub fn answered_as(&self) -> Option<String> {
        self.answered_as.lock().unwrap().clone()
    }

    fn context_tokens(&self) -> usize {
        self.def.context_tokens.unwrap_or(match self.api {
            ModelApi::Jev => 32_000,
            ModelApi::Openai => 16_000,
        })
    }

    /// The longest reply that is asked for.
    pub fn output_tokens(&self) -> usize {
        match self.api {
            ModelApi::Jev => 0,
            ModelApi::Openai => self
                .def
                .max_output_tokens
                .unwrap_or(self.context_tokens() / 4),
        }
    }

    /// The bytes of material that one request should hold, at a cautious two and a half to a token.
    pub fn room(&self) -> usize {
        let tokens = self
            .context_tokens()
            .saturating_sub(self.output_tokens() + INSTRUCTION_TOKENS);
        (tokens * 5 / 2).max(LEAST_ROOM_BYTES)
    }

    /// How much a window may hold if its passages are to be one menu.
    pub fn menu_limits(&self) -> Limits {
        let options = self
            .def
            .max_options
            .unwrap_or(MOST_OPTIONS)
            .clamp(2, MOST_OPTIONS);
        // One option is the way out.
        Limits {
            bytes: self.room(),
            passages: options - 1,
        }
    }

    /// How many calls may be under way at once.
    pub fn concurrency(&self) -> usize {
        self.def.concurrency.unwrap_or(4).clamp(1, 256)
    }

    pub(super) fn endpoint(&self) -> Arc<Endpoint> {
        self.connections.endpoint(Queue {
            url: self.url.clone(),
            model: self.id.clone(),
            concurrency: self.concurrency(),
        })
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.def.timeout_seconds.unwrap_or(match self.api {
            ModelApi::Jev => 30,
            ModelApi::Openai => 180,
        }))
    }
}
