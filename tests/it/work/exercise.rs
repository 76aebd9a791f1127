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
    let source = source.map(|bytes| File::new(format!("source/{name}"), bytes.to_vec()));
    let own = File {
        source: source.as_ref().map(|source| source.name.clone()),
        ..File::new(name, bytes.to_vec())
    };
    let files = Vec::from_iter([own].into_iter().chain(source));
    let work = Work::read(&files);
    let document = &work.documents[0];
    let covered = document.sections.iter().try_fold(0, |end, it| {
        (it.segments.start == end && it.segments.end > end).then_some(it.segments.end)
    });
    assert_eq!(
        covered,
        Some(if matches!(document.layout, Layout::Diff | Layout::Grid) {
            document.len()
        } else {
            0
        })
    );
    for segment in 0..document.len().min(40) {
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
    lenses(&files);
    if document.is_empty() || document.encoding().is_some() {
        return;
    }
    let segment = bytes.len() % document.len();
    let old = document.text(segment);
    let new = format!(
        "{}é \"'<&\\ x{}",
        &old[..old.floor_char_boundary(old.len() / 3)],
        &old[old.floor_char_boundary(old.len() / 2)..]
    );
    let Ok(edits) = document.splice(&[(segment, &new)]) else {
        return;
    };
    let again = Work::read(&apply_edits(&files, &edits).unwrap())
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
    let names = ["placeholders", "length", "terms", "tie-out", "hidden"].map(String::from);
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
