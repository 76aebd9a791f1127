//! What a person does with a task: a first look, a verdict, or a hand-off.

use std::sync::Arc;

use super::app::compute;
use super::change::{Commit, until_won};
use super::history::Entry;
use super::job::{KeptFile, StoredJob};
use super::queue::{self, Need, Row};
use super::reply::{Reply, request_hash};
use super::view::{self, Rendered};
use super::{App, Result, quality};
use crate::flow::Input;
use crate::packet::{Decision, File, FirstLook, HandOff, Me, Problem, ProblemCode, limits, sha256};

fn is_blind(job: &StoredJob, me: &Me) -> bool {
    job.body
        .task
        .as_ref()
        .is_some_and(|open| job.body.veil.hides_task(me, &open.packet.task))
}

/// The job, with its contents, if `me` may close its task now.
async fn closable(app: &App, me: &Me, task: &str) -> Result<StoredJob> {
    let (mut job, lease) = queue::find(app, me, task, Need::Decide).await?;
    lease.admit(me)?;
    job.load(&app.store, Vec::new()).await?;
    Ok(job)
}

/// `size` is that of the decision on the wire.
pub async fn verdict(
    app: &App,
    me: &Me,
    task: &str,
    decision: Decision,
    size: usize,
) -> Result<Rendered> {
    if decision.id.is_empty() {
        return Err(Problem::new(
            ProblemCode::BadVerdict,
            "a verdict needs an `id`, by which a repeat is known",
        )
        .into());
    }
    let decision = Arc::new(decision);
    let request = (task.to_owned(), decision.clone());
    let reply = Reply::new(
        me,
        &decision.id,
        compute(size, move || request_hash(&request)).await?,
    );
    let attempt = || async {
        let mut job = closable(app, me, task).await?;
        // Before anything is checked against the findings, since a refusal would tell of them.
        if is_blind(&job, me) {
            return Err(Problem::new(
                ProblemCode::FirstLookNeeded,
                "this task is blind: post a first look before the verdict",
            )
            .into());
        }
        let service = app.kept_service(&job.body.service_file).await?;
        let (by, decision) = (me.clone(), decision.clone());
        let commit = compute(size + job.blobs.size(), move || {
            let contents = job.contents()?;
            let entry = Entry::new(&mut job, &by, &decision)?;
            let tallies = quality::of_decision(&job.body, &contents, &decision);
            job.body.tallies.extend(tallies);
            job.body.parties.deciders.insert(by.name.clone());
            let commit = Commit::advance(
                job,
                &service,
                &contents,
                Input::Verdict {
                    by: &by,
                    decision: &decision,
                },
            )?;
            Ok(Commit {
                by: Some(by.name),
                decision: entry,
                ..commit
            })
        });
        Commit {
            reply: Some(reply.clone()),
            ..commit.await?
        }
        .answer(app, me, None)
        .await
    };
    until_won(|| async { reply.or_earlier(app, attempt().await).await }).await
}

pub async fn hand_off(app: &App, me: &Me, task: &str, hand_off: HandOff) -> Result<Rendered> {
    let request = request_hash(&(task, &hand_off))?;
    let reply = Reply::new(me, &request, request.clone());
    let attempt = || async {
        let job = closable(app, me, task).await?;
        let service = app.kept_service(&job.body.service_file).await?;
        let (by, hand_off) = (me.name.clone(), hand_off.clone());
        let commit = compute(job.blobs.size(), move || {
            let contents = job.contents()?;
            let commit = Commit::advance(
                job,
                &service,
                &contents,
                Input::HandOff {
                    by: &by,
                    hand_off: &hand_off,
                },
            )?;
            Ok(Commit {
                by: Some(by),
                ..commit
            })
        });
        Commit {
            reply: Some(reply.clone()),
            ..commit.await?
        }
        .answer(app, me, None)
        .await
    };
    until_won(|| async { reply.or_earlier(app, attempt().await).await }).await
}

/// Gives the whole packet. It needs no lease: each person's first look is their own.
pub async fn first_look(app: &App, me: &Me, task: &str, look: FirstLook) -> Result<Rendered> {
    if look.findings.len() > limits::FINDINGS {
        return Err(Problem::new(
            ProblemCode::TooLarge,
            format!(
                "a first look may have at most {} findings",
                limits::FINDINGS
            ),
        )
        .into());
    }
    let mut kept = serde_json::to_value(&look)?;
    (kept["by"], kept["task"]) = (me.name.as_str().into(), task.into());
    let (kept, look) = (
        bytes::Bytes::from(serde_json::to_vec(&kept)?),
        Arc::new(look),
    );
    until_won(|| async {
        let (mut job, _) = queue::find(app, me, task, Need::Decide).await?;
        match job.body.veil.looks.get(&me.name) {
            Some(earlier) if *earlier == sha256(&kept) => return Ok(()),
            Some(_) => Err(Problem::new(
                ProblemCode::AlreadyLooked,
                "your first look at this work has been given, and stands",
            ))?,
            None if !is_blind(&job, me) => Err(Problem::new(
                ProblemCode::NotBlind,
                "this task is not blind: post a verdict",
            ))?,
            None if look.digest != job.body.state.digest => Err(Problem::new(
                ProblemCode::StaleDigest,
                "the first look is about other bytes; open the task again",
            ))?,
            None => {}
        }
        job.load(&app.store, Vec::new()).await?;
        let (name, kept, look) = (me.name.clone(), kept.clone(), look.clone());
        let commit = compute(kept.len() + job.blobs.size(), move || {
            let tallies = quality::of_first_look(&job.body, &job.contents()?, &look);
            job.body.tallies.extend(tallies);
            let earlier = job
                .body
                .evidence
                .iter()
                .filter(|file| file.name.starts_with("first-look/"))
                .count();
            let file = KeptFile::keep(
                File::new(format!("first-look/{}.json", earlier + 1), kept),
                &mut job.blobs,
            );
            job.body.veil.looks.insert(name.clone(), file.hash.clone());
            job.body.evidence.push(file);
            Ok(Commit {
                unveils: Row::of(&job.body).map(|row| (row, name)),
                ..Commit::of(job)
            })
        });
        commit.await?.save(app, None).await
    })
    .await?;
    let (job, lease) = queue::find(app, me, task, Need::Decide).await?;
    view::packet(&app.store, job, &lease, me, &me.name).await
}
