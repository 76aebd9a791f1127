//! An edit reads back as typed, and leaves every other byte alone.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use signoff::packet::{File, apply_edits};
use signoff::work::{Kind, Work};

use super::samples::{ANDROID, ARB, CSV, EDITABLE, JSON, PO, XLIFF_1, XLIFF_2};
use super::{edited, file, keyed, pair, read, texts};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    }
}

fn typed() -> impl Strategy<Value = String> {
    let pieces = &[
        "a", "word", " ", "  ", "\"", "'", "\\", "\\n", "\n", "\t", "<", ">", "&", "&amp;", "]]>",
        "<b>", "</b>", "<b>x</b>", "<!--", ",", ";", "|", "@", "%s", "{n}", "é", "ß", "€", "中",
        "😀", "7",
    ][..];
    prop::collection::vec(prop::sample::select(pieces), 0..6).prop_map(|pieces| pieces.concat())
}

/// The ways in which a sample is saved.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Saved {
    Utf8,
    Utf8WithMarkAndCrlf,
    Utf16,
    Windows1252,
}

impl Saved {
    const ALL: [Self; 4] = [
        Self::Utf8,
        Self::Utf8WithMarkAndCrlf,
        Self::Utf16,
        Self::Windows1252,
    ];

    fn bytes(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithMarkAndCrlf => format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            Self::Utf16 => format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
            Self::Windows1252 => encoding_rs::WINDOWS_1252.encode(text).0.into(),
        }
    }
}

/// Types `words` over the text between two cuts of one segment of a sample.
fn check_edit(sample: usize, saved: Saved, segment: Index, cuts: [Index; 2], words: &str) {
    let (name, text) = EDITABLE[sample];
    let is_legacy = saved == Saved::Windows1252;
    let before = [file(name, saved.bytes(text))];
    let document = read(name, &before[0].bytes);
    let is_markdown = document.format().id() == "markdown";
    let segment = segment.index(document.len());
    let old = document.text(segment);
    let mut cuts = cuts.map(|cut| old.floor_char_boundary(cut.index(old.len() + 1)));
    cuts.sort_unstable();
    let new = format!("{}{words}{}", &old[..cuts[0]], &old[cuts[1]..]);
    let edits = match document.splice(&[(segment, &new)]) {
        Ok(edits) => edits,
        Err(why) => {
            assert!(is_legacy && new.contains(['中', '😀']), "{why}");
            assert!(why.contains("windows-1252"), "{why}");
            return;
        }
    };

    let after = apply_edits(&before, &edits).unwrap().remove(0).bytes;
    // The guess at a legacy encoding may change with the words, and it is the bytes that are under test.
    let again = if is_legacy {
        read(name, &*encoding_rs::WINDOWS_1252.decode(&after).0)
    } else {
        read(name, &after)
    };
    let new_segments = if is_markdown {
        new.split('\n').collect()
    } else {
        vec![&*new]
    };
    let mut expected = texts(&document);
    expected.splice(segment..=segment, new_segments);
    assert_eq!(texts(&again), expected);
    assert_eq!(again.format(), document.format());

    // An edit stays between the neighbouring values. Edits that replace those whole show where they are.
    let bounds = |at: usize| document.splice(&[(at, "§")]).unwrap().remove(0);
    assert!(edits.len() <= 1);
    for edit in &edits {
        assert!(segment == 0 || bounds(segment - 1).end <= edit.start);
        assert!(segment + 1 == document.len() || edit.end <= bounds(segment + 1).start);
    }

    let is_number = document.key(segment).as_deref() == Some("limit");
    if !is_markdown && !is_legacy && !is_number && !old.is_empty() {
        assert_eq!(
            frame(name, &after, segment),
            frame(name, &before[0].bytes, segment)
        );
    }
}

/// A file with a plain word in the place of one value, and without the marks that may wrap a value.
/// No trace of an edit to that value is left in it.
fn frame(name: &str, bytes: &[u8], segment: usize) -> String {
    let edits = read(name, bytes).splice(&[(segment, "§")]).unwrap();
    let edited = apply_edits(&[file(name, bytes)], &edits).unwrap().remove(0);
    let mut text = signoff::work::decode(&edited.bytes).replace("\\u00a7", "§");
    for mark in [
        "<![CDATA[",
        "]]>",
        "<xliff:g id=\"who\">",
        "</xliff:g>",
        "\"",
    ] {
        text = text.replace(mark, "");
    }
    text.replace("\r\n§", "§").replace("\n§", "§")
}

/// Types `text` for every string that `work` lacks.
fn check_filling_in(name: &str, work: &str, source: &str, text: &str) {
    let files = pair(name, work, source);
    let document = Work::read(&files).documents.remove(0);
    let missing = (0..document.len()).filter(|&at| document.segments[at].kind == Kind::Missing);
    let changes: Vec<_> = missing.map(|at| (at, text)).collect();
    let edits = document.splice(&changes).unwrap();
    assert!(!edits.is_empty());
    // A root that is one tag has to be opened first.
    assert!(work == "<resources/>" || edits.iter().all(|edit| edit.start == edit.end));

    let filled = apply_edits(&files, &edits).unwrap();
    let again = Work::read(&filled).documents.remove(0);
    assert!(
        again
            .segments
            .iter()
            .all(|segment| segment.kind != Kind::Missing)
    );
    let strings = keyed(&again);
    for (at, text) in changes {
        let expected = format!("{}={text}", document.key(at).unwrap());
        assert!(
            strings.contains(&expected),
            "{expected} is not in {strings:?}"
        );
    }
}

/// A file's name, a work that lacks some strings, and its source.
fn incomplete(sample: usize) -> (&'static str, &'static str, String) {
    let one_unit = r#"<xliff><file><body><trans-unit id="c"><source>C</source></trans-unit></body></file></xliff>"#;
    let only_header = "msgid \"\"\nmsgstr \"Plural-Forms: nplurals=3;\"\n";
    match sample {
        0 => ("a.json", "{}", JSON.into()),
        1 => (
            "a.json",
            r#"{"cart": {"steps": ["x"]}, "own": "y"}"#,
            JSON.into(),
        ),
        2 => ("a.arb", "{\n  \"@@locale\": \"fr\"\n}", ARB.into()),
        3 => ("a.po", only_header, PO.into()),
        4 => ("a.xlf", one_unit, XLIFF_1.into()),
        5 => ("a.xlf", XLIFF_2, XLIFF_2.replace("\"one\"", "\"new\"")),
        _ => ("a.xml", "<resources/>", ANDROID.into()),
    }
}

proptest! {
    #![proptest_config(seeded(2500))]

    #[test]
    fn an_edit_reads_back_as_typed_in_every_format(
        sample in 0..EDITABLE.len(),
        way in 0..Saved::ALL.len(),
        segment: Index,
        cuts: [Index; 2],
        words in typed(),
    ) {
        check_edit(sample, Saved::ALL[way], segment, cuts, &words);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn filling_in_missing_strings_only_adds_bytes(sample in 0..7_usize, words in typed()) {
        let (name, work, source) = incomplete(sample);
        check_filling_in(name, work, &source, &format!("{words}."));
    }
}

#[test]
fn words_that_stay_keep_their_spelling() {
    let cases = [
        (
            "a.json",
            JSON,
            "title",
            "The Café / Maß",
            r"Caf\u00e9 \/ Größe",
            r"The Caf\u00e9 \/ Maß",
        ),
        ("a.json", JSON, "limit", "6", "5\n", "6\n"),
        (
            "a.json",
            r#"{"a": "\u00e9", "b": "x"}"#,
            "b",
            "ü",
            "\"x\"",
            r#""\u00fc""#,
        ),
        (
            "a.po",
            PO,
            "Pay %s",
            "Maß \"%s\" then\n",
            "Größe \\\"%s\\\" \"\n\"now",
            "Maß \\\"%s\\\" \"\n\"then",
        ),
        (
            "a.xlf",
            XLIFF_1,
            "a",
            r#"Tim & <g id="1">Jan</g><x id="2"/>"#,
            "Tom &#38; <g id=\"1\">Jörg",
            "Tim &#38; <g id=\"1\">Jan",
        ),
        ("a.xlf", XLIFF_1, "b", "a <= b & c", "a < b", "a <= b & c"),
        (
            "a.xlf",
            XLIFF_1,
            "d",
            "Fehlt",
            "Absent</source>",
            "Absent</source>\n      <target>Fehlt</target>",
        ),
        (
            "a.xml",
            ANDROID,
            "hello",
            "It's %2$s & <b>Größe</b>…",
            "%1$s",
            "%2$s",
        ),
        (
            "a.xml",
            ANDROID,
            "none",
            "@home",
            "none\"/>",
            "none\">\\@home</string>",
        ),
        ("a.csv", CSV, "C5", "-7,50", "-7,00", "-7,50"),
        ("a.csv", CSV, "B6", "c;d", ";c;", ";\"c;d\";"),
    ];
    for (name, text, key, typed, old, new) in cases {
        assert_eq!(
            edited(&[file(name, text)], &[(key, typed)]).unwrap(),
            text.replace(old, new)
        );
    }
}

#[test]
fn what_cannot_be_written_is_refused_with_the_reason() {
    assert!(
        edited(&[file("a.xlf", XLIFF_1)], &[("c", "\u{1b}")])
            .unwrap_err()
            .contains("U+001B")
    );
    assert!(
        read("a.txt", b"caf\xe9 cr\xe8me\n")
            .splice(&[(0, "中")])
            .unwrap_err()
            .contains("has no 中")
    );
    let piped = Work::read(&[File {
        read_only: true,
        ..file("a.txt", "x")
    }]);
    assert!(
        piped.documents[0]
            .splice(&[(0, "y")])
            .unwrap_err()
            .contains("read-only")
    );
    assert!(!read("a.txt", b"\xef\xbb\xbfa\xff").editable);
}

#[test]
fn a_line_end_is_removed_in_the_files_own_encoding() {
    let document = read("a.txt", Saved::Utf16.bytes("é\r\nb"));
    assert_eq!(
        document.line_end(0).map(|edit| (edit.start, edit.end)),
        Some((4, 8))
    );
    assert_eq!(document.line_end(1), None);
}
