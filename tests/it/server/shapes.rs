//! The orders that take the most memory for their size. Each is as large as the limits allow, or far past one.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use signoff::packet::limits::{FILE_BYTES, FILES, FINDINGS, MIB};

use crate::work::builders::{docx, xlsx};

pub struct Shape {
    pub name: &'static str,
    /// What the order is answered with.
    pub status: u16,
    pub order: fn() -> String,
}

const fn taken(name: &'static str, order: fn() -> String) -> Shape {
    Shape {
        name,
        status: 201,
        order,
    }
}

const fn refused(name: &'static str, order: fn() -> String) -> Shape {
    Shape {
        name,
        status: 413,
        order,
    }
}

pub const ALL: &[Shape] = &[
    refused("400 empty locales", || locales(400, 50_000, 0)),
    taken("16 empty locales", || locales(16, 50_000, 0)),
    taken("60 whole locales", || locales(60, 15_000, 15_000)),
    refused("numbers", || one("a.json", &numbers(16_000_000))),
    taken("numbers at the limit", || one("a.json", &numbers(850_000))),
    refused("line feeds", || twice("txt", &"\n".repeat(FILE_BYTES / 2))),
    taken("lines at the limit", || twice("txt", &lines(2_990_000))),
    taken("a revision", || {
        let text = lines(1_490_000);
        order([
            file("a.txt", &text),
            made_from("a.txt", "b.txt", &format!("new\n{text}")),
        ])
    }),
    refused("commas", || twice("csv", &",".repeat(FILE_BYTES))),
    taken("cells at the limit", || {
        twice(
            "csv",
            &format!("{}1\n", "123456.78,".repeat(19)).repeat(149_000),
        )
    }),
    taken("tables with totals", || {
        let row = format!("{}1\n", "123456.78,".repeat(19));
        twice("csv", &format!("{}Total,1\n", row.repeat(135_000)))
    }),
    taken("one column with a total", || {
        one("a.csv", &format!("{}Total\n", "1\n".repeat(5_900_000)))
    }),
    taken("one line of figures", || {
        let text = "1 a ".repeat(MIB - 1);
        order([
            file("a.txt", &text),
            made_from("a.txt", "b.txt", &text.replace('1', "2")),
        ])
    }),
    refused("deep keys", || {
        let opening = format!(r#"{{"{}":"#, "k".repeat(500)).repeat(120);
        one(
            "a.json",
            &format!("{opening}{}{}", numbers(500_000), "}".repeat(120)),
        )
    }),
    refused("empty tags", || {
        one(
            "a.xlf",
            &format!("<xliff>{}</xliff>", "<a/>".repeat(8_000_000)),
        )
    }),
    taken("5,000 files", || {
        let text = lines(1_100);
        order((0..FILES).map(|number| file(&format!("{number}.txt"), &format!("{number}{text}"))))
    }),
    taken("50,000 findings", || {
        let finding = |number| json!({"says": "No", "at": {"file": "a.txt", "quote": format!("l{number:08} \n")}});
        let findings: Vec<_> = (0..FINDINGS).map(finding).collect();
        let files = [
            file("a.txt", &lines(2_900_000)),
            file("b.txt", &"b".repeat(FILE_BYTES)),
        ];
        json!({"service": "gate", "files": files, "reviews": [{"findings": findings}]}).to_string()
    }),
    refused("numbers as input", || with_input(&numbers(16_000_000))),
    taken("input at the limit", || {
        let words = "w".repeat(60 * MIB);
        with_input(&format!(r#"["{words}",{}]"#, numbers(249_000)))
    }),
    taken("unknown fields", || {
        let review = format!(
            r#"{{"findings":[{{"says":"No","more":{}}}]}}"#,
            numbers(1_990_000)
        );
        format!(
            r#"{{"service":"gate","files":[{}],"reviews":[{review}]}}"#,
            file("a.txt", "a")
        )
    }),
    taken("base64", || {
        order(
            [0xfe, 0xff]
                .map(|byte| binary(&format!("{byte}.bin"), &[0, byte].repeat(FILE_BYTES / 2))),
        )
    }),
    taken("control characters", || {
        order([1, 2].map(|byte| binary(&format!("{byte}.bin"), &[0, byte].repeat(FILE_BYTES / 2))))
    }),
    taken("a packed document", || {
        let paragraph = format!("<p><r><t>{}</t></r></p>", "word ".repeat(100));
        order([binary("a.docx", &docx(&paragraph.repeat(170_000), &[]))])
    }),
    refused("a document past the limit", || {
        let paragraph = format!("<p><r><t>{}</t></r></p>", "word ".repeat(100));
        order([binary("a.docx", &docx(&paragraph.repeat(300_000), &[]))])
    }),
    taken("a packed workbook", || {
        let row = format!("<row>{}</row>", "<c><v>12.5</v></c>".repeat(20));
        order([binary(
            "a.xlsx",
            &xlsx(&[(r#"name="a""#, &row.repeat(100_000))], ""),
        )])
    }),
];

/// Translations of one source, which each have its first `translated` strings.
pub fn locales(count: usize, strings: usize, translated: usize) -> String {
    let table = |words: &str, length: usize| {
        let string = |number| (format!("settings_screen_label_{number}"), json!(words));
        Value::Object((0..length).map(string).collect()).to_string()
    };
    let source = file("en.json", &table("Save the changes to {name} now", strings));
    let translation = table("Änderungen an {name} speichern", translated);
    let locales =
        (0..count).map(|number| made_from("en.json", &format!("{number}/de.json"), &translation));
    order(locales.chain([source]))
}

pub fn numbers(count: usize) -> String {
    format!("[{}0]", "0,".repeat(count - 1))
}

pub fn one(name: &str, text: &str) -> String {
    order([file(name, text)])
}

pub fn with_input(json: &str) -> String {
    format!(
        r#"{{"service":"gate","files":[{}],"input":{{"all":{json}}}}}"#,
        file("a.txt", "a")
    )
}

fn lines(count: usize) -> String {
    (0..count)
        .map(|number| format!("l{number:08} \n"))
        .collect()
}

/// Two files that differ, so that both are stored.
fn twice(extension: &str, text: &str) -> String {
    order([
        file(&format!("a.{extension}"), text),
        file(&format!("b.{extension}"), &text[1..]),
    ])
}

fn order(files: impl IntoIterator<Item = Value>) -> String {
    json!({"service": "gate", "files": Vec::from_iter(files)}).to_string()
}

fn file(name: &str, text: &str) -> Value {
    json!({"name": name, "text": text})
}

fn made_from(source: &str, name: &str, text: &str) -> Value {
    json!({"name": name, "text": text, "source": source})
}

fn binary(name: &str, bytes: &[u8]) -> Value {
    json!({"name": name, "base64": BASE64_STANDARD.encode(bytes)})
}
