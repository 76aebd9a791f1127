//! What a lens's name means: a built-in lens, a program, or a question for a model.

use serde_json::{Value, json};

use crate::flow::LensDef;
use crate::lens::builtin::{self, BuiltIn};
use crate::lens::failure::Failure;
use crate::lens::model::Model;
use crate::lens::step::StepRun;
use crate::lens::wording::Question;
use crate::packet::{Finding, Severity, sha256};

const DEFAULT_THRESHOLD: f64 = 0.5;
/// How many hexadecimal digits of the hash make a version.
const VERSION_DIGITS: usize = 8;

pub struct Lens {
    pub name: String,
    pub kind: LensKind,
    /// Its table in the service file or the settings. With neither, the table is empty.
    pub def: LensDef,
}

pub enum LensKind {
    BuiltIn(&'static BuiltIn),
    Program,
    Model(Question),
}

impl LensKind {
    fn of(name: &str, def: &LensDef) -> Self {
        let mut question = if let Some(ask) = &def.ask {
            Question::custom(ask)
        } else if !def.run.is_empty() {
            return Self::Program;
        } else if let Some(built_in) = builtin::named(def.builtin.as_deref().unwrap_or(name)) {
            return Self::BuiltIn(built_in);
        } else {
            Question::about(name)
        };
        if let Some(says) = &def.says {
            question.says.clone_from(says);
        }
        Self::Model(question)
    }
}

impl Lens {
    /// The lenses that the step names, or with none the built-in ones that suit the work.
    pub fn of_step(run: StepRun) -> Vec<Self> {
        let mut names = run.step().lens_names();
        if names.is_empty() {
            let suited = builtin::ALL.iter().filter(|lens| (lens.suits)(run.work));
            names = suited.map(|lens| lens.name.into()).collect();
        }
        names
            .into_iter()
            .map(|name| Self::named(run, name))
            .collect()
    }

    fn named(run: StepRun, name: String) -> Self {
        let table = run
            .job
            .service
            .lens
            .get(&name)
            .or(run.shared.lenses.get(&name));
        let def = table.cloned().unwrap_or_default();
        Self {
            kind: LensKind::of(&name, &def),
            name,
            def,
        }
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.kind, LensKind::BuiltIn(_))
    }

    pub fn model<'a>(&self, run: StepRun<'a>) -> Result<Model<'a>, Failure> {
        run.model(self.def.model.as_deref())
    }

    /// How sure a model must be for its yes to count.
    pub fn threshold(&self) -> f64 {
        self.def.threshold.unwrap_or(DEFAULT_THRESHOLD)
    }

    /// The lens's table may set one severity for all of its findings.
    pub fn severity_of(&self, finding: &Finding) -> Severity {
        self.def.severity.unwrap_or(finding.severity)
    }

    /// A hash of all that could change its answers, so that the statistics of different lenses never mix.
    /// Stores hold these hashes, so the text that is hashed must not change.
    pub fn version(&self, run: StepRun) -> String {
        // A time-out changes no answer, and a model counts by its id, not by the name that it is given.
        let mut options = json!(LensDef {
            timeout_seconds: None,
            model: None,
            ..self.def.clone()
        });
        if let Some(options) = options.as_object_mut() {
            options.retain(|_, value| !value.is_null());
        }
        let implementation = match &self.kind {
            LensKind::BuiltIn(built_in) => json!([built_in.name, built_in.revision]),
            LensKind::Program => Value::Null,
            LensKind::Model(question) => {
                let model_id = self.model(run).ok().map(|model| model.id);
                json!([question, model_id])
            }
        };
        sha256(format!("{options}{implementation}").as_bytes())[..VERSION_DIGITS].into()
    }
}
