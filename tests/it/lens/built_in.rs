//! `length`, `terms` and `hidden`, and which built-in lenses run unasked.

use serde_json::json;
use signoff::packet::File;

use super::{Bench, assert_doubt, brief, file, made_from, reference, review};

fn pair(source: &str, text: &str) -> Vec<File> {
    let strings = |text: &str| json!({"a": text}).to_string();
    vec![
        made_from("en.json", file("de.json", &strings(text))),
        file("en.json", &strings(source)),
    ]
}

#[test]
fn length_counts_cells_without_markup_against_a_limit() {
    let check = |text| {
        brief(
            &Bench::reviewing(
                "",
                "lenses = ['length']\n[lens.length]\nmax = 10",
                pair("Settings", text),
            )
            .review(),
        )
    };
    for fits in [
        "Überprüfen",
        "設定を開く",
        "<b>Optionen</b> {n}",
        "{n, plural, one {ein Apfel} other {# Äpfel}}",
    ] {
        assert_eq!(check(fits), [""; 0]);
    }
    assert_eq!(
        check("設定を開こう"),
        ["high «設定を開こう» 12 wide, and the limit is 10"]
    );

    let source =
        json!({"a": "Pay", "@a": {"description": "Button. Max 8 characters."}}).to_string();
    let files = vec![
        made_from("en.arb", file("de.arb", r#"{"a": "Jetzt zahlen"}"#)),
        file("en.arb", &source),
    ];
    assert_eq!(
        brief(&review(&[], files)),
        ["high «Jetzt zahlen» 12 wide, and the limit is 8"]
    );
}

#[test]
fn length_against_the_source_lets_short_labels_grow() {
    let check = |source, text| brief(&review(&["length"], pair(source, text)));
    assert_eq!(check("OK", "Einverstanden"), [""; 0]);
    assert_eq!(
        check("Share {place}", "{place} – udostępnij informacje o miejscu"),
        [""; 0]
    );
    let long = "Kostenloser Versand für alle Bestellungen";
    assert_eq!(
        check("Free shipping", long),
        [format!("low «{long}» 3.2× the source: 41 wide against 13")]
    );
    assert_eq!(
        check(&long.repeat(3), "Frei"),
        ["medium «Frei» 0.03× the source: 4 wide against 123"]
    );
    let strict = Bench::reviewing(
        "",
        "lenses = ['tight']\n[lens.tight]\nbuiltin = 'length'\nratio = 1.5",
        pair("Back", "Rückwärts"),
    );
    assert_eq!(strict.review().signals["tight"], Some(true));
    assert_doubt(
        &review(&["length"], vec![file("a.txt", "words\n")]),
        "length",
        "--source",
    );
}

#[test]
fn terms_allows_inflection_and_finds_what_is_missing_untranslated_or_forbidden() {
    let glossary = "en,fr,de,avoid\ncart,panier,Warenkorb,Einkaufswagen\ngift card,carte,Gutschein|Geschenkkarte,\ncard,carte,Karte,\n";
    let check = |source, text| {
        brief(&review(
            &[],
            [pair(source, text), vec![reference("words.csv", glossary)]].concat(),
        ))
    };
    for (source, text) in [
        ("Your carts", "Deine Warenkörbe"),
        ("Gift card", "Gutscheincode"),
        ("A cartoon of {cart}", "Ein Bild von {cart}"),
    ] {
        assert_eq!(check(source, text), [""; 0]);
    }
    assert_eq!(
        check("Your cart", "Dein Korb"),
        ["medium «Dein Korb» the glossary has \"Warenkorb\" for \"cart\""]
    );
    assert_eq!(
        check("Your cart", "Dein Cart"),
        ["medium «Cart» the glossary has \"Warenkorb\" for \"cart\" → Warenkorb"]
    );
    assert_eq!(
        check("Your cart", "Dein Einkaufswagen"),
        [
            "high «Einkaufswagen» the glossary forbids \"Einkaufswagen\"; use \"Warenkorb\" → Warenkorb"
        ]
    );
}

#[test]
fn terms_reads_a_glossary_in_the_forms_that_people_keep() {
    let forms = [
        ("a.csv", "cart,Warenkorb\nsave,speichern\n"),
        (
            "a.csv",
            "\u{feff}Shop words;;\r\n;;\r\nNote;English;German\r\nnoun; Cart ;Warenkorb\r\n",
        ),
        ("a.tsv", "source\ttarget\ncart\tWarenkorb\n"),
        ("a.json", r#"{"cart": "Warenkorb"}"#),
        ("a.txt", "# Shop\ncart = Warenkorb\n"),
        (
            "a.md",
            "| Term | Translation |\n|---|---|\n| cart | Warenkorb |\n",
        ),
    ];
    for (name, glossary) in forms {
        let signal = |text| {
            review(
                &["terms"],
                [pair("Your cart", text), vec![reference(name, glossary)]].concat(),
            )
            .signals["terms"]
        };
        assert_eq!(
            (signal("Dein Korb"), signal("Dein Warenkorb")),
            (Some(true), Some(false)),
            "{glossary}"
        );
    }
    assert_doubt(&review(&["terms"], pair("cart", "Korb")), "terms", "--ref");
    let unclear = [
        pair("cart", "Korb"),
        vec![reference("a.csv", "en,fr,es\ncart,panier,cesta\n")],
    ]
    .concat();
    assert_doubt(&review(&["terms"], unclear), "terms", "several languages");
}

#[test]
fn terms_takes_the_language_that_a_file_states_and_accents_however_they_are_stored() {
    let signal = |text: &str| {
        let po = format!(
            "msgid \"\"\nmsgstr \"Language: de_DE\\n\"\nmsgid \"Café size\"\nmsgstr \"{text}\"\n"
        );
        let glossary = reference(
            "glossary.csv",
            "en,fr,de\ncafe\u{301} size,taille,Gro\u{308}ße\n",
        );
        review(&["terms"], vec![file("messages.po", &po), glossary]).signals["terms"]
    };
    assert_eq!((signal("Größe"), signal("Maß")), (Some(false), Some(true)));
}

#[test]
fn hidden_finds_what_misleads_the_eye() {
    let smuggled: String = "pay me"
        .chars()
        .map(|c| char::from_u32(0xe0000 + u32::from(c)).unwrap())
        .collect();
    let cases = [
        (
            "a.rs",
            "if admin /* \u{202e} } */ {".into(),
            "high «\u{202e}» U+202E changes the order in which this text is shown → ".to_owned(),
        ),
        ("a.txt", "Pay 1\u{200b}000".into(), "medium «\u{200b}» the invisible character U+200B is here → ".into()),
        (
            "a.txt",
            format!("Fine.{smuggled}"),
            format!("high «{smuggled}» invisible characters here spell \"pay me\" → "),
        ),
        ("a.txt", "ok\x1b[2K".into(), "high «\x1b» the control character U+001B is here → ".into()),
        (
            "a.txt",
            "Go to pаypal".into(),
            "high «pаypal» \"pаypal\" looks like \"paypal\", but has U+0430 from another alphabet → paypal".into(),
        ),
        (
            "a.txt",
            "Пpивет".into(),
            "medium «Пpивет» \"Пpивет\" looks like \"Привет\", but has U+0070 from another alphabet → Привет".into(),
        ),
        (
            "a.txt",
            "Pay 1О0".into(),
            "high «1О0» \"1О0\" looks like \"100\", but has U+041E from another alphabet → 100".into(),
        ),
    ];
    for (name, text, wanted) in cases {
        assert_eq!(brief(&review(&[], vec![file(name, &text)])), [wanted]);
    }
}

#[test]
fn hidden_is_quiet_on_what_languages_and_emoji_need() {
    let prose = "\u{feff}👨\u{200d}👩\u{200d}👧 ❤\u{fe0f} 1\u{fe0f}\u{20e3}\r\nمی\u{200c}خواهم \u{200f}\u{202b}PDF ملف\u{202c}\r\nDonau\u{ad}schiff 5\u{a0}km\tสวัสดี\u{200b}ครับ\r\n\
        Привет, PDF-файл, USBкабель, \\nСервер. TNFα, 5 μm, Δt. \u{2068}name\u{2069}\r\n";
    assert_eq!(brief(&review(&[], vec![file("a.txt", prose)])), [""; 0]);
    let diff =
        "--- a/x.py\n+++ b/x.py\n@@ -1,2 +1,2 @@\n ke\u{200b}pt\n-o\u{200b}ld\n+ne\u{200b}w\n";
    let found = review(&[], vec![file("a.diff", diff)]);
    let places: Vec<_> = found
        .findings
        .iter()
        .map(|finding| finding.at.as_ref().unwrap())
        .map(|at| (at.file.as_deref(), at.line))
        .collect();
    assert_eq!(places, [(Some("x.py"), Some(2))]);
    assert_eq!(
        review(
            &[],
            vec![file(
                "a.diff",
                &format!("commit 1\n\n    \u{202e}Fix\n{diff}")
            )]
        )
        .findings
        .len(),
        2
    );
}

#[test]
fn only_the_lenses_that_suit_run_unasked() {
    let suited = |files| review(&[], files).lenses.join(" ");
    assert_eq!(suited(vec![file("a.rs", "let total = 5;\n")]), "hidden");
    assert_eq!(
        suited(vec![file("a.csv", "a,1\nb,2\nTotal,3\n")]),
        "tie-out hidden"
    );
    assert_eq!(
        suited(
            [
                pair("a", "b"),
                vec![reference("ledger.csv", "Name,Dr,Cr\nRent,5,6\n")]
            ]
            .concat()
        ),
        "placeholders complete length hidden"
    );
    assert_eq!(
        suited(
            [
                pair("a", "b"),
                vec![reference("glossary.csv", "cart,Korb\n")]
            ]
            .concat()
        ),
        "placeholders complete length terms hidden"
    );
}

#[test]
fn a_lens_that_could_not_see_all_of_the_work_does_not_pass_it() {
    let files = vec![
        file("a.txt", "fine\n"),
        File::new("b.png", &b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0"[..]),
    ];
    assert_doubt(&review(&[], files), "hidden", "b.png");
}

#[test]
fn work_that_is_empty_or_does_not_parse_does_not_pass() {
    let fenced = vec![
        made_from("en.json", file("de.json", "```json\n{\"a\": \"b\"}\n```")),
        file("en.json", "{\"a\": \"{n}\"}"),
    ];
    assert_doubt(
        &review(&[], fenced),
        "hidden",
        "de.json does not read as JSON: line 1",
    );
    assert_doubt(&review(&[], vec![file("a.md", "")]), "hidden", "no work");
}

#[test]
fn a_flood_of_slight_findings_hides_no_grave_one() {
    let found = review(
        &[],
        vec![file(
            "a.txt",
            &("a \u{200b}b\n".repeat(3_005) + "\u{202e}x\n"),
        )],
    );
    assert_eq!(
        (found.findings.len(), found.signals["hidden"]),
        (3_001, Some(true))
    );
    assert_eq!(found.cut["hidden"], ["5 more low findings are not listed"]);
}
