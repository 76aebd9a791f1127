//! Writing changes into a catalogue. A missing message is added at the end, with all of its plural forms.

use super::quoted::Quoted;
use crate::work::formats::common::escapes::{rewrite_strings, spell};
use crate::work::formats::common::patch::{Change, Changes, Patch};
use crate::work::model::Document;
use crate::work::text::line_end;

pub fn write(document: &Document, changes: &Changes) -> Result<Vec<Patch>, String> {
    let mut patches = rewrite_strings(document, &Quoted, &changes.present)?;
    if changes.missing.is_empty() {
        return Ok(patches);
    }
    let file = &document.buffer.file;
    let form_count = stated_form_count(file).unwrap_or(2);
    let mut added = String::new();
    if !file.ends_with(['\n', '\r']) {
        added.push('\n');
    }
    let share_message = |a: &Change, b: &Change| {
        document.strings[a.segment].shares_message(&document.strings[b.segment])
    };
    for forms in changes.missing.chunk_by(share_message) {
        added.push('\n');
        added += &message(document, forms, form_count)?;
    }
    patches.push(Patch::insert(
        file.len(),
        added.replace('\n', line_end(file)),
    ));
    Ok(patches)
}

/// How many plural forms the header says that the language has.
fn stated_form_count(file: &str) -> Option<usize> {
    let (_, rest) = file.split_once("nplurals=")?;
    rest.get(..1)?.parse().ok()
}

/// The lines of a new message, from the texts that were typed for its forms.
fn message(document: &Document, forms: &[Change], form_count: usize) -> Result<String, String> {
    let first = &forms[0];
    let string = &document.strings[first.segment];
    let mut lines = String::new();
    let flags = string.flags.iter().map(String::as_str);
    let format_flags: Vec<_> = flags.filter(|flag| flag.ends_with("-format")).collect();
    if !format_flags.is_empty() {
        lines += &format!("#, {}\n", format_flags.join(", "));
    }
    if !string.context.is_empty() {
        lines += &field("msgctxt", &string.context)?;
    }
    let Some(id) = string.plural_group() else {
        lines += &field("msgid", &string.key)?;
        lines += &field("msgstr", first.text)?;
        return Ok(lines);
    };
    // The source of a message's last form is its plural.
    let all_forms = document.strings[first.segment..]
        .iter()
        .take_while(|next| next.shares_message(string));
    let plural_id = all_forms.last().and_then(|last| last.source.as_deref());
    lines += &field("msgid", id)?;
    lines += &field("msgid_plural", plural_id.unwrap_or(id))?;
    let number = |change: &Change| document.plural(change.segment)?.parse::<usize>().ok();
    let highest = forms.iter().filter_map(number).max().unwrap_or(0);
    for form in 0..form_count.max(highest + 1) {
        let typed = forms.iter().find(|change| number(change) == Some(form));
        lines += &field(
            &format!("msgstr[{form}]"),
            typed.map_or("", |change| change.text),
        )?;
    }
    Ok(lines)
}

fn field(keyword: &str, value: &str) -> Result<String, String> {
    Ok(format!("{keyword} {}\n", spell(&Quoted, value)?))
}
