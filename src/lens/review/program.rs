//! A program as a lens: it prints review JSON or SARIF.

use serde_json::json;

use super::lens::Lens;
use crate::lens::blocking::blocking;
use crate::lens::program::{self, Purpose};
use crate::lens::report::Report;
use crate::lens::step::StepRun;
use crate::packet::Review;
use crate::work;

pub async fn look(run: StepRun<'_>, lens: &Lens) -> Report {
    let command = &lens.def.run;
    let input = json!({"brief": run.brief()});
    let running = program::execute(
        run,
        Purpose::Judging,
        command,
        lens.def.timeout_seconds,
        input,
    );
    let finished = match running.await {
        Ok(finished) => finished,
        Err(failure) => return Report::failed(failure),
    };
    let mut report = match blocking(|| work::read_findings(&finished.stdout, run.work)) {
        Ok(reviews) if reviews.is_empty() => {
            Report::failed(format!("{} printed no review", command[0]))
        }
        Ok(reviews) => report_of(reviews, lens),
        Err(problem) => Report::failed(format!("{} printed no review: {problem}", command[0])),
    };
    // Linters exit 1 to say that they found something. Any other failure may have cut the list short.
    let exited_for_findings = finished.status.code() == Some(1) && !report.findings.is_empty();
    if !finished.status.success() && !exited_for_findings {
        report.doubt = Some(finished.complaint);
    }
    report
}

fn report_of(reviews: Vec<Review>, lens: &Lens) -> Report {
    let mut report = Report::default();
    for review in reviews {
        if report.doubt.is_none() {
            report.doubt = doubt_in(&review);
        }
        report.findings.extend(review.findings);
    }
    // Each finding is about to take this lens's name, so the name that the program gave is kept beside it.
    for finding in &mut report.findings {
        if !finding.lens.is_empty() && finding.lens != lens.name {
            finding
                .extra
                .entry("tool")
                .or_insert_with(|| finding.lens.as_str().into());
        }
    }
    report
}

fn doubt_in(review: &Review) -> Option<String> {
    if let Some(why) = review.errors.values().next() {
        return Some(why.clone());
    }
    let is_unsure = review.signals.values().any(Option::is_none);
    is_unsure.then(|| "the program could not tell".into())
}
