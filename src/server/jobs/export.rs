//! A job as a folder of files that can be checked without the service.

use serde::Serialize;

use super::view::{JobView, Rendered, render};
use crate::packet::{File, JobId, Me};
use crate::server::app::App;
use crate::server::compute::compute;
use crate::server::failure::{Failure, Result};
use crate::server::records::job::{JobBody, KeptFile, read_files};

#[derive(Serialize)]
struct RenderedExport {
    job: Rendered,
    files: Vec<File>,
}

pub async fn export(app: &App, me: &Me, id: &JobId) -> Result<Rendered> {
    let mut job = app.store.job(id).await?;
    if !job.body.parties.may_read(me) {
        return Err(Failure::not_found("job with that id"));
    }
    let mut files = work_files(&job.body);
    if !job.body.blindness.hides_from(me) {
        files.extend(review_files(&job.body));
        files.extend(job.body.evidence.iter().cloned());
    }
    let hashes = files.iter().map(|file| &file.hash).collect();
    app.store.load_blobs(&mut job.blobs, hashes).await?;

    let view = JobView::new(&job, me);
    compute(job.blobs.total_bytes(), move || {
        render(&RenderedExport {
            job: view.render(&job.blobs)?,
            files: read_files(&files, &job.blobs)?,
        })
    })
    .await
}

/// Sources and references go under `work/` too.
fn work_files(job: &JobBody) -> Vec<KeptFile> {
    let path = |name: &String| format!("work/{name}");
    let files = job.files.iter().map(|file| KeptFile {
        name: path(&file.name),
        source: file.source.as_ref().map(path),
        ..file.clone()
    });
    files.collect()
}

/// Each step's last review under the step's name, then every review under its step and round.
fn review_files(job: &JobBody) -> Vec<KeptFile> {
    let last = job.state.last_review_paths().into_iter();
    let all = job.state.review_paths().into_iter().enumerate();
    last.chain(all)
        .map(|(index, path)| KeptFile::plain(path, job.reviews[index].hash.clone()))
        .collect()
}
