//! Has a lens of any kind look for faults.

use futures_util::future::join_all;

use super::lens::{Lens, LensKind};
use super::{menu, program};
use crate::lens::blocking::blocking;
use crate::lens::report::Report;
use crate::lens::step::StepRun;
use crate::packet::FileRole;

/// The lenses look at the same time. Their reports are in their order.
pub async fn look_all(run: StepRun<'_>, lenses: &[Lens]) -> Vec<Report> {
    join_all(lenses.iter().map(|lens| look(run, lens))).await
}

pub async fn look(run: StepRun<'_>, lens: &Lens) -> Report {
    let mut report = match &lens.kind {
        // A program is given the bytes, so what we cannot show is not hidden from it.
        LensKind::Program => return program::look(run, lens).await,
        LensKind::BuiltIn(built_in) => blocking(|| built_in.look(run.work, &lens.def)),
        LensKind::Model(question) => menu::look(run, lens, question).await,
    };
    if report.doubt.is_none() {
        report.doubt = unseen(run);
    }
    report
}

/// Says what a lens that reads segments cannot have seen.
fn unseen(run: StepRun) -> Option<String> {
    let documents = || run.documents(FileRole::Work);
    if documents().all(|document| document.is_empty() && document.not_shown.is_empty()) {
        return Some("there is no work to look at".into());
    }
    let first = documents().find(|document| !document.not_shown.is_empty())?;
    let mut why = format!(
        "it could not see all of {}: {}",
        first.name, first.not_shown[0]
    );
    let parts: usize = documents().map(|document| document.not_shown.len()).sum();
    if parts > 1 {
        why += &format!(" (and {} more)", parts - 1);
    }
    Some(why)
}
