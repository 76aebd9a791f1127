//! A job as a folder of files that can be checked without the service.

use serde::Serialize;

use super::app::compute;
use super::failure::not_found;
use super::job::{KeptFile, StoredJob, read_files};
use super::view::{JobView, Rendered, render};
use super::{App, Result};
use crate::packet::{File, Me};

pub async fn export(app: &App, me: &Me, id: &str) -> Result<Rendered> {
    let mut job = StoredJob::find(&app.store, id).await?;
    if !job.body.parties.may_read(me) {
        return Err(not_found("job with that id").into());
    }
    let (view, body) = (JobView::new(&job, me), &job.body);
    let in_work = |name: &String| format!("work/{name}");
    let work = |file: &KeptFile| KeptFile {
        name: in_work(&file.name),
        source: file.source.as_ref().map(in_work),
        ..file.clone()
    };
    let mut files: Vec<_> = body.files.iter().map(work).collect();
    if !body.veil.hides_from(me) {
        let reviews = body
            .state
            .last_review_paths()
            .into_iter()
            .chain(body.state.review_paths().into_iter().enumerate());
        files.extend(reviews.map(|(index, name)| KeptFile {
            name,
            hash: view.reviews[index].clone(),
            ..KeptFile::default()
        }));
        files.extend(body.evidence.iter().cloned());
    }
    job.blobs
        .load(
            &app.store,
            files.iter().map(|file| file.hash.as_str()).collect(),
        )
        .await?;

    #[derive(Serialize)]
    struct Export {
        job: Rendered,
        files: Vec<File>,
    }
    compute(job.blobs.size(), move || {
        render(&Export {
            job: view.render(&job.blobs)?,
            files: read_files(&files, &job.blobs)?,
        })
    })
    .await
}
