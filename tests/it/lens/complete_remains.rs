//! `complete` on work in which every string is present, and some are not a translation.

use serde_json::json;

use super::complete::{beside, said, strings};
use super::file;

fn of_string(name: &str, text: &str, source: &str) -> Vec<String> {
    let table = |text: &str| json!({"cart": {"payNow": text}});
    let findings = said(strings(name, table(text), table(source)));
    let without_key = |line: &String| line.replace("cart.payNow: ", "");
    findings.iter().map(without_key).collect()
}

#[test]
fn what_stands_in_for_a_translation_is_named() {
    let tagged = "this is its source with a tag, not a translation";
    let key = "this is the string's key, not its text";
    let garbled = "this has letters that were lost to a wrong encoding";
    for (text, says) in [
        ("[RU] Pay", tagged),
        ("Pay (ru)", tagged),
        ("cart.payNow", key),
        ("payNow", key),
        ("????????", garbled),
        ("Опл\u{fffd}тить", garbled),
        ("Ð¾Ð¿Ð»Ð°", garbled),
        ("…", "this has no words, and its source has"),
    ] {
        assert_eq!(of_string("ru.json", text, "Pay"), [says], "{text}");
    }
    let source = "Check the address. We will send the parcel there.";
    assert_eq!(
        of_string(
            "ru.json",
            "Проверьте адрес. We will send the parcel there.",
            source
        ),
        ["part of this is not translated"]
    );
}

#[test]
fn marks_quotations_and_notes_may_be_right() {
    for (text, source) in [
        ("/", "of"),
        ("Naprawdę??", "Really?"),
        (
            "Wpisz „delete all of my files”",
            "Type \"delete all of my files\"",
        ),
        (
            "Uruchom `show all of the logs`",
            "Run `show all of the logs`",
        ),
    ] {
        assert_eq!(of_string("pl.json", text, source), [""; 0], "{text}");
    }
    let table = |text: &str| json!({"tray": {"@info": "Keep this one short", "quit": text}});
    assert_eq!(
        said(strings("pl.json", table("Zakończ"), table("Quit"))),
        [""; 0]
    );
}

#[test]
fn prose_with_a_sentence_left_lost_or_added_is_flagged() {
    let source = "The shop opens at nine each day. Parcels leave the store before noon. \
        You can return any item for a full refund.";
    let opening = "Der Laden öffnet täglich um neun. Pakete verlassen das Lager vor Mittag.";
    let right = format!("{opening} Sie können jeden Artikel gegen Erstattung zurückgeben.");
    let check = |text: &str| said(beside("de.md", text, "en.md", source));
    assert_eq!(check(&right), [""; 0]);
    assert_eq!(check(&right.replace(". Pakete", ", und Pakete")), [""; 0]);
    assert_eq!(
        check(&format!(
            "{opening} You can return any item for a full refund."
        )),
        ["part of this is not translated"]
    );
    assert_eq!(
        check(&format!("Sure! Here is the translation: {right}")),
        ["this has a model's remark to its user"]
    );
    assert_eq!(
        check("Der Laden öffnet täglich um neun. [Der übrige Text bleibt ganz so, wie er ist.]"),
        ["a remark in brackets stands for part of the source"]
    );
    assert_eq!(
        check(opening),
        ["this has fewer sentences than its source, and is much shorter"]
    );
}

#[test]
fn a_header_must_state_the_forms_that_its_language_needs() {
    let check = |language: &str, message: &str| {
        let header = format!(
            "msgid \"\"\nmsgstr \"Language: {language}\\nPlural-Forms: nplurals=2; plural=n!=1;\\n\"\n\n"
        );
        said(vec![file("a.po", &(header + message))])
    };
    let plural =
        "msgid \"%d day\"\nmsgid_plural \"%d days\"\nmsgstr[0] \"%d aa\"\nmsgstr[1] \"%d bb\"\n";
    assert_eq!(
        check("ru", plural),
        ["%d day[0]: the header states nplurals=2, and ru needs 3 forms"]
    );
    for language in ["fr", "es", "he", "ja"] {
        assert_eq!(check(language, plural), [""; 0], "{language}");
    }
    assert_eq!(check("ru", "msgid \"Day\"\nmsgstr \"День\"\n"), [""; 0]);
}

#[test]
fn one_form_between_bars_is_a_fault_only_if_the_file_has_no_more() {
    let source = json!({
        "a": "Your basket must hold {n} item or more.|Your basket must hold {n} items or more.",
        "b": "{n} day left|{n} days left",
    });
    let check = |days: &str| {
        let work = json!({"a": "Koszyk musi mieć {n} lub więcej rzeczy.", "b": days});
        said(strings("pl.json", work, source.clone()))
    };
    assert_eq!(
        check("Został {n} dzień|Zostały {n} dni|Zostało {n} dni"),
        [""; 0]
    );
    assert_eq!(
        check("Został {n} dzień"),
        [
            "a: this has 1 of the 3 plural forms that pl needs",
            "b: this has 1 of the 3 plural forms that pl needs",
        ]
    );
}
