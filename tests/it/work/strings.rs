//! String tables: their values, their pairing with a source, and the strings that they lack.

use signoff::work::{Kind, Position, Work};

use super::samples::{ANDROID, ARB, EDITABLE, JSON, PO, XLIFF_1, XLIFF_2};
use super::{edited, file, keyed, pair, read, texts};

fn sources(work: &Work) -> Vec<&str> {
    (0..work.documents[0].len())
        .map(|segment| {
            work.source_text(Position {
                document: 0,
                segment,
            })
            .unwrap_or("-")
        })
        .collect()
}

#[test]
fn json_keys_join_with_dots_and_values_are_decoded() {
    let expected = [
        "title=Café / Größe",
        "cart.items_one={{count}} \"item\"",
        "cart.items_other={{count}} items\n",
        "cart.steps.0=one",
        "cart.steps.1=two 😀",
        "empty=",
        "limit=5",
    ];
    assert_eq!(keyed(&read("a.json", JSON)), expected);
}

#[test]
fn arb_descriptions_are_notes_and_pass_to_the_translation() {
    let work = Work::read(&pair(
        "a.arb",
        r#"{"@@locale": "fr", "hello": "Salut"}"#,
        ARB,
    ));
    let document = &work.documents[0];
    assert_eq!(keyed(document), ["hello=Salut", "bye="]);
    assert_eq!(document.note(0), Some("A greeting\nx-maxLength: 20"));
    assert_eq!(
        (document.max_length(0), document.language.as_deref()),
        (Some(20), Some("fr"))
    );
}

#[test]
fn keys_that_differ_from_the_sources_are_shown_as_such() {
    let source = r#"{"a": "A", "b": "B", "c": "C", "n_one": "1", "n_other": "N"}"#;
    let work = Work::read(&pair(
        "a.json",
        r#"{"a": "1", "x": "2", "c": "3", "c": "4", "n_few": "5", "n_other": "6"}"#,
        source,
    ));
    let kinds = Vec::from_iter(
        work.documents[0]
            .segments
            .iter()
            .map(|segment| segment.kind),
    );
    assert_eq!(
        kinds,
        [
            Kind::Plain,
            Kind::Missing,
            Kind::Extra,
            Kind::Duplicate,
            Kind::Duplicate,
            Kind::Plain,
            Kind::Plain
        ]
    );
    assert_eq!(sources(&work), ["A", "B", "-", "C", "C", "N", "N"]);
    assert_eq!(
        work.beside(Position {
            document: 1,
            segment: 2
        }),
        Some(Position {
            document: 0,
            segment: 3
        })
    );
}

#[test]
fn po_has_plural_forms_flags_and_notes() {
    let work = Work::read(&[file("a.po", PO)]);
    let document = &work.documents[0];
    assert_eq!(
        keyed(document),
        [
            "Pay %s=Größe \"%s\" now\n",
            "file[0]=plik",
            "file[1]=pliki",
            "file[2]="
        ]
    );
    assert_eq!(sources(&work), ["Pay %s", "file", "files", "files"]);
    assert!(document.note(0).unwrap().starts_with("Fuzzy"));
    assert!(
        document
            .note(0)
            .unwrap()
            .ends_with("Context: verb\nOn the button\nIn cart.py:3")
    );
    assert_eq!(
        (document.plural(2), document.language.as_deref()),
        (Some("1"), Some("pl"))
    );
    assert!(document.notices[1].contains("Obsolete"));
}

#[test]
fn xliff_holds_its_own_source() {
    let work = Work::read(&[file("a.xlf", XLIFF_1)]);
    assert_eq!(
        keyed(&work.documents[0]),
        [
            r#"a=Tom & <g id="1">Jörg</g><x id="2"/>"#,
            "b=a < b",
            "c=",
            "d="
        ]
    );
    assert_eq!(
        sources(&work),
        [r#"Tom & <g id="1">Jerry</g>"#, "Less", "Shut", "Absent"]
    );
    assert_eq!(
        (work.documents[0].max_length(0), work.documents[0].note(0)),
        (Some(30), Some("A title"))
    );
    let work = Work::read(&[file("a.xml", XLIFF_2)]);
    assert_eq!(
        keyed(&work.documents[0]),
        [r#"one=Salut à <ph id="1"/>"#, "two[1]=Première.", "two[2]="]
    );
    assert_eq!(sources(&work)[2], "Second.");
}

#[test]
fn android_values_read_as_the_app_shows_them() {
    let document = read("strings.xml", ANDROID);
    let expected = [
        "hello=It's %1$s & <b>Größe</b>…",
        "spaced=  two  ",
        "html=<a href=\"x\">link</a>",
        "none=",
        "files[one]=%d Datei",
        "files[other]=%d Dateien",
        "days[0]=Mo",
    ];
    assert_eq!(keyed(&document), expected);
    assert_eq!(
        [0, 1, 2].map(|at| document.note(at)),
        [Some("Above the list"), Some("Keep the blanks"), None]
    );
}

#[test]
fn androids_markers_and_settings_do_not_hide_its_strings() {
    let source = r#"<resources><skip/><string name="a">A</string><eat-comment/><dimen name="a">4dp</dimen></resources>"#;
    assert_eq!(keyed(&read("strings.xml", source)), ["a=A", "a=4dp"]);
    let work = Work::read(&pair(
        "strings.xml",
        "<resources><skip /></resources>",
        source,
    ));
    assert_eq!(keyed(&work.documents[0]), ["a="]);
}

#[test]
fn a_revision_pairs_by_its_words_and_names_what_is_gone() {
    let source = "Terms\n1. Pay within 30 days.\n2. No refunds.\n3. The term is twelve months.\n4. Notices are written.\n";
    let work = "Terms\n1. Interest accrues daily.\n2. Pay within 30 days.\n3. Notices are written.\nThe End\n";
    let read = Work::read(&pair("a.txt", work, source));
    assert_eq!(
        sources(&read),
        [
            "Terms",
            "-",
            "1. Pay within 30 days.",
            "4. Notices are written.",
            "-"
        ]
    );
    assert_eq!(
        read.documents[0].notices,
        ["Nothing here is like lines 3-4 of source/a.txt"]
    );
    let shorter = source
        .replace("2. No refunds.\n", "")
        .replace("twelve", "three");
    assert_eq!(
        sources(&Work::read(&pair("a.txt", &shorter, source)))[2],
        "3. The term is twelve months."
    );
    let in_place = Work::read(&pair(
        "a.txt",
        &source.replace("No refunds", "All sales are final"),
        source,
    ));
    assert!(in_place.documents[0].lines_up() && sources(&in_place)[2] == "2. No refunds.");
}

#[test]
fn prose_pairs_by_line_only_where_the_lines_agree() {
    assert_eq!(
        sources(&Work::read(&pair(
            "a.txt",
            "eins\n\n\nzwei\n\n",
            "one\n\ntwo"
        ))),
        ["one", "-", "-", "two", "-"]
    );
    assert!(!Work::read(&pair("a.txt", "eins zwei\n", "one\ntwo\n")).documents[0].paired);
}

#[test]
fn files_read_like_their_clean_twins_however_they_were_saved() {
    for (name, text) in EDITABLE {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| {
            Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(bytes))
        };
        let saved = [
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        ];
        for (way, bytes) in saved.iter().enumerate() {
            let twin = read(&name.to_uppercase(), bytes);
            let clean = read(name, text);
            assert_eq!(
                (keyed(&twin), &twin.notices, twin.editable),
                (keyed(&clean), &clean.notices, true),
                "{name}, way {way}"
            );
        }
    }
}

#[test]
fn a_file_that_is_not_what_its_name_says_is_text_with_the_line_at_fault() {
    let broken = [
        ("a.json", "{\n\"a\": \"b\",\n}\n"),
        ("a.po", "msgid \"a\"\n\nmsgstr \"b \"c\" d\"\n"),
        ("a.xlf", "<xliff>\n<file>\n</xliff>\n"),
        (
            "a.xml",
            "<resources>\n\n<string name=\"a\">b & c</string></resources>",
        ),
        ("a.csv", "a,b\n1,2\n3,\"4\n"),
    ];
    for (name, text) in broken {
        let document = read(name, text);
        assert_eq!(
            (document.format().id(), texts(&document)),
            ("text", text.lines().collect())
        );
        assert!(
            document.notices[0].contains("line 3"),
            "{:?}",
            document.notices
        );
    }
}

#[test]
fn a_missing_json_string_is_inserted_in_the_files_own_style() {
    let source =
        r#"{"a": "", "b": "", "z": "", "n": {"x.y": "", "list": ["", ""]}, "e": {"k": ""}}"#;
    let files = pair(
        "a.json",
        "{\r\n\t\"a\": \"1\",\r\n\t\"z\": \"2\",\r\n\t\"e\": {}\r\n}",
        source,
    );
    let changes = [("b", "B"), ("n.x.y", "X"), ("n.list.0", "L"), ("e.k", "K")];
    let expected = "{\n\t\"a\": \"1\",\n\t\"b\": \"B\",\n\t\"z\": \"2\",\n\t\"e\": {\n\t\t\"k\": \"K\"\n\t},\n\
                    \t\"n\": {\n\t\t\"x.y\": \"X\",\n\t\t\"list\": [\n\t\t\t\"L\"\n\t\t]\n\t}\n}";
    assert_eq!(
        edited(&files, &changes).unwrap(),
        expected.replace('\n', "\r\n")
    );
    assert!(
        edited(&files, &[("n.list.1", "M")])
            .unwrap_err()
            .contains("earlier items")
    );
}

#[test]
fn missing_strings_are_inserted_in_po_and_android() {
    let added = edited(
        &pair("a.po", "msgid \"x\"\nmsgstr \"y\"", PO),
        &[("Pay %s", "P"), ("file[1]", "F")],
    )
    .unwrap();
    let expected = "msgid \"x\"\nmsgstr \"y\"\n\n#, python-format\nmsgctxt \"verb\"\nmsgid \"Pay %s\"\nmsgstr \"P\"\n\n\
                    msgid \"file\"\nmsgid_plural \"files\"\nmsgstr[0] \"\"\nmsgstr[1] \"F\"\n";
    assert_eq!(added, expected);
    let files = pair(
        "a.xml",
        "<resources>\n  <string name=\"hello\">Hi</string>\n</resources>\n",
        ANDROID,
    );
    let expected = "<resources>\n  <string name=\"hello\">Hi</string>\n  <string name=\"none\">l\\'a &amp; <b>b</b></string>\n  \
                    <plurals name=\"files\">\n    <item quantity=\"other\">N</item>\n  </plurals>\n</resources>\n";
    assert_eq!(
        edited(&files, &[("none", "l'a & <b>b</b>"), ("files[other]", "N")]).unwrap(),
        expected
    );
}
