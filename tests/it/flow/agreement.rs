//! `Packet::check`, on the packet that a person gets, refuses exactly what the step machine does.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;
use signoff::flow::Service;
use signoff::packet::{
    Decision, Edit, Finding, FindingId, Packet, ProblemCode, Ruling, TaskKind, Verdict,
    apply_edits, digest,
};

use super::job::Job;
use super::properties::{one_in, play, random_service, story};

/// The ids of the findings and offers of every round, and now and then one that the job lacks.
fn some_ids(packet: &Packet, rng: &mut Rng) -> Vec<FindingId> {
    let mut ids = Vec::new();
    for review in &packet.reviews {
        ids.extend(review.findings.iter().map(|finding| finding.id.clone()));
        ids.extend(review.offers.iter().map(|offer| offer.id.clone()));
    }
    ids.retain(|_| rng.bool());
    if one_in(rng, 16) {
        ids.push("f999".into());
    }
    ids
}

/// It may add to a file, empty it, reach past its end, or name none.
fn some_edit(packet: &Packet, rng: &mut Rng) -> Edit {
    let file = rng.choice(&packet.files).unwrap();
    let length = file.bytes.len();
    let name = if one_in(rng, 12) { "gone" } else { &file.name };
    Edit {
        file: name.into(),
        start: 0,
        end: rng.choice([0, 0, length, length, length + 1]).unwrap(),
        bytes: rng.choice(["", "new"]).unwrap().into(),
    }
}

fn some_decision(packet: &Packet, rng: &mut Rng) -> Decision {
    let mut decision = Decision::new(&packet.digest, rng.choice(Verdict::ALL).unwrap());
    if one_in(rng, 30) {
        decision.id = "".into();
    }
    if one_in(rng, 20) {
        decision.digest = "sha256:0".into();
    }
    for id in some_ids(packet, rng) {
        let ruling = rng.choice([Ruling::Confirmed, Ruling::Dismissed]).unwrap();
        decision.rulings.insert(id, ruling);
    }
    if one_in(rng, 5) {
        let moves = some_ids(packet, rng).into_iter();
        decision.moved = moves.map(|id| (id, Default::default())).collect();
    }
    if one_in(rng, 4) {
        decision.findings.push(Finding {
            says: rng.choice(["mine", "mine", " "]).unwrap().into(),
            ..Finding::default()
        });
    }
    while one_in(rng, 3) {
        decision.edits.push(some_edit(packet, rng));
    }
    if one_in(rng, 4) {
        let edited = apply_edits(&packet.files, &decision.edits).unwrap_or_default();
        let claims = [digest(&edited), packet.digest.clone()];
        decision.result_digest = rng.choice(claims);
    }
    if rng.bool() {
        decision.checklist = packet.task.checklist.clone();
    }
    let note = rng.choice([None, None, Some(" "), Some("no")]).unwrap();
    decision.note = note.map(Into::into);
    decision
}

/// Half of the services have their people make a file that the step names.
fn some_service(rng: &mut Rng) -> Option<Service> {
    let mut text = random_service(rng, "name = 't'");
    if rng.bool() {
        text = text.replace("prompt = ", "output = 'made.md'\nprompt = ");
    }
    Service::parse(&text).ok()
}

#[test]
fn a_packet_and_the_machine_agree_on_every_decision() {
    let mut seen = BTreeSet::new();
    for seed in 0..250 {
        let mut rng = Rng::with_seed(seed);
        let mut decisions = rng.fork();
        let Some(service) = some_service(&mut rng) else {
            continue;
        };
        play(service, &mut rng, |job: &Job| {
            let packet: Packet = serde_json::from_value(json!(job.packet())).unwrap();
            let signature = job.signature()["attestation"].clone();
            for _ in 0..8 {
                let mut decision = some_decision(&packet, &mut decisions);
                let by_packet = packet.check(&decision).err().map(|problem| problem.code);
                decision.attestation = serde_json::from_value(signature.clone()).unwrap();
                let refusal = job.clone().posts(&decision).err();
                let by_machine = refusal.map(|problem| problem.code);
                assert_eq!(by_packet, by_machine, "{decision:?}\n{}", story(job));
                seen.insert((format!("{:?}", packet.task.kind), by_packet));
            }
        });
    }

    let was_seen = |kind: TaskKind, code| seen.contains(&(format!("{kind:?}"), code));
    for (kind, its_own_refusal) in [
        (TaskKind::Adversarial, ProblemCode::NothingToSendBack),
        (TaskKind::Affirmative, ProblemCode::NothingToSendBack),
        (TaskKind::Make, ProblemCode::NothingMade),
        (TaskKind::Checklist, ProblemCode::ChecklistUnticked),
        (TaskKind::Attest, ProblemCode::NotEditable),
    ] {
        assert!(was_seen(kind, None), "{kind:?} took no decision");
        assert!(was_seen(kind, Some(its_own_refusal)), "{kind:?}");
    }
    for code in [
        ProblemCode::BadVerdict,
        ProblemCode::StaleDigest,
        ProblemCode::VerdictNotAllowed,
        ProblemCode::EmptyFinding,
        ProblemCode::UnknownFinding,
        ProblemCode::BadEdit,
        ProblemCode::WrongResultDigest,
    ] {
        assert!(
            was_seen(TaskKind::Adversarial, Some(code.clone())),
            "{code:?}"
        );
    }
}
