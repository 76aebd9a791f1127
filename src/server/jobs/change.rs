//! Turning what the step machine decided into one commit: the job, its tasks, its next step and its events.
//!
//! A job may have several open tasks. A verdict or a hand-off closes its own task. The others stay open while the job
//! still waits at their step, and are closed when it moves on or ends.

use std::collections::BTreeSet;

use crate::flow::{self, Change, Filing, Input, NewTask, Next, Origin, Service, Stored};
use crate::packet::{File, JobState, Review, TaskId, TaskKind};
use crate::server::app::App;
use crate::server::compute::compute_elsewhere;
use crate::server::failure::Result;
use crate::server::records::access::Lane;
use crate::server::records::blobs::BlobHash;
use crate::server::records::commit::{AnsweredTask, Commit};
use crate::server::records::event::{LoggedEvent, TaskChange};
use crate::server::records::job::{Contents, KeptFile, KeptReview, StoredJob};
use crate::server::records::task::{OpenTask, rank};
use crate::server::units::{Moment, dollars};
use crate::server::{quality, webhook};

/// What set off a change, which decides the tasks that it closes.
pub enum Cause {
    Verdict(AnsweredTask),
    HandOff(AnsweredTask),
    /// An order, a next round, a step's outcome or a cancellation.
    Other,
}

/// Gives `input` to the step machine, for a cause other than a person's answer to a task.
pub async fn load_and_advance(
    app: &App,
    mut job: StoredJob,
    input: Input<'static>,
) -> Result<Commit> {
    let service = app.service_of(&job.body).await?;
    // Stopping a job reads none of it, so that works however large it is.
    if matches!(input, Input::Cancel { .. }) {
        return advance(job, &service, &Contents::default(), input, Cause::Other);
    }
    app.store.load_contents(&mut job).await?;
    // The input may be large however small the job is.
    compute_elsewhere(move || {
        let contents = job.contents()?;
        advance(job, &service, &contents, input, Cause::Other)
    })
    .await
}

/// Gives `input` to the step machine, and makes the commit for its answer.
pub fn advance(
    job: StoredJob,
    service: &Service,
    contents: &Contents,
    input: Input,
    cause: Cause,
) -> Result<Commit> {
    let review_hashes: Vec<String> = job
        .body
        .reviews
        .iter()
        .map(|review| review.hash.0.clone())
        .collect();
    let stored = Stored {
        job: &job.body.id,
        files: &contents.files,
        reviews: &contents.reviews,
        review_hashes: &review_hashes,
        input: &contents.input,
        spent_usd: dollars(job.spent),
        dice: fastrand::f64(),
    };
    let change = flow::advance(service, job.body.state.clone(), stored, input)?;
    apply(job, service, change, cause)
}

/// Makes the commit that carries out `change`.
pub fn apply(job: StoredJob, service: &Service, change: Change, cause: Cause) -> Result<Commit> {
    let tells_of_state = is_news(&job, change.state.job_state);
    // The machine asks for nothing new while the job still waits: its step has other people to hear from.
    let awaits_others =
        change.state.job_state == JobState::Waiting && matches!(change.next, Next::Rest);
    let blindness_before = job.body.blindness.clone();
    let mut commit = Commit::new(job);
    close_tasks(&mut commit, cause, awaits_others);

    let job = &mut commit.job;
    job.body.record = change.state.record(service);
    job.body.state = change.state;
    if change.new_round {
        job.body.previous = job.body.files.clone();
        job.body.blindness.first_looks.clear();
    }
    if let Some(files) = change.files {
        job.body.files = files
            .into_iter()
            .map(|file| KeptFile::keep(file, &mut job.blobs))
            .collect();
    }
    keep_attestation(job, change.attestation);
    let new_reviews = keep_reviews(job, &change.reviews)?;

    // Events record who is blind, so that is worked out before any more are made.
    let body = &mut job.body;
    if !awaits_others {
        body.blindness.update(
            service,
            body.state.job_state,
            &change.next,
            &body.parties.submitter,
        );
    }
    if body.blindness != blindness_before {
        commit.revised_tasks = body.queued_tasks();
    }
    for review in new_reviews {
        commit.events.push(LoggedEvent::new_review(body, review));
    }

    body.effect = None;
    match change.next {
        Next::Task(task) => open_task(&mut commit, service, *task),
        Next::Effect(effect) => body.effect = Some(effect),
        Next::Rest => {}
    }
    if tells_of_state {
        commit.events.push(LoggedEvent::new_state(&commit.job.body));
    }
    commit.deliveries = webhook::deliveries(service, &commit.job.body, &commit.events)?;
    Ok(commit)
}

/// Whether `job`, as it was read, gets an event for coming to `state`.
fn is_news(job: &StoredJob, state: JobState) -> bool {
    // A next round that comes straight back has been returned again.
    job.is_new() || job.body.state.job_state != state || state == JobState::Returned
}

fn close_tasks(commit: &mut Commit, cause: Cause, awaits_others: bool) {
    let keeps_others = match &cause {
        Cause::Verdict(_) => awaits_others,
        Cause::HandOff(_) => true,
        Cause::Other => false,
    };
    commit.answered = match cause {
        Cause::Verdict(answered) | Cause::HandOff(answered) => Some(answered),
        Cause::Other => None,
    };
    let answered = commit.answered.as_ref().map(|answered| &answered.task);
    let job = &mut commit.job.body;
    for task in std::mem::take(&mut job.tasks) {
        if keeps_others && Some(task.id()) != answered {
            job.tasks.push(task);
        } else {
            let closed = job.queued(&task);
            commit
                .events
                .push(LoggedEvent::task(TaskChange::Closed, closed.clone()));
            commit.closed_tasks.push(closed);
        }
    }
}

/// Adds a task to the job's open ones.
pub fn open_task(commit: &mut Commit, service: &Service, task: NewTask) {
    let job = &mut commit.job.body;
    // How long the job took to reach a blind task would tell whether it was redone.
    let opened = if task.is_blind() {
        job.created
    } else {
        Moment::now().timestamp()
    };
    let mut packet = task.into_packet(Filing {
        id: TaskId::random(),
        job: job.id.clone(),
        title: job.title.clone(),
        due: job.due,
        opened,
    });
    packet.task.rank = rank(&packet.task, job.created);

    let barred = if judges_the_work(packet.task.kind) && !service.self_review {
        job.parties.suppliers()
    } else {
        BTreeSet::new()
    };
    let lane = Lane {
        role: packet.task.role.clone(),
        barred,
    };
    let task = OpenTask { lane, packet };
    let queued = job.queued(&task);
    job.tasks.push(task);
    commit
        .events
        .push(LoggedEvent::task(TaskChange::Opened, queued.clone()));
    commit.opened_tasks.push(queued);
}

fn judges_the_work(kind: TaskKind) -> bool {
    match kind {
        TaskKind::Adversarial | TaskKind::Affirmative | TaskKind::Attest => true,
        TaskKind::Make | TaskKind::Checklist => false,
    }
}

/// Each file replaces any earlier one of its name.
fn keep_attestation(job: &mut StoredJob, files: Vec<File>) {
    for file in files {
        job.body
            .evidence
            .retain(|earlier| earlier.name != file.name);
        job.body.evidence.push(KeptFile::keep(file, &mut job.blobs));
    }
}

/// The job's state must already know of `reviews`. Gives their hashes.
fn keep_reviews(job: &mut StoredJob, reviews: &[Review]) -> Result<Vec<BlobHash>> {
    let body = &mut job.body;
    let mut hashes = Vec::new();
    for review in reviews {
        let index = body.reviews.len();
        // The lenses have said something new, so everyone is blind to it again.
        if body.state.origin(index) != Origin::Person {
            body.blindness.first_looks.clear();
        }
        let tallies = quality::count::of_review(body, index, review);
        body.tallies.extend(tallies);

        let json = serde_json::to_vec(review)?;
        let bytes = json.len();
        let hash = job.blobs.add(json);
        hashes.push(hash.clone());
        body.reviews.push(KeptReview { hash, bytes });
    }
    Ok(hashes)
}
