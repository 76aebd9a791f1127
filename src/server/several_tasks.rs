//! Tests of a job with two open tasks, against a real store.
//!
//! No service file opens two tasks at once, so these tests open the second themselves, and cannot go through HTTP.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::app::App;
use super::failure::{Failure, Result};
use super::jobs::change::{self, Cause};
use super::jobs::order::{self, Submitted};
use super::jobs::view::{self, Rendered};
use super::jobs::{read, save, steer};
use super::options::Options;
use super::records::access::person;
use super::records::commit::{AnsweredTask, Commit};
use super::store::scratch::ScratchDatabase;
use super::tasks::{self, decide, history, queue};
use crate::config::Settings;
use crate::flow::{self, Change, Next, Service};
use crate::packet::{
    Decision, FirstLook, HandOff, Job, JobState, Me, Order, Packet, ProblemCode, Reopened, TaskId,
    Verdict,
};

const SERVICE: &str = r#"
name = "pair"
step = [
    { name = "work", by = "submitter" },
    { name = "read", review = "adversarial", by = "reviewer", hand_off = ["counsel"], blind = BLIND },
    { name = "confirm", review = "adversarial", by = "lead" },
]
"#;

fn sam() -> Me {
    person("sam", &["submitter"])
}

fn rita() -> Me {
    person("rita", &["reviewer"])
}

fn rob() -> Me {
    person("rob", &["reviewer"])
}

fn olga() -> Me {
    person("olga", &["owner"])
}

fn an_order(text: &str) -> Order {
    let finding = json!({"lens": "tone", "severity": "high", "says": "rude"});
    let order = json!({
        "service": "pair", "key": "k", "replace": true,
        "files": [{"name": "a.txt", "text": text}], "reviews": [{"findings": [finding]}],
    });
    serde_json::from_value(order).unwrap()
}

#[track_caller]
fn parsed<T: DeserializeOwned>(answer: Result<Rendered>) -> T {
    serde_json::from_str(answer.unwrap().get()).unwrap()
}

#[track_caller]
fn refusal<T>(answer: Result<T>) -> ProblemCode {
    match answer {
        Err(Failure::Refused(problem)) => problem.code,
        Err(failure) => panic!("it failed: {failure}"),
        Ok(_) => panic!("it was not refused"),
    }
}

/// A store with one job, which waits at `read` with two open tasks.
struct Pair {
    app: App,
    service: Arc<Service>,
    job: Job,
    first: TaskId,
    second: TaskId,
    /// The last event from before the test began.
    start: i64,
    database: Option<ScratchDatabase>,
    _home: TempDir,
}

impl Pair {
    async fn new(service_file: &str) -> Self {
        let home = TempDir::new().unwrap();
        let services = home.path().join("services");
        std::fs::create_dir(&services).unwrap();
        std::fs::write(services.join("pair.toml"), service_file).unwrap();
        let settings = Settings {
            config_dir: home.path().into(),
            data_dir: home.path().into(),
            ..Settings::default()
        };
        let database = ScratchDatabase::create().await;
        let options = Options {
            database: database.as_ref().map(ScratchDatabase::url),
            ..Options::shared(&settings)
        };
        let app = App::open(&options, None).await.unwrap();
        let service = app.services.get("pair").unwrap().clone();

        let job = submit(&app, "one").await;
        let Next::Task(task) = flow::start(&service, &job.id, an_order("one"), false)
            .unwrap()
            .next
        else {
            panic!("the service starts with a task");
        };
        let mut commit = Commit::new(app.store.job(&job.id).await.unwrap());
        change::open_task(&mut commit, &service, *task);
        let job: Job = parsed(save::save_and_show(&app, &sam(), commit).await);
        Self {
            first: job.tasks[0].clone(),
            second: job.tasks[1].clone(),
            start: app.store.latest_event().await.unwrap(),
            app,
            service,
            job,
            database,
            _home: home,
        }
    }

    async fn sighted() -> Self {
        Self::new(&SERVICE.replace("BLIND", "false")).await
    }

    async fn blind() -> Self {
        Self::new(&SERVICE.replace("BLIND", "true")).await
    }

    async fn close(self) {
        self.app.store.close().await;
        if let Some(database) = self.database {
            database.remove().await;
        }
    }

    async fn job_for(&self, me: &Me) -> Job {
        let job = read::find(&self.app, me, &self.job.id).await.unwrap();
        parsed(view::show(&self.app.store, job, me).await)
    }

    /// The ids in `me`'s queue, sorted. It also checks the lanes' count against them.
    async fn queue_of(&self, me: &Me) -> Vec<TaskId> {
        let page = queue::list(&self.app, me, None, 100).await.unwrap();
        assert_eq!(page.total, page.tasks.len());
        sorted(page.tasks.into_iter().map(|task| task.id).collect())
    }

    /// The tasks of the events called `name` that `me` has been sent since the test began.
    async fn events(&self, me: &Me, name: &str) -> Vec<TaskId> {
        let logged = self.app.store.events_after(self.start, 100).await;
        let logged = logged.unwrap().expect("the start is an event");
        let shown = logged
            .into_iter()
            .filter_map(|logged| logged.event.shown_to(me));
        let named = shown.filter(|shown| shown.event.name == name);
        named.map(|shown| shown.event.task.unwrap().id).collect()
    }

    async fn pass(&self, me: &Me, task: &TaskId) -> Result<Rendered> {
        let decision = Decision::new(&self.job.digest, Verdict::Pass);
        decide::verdict(&self.app, me, task, decision, 0).await
    }

    /// The commit for a verdict after which the step machine waits for the step's other people.
    async fn verdict_that_waits(&self, me: &Me, task: &TaskId) -> Commit {
        let job = self.app.store.job(&self.job.id).await.unwrap();
        let change = Change {
            state: job.body.state.clone(),
            files: None,
            new_round: false,
            reviews: Vec::new(),
            attestation: Vec::new(),
            next: Next::Rest,
        };
        let cause = Cause::Verdict(AnsweredTask {
            task: task.clone(),
            by: me.name.clone(),
        });
        change::apply(job, &self.service, change, cause).unwrap()
    }

    fn both(&self) -> Vec<TaskId> {
        vec![self.first.clone(), self.second.clone()]
    }
}

async fn submit(app: &App, text: &str) -> Job {
    match order::submit(app, &sam(), an_order(text), 0).await.unwrap() {
        Submitted::New(job) | Submitted::Repeat(job) => parsed(Ok(job)),
    }
}

fn sorted(mut ids: Vec<TaskId>) -> Vec<TaskId> {
    ids.sort();
    ids
}

#[tokio::test]
async fn both_tasks_are_queued_and_each_has_its_own_lease() {
    let pair = Pair::sighted().await;
    let app = &pair.app;
    assert_eq!(pair.job.task.as_ref(), Some(&pair.first));
    assert_eq!(pair.queue_of(&rita()).await, sorted(pair.both()));

    let ritas: Packet = parsed(queue::claim(app, &rita(), &pair.first).await);
    assert_eq!(ritas.task.id, pair.first);
    let robs: Packet = parsed(queue::claim_next(app, &rob()).await.map(Option::unwrap));
    assert_eq!(robs.task.id, pair.second);
    assert_eq!(robs.task.held_by.as_deref(), Some("rob"));
    assert_eq!(
        refusal(pair.pass(&rob(), &pair.first).await),
        ProblemCode::Held
    );

    queue::release(app, &rita(), &pair.first).await.unwrap();
    assert_eq!(
        pair.events(&olga(), "task.released").await,
        [pair.first.as_str()]
    );
    assert_eq!(
        refusal(queue::renew(app, &rita(), &pair.second).await),
        ProblemCode::Held
    );
    pair.close().await;
}

#[tokio::test]
async fn a_verdict_that_moves_the_job_on_closes_the_other_task_even_if_it_is_held() {
    let pair = Pair::sighted().await;
    queue::claim(&pair.app, &rita(), &pair.first).await.unwrap();
    let job: Job = parsed(pair.pass(&rob(), &pair.second).await);

    assert_eq!(pair.events(&rita(), "task.closed").await, pair.both());
    assert_eq!(pair.queue_of(&olga()).await, job.tasks);
    assert_eq!(pair.queue_of(&person("lee", &["lead"])).await.len(), 1);
    assert_eq!(
        refusal(pair.pass(&rita(), &pair.first).await),
        ProblemCode::TaskClosed
    );

    let reopened: Reopened = parsed(history::reopen(&pair.app, &rob(), &pair.second).await);
    assert_eq!(reopened.packet.task.id, pair.second);
    let undecided = history::reopen(&pair.app, &rob(), &pair.first).await;
    assert_eq!(refusal(undecided), ProblemCode::NotFound);
    pair.close().await;
}

#[tokio::test]
async fn a_verdict_that_leaves_the_job_waiting_closes_only_its_own_task() {
    let pair = Pair::blind().await;
    queue::claim(&pair.app, &rob(), &pair.second).await.unwrap();
    let commit = pair.verdict_that_waits(&rita(), &pair.first).await;
    save::save(&pair.app, commit).await.unwrap();

    assert_eq!(
        pair.events(&rob(), "task.closed").await,
        [pair.first.as_str()]
    );
    assert_eq!(pair.queue_of(&rob()).await, [pair.second.as_str()]);
    let job = pair.job_for(&sam()).await;
    assert_eq!(job.state, JobState::Waiting);
    assert_eq!(job.task.as_ref(), Some(&pair.second));

    let robs: Packet = parsed(queue::read(&pair.app, &rob(), &pair.second).await);
    assert_eq!(robs.task.held_by.as_deref(), Some("rob"));
    assert!(robs.task.blind && robs.reviews.is_empty());
    pair.close().await;
}

#[tokio::test]
async fn a_commit_is_refused_if_the_job_changed_or_its_own_task_was_claimed_meanwhile() {
    let pair = Pair::sighted().await;
    let app = &pair.app;
    let ritas = pair.verdict_that_waits(&rita(), &pair.first).await;
    queue::claim(app, &rob(), &pair.first).await.unwrap();
    assert!(matches!(save::save(app, ritas).await, Err(Failure::Raced)));

    let robs = pair.verdict_that_waits(&rob(), &pair.first).await;
    let ritas = pair.verdict_that_waits(&rita(), &pair.second).await;
    save::save(app, robs).await.unwrap();
    assert!(matches!(save::save(app, ritas).await, Err(Failure::Raced)));
    assert_eq!(pair.queue_of(&rita()).await, [pair.second.as_str()]);
    pair.close().await;
}

#[tokio::test]
async fn a_hand_off_replaces_its_own_task_and_leaves_the_other() {
    let pair = Pair::sighted().await;
    let hand_off = HandOff {
        role: "counsel".into(),
        note: String::new(),
    };
    let job: Job = parsed(decide::hand_off(&pair.app, &rita(), &pair.first, hand_off).await);

    let counsels = pair.queue_of(&person("cy", &["counsel"])).await;
    assert_eq!(job.tasks, [pair.second.clone(), counsels[0].clone()]);
    assert_eq!(pair.queue_of(&rob()).await, [pair.second.as_str()]);
    assert_eq!(
        pair.events(&olga(), "task.closed").await,
        [pair.first.as_str()]
    );
    assert_eq!(
        pair.job_for(&person("cy", &["counsel"])).await.tasks,
        job.tasks
    );
    pair.close().await;
}

#[tokio::test]
async fn cancelling_closes_both_tasks() {
    let pair = Pair::sighted().await;
    queue::claim(&pair.app, &rob(), &pair.second).await.unwrap();
    let job: Value = parsed(steer::cancel(&pair.app, &sam(), &pair.job.id).await);

    assert_eq!(job["cancelled_by"], "sam");
    assert_eq!([job.get("task"), job.get("tasks")], [None, None]);
    assert_eq!(pair.events(&rita(), "task.closed").await, pair.both());
    assert!(pair.queue_of(&olga()).await.is_empty());
    pair.close().await;
}

#[tokio::test]
async fn replacing_closes_both_tasks() {
    let pair = Pair::sighted().await;
    let successor = submit(&pair.app, "two").await;

    assert_eq!(pair.events(&rita(), "task.closed").await, pair.both());
    assert_eq!(pair.queue_of(&rita()).await, successor.tasks);
    let replaced = pair.job_for(&sam()).await;
    assert_eq!(replaced.state, JobState::Stopped);
    assert_eq!(replaced.cancelled_by, None);
    pair.close().await;
}

#[tokio::test]
async fn a_first_look_reveals_both_tasks_to_its_person_and_neither_to_another() {
    let pair = Pair::blind().await;
    let look = FirstLook {
        digest: pair.job.digest.clone(),
        verdict: Verdict::Pass,
        findings: Vec::new(),
    };
    let packet: Packet = parsed(tasks::first_look(&pair.app, &rita(), &pair.second, look).await);
    assert_eq!(packet.task.id, pair.second);
    assert_eq!(packet.reviews.len(), 1);

    for (me, findings) in [(rita(), 1), (rob(), 0)] {
        let page = queue::list(&pair.app, &me, None, 100).await.unwrap();
        let counts: Vec<_> = page.tasks.iter().map(|task| task.findings).collect();
        assert_eq!(counts, [findings, findings], "{}", me.name);
    }
    assert_eq!(pair.events(&rita(), "task.opened").await, pair.both());
    assert!(pair.events(&rob(), "task.opened").await.is_empty());

    let robs = pair.job_for(&rob()).await;
    assert_eq!(robs.tasks, pair.both());
    assert!(robs.reviews.is_empty());
    assert_eq!(
        refusal(pair.pass(&rob(), &pair.first).await),
        ProblemCode::FirstLookNeeded
    );
    pair.close().await;
}
