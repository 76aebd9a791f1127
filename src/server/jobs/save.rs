//! Storing a commit, and answering the request that asked for it.

use super::view::{JobView, Rendered};
use crate::packet::{Me, ProblemCode};
use crate::server::app::App;
use crate::server::failure::{Failure, Result, retry_races};
use crate::server::records::blobs::Blobs;
use crate::server::records::commit::Commit;
use crate::server::records::reply::{Reply, RequestKey};

/// Stores the commit, and wakes the runner if the job has a step to run.
pub async fn save(app: &App, commit: Commit) -> Result<()> {
    let has_step = commit.job.body.effect.is_some();
    let saving = app.store.commit(commit, &app.runner_id);
    if !has_step {
        return saving.await;
    }
    // This runs apart from the request, so the bell rings even if the caller hangs up during the commit.
    let bell = app.runner_bell.clone();
    let saving_and_ringing = tokio::spawn(async move {
        saving.await?;
        bell.ring();
        Ok(())
    });
    saving_and_ringing.await?
}

/// Stores the commit, and gives the job as `me` may see it.
pub async fn save_and_show(app: &App, me: &Me, commit: Commit) -> Result<Rendered> {
    let view = JobView::new(&commit.job, me);
    save_and_render(app, commit, view).await
}

async fn save_and_render(app: &App, commit: Commit, view: JobView) -> Result<Rendered> {
    let blobs = commit.job.blobs.clone();
    save(app, commit).await?;
    view.load_and_render(&app.store, blobs).await
}

/// Carries out a request at most once, however often it is sent, and gives every repeat the first answer.
///
/// `make_commit` reads the job and decides. It is called again if someone else changes the job first.
pub async fn save_once<F>(
    app: &App,
    me: &Me,
    request: &RequestKey,
    make_commit: impl Fn() -> F,
) -> Result<Rendered>
where
    F: Future<Output = Result<Commit>>,
{
    retry_races(|| async {
        let outcome = match make_commit().await {
            Ok(commit) => save_with_reply(app, me, request, commit).await,
            Err(failure) => Err(failure),
        };
        // A repeat always fails in one of these ways, so a request that succeeds never pays for the look-up.
        if matches!(outcome, Err(Failure::Refused(_) | Failure::Raced))
            && let Some(earlier) = app.store.earlier_reply(request).await?
        {
            return answer_again(app, request, earlier).await;
        }
        outcome
    })
    .await
}

async fn save_with_reply(
    app: &App,
    me: &Me,
    request: &RequestKey,
    mut commit: Commit,
) -> Result<Rendered> {
    let view = JobView::new(&commit.job, me);
    commit.reply = Some(Reply {
        request: request.clone(),
        answer: serde_json::to_string(&view)?,
    });
    save_and_render(app, commit, view).await
}

async fn answer_again(app: &App, request: &RequestKey, earlier: Reply) -> Result<Rendered> {
    if earlier.request != *request {
        let detail =
            "that id was already used for a different request; send this one with a new id";
        return Err(Failure::refused(ProblemCode::IdReused, detail));
    }
    let view: JobView = serde_json::from_str(&earlier.answer)?;
    view.load_and_render(&app.store, Blobs::default()).await
}
