//! Makes one review of the lenses' reports.

use super::lens::Lens;
use crate::lens::report::Report;
use crate::lens::step::StepRun;
use crate::packet::{Checked, FileRole, Finding, FindingId, Offer, Review};
use crate::work;

/// `reports` are in the order of `lenses`. The review's findings are placed and its signals set.
pub fn assemble(run: StepRun, lenses: &[Lens], reports: Vec<Report>) -> Review {
    let mut review = Review {
        step: run.step().name.clone(),
        ..Review::default()
    };
    for (lens, report) in lenses.iter().zip(reports) {
        review.lenses.push(lens.name.clone());
        review.versions.insert(lens.name.clone(), lens.version(run));
        add_report(&mut review, run, lens, report);
    }
    // The caller numbers the findings again, among those of the job or the order.
    let mut next_finding = 1;
    work::settle(&mut review, run.work, run.step().bar(), &mut next_finding);
    review
}

/// A model or a program was chosen for the work, so one that finished has checked all of it.
fn all_of_the_work(run: StepRun) -> Vec<Checked> {
    let checked = run.documents(FileRole::Work).map(|document| Checked {
        file: document.name.clone(),
        with: Vec::new(),
    });
    checked.collect()
}

fn add_report(review: &mut Review, run: StepRun, lens: &Lens, report: Report) {
    let name = &lens.name;
    let files = match report.checked {
        Some(compared) => compared,
        None if report.doubt.is_none() => all_of_the_work(run),
        None => Vec::new(),
    };
    let checked = review.checked.get_or_insert_default();
    checked.insert(name.clone(), files);
    if !report.missing.is_empty() {
        review.missing = Some(report.missing);
    }
    if let Some(why) = report.doubt {
        review.errors.insert(name.clone(), why);
    }
    if let Some(model) = report.model {
        review.models.insert(name.clone(), model);
    }
    if report.cost_usd > 0.0 {
        review.costs.insert(name.clone(), report.cost_usd);
    }
    if !report.cut.is_empty() {
        review.cut.insert(name.clone(), report.cut);
    }
    if let Some(offer) = report.offer {
        review.offers.push(Offer {
            lens: name.clone(),
            ..offer
        });
    }
    // A program could print any of these fields, and none of them is its to set.
    let findings = report.findings.into_iter().map(|finding| Finding {
        id: FindingId::default(),
        lens: name.clone(),
        severity: lens.severity_of(&finding),
        dismissed_earlier: false,
        ..finding
    });
    review.findings.extend(findings);
}
