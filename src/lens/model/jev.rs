//! Jev answers each question by itself, so the check, the menu and the severity share a request and stay blind.

use serde_json::{Map, Value, json};

use super::handle::Model;
use super::reply::{Candidate, Pick, WAY_OUT, nonsense, on_menu, probability};
use crate::lens::failure::Failure;
use crate::lens::window::Window;
use crate::lens::wording::{Question, WORDING};
use crate::packet::Severity;

const MOST_RUNNERS_UP: usize = 3;
const LEAST_RUNNER_UP_PROBABILITY: f64 = 0.01;

pub async fn check(model: &Model<'_>, state: &Value, question: &Question) -> Result<f64, Failure> {
    let answers = ask_all(model, state, &[("present", blind_check(question))]).await?;
    probability(&answers["present"]["noul"])
}

/// Gives the blind check's probability, and the pick from the menu.
pub async fn check_and_pick(
    model: &Model<'_>,
    window: &Window<'_>,
    question: &Question,
) -> Result<(f64, Pick), Failure> {
    let questions = [
        ("present", blind_check(question)),
        ("where", menu(window, question)),
        ("harm", harm(question)),
    ];
    let answers = ask_all(model, &window.numbered(), &questions).await?;
    let passage = on_menu(window, &answers["where"]["choice"])?;
    let pick = Pick {
        passage,
        severity: severity(&answers["harm"]["score"])?,
        runners_up: runners_up(window, &answers["where"]["probabilities"], passage),
        ..Pick::default()
    };
    Ok((probability(&answers["present"]["noul"])?, pick))
}

/// "noul" is Jev's name for a yes-or-no question.
fn blind_check(question: &Question) -> Value {
    let mut check = json!({"type": "noul", "instructions": question.ask});
    if let (Some(yes), Some(no)) = (&question.yes, &question.no) {
        check["criteria"] = json!({"true": yes, "false": no});
    }
    check
}

fn menu(window: &Window, question: &Question) -> Value {
    let mut options: Map<_, _> = window
        .labels()
        .map(|label| (label.into(), Value::Null))
        .collect();
    options.insert(WAY_OUT.into(), WORDING.none.as_str().into());
    let instructions = WORDING.menu.replace("{ask}", &question.ask);
    json!({"type": "choice", "instructions": instructions, "criteria": options})
}

fn harm(question: &Question) -> Value {
    let instructions = WORDING.harm.replace("{ask}", &question.ask);
    json!({"type": "score", "instructions": instructions, "criteria": WORDING.severities})
}

/// A score is an index into the severities, and may lie between two.
fn severity(score: &Value) -> Result<Severity, Failure> {
    match score.as_f64() {
        Some(level @ 0.0..2.5) => Ok(Severity::ALL[level.round() as usize]),
        _ => Err(nonsense("a score", score)),
    }
}

fn runners_up(window: &Window, by_label: &Value, picked: Option<usize>) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (passage, label) in window.labels().enumerate() {
        if Some(passage) != picked
            && let Some(probability @ LEAST_RUNNER_UP_PROBABILITY..=1.0) = by_label[label].as_f64()
        {
            candidates.push(Candidate {
                passage,
                probability,
            });
        }
    }
    candidates.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    candidates.truncate(MOST_RUNNERS_UP);
    candidates
}

/// Gives the answers by their questions' names, in as few requests as the host allows.
async fn ask_all(
    model: &Model<'_>,
    state: &Value,
    questions: &[(&str, Value)],
) -> Result<Value, Failure> {
    let batch_size = model.def.max_questions.unwrap_or(usize::MAX).max(1);
    let mut answers = json!({});
    for batch in questions.chunks(batch_size) {
        let asked: Value = batch.iter().cloned().collect();
        let body = json!({"model": model.id, "state": state, "questions": asked});
        let reply = model.post(&body).await?;
        for (name, _) in batch {
            answers[name] = reply["answers"][name].clone();
        }
    }
    Ok(answers)
}
