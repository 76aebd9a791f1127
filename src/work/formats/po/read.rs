//! Reading a catalogue line by line, and each of its messages as strings.

use std::borrow::Cow;
use std::ops::Range;

use super::quoted::{Quoted, skip_blanks};
use crate::work::formats::common::contract::Fault;
use crate::work::formats::common::escapes::Escapes;
use crate::work::formats::common::table::Table;
use crate::work::model::{Document, Plural, TableString};
use crate::work::text::lines;

/// Each form copies its message's comments, so their number has a limit.
const MOST_FORMS: usize = 256;

/// A message as it is written.
#[derive(Default)]
struct Message<'a> {
    /// Its first byte, once it has a line.
    start: Option<usize>,
    comments: Vec<&'a str>,
    fields: Vec<Field<'a>>,
}

/// A keyword, such as `msgid`, with the bytes of its quoted strings.
struct Field<'a> {
    keyword: &'a str,
    strings: Range<usize>,
}

/// A line of the file, without the blanks around it.
struct Line<'a> {
    start: usize,
    text: &'a str,
    /// What comes before its first quote. It is empty where a line continues a field.
    keyword: &'a str,
    /// The bytes from its first quote on.
    strings: Range<usize>,
}

impl<'a> Line<'a> {
    fn new(file: &'a str, range: Range<usize>) -> Self {
        let unindented = file[range.clone()].trim_ascii_start();
        let start = range.end - unindented.len();
        let text = unindented.trim_ascii_end();
        let quote = text.find('"').unwrap_or(text.len());
        Self {
            start,
            text,
            keyword: text[..quote].trim_ascii_end(),
            strings: start + quote..start + text.len(),
        }
    }

    fn may_start_a_message(&self) -> bool {
        self.text.starts_with('#') || matches!(self.keyword, "msgctxt" | "msgid")
    }
}

pub fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    let mut table = Table::new(text, document);
    let mut message = Message::default();
    let mut obsolete = 0;
    for range in lines(text) {
        let line = Line::new(text, range);
        if message.is_complete() && line.may_start_a_message() {
            add(&mut table, &std::mem::take(&mut message));
        }
        if line.text.starts_with("#~") {
            obsolete += usize::from(line.keyword == "#~ msgid");
            message = Message::default();
        } else if !line.text.is_empty() {
            message.take_in(line, text)?;
        }
    }
    if let Some(last) = message.fields.last()
        && !message.is_complete()
    {
        return Err(Fault::at(text, last.strings.end, "msgstr is missing"));
    }
    add(&mut table, &message);
    if obsolete > 0 {
        let notice =
            format!("Obsolete entries (#~), which no program reads, are left out: {obsolete}");
        table.document.notices.push(notice);
    }
    table.finish();
    Ok(())
}

impl<'a> Message<'a> {
    fn last_keyword(&self) -> &'a str {
        self.fields.last().map_or("", |field| field.keyword)
    }

    fn is_complete(&self) -> bool {
        self.last_keyword().starts_with("msgstr")
    }

    fn take_in(&mut self, line: Line<'a>, file: &str) -> Result<(), Fault> {
        self.start.get_or_insert(line.start);
        if line.text.starts_with('#') {
            self.comments.push(line.text);
            return Ok(());
        }
        if !may_follow(self.last_keyword(), line.keyword) {
            return Err(Fault::at(file, line.start, "expected msgid, then msgstr"));
        }
        if !Quoted.scan(&file[line.strings.clone()], &mut |_, _| {}) {
            let why = "a string has an unclosed or stray quote, or an unknown escape";
            return Err(Fault::at(file, line.start, why));
        }
        match self.fields.last_mut() {
            Some(field) if line.keyword.is_empty() => field.strings.end = line.strings.end,
            _ => self.fields.push(Field {
                keyword: line.keyword,
                strings: line.strings,
            }),
        }
        Ok(())
    }

    fn value(&self, keyword: &str, file: &'a str) -> Option<Cow<'a, str>> {
        let field = self.fields.iter().find(|field| field.keyword == keyword)?;
        Some(Quoted.value(&file[field.strings.clone()]))
    }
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

/// The 2 of `msgstr[2]`.
fn form_of(keyword: &str) -> Option<u8> {
    keyword
        .strip_prefix("msgstr[")?
        .strip_suffix(']')?
        .parse()
        .ok()
}

/// Adds a string for each of a message's translations.
fn add(table: &mut Table, message: &Message) {
    let file = table.text();
    let Some(id) = message.value("msgid", file) else {
        return;
    };
    let Some(mut start) = message.start else {
        return;
    };
    let context = message.value("msgctxt", file);
    if id.is_empty() && context.is_none() {
        let header = message.value("msgstr", file).unwrap_or_default();
        table.document.header = message.fields.last().map(|field| field.strings.clone());
        return read_header(table.document, &header);
    }
    let mut shared = TableString {
        context: context.unwrap_or_default().into(),
        ..TableString::default()
    };
    describe(&mut shared, &message.comments);
    let plural_id = message.value("msgid_plural", file);
    let translations = message
        .fields
        .iter()
        .filter(|field| field.keyword.starts_with("msgstr"));
    let has_several_forms = translations.clone().count() > 1;
    for Field { keyword, strings } in translations.take(MOST_FORMS) {
        let mut string = TableString {
            raw: Some(strings.clone()),
            whole: start..strings.end,
            ..shared.clone()
        };
        let mut source = &id;
        if let Some(form) = form_of(keyword) {
            string.key = format!("{id}[{form}]");
            string.plural = Some(Plural::new(id.as_ref(), form.to_string()));
            // The only form of a language such as Japanese translates the plural.
            let is_singular = form == 0 && has_several_forms;
            if !is_singular {
                source = plural_id.as_ref().unwrap_or(&id);
            }
        } else {
            string.key = id.to_string();
        }
        string.source = Some(source.to_string());
        table.push(string, &Quoted);
        start = skip_blanks(file, strings.end);
    }
}

fn read_header(document: &mut Document, header: &str) {
    let stated = header
        .lines()
        .find_map(|line| line.strip_prefix("Language:"));
    let language = stated
        .map(str::trim)
        .filter(|language| !language.is_empty());
    document.language = language.map(Into::into);
    document.plural_count = header
        .split_once("nplurals")
        .and_then(|(_, rest)| rest.split(['=', ';']).nth(1)?.trim().parse().ok());
    document.plural_formula = header
        .lines()
        .find_map(|line| Some(line.strip_prefix("Plural-Forms:")?.into()));
    let lines: Vec<_> = header.lines().collect();
    document
        .notices
        .push(format!("Header: {}", lines.join(" · ")));
}

/// Gives a string the flags, limit and note that its comments state.
fn describe(string: &mut TableString, comments: &[&str]) {
    let marked = |mark: &'static str| {
        comments
            .iter()
            .filter_map(move |line| line.strip_prefix(mark))
            .map(str::trim)
    };
    let flags = marked("#,").flat_map(|flags| flags.split(','));
    string.flags = flags.map(|flag| flag.trim().into()).collect();
    string.max_length = string
        .flags
        .iter()
        .find_map(|flag| flag.strip_prefix("max-length:")?.parse().ok());
    if string.has_flag("fuzzy") {
        string.add_note("Fuzzy: programs ignore this translation until the flag is removed");
    }
    if !string.context.is_empty() {
        string.add_note(&format!("Context: {}", string.context));
    }
    for note in marked("#.").chain(marked("# ")) {
        string.add_note(note);
    }
    for (label, mark) in [("Was:", "#|"), ("In", "#:")] {
        let lines: Vec<_> = marked(mark).collect();
        if !lines.is_empty() {
            string.add_note(&format!("{label} {}", lines.join(" ")));
        }
    }
}
