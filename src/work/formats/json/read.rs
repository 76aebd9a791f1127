//! Reading JSON as a string table, whose keys are paths joined with dots.

use std::fmt::Write;

use foldhash::HashSet;
use serde::de::IgnoredAny;

use super::escapes::JsonString;
use super::walk::{Node, too_deep, walk};
use crate::work::formats::common::contract::Fault;
use crate::work::formats::common::table::Table;
use crate::work::model::{Document, LITERAL, PLURAL_FORMS, Plural, Step, TableString};

/// Reads each value that has no members as a string. `takes` is first shown every value, with its
/// path and as it is written, and returns true for those that are to be left out.
pub fn read_except(
    text: &str,
    document: &mut Document,
    mut takes: impl FnMut(&[Step], &str) -> bool,
) -> Result<(), Fault> {
    validate(text)?;
    let mut table = Table::new(text, document);
    walk(text, &mut |path, node| {
        let raw = &text[node.value.clone()];
        if takes(path, raw) {
            return;
        }
        let is_the_table = path.is_empty() && raw.starts_with(['{', '[']);
        // Each key repeats the names above it, so past the limit a small file could still spell out gigabytes.
        if node.members.is_none() && !is_the_table && !table.document.meter.is_over() {
            table.push(string_at(path, node, raw), &JsonString::default());
        }
    });
    keep_real_plurals(&mut table.document.strings);
    table.finish();
    Ok(())
}

fn validate(text: &str) -> Result<(), Fault> {
    if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
        let message = error.to_string();
        let without_place = message.split(" at line ").next().unwrap_or(&message);
        return Err(Fault::on_line(error.line(), without_place));
    }
    match too_deep(text) {
        Some(at) => Err(Fault::too_deep(text, at)),
        None => Ok(()),
    }
}

fn string_at(path: &[Step], node: &Node, raw: &str) -> TableString {
    let mut string = TableString {
        key: dotted(path),
        whole: node.whole(),
        ..TableString::default()
    };
    if let Some((group, form)) = string.key.rsplit_once('_')
        && PLURAL_FORMS.contains(&form)
    {
        string.plural = Some(Plural::new(group, form));
    }
    if raw.starts_with('"') {
        string.raw = Some(node.value.start + 1..node.value.end - 1);
    } else {
        string.raw = Some(node.value.clone());
        string.flags = vec![LITERAL.into()];
    }
    string
}

fn dotted(path: &[Step]) -> String {
    let mut key = String::new();
    for (depth, step) in path.iter().enumerate() {
        if depth > 0 {
            key.push('.');
        }
        match step {
            Step::Name(name) => key.push_str(name),
            Step::Index(index) => write!(key, "{index}").expect("a string takes any text"),
        }
    }
    key
}

/// i18next's forms always include `_other`. Without it, `step_one` and `step_two` are just keys.
fn keep_real_plurals(strings: &mut [TableString]) {
    let plurals = strings.iter().filter_map(|string| string.plural.as_ref());
    let real: HashSet<_> = plurals
        .filter(|plural| plural.is_other())
        .map(|plural| plural.group.clone())
        .collect();
    for string in strings {
        if string
            .plural_group()
            .is_some_and(|group| !real.contains(group))
        {
            string.plural = None;
        }
    }
}
