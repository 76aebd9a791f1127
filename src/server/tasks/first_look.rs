//! A first look: what a person thinks of blind work, given before they see what the lenses thought.

use std::sync::Arc;

use bytes::Bytes;

use super::find::{FoundTask, Purpose, find};
use super::packet;
use crate::packet::{FirstLook, Me, ProblemCode, TaskId, limits};
use crate::server::app::App;
use crate::server::compute::compute;
use crate::server::failure::{Failure, Result, retry_races};
use crate::server::jobs::save::save;
use crate::server::jobs::view::Rendered;
use crate::server::quality;
use crate::server::records::blobs::BlobHash;
use crate::server::records::commit::Commit;
use crate::server::records::job::KeptFile;

/// Where first looks are in a job's export.
const FOLDER: &str = "first-look/";

/// A first look, with the bytes that are kept of it.
struct GivenLook {
    look: FirstLook,
    by: String,
    /// The look as JSON, with its person and its task.
    json: Bytes,
}

/// Keeps `me`'s first look, and gives the whole packet. It needs no lease, since each person's look is their own.
pub async fn first_look(app: &App, me: &Me, id: &TaskId, look: FirstLook) -> Result<Rendered> {
    if look.findings.len() > limits::FINDINGS {
        let detail = format!(
            "a first look may have at most {} findings",
            limits::FINDINGS
        );
        return Err(Failure::refused(ProblemCode::TooLarge, detail));
    }
    let mut json = serde_json::to_value(&look)?;
    json["by"] = me.name.as_str().into();
    json["task"] = id.as_str().into();
    let given = Arc::new(GivenLook {
        look,
        by: me.name.clone(),
        json: serde_json::to_vec(&json)?.into(),
    });
    retry_races(|| keep(app, me, id, given.clone())).await?;

    let found = find(app, me, id, Purpose::Decide).await?;
    packet::show(&app.store, found, me).await
}

/// The very same look a second time changes nothing.
async fn keep(app: &App, me: &Me, id: &TaskId, given: Arc<GivenLook>) -> Result<()> {
    let mut found = find(app, me, id, Purpose::Decide).await?;
    if let Some(earlier) = found.job.body.blindness.first_looks.get(&me.name) {
        if *earlier == BlobHash::of(&given.json) {
            return Ok(());
        }
        let detail = "your first look at this work has been given, and stands";
        return Err(Failure::refused(ProblemCode::AlreadyLooked, detail));
    }
    if !found.needs_first_look_from(me) {
        let detail = "this task is not blind: post a verdict";
        return Err(Failure::refused(ProblemCode::NotBlind, detail));
    }
    if given.look.digest != found.job.body.state.digest {
        let detail = "the first look is about other bytes; open the task again";
        return Err(Failure::refused(ProblemCode::StaleDigest, detail));
    }
    app.store.load_contents(&mut found.job).await?;
    let bytes = given.json.len() + found.job.blobs.total_bytes();
    let commit = compute(bytes, move || first_look_commit(found, &given)).await?;
    save(app, commit).await
}

fn first_look_commit(found: FoundTask, given: &GivenLook) -> Result<Commit> {
    let mut job = found.job;
    let tallies =
        quality::count::of_first_look(&job.body, &found.task, &job.contents()?, &given.look);
    job.body.tallies.extend(tallies);

    let hash = job.blobs.add(given.json.clone());
    let earlier_looks = job
        .body
        .evidence
        .iter()
        .filter(|file| file.name.starts_with(FOLDER));
    let path = format!("{FOLDER}{}.json", earlier_looks.count() + 1);
    job.body.evidence.push(KeptFile::plain(path, hash.clone()));
    job.body
        .blindness
        .first_looks
        .insert(given.by.clone(), hash);

    // The look is at the job's work, so it shows its person every one of the job's tasks.
    let mut commit = Commit::new(job);
    commit.revised_tasks = commit.job.body.queued_tasks();
    commit.first_look_by = Some(given.by.clone());
    Ok(commit)
}
