//! Whether new bytes can take a file's place: they must be in its format, and readable.

use super::read::read;
use super::recognise::owner_of;
use crate::packet::limits::SEGMENTS;
use crate::packet::{File, FileRole, Problem, ProblemCode};
use crate::work::formats::Reader;
use crate::work::model::{Format, Unit};
use crate::work::text::extension;

/// How some kinds of file start that we do not read: archives, Office's old formats and pictures.
const SIGNATURES: [&[u8]; 6] = [
    b"PK\x03\x04",
    b"\xd0\xcf\x11\xe0",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"RIFF",
];

/// Refuses a file of `after` that cannot stand in for its namesake in `before`.
pub fn check_replacements(before: &[File], after: &[File]) -> Result<(), Problem> {
    let by_name: foldhash::HashMap<_, _> = before.iter().map(|file| (&file.name, file)).collect();
    for new in after {
        let empty = File::new(&new.name, "");
        let old = by_name.get(&new.name).copied().unwrap_or(&empty);
        if old.bytes != new.bytes
            && let Some(why) = misfit(old, new)
        {
            let detail = format!(
                "{} stays as it was, because its new version {why}",
                new.name
            );
            return Err(Problem::new(ProblemCode::BadEdit, detail));
        }
    }
    Ok(())
}

/// What a file turns out to be.
struct Found {
    format: Format,
    is_text: bool,
    /// Why it is not wholly what it claims to be.
    malformed: Option<String>,
}

impl Found {
    fn in_file(file: &File) -> Self {
        let document = read(file, FileRole::Work, SEGMENTS);
        let damage = (document.charset.damaged).then(|| "has bytes that are not valid text".into());
        Self {
            format: document.format,
            is_text: file.bytes.is_empty() || !document.buffer.file.is_empty(),
            malformed: document.malformed.or(damage),
        }
    }

    fn is_unreadable(&self) -> bool {
        self.format.unit == Unit::Nothing
    }

    fn is_not(&self, wanted: &str) -> String {
        if self.is_unreadable() {
            format!("cannot be read as {wanted}")
        } else {
            format!("is {}, and not {wanted}", self.format.name)
        }
    }
}

/// Completes "its new version …".
fn misfit(old_file: &File, new_file: &File) -> Option<String> {
    let old = Found::in_file(old_file);
    let new = Found::in_file(new_file);
    let promised = owner_of(&extension(&new_file.name));
    let promised_document = promised
        .filter(|format| matches!(format.reader(), Reader::Binary(_)))
        .map(|format| format.format());

    if let Some(promised) = promised_document {
        let is_as_mislabelled = !old.is_text && !old.is_unreadable() && new.format == old.format;
        let fits = new.format == promised || is_as_mislabelled;
        return (!fits).then(|| new.is_not(promised.name));
    }
    if old_file.bytes.is_empty() && promised.is_none() {
        return None;
    }
    if old.is_unreadable() {
        let is_mended = promised.is_some() && new.is_text && new.malformed.is_none();
        let fits = is_mended || new.is_unreadable() && start_alike(old_file, new_file);
        return (!fits).then(|| "is another kind of file".into());
    }
    // A file that was broken already may be mended a step at a time.
    if old.malformed.is_none() && new.malformed.is_some() {
        return new.malformed;
    }
    // Plain lines may come to look like one of the formats that are known by their content.
    let fits = new.format == old.format || old.format.is_lines() && new.is_text;
    (!fits).then(|| new.is_not(old.format.name))
}

fn start_alike(old: &File, new: &File) -> bool {
    let agree_on = |start: &&[u8]| old.bytes.starts_with(start) == new.bytes.starts_with(start);
    SIGNATURES.iter().all(agree_on)
}
