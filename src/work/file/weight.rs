//! What a file will count towards the limit on segments, as far as that can be told before it is read.

use super::recognise;
use crate::packet::File;
use crate::packet::limits::MIB;
use crate::work::formats::{self, Package};
use crate::work::model::{Format, Layout, Unit};
use crate::work::text::{extension, line_count};

/// A document that unpacks to less than this cannot come near the limit with cells or paragraphs.
const LIGHT_UNPACKED_BYTES: u64 = 16 * MIB as u64;

/// What is counted before a text is read. The readers of tables count their strings and cells as they go.
pub struct Foreseen {
    pub kept: usize,
    /// What the reader needs only while it runs.
    pub passing: usize,
}

impl Foreseen {
    pub fn of(format: Format, text: &str) -> Self {
        let kept = match format.unit {
            Unit::Line => line_count(text),
            // Each line may also start a section.
            Unit::DiffLine => 2 * line_count(text),
            _ => 0,
        };
        let is_xml = format.layout == Layout::Strings && text.trim_start().starts_with('<');
        // XML's tree has up to two nodes for each tag, and an attribute for each equals sign.
        let passing = if is_xml {
            2 * count(b'<', text.as_bytes()) + count(b'=', text.as_bytes())
        } else {
            0
        };
        Self { kept, passing }
    }
}

/// About what a file counts as, or none if it must be read to tell. It spares an order the reading of its code, its
/// prose and its smaller documents.
pub fn weight_unread(File { name, bytes, .. }: &File) -> Option<usize> {
    let extension = extension(name);
    if recognise::binary(&extension, bytes).is_some() {
        let is_heavy = Package::is_zip(bytes)
            && Package::open(bytes).is_ok_and(|zip| zip.stated_size() > LIGHT_UNPACKED_BYTES);
        return (!is_heavy).then_some(0);
    }
    let mut possible = formats::all()
        .filter(|format| format.extensions().includes(&extension))
        .peekable();
    let is_lines = possible.peek().is_some() && possible.all(|format| format.format().is_lines());
    is_lines.then(|| count(b'\n', bytes).max(count(b'\r', bytes)))
}

fn count(byte: u8, bytes: &[u8]) -> usize {
    memchr::memchr_iter(byte, bytes).count()
}
