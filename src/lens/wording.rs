//! The words that are said to models. They are kept in `assets/lenses`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub static WORDING: LazyLock<Wording> =
    LazyLock::new(|| parse_shipped(include_str!("../../assets/lenses/wording.toml")));

/// The questions of the model lenses that we ship, by the lens's name.
static QUESTIONS: LazyLock<BTreeMap<String, Question>> =
    LazyLock::new(|| parse_shipped(include_str!("../../assets/lenses/questions.toml")));

/// A yes-or-no question about the work. Its JSON is part of a lens's version, so a change to these
/// fields or their order starts every model lens's statistics afresh.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Question {
    /// It is about the text alone, and never mentions the menu.
    pub ask: String,
    /// What counts as yes.
    pub yes: Option<String>,
    /// What counts as no.
    pub no: Option<String>,
    /// What a finding says where the model writes no text.
    pub says: String,
    pub needs_source: bool,
}

impl Question {
    /// A question that a service's owner wrote.
    pub fn custom(ask: &str) -> Self {
        Self {
            ask: ask.into(),
            says: format!("Yes to: {ask}"),
            ..Self::default()
        }
    }

    /// The shipped question of this name, or else a general one that has the name as its concern.
    pub fn about(name: &str) -> Self {
        if let Some(shipped) = QUESTIONS.get(name) {
            return shipped.clone();
        }
        let general = &WORDING.concern;
        Self {
            ask: general.ask.replace("{concern}", name),
            says: general.says.replace("{concern}", name),
            ..general.clone()
        }
    }
}

/// The instructions for each kind of request, with blanks such as `{ask}` for the caller to fill.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    /// It ends every chat instruction, and says how the material is to be taken.
    pub material: String,
    /// The blind check, which asks only whether there is a problem.
    pub check: String,
    /// The menu, which asks where the problem is.
    pub menu: String,
    /// The menu's way out.
    pub none: String,
    pub explain: String,
    pub harm: String,
    /// What each severity means, lowest first.
    pub severities: [String; 3],
    pub make_file: String,
    pub make_strings: String,
    /// It asks which language a brief wants, where no rule of ours can tell.
    pub language: String,
    pub offer: String,
    pub attack: String,
    concern: Question,
    pub stalled: Question,
}

fn parse_shipped<T: DeserializeOwned>(text: &str) -> T {
    toml::from_str(text).expect("the files in assets/lenses are well formed")
}
