//! One job run by the step machine alone, with the test as its store, lenses and people.

use std::sync::LazyLock;

use serde_json::{Value, json};
use signoff::attest::Signer;
use signoff::flow::{
    self, Action, Change, Effect, Filing, Input, Next, Outcome, Service, State, Stored,
};
use signoff::packet::{
    Decision, Edit, Extra, File, HandOff, JobId, Me, NextRound, Packet, Problem, Review, Verdict,
    digest, sha256,
};
use signoff::work::{self, Work};

static SIGNER: LazyLock<Signer> =
    LazyLock::new(|| Signer::create(tempfile::tempdir().unwrap().path()).unwrap());

#[derive(Clone)]
pub struct Job {
    pub service: Service,
    pub state: State,
    pub files: Vec<File>,
    pub reviews: Vec<Review>,
    pub next: Next,
    pub spent_usd: f64,
    pub dice: f64,
    pub input: Extra,
}

fn job_id() -> JobId {
    "job_1".into()
}

/// A finding of `lens` on `quote` in a.txt.
pub fn finding(lens: &str, quote: &str) -> Value {
    json!({
        "lens": lens,
        "severity": "high",
        "says": format!("{quote} is wrong"),
        "at": {"file": "a.txt", "quote": quote},
    })
}

pub fn order(text: &str, findings: &[Value]) -> Value {
    let reviews = if findings.is_empty() {
        json!([])
    } else {
        json!([{"findings": findings}])
    };
    json!({"files": [{"name": "a.txt", "text": text}], "reviews": reviews})
}

impl Job {
    #[track_caller]
    pub fn start(steps: &[&str], order: Value) -> Self {
        Self::of(
            Service::parse(&super::service_text("name = 't'; price = 5", steps)).unwrap(),
            order,
        )
        .unwrap()
    }

    pub fn of(service: Service, order: Value) -> Result<Self, Problem> {
        let order: signoff::packet::Order = serde_json::from_value(order).unwrap();
        let input = order.input.clone();
        let change = flow::start(&service, &job_id(), order, false)?;
        let mut job = Self {
            service,
            state: State::default(),
            files: Vec::new(),
            reviews: Vec::new(),
            next: Next::Rest,
            spent_usd: 0.0,
            dice: 0.5,
            input,
        };
        job.commit(change);
        Ok(job)
    }

    /// By way of JSON, as in a store.
    fn commit(&mut self, change: Change) {
        self.state = serde_json::from_str(&serde_json::to_string(&change.state).unwrap()).unwrap();
        assert_eq!(self.state, change.state);
        self.files = change.files.unwrap_or_else(|| self.files.clone());
        assert_eq!(digest(&self.files), self.state.digest);
        for review in change.reviews {
            let kept = serde_json::to_string(&review).unwrap();
            let read: Review = serde_json::from_str(&kept).unwrap();
            assert_eq!(serde_json::to_string(&read).unwrap(), kept);
            self.reviews.push(read);
        }
        self.next = change.next;
    }

    fn hashes(&self) -> Vec<String> {
        self.reviews
            .iter()
            .map(|review| sha256(&serde_json::to_vec(review).unwrap()))
            .collect()
    }

    pub fn give(&mut self, input: Input) -> Result<(), Problem> {
        let stored = Stored {
            job: &job_id(),
            files: &self.files,
            reviews: &self.reviews,
            review_hashes: &self.hashes(),
            input: &self.input,
            spent_usd: self.spent_usd,
            dice: self.dice,
        };
        flow::advance(&self.service, self.state.clone(), stored, input)
            .map(|change| self.commit(change))
    }

    pub fn record(&self) -> String {
        self.state.record(&self.service)
    }

    /// The steps that have run, each with how it came out.
    pub fn path(&self) -> String {
        let brief = |entry: &str| {
            let words: Vec<_> = entry.split(" · ").collect();
            let marks = words
                .iter()
                .filter(|word| ["redo", "failed", "pass", "flagged", "rejected"].contains(word));
            words[..1]
                .iter()
                .chain(marks)
                .copied()
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.record()
            .split(" | ")
            .map(brief)
            .collect::<Vec<_>>()
            .join(", ")
    }

    #[track_caller]
    pub fn effect(&self) -> &Effect {
        let Next::Effect(effect) = &self.next else {
            panic!("no effect after {}: {:?}", self.record(), self.next)
        };
        effect
    }

    #[track_caller]
    pub fn packet(&self) -> Packet {
        let Next::Task(task) = &self.next else {
            panic!("no task after {}: {:?}", self.record(), self.next)
        };
        let filing = Filing {
            id: "task_1".into(),
            job: job_id(),
            title: "a title".into(),
            due: None,
            opened: jiff::Timestamp::UNIX_EPOCH,
        };
        let review_paths = self.state.review_paths().into_iter();
        Packet {
            files: self.files.clone(),
            reviews: self.reviews.clone(),
            review_hashes: review_paths.zip(self.hashes()).collect(),
            ..task.clone().into_packet(filing)
        }
    }

    #[track_caller]
    pub fn ends(&mut self, outcome: Outcome) {
        self.give(Input::Outcome(outcome)).unwrap();
    }

    #[track_caller]
    pub fn makes(&mut self, text: &str) {
        assert!(
            matches!(
                self.effect().action,
                Action::Make { .. } | Action::Merge { .. }
            ),
            "{:?}",
            self.next
        );
        self.ends(Outcome::Made {
            files: vec![File::new("a.txt", text.to_owned())],
        });
    }

    #[track_caller]
    pub fn fails(&mut self, out_of_budget: bool) {
        self.ends(Outcome::Failed {
            why: "it broke".into(),
            out_of_budget,
        });
    }

    #[track_caller]
    pub fn reviewed(&mut self, review: Value, files: Vec<File>) {
        let mut review: Review = serde_json::from_value(review).unwrap();
        let bar = self.service.steps[self.effect().step].bar();
        work::settle(&mut review, &Work::read(&self.files), bar, &mut 1);
        self.ends(Outcome::Reviewed {
            review: Box::new(review),
            files,
        });
    }

    #[track_caller]
    pub fn finds(&mut self, findings: &[Value]) {
        assert_eq!(self.effect().action, Action::Review);
        let checked = |file: &File| json!({"file": file.name, "with": []});
        let checked: Vec<_> = self.files.iter().map(checked).collect();
        let review = json!({"lenses": ["l"], "findings": findings, "checked": {"l": checked}});
        self.reviewed(review, Vec::new());
    }

    pub fn resubmits(&mut self, order: Value) -> Result<(), Problem> {
        let signoff::packet::Order { files, reviews, .. } = serde_json::from_value(order).unwrap();
        self.give(Input::Work(NextRound {
            id: "r".into(),
            digest: self.state.digest.clone(),
            files,
            reviews,
        }))
    }

    pub fn hands_off(&mut self, role: &str) -> Result<(), Problem> {
        self.give(Input::HandOff {
            by: "pat",
            hand_off: &HandOff {
                role: role.into(),
                note: "yours".into(),
            },
        })
    }

    /// `more` are further fields of the verdict.
    pub fn decision(&self, verdict: Verdict, mut more: Value) -> Decision {
        let base = json!({"id": "v", "digest": self.state.digest, "verdict": verdict});
        for (field, value) in base.as_object().unwrap() {
            more.as_object_mut()
                .unwrap()
                .entry(field)
                .or_insert(value.clone());
        }
        serde_json::from_value(more).unwrap()
    }

    pub fn posts(&mut self, decision: &Decision) -> Result<(), Problem> {
        let by = Me {
            name: "pat".into(),
            key: Some(SIGNER.public()),
            ..Me::default()
        };
        self.give(Input::Verdict { by: &by, decision })
    }

    #[track_caller]
    pub fn decides(&mut self, verdict: Verdict, more: Value) {
        self.posts(&self.decision(verdict, more)).unwrap();
    }

    /// The code with which the verdict is refused.
    #[track_caller]
    pub fn refuses(&mut self, verdict: Verdict, more: Value) -> String {
        self.posts(&self.decision(verdict, more))
            .unwrap_err()
            .code
            .into()
    }

    /// The fields of a verdict that ticks everything, and signs if that is asked for.
    pub fn signature(&self) -> Value {
        let packet = self.packet();
        let sign = |_| {
            SIGNER
                .attest(&packet, "pat", &[], jiff::Timestamp::UNIX_EPOCH)
                .unwrap()
        };
        json!({"checklist": packet.task.checklist, "attestation": packet.attest.as_ref().map(sign)})
    }

    /// The edits that put `text` at the start of the last file.
    pub fn prepending(&self, text: &str) -> Value {
        let file = self.files.last().unwrap().name.clone();
        json!([Edit {
            file,
            start: 0,
            end: 0,
            bytes: text.to_owned().into()
        }])
    }
}
