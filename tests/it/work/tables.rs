//! CSV, TSV and XLSX as grids.

use signoff::work::Document;

use super::builders::xlsx;
use super::samples::CSV;
use super::{keyed, read, texts};

fn header(document: &Document) -> Vec<&str> {
    document.sections[0]
        .header
        .clone()
        .map(|cell| document.text(cell))
        .collect()
}

#[test]
fn titles_semicolons_and_decimal_commas() {
    let document = read("a.csv", CSV);
    assert_eq!(
        keyed(&document)[..8],
        [
            "A1=Report 2024",
            "A3=Name",
            "B3=Größe",
            "C3=Betrag",
            "A4=Doe; \"J\"",
            "B4=",
            "C4=1.234,50",
            "A5=Roe"
        ]
    );
    assert_eq!(header(&document), ["Name", "Größe", "Betrag"]);
    let columns = Vec::from_iter(
        document.sections[0]
            .columns
            .iter()
            .map(|column| (column.width, column.numeric)),
    );
    assert_eq!(columns, [(8, false), (5, false), (8, true)]);
}

#[test]
fn delimiters_are_told_apart() {
    for text in [
        "a;b\n1,5;2,5\n",
        "a\tb\n1,5\t2,5\n",
        "a|b\n1,5|2,5\n",
        "a,b\n\"1,5\",\"2,5\"\n",
        "sep=;\na;b\n1,5;2,5",
    ] {
        assert!(
            texts(&read("a.csv", text)).ends_with(&["a", "b", "1,5", "2,5"]),
            "{text}"
        );
    }
}

#[test]
fn a_row_of_figures_is_no_header_but_a_row_of_years_is() {
    assert!(header(&read("a.csv", "rent,12\nfood,30\n")).is_empty());
    assert_eq!(
        header(&read("a.csv", ",2023,2024\nrent,12,13\nfood,30,31\n")),
        ["", "2023", "2024"]
    );
}

#[test]
fn a_workbook_shows_hidden_sheets_formulas_and_comments() {
    let rows = r#"<row r="2"><c r="A2" t="inlineStr"><is><t>Rate</t></is></c><c r="B2" s="1"><v>0.215</v></c><c r="C2" s="2"><v>45745</v></c></row>
        <row r="9"><c r="B9"><f>0.1+0.2</f><v>0.30000000000000004</v></c><c r="AA9"><f>SUM(B2:B8)</f></c></row>"#;
    let sheets = [
        (r#"name="Tax 1""#, rows),
        (
            r#"name="Workings" state="veryHidden""#,
            r#"<row><c t="b"><v>1</v></c></row>"#,
        ),
    ];
    let document = read(
        "a.xlsx",
        xlsx(
            &sheets,
            r#"<comment ref="D2"><text><t>Ask why</t></text></comment>"#,
        ),
    );
    let expected = [
        "Tax 1!A2=Rate",
        "Tax 1!B2=21.5%",
        "Tax 1!C2=2025-03-29",
        "Tax 1!D2=",
        "Tax 1!B9=0.3",
        "Tax 1!AA9==SUM(B2:B8)",
        "Workings!A1=TRUE",
    ];
    assert_eq!(keyed(&document), expected, "{:?}", document.not_shown);
    assert_eq!(
        (document.note(3), document.note(4)),
        (Some("Ask why"), Some("=0.1+0.2"))
    );
    assert_eq!(document.sections[1].remark.as_deref(), Some("hidden"));
}
