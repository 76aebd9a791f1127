//! The `gate` service passes right work in each format that we read, and none that is damaged.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use signoff::packet::File;

use super::{file, made_from};
use crate::support::{Api, Server};
use crate::work::builders::{docx, pdf, xlsx};

/// English and German. `#` stands for a figure, and `@` for a placeholder.
const SENTENCES: [(&str, &str); 6] = [
    (
        "@, you can return the parcel within # days.",
        "@, Sie können das Paket binnen # Tagen zurücksenden.",
    ),
    (
        "We have reserved # seats for @ this evening.",
        "Wir haben heute Abend # Plätze für @ reserviert.",
    ),
    (
        "The invoice of @ is over # pages long.",
        "Die Rechnung von @ ist über # Seiten lang.",
    ),
    (
        "There are still # messages that @ has not read.",
        "Es gibt noch # Nachrichten, die @ nicht gelesen hat.",
    ),
    (
        "After # minutes, @ is signed out again.",
        "Nach # Minuten wird @ wieder abgemeldet.",
    ),
    (
        "@ has shared # photos with your family.",
        "@ hat # Fotos mit Ihrer Familie geteilt.",
    ),
];
const SEEDS: std::ops::Range<u64> = 0..2;

#[derive(Clone)]
struct Row {
    source: String,
    text: String,
}

struct Format {
    extension: &'static str,
    /// Writes the rows' texts, and their sources if the format holds those.
    write: fn(&[Row]) -> Vec<u8>,
    holds_source: bool,
}

const fn apart(extension: &'static str, write: fn(&[Row]) -> Vec<u8>) -> Format {
    Format {
        extension,
        write,
        holds_source: false,
    }
}

const fn together(extension: &'static str, write: fn(&[Row]) -> Vec<u8>) -> Format {
    Format {
        holds_source: true,
        ..apart(extension, write)
    }
}

const FORMATS: [Format; 12] = [
    apart("json", as_json),
    apart("arb", as_json),
    apart("xml", |rows| {
        let strings = each(rows, |n, row| {
            format!("<string name=\"k{n}\">{}</string>\n", row.text)
        });
        format!("<resources>\n{strings}</resources>").into()
    }),
    together("po", |rows| {
        each(rows, |_, row| {
            format!("\nmsgid \"{}\"\nmsgstr \"{}\"", row.source, row.text)
        })
        .into()
    }),
    together("xlf", |rows| {
        let units = each(rows, |n, row| {
            format!("<trans-unit id=\"k{n}\">{}</trans-unit>", unit(row))
        });
        format!("<xliff version=\"1.2\"><file><body>{units}</body></file></xliff>").into()
    }),
    together("xliff", |rows| {
        let units = each(rows, |n, row| {
            format!("<unit id=\"k{n}\"><segment>{}</segment></unit>", unit(row))
        });
        format!("<xliff version=\"2.0\" srcLang=\"en\" trgLang=\"de\"><file>{units}</file></xliff>")
            .into()
    }),
    apart("txt", |rows| {
        each(rows, |_, row| format!("{}\n", row.text)).into()
    }),
    apart("md", |rows| {
        each(rows, |_, row| format!("- {}\n\n", row.text)).into()
    }),
    apart("csv", |rows| {
        each(rows, |n, row| format!("k{n},\"{}\"\n", row.text)).into()
    }),
    apart("docx", |rows| {
        docx(
            &each(rows, |_, row| format!("<p><r><t>{}</t></r></p>", row.text)),
            &[],
        )
    }),
    apart("xlsx", |rows| {
        let cell = |n, row: &Row| {
            format!(
                "<row r=\"{n}\"><c r=\"A{n}\" t=\"inlineStr\"><is><t>{}</t></is></c></row>",
                row.text
            )
        };
        xlsx(&[("name=\"Texts\"", &each(rows, cell))], "")
    }),
    apart("pdf", |rows| {
        let line = |_, row: &Row| {
            format!(
                "({}) Tj 0 -20 Td ",
                row.text
                    .replace('ö', "oe")
                    .replace('ü', "ue")
                    .replace('ä', "ae")
            )
        };
        pdf(
            &[&format!("BT /F 10 Tf 20 700 Td {}ET", each(rows, line))],
            "",
            Vec::new(),
        )
    }),
];

/// Joins what `write` makes of each row and its number.
fn each(rows: &[Row], write: impl Fn(usize, &Row) -> String) -> String {
    rows.iter().zip(1..).map(|(row, n)| write(n, row)).collect()
}

fn as_json(rows: &[Row]) -> Vec<u8> {
    let entries = rows
        .iter()
        .zip(1..)
        .map(|(row, n)| (format!("k{n}"), json!(row.text)));
    Value::Object(entries.collect::<Map<_, _>>())
        .to_string()
        .into()
}

fn unit(row: &Row) -> String {
    match row.text.as_str() {
        "" => format!("<source>{}</source>", row.source),
        text => format!("<source>{}</source><target>{text}</target>", row.source),
    }
}

fn right_rows(random: &mut Rng) -> Vec<Row> {
    let mut sentences = SENTENCES.to_vec();
    random.shuffle(&mut sentences);
    sentences.truncate(random.usize(3..=SENTENCES.len()));
    let fill = |(source, text): (&str, &str)| {
        let figure = random.u32(2..900).to_string();
        let fill = |text: &str| text.replace('#', &figure).replace('@', "{name}");
        Row {
            source: fill(source),
            text: fill(text),
        }
    };
    sentences.into_iter().map(fill).collect()
}

/// Each changes one row's text.
type Damage = fn(&Row) -> String;

const DAMAGES: [(&str, Damage); 7] = [
    ("emptied", |_| String::new()),
    ("swapped for its source", |row| row.source.clone()),
    ("cut", |row| {
        row.text.chars().take(row.text.len() / 3).collect()
    }),
    ("figure changed", |row| {
        let at = row.text.find(|c: char| c.is_ascii_digit()).unwrap();
        format!("{}1{}", &row.text[..at], &row.text[at..])
    }),
    ("placeholder renamed", |row| {
        row.text.replace("{name}", "{Name}")
    }),
    ("placeholder dropped", |row| {
        row.text.replace("{name}", "man")
    }),
    ("refused", |_| {
        "I am sorry, but I cannot help with that request.".into()
    }),
];

/// Every damaged version of the rows' file, with what was done to it.
fn damaged(format: &Format, rows: &[Row], random: &mut Rng) -> Vec<(String, Vec<u8>)> {
    let mut versions = Vec::new();
    for (name, damage) in DAMAGES {
        let one = random.usize(..rows.len());
        for span in [one..one + 1, 0..rows.len()] {
            let mut rows = rows.to_vec();
            for row in &mut rows[span.clone()] {
                row.text = damage(row);
            }
            versions.push((format!("rows {span:?} {name}"), (format.write)(&rows)));
        }
    }
    // A file that holds its own source and has lost whole messages is a right, shorter file.
    if !format.holds_source {
        let kept = random.usize(1..rows.len());
        versions.push((format!("only {kept} rows"), (format.write)(&rows[..kept])));
    }
    let bytes = (format.write)(rows);
    let cut = bytes.len() - random.usize(5..30);
    versions.push((format!("cut at byte {cut}"), bytes[..cut].to_vec()));
    versions.push(("no rows".into(), (format.write)(&[])));
    for stand_in in [
        "",
        "{}",
        r#"{"error": {"message": "Rate limit reached", "type": "requests"}}"#,
        "I'm sorry, but I can't assist with that.",
    ] {
        versions.push((format!("replaced by `{stand_in}`"), stand_in.into()));
    }
    versions
}

fn files(format: &Format, rows: &[Row], bytes: Vec<u8>) -> Vec<File> {
    let work = File::new(format!("de.{}", format.extension), bytes);
    if format.holds_source {
        return vec![work];
    }
    let mut originals = rows.to_vec();
    for row in &mut originals {
        row.text.clone_from(&row.source);
    }
    let source = File::new(
        format!("en.{}", format.extension),
        (format.write)(&originals),
    );
    vec![made_from(&source.name, work), source]
}

/// Orders the files from `gate`, and gives the job once it has ended or waits for a person.
fn gate(submitter: &Api, files: Vec<File>) -> Value {
    submitter.order(&json!({"service": "gate", "files": files}))
}

/// Work that did not pass must be waiting for a person.
#[track_caller]
fn passed(job: &Value) -> bool {
    let waits = job["task"].is_string();
    assert!(waits || job["state"] == "done", "{job}");
    !waits
}

#[test]
fn gate_passes_right_work_and_no_damaged_work() {
    let server = Server::start(&[]);
    let submitter = server.person("sam", &["submitter"]);
    let mut wrong = Vec::new();
    for seed in SEEDS {
        let mut random = Rng::with_seed(seed);
        for format in &FORMATS {
            let name = format!("seed {seed}, .{}", format.extension);
            let rows = right_rows(&mut random);
            let job = gate(&submitter, files(format, &rows, (format.write)(&rows)));
            if !passed(&job) {
                wrong.push(format!("{name}: right work did not pass: {job}"));
            }
            for (damage, bytes) in damaged(format, &rows, &mut random) {
                if passed(&gate(&submitter, files(format, &rows, bytes))) {
                    wrong.push(format!("{name}: passed with {damage}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn gate_passes_nothing_that_it_could_not_compare() {
    let server = Server::start(&[]);
    let submitter = server.person("sam", &["submitter"]);
    for [name, text, source_name, source] in [
        [
            "de.json",
            r#"{"a":"Hallo {Name}"}"#,
            "en.json",
            r#"{"a":"Hello {name}",}"#,
        ],
        [
            "de.yml",
            "a: Hallo %{Name}\n",
            "en.yml",
            "a: Hello %{name}\n",
        ],
        ["de.srt", "1\nHallo\n", "en.srt", "1\nHello\n"],
        ["b.py", "x = 1\n", "a.py", "x = 1\n"],
        [
            "ledger.csv",
            "Rent,400.00\nGas,61.20\n",
            "bank.csv",
            "Rent,-400.00\nGas,-61.20\n",
        ],
    ] {
        let work = made_from(source_name, file(name, text));
        let job = gate(&submitter, vec![work, file(source_name, source)]);
        assert!(!passed(&job), "{name}: {job}");
    }
}
