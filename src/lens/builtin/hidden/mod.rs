//! `hidden`: invisible, bidi and look-alike characters that change what a reader believes.

mod invisible;
mod lookalike;

use invisible::Setting;

use super::declaration::{BuiltIn, Compared};
use super::notes::Notes;
use super::select::work_documents;
use crate::flow::LensDef;
use crate::work::{Kind, Layout, Position, Work};

pub const LENS: BuiltIn = BuiltIn {
    name: "hidden",
    aliases: &[],
    revision: 1,
    suits,
    check,
};

fn suits(work: &Work) -> bool {
    work_documents(work).next().is_some()
}

fn check<'a>(work: &'a Work, _: &LensDef, notes: &mut Notes) -> Vec<Compared<'a>> {
    for (index, document) in work_documents(work) {
        let in_code = matches!(document.layout, Layout::Code | Layout::Diff);
        for (segment, about) in document.segments.iter().enumerate() {
            // A diff answers for the lines that it adds, the files that it names and its commit message.
            let answers_for_it = document.layout != Layout::Diff
                || matches!(about.kind, Kind::Added | Kind::Heading | Kind::Meta);
            let text = document.text(segment);
            if !answers_for_it || is_plain_ascii(text) {
                continue;
            }
            let at = Position {
                document: index,
                segment,
            };
            let setting = Setting {
                in_code,
                on_first_line: about.line <= 1,
            };
            invisible::find(text, setting, |fault| notes.add(at, fault));
            lookalike::find(text, |fault| notes.add(at, fault));
        }
    }
    // It compares the work with nothing.
    Vec::new()
}

fn is_plain_ascii(text: &str) -> bool {
    // A fold has no early exit, which lets the compiler test many bytes at once.
    text.bytes().fold(true, |plain, byte| {
        plain & matches!(byte, b' '..=b'~' | b'\t' | b'\n')
    })
}
