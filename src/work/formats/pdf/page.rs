//! One page as segments, and the record of what pages have that no segment holds.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result};
use pdf_extract::{Dictionary, Object, ObjectId, Stream, dictionary};

use super::annotations::{self, Annotation};
use super::content::{self, Graphics};
use super::lines::{Line, Lines};
use super::objects::PdfFile;
use crate::work::model::{Document, Kind};
use crate::work::text::numbered;

/// What is not shown, each with the pages that it is on.
#[derive(Default)]
pub struct Gaps(BTreeMap<&'static str, Vec<usize>>);

impl Gaps {
    fn add(&mut self, what: &'static str, page: usize) {
        let pages = self.0.entry(what).or_default();
        if pages.last() != Some(&page) {
            pages.push(page);
        }
    }

    pub fn descriptions(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .map(|(what, pages)| format!("{}: {what}", numbered("page", pages)))
    }
}

/// Adds a page to the document. One that cannot be read is a gap, and does not stop the others.
pub fn read(
    pdf: &mut PdfFile,
    page: ObjectId,
    number: usize,
    document: &mut Document,
    gaps: &mut Gaps,
) {
    let mut gap = |what| gaps.add(what, number);
    document.push_paragraph(&format!("Page {number}"), Kind::Meta);
    let annotations = annotations::of_page(pdf, page, &mut gap);
    let mut lines = Vec::new();
    match catch_unwind(AssertUnwindSafe(|| extract(pdf, page))) {
        Ok(Ok((found, graphics))) => {
            lines = found;
            if graphics.has_images && lines.is_empty() {
                gap("no text, only a scan or an image");
            } else if graphics.has_images {
                gap("images");
            } else if graphics.has_drawings && lines.is_empty() {
                gap("no text, only a drawing");
            }
        }
        Ok(Err(_)) | Err(_) => gap("text that could not be read"),
    }
    if lines
        .iter()
        .any(|line| line.text.contains(char::REPLACEMENT_CHARACTER))
    {
        gap("characters that their font does not name, shown as �");
    }
    write(document, &lines, annotations);
}

/// The extractor is given a document of one page, so that it does not walk all the others to find it.
fn extract(pdf: &mut PdfFile, page: ObjectId) -> Result<(Vec<Line>, Graphics)> {
    let flattened = content::flatten(pdf, page)?;
    let contents = pdf.add_object(Stream::new(Dictionary::new(), flattened.content));
    let page = pdf.add_object(dictionary! {
        "Type" => "Page",
        "Contents" => contents,
        "Resources" => dictionary! { "Font" => flattened.fonts },
        "MediaBox" => vec![Object::from(0); 4],
    });
    let pages = pdf.add_object(dictionary! {
        "Type" => "Pages",
        "Kids" => vec![page.into()],
        "Count" => 1,
    });
    pdf.catalog_mut()?.set("Pages", pages);
    let mut lines = Lines::default();
    pdf_extract::output_doc(pdf, &mut lines)
        .ok()
        .context("the page is damaged")?;
    pdf.objects.remove(&contents);
    Ok((lines.finish(), flattened.graphics))
}

/// Writes the lines, each followed by the annotations that are nearest to it.
fn write(document: &mut Document, lines: &[Line], annotations: Vec<Annotation>) {
    let mut placed: Vec<_> = annotations
        .into_iter()
        .map(|annotation| (annotation.order(lines), annotation))
        .collect();
    placed.sort_by_key(|(order, _)| *order);
    let mut placed = placed.into_iter().peekable();
    for (index, line) in lines.iter().enumerate() {
        document.push_paragraph(&line.text, Kind::Plain);
        while let Some((_, annotation)) = placed.next_if(|(order, _)| order.after_line == index) {
            annotation.write(document);
        }
    }
    // On a page with no lines, all of them are left.
    for (_, annotation) in placed {
        annotation.write(document);
    }
}
