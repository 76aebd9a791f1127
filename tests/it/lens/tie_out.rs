//! The `tie-out` lens.

use signoff::packet::File;

use super::{assert_doubt, brief, file, made_from, reference, review};
use crate::work::builders::{docx, pdf};

fn against(source: &str, text: &str) -> Vec<String> {
    brief(&review(
        &["tie-out"],
        vec![
            made_from("en.txt", file("de.txt", text)),
            file("en.txt", source),
        ],
    ))
}

fn table(name: &str, text: &str) -> Vec<String> {
    let review = review(&["numeric tie-out"], vec![file(name, text)]);
    assert!(review.errors.is_empty(), "{review:#?}");
    brief(&review)
}

#[test]
fn the_same_figure_in_another_format_is_quiet() {
    let cases = [
        ("It costs $1,234.56.", "Es kostet 1.234,56 $."),
        ("1,234,567 people", "1 234 567, 1'234'567 oder 12,34,567"),
        ("1.5 million", "1 500 000"),
        ("3 billion", "3 Milliarden"),
        ("120,000 yen", "12万円"),
        ("In 2024, 45 came", "في ٢٠٢٤ جاء ٤٥"),
        ("forty-five of two hundred", "45 von 200"),
        ("2 of 40", "zwei von vierzig"),
        ("March 5, 2027 at 3:30 pm", "05.03.2027 um 15:30"),
        ("a loss of (1,200)", "ein Verlust von -1.200"),
        (
            "almost 200 feet, and an eight-foot robot",
            "fast 60 Meter, und ein Roboter von 2,5 m",
        ),
        ("115 Fahrenheit, or 44 degrees", "44 Grad Celsius"),
        ("{0} has %2$d", "%2$d hat {0}"),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .map(|(source, text)| (text, against(source, text)))
        .filter(|(_, found)| !found.is_empty())
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_figure_that_differs_from_the_sources_is_found() {
    assert_eq!(
        against("within 30 days", "binnen 13 Tagen"),
        ["high «13» 30 became 13 → 30"]
    );
    assert_eq!(
        against("Pay 1,250.00", "Zahle 1.520,00"),
        ["high «1.520,00» 1,250.00 became 1.520,00"]
    );
    assert_eq!(
        against("3 billion", "3 Millionen"),
        ["high «3» 3 has another order of magnitude than in the source"]
    );
    assert_eq!(
        against("12 ft. long", "3 Fuß lang"),
        ["high «3» 12 became 3 → 12"]
    );
    assert_eq!(
        against("200 feet", "20 Meter"),
        ["high «20» 200 became 20 → 200"]
    );
    assert_eq!(
        against("at -5 °C", "bei 5 °C"),
        ["high «5» 5 is negative in the source"]
    );
    assert_eq!(
        against("A fee of $75", "Eine Gebühr"),
        ["medium «Eine Gebühr» the source's 75 is missing"]
    );
    assert_eq!(
        against("A fee", "75 € Gebühr"),
        ["medium «75» 75 is not in the source"]
    );
}

#[test]
fn a_figure_must_be_in_a_reference_or_round_from_one() {
    let ledger = reference(
        "ledger.csv",
        "Item (in millions),2026\nSales,143566\nMargin,0.4413\nFee,1234.56\n",
    );
    let memo = "In 2026, on Form 1040 line 37, 3 units sold $143.6 billion at 44.1%.\nThe fee was $1,235, up from $1,190.\n";
    assert_eq!(
        brief(&review(&[], vec![file("memo.md", memo), ledger])),
        ["medium «1,190» 1,190 is not in ledger.csv"]
    );
    assert_doubt(
        &review(&["tie-out"], vec![file("memo.md", memo)]),
        "tie-out",
        "--ref",
    );
}

const STATEMENT: &str = "Item,2026,2025\nCash,100,90\nStock,250,210\nTotal current,350,300\nPlant,400,410\nLand,55,55\n\
    Total fixed,455,465\nTotal assets,805,765\nShares issued,9000,9000\nCapital,900,800\nDeficit,(95),(35)\nTotal equity,805,765\n";

#[test]
fn one_changed_figure_faults_its_own_total_and_no_other() {
    assert_eq!(table("a.csv", STATEMENT), [""; 0]);
    let cases = [
        (
            "Stock,250",
            "Stock,251",
            "high «350» the total is 350, but the 2 figures above add up to 351, a difference of 1",
        ),
        (
            "fixed,455",
            "fixed,545",
            "high «545» the total is 545, but the 2 figures above add up to 455, a difference of 90",
        ),
        (
            "assets,805,765",
            "assets,805,756",
            "high «756» the total is 756, but the 2 figures above add up to 765, a difference of 9",
        ),
        (
            "900,800",
            "910,810",
            "medium «805» the total is 805, but the 2 figures above add up to 815, a difference of 10",
        ),
    ];
    for (from, to, wanted) in cases {
        let found = table("a.csv", &STATEMENT.replace(from, to));
        assert_eq!(
            (found[0].as_str(), found.len()),
            (wanted, 1 + usize::from(to == "910,810"))
        );
    }
}

#[test]
fn totals_are_checked_as_people_lay_them_out() {
    let tables = [
        (
            "a.csv",
            "Posten;Betrag\nMiete;1.200,50 €\nStrom;99,50 €\nSumme;TOTAL €\n",
            "1.300,00",
            "1.030,00",
        ),
        (
            "a.csv",
            "Posten;Betrag\nMiete;1.200\nStrom;500\nSumme;TOTAL\n",
            "1.700",
            "1.800",
        ),
        (
            "a.csv",
            "Item,Price,Amount\nTea,2.50,5.00\nJam,4.00,12.00\nSubtotal,,17.00\nDiscount,,2.00\nTax,,1.50\nTotal,,TOTAL\n",
            "16.50",
            "18.00",
        ),
        (
            "a.csv",
            "Region,Q1,Q2,Total\nEast,1,2,3\nWest,5,7,12\nNorth,4,4,TOTAL\n",
            "8",
            "9",
        ),
        (
            "a.md",
            "# Costs\n\n| Item | USD |\n|---|--:|\n| Rent | $1,200 |\n| Power | $300 |\n| **Total** | **$TOTAL** |\n",
            "1,500",
            "15,000",
        ),
        (
            "a.csv",
            "Line,Item,Amount\n8,Ads,1200.5\n9,Car,3400\n280,Total expenses,TOTAL\n",
            "4600.5",
            "4060.5",
        ),
        (
            "a.csv",
            "Item,Line,Amount\nAds,8,12\nCar,9,34\nTotal,28,TOTAL\n",
            "46",
            "64",
        ),
        (
            "a.csv",
            "Item,Amount\nAds,1.2005E+03\nCar,-5e1\nTotal,TOTAL\n",
            "1150.5",
            "1250.5",
        ),
        (
            "a.txt",
            "Tea      2     5.00\nJam     30    12.00\nTotal         TOTAL\n",
            "17.00",
            "32.00",
        ),
        (
            "a.txt",
            "Tea      2     5.00\nJam     30    12.00\nTotal: TOTAL\n",
            "17.00",
            "32.00",
        ),
        (
            "a.txt",
            "Tea      2     5.00\nJam     30    12.00\nTotal   TOTAL\n",
            "32",
            "17",
        ),
        (
            "a.csv",
            "A,10\nB,90\nSubtotal,100\nVAT 19%,19\nTotal,TOTAL\n",
            "119",
            "191",
        ),
        (
            "a.csv",
            "Purchase price,1000\nTax,80\nTotal,TOTAL\n",
            "1080",
            "1100",
        ),
        (
            "a.txt",
            "Wages: 52,000\nInterest: 310\nTotal income: TOTAL\n",
            "52,310",
            "52,130",
        ),
    ];
    for (name, text, right, wrong) in tables {
        assert_eq!(
            table(name, &text.replace("TOTAL", right)),
            [""; 0],
            "{text}"
        );
        let found = table(name, &text.replace("TOTAL", wrong));
        assert!(
            found.len() == 1 && found[0].contains(&format!("«{wrong}»")),
            "{text}{found:?}"
        );
    }
    assert_eq!(
        table(
            "a.csv",
            "Part,Share\nA,33.3%\nB,33.3%\nC,33.3%\nTotal,100.0%\n"
        ),
        [""; 0]
    );
}

#[test]
fn a_word_tables_total_is_checked_with_its_tracked_changes_accepted() {
    let check = |total: &str| {
        let changed = "<r><t>4,</t></r><del><r><delText>0</delText></r></del><ins><r><t>5</t></r></ins><r><t>00</t></r>";
        let row = |label: &str, runs: &str| {
            format!("<tr><tc><p><r><t>{label}</t></r></p></tc><tc><p>{runs}</p></tc></tr>")
        };
        let rows = [
            row("Design", changed),
            row("Build", "<r><t>1,200</t></r>"),
            row("Total", &format!("<r><t>{total}</t></r>")),
        ];
        brief(&review(
            &[],
            vec![File::new(
                "a.docx",
                docx(&format!("<tbl>{}</tbl>", rows.concat()), &[]),
            )],
        ))
    };
    assert_eq!(check("5,700"), [""; 0]);
    assert!(check("5,200")[0].contains("add up to 5,700"));
}

#[test]
fn an_invoices_total_is_checked_under_its_own_column() {
    let check = |total: &str| {
        let rows = [
            ["Design", "1", "4,000"],
            ["Build", "2", "1,200"],
            ["Total", "", total],
        ];
        let cell = |at: usize| {
            format!(
                "BT /F 10 Tf {} {} Td ({}) Tj ET ",
                50 + at % 3 * 60,
                700 - at / 3 * 20,
                rows[at / 3][at % 3]
            )
        };
        brief(&review(
            &[],
            vec![File::new(
                "a.pdf",
                pdf(&[&String::from_iter((0..9).map(cell))], "", vec![]),
            )],
        ))
    };
    assert_eq!(check("5,200"), [""; 0]);
    assert!(check("5,020")[0].contains("add up to 5,200"));
}

#[test]
fn in_a_revision_clauses_may_be_renumbered_but_not_repriced() {
    let source = "Terms\n1. Pay within 30 days.\n2. The cap in Section 1 is $500.\n2.1.1 Notices are written.\n";
    let text = "Terms\n1. Interest is 1.5% a month.\n2. Pay within 13 days.\n3. The cap in Section 2 is $500.\n3.1.1 Notices are written.\n";
    assert_eq!(
        against(source, text),
        [
            "high «13» 30 became 13 → 30",
            "medium «1.5» 1.5 is not in en.txt"
        ]
    );
}
