//! The built-in lenses' look at the person's own fixes, which no later step may check.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::draft::Draft;
use super::findings::Findings;
use super::loaded::Loaded;
use super::rows::{Row, rows_of};
use super::ticket::{Receipt, Ticket};
use crate::config::Settings;
use crate::packet::{File, Finding, Order, Severity};
use crate::work::{self, FindingKeys, Identities, Identity, Likeness, Position};

/// Something that is wrong in the fixed work, and is new or on text that the person changed.
pub struct Fault {
    pub finding: Finding,
    pub at: Option<Position>,
    /// The packet's findings that say the same of the same segment.
    pub known_as: Vec<usize>,
    identity: Identity,
    /// The rows that it is about.
    rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecheckStatus {
    /// The latest fixes have not been looked at yet.
    Checking,
    /// They have been looked at, or there are none.
    Done,
    /// They could not be looked at, for this reason. The next change to the work tries again.
    Failed(String),
}

/// Keeps one recheck running at most, so that a held key starts no more than the machine can do.
#[derive(Default)]
pub struct Recheck {
    /// Stands for the version of the work whose faults are awaited.
    awaited: Option<Ticket>,
    /// The recheck that is under way, which may be of an older version.
    running: Option<Ticket>,
    faults: Vec<Fault>,
    failure: Option<String>,
}

/// A recheck to run on another thread.
pub struct RecheckRequest {
    loaded: Arc<Loaded>,
    draft: Arc<Draft>,
    version: Receipt,
    run: Receipt,
}

pub struct RecheckAnswer {
    version: Receipt,
    run: Receipt,
    outcome: Result<Vec<Fault>, String>,
}

impl Recheck {
    /// The known faults stay until the next answer, so that a warning does not flicker with each
    /// fix.
    pub fn work_changed(&mut self, draft: &Draft) {
        self.failure = None;
        if draft.changes_work() {
            self.awaited = Some(Ticket::default());
        } else {
            self.awaited = None;
            self.faults.clear();
        }
    }

    pub fn start(&mut self, loaded: &Arc<Loaded>, draft: &Arc<Draft>) -> Option<RecheckRequest> {
        if self.running.is_some() {
            return None;
        }
        let version = self.awaited.as_ref()?.receipt();
        let run = self.running.insert(Ticket::default()).receipt();
        Some(RecheckRequest {
            loaded: loaded.clone(),
            draft: draft.clone(),
            version,
            run,
        })
    }

    /// Returns whether the answer is the one that was awaited.
    pub fn finish(&mut self, answer: RecheckAnswer) -> bool {
        self.running.take_if(|ticket| ticket.matches(&answer.run));
        let awaited = self
            .awaited
            .take_if(|ticket| ticket.matches(&answer.version));
        if awaited.is_none() {
            return false;
        }
        match answer.outcome {
            Ok(faults) => self.faults = faults,
            Err(why) => {
                self.faults.clear();
                self.failure = Some(why);
            }
        }
        true
    }

    pub fn status(&self) -> RecheckStatus {
        match (&self.awaited, &self.failure) {
            (Some(_), _) => RecheckStatus::Checking,
            (None, Some(why)) => RecheckStatus::Failed(why.clone()),
            (None, None) => RecheckStatus::Done,
        }
    }

    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }
}

impl RecheckRequest {
    /// It always answers, even if a lens panics, since no other recheck starts until it has.
    pub fn run(self) -> RecheckAnswer {
        self.run_with(faults_after_fixes)
    }

    fn run_with(
        self,
        check: impl FnOnce(&Loaded, &Draft) -> Result<Vec<Fault>, String>,
    ) -> RecheckAnswer {
        let outcome = catch_unwind(AssertUnwindSafe(|| check(&self.loaded, &self.draft)));
        RecheckAnswer {
            version: self.version,
            run: self.run,
            outcome: outcome.unwrap_or_else(|_| Err("a fault in signoff stopped the check".into())),
        }
    }
}

fn faults_after_fixes(loaded: &Loaded, draft: &Draft) -> Result<Vec<Fault>, String> {
    let bar = loaded.packet.bar;
    let mut faults = faults_in(draft.files(loaded)?, bar)?;
    if faults.is_empty() {
        return Ok(faults);
    }
    let before = faults_in(loaded.packet.files.clone(), bar)?;
    drop_what_is_left_over(&mut faults, &before);
    let before: Identities = before.into_iter().map(|fault| fault.identity).collect();
    faults.retain(|fault| {
        // Any fix changes the key of a fault that has no place, so that goes by what it says.
        let untouched = if fault.at.is_some() {
            Likeness::Same
        } else {
            Likeness::SameConcern
        };
        before.likeness(&fault.identity) < untouched
    });
    link_to_findings(&mut faults, loaded, draft);
    Ok(faults)
}

/// Fixing one of a finding's many rows lowers its count, or leaves so few that each is a finding of
/// its own. Neither is a new fault.
fn drop_what_is_left_over(faults: &mut Vec<Fault>, before: &[Fault]) {
    fn rows(fault: &Fault) -> impl Iterator<Item = (&str, Option<usize>, &Row)> {
        let lens = fault.finding.lens.as_str();
        let document = fault.at.map(|at| at.document);
        fault.rows.iter().map(move |row| (lens, document, row))
    }
    let of_many = before.iter().filter(|fault| fault.finding.covers.is_some());
    let known: HashSet<_> = of_many.flat_map(rows).collect();
    faults.retain(|fault| fault.rows.is_empty() || rows(fault).any(|row| !known.contains(&row)));
}

/// All that the built-in lenses flag in `files`.
fn faults_in(files: Vec<File>, bar: Severity) -> Result<Vec<Fault>, String> {
    let order = Order {
        files,
        ..Order::default()
    };
    let mut intake = work::intake(order, bar, 1).map_err(|problem| problem.detail)?;
    crate::lens::review_order_with(&mut intake, &[], &Settings::default(), &|_| {})
        .map_err(|error| format!("{error:#}"))?;

    let mut keys = FindingKeys::new(&intake.work, &intake.digest);
    let mut faults = Vec::new();
    let findings = intake
        .order
        .reviews
        .into_iter()
        .flat_map(|review| review.findings);
    for finding in findings.filter(|finding| finding.reaches(bar)) {
        let spot = finding.at.as_ref().and_then(|at| intake.work.place(at));
        faults.push(Fault {
            identity: keys.identify_at(&finding, spot),
            at: spot.map(|spot| spot.position()),
            known_as: Vec::new(),
            rows: spot.map_or(Vec::new(), |spot| rows_of(&finding, spot, &intake.work)),
            finding,
        });
    }
    Ok(faults)
}

fn link_to_findings(faults: &mut [Fault], loaded: &Loaded, draft: &Draft) {
    let findings = Findings::new(loaded, draft);
    for fault in faults {
        let Some(at) = fault.at else { continue };
        for index in findings.at(at).filter(|&index| index < loaded.given.len()) {
            // The quotes are left out of this, as a lens may quote the very words that were fixed.
            let given = &loaded.given[index];
            if given.lens == fault.finding.lens && given.says == fault.finding.says {
                fault.known_as.push(index);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reading::Reading;
    use crate::reading::samples::{FIRST_LINE, packet, reading};

    fn edit(reading: &mut Reading, text: &str) {
        reading
            .edit(FIRST_LINE, text, None, "reviewer".into())
            .unwrap();
    }

    fn edited(text: &str) -> Reading {
        let mut reading = reading(packet(&[("a.txt", "plain words\n")], Vec::new()));
        edit(&mut reading, text);
        reading
    }

    fn recheck(reading: &mut Reading) {
        let answer = reading.start_recheck().unwrap().run();
        assert!(reading.finish_recheck(answer));
    }

    #[test]
    fn a_panic_is_reported_and_the_next_fix_is_checked() {
        let mut reading = edited("other words");
        assert_eq!(reading.recheck_status(), RecheckStatus::Checking);
        let request = reading.start_recheck().unwrap();
        reading.finish_recheck(request.run_with(|_, _| panic!("a broken lens")));
        assert!(matches!(reading.recheck_status(), RecheckStatus::Failed(_)));
        assert!(reading.start_recheck().is_none());

        edit(&mut reading, "hidden\u{202e} words");
        recheck(&mut reading);
        assert_eq!(reading.recheck_status(), RecheckStatus::Done);
        assert!(reading.faults_after_fixes().is_some());
    }

    #[test]
    fn an_answer_about_an_older_fix_is_dropped() {
        let mut reading = edited("hidden\u{202e} words");
        let request = reading.start_recheck().unwrap();
        edit(&mut reading, "other words");
        assert!(reading.start_recheck().is_none());

        assert!(!reading.finish_recheck(request.run()));
        assert_eq!(reading.recheck_status(), RecheckStatus::Checking);
        assert_eq!(reading.faults_after_fixes(), None);
        recheck(&mut reading);
        assert_eq!(reading.recheck_status(), RecheckStatus::Done);
    }

    #[test]
    fn an_answer_about_another_reading_is_dropped() {
        let answer = edited("hidden\u{202e} words")
            .start_recheck()
            .unwrap()
            .run();
        let mut other = edited("other words");
        let _running = other.start_recheck().unwrap();
        assert!(!other.finish_recheck(answer));
        assert!(other.start_recheck().is_none());
    }

    #[test]
    fn a_fault_on_text_that_the_person_left_alone_is_not_theirs() {
        let text = "plain words\nhidden\u{202e} words\n";
        let mut reading = reading(packet(&[("a.txt", text)], Vec::new()));
        edit(&mut reading, "other words");
        recheck(&mut reading);
        assert_eq!(reading.faults_after_fixes(), None);

        edit(&mut reading, "hidden\u{202e} too");
        recheck(&mut reading);
        assert!(reading.faults_after_fixes().unwrap().starts_with("#1 "));
    }
}
