//! The check of a person's fixes does not repeat a finding that they have yet to come to.

use serde_json::json;

use super::driven::Driven;
use super::samples::packet;

#[test]
fn a_finding_that_quotes_the_fixed_words_is_repeated_only_once_it_is_confirmed() {
    let whole = "{anzahl} Artikel im Korb";
    let order = json!({
        "files": [
            {"name": "en.json", "text": r#"{"a": "{count} items in your cart"}"#},
            {"name": "de.json", "text": json!({"a": whole}).to_string(), "source": "en.json"},
            {"name": "glossary.csv", "text": "en,de\ncart,Warenkorb\n", "reference": true},
        ],
        "reviews": [{"findings": [
            {"lens": "placeholders", "says": "Renamed", "suggest": "{count}",
             "at": {"file": "de.json", "key": "a", "quote": "{anzahl}"}},
            {"lens": "terms", "says": r#"the glossary has "Warenkorb" for "cart""#,
             "at": {"file": "de.json", "key": "a", "quote": whole}},
        ]}],
    });
    let mut ui = Driven::open(packet(order, 1), (120, 36));
    ui.keys("t").lacks("After your fixes");
    ui.keys("y").sees("After your fixes: #1 the glossary has");
}
