//! An adversarial review: every lens looks at the work by itself, and their answers become one review.

use futures_util::future::join_all;

use super::definition::{Lens, LensKind};
use super::{Run, blocking, menu, program};
use crate::packet::{FileRole, Finding, Offer, Review};
use crate::work::{self, Work};

/// What one lens has to report.
#[derive(Default)]
pub struct Looked {
    pub findings: Vec<Finding>,
    pub offer: Option<Offer>,
    /// Why it cannot vouch for all of the work.
    pub doubt: Option<String>,
    pub cut: Vec<String>,
    pub cost: f64,
    pub model: Option<String>,
}

impl Looked {
    pub fn failed(why: impl ToString) -> Self {
        Self {
            doubt: Some(why.to_string()),
            ..Self::default()
        }
    }
}

pub async fn adversarial(run: Run<'_>) -> Review {
    let lenses = blocking(|| Lens::all(run));
    let looked = join_all(lenses.iter().map(|lens| look(run, lens))).await;
    blocking(|| assemble(run, &lenses, looked))
}

pub async fn look(run: Run<'_>, lens: &Lens) -> Looked {
    let mut looked = match &lens.kind {
        // A program is given the bytes, so what we cannot show is not hidden from it.
        LensKind::Program => return program::look(run, lens).await,
        LensKind::BuiltIn(built_in) => blocking(|| built_in.look(run.work, &lens.def)),
        LensKind::Model(question) => menu::look(run, lens, question).await,
    };
    looked.doubt = looked.doubt.or_else(|| unseen(run.work));
    looked
}

/// What no lens that reads segments can have seen.
fn unseen(work: &Work) -> Option<String> {
    let documents = work
        .documents
        .iter()
        .filter(|document| document.role == FileRole::Work);
    if documents
        .clone()
        .all(|document| document.is_empty() && document.not_shown.is_empty())
    {
        return Some("there is no work to look at".into());
    }
    let mut parts =
        documents.flat_map(|document| document.not_shown.iter().map(|part| (&document.name, part)));
    let (file, part) = parts.next()?;
    Some(match parts.count() {
        0 => format!("it could not see all of {file}: {part}"),
        more => format!("it could not see all of {file}: {part} (and {more} more)"),
    })
}

pub fn assemble(run: Run, lenses: &[Lens], answers: Vec<Looked>) -> Review {
    let mut review = Review {
        step: run.step().name.clone(),
        ..Review::default()
    };
    for (lens, looked) in lenses.iter().zip(answers) {
        let name = || lens.name.clone();
        review.lenses.push(name());
        review.versions.insert(name(), lens.version(run));
        review.errors.extend(looked.doubt.map(|why| (name(), why)));
        review
            .models
            .extend(looked.model.map(|model| (name(), model)));
        review
            .costs
            .extend((looked.cost > 0.0).then(|| (name(), looked.cost)));
        review
            .cut
            .extend((!looked.cut.is_empty()).then(|| (name(), looked.cut)));
        review.offers.extend(looked.offer.map(|offer| Offer {
            lens: name(),
            ..offer
        }));
        review
            .findings
            .extend(looked.findings.into_iter().map(|finding| Finding {
                id: String::new().into(),
                lens: name(),
                severity: lens.def.severity.unwrap_or(finding.severity),
                dismissed_earlier: false,
                ..finding
            }));
    }
    let bar = run.step().bar();
    work::settle(&mut review, run.work, bar, &mut 1);
    review
}
