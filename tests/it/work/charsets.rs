//! What a file declares of its encoding comes first, in reading it and in writing a fix.

use signoff::packet::apply_edits;
use signoff::work::Work;

use super::{file, pair, read, texts};
use crate::support::{Home, Process, required};

fn around(before: String, value: &[u8], after: &str) -> Vec<u8> {
    [before.as_bytes(), value, after.as_bytes()].concat()
}

fn po(charset: &str, value: &[u8]) -> Vec<u8> {
    let header = format!("msgid \"\"\nmsgstr \"Content-Type: text/plain; charset={charset}\\n\"");
    around(format!("{header}\n\nmsgid \"a\"\nmsgstr \""), value, "\"\n")
}

fn android(encoding: &str, value: &[u8]) -> Vec<u8> {
    let declaration = format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>");
    let before = format!("{declaration}\n<resources><string name=\"a\">");
    around(before, value, "</string></resources>")
}

fn xliff(encoding: &str, value: &[u8]) -> Vec<u8> {
    let declaration = format!("<?xml version='1.0' encoding='{encoding}'?>");
    let unit = "<trans-unit id='a'><source>a</source><target>";
    let after = "</target></trans-unit></body></file></xliff>";
    around(
        format!("{declaration}<xliff><file><body>{unit}"),
        value,
        after,
    )
}

/// The file, once its last segment has been given this text.
fn fixed(name: &str, bytes: &[u8], text: &str) -> Result<Vec<u8>, String> {
    let document = read(name, bytes);
    let edits = document.splice(&[(document.len() - 1, text)])?;
    Ok(apply_edits(&[file(name, bytes)], &edits).unwrap()[0]
        .bytes
        .to_vec())
}

/// A label, a text, and its bytes in that encoding.
const SPELLINGS: [(&str, &str, &[u8]); 6] = [
    ("ISO-8859-1", "für", b"f\xfcr"),
    ("iso-8859-2", "zażółć", b"za\xbf\xf3\xb3\xe6"),
    ("ISO-8859-15", "5 €", b"5 \xa4"),
    ("KOI8-R", "да", b"\xc4\xc1"),
    ("CP1252", "5 €", b"5 \x80"),
    ("UTF-8", "für", b"f\xc3\xbcr"),
];

#[test]
fn a_file_is_read_and_fixed_in_the_encoding_that_it_declares() {
    type Make = fn(&str, &[u8]) -> Vec<u8>;
    let formats: [(&str, Make); 3] = [("a.po", po), ("a.xml", android), ("a.xlf", xliff)];
    for (name, make) in formats {
        for (label, text, bytes) in SPELLINGS {
            let written = fixed(name, &make(label, b"x"), text).unwrap();
            assert_eq!(written, make(label, bytes), "{name} in {label}");
            let document = read(name, written);
            assert_eq!(texts(&document), [text], "{name} in {label}");
            assert!(document.editable && document.malformed.is_none());
        }
    }
    let template = fixed("a.pot", &po("CHARSET", b""), "für").unwrap();
    assert_eq!(template, po("CHARSET", "für".as_bytes()));
}

#[test]
fn a_catalogue_refuses_a_character_that_its_charset_lacks() {
    for (label, text, named) in [
        ("ISO-8859-1", "5 €", "ISO-8859-1, which has no €"),
        ("ASCII", "für", "US-ASCII, which has no ü"),
        ("CP850", "für", "US-ASCII, which has no ü"),
    ] {
        let why = fixed("a.po", &po(label, b"x"), text).unwrap_err();
        assert!(why.contains(named), "{why}");
    }
}

#[test]
fn xml_gets_a_reference_wherever_one_can_stand() {
    let written = fixed("a.xml", &android("ISO-8859-1", b"x"), "ü €").unwrap();
    assert_eq!(written, android("ISO-8859-1", b"\xfc &#8364;"));
    let written = fixed("a.xlf", &xliff("US-ASCII", b"<![CDATA[a x b]]>"), "a ü b").unwrap();
    assert_eq!(texts(&read("a.xlf", &written)), ["a ü b"]);
    assert!(written.is_ascii());

    let declaration = "<?xml version='1.0' encoding='us-ascii'?>\n";
    let line = |text| fixed("pom.xml", format!("{declaration}<a/>").as_bytes(), text);
    let expected = format!("{declaration}<a b='&#252;'>&#252;</a>");
    assert_eq!(line("<a b='ü'>ü</a>").unwrap(), expected.as_bytes());
    assert!(line("<ü/>").is_err() && line("<a/><!-- ü -->").is_err());

    let empty = format!("{declaration}<resources/>");
    let source = "<resources><string name='größe'>size</string></resources>";
    let files = pair("a.xml", &empty, source);
    let edits = Work::read(&files).documents[0]
        .splice(&[(0, "Maß")])
        .unwrap();
    let written = apply_edits(&files, &edits).unwrap().remove(0).bytes;
    assert!(written.is_ascii());
    assert_eq!(super::keyed(&read("a.xml", written)), ["größe=Maß"]);
}

#[test]
fn a_declaration_that_the_bytes_contradict_is_named_and_nothing_is_written() {
    let marked = [b"\xef\xbb\xbf".to_vec(), android("ISO-8859-1", b"x")].concat();
    for (name, bytes) in [
        ("a.po", po("UTF-8", b"f\xfcr")),
        ("a.po", po("ISO-8859-1", "für".as_bytes())),
        ("a.po", po("ISO-8859-1", b"\x93a\x94")),
        ("a.po", po("CP850", b"f\x81r")),
        ("a.xml", android("US-ASCII", "für".as_bytes())),
        ("a.xml", android("UTF-16", b"x")),
        ("a.xml", marked),
    ] {
        let document = read(name, &bytes);
        assert_eq!(document.len(), 1);
        let why = document.malformed.unwrap();
        assert!(why.starts_with("declares the encoding"), "{why}");
        assert!(document.notices.iter().any(|notice| notice.contains(&why)));
        assert!(fixed(name, &bytes, "y").unwrap_err().contains("read-only"));
    }
}

#[test]
#[ignore = "needs msgfmt and Python"]
fn gettext_and_expat_read_a_fix_as_it_was_typed() {
    let home = Home::new().with("PYTHONUTF8", "1");
    let run = |variable: &str, args: &[&str]| {
        let mut command = home.program(required(variable));
        command.args(args);
        Process::start(command, b"").finish().exits(0).stdout
    };
    let python = |script: &str| run("SIGNOFF_TEST_READERS_PYTHON", &["-c", script]);
    for (label, text, _) in SPELLINGS {
        home.write("a.po", fixed("a.po", &po(label, b"x"), text).unwrap());
        run("SIGNOFF_TEST_MSGFMT", &["-o", "a.mo", "a.po"]);
        let script =
            "import gettext; print(gettext.GNUTranslations(open('a.mo', 'rb')).gettext('a'))";
        assert_eq!(python(script).trim_end(), text);
    }
    let text = "für zażółć “5 €” да 中 😀";
    for label in [
        "US-ASCII",
        "ISO-8859-1",
        "ISO-8859-2",
        "ISO-8859-9",
        "KOI8-R",
    ] {
        for value in [&b"x"[..], b"<![CDATA[x]]>"] {
            home.write("a.xlf", fixed("a.xlf", &xliff(label, value), text).unwrap());
            let script =
                "import xml.etree.ElementTree as x; print(x.parse('a.xlf').findtext('.//target'))";
            assert_eq!(python(script).trim_end(), text);
        }
    }
}
