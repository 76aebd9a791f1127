//! AI steps, redos, affirmative reviews and the sandbox.

use serde_json::{Value, json};
use signoff::flow::{Action, Outcome, Simulation};
use signoff::packet::{File, Review};

use super::mock::{Mock, chat};
use super::{Bench, assert_doubt, file, made_from, text};
use crate::support::{Home, Server};

fn maker(mock: &Mock, prompt: &str, files: Vec<File>) -> Bench {
    let steps = format!(
        "[[step]]\nname = 'draft'\nby = 'ai'\nprompt = '{prompt}'\n[[step]]\nname = 'qa'\nreview = 'adversarial'"
    );
    let mut bench = Bench::new(
        &format!(
            "model = 'm'\n{steps}\nlenses = ['tone', 'hidden']\n{}",
            mock.table("openai")
        ),
        files,
    );
    bench.input.insert("to".into(), "German".into());
    bench
}

#[test]
fn a_job_is_drafted_flagged_redone_from_the_findings_and_passed() {
    let (mock, home) = (Mock::honest(), Home::new());
    let steps = "[[step]]\nname = 'draft'\nby = 'ai'\nprompt = 'Write about {topic}.'\n[[step]]\nname = 'qa'\nreview = 'adversarial'";
    let prices = "input_usd = 1\noutput_usd = 10";
    home.write(
        "services/note.toml",
        format!(
            "name = 'note'\nmodel = 'm'\nbudget = 1\n{steps}\n{}{prices}",
            mock.table("openai")
        ),
    );
    let server = Server::start_in(home, &["--services", "services"]);
    let job = server
        .person("owner", &["owner"])
        .order(&json!({"service": "note", "input": {"topic": "tea"}}));
    assert_eq!(job["state"], "done", "{job:#}");
    assert_eq!(
        job["reviews"][0]["findings"][0]["at"]["quote"],
        "A draft with a FAULT."
    );
    assert_eq!(job["reviews"][1]["signals"], json!({"general": false}));
    let requests = mock.requests();
    assert_eq!(
        requests
            .iter()
            .map(|request| request.asks_for())
            .collect::<Vec<_>>(),
        ["", "check", "menu", "", "check"]
    );
    assert!(
        requests[3].has("Write about tea.")
            && requests[3].has("own words")
            && requests[3].has("A draft with a FAULT.")
    );
    assert!(!requests[4].has("own words") && !requests[4].has("FAULT"));
    assert!(
        (job["spent_usd"].as_f64().unwrap() - 5.0 * 0.0011).abs() < 1e-9,
        "{job:#}"
    );
}

#[test]
fn a_file_of_strings_is_filled_in_by_parts_and_a_redo_touches_only_what_stands_faulted() {
    let mock = Mock::honest();
    let source: Value = (0..250)
        .map(|n| (format!("key{n}"), json!(format!("say \"{n}\""))))
        .collect();
    let mut bench = maker(
        &mock,
        "Translate the strings to {to}.",
        vec![file("en.json", &format!("{source:#}"))],
    );
    let made = bench.make("draft", &[]).unwrap().remove(0);
    assert_eq!(
        (made.name.as_str(), made.source.as_deref()),
        ("draft.json", Some("en.json"))
    );
    assert_eq!(
        text(&made),
        format!("{source:#}").replace("\"say", "\"DE say")
    );
    assert!(mock.requests().len() >= 3 && mock.requests()[0].has("to German"));

    let faulty = text(&made)
        .replace("DE say \\\"7\\\"", "FAULT")
        .replace("DE say \\\"9\\\"", "FAULT, but meant");
    bench.files.push(File {
        bytes: faulty.clone().into(),
        ..made
    });
    let review = bench.review();
    let rulings = serde_json::from_value(
        json!({"findings": [], "rulings": {review.findings[1].id.as_str(): "dismissed"}}),
    );
    bench.reviews = vec![review, rulings.unwrap()];
    let redone = bench.make("draft", &["draft.json"]).unwrap().remove(0);
    assert_eq!(
        text(&redone),
        faulty.replace("\"FAULT\"", "\"DE say \\\"7\\\"\"")
    );
}

#[test]
fn a_cut_off_draft_and_a_model_that_cannot_write_fail_the_step() {
    let mock = Mock::tampering(|_, reply| reply["choices"][0]["finish_reason"] = json!("length"));
    let mut bench = maker(&mock, "Write.", Vec::new());
    assert!(bench.make("draft", &[]).unwrap_err().contains("cut off"));
    bench.service.models.get_mut("m").unwrap().api = Some(signoff::flow::ModelApi::Jev);
    assert!(
        bench
            .make("draft", &[])
            .unwrap_err()
            .contains("name a chat model")
    );
}

#[test]
fn the_check_for_progress_sees_the_two_versions_alone() {
    let mock =
        Mock::start(|_| super::mock::Reply::Json(chat(json!({"probability": 0.9}).to_string())));
    let mut bench = maker(
        &mock,
        "THE BRIEF",
        vec![file("draft.md", "Same.\n\nIt is due soon.\n")],
    );
    bench.previous = vec![file("draft.md", "Same.\n\nIt is soon due.\n")];
    bench.reviews =
        vec![serde_json::from_value(json!({"findings": [{"says": "A FINDING"}]})).unwrap()];
    assert!(matches!(
        bench.perform("draft", Action::Compare),
        Outcome::Compared { stalled: Some(0.9) }
    ));
    assert_eq!(
        mock.requests()[0].state(),
        json!({"changes": [{"before": ["It is soon due."], "after": ["It is due soon."]}]})
    );
    assert!(!mock.requests()[0].has("BRIEF") && !mock.requests()[0].has("FINDING"));
}

fn affirm(bench: &Bench) -> (Review, Vec<File>) {
    match bench.perform("extend", Action::Affirm) {
        Outcome::Reviewed { review, files } => (*review, files),
        other => panic!("{other:?}"),
    }
}

fn affirming(model: &str) -> Bench {
    let steps = "[[step]]\nname = 'copy'\nby = 'ai'\nprompt = 'Write.'\n[[step]]\nname = 'extend'\nreview = 'affirmative'";
    let top = if model.is_empty() { "" } else { "model = 'm'" };
    Bench::new(
        &format!("{top}\n{steps}\nlenses = ['proof', 'care']\n{model}"),
        vec![file("copy.md", "A kettle.\r\n\r\nBuy it.\r\n")],
    )
}

fn offering(attack: &'static str) -> Mock {
    Mock::tampering(move |request, reply| {
        let offer =
            |text| json!({"text": text, "after": "1", "says": "AUTHOR'S REASON"}).to_string();
        *reply = chat(match request.asks_for() {
            "offer" => offer(if request.has("proof") {
                "It cures colds."
            } else {
                "Descale it monthly."
            }),
            _ if request.has("colds") => {
                json!({"objection": "Nothing supports it.", "probability": 0.9}).to_string()
            }
            _ => attack.into(),
        });
    })
}

#[test]
fn each_offer_is_attacked_alone_without_its_reasons_and_those_standing_are_merged() {
    let mock = offering(r#"{"objection": "None.", "probability": 0.1}"#);
    let (review, files) = affirm(&affirming(&mock.table("openai")));
    let fates: Vec<_> = review
        .offers
        .iter()
        .map(|offer| (&*offer.lens, offer.merged, offer.objection.as_deref()))
        .collect();
    assert_eq!(
        fates,
        [
            ("proof", Some(false), Some("Nothing supports it.")),
            ("care", Some(true), None)
        ]
    );
    assert_eq!(
        text(&files[0]),
        "A kettle.\r\n\r\nDescale it monthly.\r\n\r\nBuy it.\r\n"
    );
    let attacks: Vec<_> = mock
        .requests()
        .into_iter()
        .filter(|request| request.asks_for() == "attack")
        .collect();
    assert_eq!(attacks.len(), 2);
    assert!(
        attacks
            .iter()
            .all(|attack| !attack.has("REASON") && attack.has("colds") != attack.has("Descale"))
    );
}

#[test]
fn an_offer_that_could_not_be_attacked_is_not_merged() {
    let (review, files) = affirm(&affirming(&offering("Sounds good").table("openai")));
    assert_doubt(&review, "care", "JSON");
    assert!(
        files.is_empty()
            && review
                .offers
                .iter()
                .all(|offer| offer.merged == Some(false))
    );
}

#[test]
fn the_sandbox_calls_no_model_marks_what_it_says_and_charges_a_cent_a_call() {
    let mock = Mock::honest();
    let mut bench = maker(
        &mock,
        "Translate to {to}.",
        vec![file("en.json", r#"{"a": "{n} files"}"#)],
    );
    bench.sandbox = Some(Simulation { flag: true });
    let first = bench.make("draft", &[]).unwrap().remove(0);
    assert_eq!(
        first,
        made_from(
            "en.json",
            file(
                "draft.json",
                r#"{"a": "Simulated: draft, round 0. {n} files"}"#
            )
        )
    );
    bench.files.push(first.clone());
    let review = bench.review();
    assert_eq!(
        (
            review.simulated,
            review.signals["tone"],
            review.signals["hidden"]
        ),
        (true, Some(true), Some(false))
    );
    assert!(
        review.findings[0].says.starts_with("Simulated:") && review.findings[0].placed.is_some()
    );
    bench.round = 1;
    assert_ne!(
        bench.make("draft", &["draft.json"]).unwrap()[0].bytes,
        first.bytes
    );
    assert!((bench.budget.spent() - 0.04).abs() < 1e-9 && mock.requests().is_empty());

    let (review, files) = affirm(&Bench {
        sandbox: bench.sandbox,
        ..affirming("")
    });
    assert_eq!(
        review
            .offers
            .iter()
            .map(|offer| offer.merged)
            .collect::<Vec<_>>(),
        [Some(false), Some(true)]
    );
    assert!(text(&files[0]).ends_with("Buy it.\r\n\r\nSimulated: an addition for care.\r\n"));
}
