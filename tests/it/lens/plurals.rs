//! An AI step writes the plural forms of the language that it translates into.

use serde_json::{Value, json};
use signoff::packet::File;

use super::mock::{Mock, chat};
use super::{Bench, brief, file, review, text};
use crate::support::{Home, Process, required};

const TEMPLATE: &str = r#"#, fuzzy
msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#, c-format
msgid "%d file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""
"#;

fn translator(mock: &Mock, to: &str, source: File) -> Bench {
    let step = "[[step]]\nname = 'draft'\nby = 'ai'\nprompt = 'Translate to {to}.'";
    let mut bench = Bench::new(
        &format!("model = 'm'\n{step}\n{}", mock.table("openai")),
        vec![source],
    );
    bench.input.insert("to".into(), to.into());
    bench
}

/// The file that is made by a model which puts "DE" before each source.
fn translated(to: &str, name: &str, source: &str) -> File {
    let bench = translator(&Mock::honest(), to, file(name, source));
    bench.make("draft", &[]).unwrap().remove(0)
}

#[test]
fn a_catalogue_gets_the_header_and_the_forms_and_the_model_their_numbers() {
    let mock = Mock::honest();
    let made = translator(&mock, "Russian", file("app.pot", TEMPLATE)).make("draft", &[]);
    let expected = r#"msgid ""
msgstr ""
"Language: ru\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);\n"

#, c-format
msgid "%d file"
msgid_plural "%d files"
msgstr[0] "DE %d file"
msgstr[1] "DE %d files"
msgstr[2] "DE %d files"
"#;
    assert_eq!(text(&made.unwrap()[0]), expected);
    let second = &mock.requests()[0].state()["segments"]["2"];
    assert_eq!(
        second["plural"],
        "1 is for 2, 3, 4, 22, 23, 24, 32 and more"
    );

    let japanese = translated("ja", "app.pot", TEMPLATE);
    assert!(text(&japanese).ends_with("files\"\nmsgstr[0] \"DE %d files\"\n"));
}

#[test]
fn a_catalogue_in_the_language_keeps_its_own_formula() {
    let own = "nplurals=4; plural=n==1 ? 0 : n==2 ? 1 : n==3 ? 2 : 3;";
    let catalogue = TEMPLATE
        .replace("Language: ", "Language: ru_RU")
        .replace("nplurals=INTEGER; plural=EXPRESSION;", own);
    let made = translated("ru", "ru.po", &catalogue);
    for kept in [own, "Language: ru_RU", "msgstr[3] \"DE %d files\""] {
        assert!(text(&made).contains(kept), "{}", text(&made));
    }
}

#[test]
#[ignore = "needs gettext"]
fn msgfmt_accepts_the_catalogue_in_each_family_of_languages() {
    let headless = TEMPLATE.split_once("\n\n").unwrap().1;
    for source in [TEMPLATE, headless, &TEMPLATE.replace('\n', "\r\n")] {
        for to in "ru pl cs ja fr de ar ga cy sl lt lv ro he is pt-BR".split(' ') {
            let made = translated(to, "app.pot", source);
            let mut msgfmt = Home::new().program(required("SIGNOFF_TEST_MSGFMT"));
            msgfmt
                .args(["-c", "--statistics", "-o", "/dev/null", "-"])
                .current_dir("/");
            Process::start(msgfmt, &made.bytes)
                .finish()
                .exits(0)
                .says("1 translated message.");
        }
    }
}

#[test]
fn android_gets_an_item_for_each_quantity() {
    let resources = |items: &[(&str, &str)]| {
        let item =
            |(form, text): &(&str, &str)| format!("    <item quantity=\"{form}\">{text}</item>\n");
        let items: String = items.iter().map(item).collect();
        format!("<resources>\n  <plurals name=\"other\">\n{items}  </plurals>\n</resources>\n")
    };
    let source = resources(&[("one", "%d other"), ("other", "%d others")]);
    let (one, more) = ("DE %d other", "DE %d others");
    assert_eq!(
        text(&translated("ru", "strings.xml", &source)),
        resources(&[("one", one), ("few", more), ("many", more), ("other", more)])
    );
    assert_eq!(
        text(&translated("Japanese", "strings.xml", &source)),
        resources(&[("other", more)])
    );
}

#[test]
fn i18next_gets_a_suffix_for_each_form_and_the_lenses_miss_none() {
    let source = json!({"cart": {
        "item_zero": "Empty", "item_one": "{{count}} item", "item_other": "{{count}} items",
        "place_ordinal_one": "{{count}}st", "place_ordinal_other": "{{count}}th",
        "reason_other": "Something else",
    }});
    let source = file("en.json", &format!("{source:#}"));
    let made = translated("ru", "en.json", text(&source));
    let more = "DE {{count}} items";
    let expected = json!({"cart": {
        "item_zero": "DE Empty", "item_one": "DE {{count}} item", "item_few": more, "item_many": more, "item_other": more,
        "place_ordinal_other": "DE {{count}}th",
        "reason_other": "DE Something else",
    }});
    assert_eq!(text(&made), format!("{expected:#}"));
    let made = File {
        name: "ru.json".into(),
        ..made
    };
    assert_eq!(brief(&review(&[], vec![made, source])), [""; 0]);
}

#[test]
fn an_icu_message_gets_its_cases_and_one_without_them_is_not_delivered() {
    let source = r#"{"@@locale": "en", "files": "{n, plural, =1{A file} other{{n} files}}"}"#;
    assert_eq!(
        text(&translated("Polish", "app_en.arb", source)),
        r#"{"@@locale": "pl", "files": "DE {n, plural, =1{A file} few {{n} files} many {{n} files} other{{n} files}}"}"#
    );

    let stubborn = Mock::tampering(|_, reply| {
        *reply = chat(json!({"1": "{n, plural, one {Plik} other {Pliki}}"}).to_string());
    });
    let made = translator(&stubborn, "pl", file("app_en.arb", source)).make("draft", &[]);
    assert!(
        made.unwrap_err()
            .ends_with("lacks the plural cases few, many")
    );
    let requests = stubborn.requests();
    assert!(requests.len() == 2 && requests[1].has("lacks the plural cases"));
}

#[test]
fn xliff_gets_a_unit_for_each_form_as_xcode_and_gettext_name_them() {
    let xliff = |language: &str, units: &str| {
        let group = format!("<group restype=\"x-gettext-plurals\">{units}</group>");
        let body = if units.contains("[0]") { &group } else { units };
        format!(
            "<xliff version=\"1.2\"><file source-language=\"en\"{language}><body>{body}</body></file></xliff>"
        )
    };
    let names: [(&str, &[&str], &[&str]); 3] = [
        (
            "a|==|plural.FORM",
            &["one", "other"],
            &["one", "few", "many", "other"],
        ),
        (
            "/a:dict/n:dict/FORM:dict/:string",
            &["one", "other"],
            &["one", "few", "many", "other"],
        ),
        ("a[FORM]", &["0", "1"], &["0", "1", "2"]),
    ];
    for (id, english, russian) in names {
        let units = |forms: &[&str], target: &str| {
            let unit = |form: &&str| {
                let id = id.replace("FORM", form);
                format!("<trans-unit id=\"{id}\"><source>%d</source>{target}</trans-unit>")
            };
            forms.iter().map(unit).collect::<String>()
        };
        assert_eq!(
            text(&translated(
                "ru",
                "app.xlf",
                &xliff("", &units(english, ""))
            )),
            xliff(
                " target-language=\"ru\"",
                &units(russian, "<target>DE %d</target>")
            )
        );
    }
}

#[test]
fn the_model_is_asked_for_a_language_that_we_have_no_name_for() {
    let mock = Mock::tampering(|request, reply| {
        if request.asks_for() == "language" {
            *reply = chat(json!({"tag": "ru"}).to_string());
        }
    });
    let source = file("en.json", r#"{"a_one": "x", "a_other": "y"}"#);
    let made = translator(&mock, "русский", source)
        .make("draft", &[])
        .unwrap();
    let made: Value = serde_json::from_slice(&made[0].bytes).unwrap();
    assert_eq!(made["a_many"], "DE y");
}

#[test]
#[ignore = "needs the corpus"]
fn real_files_that_are_made_russian_lack_no_form() {
    let strings = std::path::Path::new(&required("SIGNOFF_TEST_CORPUS")).join("strings");
    for (name, written) in [
        ("android-thunderbird/values/strings.xml", "quantity=\"few\""),
        ("arb-flutter-gallery/intl_en.arb", "few {"),
        ("icu-flat-overseerr/en.json", "few {"),
        ("po-sphinx/ja.po", "msgstr[2]"),
        ("xliff12-focus-ios/de.xliff", "target-language=\"ru\""),
    ] {
        let source = File::new(name, std::fs::read(strings.join(name)).unwrap());
        let mut made = translated("Russian", name, text(&source));
        assert!(text(&made).contains(written), "{name}");
        made.name = format!("ru/{}", made.name);
        let files = if made.source.is_some() {
            vec![made, source]
        } else {
            vec![made]
        };
        let mut findings = brief(&review(&["complete", "placeholders"], files));
        findings.retain(|finding| finding.contains("plural form") || finding.contains("the case"));
        assert_eq!(findings, [""; 0], "{name}");
    }
}
