//! Reading jobs: one at once, one after a wait, or a page of them.

use std::time::Duration;

use serde::Serialize;
use tokio::time::{Instant, timeout_at};

use super::view::{JobView, Rendered, render};
use crate::packet::{JobId, JobState, Me, limits};
use crate::server::app::App;
use crate::server::compute::compute;
use crate::server::events::{Watcher, Woken};
use crate::server::failure::{Failure, Result};
use crate::server::records::access;
use crate::server::records::blobs::Blobs;
use crate::server::records::job::StoredJob;
use crate::server::store::JobFilter;

/// A page of jobs ends early once their reviews are this large.
const PAGE_BYTES: usize = 8 * limits::MIB;

/// A job that `me` has a part in, or that has a task in their queue.
pub async fn find(app: &App, me: &Me, id: &JobId) -> Result<StoredJob> {
    let job = app.store.job(id).await?;
    if !job.body.is_known_to(me) {
        return Err(Failure::not_found("job with that id"));
    }
    Ok(job)
}

/// Gives the job once the watcher sees it in none of the states `wait_while`, or else after `patience`.
pub async fn wait_for(
    mut watcher: Watcher,
    id: &JobId,
    patience: Duration,
    wait_while: &[JobState],
) -> Result<Rendered> {
    let deadline = Instant::now() + patience;
    loop {
        let job = find(&watcher.app, &watcher.me, id).await?;
        let view = JobView::new(&job, &watcher.me);
        if !patience.is_zero() && wait_while.contains(&view.head.state) {
            let waited = timeout_at(deadline, watcher.job_change(id, job.version)).await;
            let woken = waited.ok().transpose()?;
            if woken == Some(Woken::Changed) {
                continue;
            }
        }
        return view.load_and_render(&watcher.app.store, job.blobs).await;
    }
}

/// Which of the caller's jobs to list.
pub struct JobQuery {
    /// The last page's `next`.
    pub after: Option<i64>,
    pub limit: usize,
    pub state: Option<JobState>,
    pub key: Option<String>,
}

/// `me`'s own jobs, or for an owner everyone's, oldest first.
pub async fn list(app: &App, me: &Me, query: JobQuery) -> Result<Rendered> {
    access::require_submitter(me)?;
    let filter = JobFilter {
        after: query.after.unwrap_or(0),
        // One more than is wanted tells whether there is another page.
        limit: query.limit + 1,
        submitter: if access::is_owner(me) {
            None
        } else {
            Some(me.name.clone())
        },
        key: query.key,
        state: query.state,
    };
    let mut page = Page::default();
    let mut last_read = filter.after;
    for (index, listed) in app.store.list_jobs(&filter).await?.into_iter().enumerate() {
        if index == query.limit || page.review_bytes > PAGE_BYTES {
            page.next = Some(last_read.to_string());
            break;
        }
        last_read = listed.number;
        let job = listed.parse()?;
        let view = JobView::new(&job, me);
        // The store lists a blind job under every state, since the state that it shows depends on who asks.
        if query.state.is_none_or(|state| state == view.head.state) {
            page.push(&job, view);
        }
    }
    page.load_and_render(app).await
}

#[derive(Default)]
struct Page {
    jobs: Vec<JobView>,
    /// The size of the reviews that will be sent with those jobs.
    review_bytes: usize,
    next: Option<String>,
}

impl Page {
    fn push(&mut self, job: &StoredJob, view: JobView) {
        let shown = job.body.reviews.iter().take(view.reviews.len());
        self.review_bytes += shown.map(|review| review.bytes).sum::<usize>();
        self.jobs.push(view);
    }

    async fn load_and_render(self, app: &App) -> Result<Rendered> {
        #[derive(Serialize)]
        struct RenderedPage {
            jobs: Vec<Rendered>,
            next: Option<String>,
        }

        let mut blobs = Blobs::default();
        let reviews = self.jobs.iter().flat_map(|job| &job.reviews).collect();
        app.store.load_blobs(&mut blobs, reviews).await?;
        compute(self.review_bytes, move || {
            let jobs = self
                .jobs
                .iter()
                .map(|job| job.render(&blobs))
                .collect::<Result<_>>()?;
            render(&RenderedPage {
                jobs,
                next: self.next,
            })
        })
        .await
    }
}
