//! JSON string tables, flat or nested, and Flutter's ARB.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;
use serde_json::Value;

use super::encoding::Charset;
use super::format::Fault;
use super::splice::{self, Change, Escapes, Patch};
use super::strings::{self, Entry, PLURAL_FORMS, Plural, Step, Table};
use super::{Document, Format, backslash, text};
use crate::packet::limits::{NESTING, UNPACKED_BYTES};

/// A number, `true`, `null` or an empty list, shown as it is written.
const LITERAL: &str = "literal";

pub fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) {
        let why = error.to_string();
        return Err(Fault {
            line: error.line(),
            why: why.split(" at line ").next().unwrap_or(&why).into(),
        });
    }
    if let Some(at) = too_deep(text) {
        return Err(Fault::at(
            text,
            at,
            format!("it nests more than {NESTING} deep"),
        ));
    }
    let arb = document.format == Format::Arb;
    let mut table = Table::new(text, document);
    let (mut described, mut key_bytes) = (Vec::new(), 0);
    walk(text, &mut |path, node| {
        let raw = &text[node.value.clone()];
        if let (true, Some(Step::Name(name))) = (arb, path.first())
            && let Some(name) = name.strip_prefix('@')
        {
            if path.len() == 1 {
                described.push((
                    name.to_owned(),
                    serde_json::from_str::<Value>(raw).unwrap_or_default(),
                ));
            }
        } else if node.members.is_none()
            && (!path.is_empty() || !raw.starts_with(['{', '[']))
            && key_bytes <= UNPACKED_BYTES
        {
            let mut entry = Entry {
                key: dotted(path),
                whole: node.start..node.value.end,
                ..Entry::default()
            };
            key_bytes += entry.key.len();
            entry.plural = entry
                .key
                .rsplit_once('_')
                .filter(|(_, form)| PLURAL_FORMS.contains(form))
                .map(plural);
            if raw.starts_with('"') {
                entry.raw = Some(node.value.start + 1..node.value.end - 1);
            } else {
                (entry.raw, entry.flags) = (Some(node.value.clone()), vec![LITERAL.into()]);
            }
            table.push(entry, &Strings::default());
        }
    });
    if key_bytes > UNPACKED_BYTES {
        return Err(Fault {
            line: 1,
            why: "its keys are too long to spell out".into(),
        });
    }
    keep_real_plurals(&mut table.document.entries);
    describe(table.document, described);
    table.finish();
    Ok(())
}

fn plural((group, form): (&str, &str)) -> Plural {
    Plural {
        group: group.into(),
        form: form.into(),
    }
}

/// i18next's forms always include `_other`. Without it, `step_one` and `step_two` are just keys.
fn keep_real_plurals(entries: &mut [Entry]) {
    let others = entries
        .iter()
        .filter_map(|entry| entry.plural.as_ref())
        .filter(|plural| plural.form == "other");
    let groups: foldhash::HashSet<_> = others.map(|plural| plural.group.clone()).collect();
    for entry in entries {
        entry
            .plural
            .take_if(|plural| !groups.contains(&plural.group));
    }
}

/// ARB's `@key` objects become notes, and its `@@` attributes notices.
fn describe(document: &mut Document, described: Vec<(String, Value)>) {
    if described.is_empty() {
        return;
    }
    let keys: HashMap<_, _> = document
        .entries
        .iter()
        .enumerate()
        .map(|(at, entry)| (entry.key.clone(), at))
        .collect();
    for (name, about) in described {
        match (keys.get(&name).map(|&at| &mut document.entries[at]), about) {
            (_, Value::String(locale)) if name == "@locale" => document.language = Some(locale),
            (Some(entry), Value::Object(about)) => {
                for (field, value) in about {
                    if matches!(
                        field.trim_start_matches("x-"),
                        "maxLength" | "max-length" | "max_length"
                    ) {
                        entry.max_length = value.as_u64().map(|length| length as usize);
                    }
                    match value {
                        Value::String(note) if field == "description" => entry.add_note(&note),
                        Value::String(note) => entry.add_note(&format!("{field}: {note}")),
                        Value::Object(fields) if fields.is_empty() => {}
                        other => entry.add_note(&format!("{field}: {other}")),
                    }
                }
            }
            (_, about) => document.notices.push(format!("@{name}: {about}")),
        }
    }
}

fn dotted(path: &[Step]) -> String {
    let mut key = String::new();
    for (depth, step) in path.iter().enumerate() {
        key.push_str(if depth > 0 { "." } else { "" });
        match step {
            Step::Name(name) => key.push_str(name),
            Step::Index(index) => drop(write!(key, "{index}")),
        }
    }
    key
}

/// The byte at which `text` nests past the limit.
pub fn too_deep(text: &str) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0_usize);
    while at < bytes.len() {
        match bytes[at] {
            b'"' => at = string_end(bytes, at) - 1,
            b'{' | b'[' if depth == NESTING => return Some(at),
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    None
}

fn string_end(bytes: &[u8], start: usize) -> usize {
    backslash::string_end(bytes, start).unwrap_or(bytes.len())
}

struct Node {
    /// Of its key, if it has one.
    start: usize,
    value: Range<usize>,
    /// In an object or list that is not empty: how many, and the bytes of the last.
    members: Option<(usize, Range<usize>)>,
}

/// Visits each value of valid JSON, after its members.
fn walk(text: &str, visit: &mut dyn FnMut(&[Step], &Node)) {
    fn skip(text: &str, at: usize) -> usize {
        at + text.as_bytes()[at..]
            .iter()
            .take_while(|byte| byte.is_ascii_whitespace() || b",:".contains(byte))
            .count()
    }
    fn value(
        text: &str,
        start: usize,
        from: usize,
        path: &mut Vec<Step>,
        visit: &mut dyn FnMut(&[Step], &Node),
    ) -> usize {
        let (bytes, mut members) = (text.as_bytes(), None);
        let end = match bytes[from] {
            b'"' => string_end(bytes, from),
            open @ (b'{' | b'[') => {
                let (mut at, mut count) = (skip(text, from + 1), 0);
                while !matches!(bytes[at], b'}' | b']') {
                    let key_end = if open == b'{' {
                        string_end(bytes, at)
                    } else {
                        at
                    };
                    let name = || {
                        Step::Name(
                            Strings::default()
                                .value(&text[at + 1..key_end - 1])
                                .into_owned(),
                        )
                    };
                    path.push(if open == b'{' {
                        name()
                    } else {
                        Step::Index(count)
                    });
                    let end = value(text, at, skip(text, key_end), path, visit);
                    path.pop();
                    count += 1;
                    members = Some((count, at..end));
                    at = skip(text, end);
                }
                at + 1
            }
            _ => {
                from + bytes[from..]
                    .iter()
                    .take_while(|byte| !b",]} \t\r\n".contains(byte))
                    .count()
            }
        };
        visit(
            path,
            &Node {
                start,
                value: from..end,
                members,
            },
        );
        end
    }
    value(text, skip(text, 0), skip(text, 0), &mut Vec::new(), visit);
}

/// The path of each of these entries, which are in order. A dotted key alone does not say how it nests.
pub fn paths(document: &Document, entries: impl Iterator<Item = usize>) -> Vec<Vec<Step>> {
    let (mut wanted, mut paths) = (
        entries
            .map(|entry| &document.entries[entry].whole)
            .peekable(),
        Vec::new(),
    );
    walk(&document.buffer.file, &mut |path, node| {
        while wanted
            .next_if(|whole| **whole == (node.start..node.value.end) || whole.is_empty())
            .is_some()
        {
            paths.push(path.to_vec());
        }
    });
    paths
}

#[derive(Default)]
struct Strings {
    charset: Charset,
    /// The file spells everything beyond ASCII as escapes.
    ascii: bool,
}

impl Escapes for Strings {
    fn scan(&self, raw: &str, piece: &mut dyn FnMut(Range<usize>, &str)) -> bool {
        backslash::scan(raw, 0..raw.len(), piece, |rest| {
            match rest.bytes().next()? {
                b'u' => backslash::utf16_escape(rest),
                letter => b"ntrbf\"\\/"
                    .iter()
                    .position(|&known| known == letter)
                    .map(|at| (1, b"\n\t\r\x08\x0c\"\\/"[at].into())),
            }
        })
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        let quoted = Value::from(text).to_string();
        let escaped = |c: char| !c.is_ascii() && (self.ascii || !self.charset.holds(c));
        let spell = |c| {
            if escaped(c) {
                backslash::as_utf16_escape(c)
            } else {
                c.into()
            }
        };
        vec![quoted[1..quoted.len() - 1].chars().map(spell).collect()]
    }
}

pub fn write(
    document: &Document,
    present: &[Change],
    missing: &[Change],
) -> Result<Vec<Patch>, String> {
    let file = &document.buffer.file;
    let strings = Strings {
        charset: document.charset,
        ascii: file.is_ascii() && !document.buffer.decoded.is_ascii(),
    };
    let quoted = |text: &str| splice::spell(&strings, text).map(|written| format!("\"{written}\""));
    let written = |&(segment, text): &Change| {
        let is_scalar = serde_json::from_str(text)
            .is_ok_and(|value: Value| value.is_number() || value.is_boolean());
        let literal =
            document.entries[segment].has_flag(LITERAL) && is_scalar && text.trim() == text;
        if literal {
            Ok(text.to_owned())
        } else {
            quoted(text)
        }
    };
    let mut patches = Vec::new();
    for change in present {
        let entry = &document.entries[change.0];
        patches.push(match &entry.raw {
            Some(raw) if entry.has_flag(LITERAL) => Patch {
                range: raw.clone(),
                text: written(change)?,
            },
            _ => splice::respell_entry(document, &strings, change)?,
        });
    }
    if missing.is_empty() {
        return Ok(patches);
    }
    let mut nodes = HashMap::default();
    walk(file, &mut |path, node| {
        nodes.insert(
            path.to_vec(),
            Node {
                value: node.value.clone(),
                members: node.members.clone(),
                ..*node
            },
        );
    });
    // Each goes in the deepest object on its path that the file has, after the string above it if that is a sibling.
    let rewritten: foldhash::HashSet<_> = patches.iter().map(|patch| patch.range.clone()).collect();
    let (mut groups, mut group_at) = (
        Vec::<(&Node, Option<Range<usize>>, Vec<Addition>)>::new(),
        HashMap::default(),
    );
    let parents: HashMap<_, _> = nodes
        .iter()
        .map(|(path, node)| (node.value.end, path.split_last()))
        .collect();
    for (change, [above, _]) in missing
        .iter()
        .zip(strings::neighbours(document, missing, |_| true))
    {
        let entry = &document.entries[change.0];
        let flat = [Step::Name(entry.key.clone())];
        let path = if entry.path.is_empty() {
            &flat
        } else {
            &entry.path[..]
        };
        let depth = (0..path.len())
            .rfind(|&depth| nodes.contains_key(&path[..depth]))
            .unwrap_or(0);
        let (parent, opens) = (
            &nodes[&path[..depth]],
            if matches!(path[depth], Step::Name(_)) {
                '{'
            } else {
                '['
            },
        );
        let replaced = rewritten.contains(&parent.value);
        if !file[parent.value.clone()].starts_with(opens) || nodes.contains_key(path) || replaced {
            return Err(format!(
                "{} cannot be added: this file nests it differently from its source",
                entry.key
            ));
        }
        let is_sibling = |whole: &&Range<usize>| {
            parents
                .get(&whole.end)
                .is_some_and(|p| p.is_some_and(|p| *p.1 == path[..depth]))
        };
        let sibling = above
            .map(|entry| &entry.whole)
            .filter(|_| opens == '{' && depth + 1 == path.len());
        let after = sibling
            .filter(is_sibling)
            .or(parent.members.as_ref().map(|members| &members.1))
            .cloned();
        let group = *group_at
            .entry((parent.value.start, after.clone()))
            .or_insert(groups.len());
        if group == groups.len() {
            groups.push((parent, after, Vec::new()));
        }
        groups[group].2.push(Addition {
            path: path[depth..].to_vec(),
            written: written(change)?,
        });
    }
    let first_member = nodes[&[][..]]
        .members
        .as_ref()
        .and_then(|(_, last)| text::indent_at(file, last.start));
    let style = Style {
        line_end: text::line_end(file),
        step: first_member.unwrap_or("  "),
        quoted: &quoted,
    };
    for (parent, after, additions) in groups {
        let (count, additions) = (
            parent.members.as_ref().map_or(0, |members| members.0),
            additions.iter().collect(),
        );
        patches.push(match after {
            Some(after) => {
                let members =
                    style.members(additions, 0, count, text::indent_at(file, after.start))?;
                Patch::insert(after.end, format!(",{members}"))
            }
            None => {
                let indent = text::indent_at(file, parent.start);
                Patch::insert(parent.value.start + 1, style.body(additions, 0, indent)?)
            }
        });
    }
    Ok(patches)
}

struct Addition {
    path: Vec<Step>,
    written: String,
}

/// How the file is laid out. An indent of none means all on one line.
struct Style<'a> {
    line_end: &'a str,
    step: &'a str,
    quoted: &'a dyn Fn(&str) -> Result<String, String>,
}

impl Style<'_> {
    fn new_line(&self, indent: Option<&str>) -> String {
        indent.map_or(String::new(), |indent| format!("{}{indent}", self.line_end))
    }

    /// What goes between the brackets of a new or empty object or list.
    fn body(
        &self,
        additions: Vec<&Addition>,
        depth: usize,
        indent: Option<&str>,
    ) -> Result<String, String> {
        let inner = indent.map(|indent| format!("{indent}{}", self.step));
        Ok(self.members(additions, depth, 0, inner.as_deref())? + &self.new_line(indent))
    }

    /// Members to follow the `count` that are there.
    fn members(
        &self,
        additions: Vec<&Addition>,
        depth: usize,
        count: usize,
        indent: Option<&str>,
    ) -> Result<String, String> {
        let mut members = Vec::new();
        for group in additions.chunk_by(|a, b| {
            a.path[depth] == b.path[depth] && a.path.len().min(b.path.len()) > depth + 1
        }) {
            let label = match &group[0].path[depth] {
                Step::Name(name) => format!("{}: ", (self.quoted)(name)?),
                Step::Index(index) if *index == count + members.len() => String::new(),
                Step::Index(_) => return Err("fill in the earlier items of that list first".into()),
            };
            let value = match group[0].path.get(depth + 1) {
                None => group[0].written.clone(),
                Some(Step::Name(_)) => {
                    format!("{{{}}}", self.body(group.to_vec(), depth + 1, indent)?)
                }
                Some(Step::Index(_)) => {
                    format!("[{}]", self.body(group.to_vec(), depth + 1, indent)?)
                }
            };
            members.push(format!("{}{label}{value}", self.new_line(indent)));
        }
        Ok(members.join(","))
    }
}
