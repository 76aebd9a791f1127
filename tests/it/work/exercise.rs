//! What must hold for any bytes at all. It needs only the library, so that any fuzzer can drive it.

use signoff::packet::{File, Order, Severity, apply_edits};
use signoff::work::{self, Document, Kind, Layout, Position, Spot, Work};

fn texts(document: &Document) -> Vec<&str> {
    (0..document.len())
        .map(|segment| document.text(segment))
        .collect()
}

/// Reads `bytes` as `name`, beside `source` if there is one; then places findings on them, and edits them.
pub fn file(name: &str, bytes: &[u8], source: Option<&[u8]>) {
    let mut files = vec![File::new(name, bytes.to_vec())];
    if let Some(source) = source {
        let source = File::new(format!("source/{name}"), source.to_vec());
        files[0].source = Some(source.name.clone());
        files.push(source);
    }
    let work = Work::read(&files);
    let document = &work.documents[0];
    sections_cover_the_document(document);
    each_segment_is_found_where_it_is_described(&work);
    lenses(&files);
    if !document.is_empty() && document.encoding().is_none() {
        an_edit_reads_back(&files, document, bytes.len() % document.len());
    }
}

fn sections_cover_the_document(document: &Document) {
    let mut covered = 0;
    for section in &document.sections {
        assert_eq!(section.segments.start, covered);
        assert!(section.segments.end > covered);
        covered = section.segments.end;
    }
    let has_sections = matches!(document.layout, Layout::Diff | Layout::Grid);
    assert_eq!(covered, if has_sections { document.len() } else { 0 });
}

fn each_segment_is_found_where_it_is_described(work: &Work) {
    let document = &work.documents[0];
    for segment in 0..document.len().min(40) {
        // Whatever the answer, asking must not panic.
        work.source_text(Position {
            document: 0,
            segment,
        });
        let spot = Spot {
            document: 0,
            first: segment,
            start: 0,
            last: segment,
            end: document.text(segment).len(),
        };
        assert_eq!(work.place(&work.describe(spot)), Some(spot));
    }
}

fn an_edit_reads_back(files: &[File], document: &Document, segment: usize) {
    let old = document.text(segment);
    let new = format!(
        "{}é \"'<&\\ x{}",
        &old[..old.floor_char_boundary(old.len() / 3)],
        &old[old.floor_char_boundary(old.len() / 2)..]
    );
    let Ok(edits) = document.splice(&[(segment, &new)]) else {
        return;
    };
    let again = Work::read(&apply_edits(files, &edits).unwrap())
        .documents
        .remove(0);
    if again.format() != document.format() {
        // An edit to a broken file that is shown as text may mend it, or break it in another way.
        return assert!(
            matches!(document.layout, Layout::Prose | Layout::Code),
            "{:?}",
            again.notices
        );
    }
    if document.segments[segment].kind == Kind::Missing {
        assert!(
            (0..again.len())
                .any(|at| again.key(at) == document.key(segment) && again.text(at) == new)
        );
    } else {
        let mut expected = texts(document);
        expected[segment] = &new;
        assert_eq!(texts(&again), expected);
    }
}

/// Every built-in lens finishes, and places all that it finds.
pub fn lenses(files: &[File]) {
    let Ok(mut intake) = work::intake(
        Order {
            files: files.to_vec(),
            ..Order::default()
        },
        Severity::Medium,
        1,
    ) else {
        return;
    };
    let names = [
        "placeholders",
        "complete",
        "length",
        "terms",
        "tie-out",
        "hidden",
    ]
    .map(String::from);
    signoff::lens::review_order(&mut intake, &names, &Default::default()).unwrap();
    assert!(
        intake.order.reviews[0]
            .findings
            .iter()
            .all(|finding| finding.placed.is_some())
    );
}

/// Reads `bytes` as findings about `files`.
pub fn findings(bytes: &[u8], files: &[File]) {
    let work = Work::read(files);
    let Ok(mut reviews) = work::read_findings(bytes, &work) else {
        return;
    };
    work::settle_all(&mut reviews, &work, Severity::Medium, 1);
}
