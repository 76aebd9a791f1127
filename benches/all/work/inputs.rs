//! Work in every format, made up from seeded words, at any multiple of a usual size.

#[path = "../../../tests/it/work/builders.rs"]
mod builders;

use serde_json::{Value, json};

use crate::home::Home;

pub struct Input {
    pub label: String,
    pub files: Vec<(&'static str, Vec<u8>)>,
    /// The `WORK` arguments that name them.
    pub arguments: &'static str,
}

impl Input {
    /// A home that holds its files.
    pub fn home(&self) -> Home {
        let home = Home::new();
        self.files
            .iter()
            .for_each(|(name, bytes)| home.write(name, bytes));
        home
    }
}

const WORDS: &str = "the party shall pay each invoice within days of notice and may end this agreement for cause \
    Größe Warenkorb zahlen über Konto café naïve account settings request season library import delete server";

struct Writer(fastrand::Rng, Vec<&'static str>);

impl Writer {
    fn words(&mut self, most: usize) -> String {
        let count = self.0.usize(most / 3..=most).max(1);
        Vec::from_iter((0..count).map(|_| self.1[self.0.usize(..self.1.len())])).join(" ")
    }

    fn each(&mut self, count: usize, mut write: impl FnMut(&mut Self, usize) -> String) -> String {
        (0..count).map(|n| write(self, n)).collect()
    }

    /// Every fourth string has placeholders, and a translation loses one in every 200.
    fn string(&mut self, n: usize, icu: bool, translated: bool) -> String {
        let words = self.words(9);
        match n % 8 {
            _ if translated && n.is_multiple_of(200) => words,
            0 if icu => format!("{words} {{count, plural, one {{# item}} other {{# items}}}}"),
            4 if icu => format!("{words} <b>{{name}}</b>"),
            0 | 4 => format!("{words} %1$s, %2$d"),
            _ => words,
        }
    }

    fn json(&mut self, count: usize, translated: bool) -> Vec<u8> {
        let mut table = json!({});
        (0..count).for_each(|n| {
            table[format!("screen{}", n / 20)][format!("key{n}")] =
                self.string(n, true, translated).into()
        });
        format!("{table:#}").into()
    }

    fn arb(&mut self, count: usize, translated: bool) -> Vec<u8> {
        let mut table = json!({});
        for n in 0..count {
            table[format!("key{n}")] = self.string(n, true, translated).into();
            table[format!("@key{n}")] = json!({"description": self.words(12)});
        }
        format!("{table:#}").into()
    }

    fn android(&mut self, count: usize, translated: bool) -> Vec<u8> {
        let strings = self.each(count, |w, n| {
            format!(
                "  <string name=\"key{n}\">{}</string>\n",
                w.string(n, false, translated)
            )
        });
        format!("<resources>\n{strings}</resources>\n").into()
    }

    /// `entry` has NUMBER, SOURCE and TARGET in it.
    fn bilingual(&mut self, count: usize, entry: &str) -> String {
        self.each(count, |w, n| {
            let (source, target) = (w.string(n, false, false), w.string(n, false, true));
            entry
                .replace("NUMBER", &n.to_string())
                .replace("SOURCE", &source)
                .replace("TARGET", &target)
        })
    }

    fn code(&mut self, n: usize) -> String {
        format!(
            "    total_{n} = price(\"{}\") * {}\n",
            self.words(5),
            self.0.u16(..)
        )
    }

    /// A label and six amounts a row, and their totals every 25 rows.
    fn ledger(&mut self, rows: usize) -> Vec<(String, [u32; 6])> {
        let mut sums = [0; 6];
        let row = |n: usize| {
            if n % 25 == 24 {
                return ("Total".into(), std::mem::take(&mut sums));
            }
            let amounts = [0; 6].map(|_| self.0.u32(..1_000_000));
            sums.iter_mut()
                .zip(amounts)
                .for_each(|(sum, amount)| *sum += amount);
            (self.words(4), amounts)
        };
        (0..rows).map(row).collect()
    }
}

pub fn all(scale: usize) -> Vec<Input> {
    let w = &mut Writer(
        fastrand::Rng::with_seed(scale as u64),
        WORDS.split_whitespace().collect(),
    );
    let input = |format: &str, count: usize, unit: &str, arguments, files| Input {
        label: format!("{format}, {count} {unit}"),
        files,
        arguments,
    };
    let one = |format, count, unit, name, bytes: Vec<u8>| {
        input(format, count, unit, name, vec![(name, bytes)])
    };
    let (lines, strings, rows, paragraphs, pages) = (
        2000 * scale,
        1200 * scale,
        2000 * scale,
        500 * scale,
        20 * scale,
    );

    let code = w.each(lines, Writer::code);
    let result = |line: usize| {
        let region = json!({"startLine": line, "startColumn": 5, "endColumn": 10});
        let place = json!({"artifactLocation": {"uri": "file:///repo/a.py"}, "region": region});
        json!({"ruleId": format!("R{}", line % 7), "message": {"text": "Unused"}, "locations": [{"physicalLocation": place}]})
    };
    let sarif = json!({"version": "2.1.0", "runs": [{"results": (1..=lines).step_by(10).map(result).collect::<Value>()}]});
    let diff = w.each(lines / 100, |w, file| {
        let hunk = w.each(100, |w, n| format!("{}{}", [' ', ' ', '-', '+'][n % 4], w.code(n)));
        format!("diff --git a/{file}.py b/{file}.py\n--- a/{file}.py\n+++ b/{file}.py\n@@ -1,75 +1,75 @@\n{hunk}")
    });

    let po = w.bilingual(
        strings,
        "#: app.c:NUMBER\n#, c-format\nmsgctxt \"NUMBER\"\nmsgid \"SOURCE\"\nmsgstr \"TARGET\"\n\n",
    );
    let units = w.bilingual(
        strings,
        "<trans-unit id=\"NUMBER\"><source>SOURCE</source><target>TARGET</target></trans-unit>\n",
    );
    let xliff_1 = format!("<xliff version=\"1.2\"><file><body>\n{units}</body></file></xliff>");
    let units = w.bilingual(
        strings,
        "<unit id=\"NUMBER\"><segment><source>SOURCE</source><target>TARGET</target></segment></unit>\n",
    );
    let xliff_2 = format!("<xliff version=\"2.0\"><file>\n{units}</file></xliff>");

    let ledger = w.ledger(rows);
    let delimited = |mark: &str| {
        let row = |(label, amounts): &(String, [u32; 6])| {
            format!(
                "{label}{mark}{}\n",
                amounts.map(|it| it.to_string()).join(mark)
            )
        };
        String::from_iter(ledger.iter().map(row)).into_bytes()
    };
    let sheet = String::from_iter(ledger.iter().map(|(label, amounts)| {
        let cells = amounts
            .map(|amount| format!("<c><v>{amount}</v></c>"))
            .concat();
        format!("<row><c t=\"inlineStr\"><is><t>{label}</t></is></c>{cells}</row>")
    }));
    let body = w.each(paragraphs, |w, _| {
        format!(
            "<p><r><t>{} </t></r><ins><r><t>{}</t></r></ins></p>",
            w.words(60),
            w.words(3)
        )
    });
    let page = |_| {
        format!(
            "BT /F 10 Tf 14 TL 50 750 Td {}ET",
            w.each(50, |w, _| format!(
                "({}) ' ",
                w.words(14).replace(|c: char| !c.is_ascii(), "")
            ))
        )
    };
    let contents: Vec<_> = (0..pages).map(page).collect();
    let pdf = builders::pdf(
        &Vec::from_iter(contents.iter().map(String::as_str)),
        "",
        Vec::new(),
    );

    vec![
        one(
            "Markdown",
            lines,
            "lines",
            "a.md",
            w.each(lines, |w, _| w.words(30) + "\n").into(),
        ),
        input(
            "Code with SARIF",
            lines,
            "lines",
            "a.py --findings a.sarif",
            vec![("a.py", code.into()), ("a.sarif", sarif.to_string().into())],
        ),
        one("Diff", lines, "lines", "a.diff", diff.into()),
        input(
            "JSON",
            strings,
            "strings",
            "de.json --source en.json",
            vec![
                ("de.json", w.json(strings, true)),
                ("en.json", w.json(strings, false)),
            ],
        ),
        input(
            "ARB",
            strings,
            "strings",
            "de.arb --source en.arb",
            vec![
                ("de.arb", w.arb(strings, true)),
                ("en.arb", w.arb(strings, false)),
            ],
        ),
        one("PO", strings, "strings", "de.po", po.into()),
        one("XLIFF 1.2", strings, "strings", "de.xlf", xliff_1.into()),
        one("XLIFF 2.0", strings, "strings", "de.xliff", xliff_2.into()),
        input(
            "Android",
            strings,
            "strings",
            "de.xml --source en.xml",
            vec![
                ("de.xml", w.android(strings, true)),
                ("en.xml", w.android(strings, false)),
            ],
        ),
        one("CSV", rows, "rows", "a.csv", delimited(",")),
        one("TSV", rows, "rows", "a.tsv", delimited("\t")),
        one(
            "XLSX",
            rows,
            "rows",
            "a.xlsx",
            builders::xlsx(&[("name=\"Ledger\"", &sheet)], ""),
        ),
        one(
            "DOCX",
            paragraphs,
            "paragraphs",
            "a.docx",
            builders::docx(&body, &[]),
        ),
        one("PDF", pages, "pages", "a.pdf", pdf),
    ]
}
