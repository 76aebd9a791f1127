//! DOCX and PDF, and what a file that defeats their parsers costs.

use pdf_extract::{Object, dictionary};
use signoff::work::{Kind, Tracked};

use super::builders::{docx, pdf, zip};
use super::{read, texts};
use crate::support::Home;

#[test]
fn tracked_changes_carry_their_signs() {
    let body = r#"<p><r><t>Within </t></r><del author="A"><r><delText>twelve</delText></r></del><ins><r><t>three</t></r></ins>
        <r><rPr><vanish/></rPr><t>never</t></r><r><commentReference id="0"/><footnoteReference id="7"/><drawing><blip/></drawing></r></p>
        <tbl><tr><tc><p><r><t>a</t></r></p><p><r><t>b</t></r></p></tc><tc><p/></tc><tc><p><r><t>c</t></r></p></tc></tr></tbl>"#;
    let others = [
        ("header", "<p><r><t>Draft</t></r></p>"),
        (
            "footnotes",
            r#"<footnote id="0" type="separator"><p/></footnote><footnote id="7"><p><r><t> Or so.</t></r></p></footnote>"#,
        ),
        (
            "comments",
            r#"<comment id="0" author="B"><p><r><t>Why?</t></r></p></comment>"#,
        ),
    ];
    let document = read("a.docx", docx(body, &others));
    let expected = [
        "Within [-twelve-]{+three+}[hidden: never][^1][picture]",
        "a ¶ b │  │ c",
        "Header",
        "Draft",
        "Footnotes",
        "[^1] Or so.",
        "Comments",
        "B: Why?",
    ];
    assert_eq!(texts(&document), expected);
    assert_eq!(
        document.tracked(0),
        [
            Tracked {
                range: 7..17,
                inserted: false
            },
            Tracked {
                range: 17..26,
                inserted: true
            }
        ]
    );
    assert_eq!(document.note(0), Some("Deleted by A\nB: Why?"));
    assert_eq!(document.not_shown, ["pictures, charts or shapes: 1"]);
}

#[test]
fn clauses_have_the_numbers_that_word_gives_them() {
    let level = |depth, format, pattern| {
        format!(
            r#"<lvl ilvl="{depth}"><start val="1"/><numFmt val="{format}"/><lvlText val="{pattern}"/></lvl>"#
        )
    };
    let levels = level(0, "upperRoman", "Article %1") + &level(1, "lowerLetter", "%1(%2)");
    let numbering = format!(
        r#"<abstractNum abstractNumId="0">{levels}</abstractNum><num numId="1"><abstractNumId val="0"/></num>
        <num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="9"/></lvlOverride></num>"#
    );
    let styles = r#"<style styleId="H"><name val="heading 1"/><pPr><numPr><numId val="1"/></numPr></pPr></style>"#;
    let item = |list, depth| {
        format!(
            r#"<p><pPr><numPr><ilvl val="{depth}"/><numId val="{list}"/></numPr></pPr><r><t>x</t></r></p>"#
        )
    };
    let heading = || r#"<p><pPr><pStyle val="H"/></pPr><r><t>x</t></r></p>"#.to_owned();
    let body = [
        heading(),
        item(1, 1),
        item(1, 1),
        heading(),
        item(1, 1),
        item(2, 0),
        item(2, 0),
    ]
    .concat();
    let document = read(
        "a.docx",
        docx(&body, &[("numbering", &numbering), ("styles", styles)]),
    );
    assert_eq!(
        texts(&document),
        [
            "Article I x",
            "I(a) x",
            "I(b) x",
            "Article II x",
            "II(a) x",
            "Article IX x",
            "Article X x"
        ]
    );
    assert_eq!(document.segments[3].kind, Kind::Heading);
}

#[test]
fn a_pdf_shows_its_text_and_fields_and_names_the_rest() {
    let first = "BT /F 10 Tf 14 TL 50 700 Td (Rents) Tj (Second line) ' 0 0 (Third) \" ET q 1 0 0 1 0 -90 cm /Form Do Q";
    let place = [50, 690, 150, 699].map(Object::from).to_vec();
    let field = dictionary! { "Subtype" => "Widget", "T" => Object::string_literal("box1"), "V" => Object::string_literal("1,200"), "Rect" => place };
    let pages = [
        first,
        "/Image Do",
        "/Image Do",
        "BT /Absent 10 Tf (x) Tj ET",
    ];
    let document = read(
        "stdin",
        pdf(
            &pages,
            "BT /F 10 Tf 50 700 Td (In a form) Tj ET",
            vec![field],
        ),
    );
    assert_eq!(
        texts(&document),
        [
            "Page 1",
            "Rents",
            "1,200",
            "Second line",
            "Third",
            "In a form",
            "Page 2",
            "Page 3",
            "Page 4"
        ]
    );
    assert_eq!(document.key(2).as_deref(), Some("box1"));
    assert_eq!(
        document.not_shown,
        [
            "pages 2-3: no text, only a scan or an image",
            "page 4: text that could not be read"
        ]
    );
}

#[test]
fn an_empty_cell_of_a_pdfs_table_does_not_shift_the_rest() {
    let row = |y, cells: &[usize]| {
        String::from_iter(
            cells
                .iter()
                .map(|cell| format!("BT /F 10 Tf {} {y} Td ({cell}) Tj ET ", cell * 60)),
        )
    };
    let document = read(
        "a.pdf",
        pdf(
            &[&(row(700, &[1, 2, 3, 4, 5]) + &row(680, &[1, 3, 4, 5]))],
            "",
            vec![],
        ),
    );
    assert_eq!(document.text(1).replace('2', " "), document.text(2));
}

fn not_shown(name: &str, bytes: &[u8]) -> String {
    let home = Home::new();
    home.write(name, bytes);
    home.run(&["show", "--json", name]).exits(0).json()["files"][0]["not_shown"][0]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn a_file_that_defeats_its_parser_costs_a_message() {
    assert!(not_shown("a.pdf", b"%PDF-1.4\nrubbish").starts_with("all of it"));
    assert!(
        not_shown("a.pdf", &pdf(&["/Form Do"], "/Form Do", vec![])).contains("could not be read")
    );
    assert!(
        not_shown("a.pdf", &pdf(&["BT (no font) Tj ET"], "", vec![])).contains("could not be read")
    );
    assert!(not_shown("a.docx", &docx(&"<p>".repeat(100_000), &[])).contains("128"));
    assert!(not_shown("a.xlsx", &zip(&[("other", "")])).starts_with("all of it"));
    assert!(not_shown("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").contains("not text"));
}

#[test]
#[ignore = "needs gigabytes of memory, and up to the half minute that a parser is allowed"]
fn a_pdf_that_grows_without_end_is_stopped() {
    let bomb = pdf(
        &[&"/Form Do ".repeat(50_000)],
        &"BT ET ".repeat(50_000),
        vec![],
    );
    assert!(not_shown("a.pdf", &bomb).starts_with("all of it"));
}

#[test]
fn an_archive_that_unpacks_past_the_limit_is_refused() {
    let mut bytes = docx("", &[]);
    let directory = bytes
        .windows(4)
        .position(|mark| mark == b"PK\x01\x02")
        .unwrap();
    bytes[directory + 24..directory + 28].copy_from_slice(&(300_u32 << 20).to_le_bytes());
    let home = Home::new();
    home.write("a.docx", bytes);
    home.run(&["show", "a.docx"])
        .exits(2)
        .says("256 MiB unpacked");
}
