//! What a lens's name means: a built-in, a program, or a question for a model.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Run;
use super::builtin::BuiltIn;
use crate::flow::LensDef;
use crate::packet::sha256;

pub struct Lens {
    pub name: String,
    pub kind: LensKind,
    pub def: LensDef,
}

pub enum LensKind {
    BuiltIn(BuiltIn),
    Program,
    Model(Question),
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Question {
    /// About the text alone: it never mentions the menu.
    pub ask: String,
    /// What counts as yes, and as no.
    pub yes: Option<String>,
    pub no: Option<String>,
    pub says: String,
    pub needs_source: bool,
}

/// The wording of everything that is said to a model.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub material: String,
    pub check: String,
    pub menu: String,
    pub none: String,
    pub explain: String,
    pub harm: String,
    pub severities: [String; 3],
    pub make_file: String,
    pub make_strings: String,
    pub offer: String,
    pub attack: String,
    pub concern: Question,
    pub stalled: Question,
}

pub static WORDING: LazyLock<Wording> =
    LazyLock::new(|| shipped(include_str!("../../assets/lenses/wording.toml")));

static QUESTIONS: LazyLock<BTreeMap<String, Question>> =
    LazyLock::new(|| shipped(include_str!("../../assets/lenses/questions.toml")));

fn shipped<T: serde::de::DeserializeOwned>(text: &str) -> T {
    toml::from_str(text).expect("the files in assets/lenses are well formed")
}

impl Lens {
    /// The step's lenses, or the built-in ones that suit the work.
    pub fn all(run: Run) -> Vec<Self> {
        let mut names = run.step().lens_names();
        if names.is_empty() {
            let suited = BuiltIn::ALL.into_iter().filter(|lens| lens.suits(run.work));
            names = suited.map(|lens| lens.name().into()).collect();
        }
        names
            .into_iter()
            .map(|name| Self::named(run, name))
            .collect()
    }

    fn named(run: Run, name: String) -> Self {
        let def = run
            .job
            .service
            .lens
            .get(&name)
            .or(run.shared.lenses.get(&name))
            .cloned()
            .unwrap_or_default();
        let question = |question: Question| {
            LensKind::Model(Question {
                says: def.says.clone().unwrap_or(question.says),
                ..question
            })
        };
        let kind = if let Some(ask) = &def.ask {
            question(Question {
                ask: ask.clone(),
                says: format!("Yes to: {ask}"),
                ..Question::default()
            })
        } else if !def.run.is_empty() {
            LensKind::Program
        } else if let Some(built_in) = BuiltIn::named(def.builtin.as_ref().unwrap_or(&name)) {
            LensKind::BuiltIn(built_in)
        } else {
            question(QUESTIONS.get(&name).cloned().unwrap_or_else(|| Question {
                ask: WORDING.concern.ask.replace("{concern}", &name),
                says: WORDING.concern.says.replace("{concern}", &name),
                ..WORDING.concern.clone()
            }))
        };
        Self { name, kind, def }
    }

    /// Changes with anything that could change its answers, so that statistics of different lenses never mix.
    pub fn version(&self, run: Run) -> String {
        let mut options = serde_json::json!(LensDef {
            timeout_seconds: None,
            model: None,
            ..self.def.clone()
        });
        if let Some(options) = options.as_object_mut() {
            options.retain(|_, value| !value.is_null());
        }
        let behind = match &self.kind {
            LensKind::BuiltIn(built_in) => {
                serde_json::json!([built_in.name(), built_in.revision()])
            }
            LensKind::Program => serde_json::Value::Null,
            LensKind::Model(question) => {
                serde_json::json!([
                    question,
                    run.model(self.def.model.as_deref())
                        .ok()
                        .map(|model| model.id)
                ])
            }
        };
        sha256(format!("{options}{behind}").as_bytes())[..8].into()
    }
}
