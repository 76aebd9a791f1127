//! Android's strings.xml. Values read as the app shows them: unescaped, with blanks collapsed and `<xliff:g>` gone.

use std::ops::Range;

use foldhash::HashMap;
use roxmltree::Node;

use super::format::Fault;
use super::splice::{self, Change, Escapes, Patch};
use super::strings::{self, Entry, Plural, Slot, Step, Table, UNTRANSLATABLE};
use super::xml::{self, Inline, Token};
use super::{Document, backslash, text};

const TAGS: &str = "a annotation b big br em font i li p s small strike strong sub sup tt u";

pub fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    let tree = xml::parse(text)?;
    let mut table = Table::new(text, document);
    let escapes = Resource(Inline::for_reading());
    for node in tree.root_element().children().filter(Node::is_element) {
        let (kind, name) = (
            node.tag_name().name(),
            node.attribute("name").unwrap_or_default(),
        );
        let is_list = kind == "plurals" || kind.ends_with("array");
        // A number, colour or size, which is not translated.
        let is_setting = !is_list && kind != "string";
        if is_setting && !node.has_children() && name.is_empty() {
            // Such as `<skip/>` and `<eat-comment/>`, which only steer the comments.
            continue;
        }
        if is_setting && node.first_element_child().is_some() {
            return Err(Fault::at(
                text,
                node.range().start,
                format!("<{kind}> is not a string"),
            ));
        }
        let mut shared = Entry {
            key: name.into(),
            ..Entry::default()
        };
        shared.context = if is_setting {
            kind
        } else {
            node.attribute("product").unwrap_or_default()
        }
        .into();
        shared
            .flags
            .extend(is_setting.then(|| UNTRANSLATABLE.into()));
        add_comments(&mut shared, node);
        for (attribute, flag) in [
            ("translatable", UNTRANSLATABLE),
            ("formatted", "unformatted"),
        ] {
            shared
                .flags
                .extend((node.attribute(attribute) == Some("false")).then(|| flag.into()));
        }
        shared.max_length =
            xml::attribute(node, "maxLength").and_then(|length| length.parse().ok());
        let items = if is_list {
            xml::children(node, "item").collect()
        } else {
            vec![node]
        };
        for (index, item) in items.into_iter().enumerate() {
            let mut entry = Entry {
                whole: item.range(),
                ..shared.clone()
            };
            if kind == "plurals" {
                let form = item.attribute("quantity").unwrap_or_default();
                entry.key = format!("{name}[{form}]");
                entry.plural = Some(Plural {
                    group: name.into(),
                    form: form.into(),
                });
            } else if is_list {
                (entry.key, entry.path) = (
                    format!("{name}[{index}]"),
                    vec![Step::Name(name.into()), Step::Index(index)],
                );
            }
            if is_list {
                add_comments(&mut entry, item);
            }
            xml::set_value(&mut entry, item);
            table.push(entry, &escapes);
        }
    }
    table.finish();
    Ok(())
}

/// The comments just above `node`, and the one after it on its line.
fn add_comments(entry: &mut Entry, node: Node) {
    let breaks = |node: &Node| {
        node.text()
            .filter(|_| node.is_text())
            .map_or(0, |text| text.matches('\n').count())
    };
    let trails = |comment: &Node| {
        let before = comment
            .prev_siblings()
            .skip(1)
            .take(2)
            .find(|node| !node.is_text() || breaks(node) > 0);
        before.is_some_and(|node| node.is_element())
            && comment.next_sibling().is_some_and(|next| breaks(&next) > 0)
    };
    let above = node
        .prev_siblings()
        .skip(1)
        .take_while(|node| !node.is_element() && breaks(node) < 2);
    let above: Vec<_> = above
        .filter(|node| node.is_comment() && !trails(node))
        .collect();
    let after = node
        .next_siblings()
        .skip(1)
        .take(2)
        .take_while(|node| !node.is_element())
        .find(Node::is_comment);
    for comment in above.into_iter().rev().chain(after.filter(trails)) {
        entry.add_note(comment.text().unwrap_or_default());
    }
}

/// Android's own escapes, on top of XML's.
struct Resource<'a>(Inline<'a>);

impl Escapes for Resource<'_> {
    fn scan(&self, raw: &str, piece: &mut dyn FnMut(Range<usize>, &str)) -> bool {
        let mut reader = Unescaper {
            raw,
            piece,
            quoted: false,
            started: false,
            held: Vec::new(),
            skip_to: 0,
            escape: None,
            valid: true,
        };
        let closed = xml::tokens(raw, &mut |kind, range, reads| match kind {
            Token::Text if raw[range.clone()] != *reads => reader.character(range, reads),
            Token::Text => {
                for (at, c) in reads.char_indices() {
                    let range = range.start + at..range.start + at + c.len_utf8();
                    reader.character(range.clone(), &raw[range]);
                }
            }
            Token::Tag if !xml::tag_name(reads).ends_with(":g") => {
                reader.emit(range, &reads.replace("\r\n", "\n"))
            }
            _ => reader.held.push((range, false)),
        });
        reader.started = false;
        reader.release();
        closed
            && reader.valid
            && !reader.quoted
            && reader.escape.is_none()
            && self.0.well_formed(raw)
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        let spell = |text: &str, keep_blanks: bool| {
            let escape = |(at, c): (usize, char)| match c {
                '"' | '\'' | '\\' | '\n' | '\t' => c.escape_default().to_string(),
                '@' | '?' if at == 0 => format!("\\{c}"),
                ' ' if keep_blanks
                    && (at == 0 || at + 1 == text.len() || text[..at].ends_with(' ')) =>
                {
                    "\\u0020".into()
                }
                c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                    backslash::as_utf16_escape(c)
                }
                c => c.into(),
            };
            text.char_indices().map(escape).collect()
        };
        [false, true]
            .into_iter()
            .flat_map(|keep| self.0.spell_with(text, &|text| spell(text, keep)))
            .collect()
    }
}

struct Unescaper<'a> {
    raw: &'a str,
    piece: &'a mut dyn FnMut(Range<usize>, &str),
    quoted: bool,
    /// Something has been read, so a blank now is between words.
    started: bool,
    /// Silent stretches and blanks (true), held back until it is known whether words follow.
    held: Vec<(Range<usize>, bool)>,
    skip_to: usize,
    /// Where the backslash is, after one.
    escape: Option<usize>,
    valid: bool,
}

impl Unescaper<'_> {
    fn character(&mut self, range: Range<usize>, reads: &str) {
        if range.start < self.skip_to {
            return;
        }
        if let Some(start) = self.escape.take() {
            self.valid &= start + 1 == range.start;
            let start = self
                .held
                .last()
                .map_or(start, |(held, _)| held.end.max(start));
            return match (reads, backslash::utf16_escape(&self.raw[range.start..])) {
                (_, Some((length, c))) => {
                    self.skip_to = range.start + length;
                    self.emit(start..self.skip_to, c.encode_utf8(&mut [0; 4]));
                }
                ("n", _) => self.emit(start..range.end, "\n"),
                ("t", _) => self.emit(start..range.end, "\t"),
                _ => self.emit(start..range.end, reads),
            };
        }
        match reads {
            "\\" => self.escape = Some(range.start),
            "\"" => {
                self.quoted = !self.quoted;
                self.held.push((range, false));
            }
            " " | "\n" | "\t" if !self.quoted => self.held.push((range, true)),
            _ => self.emit(range, reads),
        }
    }

    fn emit(&mut self, range: Range<usize>, reads: &str) {
        self.release();
        self.started = true;
        (self.piece)(range, reads);
    }

    fn release(&mut self) {
        self.held.dedup_by(|(next, next_blank), (run, blank)| {
            let joins = *next_blank && *blank;
            run.end = if joins { next.end } else { run.end };
            joins
        });
        let mut space = self.started;
        for (range, blank) in self.held.drain(..) {
            (self.piece)(
                range,
                if blank && std::mem::take(&mut space) {
                    " "
                } else {
                    ""
                },
            );
        }
    }
}

pub fn write(
    document: &Document,
    present: &[Change],
    missing: &[Change],
) -> Result<Vec<Patch>, String> {
    let escapes = Resource(Inline::for_writing(document, TAGS));
    let rewrite = |change| xml::rewrite(document, &escapes, change);
    let mut patches = present.iter().map(rewrite).collect::<Result<Vec<_>, _>>()?;
    if !missing.is_empty() {
        patches.extend(insert(document, &escapes, missing)?);
    }
    Ok(patches)
}

/// The name of the `<plurals>` or `<string-array>` that a string is an item of.
fn list_of(entry: &Entry) -> Option<(&'static str, &str)> {
    match (&entry.plural, entry.path.first()) {
        (Some(plural), _) => Some(("plurals", &plural.group)),
        (_, Some(Step::Name(name))) => Some(("string-array", name)),
        _ => None,
    }
}

/// An item goes at the end of its list, and a new string or list after the one above it.
fn insert(
    document: &Document,
    escapes: &Resource,
    missing: &[Change],
) -> Result<Vec<Patch>, String> {
    let (file, entries) = (&document.buffer.file, &document.entries);
    let tree = xml::parse(file).map_err(|fault| fault.why)?;
    let top: Vec<_> = tree
        .root_element()
        .children()
        .filter(Node::is_element)
        .collect();
    let lists: HashMap<_, _> = top
        .iter()
        .map(|node| ((node.tag_name().name(), node.attribute("name")), *node))
        .collect();
    let outer = top
        .first()
        .map_or(format!("{}    ", text::line_end(file)), |first| {
            xml::new_line_like(file, first.range().start)
        });
    let inner = format!("{outer}{}", outer.trim_start_matches(['\r', '\n']));
    let mut neighbours = strings::neighbours(document, missing, |_| true).into_iter();
    let mut places = Vec::<(Slot, String)>::new();
    for group in missing.chunk_by(|a, b| {
        list_of(&entries[a.0]).is_some_and(|list| list_of(&entries[b.0]) == Some(list))
    }) {
        let (first, [above, _]) = (
            &entries[group[0].0],
            neighbours.nth(group.len() - 1).unwrap_or_default(),
        );
        let list = list_of(first).and_then(|(kind, name)| lists.get(&(kind, Some(name))).copied());
        let mut added = String::new();
        for (index, &(segment, text)) in
            (list.map_or(0, |list| xml::children(list, "item").count())..).zip(group)
        {
            let (entry, value) = (&entries[segment], splice::spell(escapes, text)?);
            added += &match (&entry.plural, entry.path.last()) {
                (Some(plural), _) => format!(
                    "{inner}<item{}>{value}</item>",
                    attribute("quantity", &plural.form)
                ),
                (_, Some(step)) if *step == Step::Index(index) => {
                    format!("{inner}<item>{value}</item>")
                }
                (_, Some(_)) => {
                    return Err(format!("fill in the items before {} first", entry.key));
                }
                _ => format!(
                    "{outer}<string{}>{value}</string>",
                    attributes(entry, &entry.key)
                ),
            };
        }
        if let (Some((kind, name)), None) = (list_of(first), list) {
            added = format!(
                "{outer}<{kind}{}>{added}{outer}</{kind}>",
                attributes(first, name)
            );
        }
        let after = match list {
            Some(list) => list.last_element_child(),
            None => above
                .map(|above| top[top.partition_point(|node| node.range().end < above.whole.end)]),
        };
        let at = |at: usize| Slot {
            range: at..at,
            before: String::new(),
            after: String::new(),
        };
        let slot = match after {
            Some(node) => at(node.range().end),
            None => xml::content(list.unwrap_or(tree.root_element()))
                .map_or_else(|slot| slot, |inside| at(inside.start)),
        };
        match places.last_mut() {
            Some((last, text)) if last.range == slot.range => *text += &added,
            _ => places.push((slot, added)),
        }
    }
    Ok(places
        .iter()
        .map(|(slot, added)| slot.fill(added))
        .collect())
}

fn attribute(name: &str, value: &str) -> String {
    if value.is_empty() {
        String::new()
    } else {
        format!(" {name}=\"{}\"", quick_xml::escape::escape(value))
    }
}

fn attributes(entry: &Entry, name: &str) -> String {
    let formatted = if entry.has_flag("unformatted") {
        "false"
    } else {
        ""
    };
    attribute("name", name)
        + &attribute("product", &entry.context)
        + &attribute("formatted", formatted)
}
