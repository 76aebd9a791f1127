//! The two ways of asking that both kinds of model share.

use serde_json::Value;

use super::handle::Model;
use super::reply::Pick;
use super::{chat, jev};
use crate::flow::ModelApi;
use crate::lens::failure::Failure;
use crate::lens::window::Window;
use crate::lens::wording::Question;

/// A problem that a model sees in a window.
pub struct Sighting {
    /// How sure the blind check was that there is one.
    pub probability: f64,
    pub pick: Pick,
}

impl Model<'_> {
    /// The probability that the answer to `question` about `state` is yes.
    pub async fn check(&self, state: &Value, question: &Question) -> Result<f64, Failure> {
        match self.api {
            ModelApi::Jev => jev::check(self, state, question).await,
            ModelApi::Openai => chat::check(self, state, question).await,
        }
    }

    /// Asks the blind check and the menu. A model picks something from any menu, so the check is the
    /// gate: under `threshold`, nothing was seen.
    pub async fn search(
        &self,
        window: &Window<'_>,
        question: &Question,
        threshold: f64,
    ) -> Result<Option<Sighting>, Failure> {
        match self.api {
            ModelApi::Jev => {
                let (probability, pick) = jev::check_and_pick(self, window, question).await?;
                Ok((probability >= threshold).then_some(Sighting { probability, pick }))
            }
            ModelApi::Openai => {
                let probability = chat::check(self, &window.unnumbered(), question).await?;
                if probability < threshold {
                    return Ok(None);
                }
                let pick = chat::pick(self, window, question).await?;
                Ok(Some(Sighting { probability, pick }))
            }
        }
    }
}
