//! What a person should know about their own reading before they give a verdict.

use super::recheck::{Fault, RecheckStatus};
use super::rows::is_unwritten;
use super::ruling::Tally;
use super::state::Reading;
use crate::packet::{FileRole, Review, Ruling, Severity, Shortfall, Signal};
use crate::work::Position;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub tally: Tally,
    pub own_findings: usize,
    pub fixed_segments: usize,
    pub replaced_files: usize,
    /// How many of the unruled findings are of high severity.
    pub unruled_high: usize,
    /// How many findings are confirmed or the person's own, and on text that has not been changed.
    pub confirmed_unfixed: usize,
    /// How many findings an earlier step passed.
    pub standing: usize,
    pub standing_high: usize,
    pub has_half_written_text: bool,
    /// The lenses that could not tell.
    pub unsure_lenses: Vec<String>,
    /// The names of the reviews that withhold their pass, though no finding of theirs says why.
    pub objections: Vec<String>,
    /// The strings that the work lacks, without those that the person has written.
    pub missing: Option<Shortfall>,
    /// The work's files and worksheets that have never been on screen.
    pub unopened: Vec<String>,
    /// The parts of the files that cannot be shown.
    pub not_shown: Vec<String>,
    pub recheck: RecheckStatus,
    pub faults_after_fixes: Option<String>,
}

impl Reading {
    pub fn summary(&self) -> Summary {
        let loaded = self.loaded();
        let draft = self.draft();
        let is_high = |finding: &usize| self.findings().get(*finding).severity == Severity::High;
        let unruled = self.open_findings().filter(|&finding| {
            self.ruling(finding).is_none() && !self.findings().get(finding).is_set_aside
        });
        let confirmed = self
            .open_findings()
            .filter(|&finding| self.ruling(finding) == Some(Ruling::Confirmed));
        let unsure = loaded
            .lenses
            .iter()
            .filter(|lens| lens.signal == Signal::Unsure);
        Summary {
            tally: self.tally(),
            own_findings: draft.own.len(),
            fixed_segments: draft.fix_count(),
            replaced_files: draft.replaced.len(),
            unruled_high: unruled.filter(is_high).count(),
            confirmed_unfixed: confirmed
                .filter(|&finding| !self.may_be_fixed(finding))
                .count(),
            standing: loaded.standing.len(),
            standing_high: loaded.standing.clone().filter(is_high).count(),
            has_half_written_text: !draft.half_comment.is_empty() || draft.half_edit.is_some(),
            unsure_lenses: unsure.map(|lens| lens.name.clone()).collect(),
            objections: self.objections(),
            missing: self.missing(),
            unopened: self.unopened(),
            not_shown: self.work().not_shown(),
            recheck: self.recheck_status(),
            faults_after_fixes: self.faults_after_fixes(),
        }
    }

    /// The findings of this round, the person's own too, without offers and those that an earlier
    /// step passed.
    fn open_findings(&self) -> impl Iterator<Item = usize> {
        let loaded = self.loaded();
        (0..self.findings().len())
            .filter(|&finding| !loaded.is_offer(finding) && !loaded.is_standing(finding))
    }

    /// Nothing tells what a replaced file mends, so it counts for every finding.
    fn may_be_fixed(&self, finding: usize) -> bool {
        let anchor = self.findings().get(finding).anchor;
        let is_fixed = anchor.is_some_and(|at| self.draft().fix(at).is_some())
            && self.unfixed_rows(finding).next().is_none();
        is_fixed || !self.draft().replaced.is_empty()
    }

    fn objections(&self) -> Vec<String> {
        let packet = self.packet();
        // A step's own review is flagged for what others said, and a doubt is told by itself.
        let objects = |review: &&Review| {
            review.job.as_ref() != Some(&packet.task.job)
                && review.errors.is_empty()
                && review.objects_outright(packet.bar)
        };
        let objecting = packet.current_reviews().filter(objects);
        objecting.map(|review| review.step.clone()).collect()
    }

    /// Nothing tells what a replaced file lacks but the check of the person's fixes.
    fn missing(&self) -> Option<Shortfall> {
        let mut left = self.loaded().coverage.missing.clone();
        left.retain(|shortfall| !self.draft().replaced.contains_key(&shortfall.file));
        for shortfall in &mut left {
            if let Some(document) = self.loaded().document_named(&shortfall.file) {
                let written = self.strings_written(document);
                shortfall.missing = shortfall.missing.saturating_sub(written);
            }
        }
        Shortfall::total(&left)
    }

    /// How many flagged strings that were blank, or still the source's, the person has written.
    fn strings_written(&self, document: usize) -> usize {
        let fixes = self.draft().fixes.get(&document).into_iter().flatten();
        let written = fixes.filter(|&(&segment, fix)| {
            let at = Position { document, segment };
            self.findings().at(at).any(|finding| !self.is_own(finding))
                && is_unwritten(self.work(), at, &fix.was)
                && !is_unwritten(self.work(), at, &fix.text())
        });
        written.count()
    }

    fn unopened(&self) -> Vec<String> {
        let loaded = self.loaded();
        let mut names = Vec::new();
        for (index, row) in loaded.list_rows.iter().enumerate() {
            let document = &self.work().documents[loaded.parts[row.part].document];
            // A diff is one part, and is named once, by its first file.
            let starts_part = row.changed_file.unwrap_or(0) == 0;
            if document.role == FileRole::Work && starts_part && !self.is_opened(row.part) {
                names.push(loaded.listing(index).name.into_owned());
            }
        }
        names
    }

    /// The first fault that the last recheck found in the person's fixes, and how many more there
    /// are.
    pub fn faults_after_fixes(&self) -> Option<String> {
        let mut news = self.faults().iter().filter(|fault| self.is_news(fault));
        let fault = news.next()?;
        let mut line = format!("{} ({})", fault.finding.says, fault.finding.lens);
        // A fix may have added lines, so the fault can be past the end of the work as it was read.
        if let Some(at) = fault.at
            && at.segment < self.work().documents[at.document].len()
        {
            line = format!("{} {line}", self.place_name(at));
        }
        match news.count() {
            0 => Some(line),
            more => Some(format!("{line}, and {more} more")),
        }
    }

    /// A fault is no news if that same fault is a finding that the person has dismissed, or has yet
    /// to come to.
    fn is_news(&self, fault: &Fault) -> bool {
        fault
            .known_as
            .iter()
            .all(|&finding| self.ruling(finding) == Some(Ruling::Confirmed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::Finding;
    use crate::reading::samples::{FIRST_LINE, finding, packet, reading};

    #[test]
    fn the_summary_counts_what_is_left_to_do() {
        let high = Finding {
            severity: Severity::High,
            ..finding("f3", "a.txt", "three")
        };
        let findings = vec![
            finding("f1", "a.txt", "one"),
            finding("f2", "a.txt", "two"),
            high,
        ];
        let files = [("a.txt", "one\ntwo\nthree\n"), ("b.txt", "four\n")];
        let mut reading = reading(packet(&files, findings));
        reading
            .edit(FIRST_LINE, "1", Some(0), "reviewer".into())
            .unwrap();
        reading.rule(&[1], Ruling::Confirmed);

        let summary = reading.summary();
        assert_eq!(
            summary.tally,
            Tally {
                confirmed: 2,
                dismissed: 0,
                unruled: 1
            }
        );
        assert_eq!(summary.unruled_high, 1);
        assert_eq!(summary.confirmed_unfixed, 1);
        assert_eq!(summary.fixed_segments, 1);
        assert_eq!(summary.unopened, ["b.txt"]);
    }
}
