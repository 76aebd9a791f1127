//! What lies on top of a page: form fields, comments and stamps.

use pdf_extract::{Dictionary, ObjectId};

use super::lines::{Line, Stretch};
use super::objects::{PdfFile, ancestors, array_at, text_at};
use crate::work::model::{Document, Kind};

/// Words below or to the right of an annotation are hardly its label, so they count as this many points further away.
const WRONG_SIDE: f64 = 1000.0;

/// A filled field or a comment.
pub struct Annotation {
    text: String,
    /// A field's full name.
    key: Option<String>,
    /// A field's description.
    note: Option<String>,
    bounds: Bounds,
}

/// An annotation's place in the order of reading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order {
    pub after_line: usize,
    left: i64,
}

/// A rectangle, in points from the page's lower left.
struct Bounds {
    left: f64,
    bottom: f64,
    right: f64,
    top: f64,
}

/// Is told of what has no words to show.
type OnGap<'a> = dyn FnMut(&'static str) + 'a;

pub fn of_page(pdf: &PdfFile, page: ObjectId, gap: &mut OnGap) -> Vec<Annotation> {
    let page = pdf.get_dictionary(page).ok();
    let listed = page
        .and_then(|page| array_at(pdf, page, b"Annots"))
        .unwrap_or_default();
    let dictionaries = listed.iter().filter_map(|object| {
        let (_, object) = pdf.dereference(object).ok()?;
        object.as_dict().ok()
    });
    dictionaries
        .filter_map(|annotation| read(pdf, annotation, gap))
        .collect()
}

fn read(pdf: &PdfFile, annotation: &Dictionary, gap: &mut OnGap) -> Option<Annotation> {
    let own = |key: &[u8]| text_at(pdf, annotation, key);
    let subtype = own(b"Subtype")?;
    let text = match (subtype.as_str(), own(b"Contents")) {
        ("Widget", _) => return read_field(pdf, annotation, gap),
        ("Link" | "Popup", _) => return None,
        ("Text" | "FreeText" | "Highlight", Some(text)) => {
            let kind = if subtype == "FreeText" {
                "text box"
            } else {
                "comment"
            };
            let author = own(b"T").map_or(String::new(), |name| format!(" by {name}"));
            format!("[{kind}{author}: {text}]")
        }
        (_, text) => {
            gap("stamps, highlights or other marks");
            format!("[comment: {}]", text?)
        }
    };
    Some(Annotation {
        text,
        key: None,
        note: None,
        bounds: Bounds::of(pdf, annotation),
    })
}

/// A form field, if it is filled in or ticked.
fn read_field(pdf: &PdfFile, widget: &Dictionary, gap: &mut OnGap) -> Option<Annotation> {
    let all_inherited =
        |key: &'static [u8]| ancestors(pdf, widget).filter_map(move |node| text_at(pdf, node, key));
    let inherited = |key: &'static [u8]| all_inherited(key).next();
    let text = match inherited(b"FT").as_deref() {
        Some("Sig") => {
            if ancestors(pdf, widget).any(|node| node.has(b"V")) {
                gap("a signature, which is not checked");
            }
            return None;
        }
        Some("Btn") => {
            let state = inherited(b"AS").or_else(|| inherited(b"V"))?;
            if state == "Off" {
                return None;
            }
            format!("☒ {state}")
        }
        _ => inherited(b"V")?,
    };
    let mut names: Vec<_> = all_inherited(b"T").collect();
    names.reverse();
    Some(Annotation {
        text,
        key: Some(names.join(".")),
        note: inherited(b"TU"),
        bounds: Bounds::of(pdf, widget),
    })
}

impl Bounds {
    /// A file may give any two opposite corners.
    fn of(pdf: &PdfFile, annotation: &Dictionary) -> Self {
        let numbers = array_at(pdf, annotation, b"Rect").unwrap_or_default();
        let [x1, y1, x2, y2] = std::array::from_fn(|index| {
            let number = numbers.get(index).and_then(|number| number.as_float().ok());
            number.map_or(0.0, f64::from)
        });
        Self {
            left: x1.min(x2),
            bottom: y1.min(y2),
            right: x1.max(x2),
            top: y1.max(y2),
        }
    }

    fn distance_to(&self, words: &Stretch) -> u64 {
        let aside = (self.left - words.right)
            .max(words.left - self.right)
            .max(0.0);
        let above = (words.baseline - self.top).max(0.0);
        let is_on_wrong_side = words.baseline < self.bottom - 2.0 || words.left > self.right;
        let penalty = if is_on_wrong_side { WRONG_SIDE } else { 0.0 };
        (aside + above + penalty) as u64
    }
}

impl Annotation {
    /// It follows the nearest line with words above it or to its left.
    pub fn order(&self, lines: &[Line]) -> Order {
        let distance = |line: &Line| {
            line.stretches
                .iter()
                .map(|words| self.bounds.distance_to(words))
                .min()
        };
        let labels = lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.text.contains(char::is_alphanumeric));
        let nearest = labels.min_by_key(|(_, line)| distance(line));
        Order {
            after_line: nearest.map_or(0, |(index, _)| index),
            left: self.bounds.left as i64,
        }
    }

    pub fn write(self, document: &mut Document) {
        let segment = document.push_paragraph(&self.text, Kind::Plain);
        if let Some(key) = self.key {
            document.remarks.keys.insert(segment, key);
        }
        if let Some(note) = self.note {
            document.remarks.notes.insert(segment, note);
        }
    }
}
