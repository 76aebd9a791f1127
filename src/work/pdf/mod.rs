//! PDF: the lines of each page, with form fields' values and comments beside the words that they are nearest to.

mod annotations;
mod content;
mod lines;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, ensure};
use pdf_extract::{Dictionary, Document as Pdf, Object, ObjectId, Stream, dictionary};

use self::content::Flattened;
use self::lines::{Line, Lines};
use super::{Document, Kind, text};

pub fn read(bytes: &[u8], document: &mut Document) -> Result<()> {
    let mut pdf = Pdf::load_mem(bytes)?;
    ensure!(
        !pdf.is_encrypted() || pdf.decrypt("").is_ok(),
        "it needs a password"
    );
    let pages: Vec<_> = pdf.page_iter().collect();
    ensure!(!pages.is_empty(), "it has no pages");
    let mut gaps = Gaps::default();
    for (number, &page) in (1..).zip(&pages) {
        document.push_paragraph(&format!("Page {number}"), Kind::Meta);
        let marks = annotations::of_page(&pdf, page, &mut |what| gaps.add(what, number));
        let lines = match catch_unwind(AssertUnwindSafe(|| page_lines(&mut pdf, page))) {
            Ok(Ok((
                lines,
                Flattened {
                    images, drawings, ..
                },
            ))) => {
                match (lines.is_empty(), images) {
                    (true, true) => gaps.add("no text, only a scan or an image", number),
                    (true, false) if drawings => gaps.add("no text, only a drawing", number),
                    (false, true) => gaps.add("images", number),
                    _ => {}
                }
                lines
            }
            _ => {
                gaps.add("text that could not be read", number);
                Vec::new()
            }
        };
        if lines
            .iter()
            .any(|line| line.text.contains(char::REPLACEMENT_CHARACTER))
        {
            gaps.add(
                "characters that their font does not name, shown as �",
                number,
            );
        }
        let mut marks: Vec<_> = marks
            .into_iter()
            .map(|mark| (mark.place(&lines), mark))
            .collect();
        marks.sort_by_key(|(place, _)| *place);
        let mut marks = marks.into_iter().peekable();
        for (index, line) in lines.iter().enumerate() {
            document.push_paragraph(&line.text, Kind::Plain);
            while let Some((_, mark)) = marks.next_if(|((line, _), _)| *line == index) {
                mark.write(document);
            }
        }
        marks.for_each(|(_, mark)| mark.write(document));
    }
    document.not_shown.extend(
        gaps.0
            .into_iter()
            .map(|(what, pages)| format!("{}: {what}", text::numbered("page", &pages))),
    );
    let catalog = pdf.catalog()?;
    let has = |outer: &[u8], inner: &[u8]| {
        entry(&pdf, catalog, outer).is_some_and(|found| found.has(inner))
    };
    document
        .not_shown
        .extend(has(b"Names", b"EmbeddedFiles").then(|| "attached files".into()));
    document
        .not_shown
        .extend(has(b"Names", b"JavaScript").then(|| "its scripts".into()));
    if has(b"AcroForm", b"XFA") && document.remarks.keys.is_empty() {
        document
            .not_shown
            .push("its XFA form, and any values in that".into());
    }
    Ok(())
}

/// The dictionary under `key`, whether it is there or referred to.
fn entry<'a>(pdf: &'a Pdf, dictionary: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    dictionary.get_deref(key, pdf).ok()?.as_dict().ok()
}

/// A page or a field, and then its parents, which it inherits from.
fn ancestors<'a>(pdf: &'a Pdf, node: &'a Dictionary) -> impl Iterator<Item = &'a Dictionary> {
    std::iter::successors(Some(node), |node| entry(pdf, node, b"Parent")).take(64)
}

/// The extractor is given a document of one page, so that it does not walk all the others to find it.
fn page_lines(pdf: &mut Pdf, page: ObjectId) -> Result<(Vec<Line>, Flattened)> {
    let mut flattened = content::flatten(pdf, page)?;
    let (content, fonts) = flattened.take_text()?;
    let contents = pdf.add_object(Stream::new(Dictionary::new(), content));
    let (resources, bounds) = (dictionary! { "Font" => fonts }, vec![Object::from(0); 4]);
    let page = pdf.add_object(
        dictionary! { "Type" => "Page", "Contents" => contents, "Resources" => resources, "MediaBox" => bounds },
    );
    let pages = pdf
        .add_object(dictionary! { "Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1 });
    pdf.catalog_mut()?.set("Pages", pages);
    let mut lines = Lines::default();
    pdf_extract::output_doc(pdf, &mut lines)
        .ok()
        .context("the page is damaged")?;
    pdf.objects.remove(&contents);
    Ok((lines.finish(), flattened))
}

/// What is not shown, each with the pages that it is on.
#[derive(Default)]
struct Gaps(std::collections::BTreeMap<&'static str, Vec<usize>>);

impl Gaps {
    fn add(&mut self, what: &'static str, page: usize) {
        let pages = self.0.entry(what).or_default();
        pages.extend((pages.last() != Some(&page)).then_some(page));
    }
}
