//! Asks a model whether a redo made progress, on the two versions of the work alone.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::lens::blocking::blocking;
use crate::lens::step::StepRun;
use crate::lens::wording::WORDING;
use crate::packet::File;
use crate::work::{Document, Work};

const MOST_CHANGES: usize = 200;
/// After this long, the diff of one file settles for a coarser result.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// The probability that the last redo changed nothing that matters, or `None` if that cannot be judged.
pub async fn stalled(run: StepRun<'_>) -> Option<f64> {
    let model = run.model(None).ok()?;
    let changes = blocking(|| all_changes(run))?;
    // The model is shown all of the changes or none, since on a part it could call real progress none.
    if changes.is_empty() || changes.len() > MOST_CHANGES {
        return None;
    }
    let state = json!({"changes": changes});
    if state.to_string().len() > model.room() {
        return None;
    }
    model.check(&state, &WORDING.stalled).await.ok()
}

/// Gives `None` if a file of the last round is gone.
fn all_changes(run: StepRun) -> Option<Vec<Value>> {
    let previous = run.job.previous.iter();
    let previous: Vec<_> = previous
        .map(|file| File::new(&file.name, file.bytes.clone()))
        .collect();
    let mut changes = Vec::new();
    for old in &Work::read(&previous).documents {
        let new = run.work.documents.iter().find(|new| new.name == old.name)?;
        changes.extend(changes_between(old, new));
    }
    Some(changes)
}

fn changes_between(old: &Document, new: &Document) -> Vec<Value> {
    let before = texts(old);
    let after = texts(new);
    let deadline = Instant::now() + DIFF_TIME;
    capture_diff_slices_deadline(Algorithm::Myers, &before, &after, Some(deadline))
        .into_iter()
        .filter(|change| change.tag() != DiffTag::Equal)
        .map(|change| json!({"before": before[change.old_range()], "after": after[change.new_range()]}))
        .collect()
}

fn texts(document: &Document) -> Vec<&str> {
    (0..document.len())
        .map(|segment| document.text(segment))
        .collect()
}
