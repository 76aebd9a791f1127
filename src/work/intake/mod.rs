//! Taking in an order: the one place where its limits, names, pairing, finding ids and signals are decided.

mod check;
mod orders;

use foldhash::HashMap;

pub use check::check_files;
pub use orders::read_orders;

use super::file::weight_unread;
use super::findings::{check_finding_count, settle_all};
use super::model::Work;
use super::read::read_some;
use crate::packet::limits::SEGMENTS;
use crate::packet::{Digest, Order, Problem, Severity, digest};

/// An order that has been checked and read.
#[derive(Debug)]
pub struct Intake {
    /// The order, with its reviews settled.
    pub order: Order,
    pub digest: Digest,
    pub work: Work,
    /// The number of the next finding's id.
    pub next_finding: usize,
}

/// Checks and reads an order. `first_finding` is 1 for a new job. For a later round it is the
/// number after the job's last finding's.
pub fn intake(order: Order, bar: Severity, first_finding: usize) -> Result<Intake, Problem> {
    take_in(order, bar, first_finding, |order| Work::read(&order.files))
}

/// Gives the same order and digest as [`intake`], but reads only the files that a finding is about, or that must be
/// read to tell whether the order is within the limit on segments. The other documents are empty.
pub fn intake_lean(order: Order, bar: Severity, first_finding: usize) -> Result<Intake, Problem> {
    take_in(order, bar, first_finding, |order| {
        let files = &order.files;
        let weights: Vec<_> = files.iter().map(weight_unread).collect();
        let needed = needed_by_findings(order);
        let work = read_some(files, |index| needed[index] || weights[index].is_none());
        // Pairing counts each line once more.
        let unread = 2 * weights.iter().flatten().sum::<usize>();
        let read: usize = work.documents.iter().map(|read| read.meter.used()).sum();
        if unread == 0 || read + unread <= SEGMENTS {
            return work;
        }
        drop(work);
        Work::read(files)
    })
}

/// [`intake`] for an order whose files have already been read as `work`.
pub fn intake_read(
    order: Order,
    work: Work,
    bar: Severity,
    first_finding: usize,
) -> Result<Intake, Problem> {
    take_in(order, bar, first_finding, |_| work)
}

fn take_in(
    mut order: Order,
    bar: Severity,
    first_finding: usize,
    read: impl FnOnce(&Order) -> Work,
) -> Result<Intake, Problem> {
    check_finding_count(&order.reviews)?;
    check_files(&order.files)?;
    let work = read(&order);
    check::check_segments(&work)?;
    let next_finding = settle_all(&mut order.reviews, &work, bar, first_finding);
    Ok(Intake {
        digest: digest(&order.files),
        order,
        work,
        next_finding,
    })
}

/// For each file, whether it must be read to place the order's findings.
fn needed_by_findings(order: &Order) -> Vec<bool> {
    let files = &order.files;
    let index_of: HashMap<_, _> = files
        .iter()
        .enumerate()
        .map(|(index, file)| (&file.name, index))
        .collect();
    let find = |name: &Option<String>| index_of.get(name.as_ref()?).copied();
    let findings = order.reviews.iter().flat_map(|review| &review.findings);
    let mut needed = vec![false; files.len()];
    for at in findings.filter_map(|finding| finding.at.as_ref()) {
        // A place that does not name a file exactly could be in any of them.
        let Some(named) = find(&at.file) else {
            return vec![true; files.len()];
        };
        needed[named] = true;
        if let Some(source) = find(&files[named].source) {
            needed[source] = true;
        }
    }
    needed
}
