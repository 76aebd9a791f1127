//! Has a lens of any kind look for faults.

use futures_util::future::join_all;

use super::lens::{Lens, LensKind};
use super::{menu, program};
use crate::lens::blocking::blocking;
use crate::lens::builtin::BuiltIn;
use crate::lens::report::Report;
use crate::lens::step::StepRun;
use crate::packet::FileRole;
use crate::packet::limits::MIB;
use crate::room;
use crate::work::{Document, Layout, Work};

/// A built-in lens lists all of a segment's figures or placeholders at once, and there can be one in every two bytes.
const LONGEST_PARSED_BYTES: usize = 4 * MIB;
const PARSED_BYTES_PER_BYTE: usize = 32;

/// The lenses look at the same time. Their reports are in their order.
pub async fn look_all(run: StepRun<'_>, lenses: &[Lens]) -> Vec<Report> {
    join_all(lenses.iter().map(|lens| look(run, lens))).await
}

pub async fn look(run: StepRun<'_>, lens: &Lens) -> Report {
    let mut report = match &lens.kind {
        // A program is given the bytes, so what we cannot show is not hidden from it.
        LensKind::Program => return program::look(run, lens).await,
        LensKind::BuiltIn(built_in) => blocking(|| look_built_in(run.work, built_in, lens)),
        LensKind::Model(question) => menu::look(run, lens, question).await,
    };
    if report.doubt.is_none() {
        report.doubt = unseen(run);
    }
    report
}

fn look_built_in(work: &Work, built_in: &BuiltIn, lens: &Lens) -> Report {
    // Code is only scanned, so a minified file may have lines of any length.
    let is_parsed = |document: &&Document| !matches!(document.layout, Layout::Code | Layout::Diff);
    let parsed = work.documents.iter().filter(is_parsed);
    if let Some((bytes, name)) = parsed
        .map(|document| (document.longest_segment(), &document.name))
        .max()
    {
        if bytes > LONGEST_PARSED_BYTES {
            return Report::failed(format!(
                "{name} has a line or string of over 4 MiB, which is too long to check"
            ));
        }
        room::take_blocking(bytes * PARSED_BYTES_PER_BYTE);
    }
    built_in.look(work, &lens.def)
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
