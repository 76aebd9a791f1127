//! gettext catalogues. Each plural form is a segment.

use std::ops::Range;

use super::format::Fault;
use super::splice::{self, Change, Escapes, Patch};
use super::strings::{Entry, Plural, Table};
use super::{Document, backslash, text};

/// A message as it is written: its comments, and each keyword with the bytes of its quoted strings.
#[derive(Default)]
struct Message<'a> {
    start: Option<usize>,
    comments: Vec<&'a str>,
    fields: Vec<(&'a str, Range<usize>)>,
}

pub fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    let mut table = Table::new(text, document);
    let (mut message, mut obsolete) = (Message::default(), 0);
    for range in text::lines(text) {
        let line = text[range.clone()].trim_ascii_start();
        let (start, line) = (range.end - line.len(), line.trim_ascii_end());
        let (keyword, string) = line.split_at(line.find('"').unwrap_or(line.len()));
        let (keyword, quoted) = (
            keyword.trim_ascii_end(),
            start + keyword.len()..start + line.len(),
        );
        let last = message.fields.last().map_or("", |(keyword, _)| keyword);
        if last.starts_with("msgstr")
            && (line.starts_with('#') || matches!(keyword, "msgctxt" | "msgid"))
        {
            add(&mut table, text, std::mem::take(&mut message));
        }
        if line.starts_with("#~") {
            obsolete += usize::from(keyword == "#~ msgid");
            message = Message::default();
        } else if line.starts_with('#') {
            message.start.get_or_insert(start);
            message.comments.push(line);
        } else if !line.is_empty() {
            let last = message.fields.last().map_or("", |(keyword, _)| keyword);
            if !may_follow(last, keyword) {
                return Err(Fault::at(text, start, "expected msgid, then msgstr"));
            }
            if !Quoted.scan(string, &mut |_, _| {}) {
                return Err(Fault::at(
                    text,
                    start,
                    "a string has an unclosed or stray quote, or an unknown escape",
                ));
            }
            message.start.get_or_insert(start);
            match message.fields.last_mut() {
                Some((_, strings)) if keyword.is_empty() => strings.end = quoted.end,
                _ => message.fields.push((keyword, quoted)),
            }
        }
    }
    match message.fields.last() {
        Some((last, at)) if !last.starts_with("msgstr") => {
            return Err(Fault::at(text, at.end, "msgstr is missing"));
        }
        _ => add(&mut table, text, message),
    }
    if obsolete > 0 {
        table.document.notices.push(format!(
            "Obsolete entries (#~), which no program reads, are left out: {obsolete}"
        ));
    }
    table.finish();
    Ok(())
}

fn may_follow(last: &str, keyword: &str) -> bool {
    match keyword {
        "" => !last.is_empty(),
        "msgctxt" => last.is_empty(),
        "msgid" => matches!(last, "" | "msgctxt"),
        "msgid_plural" | "msgstr" => last == "msgid",
        _ => form_of(keyword).is_some() && (last == "msgid_plural" || form_of(last).is_some()),
    }
}

fn form_of(keyword: &str) -> Option<u8> {
    keyword
        .strip_prefix("msgstr[")?
        .strip_suffix(']')?
        .parse()
        .ok()
}

fn add(
    table: &mut Table,
    text: &str,
    Message {
        start,
        comments,
        fields,
    }: Message,
) {
    let field = |name: &str| {
        fields
            .iter()
            .find(|field| field.0 == name)
            .map(|field| Quoted.value(&text[field.1.clone()]))
    };
    let (Some(id), Some(mut start)) = (field("msgid"), start) else {
        return;
    };
    let mut shared = Entry {
        context: field("msgctxt").unwrap_or_default().into(),
        ..Entry::default()
    };
    if id.is_empty() && field("msgctxt").is_none() {
        let header = field("msgstr").unwrap_or_default();
        let language = header
            .lines()
            .find_map(|line| line.strip_prefix("Language:"))
            .map(str::trim);
        table.document.language = language
            .filter(|language| !language.is_empty())
            .map(Into::into);
        table.document.notices.push(format!(
            "Header: {}",
            header.lines().collect::<Vec<_>>().join(" · ")
        ));
        return;
    }
    describe(&mut shared, &comments);
    let forms: Vec<_> = fields
        .iter()
        .filter(|(keyword, _)| keyword.starts_with("msgstr"))
        .take(256)
        .collect();
    let plural_id = field("msgid_plural");
    for (keyword, raw) in &forms {
        let mut entry = Entry {
            key: id.to_string(),
            raw: Some(raw.clone()),
            whole: start..raw.end,
            ..shared.clone()
        };
        let form = form_of(keyword);
        let singular = form.is_none_or(|form| form == 0 && forms.len() > 1);
        entry.source = Some(
            plural_id
                .as_ref()
                .filter(|_| !singular)
                .unwrap_or(&id)
                .to_string(),
        );
        if let Some(form) = form {
            entry.key = format!("{id}[{form}]");
            entry.plural = Some(Plural {
                group: id.to_string(),
                form: form.to_string(),
            });
        }
        table.push(entry, &Quoted);
        start = raw.end
            + text[raw.end..]
                .bytes()
                .take_while(u8::is_ascii_whitespace)
                .count();
    }
}

fn describe(entry: &mut Entry, comments: &[&str]) {
    let after = |mark: &'static str| {
        comments
            .iter()
            .filter_map(move |line| line.strip_prefix(mark))
            .map(str::trim)
    };
    entry.flags = after("#,")
        .flat_map(|flags| flags.split(','))
        .map(|flag| flag.trim().into())
        .collect();
    entry.max_length = entry
        .flags
        .iter()
        .find_map(|flag| flag.strip_prefix("max-length:")?.parse().ok());
    if entry.has_flag("fuzzy") {
        entry.add_note("Fuzzy: programs ignore this translation until the flag is removed");
    }
    if !entry.context.is_empty() {
        entry.add_note(&format!("Context: {}", entry.context));
    }
    for note in after("#.").chain(after("# ")) {
        entry.add_note(note);
    }
    for (label, mark) in [("Was:", "#|"), ("In", "#:")] {
        if after(mark).next().is_some() {
            entry.add_note(&format!(
                "{label} {}",
                after(mark).collect::<Vec<_>>().join(" ")
            ));
        }
    }
}

/// C strings, one after another.
struct Quoted;

impl Escapes for Quoted {
    fn scan(&self, raw: &str, piece: &mut dyn FnMut(Range<usize>, &str)) -> bool {
        let (mut at, mut silent_from, mut valid) = (0, 0, raw.starts_with('"'));
        while valid && at < raw.len() {
            let Some(end) = backslash::string_end(raw.as_bytes(), at) else {
                return false;
            };
            if end > at + 2 {
                piece(silent_from..at + 1, "");
                valid &= backslash::scan(raw, at + 1..end - 1, piece, backslash::c_escape);
                silent_from = end - 1;
            }
            at = end
                + raw[end..]
                    .bytes()
                    .take_while(u8::is_ascii_whitespace)
                    .count();
            valid &= at == raw.len() || raw[at..].starts_with('"');
        }
        if valid && silent_from == 0 {
            silent_from = raw.len() - 1;
            piece(0..silent_from, "");
        }
        piece(silent_from..raw.len(), "");
        valid
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        let spell = |c: char| match c {
            '"' | '\\' | '\n' | '\t' | '\r' => c.escape_default().to_string(),
            '\0'..='\x1f' => format!("\\{:03o}", u32::from(c)),
            _ => c.into(),
        };
        vec![text.chars().map(spell).collect()]
    }

    fn whole_spellings(&self, text: &str) -> Vec<String> {
        self.spellings(text)
            .iter()
            .map(|written| format!("\"{written}\""))
            .collect()
    }

    fn keeps_silent_pieces(&self) -> bool {
        false
    }
}

/// A missing message is added at the end of the file, with all of its plural forms.
pub fn write(
    document: &Document,
    present: &[Change],
    missing: &[Change],
) -> Result<Vec<Patch>, String> {
    let respell = |change| splice::respell_entry(document, &Quoted, change);
    let mut patches = present.iter().map(respell).collect::<Result<Vec<_>, _>>()?;
    let (file, entries) = (&document.buffer.file, &document.entries);
    let field = |keyword: &str, value: &str| {
        splice::spell(&Quoted, value).map(|value| format!("{keyword} {value}\n"))
    };
    let stated = file
        .split_once("nplurals=")
        .and_then(|(_, rest)| rest.get(..1)?.parse().ok());
    let mut added = String::new();
    for forms in missing.chunk_by(|a, b| entries[a.0].shares_message(&entries[b.0])) {
        let entry = &entries[forms[0].0];
        let flags: Vec<_> = entry
            .flags
            .iter()
            .filter(|flag| flag.ends_with("-format"))
            .map(String::as_str)
            .collect();
        added += &if flags.is_empty() {
            "\n".into()
        } else {
            format!("\n#, {}\n", flags.join(", "))
        };
        if !entry.context.is_empty() {
            added += &field("msgctxt", &entry.context)?;
        }
        let Some(plural) = &entry.plural else {
            added += &(field("msgid", &entry.key)? + &field("msgstr", forms[0].1)?);
            continue;
        };
        let siblings: Vec<_> = entries[forms[0].0..]
            .iter()
            .take_while(|next| next.shares_message(entry))
            .collect();
        let last = siblings[siblings.len() - 1];
        added += &(field("msgid", &plural.group)?
            + &field(
                "msgid_plural",
                last.source.as_deref().unwrap_or(&plural.group),
            )?);
        let number = |change: &Change| {
            document
                .plural(change.0)
                .and_then(|form| form.parse::<usize>().ok())
        };
        let count = stated
            .unwrap_or(2)
            .max(forms.iter().filter_map(number).max().unwrap_or(0) + 1);
        for form in 0..count {
            let typed = forms.iter().find(|change| number(change) == Some(form));
            added += &field(
                &format!("msgstr[{form}]"),
                typed.map_or("", |change| change.1),
            )?;
        }
    }
    if !added.is_empty() {
        let ended = if file.ends_with(['\n', '\r']) {
            ""
        } else {
            "\n"
        };
        patches.push(Patch::insert(
            file.len(),
            format!("{ended}{added}").replace('\n', text::line_end(file)),
        ));
    }
    Ok(patches)
}
