//! What holds for every service that `check` accepts, whatever its lenses, makers and people do.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use serde_json::{Value, json};
use signoff::flow::{Action, Next, Outcome, Service};
use signoff::packet::{File, JobState, TaskKind, Verdict};

use super::job::{Job, finding, order};
use super::service_text;

/// A kind of step, with who does it.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    AiMakes,
    SubmitterMakes,
    PersonMakes,
    LensesAttack,
    LensesOffer,
    PersonAttacks,
    PersonRulesOnOffers,
    Checklist,
    Signature,
}

impl Kind {
    const MAKERS: [Self; 3] = [Self::AiMakes, Self::SubmitterMakes, Self::PersonMakes];

    /// Those that are listed twice are twice as likely.
    const WEIGHTED: [Self; 12] = [
        Self::AiMakes,
        Self::SubmitterMakes,
        Self::PersonMakes,
        Self::LensesAttack,
        Self::LensesAttack,
        Self::LensesOffer,
        Self::PersonAttacks,
        Self::PersonAttacks,
        Self::PersonRulesOnOffers,
        Self::Checklist,
        Self::Signature,
        Self::Signature,
    ];

    fn keys(self) -> &'static str {
        match self {
            Self::AiMakes => "by = 'ai'",
            Self::SubmitterMakes => "by = 'submitter'",
            Self::PersonMakes => "by = 'person'; prompt = 'Write.'",
            Self::LensesAttack => "review = 'adversarial'; lenses = ['first', 'second']",
            Self::LensesOffer => "review = 'affirmative'; lenses = ['first', 'second']",
            Self::PersonAttacks => "review = 'adversarial'; by = 'person'; hand_off = ['other']",
            Self::PersonRulesOnOffers => "review = 'affirmative'; by = 'person'",
            Self::Checklist => "by = 'person'; checklist = ['Item']",
            Self::Signature => "by = 'person'; attest = 'Fit.'",
        }
    }

    fn makes_work(self) -> bool {
        Self::MAKERS.contains(&self)
    }
}

pub fn one_in(rng: &mut Rng, count: u8) -> bool {
    rng.u8(0..count) == 0
}

/// The text of a service that starts with `head`. It may not pass `check`.
pub fn random_service(rng: &mut Rng, head: &str) -> String {
    let count = rng.usize(2..8);
    let mut kinds = vec![Kind::MAKERS[usize::from(rng.u8(0..3))]];
    kinds.extend((1..count).map(|_| Kind::WEIGHTED[usize::from(rng.u8(0..12))]));
    let mut steps = Vec::new();
    let mut stand_ins = HashSet::new();
    for (index, &kind) in kinds.iter().enumerate() {
        let mut keys = vec![kind.keys().to_owned()];
        if !kind.makes_work() && rng.bool() {
            keys.push(format!("rounds = {}", rng.u8(0..4)));
        }
        if !kind.makes_work() && one_in(rng, 3) {
            let makers: Vec<_> = (0..index).filter(|&at| kinds[at].makes_work()).collect();
            keys.push(format!("of = 's{}'", rng.choice(makers).unwrap()));
        }
        let is_persons_review =
            |&at: &usize| matches!(kinds[at], Kind::PersonAttacks | Kind::PersonRulesOnOffers);
        let people: Vec<_> = (index + 1..count).filter(is_persons_review).collect();
        let stand_in = match rng.choice(people) {
            Some(person) if !one_in(rng, 4) => Some(person),
            _ => None,
        };
        if matches!(kind, Kind::LensesAttack | Kind::LensesOffer) {
            if let Some(person) = stand_in {
                stand_ins.insert(person);
                keys.push(format!("exhausted = 's{person}'"));
                if kind == Kind::LensesAttack && rng.bool() {
                    keys.push("audit = 0.3".into());
                }
            } else if one_in(rng, 4) {
                keys.push("exhausted = 'deliver'".into());
            }
        }
        if stand_ins.contains(&index) && rng.bool() {
            keys.push("when = 'exhausted'".into());
        }
        steps.push(format!("s{index} {}", keys.join("; ")));
    }
    service_text(head, &steps.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Few texts, so that the same bytes come round again.
fn text(rng: &mut Rng) -> String {
    format!("bad {}", rng.u8(0..4))
}

fn some_findings(rng: &mut Rng) -> Vec<Value> {
    (0..rng.u8(0..2)).map(|_| finding("l", "bad")).collect()
}

fn carry_out(job: &mut Job, rng: &mut Rng) {
    let offer = |merged: Option<bool>| {
        json!({
            "id": "", "lens": "l", "says": "", "file": "a.txt", "text": "x", "merged": merged,
        })
    };
    match job.effect().action {
        _ if one_in(rng, 12) => job.fails(rng.bool()),
        Action::Make { .. } | Action::Merge { .. } => job.makes(&text(rng)),
        Action::Review if one_in(rng, 10) => {
            job.reviewed(json!({"findings": [], "signals": {"l": null}}), Vec::new())
        }
        Action::Review => job.finds(&some_findings(rng)),
        Action::Affirm => job.reviewed(
            json!({"findings": [], "offers": [offer(Some(true))]}),
            vec![File::new("a.txt", text(rng))],
        ),
        Action::Offer => job.reviewed(json!({"findings": [], "offers": [offer(None)]}), Vec::new()),
        Action::Compare => job.ends(Outcome::Compared {
            stalled: Some(rng.f64()),
        }),
    }
}

/// Any verdict that the packet offers, all of which must be accepted.
fn decide(job: &mut Job, rng: &mut Rng) {
    let packet = job.packet();
    if !packet.hand_off.is_empty() && one_in(rng, 8) {
        return job.hands_off(&packet.hand_off[0]).unwrap();
    }
    let wish = match rng.u8(0..30) {
        0 => Verdict::Rejected,
        1..=12 => Verdict::Flagged,
        _ => Verdict::Pass,
    };
    let verdict = if packet.verdicts.contains(&wish) {
        wish
    } else {
        packet.verdicts[0]
    };
    let mut more = if verdict == Verdict::Pass {
        job.signature()
    } else {
        json!({"note": "no"})
    };
    let findings = packet.current_reviews().flat_map(|review| &review.findings);
    let offers = packet.current_reviews().flat_map(|review| &review.offers);
    let finding_ids = findings.map(|finding| &finding.id);
    for id in finding_ids.chain(offers.map(|offer| &offer.id)) {
        let ruling = if rng.bool() { "confirmed" } else { "dismissed" };
        more["rulings"][id.as_str()] = ruling.into();
    }
    if packet.task.kind == TaskKind::Make || (packet.editable && rng.bool()) {
        more["edits"] = job.prepending("edited ");
    }
    job.decides(verdict, more);
}

/// Judged from the reviews alone, with none of the machine's own bookkeeping.
fn was_passed(job: &Job) -> bool {
    let is_adversarial = |name| {
        job.service
            .position(name)
            .is_some_and(|at| job.service.steps[at].kind() == TaskKind::Adversarial)
    };
    let last = job
        .reviews
        .iter()
        .rfind(|review| is_adversarial(&review.step));
    last.is_some_and(|review| {
        review.verdict == Some(Verdict::Pass)
            && review.result_digest.as_ref().or(review.digest.as_ref()) == Some(&job.state.digest)
    })
}

/// Plays a job to its end, and calls `at_task` each time that a person is asked.
pub fn play(service: Service, rng: &mut Rng, mut at_task: impl FnMut(&Job)) -> Job {
    let mut job = Job::of(service, order("bad 0", &some_findings(rng))).unwrap();
    let mut unattended = 0;
    for _ in 0..400 {
        job.dice = rng.f64();
        unattended = if matches!(job.next, Next::Effect(_)) {
            unattended + 1
        } else {
            0
        };
        assert!(unattended < 150, "it runs on by itself: {}", story(&job));
        match (&job.next, job.state.job_state) {
            (Next::Effect(_), JobState::Working) => carry_out(&mut job, rng),
            (Next::Task(_), JobState::Waiting) => {
                at_task(&job);
                decide(&mut job, rng);
            }
            (Next::Rest, JobState::Returned) => job
                .resubmits(order(&text(rng), &some_findings(rng)))
                .unwrap(),
            (Next::Rest, JobState::Done | JobState::Stopped) => break,
            other => panic!("{other:?}: {}", story(&job)),
        }
    }
    job
}

fn play_watching_signers(service: Service, rng: &mut Rng, mut at_signing: impl FnMut(&Job)) -> Job {
    play(service, rng, |job| {
        if job.packet().task.kind == TaskKind::Attest {
            at_signing(job);
        }
    })
}

pub fn story(job: &Job) -> String {
    format!("{}\n{}", job.service.text, job.path())
}

/// The machine's own guard, behind `check`.
fn was_stopped_before_signing(job: &Job) -> bool {
    job.state
        .why
        .as_ref()
        .is_some_and(|why| why.contains("no review has passed"))
}

#[test]
fn every_job_ends_or_waits_and_nobody_signs_what_no_review_passed() {
    let mut seen = BTreeMap::<_, usize>::new();
    let mut count = |what: &'static str| *seen.entry(what).or_default() += 1;
    for rng in &mut (0..3_000).map(Rng::with_seed).collect::<Vec<_>>() {
        let Ok(service) = Service::parse(&random_service(rng, "name = 't'; price = 5")) else {
            continue;
        };
        let job = play_watching_signers(service, rng, |job| {
            assert!(was_passed(job), "{}", story(job));
            count(if job.path().contains("redo") {
                "signing after a redo"
            } else {
                "signing"
            });
        });
        let done = job.state.job_state == JobState::Done;
        count(job.state.job_state.name());
        assert_eq!(
            job.state.charged_usd,
            if done { 5.0 } else { 0.0 },
            "{}",
            story(&job)
        );
        assert!(
            !was_stopped_before_signing(&job),
            "`check` let this through: {}",
            story(&job)
        );
        let paths = job.state.review_paths();
        assert_eq!(
            paths.iter().collect::<HashSet<_>>().len(),
            job.reviews.len(),
            "{}",
            story(&job)
        );
        if done && job.state.why.is_none() {
            let path = job.path();
            let ran = |name: &String| {
                path.split(", ")
                    .any(|entry| entry.split(' ').next() == Some(name))
            };
            let all_ran = job
                .service
                .steps
                .iter()
                .all(|step| step.when.is_some() || ran(&step.name));
            assert!(all_ran, "a step was jumped: {}", story(&job));
        }
    }
    for what in ["done", "stopped", "signing", "signing after a redo"] {
        assert!(seen.get(what) > Some(&50), "too few of {what}: {seen:?}");
    }
}

#[test]
fn a_service_that_got_round_check_still_cannot_have_unreviewed_work_signed() {
    let mut stopped = 0;
    for rng in &mut (0..600).map(Rng::with_seed).collect::<Vec<_>>() {
        let text = random_service(rng, "name = 't'");
        if Service::parse(&text).is_err_and(|faults| faults[0].code == "review_after_attest") {
            let job = play_watching_signers(toml::from_str(&text).unwrap(), rng, |job| {
                assert!(was_passed(job), "{text}\n{}", job.path())
            });
            stopped += usize::from(was_stopped_before_signing(&job));
        }
    }
    assert!(stopped > 50, "{stopped}");
}
