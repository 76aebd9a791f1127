//! Seeded mutation of each sample. `SIGNOFF_TEST_FUZZ_ROUNDS` makes the run longer.

use fastrand::Rng;
use serde_json::json;
use signoff::packet::File;

use super::builders::{docx, pdf, xlsx};
use super::samples::{DIFF, EDITABLE, TEXT};
use super::{exercise, file, read};

const TOKENS: [&str; 30] = [
    "\"",
    "\\",
    "\n",
    "\r",
    "\r\n",
    "é",
    "😀",
    "\\u",
    "\\ud83d",
    "<",
    ">",
    "/>",
    "&",
    "&#13;",
    "]]>",
    "<![CDATA[",
    "<!--",
    "{",
    "}",
    "[]",
    ",",
    ";",
    " ",
    "0",
    "-1",
    "4294967295",
    "18446744073709551615",
    "@@",
    "\u{feff}",
    "\0",
];

fn mutate(sample: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..=bytes.len());
        let from = random.usize(..sample.len());
        let end = (at + random.usize(..12)).min(bytes.len());
        let to = (from + random.usize(..80)).min(sample.len());
        match random.u8(..5) {
            0 => drop(bytes.drain(at..end)),
            1 => drop(bytes.splice(at..at, sample[from..to].iter().copied())),
            2 => drop(bytes.splice(at..end.min(at + 1), [random.u8(..)])),
            _ => drop(bytes.splice(at..at, TOKENS[random.usize(..TOKENS.len())].bytes())),
        }
    }
    bytes
}

fn fuzz(name: &str, sample: &str, check: impl Fn(&[u8], u64) + std::panic::RefUnwindSafe) {
    let asked = std::env::var("SIGNOFF_TEST_FUZZ_ROUNDS");
    let rounds = asked.map_or(300, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let bytes = mutate(sample.as_bytes(), &mut Rng::with_seed(round));
        assert!(
            std::panic::catch_unwind(|| check(&bytes, round)).is_ok(),
            "{name}: b\"{}\"",
            bytes.escape_ascii()
        );
    }
}

/// Every other round has the sample as its source.
fn fuzz_files(samples: &[(&str, &str)]) {
    for (name, sample) in samples {
        fuzz(name, sample, |bytes, round| {
            exercise::file(name, bytes, (round % 2 == 0).then_some(sample.as_bytes()))
        });
    }
}

#[test]
fn what_longer_runs_have_found() {
    let broken = "Report\n\nName;Size;Sum\n\"Doe; \"\"J\"2024\n\nName;Size;Sum\n\"Doe; \"\"J\"\"\";;1.234,50\nRoe;\"aoe;c;3,10\n";
    assert!(read("a.csv", broken).malformed.unwrap().contains("line 4"));
    let broken =
        "Report\n\nName;Size;Sum\n\"Doe; \"\"J\"\"\";;1.234,50;\nRoe;\"a\nb\"-7,00\nPoe;c;3,10\n";
    assert!(read("a.csv", broken).malformed.unwrap().contains("line 5"));
    let unclear = read("a.csv", "a;1\nb,2\n");
    assert!(
        unclear
            .splice(&[(1, "1,5")])
            .unwrap_err()
            .contains("delimiter is in doubt")
    );
}

#[test]
fn prose_and_string_tables() {
    fuzz_files(&EDITABLE[..7]);
}

#[test]
fn delimited_tables_and_diffs() {
    fuzz_files(&[EDITABLE[7], EDITABLE[8], ("a.diff", DIFF)]);
}

#[test]
fn word_documents() {
    let body = r#"<p><pPr><numPr><ilvl val="1"/><numId val="1"/></numPr></pPr><ins><r><t>a</t><sym char="F0FE"/></r></ins></p><tbl><tr><tc><p/></tc></tr></tbl>"#;
    let lists = r#"<abstractNum abstractNumId="0"><lvl ilvl="1"><start val="1"/><numFmt val="lowerRoman"/><lvlText val="%2"/></lvl></abstractNum>
        <num numId="1"><abstractNumId val="0"/></num>"#;
    fuzz("a.docx", &format!("{body}{lists}"), |bytes, _| {
        let text = String::from_utf8_lossy(bytes);
        let document = read("a.docx", docx(&text, &[("numbering", &text)]));
        assert!(!document.not_shown.concat().contains("crashed"));
    });
}

#[test]
fn figures_and_glossaries() {
    let prose = "1. Pay $1,200.50 (12 ft, forty-five) by 3:30 pm.\nTea   2   5.00\nJäm  30  (1.2E+01)\nTotal    17,00 €\n\n| Größe | ٤٥ |\n| b | 7% |\n| Total | 9 |\n";
    let sheet = "Item,Q1,Q2,Total\nA,1,2,3\nLess: B,\"1.234,5\",-7,12\nSubtotal,4,4,8\nGrand total,1e3,(2),9\n";
    fuzz_files(&[("a.txt", prose), ("a.csv", sheet)]);
    fuzz(
        "glossary.csv",
        "en,de,avoid\nsize,Größe|Maß,Grösse\nİt,ß,é\n",
        |bytes, _| {
            let glossary = File {
                reference: true,
                ..file("glossary.csv", bytes)
            };
            exercise::lenses(
                &[
                    super::pair("de.txt", "İ Grösse é\n", "size İt\n"),
                    vec![glossary],
                ]
                .concat(),
            );
        },
    );
}

#[test]
fn workbooks_and_pdfs() {
    let rows = r#"<row r="2"><c r="A2" t="inlineStr"><is><t>Total</t></is></c><c r="B2" s="1"><v>0.2</v></c><c r="C2" s="2"><f>A1</f><v>45745</v></c></row>"#;
    fuzz("a.xlsx", rows, |bytes, _| {
        exercise::file(
            "a.xlsx",
            &xlsx(&[("name=\"S\"", &String::from_utf8_lossy(bytes))], ""),
            None,
        )
    });
    let page = "BT /F 10 Tf 14 TL 50 700 Td (a) Tj 60 0 Td (1) Tj 60 0 Td [(2) -900 (3)] TJ 0 0 (Total) \" ET q 1 0 0 1 0 -90 cm /Form Do Q";
    fuzz("a.pdf", page, |bytes, _| {
        let document = read(
            "a.pdf",
            pdf(
                &[&String::from_utf8_lossy(bytes)],
                "BT /F 9 Tf (b) Tj ET",
                vec![],
            ),
        );
        assert_eq!(document.text(0), "Page 1");
    });
}

#[test]
fn sarif() {
    let regions = [
        json!({"startLine": 3, "startColumn": 2, "endLine": 4, "endColumn": 9}),
        json!({"charOffset": 3, "charLength": 20}),
        json!({"byteOffset": 24, "byteLength": 2}),
    ];
    let result = |(region, uri): (&serde_json::Value, &str)| {
        let change = json!({"artifactLocation": {"uri": uri}, "replacements": [{"deletedRegion": regions[0]}, {"deletedRegion": {"startLine": 5}}]});
        let location =
            json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}});
        json!({"message": {"text": "{0}", "arguments": ["x"]}, "locations": [location], "fixes": [{"artifactChanges": [change]}]})
    };
    let on_diff = json!({"startLine": 11, "endLine": 12, "endColumn": 3});
    let names = ["a.md", "/r/a.md", "a.json", "src/app.py"];
    let results = Vec::from_iter(regions.iter().chain([&on_diff]).zip(names).map(result));
    let files = [
        file("a.md", TEXT),
        file("a.json", EDITABLE[1].1),
        file("a.diff", DIFF),
    ];
    fuzz(
        "a.sarif",
        &json!({"version": "2.1.0", "runs": [{"results": results}]}).to_string(),
        |bytes, _| exercise::findings(bytes, &files),
    );
}
