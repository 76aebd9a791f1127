//! A task's packet, as one person is shown it.

use super::find::FoundTask;
use crate::packet::{Me, Packet};
use crate::server::compute::compute;
use crate::server::failure::Result;
use crate::server::jobs::view::{Rendered, WithKeptReviews, render};
use crate::server::records::blind::withhold_from_packet;
use crate::server::records::blobs::BlobHash;
use crate::server::records::job::{KeptFile, StoredJob, read_files};
use crate::server::store::Store;

/// The packet as `viewer` may see it, with their own first look if they have given one.
pub async fn show(store: &Store, found: FoundTask, viewer: &Me) -> Result<Rendered> {
    show_with_first_look_of(store, found, viewer, &viewer.name).await
}

/// The packet as `viewer` may see it, with the first look that `person` gave, if any.
pub async fn show_with_first_look_of(
    store: &Store,
    found: FoundTask,
    viewer: &Me,
    person: &str,
) -> Result<Rendered> {
    let is_withheld = found.needs_first_look_from(viewer);
    let mut job = found.job;
    let mut packet = found.task.packet;
    packet.task = job.body.blindness.show_task(viewer, packet.task);
    if let Some(lease) = &found.lease {
        lease.show_on(&mut packet.task);
    }
    if is_withheld {
        packet = withhold_from_packet(packet);
        // This copy of the job is never saved. What it lacks cannot be loaded or sent.
        job.body.reviews.clear();
        job.body.previous.clear();
    }

    let first_look = job.body.blindness.first_looks.get(person).cloned();
    let previous = job.body.changed_files();
    let others = previous
        .iter()
        .map(|file| &file.hash)
        .chain(&first_look)
        .collect();
    store.load_contents_and(&mut job, others).await?;
    compute(job.blobs.total_bytes(), move || {
        fill_in(packet, &job, &previous, first_look)
    })
    .await
}

/// Adds the parts that a stored packet lacks, from the job's loaded blobs.
fn fill_in(
    mut packet: Packet,
    job: &StoredJob,
    previous: &[KeptFile],
    first_look: Option<BlobHash>,
) -> Result<Rendered> {
    let reviews = job.body.review_hashes();
    if packet.attest.is_some() {
        let paths = job.body.state.review_paths().into_iter();
        packet.review_hashes = paths
            .zip(reviews.iter().map(|hash| hash.0.clone()))
            .collect();
    }
    if let Some(hash) = first_look {
        packet.first_look = Some(job.blobs.json(&hash)?);
    }
    packet.input = job.input()?;

    let mut whole = WithKeptReviews::new(&packet, &reviews, &job.blobs)?;
    whole.files = Some(read_files(&job.body.files, &job.blobs)?);
    whole.previous = read_files(previous, &job.blobs)?;
    render(&whole)
}
