//! Flutter's ARB: JSON in which `@key` describes `key`, and `@@name` describes the file.

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::common::contract::{Extensions, Fault, FileFormat, Reader, TextReader, Writer};
use super::common::patch::Patch;
use super::json::{self, Json};
use crate::packet::JsonOutline;
use crate::work::model::{Document, Format, Layout, PlaceholderDialect, Step, TableString, Unit};

pub struct Arb;

impl FileFormat for Arb {
    fn format(&self) -> Format {
        Format {
            id: "arb",
            name: "ARB",
            layout: Layout::Strings,
            unit: Unit::Value,
            placeholders: PlaceholderDialect::Flutter,
            opens_in_viewer: false,
        }
    }

    fn extensions(&self) -> Extensions {
        Extensions::own(&["arb"])
    }

    fn reader(&self) -> Reader {
        Reader::Text(TextReader {
            sniff: None,
            too_deep: Some(json::too_deep),
            read,
        })
    }

    fn writer(&self) -> Writer {
        Json.writer()
    }

    /// Its plural forms are cases inside its messages, so only `@@locale` changes.
    fn adapt(&self, table: &Document, language: &str) -> Result<Vec<Patch>, String> {
        let mut patches = Vec::new();
        json::walk(&table.buffer.file, &mut |path, node| {
            if matches!(path, [Step::Name(name)] if name == "@@locale") {
                let text = Value::from(language.replace('-', "_")).to_string();
                patches.push(Patch {
                    range: node.value.clone(),
                    text,
                });
            }
        });
        Ok(patches)
    }

    fn key_paths(&self, table: &Document, strings: &[usize]) -> Vec<Vec<Step>> {
        Json.key_paths(table, strings)
    }
}

/// A member of the file whose name starts with `@`.
struct Description {
    /// Its name without the first `@`.
    subject: String,
    json: String,
}

fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    let mut descriptions = Vec::new();
    let allowed = document.meter.left();
    let mut weight = 0;
    json::read_except(text, document, |path, raw| {
        let Some(Step::Name(name)) = path.first() else {
            return false;
        };
        let Some(subject) = name.strip_prefix('@') else {
            return false;
        };
        if path.len() == 1 && weight <= allowed {
            weight += 2 + JsonOutline::of(raw.as_bytes()).values * 2;
            descriptions.push(Description {
                subject: subject.into(),
                json: raw.into(),
            });
        }
        true
    })?;
    if !descriptions.is_empty() && document.meter.admits(weight) {
        describe(document, descriptions);
        document.meter.release(weight);
    }
    Ok(())
}

/// Descriptions of strings become their notes, and any others become notices.
fn describe(document: &mut Document, descriptions: Vec<Description>) {
    let numbered = document.strings.iter().enumerate();
    let index_of: HashMap<_, _> = numbered
        .map(|(index, string)| (string.key.clone(), index))
        .collect();
    for Description { subject, json } in descriptions {
        let value = serde_json::from_str(&json).unwrap_or_default();
        match (index_of.get(&subject), value) {
            (_, Value::String(locale)) if subject == "@locale" => document.language = Some(locale),
            (Some(&index), Value::Object(fields)) => {
                describe_string(&mut document.strings[index], fields)
            }
            (_, value) => document.notices.push(format!("@{subject}: {value}")),
        }
    }
}

fn describe_string(string: &mut TableString, fields: Map<String, Value>) {
    for (field, value) in fields {
        if matches!(
            field.trim_start_matches("x-"),
            "maxLength" | "max-length" | "max_length"
        ) {
            string.max_length = value.as_u64().map(|length| length as usize);
        }
        match value {
            Value::String(note) if field == "description" => string.add_note(&note),
            Value::String(note) => string.add_note(&format!("{field}: {note}")),
            Value::Object(inner) if inner.is_empty() => {}
            other => string.add_note(&format!("{field}: {other}")),
        }
    }
}
