//! The one test of a valid decision.
//!
//! The screen runs it before it takes a verdict, and the step machine runs it when the verdict
//! arrives, so the two cannot disagree.

use std::collections::HashSet;

use super::decision::Decision;
use super::digest::{Digest, digest};
use super::edit::apply_edits;
use super::file::{File, FileRole, file_roles};
use super::id::FindingId;
use super::limits;
use super::problem::{Problem, ProblemCode};
use super::review::{Review, Verdict};
use super::task::{Packet, TaskKind};

impl Packet {
    /// Whether the service would take `decision` on this packet. Act on the problem's `code`.
    ///
    /// A pass at a signing task passes this test before it is signed: the signature is left to
    /// `attest::accept`. The limits of an order apply to the edited files too, and are left to
    /// `work::check_files`, because they need a parser.
    ///
    /// A blind packet lacks its reviews, so this says nothing about a first look.
    pub fn check(&self, decision: &Decision) -> Result<(), Problem> {
        let rules = DecisionRules {
            kind: self.task.kind,
            digest: &self.digest,
            verdicts: &self.verdicts,
            editable: self.editable,
            checklist: &self.task.checklist,
            output: self.output.as_deref(),
            files: &self.files,
            reviews: &self.reviews,
            current: &self.current,
        };
        rules.check(decision)?;
        Ok(())
    }
}

/// The parts of a [`Packet`] that a decision is judged against, under the same names.
/// They are borrowed, so that the service need not copy a job's files and reviews into a packet.
#[derive(Clone, Copy, Debug)]
pub struct DecisionRules<'a> {
    pub kind: TaskKind,
    pub digest: &'a Digest,
    pub verdicts: &'a [Verdict],
    pub editable: bool,
    pub checklist: &'a [String],
    pub output: Option<&'a str>,
    pub files: &'a [File],
    pub reviews: &'a [Review],
    pub current: &'a [usize],
}

/// What checking a decision had to work out, so that the caller need not do so again.
#[derive(Debug)]
pub struct ValidDecision {
    /// All of the files with the decision's edits made, if it has edits.
    pub edited_files: Option<Vec<File>>,
}

impl DecisionRules<'_> {
    /// Gives the first rule that `decision` breaks.
    pub fn check(&self, decision: &Decision) -> Result<ValidDecision, Problem> {
        decision.check_id()?;
        self.digest.check_is(&decision.digest)?;
        self.check_verdict(decision.verdict)?;
        check_own_findings(decision)?;
        self.check_ids_are_known(decision)?;
        let edited_files = self.apply_edits(decision)?;
        self.check_result_digest(decision, edited_files.as_deref())?;
        match decision.verdict {
            Verdict::Pass => {
                self.check_ticks(decision)?;
                if self.kind == TaskKind::Make {
                    self.check_work_was_made(edited_files.as_deref().unwrap_or(self.files))?;
                }
            }
            Verdict::Flagged => self.check_something_goes_back(decision)?,
            Verdict::Rejected => {}
        }
        Ok(ValidDecision { edited_files })
    }

    fn check_verdict(&self, verdict: Verdict) -> Result<(), Problem> {
        if self.verdicts.contains(&verdict) {
            return Ok(());
        }
        let allowed: Vec<_> = self.verdicts.iter().map(|other| other.name()).collect();
        let allowed = allowed.join(" or ");
        let detail = format!("this task takes {allowed}, not {}", verdict.name());
        Err(Problem::new(ProblemCode::VerdictNotAllowed, detail))
    }

    /// A ruling or a move may name a finding or an offer of any round, or one of the person's own.
    fn check_ids_are_known(&self, decision: &Decision) -> Result<(), Problem> {
        if decision.rulings.is_empty() && decision.moved.is_empty() {
            return Ok(());
        }
        let mut known: HashSet<&FindingId> = HashSet::new();
        known.extend(decision.findings.iter().map(|finding| &finding.id));
        for review in self.reviews {
            known.extend(review.findings.iter().map(|finding| &finding.id));
            known.extend(review.offers.iter().map(|offer| &offer.id));
        }
        let mut named = decision.rulings.keys().chain(decision.moved.keys());
        let Some(unknown) = named.find(|id| !known.contains(id)) else {
            return Ok(());
        };
        let detail = format!("the job has no finding or offer {unknown}; use the packet's ids");
        Err(Problem::new(ProblemCode::UnknownFinding, detail))
    }

    fn apply_edits(&self, decision: &Decision) -> Result<Option<Vec<File>>, Problem> {
        if decision.edits.is_empty() {
            return Ok(None);
        }
        if !self.editable {
            let detail = "this step cannot change the work; send it back with the fix as a finding";
            return Err(Problem::new(ProblemCode::NotEditable, detail));
        }
        apply_edits(self.files, &decision.edits).map(Some)
    }

    fn check_result_digest(
        &self,
        decision: &Decision,
        edited_files: Option<&[File]>,
    ) -> Result<(), Problem> {
        let Some(claimed) = &decision.result_digest else {
            return Ok(());
        };
        let result = edited_files.map_or_else(|| self.digest.clone(), digest);
        if *claimed == result {
            return Ok(());
        }
        let detail = format!("the edits give {result}, not {claimed}");
        Err(Problem::new(ProblemCode::WrongResultDigest, detail))
    }

    fn check_ticks(&self, decision: &Decision) -> Result<(), Problem> {
        for (index, item) in self.checklist.iter().enumerate() {
            if !decision.ticks(index, item) {
                let detail = format!("a pass needs this ticked: {item}");
                return Err(Problem::new(ProblemCode::ChecklistUnticked, detail));
            }
        }
        Ok(())
    }

    /// A maker must fill the file that their step names, or any work file if it names none.
    fn check_work_was_made(&self, files: &[File]) -> Result<(), Problem> {
        for (file, role) in files.iter().zip(file_roles(files)) {
            let is_theirs = match self.output {
                Some(name) => file.name == name,
                None => role == FileRole::Work,
            };
            if is_theirs && !file.bytes.is_empty() {
                return Ok(());
            }
        }
        let detail = "the work is still empty; write it, and send it as edits";
        Err(Problem::new(ProblemCode::NothingMade, detail))
    }

    /// An offer is no complaint, so a ruling on one gives a maker nothing to answer.
    fn check_something_goes_back(&self, decision: &Decision) -> Result<(), Problem> {
        let current = self.current.iter();
        let reviews = current.filter_map(|&index| self.reviews.get(index));
        let mut findings = reviews.flat_map(|review| &review.findings);
        let upholds_a_finding = findings.any(|finding| !decision.dismisses(finding));
        if upholds_a_finding || !decision.findings.is_empty() || decision.written_note().is_some() {
            return Ok(());
        }
        let detail = "sending back needs a finding that is not dismissed, or a note";
        Err(Problem::new(ProblemCode::NothingToSendBack, detail))
    }
}

fn check_own_findings(decision: &Decision) -> Result<(), Problem> {
    if decision.findings.len() > limits::FINDINGS {
        let detail = format!("a verdict may have up to {} findings", limits::FINDINGS);
        return Err(Problem::new(ProblemCode::TooLarge, detail));
    }
    let mut findings = decision.findings.iter();
    if findings.any(|finding| finding.says.trim().is_empty()) {
        let detail = "a finding's `says` is empty; say what is wrong";
        return Err(Problem::new(ProblemCode::EmptyFinding, detail));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// A packet of one file, `a.txt`, whose current review is `review`.
    fn packet(kind: TaskKind, text: &'static str, review: Value) -> Packet {
        let files = vec![File::new("a.txt", text)];
        let mut packet = Packet {
            digest: digest(&files),
            files,
            reviews: vec![serde_json::from_value(review).unwrap()],
            current: vec![0],
            verdicts: Verdict::ALL.into(),
            editable: true,
            ..Packet::default()
        };
        packet.task.kind = kind;
        packet
    }

    fn refusal(packet: &Packet, verdict: Verdict, mut fields: Value) -> Option<ProblemCode> {
        fields["id"] = json!("v1");
        fields["digest"] = json!(packet.digest);
        fields["verdict"] = json!(verdict);
        let decision = serde_json::from_value(fields).unwrap();
        packet.check(&decision).err().map(|problem| problem.code)
    }

    #[test]
    fn an_offer_is_nothing_to_send_back() {
        let offer = json!({"id": "o1", "lens": "l", "says": "why", "file": "a.txt", "text": "x"});
        let review = json!({"findings": [], "offers": [offer]});
        let packet = packet(TaskKind::Affirmative, "text", review);
        for fields in [json!({}), json!({"rulings": {"o1": "confirmed"}})] {
            let code = refusal(&packet, Verdict::Flagged, fields);
            assert_eq!(code, Some(ProblemCode::NothingToSendBack));
        }
        let with_note = json!({"note": "shorter"});
        assert_eq!(refusal(&packet, Verdict::Flagged, with_note), None);
    }

    #[test]
    fn a_finding_that_was_dismissed_earlier_goes_back_only_if_confirmed() {
        let review = json!({"findings": [{"id": "f1", "says": "x", "dismissed_earlier": true}]});
        let packet = packet(TaskKind::Adversarial, "text", review);
        let code = refusal(&packet, Verdict::Flagged, json!({"note": " "}));
        assert_eq!(code, Some(ProblemCode::NothingToSendBack));
        let confirmed = json!({"rulings": {"f1": "confirmed"}});
        assert_eq!(refusal(&packet, Verdict::Flagged, confirmed), None);
    }

    #[test]
    fn a_maker_must_fill_the_file_that_their_step_names() {
        let mut packet = packet(TaskKind::Make, "the brief", json!({"findings": []}));
        packet.files.push(File::new("draft.md", ""));
        assert_eq!(refusal(&packet, Verdict::Pass, json!({})), None);

        packet.output = Some("draft.md".into());
        let code = refusal(&packet, Verdict::Pass, json!({}));
        assert_eq!(code, Some(ProblemCode::NothingMade));
        let written = json!({"edits": [{"file": "draft.md", "start": 0, "end": 0, "text": "x"}]});
        assert_eq!(refusal(&packet, Verdict::Pass, written), None);
    }

    #[test]
    fn only_a_pass_needs_the_checklist_and_it_needs_no_signature_yet() {
        let mut packet = packet(TaskKind::Attest, "text", json!({"findings": []}));
        packet.task.checklist = vec!["One".into(), "Two".into()];
        let code = refusal(&packet, Verdict::Pass, json!({"checklist": ["One"]}));
        assert_eq!(code, Some(ProblemCode::ChecklistUnticked));
        let ticked = json!({"checklist": ["One", "#2"]});
        assert_eq!(refusal(&packet, Verdict::Pass, ticked), None);
        assert_eq!(refusal(&packet, Verdict::Rejected, json!({})), None);
    }
}
