//! Lenses, and the steps that models and programs make. Every model here is a server on this machine.

mod asking;
mod built_in;
mod complete;
mod complete_remains;
mod corpus;
mod damage;
mod eval;
mod hosts;
mod making;
pub mod mock;
mod placeholders;
mod plurals;
mod programs;
mod real;
mod reconciling;
mod steering;
mod tie_out;

use std::collections::BTreeMap;

use signoff::config::Settings;
use signoff::flow::{Action, Effect, Outcome, Service, Simulation};
use signoff::lens::{self, Allowance, Job, Lenses};
use signoff::packet::{Extra, File, Order, Review, Severity};

use crate::support::block_on;

fn file(name: &str, text: &str) -> File {
    File::new(name, text.to_owned())
}

fn made_from(source: &str, work: File) -> File {
    File {
        source: Some(source.into()),
        ..work
    }
}

fn reference(name: &str, text: &str) -> File {
    File {
        reference: true,
        ..file(name, text)
    }
}

/// What `--lens` gives; with no names, what `show` runs by itself.
fn review(names: &[&str], files: Vec<File>) -> Review {
    let mut intake = signoff::work::intake(
        Order {
            files,
            ..Order::default()
        },
        Severity::Medium,
        1,
    )
    .unwrap();
    let names: Vec<_> = names.iter().map(|name| name.to_string()).collect();
    lens::review_order(&mut intake, &names, &Settings::default()).unwrap();
    let review = intake.order.reviews.pop().unwrap();
    assert!(
        review
            .findings
            .iter()
            .all(|finding| finding.placed.is_some()),
        "{review:#?}"
    );
    review
}

/// Each finding as `severity «quote» says → suggest`.
fn brief(review: &Review) -> Vec<String> {
    let line = |finding: &signoff::packet::Finding| {
        let suggest = finding
            .suggest
            .as_ref()
            .map(|fix| format!(" → {fix}"))
            .unwrap_or_default();
        format!(
            "{} «{}» {}{suggest}",
            finding.severity.name(),
            finding.quote().unwrap_or_default(),
            finding.says
        )
    };
    review.findings.iter().map(line).collect()
}

/// A job at one step of a service, away from any server.
#[derive(Default)]
struct Bench {
    service: Service,
    files: Vec<File>,
    previous: Vec<File>,
    reviews: Vec<Review>,
    input: Extra,
    environment: BTreeMap<String, String>,
    budget: Allowance,
    sandbox: Option<Simulation>,
    round: u32,
}

impl Bench {
    fn new(service: &str, files: Vec<File>) -> Self {
        let service = Service::parse(&format!("name = 'test'\n{service}"))
            .unwrap_or_else(|faults| panic!("{faults:#?}"));
        let environment = BTreeMap::from([("PATH".into(), std::env::var("PATH").unwrap())]);
        Self {
            budget: Allowance::new(service.budget),
            service,
            files,
            environment,
            ..Self::default()
        }
    }

    /// A submitter's work, reviewed by the step `qa`. `tables` follow that step's own lines.
    fn reviewing(top: &str, tables: &str, files: Vec<File>) -> Self {
        let steps = "[[step]]\nname = 'work'\nby = 'submitter'\n[[step]]\nname = 'qa'\nreview = 'adversarial'";
        Self::new(&format!("{top}\n{steps}\n{tables}"), files)
    }

    fn perform(&self, step: &str, action: Action) -> Outcome {
        let Self {
            service,
            files,
            previous,
            reviews,
            input,
            budget,
            ..
        } = self;
        let job = Job {
            service,
            files,
            previous,
            reviews,
            input,
            budget,
            progress: &|_| {},
        };
        let effect = Effect {
            step: service.position(step).unwrap(),
            round: self.round,
            action,
            sandbox: self.sandbox,
        };
        block_on(
            Lenses::with_environment(&Settings::default(), self.environment.clone())
                .unwrap()
                .perform(job, &effect),
        )
    }

    fn review(&self) -> Review {
        match self.perform("qa", Action::Review) {
            Outcome::Reviewed { review, .. } => *review,
            other => panic!("{other:?}"),
        }
    }

    /// A redo, if the bench has reviews.
    fn make(&self, step: &str, made: &[&str]) -> Result<Vec<File>, String> {
        let (answer, made) = (
            (0..self.reviews.len()).collect(),
            made.iter().map(|name| name.to_string()).collect(),
        );
        match self.perform(step, Action::Make { answer, made }) {
            Outcome::Made { files } => Ok(files),
            Outcome::Failed { why, .. } => Err(why),
            other => panic!("{other:?}"),
        }
    }
}

fn text(file: &File) -> &str {
    str::from_utf8(&file.bytes).unwrap()
}

/// The lens could not tell, for a reason with these words, and so the work did not pass.
#[track_caller]
fn assert_doubt(review: &Review, lens: &str, words: &str) {
    assert_eq!(review.signals[lens], None, "{review:#?}");
    assert!(review.errors[lens].contains(words), "{review:#?}");
    assert_ne!(review.verdict, Some(signoff::packet::Verdict::Pass));
}
