//! AI steps and lenses, simulated: no model is called, each call costs a cent, and all that they say is marked.

use std::collections::BTreeMap;

use super::budget::Account;
use super::definition::Lens;
use super::make::{Target, rewritten};
use super::review::{Looked, assemble};
use super::{Failure, Run, offers, window};
use crate::flow::Simulation;
use crate::packet::{File, Finding, Offer, Review, Severity};

const CALL_USD: f64 = 0.01;

async fn call(account: &Account<'_>) -> Result<(), Failure> {
    account.pay(CALL_USD, async { ((), Some(CALL_USD)) }).await
}

/// Each round's bytes differ from the last's, as a real redo's would.
pub async fn make(run: Run<'_>, round: u32, made: &[String]) -> Result<Vec<File>, Failure> {
    call(&Account::new(run.job.budget)).await?;
    let target = Target::of(run, made);
    let said = format!("Simulated: {}, round {round}.", run.step().name);
    if target.by_string {
        let work = target.read(run);
        let text = |item: &window::Item| {
            format!("{said} {}", work.source_text(item.at).unwrap_or_default())
        };
        let texts: BTreeMap<_, _> = window::items(&work)
            .iter()
            .map(|item| (item.at.segment, text(item)))
            .collect();
        return Ok(vec![rewritten(&target.file, &work.documents[0], &texts)?]);
    }
    let text = if target.file.name.ends_with(".json") {
        serde_json::json!({"text": said}).to_string()
    } else {
        said
    };
    Ok(vec![File {
        bytes: (text + "\n").into(),
        ..target.file
    }])
}

pub async fn review(run: Run<'_>, simulation: Simulation) -> Review {
    let (lenses, mut answers) = (Lens::all(run), Vec::new());
    for (index, lens) in lenses.iter().enumerate() {
        let account = Account::new(run.job.budget);
        let mut looked = call(&account)
            .await
            .map_or_else(Looked::failed, |()| Looked::default());
        if index == 0 && simulation.flag && looked.doubt.is_none() {
            let (items, file) = (window::items(run.work), offers::main_file(run));
            let first = items
                .iter()
                .find(|item| run.work.documents[item.at.document].name == file);
            looked.findings.push(Finding {
                severity: Severity::High,
                says: format!("Simulated: {} found a problem here.", lens.name),
                at: first.map(|item| item.place(run.work)),
                ..Finding::default()
            });
        }
        answers.push(Looked {
            cost: account.spent(),
            ..looked
        });
    }
    Review {
        simulated: true,
        ..assemble(run, &lenses, answers)
    }
}

pub async fn offers(
    run: Run<'_>,
    lenses: &[Lens],
    attack: bool,
    simulation: Simulation,
) -> Vec<Looked> {
    let mut answers = Vec::new();
    for (index, lens) in lenses.iter().enumerate() {
        let account = Account::new(run.job.budget);
        let falls = attack && index == 0 && simulation.flag;
        let offer = Offer {
            says: format!("Simulated: {} would add this.", lens.name),
            file: offers::main_file(run),
            text: format!("Simulated: an addition for {}.", lens.name),
            merged: attack.then_some(!falls),
            objection: falls.then(|| "Simulated: it did not stand up.".into()),
            ..Offer::default()
        };
        let mut paid = call(&account).await;
        if attack && paid.is_ok() {
            paid = call(&account).await;
        }
        let looked = paid.map_or_else(Looked::failed, |()| Looked {
            offer: Some(offer),
            ..Looked::default()
        });
        answers.push(Looked {
            cost: account.spent(),
            ..looked
        });
    }
    answers
}
