//! Lenses, simulated. No model is called, each pretended call is paid for, and all that is said is
//! marked. Where the simulation asks for a flag, the first lens raises it.

use super::lens::Lens;
use super::offers::RuledBy;
use crate::flow::Simulation;
use crate::lens::budget::Account;
use crate::lens::report::Report;
use crate::lens::step::StepRun;
use crate::lens::window;
use crate::packet::{Finding, Offer, Severity};

pub async fn findings(run: StepRun<'_>, lenses: &[Lens], simulation: Simulation) -> Vec<Report> {
    let mut reports = Vec::new();
    for (index, lens) in lenses.iter().enumerate() {
        let mut report = pay_for_calls(run, 1).await;
        if simulation.flag && index == 0 && report.doubt.is_none() {
            report.findings.push(finding(run, lens));
        }
        reports.push(report);
    }
    reports
}

pub async fn offers(
    run: StepRun<'_>,
    lenses: &[Lens],
    ruled_by: RuledBy,
    simulation: Simulation,
) -> Vec<Report> {
    let mut reports = Vec::new();
    for (index, lens) in lenses.iter().enumerate() {
        let mut offer = Offer {
            says: format!("Simulated: {} would add this.", lens.name),
            file: run.main_file().into(),
            text: format!("Simulated: an addition for {}.", lens.name),
            ..Offer::default()
        };
        let mut calls = 1;
        if ruled_by == RuledBy::Attack {
            calls += 1;
            if simulation.flag && index == 0 {
                offer.objection = Some("Simulated: it did not stand up.".into());
            }
            offer.merged = Some(offer.objection.is_none());
        }
        let mut report = pay_for_calls(run, calls).await;
        if report.doubt.is_none() {
            report.offer = Some(offer);
        }
        reports.push(report);
    }
    reports
}

/// An empty report with the cost of so many calls. It has a doubt if they could not all be paid for.
async fn pay_for_calls(run: StepRun<'_>, calls: usize) -> Report {
    let account = Account::new(run.job.budget);
    let mut report = Report::default();
    for _ in 0..calls {
        if let Err(failure) = account.pay_simulated().await {
            report.doubt = Some(failure.to_string());
            break;
        }
    }
    report.cost_usd = account.spent();
    report
}

/// A finding on the first passage of the main file.
fn finding(run: StepRun, lens: &Lens) -> Finding {
    let file = run.main_file();
    let mut passages = window::passages(run.work).into_iter();
    let first = passages.find(|passage| passage.document(run.work).name == file);
    Finding {
        severity: Severity::High,
        says: format!("Simulated: {} found a problem here.", lens.name),
        at: first.map(|passage| passage.place(run.work)),
        ..Finding::default()
    }
}
