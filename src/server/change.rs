//! Turning what the step machine decided into one commit: the job, its task, its next effect and its events.

use std::collections::HashSet;

use super::access::Lane;
use super::app::compute;
use super::events::Logged;
use super::job::{Contents, KeptFile, KeptReview, OpenTask, StoredJob};
use super::queue::{self, Row};
use super::reply::Reply;
use super::store::{self, Tx, dollars};
use super::view::{JobView, Rendered};
use super::webhook::Deliveries;
use super::{App, Failure, Result, quality};
use crate::flow::{self, Change, Input, Next, Origin, Service, Stored};
use crate::packet::{JobState, Me, Packet, Task, TaskId, TaskKind, new_id, sha256};

/// A job, changed in memory, and all that is to be stored with it.
pub struct Commit {
    pub job: StoredJob,
    /// Someone else's lease on the task refuses this person's change.
    pub by: Option<String>,
    pub reply: Option<Reply>,
    /// The task that it closes.
    pub closes: Option<Row>,
    pub opens: Option<Row>,
    /// The task under its changed veil, and whose first look changed it.
    pub unveils: Option<(Row, String)>,
    pub events: Vec<Logged>,
    pub deliveries: Deliveries,
    pub decision: Option<super::history::Entry>,
}

impl Commit {
    /// Changes nothing yet.
    pub fn of(job: StoredJob) -> Self {
        Self {
            job,
            by: None,
            reply: None,
            closes: None,
            opens: None,
            unveils: None,
            events: Vec::new(),
            deliveries: Deliveries::default(),
            decision: None,
        }
    }

    /// Gives `input` to the step machine.
    pub fn advance(
        job: StoredJob,
        service: &Service,
        contents: &Contents,
        input: Input,
    ) -> Result<Self> {
        let stored = Stored {
            job: &job.body.id,
            files: &contents.files,
            reviews: &contents.reviews,
            review_hashes: &job.review_hashes(),
            input: &contents.given.input,
            spent_usd: dollars(job.spent),
            dice: fastrand::f64(),
        };
        let change = flow::advance(service, job.body.state.clone(), stored, input)?;
        Self::of(job).apply(service, change)
    }

    /// `advance`, for an input that needs nothing else done.
    pub async fn prepare(app: &App, mut job: StoredJob, input: Input<'static>) -> Result<Self> {
        let service = app.kept_service(&job.body.service_file).await?;
        job.load(&app.store, Vec::new()).await?;
        // The input may be large however small the job is.
        compute(usize::MAX, move || {
            let contents = job.contents()?;
            Self::advance(job, &service, &contents, input)
        })
        .await
    }

    pub fn apply(mut self, service: &Service, change: Change) -> Result<Self> {
        let Change {
            state,
            files,
            new_round,
            reviews,
            attestation,
            next,
        } = change;
        let StoredJob {
            body,
            blobs,
            version,
            ..
        } = &mut self.job;
        let was = (*version > 0).then_some(body.state.job_state);
        self.closes = Row::of(body);
        self.events.extend(
            self.closes
                .clone()
                .map(|row| Logged::task("task.closed", row)),
        );

        (body.record, body.state) = (state.record(service), state);
        if new_round {
            body.previous = body.files.clone();
            body.veil.looks.clear();
        }
        if let Some(files) = files {
            body.files = files
                .into_iter()
                .map(|file| KeptFile::keep(file, blobs))
                .collect();
        }
        let replaced: HashSet<_> = attestation.iter().map(|file| file.name.clone()).collect();
        body.evidence.retain(|file| !replaced.contains(&file.name));
        body.evidence.extend(
            attestation
                .into_iter()
                .map(|file| KeptFile::keep(file, blobs)),
        );

        let first_new = body.reviews.len();
        for review in &reviews {
            let index = body.reviews.len();
            if body.state.origin(index) != Origin::Person {
                body.veil.looks.clear();
            }
            let tallies = quality::of_review(body, index, review);
            body.tallies.extend(tallies);
            let bytes = serde_json::to_vec(review)?;
            body.reviews.push(KeptReview {
                bytes: bytes.len(),
                hash: blobs.add(bytes),
            });
        }
        body.veil.follow(
            service,
            body.state.job_state,
            &next,
            &body.parties.submitter,
        );
        self.events.extend(
            body.reviews[first_new..]
                .iter()
                .map(|review| Logged::job(body, Some(review.hash.clone()))),
        );

        (body.task, body.effect) = match next {
            Next::Task(packet) => (Some(open_task(body, service, *packet)), None),
            Next::Effect(effect) => (None, Some(effect)),
            Next::Rest => (None, None),
        };
        self.opens = Row::of(body);
        self.events.extend(
            self.opens
                .clone()
                .map(|row| Logged::task("task.opened", row)),
        );
        // A job that comes straight back has been returned again.
        if was != Some(body.state.job_state) || was == Some(JobState::Returned) {
            self.events.push(Logged::job(body, None));
        }
        self.deliveries = Deliveries::of(service, body, &self.events)?;
        Ok(self)
    }

    /// Stores it, after the change that frees its key if there is one.
    pub async fn save(self, app: &App, first: Option<Self>) -> Result<()> {
        let wakes_runner = self.job.body.effect.is_some();
        let commits = first
            .into_iter()
            .chain([self])
            .map(Self::with_text)
            .collect::<Result<Vec<_>>>()?;
        let saving = app
            .store
            .write((commits, app.runner.id.clone()), |tx, (commits, runner)| {
                Box::pin(async move {
                    // Only the first can lose a race: once it has freed the key, nothing stands in the second's way.
                    for (commit, body) in commits {
                        commit.write(tx, body, runner).await?;
                    }
                    Ok(())
                })
            });
        if !wakes_runner {
            return saving.await;
        }
        // Apart from the request, whose caller may hang up while it is being committed.
        let bell = app.runner.bell.clone();
        tokio::spawn(async move { saving.await.inspect(|()| bell.ring()) }).await?
    }

    /// Stores it, and gives the job as `me` is shown it.
    pub async fn answer(mut self, app: &App, me: &Me, first: Option<Self>) -> Result<Rendered> {
        let (view, blobs) = (JobView::new(&self.job, me), self.job.blobs.clone());
        if let Some(reply) = &mut self.reply {
            reply.answer = serde_json::to_string(&view)?;
        }
        self.save(app, first).await?;
        view.fetch(&app.store, blobs).await
    }

    fn with_text(mut self) -> Result<(Self, String)> {
        let body = &mut self.job.body;
        let counted = if body.veil.is_drawn() {
            Vec::new()
        } else {
            std::mem::take(&mut body.tallies)
        };
        let text = serde_json::to_string(body)?;
        body.tallies = counted;
        Ok((self, text))
    }

    async fn write(&self, tx: &mut Tx, text: &str, runner: &str) -> Result<()> {
        const INSERT: &str = "INSERT INTO jobs (id, version, key_hash, listed, runner, run_until, body, number, submitter, spent) \
                              VALUES ($1, $2 + 1, $3, $4, $5, $6, $7, $8, $9, 0) ON CONFLICT DO NOTHING";
        const UPDATE: &str = "UPDATE jobs SET version = $2 + 1, key_hash = $3, listed = $4, runner = $5, run_until = $6, body = $7 \
                              WHERE id = $1 AND version = $2 \
                              AND NOT EXISTS (SELECT 1 FROM replies WHERE id = $8) \
                              AND NOT EXISTS (SELECT 1 FROM tasks WHERE id = $9 AND holder <> $10 AND held_until > $11)";
        let StoredJob {
            body,
            version,
            blobs,
            ..
        } = &self.job;
        let query = sqlx::query(if *version == 0 { INSERT } else { UPDATE })
            .bind(&body.id)
            .bind(version)
            .bind(body.key.as_deref().map(|key| sha256(key.as_bytes())))
            .bind(if body.veil.is_drawn() {
                "veiled"
            } else {
                body.state.job_state.name()
            })
            .bind(body.effect.as_ref().map(|_| runner))
            .bind(body.effect.as_ref().map(|_| 0_i64))
            .bind(text);
        let query = match version {
            0 => query.bind(tx.tick()).bind(&body.parties.submitter),
            _ => query
                .bind(self.reply.as_ref().map_or("", |reply| &reply.id))
                .bind(
                    self.by
                        .as_ref()
                        .and(self.closes.as_ref())
                        .map_or("", |row| &row.task.id),
                )
                .bind(self.by.as_deref().unwrap_or_default())
                .bind(store::now()),
        };
        if query.execute(&mut tx.connection).await?.rows_affected() == 0 {
            return Err(Failure::Raced);
        }

        blobs.save(tx);
        if let Some(row) = &self.closes {
            queue::close(tx, row).await?;
        }
        if let Some((row, looker)) = &self.unveils {
            queue::unveil(tx, row, looker).await?;
        }
        self.opens.iter().try_for_each(|row| queue::open(tx, row))?;
        self.events.iter().try_for_each(|event| event.record(tx))?;
        self.deliveries.record(tx).await?;
        self.decision.iter().for_each(|entry| entry.record(tx));
        body.tallies.iter().for_each(|tally| tally.record(tx));
        self.reply.iter().for_each(|reply| reply.record(tx));
        Ok(())
    }
}

fn open_task(body: &super::job::Body, service: &Service, mut packet: Packet) -> OpenTask {
    let judges = matches!(
        packet.task.kind,
        TaskKind::Adversarial | TaskKind::Affirmative | TaskKind::Attest
    );
    let barred = if judges && !service.self_review {
        body.parties.submitter.clone()
    } else {
        String::new()
    };
    let mut task = Task {
        id: TaskId::random(),
        job: body.id.clone().into(),
        title: body.title.clone(),
        service: body.service.clone(),
        due: body.due,
        // How long the job took to get here would tell whether it was redone.
        opened: if packet.task.blind {
            body.created
        } else {
            store::timestamp(store::now())
        },
        ..packet.task
    };
    task.rank = queue::rank(&task, body.created);
    let lane = Lane {
        role: task.role.clone(),
        barred,
    };
    packet.task = task;
    OpenTask { lane, packet }
}

/// Reads, decides and commits again for as long as someone else changes the job first.
pub async fn until_won<T, F: Future<Output = Result<T>>>(
    mut attempt: impl FnMut() -> F,
) -> Result<T> {
    for _ in 0..20 {
        match attempt().await {
            Err(Failure::Raced) => {}
            outcome => return outcome,
        }
    }
    Err(Failure::Raced)
}
