//! `tie-out` on work that has every figure of its reference or source, and is still wrong.

use serde_json::json;

use super::{brief, file, made_from, reference, review};

const BANK: &str = "Date,Payee,Amount\n2025-03-04,Mill,-72.40\n2025-03-06,Inn,950.00\n\
    2025-03-11,Forge,-18.75\n2025-03-19,Dairy,-305.00\n";

/// The findings, and whether the lens vouches for the file.
fn against(bank: &str, books: &str) -> (Vec<String>, bool) {
    let files = vec![file("books.csv", books), reference("bank.csv", bank)];
    let review = review(&["tie-out"], files);
    let is_checked = json!(review.checked)["tie-out"] != json!([]);
    (brief(&review), is_checked)
}

fn translated(source: &str, language: &str, text: &str) -> Vec<String> {
    let table = |name: &str, text| file(name, &json!({ "a": text }).to_string());
    let work = made_from("en.json", table(&format!("{language}.json"), text));
    brief(&review(&["tie-out"], vec![work, table("en.json", source)]))
}

#[test]
fn a_ledger_may_be_sorted_relabelled_and_written_in_another_way() {
    let books = "Who,When,Sum,Kind\nInn,2025-03-06,$950,Sales\nMill,2025-03-04,(72.40),Stock\n\
        Forge,2025-03-11,18.75-,Tools\nDairy,2025-03-19,-305,Stock\n";
    assert_eq!(against(BANK, books), (vec![], true));
}

#[test]
fn a_row_that_is_not_the_references_is_found() {
    let row = "2025-03-11,Forge,-18.75\n";
    for (wrong, says) in [
        ("2025-03-11,Forge,18.75\n", "18.75 is negative in bank.csv"),
        ("2025-03-11,Forge,-72.40\n", "this row has -18.75"),
        ("2025-11-03,Forge,-18.75\n", "this row has 2025-03-11"),
        ("2025-03-11,Forge,\n", "lacks the -18.75"),
        ("", "is missing: 2025-03-11, Forge, -18.75"),
        (row.repeat(2).as_str(), "more often"),
    ] {
        let (found, _) = against(BANK, &BANK.replace(row, wrong));
        assert!(found.len() == 1 && found[0].contains(says), "{found:?}");
    }
}

#[test]
fn a_debit_is_negative() {
    let bank = "Date,Payee,Debit,Credit\n2025-03-04,Mill,72.40,\n2025-03-06,Inn,,950.00\n\
        2025-03-11,Forge,18.75,0.00\n2025-03-19,Dairy,305.00,\n";
    assert_eq!(against(bank, BANK), (vec![], true));
    let (found, _) = against(bank, &BANK.replace("-305", "305"));
    assert_eq!(found, ["high «305.00» 305.00 is negative in bank.csv"]);
}

#[test]
fn figures_that_are_only_traced_keep_their_sign_and_are_not_vouched_for() {
    let summary = "Item,Value\nLargest bill,-305.00\n";
    assert_eq!(against(BANK, summary), (vec![], false));
    let (found, _) = against(BANK, &summary.replace('-', ""));
    assert_eq!(
        found,
        ["medium «305.00» 305.00 is not in bank.csv with this sign"]
    );
}

#[test]
fn a_translated_figure_keeps_its_size_currency_and_place() {
    for (source, language, right, wrong) in [
        ("20,000 songs", "ja", "2万曲", "20万曲"),
        ("In 14 days", "ru", "За четырнадцать дней", "За пару дней"),
        ("For 4 years", "de", "Für vier Jahre", "Für fünf Jahre"),
        ("Just $12", "ru", "Всего 12 долларов", "Всего 12 рублей"),
        ("Just $12", "pl", "Tylko 12 USD", "Tylko 12 koron"),
        ("Ages 6 to 16", "de", "Von 6 bis 16", "Von 16 bis 6"),
        ("Add 2.125 kg", "pl", "Dodaj 2,125 kg", "Dodaj 2125 kg"),
        ("By 2025-03-11", "de", "Bis 11.03.2025", "Bis 2025-11-03"),
    ] {
        assert_eq!(translated(source, language, right), [""; 0], "{right}");
        assert_eq!(translated(source, language, wrong).len(), 1, "{wrong}");
    }
}
