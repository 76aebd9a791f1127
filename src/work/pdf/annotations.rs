//! What lies on top of a page: form fields, comments and stamps.

use pdf_extract::{Dictionary, Document as Pdf, Object, ObjectId};

use super::ancestors;
use super::lines::{Line, Stretch};
use crate::work::{Document, Kind, decode};

pub struct Mark {
    text: String,
    /// A field's full name.
    key: Option<String>,
    /// A field's description.
    note: Option<String>,
    /// Left, bottom, right and top.
    bounds: [f64; 4],
}

/// Filled fields and comments. `gap` is told of what has no words to show.
pub fn of_page(pdf: &Pdf, page: ObjectId, gap: &mut dyn FnMut(&'static str)) -> Vec<Mark> {
    let listed = pdf
        .get_dictionary(page)
        .and_then(|page| page.get_deref(b"Annots", pdf)?.as_array());
    let annotations = listed
        .into_iter()
        .flatten()
        .filter_map(|object| pdf.dereference(object).ok()?.1.as_dict().ok());
    let mark = |annotation: &Dictionary| {
        let own = |key: &[u8]| words(pdf, annotation.get(key).ok()?);
        let corners = annotation
            .get_deref(b"Rect", pdf)
            .and_then(Object::as_array)
            .ok();
        let corner = |index: usize| {
            corners
                .and_then(|corners| corners.get(index)?.as_float().ok())
                .map_or(0.0, f64::from)
        };
        let [a, b, c, d] = [0, 1, 2, 3].map(corner);
        let bounds = [a.min(c), b.min(d), a.max(c), b.max(d)];
        let text = match (own(b"Subtype")?.as_str(), own(b"Contents")) {
            ("Widget", _) => return field(pdf, annotation, bounds, gap),
            ("Link" | "Popup", _) => return None,
            (kind @ ("Text" | "FreeText" | "Highlight"), Some(text)) => {
                let author = own(b"T").map_or(String::new(), |name| format!(" by {name}"));
                format!(
                    "[{}{author}: {text}]",
                    if kind == "FreeText" {
                        "text box"
                    } else {
                        "comment"
                    }
                )
            }
            (_, text) => {
                gap("stamps, highlights or other marks");
                format!("[comment: {}]", text?)
            }
        };
        Some(Mark {
            text,
            key: None,
            note: None,
            bounds,
        })
    };
    annotations.filter_map(mark).collect()
}

fn field(
    pdf: &Pdf,
    widget: &Dictionary,
    bounds: [f64; 4],
    gap: &mut dyn FnMut(&'static str),
) -> Option<Mark> {
    let inherited = |key: &'static [u8]| {
        ancestors(pdf, widget).filter_map(move |node| words(pdf, node.get(key).ok()?))
    };
    let text = match inherited(b"FT").next().as_deref() {
        Some("Sig") => {
            ancestors(pdf, widget)
                .any(|node| node.has(b"V"))
                .then(|| gap("a signature, which is not checked"));
            return None;
        }
        Some("Btn") => format!(
            "☒ {}",
            inherited(b"AS")
                .chain(inherited(b"V"))
                .next()
                .filter(|state| state != "Off")?
        ),
        _ => inherited(b"V").next()?,
    };
    let mut names: Vec<_> = inherited(b"T").collect();
    names.reverse();
    Some(Mark {
        text,
        key: Some(names.join(".")),
        note: inherited(b"TU").next(),
        bounds,
    })
}

fn words(pdf: &Pdf, object: &Object) -> Option<String> {
    let single = |object: &Object| match pdf.dereference(object).ok()?.1 {
        Object::Name(name) => Some(decode(name).into_owned()),
        Object::Stream(stream) => Some(decode(&stream.get_plain_content().ok()?).into_owned()),
        // The library's table drops line ends and tabs.
        Object::String(bytes, _) if bytes.is_ascii() => Some(decode(bytes).into_owned()),
        string => pdf_extract::decode_text_string(string).ok(),
    };
    let text = match pdf.dereference(object).ok()?.1 {
        Object::Array(choices) => choices
            .iter()
            .filter_map(single)
            .collect::<Vec<_>>()
            .join(", "),
        other => single(other)?,
    };
    Some(text.replace("\r\n", "\n").replace('\r', "\n")).filter(|text| !text.trim().is_empty())
}

impl Mark {
    /// Its place in reading order: the line that it follows, and how far along that it is.
    pub fn place(&self, lines: &[Line]) -> (usize, i64) {
        (self.label(lines), self.bounds[0] as i64)
    }

    /// The nearest line with words above it or to its left.
    fn label(&self, lines: &[Line]) -> usize {
        let [left, bottom, right, top] = self.bounds;
        let distance = |&Stretch {
                            left: start,
                            right: end,
                            baseline,
                            ..
                        }: &Stretch| {
            let (aside, above) = (
                (left - end).max(start - right).max(0.0),
                (baseline - top).max(0.0),
            );
            let behind = if baseline < bottom - 2.0 || start > right {
                1000.0
            } else {
                0.0
            };
            (aside + above + behind) as u64
        };
        let nearest = |line: &Line| line.stretches.iter().map(distance).min();
        let labels = lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.text.contains(char::is_alphanumeric));
        labels
            .min_by_key(|(_, line)| nearest(line))
            .map_or(0, |(index, _)| index)
    }

    pub fn write(self, document: &mut Document) {
        let segment = document.push_paragraph(&self.text, Kind::Plain);
        document
            .remarks
            .keys
            .extend(self.key.map(|key| (segment, key)));
        document
            .remarks
            .notes
            .extend(self.note.map(|note| (segment, note)));
    }
}
