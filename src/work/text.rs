//! Plain text, a segment a line.

use super::{Document, Layout, Segment};
use crate::packet::{File, FileRole};

pub fn read(file: &File, role: FileRole) -> Document {
    let buffer = String::from_utf8_lossy(&file.bytes).into_owned();
    let segment = |(line, text): (u32, &str)| {
        let start = (text.as_ptr().addr() - buffer.as_ptr().addr()) as u32;
        Segment { text: start..start + text.len() as u32, line, ..Segment::default() }
    };
    Document {
        name: file.name.clone(),
        role,
        layout: Layout::Prose,
        editable: role == FileRole::Work && !file.read_only,
        source: None,
        paired: false,
        segments: (1..).zip(buffer.lines()).map(segment).collect(),
        sections: Vec::new(),
        not_shown: Vec::new(),
        notices: Vec::new(),
        buffer,
    }
}
