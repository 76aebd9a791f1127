//! The work as numbered candidates, in windows that each fit one request and together cover all of it.

use std::ops::Range;

use serde_json::{Map, Value, json};

use crate::packet::{FileRole, Place};
use crate::work::{Document, Kind, Layout, Position, Spot, Work};

/// What an item's number and field names add to a request, in bytes.
const ITEM_OVERHEAD: usize = 48;
/// Text shorter than this is not worth dividing: the request's other parts are the trouble.
const SMALLEST_PIECE: usize = 200;
const LONGEST_NOTE: usize = 400;

/// A segment, or a piece of one that is too long for a request.
#[derive(Clone)]
pub struct Item {
    /// Its name on the menu.
    pub label: String,
    pub at: Position,
    /// Bytes of the segment's text, and of its source's.
    text: Range<usize>,
    source: Range<usize>,
}

#[derive(Clone)]
pub struct Window<'a> {
    work: &'a Work,
    pub items: Vec<Item>,
    pub brief: Option<&'a str>,
    /// Bytes for sources that have no pairs, and for references.
    context_room: usize,
    /// Other parts of the work are not in it.
    pub partial: bool,
    /// Items have been taken out of it.
    pub asked_again: bool,
}

/// Every segment of the work that has something to read. Labels count on from one file to the next.
pub fn items(work: &Work) -> Vec<Item> {
    let (mut items, mut before) = (Vec::new(), 0);
    for (index, document) in work
        .documents
        .iter()
        .enumerate()
        .filter(|(_, document)| document.role == FileRole::Work)
    {
        for segment in 0..document.len() {
            let at = Position {
                document: index,
                segment,
            };
            let (text, source) = (work.text(at), work.source_text(at).unwrap_or_default());
            if !(text.trim().is_empty() && source.trim().is_empty()) {
                let label = (before + segment + 1).to_string();
                items.push(Item {
                    label,
                    at,
                    text: 0..text.len(),
                    source: 0..source.len(),
                });
            }
        }
        before += document.len();
    }
    items
}

/// `items` in windows of at most `menu_size` items and about `room` bytes.
pub fn cover<'a>(
    work: &'a Work,
    mut items: Vec<Item>,
    brief: Option<&'a str>,
    room: usize,
    menu_size: usize,
) -> Vec<Window<'a>> {
    let has_context = |document: &Document| {
        document.role == FileRole::Reference || loose_source(document).is_some()
    };
    let room = room
        .saturating_sub(brief.map_or(0, str::len))
        .max(2 * SMALLEST_PIECE);
    let context_room = if work.documents.iter().any(has_context) {
        room * 3 / 5
    } else {
        0
    };
    let (mut windows, mut left) = (Vec::<Window>::new(), 0);
    items.reverse();
    while let Some(item) = items.pop() {
        let size = item.size(work);
        if size > room - context_room
            && let Some([first, second]) = item.halves(work)
        {
            items.extend([second, first]);
            continue;
        }
        let source = |item: &Item| loose_source(&work.documents[item.at.document]);
        let fits = |window: &&mut Window| {
            size <= left
                && window.items.len() < menu_size
                && source(&window.items[0]) == source(&item)
        };
        if let Some(window) = windows.last_mut().filter(fits) {
            window.items.push(item);
            left -= size;
        } else {
            windows.push(Window {
                work,
                items: vec![item],
                brief,
                context_room,
                partial: false,
                asked_again: false,
            });
            left = (room - context_room).saturating_sub(size);
        }
    }
    let partial = windows.len() > 1;
    windows
        .iter_mut()
        .for_each(|window| window.partial = partial);
    windows
}

/// A source whose segments do not all pair with the document's, and so is given as running text.
fn loose_source(document: &Document) -> Option<usize> {
    document.source.filter(|_| !document.lines_up())
}

impl Item {
    pub fn text<'a>(&self, work: &'a Work) -> &'a str {
        &work.text(self.at)[self.text.clone()]
    }

    fn source<'a>(&self, work: &'a Work) -> &'a str {
        &work.source_text(self.at).unwrap_or_default()[self.source.clone()]
    }

    pub fn is_whole(&self) -> bool {
        !self.label.contains('.')
    }

    pub fn place(&self, work: &Work) -> Place {
        let Position { document, segment } = self.at;
        work.describe(Spot {
            document,
            first: segment,
            start: self.text.start,
            last: segment,
            end: self.text.end,
        })
    }

    fn size(&self, work: &Work) -> usize {
        let extras: usize = self
            .extras(work)
            .iter()
            .map(|(name, value)| name.len() + value.len() + 6)
            .sum();
        self.text.len() + self.source.len() + extras + ITEM_OVERHEAD
    }

    /// What a reader of the screen would know about it besides its words.
    fn extras(&self, work: &Work) -> Vec<(&'static str, String)> {
        let (document, index) = (&work.documents[self.at.document], self.at.segment);
        let segment = &document.segments[index];
        let section = document.section_of(index);
        let heading = section
            .filter(|section| document.layout == Layout::Grid && section.header.end <= index)
            .and_then(|section| {
                section
                    .header
                    .clone()
                    .rfind(|&cell| document.segments[cell].column == segment.column)
            });
        let change = match segment.kind {
            Kind::Added => Some("added"),
            Kind::Removed => Some("removed"),
            _ => None,
        };
        let key = document.key(index);
        let extras = [
            // A gettext key is the source again.
            (
                "key",
                key.as_deref()
                    .filter(|&key| Some(key) != work.source_text(self.at)),
            ),
            ("column", heading.map(|cell| document.text(cell))),
            ("note", document.note(index)),
            ("change", change),
        ];
        let short = |text: &str| text[..text.floor_char_boundary(LONGEST_NOTE)].to_owned();
        extras
            .into_iter()
            .filter_map(|(name, text)| Some((name, short(text?))))
            .collect()
    }

    fn halves(&self, work: &Work) -> Option<[Self; 2]> {
        if self.text.len() + self.source.len() < SMALLEST_PIECE {
            return None;
        }
        let middle = |text: &str| {
            let half = text.floor_char_boundary(text.len() / 2);
            let near = |at: &usize| *at > half / 2;
            let gap = text[..half].rfind(". ").filter(near).map(|at| at + 2);
            gap.or_else(|| text[..half].rfind(' ').filter(near).map(|at| at + 1))
                .unwrap_or(half)
        };
        let (text, source) = (
            self.text.start + middle(self.text(work)),
            self.source.start + middle(self.source(work)),
        );
        let piece = |number, text, source| Self {
            label: format!("{}.{number}", self.label),
            at: self.at,
            text,
            source,
        };
        Some([
            piece(1, self.text.start..text, self.source.start..source),
            piece(2, text..self.text.end, source..self.source.end),
        ])
    }

    fn value(&self, work: &Work, file: Option<&str>) -> Value {
        let mut fields: Map<_, _> = file
            .map(|file| ("file".to_owned(), file.into()))
            .into_iter()
            .collect();
        fields.extend(
            self.extras(work)
                .into_iter()
                .map(|(name, value)| (name.into(), value.into())),
        );
        if !self.source.is_empty() {
            fields.insert("source".into(), self.source(work).into());
        }
        if fields.is_empty() {
            return self.text(work).into();
        }
        fields.insert("text".into(), self.text(work).into());
        fields.into()
    }
}

impl Window<'_> {
    /// What is sent with a menu.
    pub fn numbered(&self) -> Value {
        let labels = self.items.iter().map(|item| item.label.clone());
        self.state(
            "segments",
            labels.zip(self.values()).collect::<Map<_, _>>().into(),
        )
    }

    /// What is sent with a question about the text alone.
    pub fn unnumbered(&self) -> Value {
        self.state("work", self.values().collect())
    }

    /// Two smaller windows, for a model that found this one too long.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let (first, second) = self.items.split_at(self.items.len() / 2);
        let halves = match (first, second) {
            ([], [only]) => only.halves(self.work)?.map(|piece| vec![piece]),
            _ => [first.to_vec(), second.to_vec()],
        };
        Some(halves.map(|items| Self {
            items,
            context_room: self.context_room / 2,
            partial: true,
            ..*self
        }))
    }

    /// What the model is not shown whole.
    pub fn cuts(&self) -> Vec<String> {
        let pieces = self.items.iter().any(|item| !item.is_whole());
        let context = self.context().into_iter().filter(|context| context.cut);
        (self
            .partial
            .then(|| "the work was read in parts".to_owned())
            .into_iter())
        .chain(pieces.then(|| "long segments were read in pieces".to_owned()))
        .chain(context.map(|context| format!("only part of {} was given", context.document.name)))
        .collect()
    }

    fn values(&self) -> impl Iterator<Item = Value> {
        let one_file = self.items.first().map(|item| item.at.document)
            == self.items.last().map(|item| item.at.document);
        let file = move |item: &Item| {
            (!one_file).then_some(self.work.documents[item.at.document].name.as_str())
        };
        self.items
            .iter()
            .map(move |item| item.value(self.work, file(item)))
    }

    fn state(&self, name: &str, values: Value) -> Value {
        let mut state = json!({});
        if let Some(brief) = self.brief {
            state["brief"] = brief.into();
        }
        for context in self.context() {
            let role = if context.document.role == FileRole::Reference {
                "references"
            } else {
                "source"
            };
            state[role][&context.document.name] = context.text.into();
        }
        let mut cuts = self.cuts();
        cuts.extend(
            self.asked_again
                .then(|| "some passages are left out".into()),
        );
        if !cuts.is_empty() {
            state["not_shown"] =
                format!("{}. What is not shown is no fault.", cuts.join("; ")).into();
        }
        state[name] = values;
        state
    }

    /// The stretch of the source that lies about as far through it as this window does, then the references.
    fn context(&self) -> Vec<Context<'_>> {
        let (documents, Some(first)) = (&self.work.documents, self.items.first()) else {
            return Vec::new();
        };
        let references = documents
            .iter()
            .filter(|document| document.role == FileRole::Reference);
        let (mut contexts, mut room) = (Vec::new(), self.context_room);
        if let Some(source) =
            loose_source(&documents[first.at.document]).map(|source| &documents[source])
        {
            let middle = self.items[self.items.len() / 2].at;
            let around = source.len() * middle.segment / documents[middle.document].len();
            contexts.push(Context::new(
                source,
                around,
                if references.clone().count() > 0 {
                    room * 3 / 4
                } else {
                    room
                },
            ));
            room -= contexts[0].text.len().min(room);
        }
        for reference in references {
            let context = Context::new(reference, 0, room);
            room -= context.text.len().min(room);
            contexts.push(context);
        }
        contexts
    }
}

pub struct Context<'a> {
    document: &'a Document,
    pub text: String,
    pub cut: bool,
}

impl<'a> Context<'a> {
    /// As much of `document` as fits in `room` bytes, spreading out from the segment `around`.
    pub fn new(document: &'a Document, around: usize, room: usize) -> Self {
        let (mut shown, mut size) = (around..around, 0);
        while size < room && shown.len() < document.len() {
            let back = shown.end == document.len() || (shown.start > 0 && shown.len() % 2 == 1);
            let next = if back { shown.start - 1 } else { shown.end };
            shown = shown.start.min(next)..shown.end.max(next + 1);
            size += document.text(next).len() + 1;
        }
        let mut text = String::new();
        for index in shown.clone() {
            if let Some(key) = document
                .key(index)
                .filter(|_| document.layout == Layout::Strings)
            {
                text.extend([&*key, ": "]);
            }
            let next = document
                .segments
                .get(index + 1)
                .filter(|_| document.layout == Layout::Grid);
            let same_row = next.is_some_and(|next| next.row == document.segments[index].row);
            text.extend([document.text(index), if same_row { " | " } else { "\n" }]);
        }
        let cut = shown.len() < document.len() || text.len() > room;
        text.truncate(text.floor_char_boundary(room));
        Self {
            document,
            text,
            cut,
        }
    }
}
