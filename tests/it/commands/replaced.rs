//! A file's new version must be in its format and readable, by whichever way it comes.

use signoff::packet::{Decision, Edit, File, ProblemCode, Verdict};
use signoff::work::check_replacements;

use super::Team;
use crate::support::{Home, block_on};
use crate::tui::pty::Terminal;
use crate::work::builders::{docx, pdf, xlsx};

fn workbook(figure: u32) -> Vec<u8> {
    let rows = format!(r#"<row r="1"><c r="A1"><v>{figure}</v></c></row>"#);
    xlsx(&[(r#"name="Fees""#, &rows)], "")
}

fn printout() -> Vec<u8> {
    pdf(&["BT /F 10 Tf 50 700 Td (Fees) Tj ET"], "", Vec::new())
}

#[test]
fn a_file_gives_way_only_to_a_readable_one_of_its_format() {
    let book = workbook(1);
    let cut = &book[..book.len() / 2];
    let letter = docx("<w:p/>", &[]);
    let strings = b"<resources><string name='a'>a</string></resources>";
    let cases: [(&str, &[u8], &[u8], bool); 19] = [
        ("a.xlsx", &book, &workbook(2), true),
        ("a.xlsx", &book, &printout(), false),
        ("a.xlsx", &book, &letter, false),
        ("a.xlsx", &book, cut, false),
        ("a.xlsx", &book, b"a,b\n", false),
        ("a.xlsx", &book, b"", false),
        ("a.xlsx", cut, &book, true),
        ("a.pdf", b"", &printout(), true),
        ("fees", &book, &printout(), false),
        ("a.md", b"a", &printout(), false),
        ("a.md", b"a", b"", true),
        ("a.json", b"{}", b"{\"a\": }", false),
        ("a.json", b"// a\n{}", b"// b\n{}", true),
        ("a.xml", strings, b"<project/>", false),
        (
            "a.py",
            b"# coding: ascii\n",
            "# coding: ascii\nü".as_bytes(),
            false,
        ),
        ("notes", b"a", b"{}", true),
        ("a.png", b"\x89PNG\0\0\0\0", b"\x89PNG\0\0\0\x01", true),
        ("a.png", b"\x89PNG\0\0\0\0", b"GIF89a\0\0\0\0", false),
        ("a.png", b"", b"\x89PNG\0\0\0\0", true),
    ];
    for (index, (name, old, new, fits)) in cases.into_iter().enumerate() {
        let [old, new] = [old, new].map(|bytes| [File::new(name, bytes.to_vec())]);
        let checked = check_replacements(&old, &new);
        assert_eq!(checked.is_ok(), fits, "case {index}: {checked:?}");
    }
}

#[test]
fn the_service_refuses_edits_that_turn_a_workbook_into_a_pdf() {
    let team = Team::new();
    team.home.write("fees.xlsx", workbook(1));
    let packet = team.packet(&team.home.ok(&["submit", "fees.xlsx"]));
    let replace = |new: Vec<u8>| {
        let decision = Decision {
            edits: Vec::from_iter(Edit::between("fees.xlsx", &workbook(1), &new)),
            ..Decision::new(&packet.digest, Verdict::Pass)
        };
        block_on(team.reviewer.client().verdict(&packet.task.id, &decision))
    };
    let refusal = replace(printout()).unwrap_err();
    assert_eq!(refusal.problem().unwrap().code, ProblemCode::BadEdit);
    replace(workbook(2)).unwrap();
}

#[test]
fn the_screen_refuses_a_pdf_for_a_workbook() {
    let home = Home::new();
    home.write("fees.xlsx", workbook(1));
    home.write("ok.pdf", printout());
    let mut terminal = Terminal::start(&home, &["review", "fees.xlsx"]);
    terminal
        .sees("● live")
        .send(":replace ok.pdf")
        .sees("ok.pdf");
    terminal.enter().sees("fees.xlsx stays as it was");
    assert_eq!(terminal.decide("a", "").exit_code(), 0);
    assert_eq!(std::fs::read(home.path("fees.xlsx")).unwrap(), workbook(1));
}

#[cfg(unix)]
#[test]
fn what_an_editor_broke_is_refused_and_stays_on_disk() {
    let home = Home::new().with("EDITOR", "sh edit.sh");
    let folder = home.dir();
    let home = home.with("TMPDIR", folder);
    home.write(
        "edit.sh",
        r#"echo '{"a": "mine",' >"$1"; printf %s "$1" >path"#,
    );
    home.write("de.json", r#"{"a": "b"}"#);
    let mut terminal = Terminal::start(&home, &["review", "de.json"]);
    terminal
        .sees("● live")
        .send("E")
        .sees("de.json stays as it was");
    assert_eq!(terminal.decide("a", "").exit_code(), 0);
    assert_eq!(home.read("de.json"), r#"{"a": "b"}"#);
    assert!(home.read(home.read("path")).contains("mine"));
}
