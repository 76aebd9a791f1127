//! The `placeholders` lens.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::{assert_doubt, brief, file, made_from, review};

/// In a file that uses ICU.
fn check(source: &str, text: &str) -> Vec<String> {
    let strings = |text: &str| json!({"icu": "{n, plural, other {#}}", "a": text}).to_string();
    brief(&review(
        &["placeholders"],
        vec![
            made_from("en.json", file("de.json", &strings(text))),
            file("en.json", &strings(source)),
        ],
    ))
}

#[test]
fn each_kind_of_fault_is_found_on_its_words_with_its_fix() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            "{count} items",
            "{anzahl} Artikel",
            &["high «{anzahl}» {count} became {anzahl} → {count}"],
        ),
        (
            "Pay {total}",
            "Bezahlen",
            &["high «Bezahlen» {total} is missing"],
        ),
        (
            "Pay",
            "Zahle {total}",
            &["high «{total}» {total} is not in the source"],
        ),
        ("Hi {name}", "Hallo {name", &["high «{» {name} is broken"]),
        (
            "Hi {name}",
            "Hallo {der Name}",
            &["high «{der Name}» {name} is broken → {name}"],
        ),
        (
            "Hi {name}",
            "｛name｝さん",
            &["high «｛name｝» {name} became ｛name｝ → {name}"],
        ),
        (
            "Open {app}",
            "Ouvrir l'{app}",
            &[
                "high «'» this apostrophe makes ICU print the placeholder after it as plain text → ''",
            ],
        ),
        (
            "Hi {{name}}",
            "Hallo {name}",
            &["high «{name}» {{name}} became {name} → {{name}}"],
        ),
        (
            "{{n}} new",
            "{{n} neu",
            &["high «{{n}» {{n}} became {{n} → {{n}}"],
        ),
        (
            "{{n}} new",
            "{n}} neu",
            &["high «{n}}» {{n}} became {n}} → {{n}}"],
        ),
        (
            "Hi %name%",
            "Hallo %Name%",
            &["high «%Name%» %name% became %Name% → %name%"],
        ),
        (
            "Hi %{name}",
            "Hallo {name}",
            &["high «{name}» %{name} became {name} → %{name}"],
        ),
        ("%(n)d left", "%(n) übrig", &["high «%» %(n)d is broken"]),
        ("Hi %s", "Hallo % s!", &["high «% s» %s became % s → %s"]),
        (
            "Open %r: %s",
            "％r を開く: %s",
            &["high «％r» %r became ％r → %r"],
        ),
        ("Hi %@", "Hallo", &["high «Hallo» %@ is missing"]),
        (
            "%1$s has %2$d",
            "%1$s hat %2$s",
            &["high «%2$s» %2$d became %2$s → %2$d"],
        ),
        (
            "%s has %d",
            "%d hat %s",
            &[
                "high «%d hat %s» %s %d became %d %s: with no positions, the values go to the wrong places",
            ],
        ),
        (
            "%d%% done",
            "%d % fertig",
            &["high «%» a lone % breaks the format; write %% for a percent sign"],
        ),
        ("{} of {}", "{}", &["high «{}» {} is missing"]),
        ("<b>Go</b>", "Los", &["medium «Los» <b> is missing"]),
        (
            "<link>Go</link>",
            "<link>Los",
            &["high «<link>» <link> is never closed"],
        ),
        (
            "<b><i>Go</i></b>",
            "<b><i>Los</b></i>",
            &["high «</b>» </b> does not close <i>"],
        ),
        (
            "<link>Go</link>",
            "<lien>Va</lien>",
            &["high «<lien>» <link> became <lien>"],
        ),
        (
            "{n, plural, one {a} other {b}}",
            "{n, plural, eins {a} other {b}}",
            &["high «eins» the case \"eins\" is not one that the program asks for → one"],
        ),
        (
            "{n, plural, other {b}}",
            "{n, Plural, other {b}}",
            &[
                "high «Plural» ICU has no keyword \"Plural\", so the message cannot be read → plural",
            ],
        ),
        (
            "{n, plural, other {b}}",
            "{n, plural, one {b}}",
            &["high «plural» this ICU choice has no \"other\" case, so the message cannot be read"],
        ),
        (
            "{n, plural, other {# b}}",
            "{z, plural, other {# b}}",
            &["high «z» the source has no variable z → n"],
        ),
        (
            "{n, plural, other {# b}}",
            "{n, plural, few {b} other {# b}}",
            &[
                "high «{n, plural, few {b} other {# b}}» the number (# or {n}) is missing from the \"few\" case",
            ],
        ),
        (
            "{g, select, male {he} other {they}}",
            "{g, select, Mann {er} other {sie}}",
            &["high «Mann» the case \"Mann\" is not one that the program asks for → male"],
        ),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .map(|&(source, text, wanted)| (text, check(source, text), wanted))
        .filter(|(_, found, wanted)| found != wanted)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_is_harmless_is_not_reported() {
    let cases = [
        ("{n, plural, one {Season} other {Seasons}}", "シーズン"),
        ("{n, plural, one {# day} other {# days}}", "{n}日"),
        (
            "{n, plural, one {# day} other {# days}}",
            "{n, plural, =0 {nie} one {ein Tag} two {zwei} other {{n} Tage}}",
        ),
        (
            "{n, plural, one {a day} other {# days}}",
            "{n, plural, offset:1 one {# dzień} few {# dni} other {# dnia}}",
        ),
        (
            "{n} {n, plural, one {day} other {days}}",
            "{n, plural, one {# Tag} other {# Tage}}",
        ),
        (
            "{n, number} of {when, date, short}",
            "{ when, date, long }: {n}",
        ),
        ("Hi {name}", ""),
        ("Hi {name}, {name}", "C'est l''ami {name}"),
        ("%s has %d", "%2$d hat %1$s"),
        ("%.2f of %ld", "%.1f von %d"),
        ("%(a)s and %(b)r", "%(b)r と %(a)s"),
        ("Hi {{ name }}", "Hallo {{name}}"),
        ("Save 50% today", "50%ige Ersparnis, %50'den"),
        ("{p}% of ${sum}", "%{p} von {sum} $"),
        ("%b %d, %Y", "%Y年%m月%d日"),
        ("%dx%d", "%d × %d"),
        (
            "See https://a.example/x%20de",
            "Siehe https://a.example/y%2Ff",
        ),
        ("<unknown> if a < b", "<unbekannt> wenn a<b"),
        ("<a href=\"/en\">Go</a><br>", "<a href='/de'>Los</a><br/>"),
        ("Use { and then }", "Nimm } nach {"),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .map(|(source, text)| (text, check(source, text)))
        .filter(|(_, found)| !found.is_empty())
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn only_a_form_for_one_number_may_spell_it_out() {
    let plurals = |one: &str, other: &str| {
        format!(
            "<resources><plurals name='p'><item quantity='one'>{one}</item><item quantity='other'>{other}</item></plurals></resources>"
        )
    };
    let check = |source: String, text: String| {
        brief(&review(
            &["placeholders"],
            vec![
                made_from("en.xml", file("de.xml", &text)),
                file("en.xml", &source),
            ],
        ))
    };
    assert_eq!(
        check(
            plurals("%1$d in %2$s", "%1$d in %2$s"),
            plurals("eins in %2$s", "%1$d in %2$s")
        ),
        [""; 0]
    );
    assert_eq!(
        check(plurals("one", "%d"), plurals("%d Stück", "%d Stück")),
        [""; 0]
    );
    assert_eq!(
        check(plurals("%1$d in %2$s", "%1$d"), plurals("eins", "viele")),
        [
            "high «eins» %2$s is missing",
            "high «viele» %1$d is missing"
        ]
    );
}

#[test]
fn with_no_source_it_cannot_tell() {
    assert_doubt(
        &review(&["placeholders"], vec![file("de.json", r#"{"a": "{x}"}"#)]),
        "placeholders",
        "--source",
    );
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_string_hides_the_next_or_breaks_any_lens(pair in prop::array::uniform2(prop::collection::vec(prop::sample::select(vec![
        "{", "}", "{{", "}}", "n", "{n}", ",", "{n, plural,", " select", " other {", "one{", "#", "'", "%", "％", "s", "1", "$", "(", ")",
        "<", ">", "</b>", "<b>", "/", " ", "é", "日", "İ", "$t(", ".", "000", "-", "%#@", "\u{200b}", "о", "\\", "total", "|",
    ]), 0..14))) {
        let strings = |text: &[&str], last| json!({"icu": "{n, plural, other {#}}", "a": text.concat(), "z": last}).to_string();
        let files = vec![
            made_from("en.json", file("de.json", &strings(&pair[1], "none"))),
            file("en.json", &strings(&pair[0], "{x}")),
            super::reference("glossary.csv", "term,translation,forbidden\nn,é,s\n"),
        ];
        let found = brief(&review(&["placeholders", "length", "terms", "tie-out", "hidden"], files));
        prop_assert!(found.contains(&"high «none» {x} is missing".to_owned()), "{found:?}");
    }
}
