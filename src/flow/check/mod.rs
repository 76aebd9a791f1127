//! Reading a service file, and finding all that is wrong with it.
//!
//! Each kind of table has a module that looks at the parsed service and gives its `Complaint`s.
//! `Report` then finds each one's place in the file's text.

mod definitions;
mod fault;
mod head;
mod lenses;
mod links;
mod misplaced;
mod paths;
mod report;
mod signatures;
mod spelling;
mod steps;
mod unreadable;

use std::path::Path;

use toml::de::DeTable;

use self::fault::Complaint;
pub use self::fault::Fault;
use self::report::{Part, Report};
pub(super) use self::spelling::nearest;
use super::service::Service;

/// A file, and all that `check` has to say of it.
#[derive(Debug)]
pub struct Checked {
    /// Absent unless every fault is a warning.
    pub service: Option<Service>,
    /// In the order of the file.
    pub faults: Vec<Fault>,
}

impl Service {
    /// The service, or else its errors. Warnings are left to `check`.
    pub fn parse(text: &str) -> Result<Self, Vec<Fault>> {
        let mut checked = Self::check(text);
        checked.faults.retain(|fault| !fault.is_warning);
        checked.service.ok_or(checked.faults)
    }

    pub fn check(text: &str) -> Checked {
        check_text(text).unwrap_or_else(|error| Checked {
            service: None,
            faults: vec![unreadable::explain(&error)],
        })
    }
}

/// Fails if the text cannot be read as a service at all.
fn check_text(text: &str) -> Result<Checked, toml::de::Error> {
    let mut service: Service = toml::from_str(text)?;
    service.text = text.into();
    let default_review = service.add_default_review();
    let mut report = Report::new(DeTable::parse(text)?.into_inner(), default_review);

    report.add(&[], head::check(&service, default_review));
    for (name, lens) in &service.lens {
        let table = [Part::Key("lens"), Part::Key(name)];
        report.add(&table, definitions::check_lens(name, lens, &service));
    }
    for (name, model) in &service.models {
        let table = [Part::Key("models"), Part::Key(name)];
        report.add(&table, definitions::check_model(model));
    }
    for (index, webhook) in service.webhooks.iter().enumerate() {
        let table = [Part::Key("webhook"), Part::Item(index)];
        report.add(&table, definitions::check_webhook(webhook));
    }
    if service.steps.len() <= head::MAX_STEPS {
        check_steps(&service, default_review, &mut report);
    }

    Ok(Checked {
        service: report.is_sound().then_some(service),
        faults: report.into_faults(),
    })
}

fn check_steps(service: &Service, default_review: Option<usize>, report: &mut Report) {
    for (index, step) in service.steps.iter().enumerate() {
        report.add_for_step(index, steps::check_name(service, index, default_review));
        report.add_for_step(index, steps::check_actor(step));
        report.add_for_step(index, misplaced::check(step));
        report.add_for_step(index, steps::check_values(step));
        report.add_for_step(index, lenses::check(step, service));
        report.add_for_step(index, links::check(service, index));
    }
    // Paths can be followed only through steps that are sound.
    if report.is_sound()
        && let Some((step, complaint)) = signatures::check(service)
    {
        report.add_for_step(step, [complaint]);
    }
}

/// The fault of the file with this `text`, whose service has the same `name` as that in `other`.
pub(super) fn duplicate_service(text: &str, name: &str, other: &Path) -> Fault {
    let table = DeTable::parse(text).ok();
    let name_value = table.as_ref().and_then(|table| table.get_ref().get("name"));
    let span = name_value.map(|value| value.span()).unwrap_or_default();
    let says = format!("{} is also named `{name}`", other.display());
    Complaint::new("duplicate_service", says, "rename one of the two").into_fault(span)
}
