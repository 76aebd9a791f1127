//! Chat models in the OpenAI format. The fields of one reply see each other, so the blind check is
//! a request of its own.

use serde_json::{Value, json};

use super::handle::Model;
use super::reply::{Pick, nonsense, on_menu, probability};
use super::schema;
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
    Ok(Pick {
        passage: on_menu(window, &reply["segment"])?,
        severity: severity(&reply["severity"])?,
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

fn severity(value: &Value) -> Result<Severity, Failure> {
    let name = value.as_str().unwrap_or_default().trim();
    let is_named = |severity: &Severity| severity.name().eq_ignore_ascii_case(name);
    let severity = Severity::ALL.into_iter().find(is_named);
    severity.ok_or_else(|| nonsense("a severity", value))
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
