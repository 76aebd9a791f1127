//! Merges an affirmative review's offers into the work. No model takes part, so the words that were
//! attacked or ruled on are the very words that go in.

use std::collections::BTreeMap;

use super::rewrite::{NewTexts, rewritten};
use crate::lens::failure::Failure;
use crate::lens::step::{ADDITIONS_FILE, StepRun};
use crate::packet::{File, Offer};
use crate::work::{Document, Kind, Layout};

/// Gives the files that the offers marked as merged have changed.
pub fn merge(run: StepRun, offers: &[Offer]) -> Result<Vec<File>, Failure> {
    let mut by_file: BTreeMap<&str, Vec<&Offer>> = BTreeMap::new();
    for offer in offers.iter().filter(|offer| offer.merged == Some(true)) {
        by_file.entry(&offer.file).or_default().push(offer);
    }
    let mut changed = Vec::new();
    let mut unplaced = Vec::new();
    for (name, offers) in by_file {
        if let Some((file, document)) = run.files().find(|(file, _)| file.name == name)
            && let Some(last) = last_extendable_segment(document)
        {
            changed.push(rewritten(
                file,
                document,
                &extended_texts(document, last, &offers),
            )?);
        } else {
            unplaced.extend(offers.iter().map(|offer| offer.text.as_str()));
        }
    }
    if !unplaced.is_empty() {
        changed.push(additions_file(run, &unplaced));
    }
    Ok(changed)
}

/// The last segment that has text, if the document is one that can be added to.
fn last_extendable_segment(document: &Document) -> Option<usize> {
    if !document.editable || document.layout == Layout::Grid {
        return None;
    }
    (0..document.len()).rfind(|&segment| {
        !document.text(segment).trim().is_empty() && document.segments[segment].kind != Kind::Meta
    })
}

/// Appends each offer to the segment that it follows, or to the segment `last` if it names none.
fn extended_texts(document: &Document, last: usize, offers: &[&Offer]) -> NewTexts {
    let gap = match document.layout {
        Layout::Strings => " ",
        Layout::Prose => "\n\n",
        _ => "\n",
    };
    let mut texts = NewTexts::new();
    for offer in offers {
        let segment = match offer.after {
            Some(number) if (1..=document.len()).contains(&number) => number - 1,
            _ => last,
        };
        let text = texts
            .entry(segment)
            .or_insert_with(|| document.text(segment).into());
        text.push_str(gap);
        text.push_str(&offer.text);
    }
    texts
}

fn additions_file(run: StepRun, additions: &[&str]) -> File {
    let mut bytes = run
        .file_named(ADDITIONS_FILE)
        .map(|earlier| earlier.bytes.to_vec())
        .unwrap_or_default();
    bytes.extend_from_slice(additions.join("\n\n").as_bytes());
    bytes.push(b'\n');
    File::new(ADDITIONS_FILE, bytes)
}
