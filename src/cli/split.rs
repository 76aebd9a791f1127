//! `--each`: one order of many work files, split into an order for each.

use std::collections::HashMap;

use crate::packet::{File, FileRole, Finding, Order, Review, Severity, file_roles};
use crate::work::Work;

/// Each new order has one work file, its source and the references, and its share of the findings.
/// `work` is the whole order's, and is needed to place findings.
pub fn by_work_file(whole: Order, work: Option<&Work>) -> Vec<Order> {
    let mut work_files = Vec::new();
    let mut shared_files = Vec::new();
    let roles = file_roles(&whole.files);
    for (file, role) in whole.files.into_iter().zip(roles) {
        if role == FileRole::Work {
            work_files.push(file);
        } else {
            shared_files.push(file);
        }
    }
    let owners = Owners {
        work,
        order_by_name: (work_files.iter().map(|file| file.name.as_str()))
            .zip(0..)
            .collect(),
        shared_files: &shared_files,
    };
    let mut orders = Vec::new();
    for file in &work_files {
        // Another file's source would be taken for work.
        let is_needed =
            |shared: &&File| shared.reference || file.source.as_ref() == Some(&shared.name);
        let files = std::iter::once(file).chain(shared_files.iter().filter(is_needed));
        orders.push(Order {
            files: files.cloned().collect(),
            ..Order::default()
        });
    }
    for review in whole.reviews {
        let parts = split_review(review, &owners, orders.len());
        for (order, part) in orders.iter_mut().zip(parts) {
            order.reviews.push(part);
        }
    }
    orders
}

fn split_review(mut review: Review, owners: &Owners, orders: usize) -> Vec<Review> {
    let objects_to_all = review.objects_outright(Severity::default());
    let findings = std::mem::take(&mut review.findings);
    // The signals and the verdict that the findings led to are worked out again for each file.
    for finding in &findings {
        if let Some(signal) = review.signals.get_mut(&finding.lens)
            && *signal == Some(true)
        {
            *signal = Some(false);
        }
    }
    if !findings.is_empty() && !objects_to_all {
        review.verdict = None;
    }
    let mut parts = vec![review; orders];
    for finding in findings {
        match owners.of(&finding) {
            Owner::Order(index) => parts[index].findings.push(finding),
            Owner::All => {
                for part in &mut parts {
                    part.findings.push(finding.clone());
                }
            }
        }
    }
    parts
}

/// Which of the new orders gets a finding.
enum Owner {
    Order(usize),
    All,
}

struct Owners<'a> {
    work: Option<&'a Work>,
    order_by_name: HashMap<&'a str, usize>,
    shared_files: &'a [File],
}

impl Owners<'_> {
    /// A finding on a shared file, or on none, goes with every order. One on a file that no order
    /// has goes with the first, so that it is neither lost nor repeated.
    fn of(&self, finding: &Finding) -> Owner {
        let Some(name) = self.file_of(finding) else {
            return Owner::All;
        };
        if let Some(&index) = self.order_by_name.get(name) {
            Owner::Order(index)
        } else if self.shared_files.iter().any(|file| file.name == name) {
            Owner::All
        } else {
            Owner::Order(0)
        }
    }

    fn file_of<'a>(&'a self, finding: &'a Finding) -> Option<&'a str> {
        let at = finding.at.as_ref()?;
        let work = self.work?;
        match work.place(at) {
            Some(spot) => Some(&work.documents[spot.document].name),
            None => at.file.as_deref(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_finding_goes_with_the_orders_that_it_concerns() {
        let on = |file: &str| json!({"lens": "l", "says": file, "at": {"file": file, "line": 1}});
        let whole: Order = serde_json::from_value(json!({
            "files": [
                {"name": "a.txt", "text": "a"},
                {"name": "b.txt", "text": "b"},
                {"name": "terms.txt", "text": "t", "reference": true},
            ],
            "reviews": [{"findings": [on("b.txt"), on("terms.txt"), on("gone.txt")]}],
        }))
        .unwrap();
        let work = Work::read(&whole.files);
        let orders = by_work_file(whole, Some(&work));
        let found = |order: &Order| -> Vec<String> {
            let findings = order.reviews[0].findings.iter();
            findings.map(|finding| finding.says.clone()).collect()
        };
        assert_eq!(found(&orders[0]), ["terms.txt", "gone.txt"]);
        assert_eq!(found(&orders[1]), ["b.txt", "terms.txt"]);
        let names: Vec<_> = orders[1].files.iter().map(|file| &file.name).collect();
        assert_eq!(names, ["b.txt", "terms.txt"]);
    }
}
