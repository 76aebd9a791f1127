//! An edit reads back as typed, and leaves every other byte alone.

use proptest::prelude::*;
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

fn saved(text: &str, way: usize) -> Vec<u8> {
    match way {
        0 => text.into(),
        1 => format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        2 => format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        _ => encoding_rs::WINDOWS_1252.encode(text).0.into(),
    }
}

fn check_edit(
    sample: usize,
    way: usize,
    segment: prop::sample::Index,
    cuts: [prop::sample::Index; 2],
    words: &str,
) {
    let (name, text) = EDITABLE[sample];
    let before = [file(name, saved(text, way))];
    let document = read(name, &before[0].bytes);
    let segment = segment.index(document.len());
    let old = document.text(segment);
    let [start, end] = cuts.map(|cut| old.floor_char_boundary(cut.index(old.len() + 1)));
    let new = format!(
        "{}{words}{}",
        &old[..start.min(end)],
        &old[start.max(end)..]
    );
    let edits = match document.splice(&[(segment, &new)]) {
        Ok(edits) => edits,
        Err(why) => {
            return assert!(
                way == 3 && new.contains(['中', '😀']) && why.contains("windows-1252"),
                "{why}"
            );
        }
    };
    let after = apply_edits(&before, &edits).unwrap().remove(0).bytes;
    // The guess at a legacy encoding may change with the words, and it is the bytes that are under test.
    let again = if way == 3 {
        read(name, &*encoding_rs::WINDOWS_1252.decode(&after).0)
    } else {
        read(name, &after)
    };
    let mut expected = texts(&document);
    expected.splice(
        segment..=segment,
        if document.format().id() == "markdown" {
            new.split('\n').collect()
        } else {
            vec![&*new]
        },
    );
    assert_eq!(
        (texts(&again), again.format()),
        (expected, document.format())
    );

    // A value lies between its neighbours, which edits that replace them whole show the bytes of.
    let bounds = |at: usize| document.splice(&[(at, "§")]).unwrap().remove(0);
    assert!(edits.len() <= 1);
    for edit in &edits {
        assert!(segment == 0 || bounds(segment - 1).end <= edit.start);
        assert!(segment + 1 == document.len() || edit.end <= bounds(segment + 1).start);
    }
    // With the value put back as a plain word, no trace of the edit is left but in how that word is quoted.
    if document.format().id() != "markdown"
        && way != 3
        && !old.is_empty()
        && document.key(segment).as_deref() != Some("limit")
    {
        let frame = |bytes: &[u8]| {
            let edits = read(name, bytes).splice(&[(segment, "§")]).unwrap();
            let bytes = apply_edits(&[file(name, bytes)], &edits)
                .unwrap()
                .remove(0)
                .bytes;
            let text = signoff::work::decode(&bytes).replace("\\u00a7", "§");
            let wrapping = [
                "<![CDATA[",
                "]]>",
                "<xliff:g id=\"who\">",
                "</xliff:g>",
                "\"",
            ];
            wrapping
                .iter()
                .fold(text, |text, mark| text.replace(mark, ""))
                .replace("\r\n§", "§")
                .replace("\n§", "§")
        };
        assert_eq!(frame(&after), frame(&before[0].bytes));
    }
}

proptest! {
    #![proptest_config(seeded(2500))]

    #[test]
    fn an_edit_reads_back_as_typed_in_every_format(sample in 0..EDITABLE.len(), way in 0..4_usize, segment: prop::sample::Index, cuts: [prop::sample::Index; 2], words in typed()) {
        check_edit(sample, way, segment, cuts, &words);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn filling_in_missing_strings_only_adds_bytes(sample in 0..7_usize, words in typed()) {
        let unit = XLIFF_2.replace("\"one\"", "\"new\"");
        let (name, work, source) = [
            ("a.json", "{}", JSON),
            ("a.json", "{\"cart\": {\"steps\": [\"x\"]}, \"own\": \"y\"}", JSON),
            ("a.arb", "{\n  \"@@locale\": \"fr\"\n}", ARB),
            ("a.po", "msgid \"\"\nmsgstr \"Plural-Forms: nplurals=3;\"\n", PO),
            ("a.xlf", "<xliff><file><body><trans-unit id=\"c\"><source>C</source></trans-unit></body></file></xliff>", XLIFF_1),
            ("a.xlf", XLIFF_2, &unit),
            ("a.xml", "<resources/>", ANDROID),
        ][sample];
        let (files, new) = (pair(name, work, source), format!("{words}."));
        let document = Work::read(&files).documents.remove(0);
        let missing = (0..document.len()).filter(|&at| document.segments[at].kind == Kind::Missing);
        let changes = Vec::from_iter(missing.map(|at| (at, &*new)));
        let edits = document.splice(&changes).unwrap();
        prop_assert!(!edits.is_empty() && (work == "<resources/>" || edits.iter().all(|edit| edit.start == edit.end)));
        let again = Work::read(&apply_edits(&files, &edits).unwrap()).documents.remove(0);
        prop_assert!(again.segments.iter().all(|segment| segment.kind != Kind::Missing));
        for (at, text) in changes {
            let expected = format!("{}={text}", document.key(at).unwrap());
            prop_assert!(keyed(&again).contains(&expected), "{expected} is not in {:?}", keyed(&again));
        }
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
    let document = read("a.txt", saved("é\r\nb", 2));
    assert_eq!(
        document.line_end(0).map(|edit| (edit.start, edit.end)),
        Some((4, 8))
    );
    assert_eq!(document.line_end(1), None);
}
