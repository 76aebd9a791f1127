//! What makes a verdict about what was on the screen.
//!
//! A sheet records the [`Subject`] that it draws. Confirming the sheet turns that into a
//! [`Confirmation`], which is the only way to a [`Posting`], a [`SigningRequest`] or a first look.
//! Each of these is refused for a packet with any other subject.

use std::sync::Arc;

use super::Reading;
use crate::packet::{
    Attestation, Decision, Digest, FirstLook, Packet, Problem, Task, TaskKind, Verdict, VerdictId,
};

/// What a person is asked: about which bytes, and what their answer will mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    digest: Digest,
    kind: TaskKind,
    /// The sentence that a pass attests.
    sentence: Option<String>,
    checklist: Vec<String>,
    is_blind: bool,
}

impl Subject {
    pub fn of(packet: &Packet) -> Self {
        Self {
            digest: packet.digest.clone(),
            kind: packet.task.kind,
            sentence: packet.attest.clone(),
            checklist: packet.task.checklist.clone(),
            is_blind: packet.task.blind,
        }
    }
}

/// Why a verdict was not taken.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("The packet is no longer the one that you confirmed. Look again, then decide")]
    Changed,
    #[error("A pass at this step is a signature, and nothing else takes one")]
    WrongSignature,
    /// The service would refuse it for this reason.
    #[error(transparent)]
    Invalid(Problem),
    /// The person's fixes cannot be written into their files.
    #[error("{0}")]
    Unwritable(String),
}

/// What must be done with a confirmed verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    FirstLook,
    Sign,
    Post,
}

/// A verdict that a person confirmed, with its subject as it was drawn.
#[derive(Clone, Debug)]
pub struct Confirmation {
    subject: Subject,
    decision: Decision,
}

impl Confirmation {
    /// `drawn` is the subject that the sheet last showed.
    pub fn new(drawn: Subject, reading: &Reading, verdict: Verdict) -> Result<Self, Refusal> {
        let decision = reading.decision(verdict).map_err(Refusal::Unwritable)?;
        let confirmation = Self {
            subject: drawn,
            decision,
        };
        confirmation.check_valid(reading.packet())?;
        Ok(confirmation)
    }

    pub fn id(&self) -> &VerdictId {
        &self.decision.id
    }

    pub fn route(&self) -> Route {
        let signs = self.subject.kind == TaskKind::Attest && self.decision.verdict == Verdict::Pass;
        if self.subject.is_blind {
            Route::FirstLook
        } else if signs {
            Route::Sign
        } else {
            Route::Post
        }
    }

    /// Whether confirming `reading` now would send the very same verdict. The service's packet can
    /// bring a draft from an earlier run, whose fixes the person has not seen in this one.
    pub fn still_describes(&self, reading: &Reading) -> bool {
        let Ok(mut decision) = reading.decision(self.decision.verdict) else {
            return false;
        };
        decision.id = self.decision.id.clone();
        decision == self.decision && self.check_valid(reading.packet()).is_ok()
    }

    pub fn first_look(&self, packet: &Packet) -> Result<FirstLook, Refusal> {
        self.check_subject(packet)?;
        Ok(FirstLook {
            digest: self.subject.digest.clone(),
            verdict: self.decision.verdict,
            findings: self.decision.findings.clone(),
        })
    }

    pub fn signing_request(&self, reading: &Reading) -> Result<SigningRequest, Refusal> {
        self.check_subject(reading.packet())?;
        if self.route() != Route::Sign {
            return Err(Refusal::WrongSignature);
        }
        Ok(SigningRequest {
            verdict: self.id().clone(),
            packet: reading.loaded().packet.clone(),
            not_shown: reading.work().not_shown(),
        })
    }

    pub fn posting(
        &self,
        packet: &Packet,
        attestation: Option<Attestation>,
    ) -> Result<Posting, Refusal> {
        self.check_subject(packet)?;
        let route = match attestation {
            Some(_) => Route::Sign,
            None => Route::Post,
        };
        if route != self.route() {
            return Err(Refusal::WrongSignature);
        }
        Ok(Posting {
            task: packet.task.clone(),
            decision: Decision {
                attestation,
                ..self.decision.clone()
            },
        })
    }

    fn check_subject(&self, packet: &Packet) -> Result<(), Refusal> {
        if self.subject == Subject::of(packet) {
            Ok(())
        } else {
            Err(Refusal::Changed)
        }
    }

    fn check_valid(&self, packet: &Packet) -> Result<(), Refusal> {
        self.check_subject(packet)?;
        // A first look decides nothing, so the rules for a decision do not bind it.
        if self.subject.is_blind {
            return Ok(());
        }
        packet.check(&self.decision).map_err(Refusal::Invalid)
    }
}

/// A confirmed verdict that is ready for the outbox.
#[derive(Debug)]
pub struct Posting {
    task: Task,
    decision: Decision,
}

impl Posting {
    pub fn task(&self) -> &Task {
        &self.task
    }

    pub fn decision(&self) -> &Decision {
        &self.decision
    }
}

/// The packet whose sentence a person confirmed that they would sign.
#[derive(Debug)]
pub struct SigningRequest {
    verdict: VerdictId,
    packet: Arc<Packet>,
    not_shown: Vec<String>,
}

impl SigningRequest {
    /// The verdict that waits for this signature.
    pub fn verdict(&self) -> &VerdictId {
        &self.verdict
    }

    pub fn packet(&self) -> &Packet {
        &self.packet
    }

    /// The parts of the work that the screen could not show. The statement names them.
    pub fn not_shown(&self) -> &[String] {
        &self.not_shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::{File, ProblemCode, digest};
    use crate::reading::Loaded;
    use crate::work::Work;

    fn review_of(text: &'static str) -> Packet {
        let files = vec![File::new("a.txt", text)];
        Packet {
            digest: digest(&files),
            files,
            verdicts: vec![Verdict::Pass, Verdict::Flagged],
            ..Packet::default()
        }
    }

    fn attesting(sentence: &str) -> Packet {
        let mut packet = review_of("400\n");
        packet.task.kind = TaskKind::Attest;
        packet.attest = Some(sentence.into());
        packet
    }

    fn reading(packet: &Packet) -> Reading {
        let work = Arc::new(Work::read(&packet.files));
        let loaded = Loaded::new(Arc::new(packet.clone()), packet.files.clone(), work);
        Reading::new(Arc::new(loaded), Arc::default())
    }

    fn confirm(packet: &Packet, verdict: Verdict) -> Result<Confirmation, Refusal> {
        Confirmation::new(Subject::of(packet), &reading(packet), verdict)
    }

    #[test]
    fn a_pass_is_posted_only_on_the_bytes_that_were_drawn() {
        let drawn = review_of("400\n");
        let pass = confirm(&drawn, Verdict::Pass).unwrap();
        let posting = pass.posting(&drawn, None).unwrap();
        assert_eq!(posting.decision().digest, drawn.digest);
        let refusal = pass.posting(&review_of("900\n"), None).unwrap_err();
        assert_eq!(refusal, Refusal::Changed);
    }

    #[test]
    fn a_pass_of_a_review_never_becomes_a_signature() {
        let pass = confirm(&review_of("400\n"), Verdict::Pass).unwrap();
        let request = pass.signing_request(&reading(&attesting("It is true.")));
        assert_eq!(request.unwrap_err(), Refusal::Changed);
    }

    #[test]
    fn only_the_sentence_that_was_drawn_is_signed() {
        let drawn = attesting("It is true.");
        let pass = confirm(&drawn, Verdict::Pass).unwrap();
        assert!(pass.signing_request(&reading(&drawn)).is_ok());
        let other = pass.signing_request(&reading(&attesting("It is false.")));
        assert_eq!(other.unwrap_err(), Refusal::Changed);
        let unsigned = pass.posting(&drawn, None);
        assert_eq!(unsigned.unwrap_err(), Refusal::WrongSignature);
    }

    #[test]
    fn what_the_service_would_refuse_cannot_be_confirmed() {
        let refusal = confirm(&review_of("400\n"), Verdict::Flagged).unwrap_err();
        let Refusal::Invalid(problem) = refusal else {
            panic!("{refusal:?}");
        };
        assert_eq!(problem.code, ProblemCode::NothingToSendBack);
    }
}
