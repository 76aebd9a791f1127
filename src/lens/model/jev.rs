//! Jev answers each question by itself, so the check, the menu and the severity share a request and stay blind.

use serde_json::{Map, Value, json};

use super::{Model, NONE, Pick, nonsense, on_menu, probability};
use crate::lens::Failure;
use crate::lens::definition::{Question, WORDING};
use crate::lens::window::Window;
use crate::packet::Severity;

const RUNNERS_UP: usize = 3;

pub async fn check(model: &Model<'_>, state: &Value, question: &Question) -> Result<f64, Failure> {
    probability(&answers(model, state, &[("present", blind(question))]).await?["present"]["noul"])
}

pub async fn ask(
    model: &Model<'_>,
    window: &Window<'_>,
    question: &Question,
) -> Result<(f64, Pick), Failure> {
    let mut options: Map<_, _> = window
        .items
        .iter()
        .map(|item| (item.label.clone(), Value::Null))
        .collect();
    options.insert(NONE.into(), WORDING.none.as_str().into());
    let about = |wording: &str| wording.replace("{ask}", &question.ask);
    let questions = [
        ("present", blind(question)),
        (
            "where",
            json!({"type": "choice", "instructions": about(&WORDING.menu), "criteria": options}),
        ),
        (
            "harm",
            json!({"type": "score", "instructions": about(&WORDING.harm), "criteria": WORDING.severities}),
        ),
    ];
    let answers = answers(model, &window.numbered(), &questions).await?;
    let item = on_menu(window, &answers["where"]["choice"])?;
    let score = &answers["harm"]["score"];
    let level = score
        .as_f64()
        .filter(|score| (0.0..2.5).contains(score))
        .ok_or_else(|| nonsense("a score", score))?;
    let odds = &answers["where"]["probabilities"];
    let mut runners_up: Vec<_> = (window.items.iter().enumerate())
        .filter_map(|(index, other)| Some((index, probability(odds.get(&other.label)?).ok()?)))
        .filter(|&(index, odds)| Some(index) != item && odds >= 0.01)
        .collect();
    runners_up.sort_by(|a, b| b.1.total_cmp(&a.1));
    runners_up.truncate(RUNNERS_UP);
    let pick = Pick {
        item,
        severity: Severity::ALL[level.round() as usize],
        runners_up,
        ..Pick::default()
    };
    Ok((probability(&answers["present"]["noul"])?, pick))
}

fn blind(question: &Question) -> Value {
    let mut blind = json!({"type": "noul", "instructions": question.ask});
    if let (Some(yes), Some(no)) = (&question.yes, &question.no) {
        blind["criteria"] = json!({"true": yes, "false": no});
    }
    blind
}

/// In as few requests as the host allows.
async fn answers(
    model: &Model<'_>,
    state: &Value,
    questions: &[(&str, Value)],
) -> Result<Value, Failure> {
    let mut answers = json!({});
    for some in questions.chunks(model.def.max_questions.unwrap_or(usize::MAX).max(1)) {
        let asked: Map<_, _> = some
            .iter()
            .map(|(name, question)| (name.to_string(), question.clone()))
            .collect();
        let reply = model
            .post(&json!({"model": model.id, "state": state, "questions": asked}))
            .await?;
        for (name, _) in some {
            answers[name] = reply["answers"][name].clone();
        }
    }
    Ok(answers)
}
