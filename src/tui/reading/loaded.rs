//! What is worked out once about a packet, off the UI thread.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use crate::packet::{
    File, FileRole, Finding, Offer, Packet, Review, ReviewKind, Severity, Verdict,
};
use crate::tui::text::{Text, Tone};
use crate::work::{Document, Layout, Position, Spot, Work};

pub struct Loaded {
    pub packet: Arc<Packet>,
    /// The packet's files, or those that the person put in their place.
    pub files: Vec<File>,
    pub work: Arc<Work>,
    /// Never empty.
    pub parts: Vec<Part>,
    /// The file list: each part, or in a diff each of its files.
    pub listed: Vec<(usize, Option<usize>)>,
    /// What there is to rule on.
    pub given: Vec<Finding>,
    pub spots: Vec<Option<Spot>>,
    /// Those of `given` that an earlier step passed, and whose text is as it was then.
    pub standing: Range<usize>,
    /// How many of `given`, at its end, are offers.
    offers: usize,
    pub lenses: Vec<Lens>,
    /// For each document that is a diff, the largest line number on either side.
    pub largest_lines: Vec<usize>,
    /// For each document, the cells that its keys would like.
    pub key_widths: Vec<usize>,
}

/// What fills the work pane at one time: a file, or one sheet of it.
pub struct Part {
    pub document: usize,
    pub section: Option<usize>,
    pub segments: Range<usize>,
}

/// A row of the file list.
pub struct Listed<'a> {
    pub document: usize,
    pub segments: Range<usize>,
    pub name: Cow<'a, str>,
    pub remark: Option<&'a str>,
}

impl Listed<'_> {
    pub fn label(&self) -> Text {
        Text::new(&self.name, Tone::Strong).and(
            self.remark
                .map(|remark| format!(" {remark}"))
                .unwrap_or_default(),
            Tone::Muted,
        )
    }
}

#[derive(Clone)]
pub struct Lens {
    pub name: String,
    pub signal: Option<bool>,
    pub error: Option<String>,
}

impl Loaded {
    pub fn new(packet: Arc<Packet>, files: Vec<File>, work: Arc<Work>) -> Self {
        // A person's review repeats the findings that they did not dismiss.
        let mut seen = HashSet::new();
        let findings = packet.current_reviews().flat_map(|review| &review.findings);
        let mut given: Vec<_> = findings
            .filter(|found| found.id.is_empty() || seen.insert(&found.id))
            .cloned()
            .collect();
        let current = given.len();
        given.extend(
            standing(&packet, &work)
                .into_iter()
                .filter(|found| seen.insert(&found.id))
                .cloned(),
        );
        let (findings, standing) = (given.len(), current..given.len());
        let offers = packet.current_reviews().flat_map(|review| &review.offers);
        given.extend(
            offers
                .filter(|offer| offer.merged.is_none())
                .map(as_finding),
        );
        let spots = given
            .iter()
            .map(|finding| work.place(finding.at.as_ref()?))
            .collect();
        let (parts, lenses, offers) = (parts(&work), lenses(&packet), given.len() - findings);
        let largest_lines = work.documents.iter().map(largest_line).collect();
        let key_widths = (0..work.documents.len())
            .map(|document| key_width(&work, document))
            .collect();
        let listed = listed(&work, &parts);
        Self {
            packet,
            files,
            work,
            parts,
            listed,
            given,
            spots,
            standing,
            offers,
            lenses,
            largest_lines,
            key_widths,
        }
    }

    /// The same packet, read again with `file` in place of its namesake.
    pub fn with(&self, file: &File) -> Self {
        let files: Vec<_> = self
            .files
            .iter()
            .map(|old| if old.name == file.name { file } else { old }.clone())
            .collect();
        let work = Arc::new(Work::read(&files));
        Self::new(self.packet.clone(), files, work)
    }

    pub fn listing(&self, index: usize) -> Listed<'_> {
        let (part, section) = self.listed[index];
        let Part {
            document,
            section: sheet,
            ref segments,
        } = self.parts[part];
        let file = &self.work.documents[document];
        let inner = section.or(sheet).map(|section| &file.sections[section]);
        let name = match inner {
            Some(inner) if section.is_some() || self.files.len() == 1 => inner.name.as_str().into(),
            Some(sheet) if sheet.name != file.name => {
                format!("{} › {}", file.name, sheet.name).into()
            }
            _ => file.name.as_str().into(),
        };
        let role = [None, Some("source"), Some("reference")][file.role as usize];
        let remark = inner.and_then(|inner| inner.remark.as_deref()).or(role);
        Listed {
            document,
            segments: inner.map_or(segments, |inner| &inner.segments).clone(),
            name,
            remark,
        }
    }

    pub fn is_offer(&self, entry: usize) -> bool {
        (self.given.len() - self.offers..self.given.len()).contains(&entry)
    }

    pub fn part_of(&self, at: Position) -> Option<usize> {
        self.parts
            .iter()
            .position(|part| part.document == at.document && part.segments.contains(&at.segment))
    }

    /// Where words are on screen: a source's are beside the work that was made from them.
    pub fn shown_at(&self, at: Position) -> Position {
        if self.work.documents[at.document].role == FileRole::Source {
            self.work.beside(at).unwrap_or(at)
        } else {
            at
        }
    }

    /// Roughly what it costs to keep.
    pub fn bytes(&self) -> usize {
        self.files
            .iter()
            .map(|file| 3 * file.bytes.len())
            .sum::<usize>()
            + 1024 * (1 + self.given.len())
    }
}

/// A pass closes a review, but whoever comes next must still see what it left in the work.
fn standing<'a>(packet: &'a Packet, work: &Work) -> Vec<&'a Finding> {
    let is_closed = |(index, review): &(usize, &Review)| {
        !packet.current.contains(index) && review.kind == ReviewKind::Adversarial
    };
    let last = packet
        .reviews
        .iter()
        .enumerate()
        .rfind(is_closed)
        .map(|(_, review)| review);
    let Some(review) = last.filter(|review| review.verdict == Some(Verdict::Pass)) else {
        return Vec::new();
    };
    let flagging = review
        .findings
        .iter()
        .filter(|finding| finding.reaches(Severity::Low));
    if review.digest.as_ref() == Some(&packet.digest) || review.findings.is_empty() {
        return flagging.collect();
    }
    let earlier = |file: &File| {
        packet
            .previous
            .iter()
            .find(|old| old.name == file.name)
            .unwrap_or(file)
            .clone()
    };
    let then = Work::read(&packet.files.iter().map(earlier).collect::<Vec<_>>());
    let text = |work: &Work, finding: &Finding| {
        Some(
            work.text(work.place(finding.at.as_ref()?)?.position())
                .to_owned(),
        )
    };
    flagging
        .filter(|finding| text(work, finding).is_some_and(|now| Some(now) == text(&then, finding)))
        .collect()
}

fn largest_line(document: &Document) -> usize {
    let lines = if document.layout == Layout::Diff {
        &document.segments[..]
    } else {
        &[]
    };
    lines
        .iter()
        .map(|segment| segment.line.max(segment.row))
        .max()
        .unwrap_or(0) as usize
}

/// From a sample, which is enough for a width. A key that only repeats its source gets no column.
fn key_width(work: &Work, index: usize) -> usize {
    let document = &work.documents[index];
    if document.layout != Layout::Strings {
        return 0;
    }
    let sample = (0..document.len()).step_by(1 + document.len() / 1000);
    let keys = sample.filter_map(|segment| {
        Some((
            document.key(segment)?,
            Position {
                document: index,
                segment,
            },
        ))
    });
    let (repeats, keys): (Vec<_>, Vec<_>) =
        keys.partition(|(key, at)| work.source_text(*at) == Some(key));
    let widest = keys
        .iter()
        .map(|(key, _)| key.chars().count())
        .max()
        .unwrap_or(0);
    if repeats.len() > 2 * keys.len() {
        0
    } else {
        widest.clamp(3, 36)
    }
}

fn as_finding(offer: &Offer) -> Finding {
    let Offer {
        id,
        lens,
        says,
        text,
        ..
    } = offer.clone();
    Finding {
        id,
        lens,
        says,
        suggest: Some(text),
        severity: Severity::Low,
        ..Finding::default()
    }
}

fn parts(work: &Work) -> Vec<Part> {
    let mut documents: Vec<_> = work.documents.iter().enumerate().collect();
    documents.sort_by_key(|(_, document)| document.role);
    let mut parts = Vec::new();
    for (index, document) in documents {
        let part = |section, segments| Part {
            document: index,
            section,
            segments,
        };
        if document.layout == Layout::Grid && !document.sections.is_empty() {
            let sheets = document.sections.iter().enumerate();
            parts
                .extend(sheets.map(|(section, sheet)| part(Some(section), sheet.segments.clone())));
        } else {
            parts.push(part(None, 0..document.len()));
        }
    }
    parts
}

fn listed(work: &Work, parts: &[Part]) -> Vec<(usize, Option<usize>)> {
    let mut listed = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let document = &work.documents[part.document];
        match document.sections.len() {
            files @ 1.. if document.layout == Layout::Diff => {
                listed.extend((0..files).map(|file| (index, Some(file))))
            }
            _ => listed.push((index, None)),
        }
    }
    listed
}

fn lenses(packet: &Packet) -> Vec<Lens> {
    let mut lenses: Vec<Lens> = Vec::new();
    let mut places = std::collections::HashMap::new();
    for review in packet.current_reviews() {
        for name in review.lenses.iter().chain(review.signals.keys()) {
            // Only an adversarial lens signals. One that offered an addition has nothing to be unsure of.
            let signal = review.signals.get(name).copied().unwrap_or(Some(false));
            let lens = Lens {
                name: name.clone(),
                signal,
                error: review.errors.get(name).cloned(),
            };
            let place = *places.entry(name).or_insert(lenses.len());
            match lenses.get_mut(place) {
                None => lenses.push(lens),
                Some(known) if known.signal == Some(false) => *known = lens,
                Some(known) => known.error = known.error.take().or(lens.error),
            }
        }
    }
    lenses
}
