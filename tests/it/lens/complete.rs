//! `complete`, and what each built-in lens says that it checked.

use serde_json::{Map, Value, json};
use signoff::packet::{File, Review, Shortfall, Verdict, digest};
use signoff::work::{FindingKeys, Work};

use super::{assert_doubt, brief, file, made_from, reference, review};

pub fn beside(name: &str, text: &str, source_name: &str, source: &str) -> Vec<File> {
    vec![
        made_from(source_name, file(name, text)),
        file(source_name, source),
    ]
}

pub fn strings(name: &str, work: Value, source: Value) -> Vec<File> {
    beside(name, &work.to_string(), "en.json", &source.to_string())
}

/// Each of `complete`'s findings, after the key of its string if it has one.
pub fn said(files: Vec<File>) -> Vec<String> {
    let findings = review(&["complete"], files).findings.into_iter();
    let line = |finding: signoff::packet::Finding| match finding.at.unwrap().key {
        Some(key) => format!("{key}: {}", finding.says),
        None => finding.says,
    };
    findings.map(line).collect()
}

fn checked(review: &Review) -> Value {
    serde_json::to_value(review).unwrap()["checked"].take()
}

/// A table of `count` strings, without those for which `text` gives none.
fn table(count: usize, text: impl Fn(usize) -> Option<&'static str>) -> Value {
    let entry = |index| Some((format!("k{index}"), json!(text(index)?)));
    Value::Object((0..count).filter_map(entry).collect::<Map<_, _>>())
}

#[test]
fn each_kind_of_gap_in_a_string_table_is_named() {
    let source = json!({
        "a": "Delete your account", "b": "Save changes", "c": "Your payment failed", "d": "Open",
        "e": "We have sent a link to your address, and it is good for one day.", "f": "Welcome",
        "g": "Good morning",
    });
    let work = json!({
        "b": " ", "c": "Your payment failed", "d": null, "e": "Wir haben einen Link an",
        "f": "I'm sorry, but I can't help with that.", "g": "Guten Morgen",
    });
    assert_eq!(
        said(strings("de.json", work, source)),
        [
            "f: this is a model's refusal, not the work",
            "a: this string is missing",
            "b: this is empty, and its source is not",
            "d: this is empty, and its source is not",
            "c: this is not translated",
            "e: this stops in the middle of a sentence",
        ]
    );
}

#[test]
fn names_addresses_placeholders_and_borrowed_words_may_stay() {
    let same = [
        "OK",
        "Google Play",
        "https://example.com/help",
        "help@example.com",
        "{first} {last}",
        "%1$s / %2$s",
        "<b>{name}</b>",
        "{n, plural, one {# GB} other {# GB}}",
        "Pull request",
    ];
    let mut source = json!({"a": "Open a pull request", "list": same});
    let mut work = source.clone();
    work["a"] = json!("Einen Pull Request öffnen");
    source["blank"] = json!("");
    assert_eq!(said(strings("de.json", work, source)), [""; 0]);
}

#[test]
fn a_copy_is_untranslated_unless_its_language_is_the_sources() {
    let source = json!({"a": "Dashboard"});
    let copy = |name| said(strings(name, source.clone(), source.clone()));
    assert_eq!(copy("de.json"), ["a: this is not translated"]);
    assert_eq!(copy("out.json"), ["a: this is not translated"]);
    assert_eq!(copy("en-GB.json"), [""; 0]);

    let first = json!({"a": "Save your changes", "b": "Pick a color for the page"});
    let revised = json!({"a": "Save your changes", "b": "Pick a colour for the page"});
    assert_eq!(said(strings("next.json", revised, first)), [""; 0]);
}

#[test]
fn plural_forms_go_by_the_language_or_by_the_header() {
    let source = json!({
        "icu": "{n, plural, one {# file} other {# files}}",
        "song_one": "{{count}} song", "song_other": "{{count}} songs", "reason_other": "Other",
    });
    let work = json!({
        "icu": "{n, plural, one {# файл} other {# файлов}}",
        "song_one": "{{count}} песня", "song_few": "{{count}} песни",
        "song_other": "{{count}} песен", "reason_other": "Другое",
    });
    assert_eq!(
        said(strings("ru.json", work.clone(), source.clone())),
        [
            "icu: this lacks the plural forms that ru needs: few, many",
            "song_one: this lacks the plural form that ru needs: many",
        ]
    );
    assert_eq!(said(strings("bg.json", work, source)), [""; 0]);
    let bare = |none| json!({"a": format!("{{n, plural, =0 {{{none}}} other {{<b>#</b>}}}}")});
    assert_eq!(said(strings("ru.json", bare("Нет"), bare("No"))), [""; 0]);

    let android = |one: &str, other: &str| {
        format!(
            r#"<resources><plurals name="n"><item quantity="one">{one}</item><item quantity="other">{other}</item></plurals></resources>"#
        )
    };
    let files = beside(
        "values-pl/strings.xml",
        &android("%d plik", "%d pliku"),
        "values/strings.xml",
        &android("%d file", "%d files"),
    );
    assert_eq!(
        said(files),
        ["n[one]: this lacks the plural forms that pl needs: few, many"]
    );

    let po = "msgid \"\"\nmsgstr \"Plural-Forms: nplurals=3; plural=n%3;\\n\"\n\n\
        msgid \"%d hour\"\nmsgid_plural \"%d hours\"\nmsgstr[0] \"%d час\"\nmsgstr[1] \"%d часа\"\n\n\
        #, fuzzy\nmsgid \"Day\"\nmsgstr \"День\"\n";
    assert_eq!(
        said(vec![file("a.po", po)]),
        [
            "Day: this is marked fuzzy, so programs ignore it",
            "%d hour[0]: this has 2 of the 3 plural forms that the header states",
        ]
    );
}

#[test]
fn more_than_twenty_of_a_kind_are_one_finding_with_its_rows() {
    let source = table(900, |_| Some("Good morning"));
    let lacking = |is_missing: fn(usize) -> bool| {
        let work = table(900, |index| (!is_missing(index)).then_some("Guten Morgen"));
        review(&[], strings("de.json", work, source.clone()))
    };
    assert_eq!(lacking(|index| index < 20).findings.len(), 20);

    let found = lacking(|index| (5..17).contains(&index) || index >= 600);
    assert_eq!(brief(&found), ["high «» 312 strings are missing"]);
    let covers = found.findings[0].covers.as_ref().unwrap();
    assert_eq!(covers.rows, [[6, 17], [601, 900]]);
    let total = Shortfall::total(found.shortfalls()).unwrap();
    assert_eq!(total.to_string(), "312 of 900 strings missing");
    let stored = serde_json::to_string(&found).unwrap();
    assert_eq!(serde_json::from_str::<Review>(&stored).unwrap(), found);
}

#[test]
fn a_dismissal_of_many_rows_does_not_carry_to_other_rows() {
    let key_without = |last: usize| {
        let work = table(40, |index| (index > 25 && index != last).then_some("Hallo"));
        let files = strings("de.json", work, table(40, |_| Some("Hello")));
        let finding = review(&[], files.clone()).findings.remove(0);
        FindingKeys::new(&Work::read(&files), &digest(&files))
            .identify(&finding)
            .key
    };
    assert_eq!(key_without(30), key_without(30));
    assert_ne!(key_without(30), key_without(31));
}

#[test]
fn prose_that_is_cut_refused_or_left_out_is_flagged() {
    let source = "# Returns\n\nYou may send it back.\n\n```\nrun the thing now\n```\n\nWe pay for the post.\n";
    let right = "# Rückgabe\n\nSie können es zurücksenden.\n\n```\nrun the thing now\n```\n\nWir zahlen das Porto.\n";
    let check = |text: &str| said(beside("de.md", text, "en.md", source));
    assert_eq!(check(right), [""; 0]);
    assert_eq!(check(""), ["de.md is empty, and its source is not"]);
    assert_eq!(
        check(&right.replace(" Porto.", "")),
        ["this stops in the middle of a sentence"]
    );
    assert_eq!(
        check("# Rückgabe\n\nSie können es zurücksenden.\n"),
        ["the work ends here, at about 51% of its source's length"]
    );
    assert_eq!(
        check("I'm sorry, but I cannot translate this text."),
        ["this is a model's refusal, not the work"]
    );
    assert_eq!(
        check("{\n  \"error\": {\n    \"code\": 429\n  }\n}"),
        ["this is an error message, not the work"]
    );

    let first = "Fees are due.\nThe seller is liable.\nNotice is by post.\nEnglish law applies.\n";
    let revise = |to| {
        said(beside(
            "v2.txt",
            &first.replace("The seller is liable.\n", to),
            "v1.txt",
            first,
        ))
    };
    assert_eq!(revise(""), ["v2.txt leaves this out"]);
    assert_eq!(revise("Nobody answers for anything.\n"), [""; 0]);
}

#[test]
fn figures_are_checked_in_strings_and_in_tables_of_one_shape() {
    let source = json!({"a": "Within 30 days", "b": "$1,200.50 for 45 people, on step {0}"});
    let work = json!({"a": "Binnen 3 Tagen", "b": "1.200,50 $ für fünfundvierzig Leute, bei {0}"});
    assert_eq!(
        brief(&review(&[], strings("de.json", work, source))),
        ["high «3» 30 became 3 → 30"]
    );

    let bank = "Payee,Amount\nBakery,-12.50\nWages,900.00\nRent,(400.00)\nGas,61.20-\n";
    let ledger = |text| review(&[], beside("ledger.csv", text, "bank.csv", bank));
    assert_eq!(
        brief(&ledger(
            "Payee,Amount\nBakery,12.50\nWages,900.00\nRent,400.00\nGas,61.20\n"
        )),
        [
            "high «12.50» 12.50 is negative in the source",
            "high «400.00» 400.00 is negative in the source",
            "high «61.20» 61.20 is negative in the source",
        ]
    );
    let sorted = ledger("Amount,Payee\n-400,Rent\n-61.2,Gas\n-12.5,Bakery\n900,Wages\n");
    assert_eq!(sorted.verdict, Some(Verdict::Pass), "{sorted:#?}");
}

#[test]
fn a_precision_before_a_unit_is_a_placeholder_and_no_figure() {
    let files = strings(
        "de.json",
        json!({"a": "Dauer: %.3fs %s"}),
        json!({"a": "Took %.3fs %s"}),
    );
    assert_eq!(brief(&review(&[], files)), [""; 0]);
}

#[test]
fn a_review_says_what_each_lens_compared() {
    let mut files = strings("de.json", json!({"a": "2 Körbe"}), json!({"a": "2 carts"}));
    files.push(reference("glossary.csv", "cart,Korb\n"));
    files.push(file("notes.txt", "A note.\n"));
    let with_source = json!([{"file": "de.json", "with": ["en.json"]}]);
    assert_eq!(
        checked(&review(&[], files)),
        json!({
            "placeholders": with_source, "complete": with_source, "tie-out": with_source,
            "terms": [{"file": "de.json", "with": ["en.json", "glossary.csv"]}],
            "length": [], "hidden": [],
        })
    );
    let totals = review(&[], vec![file("a.csv", "a,1\nb,2\nTotal,3\n")]);
    assert_eq!(
        checked(&totals)["tie-out"],
        json!([{"file": "a.csv", "with": ["a.csv"]}])
    );
}

#[test]
fn no_lens_vouches_for_an_unknown_format_or_for_having_compared_nothing() {
    for files in [
        beside("de.yml", "a: 30 Tage\n", "en.yml", "a: 30 days\n"),
        beside(
            "de.properties",
            "a=30 Tage\n",
            "en.properties",
            "a=30 days\n",
        ),
        beside("de.srt", "1\n30 Tage\n", "en.srt", "1\n30 days\n"),
        beside("de.json", "{\"a\": \"30 Tage\",}", "en.txt", "30 days"),
        beside(
            "answer.txt",
            "Ask at the desk.\n",
            "question.txt",
            "Where is it?\n",
        ),
        vec![file("a.txt", "No figures.\n"), reference("b.txt", "$500\n")],
    ] {
        let found = review(&[], files);
        let mut lists = found.checked.iter().flat_map(|checked| checked.values());
        assert!(lists.all(Vec::is_empty), "{found:#?}");
    }
}

#[test]
fn what_was_given_and_could_not_be_read_or_paired_is_a_doubt() {
    let comma = review(
        &[],
        beside("de.json", r#"{"a":"{x}"}"#, "en.json", r#"{"a":"{n}",}"#),
    );
    assert_doubt(
        &comma,
        "placeholders",
        "the source en.json does not read as JSON",
    );
    assert_doubt(
        &comma,
        "complete",
        "the source en.json does not read as JSON",
    );

    let summary = beside("short.txt", "It rained.\n", "long.txt", "Wet.\nVery wet.\n");
    assert_doubt(
        &review(&[], summary),
        "complete",
        "does not pair with its source",
    );

    let with = |reference: File| {
        let files = strings(
            "de.json",
            json!({"a": "Dein Karren"}),
            json!({"a": "Your cart"}),
        );
        review(&[], [files, vec![reference]].concat())
    };
    for (name, text) in [
        (
            "shop.tbx",
            "<martif type=\"TBX\">\n<term lang=\"en\">cart</term>\n</martif>\n",
        ),
        ("glossary.json", r#"[{"en": "cart", "de": "Korb"}]"#),
        ("glossary.json", r#"{"cart": "Korb",}"#),
        ("glossary.yml", "- en: cart\n  de: Korb\n"),
        ("glossary.txt", "Say Korb for cart.\n"),
        ("glossary.csv", "en,de\n"),
    ] {
        assert_doubt(&with(reference(name, text)), "terms", name);
    }
    assert_doubt(
        &with(reference("bank.pdf", "%PDF-1.7 and no more")),
        "tie-out",
        "bank.pdf",
    );
}
