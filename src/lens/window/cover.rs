//! Packs passages into windows, and writes a window as the state that a model is sent.

use serde_json::{Map, Value, json};

use super::excerpt::Excerpt;
use super::passage::{Passage, SMALLEST_DIVIDED_BYTES};
use crate::packet::FileRole;
use crate::work::{Document, Work};

/// How much one window may hold.
#[derive(Clone, Copy)]
pub struct Limits {
    /// This is approximate, and covers the brief and the excerpts too.
    pub bytes: usize,
    pub passages: usize,
}

/// The passages of one request. There is always at least one.
#[derive(Clone)]
pub struct Window<'a> {
    pub work: &'a Work,
    pub passages: Vec<Passage>,
    brief: Option<&'a str>,
    /// The bytes that are kept for excerpts of references and of an unpaired source.
    excerpt_room: usize,
    /// Other parts of the work are in other windows.
    pub is_partial: bool,
    /// Passages have been taken out of it.
    has_gaps: bool,
}

/// Puts all of `passages` into windows, in order. One that fits no window is divided.
pub fn cover<'a>(
    work: &'a Work,
    passages: Vec<Passage>,
    brief: Option<&'a str>,
    limits: Limits,
) -> Vec<Window<'a>> {
    let room = limits
        .bytes
        .saturating_sub(brief.map_or(0, str::len))
        .max(2 * SMALLEST_DIVIDED_BYTES);
    let needs_excerpt = |document: &Document| {
        document.role == FileRole::Reference || unpaired_source(document).is_some()
    };
    let excerpt_room = if work.documents.iter().any(needs_excerpt) {
        room * 3 / 5
    } else {
        0
    };
    let passage_room = room - excerpt_room;

    let mut windows: Vec<Window> = Vec::new();
    let mut room_left = 0;
    // This is a stack, so that the halves of a passage can take its place.
    let mut pending = passages;
    pending.reverse();
    while let Some(passage) = pending.pop() {
        let size = passage.size(work);
        if size > passage_room
            && let Some([first, second]) = passage.halves(work)
        {
            pending.extend([second, first]);
        } else if let Some(window) = windows.last_mut()
            && size <= room_left
            && window.passages.len() < limits.passages
            && window.unpaired_source() == unpaired_source(passage.document(work))
        {
            window.passages.push(passage);
            room_left -= size;
        } else {
            windows.push(Window {
                work,
                passages: vec![passage],
                brief,
                excerpt_room,
                is_partial: false,
                has_gaps: false,
            });
            room_left = passage_room.saturating_sub(size);
        }
    }
    if windows.len() > 1 {
        for window in &mut windows {
            window.is_partial = true;
        }
    }
    windows
}

/// The index of a source whose segments do not all pair with the document's. It is sent as an excerpt.
fn unpaired_source(document: &Document) -> Option<usize> {
    if document.lines_up() {
        None
    } else {
        document.source
    }
}

impl Window<'_> {
    /// The state for a request that picks or rewrites passages by their labels.
    pub fn numbered(&self) -> Value {
        let labels = self.passages.iter().map(|passage| passage.label.clone());
        let segments: Map<_, _> = labels.zip(self.passages_as_json()).collect();
        let mut state = self.background();
        state["segments"] = segments.into();
        state
    }

    /// The state for a question about the text alone.
    pub fn unnumbered(&self) -> Value {
        let mut state = self.background();
        state["work"] = self.passages_as_json().collect();
        state
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.passages.iter().map(|passage| passage.label.as_str())
    }

    /// The window without the passage at `index`, or `None` if that is its only one.
    pub fn without(mut self, index: usize) -> Option<Self> {
        if self.passages.len() == 1 {
            return None;
        }
        self.passages.remove(index);
        self.has_gaps = true;
        Some(self)
    }

    /// Two smaller windows, for a model that found this one too long.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let halves = if let [only] = &self.passages[..] {
            only.halves(self.work)?.map(|piece| vec![piece])
        } else {
            let (first, second) = self.passages.split_at(self.passages.len() / 2);
            [first.to_vec(), second.to_vec()]
        };
        Some(halves.map(|passages| Self {
            passages,
            excerpt_room: self.excerpt_room / 2,
            is_partial: true,
            ..*self
        }))
    }

    /// Says what the model is not shown whole.
    pub fn cuts(&self) -> Vec<String> {
        self.cuts_with(&self.excerpts())
    }

    fn cuts_with(&self, excerpts: &[Excerpt]) -> Vec<String> {
        let mut cuts = Vec::new();
        if self.is_partial {
            cuts.push("the work was read in parts".into());
        }
        if self.passages.iter().any(Passage::is_piece) {
            cuts.push("long segments were read in pieces".into());
        }
        for excerpt in excerpts.iter().filter(|excerpt| excerpt.is_cut) {
            cuts.push(format!("only part of {} was given", excerpt.document.name));
        }
        cuts
    }

    /// All of a window's passages have the same one.
    fn unpaired_source(&self) -> Option<usize> {
        unpaired_source(self.passages[0].document(self.work))
    }

    /// A passage names its file only if the window spans several.
    fn passages_as_json(&self) -> impl Iterator<Item = Value> {
        let document_of = |passage: &Passage| passage.at.document;
        let spans_files =
            self.passages.first().map(document_of) != self.passages.last().map(document_of);
        self.passages.iter().map(move |passage| {
            let file = spans_files.then_some(passage.document(self.work).name.as_str());
            passage.to_json(self.work, file)
        })
    }

    /// All of the state but the passages.
    fn background(&self) -> Value {
        let mut state = json!({});
        if let Some(brief) = self.brief {
            state["brief"] = brief.into();
        }
        let excerpts = self.excerpts();
        let mut cuts = self.cuts_with(&excerpts);
        for Excerpt { document, text, .. } in excerpts {
            let field = if document.role == FileRole::Reference {
                "references"
            } else {
                "source"
            };
            state[field][&document.name] = text.into();
        }
        if self.has_gaps {
            cuts.push("some passages are left out".into());
        }
        if !cuts.is_empty() {
            state["not_shown"] =
                format!("{}. What is not shown is no fault.", cuts.join("; ")).into();
        }
        state
    }

    /// The stretch of an unpaired source that lies as far through it as this window lies through
    /// the work, and then the references.
    fn excerpts(&self) -> Vec<Excerpt<'_>> {
        let documents = &self.work.documents;
        let is_reference = |document: &Document| document.role == FileRole::Reference;
        let mut excerpts = Vec::new();
        let mut room = self.excerpt_room;
        if let Some(source) = self.unpaired_source() {
            let source = &documents[source];
            let middle = &self.passages[self.passages.len() / 2];
            let centre = source.len() * middle.at.segment / middle.document(self.work).len();
            let share = if documents.iter().any(is_reference) {
                room * 3 / 4
            } else {
                room
            };
            let excerpt = Excerpt::around(source, centre, share);
            room -= excerpt.text.len();
            excerpts.push(excerpt);
        }
        for reference in documents.iter().filter(|document| is_reference(document)) {
            let excerpt = Excerpt::from_start(reference, room);
            room -= excerpt.text.len();
            excerpts.push(excerpt);
        }
        excerpts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lens::window::passages;
    use crate::packet::File;

    fn work_of(text: String) -> Work {
        Work::read(&[File::new("a.rs", text)])
    }

    #[test]
    fn a_window_holds_no_more_passages_than_its_limit() {
        let work = work_of("line\n".repeat(5));
        let windows = cover(
            &work,
            passages(&work),
            None,
            Limits {
                bytes: 10_000,
                passages: 2,
            },
        );
        let labels: Vec<Vec<_>> = windows
            .iter()
            .map(|window| window.labels().collect())
            .collect();
        assert_eq!(labels, [vec!["1", "2"], vec!["3", "4"], vec!["5"]]);
        assert_eq!(windows[0].cuts(), ["the work was read in parts"]);
    }

    #[test]
    fn the_pieces_of_a_long_segment_fit_and_lose_nothing() {
        let text = "Größe und Maß. ".repeat(200);
        let work = work_of(text.clone());
        let windows = cover(
            &work,
            passages(&work),
            None,
            Limits {
                bytes: 600,
                passages: 100,
            },
        );
        let pieces: Vec<_> = windows.iter().flat_map(|window| &window.passages).collect();
        assert!(pieces.iter().all(|piece| piece.size(&work) <= 600));
        assert_eq!(
            pieces
                .iter()
                .map(|piece| piece.text(&work))
                .collect::<String>(),
            text
        );
    }

    #[test]
    fn a_window_says_that_passages_were_taken_out() {
        let work = work_of("a\nb\n".into());
        let mut windows = cover(
            &work,
            passages(&work),
            Some("Be brief."),
            Limits {
                bytes: 600,
                passages: 9,
            },
        );
        let rest = windows.remove(0).without(0).unwrap();
        let not_shown = "some passages are left out. What is not shown is no fault.";
        assert_eq!(
            rest.numbered(),
            json!({"brief": "Be brief.", "not_shown": not_shown, "segments": {"2": "b"}})
        );
        assert!(rest.without(0).is_none());
    }
}
