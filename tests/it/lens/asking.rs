//! Model lenses, judged on the requests that they send.

use std::collections::HashSet;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};
use signoff::packet::{File, Finding, Review, Severity, Verdict};

use super::mock::{Mock, Reply, Request, chat};
use super::{Bench, assert_doubt, brief, file, made_from};
use crate::support::Home;

const APIS: [&str; 2] = ["jev", "openai"];

fn bench(mock: &Mock, api: &str, model_lines: &str, files: Vec<File>) -> Bench {
    Bench::reviewing(
        "model = 'm'",
        &format!("lenses = ['tone']\n{}{model_lines}", mock.table(api)),
        files,
    )
}

fn lines(text: &str) -> Vec<File> {
    vec![file("work.txt", text)]
}

fn segments(review: &Review) -> Vec<usize> {
    review
        .findings
        .iter()
        .map(|finding| finding.placed.as_ref().unwrap().segment)
        .collect()
}

#[test]
fn jev_gets_the_check_the_menu_and_the_severity_in_one_request_and_is_asked_again_without_its_pick()
{
    let mock = Mock::honest();
    let review = bench(
        &mock,
        "jev",
        "",
        lines("fine\none FAULT\nfine too\nanother FAULT\n"),
    )
    .review();
    assert_eq!(segments(&review), [2, 4]);
    let first = &review.findings[0];
    assert_eq!(
        (first.severity, first.probability),
        (Severity::High, Some(0.9))
    );
    assert_eq!(
        first.says,
        "The tone here is wrong for the reader, or differs from the rest."
    );
    assert_eq!(
        first
            .runners_up
            .iter()
            .map(|other| (other.at.line, other.probability))
            .collect::<Vec<_>>(),
        [(Some(4), 0.2)]
    );
    assert_eq!(review.models["tone"], "jev-1.14.7");
    assert!((review.costs["tone"] - 3.0 * 1000.0 * 0.042 / 1e6).abs() < 1e-12);

    let requests = mock.requests();
    let menus: Vec<_> = requests
        .iter()
        .map(|request| request.menu().join(" "))
        .collect();
    assert_eq!(menus, ["1 2 3 4 none", "1 3 4 none", "1 3 none"]);
    assert!(!requests[1].has("one FAULT"));
    assert_eq!(requests[0].body["questions"].as_object().unwrap().len(), 3);
    let check = requests[0].body["questions"]["present"]
        .to_string()
        .to_lowercase();
    assert!(
        !["segment", "number", "which", "none of"]
            .iter()
            .any(|word| check.contains(word)),
        "{check}"
    );
}

#[test]
fn a_chat_models_check_is_a_request_of_its_own_and_gates_the_menu() {
    let mock = Mock::honest();
    let review = bench(&mock, "openai", "", lines("fine\none FAULT\n")).review();
    assert_eq!(
        brief(&review),
        ["high «one FAULT» The reviewer's own words. → Mended."]
    );
    let requests = mock.requests();
    assert_eq!(
        requests.iter().map(Request::asks_for).collect::<Vec<_>>(),
        ["check", "menu", "check"]
    );
    assert_eq!(requests[0].state(), json!({"work": ["fine", "one FAULT"]}));
    assert_eq!(requests[1].menu(), ["1", "2", "none"]);
    assert!(!requests[1].has("0.9") && !requests[2].has("own words"));
}

#[test]
fn under_the_threshold_a_pick_is_ignored_and_over_it_none_is_an_unplaced_finding() {
    let mock = Mock::tampering(|_, reply| reply["answers"]["present"]["noul"] = json!(0.49));
    let review = bench(&mock, "jev", "", lines("a FAULT\n")).review();
    assert_eq!(
        (review.findings.len(), review.signals["tone"]),
        (0, Some(false))
    );

    let mock = Mock::tampering(|_, reply| reply["answers"]["present"]["noul"] = json!(0.5));
    let review = bench(&mock, "jev", "", lines("fine\nfine too\n")).review();
    assert!(
        matches!(
            review.findings[..],
            [Finding {
                at: None,
                probability: Some(0.5),
                ..
            }]
        ),
        "{review:#?}"
    );
    assert_eq!(review.signals["tone"], Some(true));
}

#[test]
fn no_lens_is_told_anothers_answer_an_earlier_verdict_or_the_makers_explanation() {
    for api in APIS {
        let mock = Mock::honest();
        let service = format!(
            "model = 'm'\n[[step]]\nname = 'draft'\nby = 'ai'\nprompt = 'Write to {{reader}}.'\n\
             [[step]]\nname = 'qa'\nreview = 'adversarial'\nlenses = ['hidden', 'first', 'second']\n\
             [lens.first]\nask = 'Is it RUDE?'\nsays = 'FIRST SAYS'\n[lens.second]\nask = 'Is it VAGUE?'\n{}",
            mock.table(api)
        );
        let files = vec![
            made_from("en.txt", file("de.txt", "a FAULT\nfi\u{200b}ne\n")),
            file("en.txt", "the source\nits end\n"),
        ];
        let mut bench = Bench::new(&service, files);
        bench.input =
            serde_json::from_value(json!({"reader": "a client", "explanation": "MAKER EXPLAINS"}))
                .unwrap();
        let earlier = json!({"findings": [{"says": "EARLIER SAYS"}], "verdict": "flagged", "note": "PERSON SAYS"});
        bench.reviews = vec![serde_json::from_value(earlier).unwrap()];
        bench.previous = lines("EARLIER BYTES");
        assert_eq!(
            bench.review().signals.into_values().collect::<Vec<_>>(),
            [Some(true); 3]
        );
        let requests = mock.requests();
        assert!(requests.len() >= 4);
        for request in requests {
            assert!(request.has("RUDE") != request.has("VAGUE"));
            assert!(request.has("Write to a client.") && request.has("its end"));
            for secret in [
                "FIRST SAYS",
                "own words",
                "U+200B",
                "MAKER",
                "EARLIER",
                "PERSON",
                "flagged",
                "verdict",
            ] {
                assert!(!request.has(secret), "{secret} is in {}", request.body);
            }
        }
    }
}

#[test]
fn a_thousand_segments_are_all_offered_with_few_calls_at_once() {
    for api in APIS {
        let mock = Mock::honest();
        let text: String = (1..=1000)
            .map(|n| {
                format!(
                    "line {n} {}\n",
                    if n % 250 == 0 || n == 1 {
                        "FAULT"
                    } else {
                        "is fine"
                    }
                )
            })
            .collect();
        let mut bench = bench(
            &mock,
            api,
            "concurrency = 2\nmax_options = 255\n[lens.tone]\nthreshold = 0.1\nmax_findings = 3",
            lines(&text),
        );
        bench.service.steps[1].lenses.push("general".into());
        let review = bench.review();
        let placed = review
            .findings
            .iter()
            .filter(|finding| finding.lens == "tone")
            .filter_map(|finding| finding.placed.as_ref());
        assert_eq!(
            placed.map(|placed| placed.segment).collect::<Vec<_>>(),
            [1, 250, 500, 750, 1000]
        );
        let mut offered = HashSet::new();
        for request in mock
            .requests()
            .iter()
            .filter(|request| !request.menu().is_empty() && request.has("tone"))
        {
            let (menu, state) = (request.menu(), request.state());
            assert!(
                menu.len() <= 255
                    && menu.last().unwrap() == "none"
                    && state["not_shown"].is_string()
            );
            offered.extend(
                menu[..menu.len() - 1]
                    .iter()
                    .map(|label| state["segments"][label].as_str().unwrap().to_owned()),
            );
        }
        assert_eq!(offered, text.lines().map(String::from).collect());
        assert_eq!(review.cut["tone"], ["the work was read in parts"]);
        assert!(mock.most_at_once.load(SeqCst) <= 2);
    }
}

#[test]
fn what_is_too_long_for_the_model_is_split_and_nothing_is_left_out() {
    let mock = Mock::start(|request| match request.state().to_string().len() > 1500 {
        true => Reply::Refusal(
            400,
            json!({"detail": {"error_type": "max_tokens_exceeded"}}),
        ),
        false => Reply::Json(request.answer()),
    });
    let long: String = (0..800).map(|n| format!("wörd{n} ")).collect();
    let review = bench(
        &mock,
        "jev",
        "",
        lines(&format!("first\n{long}FAULT\nlast\n")),
    )
    .review();
    assert_eq!(segments(&review), [2]);
    assert!(
        review.findings[0]
            .quote()
            .unwrap()
            .ends_with("wörd799 FAULT")
            && review.errors.is_empty()
    );
    let answered: String = mock
        .requests()
        .iter()
        .map(|request| request.state().to_string())
        .filter(|state| state.len() <= 1500)
        .collect();
    assert!(
        long.split_whitespace()
            .chain(["first", "last"])
            .all(|word| answered.contains(word))
    );
    assert!(review.cut["tone"].contains(&"long segments were read in pieces".to_owned()));
}

#[test]
fn nonsense_is_never_a_pass() {
    let jev = [
        ("/answers/where/choice", json!("7"), "not on the menu"),
        ("/answers/where/choice", json!(null), "not on the menu"),
        ("/answers/present/noul", json!(-0.2), "probability"),
        ("/answers/harm/score", json!(9), "score"),
        ("/answers", json!([]), "menu"),
    ];
    let off_menu =
        chat(json!({"probability": 1, "segment": "line 1", "severity": "low"}).to_string());
    let openai = [
        ("/choices/0/finish_reason", json!("length"), "cut off"),
        (
            "/choices/0/message/content",
            json!("Looks fine to me!"),
            "JSON",
        ),
        ("/choices/0/message/content", json!("{}"), "probability"),
        ("/choices", json!([]), "text"),
        ("", off_menu, "not on the menu"),
    ];
    for (api, cases) in APIS.into_iter().zip([jev, openai]) {
        for (place, value, words) in cases {
            let mock =
                Mock::tampering(move |_, reply| *reply.pointer_mut(place).unwrap() = value.clone());
            assert_doubt(
                &bench(&mock, api, "", lines("fine\n")).review(),
                "tone",
                words,
            );
        }
    }
}

#[test]
fn a_time_out_is_never_a_pass_and_counts_as_spent() {
    let mock = Mock::start(|_| Reply::Silence);
    let bench = bench(&mock, "jev", "timeout_seconds = 1", lines("fine\n"));
    let review = bench.review();
    assert_doubt(&review, "tone", "timed out");
    assert!(
        review.costs["tone"] > 0.0 && (bench.budget.spent() - review.costs["tone"]).abs() < 1e-12
    );
}

#[test]
fn a_spent_budget_is_never_a_pass_and_is_never_overshot() {
    let mock = Mock::honest();
    let tables = format!(
        "lenses = ['tone']\n{}input_usd = 100\nmax_options = 2\nconcurrency = 1",
        mock.table("jev")
    );
    let bench = Bench::reviewing(
        "model = 'm'\nbudget = 0.5",
        &tables,
        lines(&"fine\n".repeat(20)),
    );
    assert_doubt(&bench.review(), "tone", "budget");
    let calls = mock.requests().len();
    assert!(
        (1..=5).contains(&calls) && (bench.budget.spent() - 0.1 * calls as f64).abs() < 1e-9,
        "{calls}"
    );
}

#[test]
fn stopping_at_the_cap_with_only_slight_findings_is_not_a_pass() {
    let mock = Mock::tampering(|_, reply| reply["answers"]["harm"]["score"] = json!(0.2));
    let review = bench(
        &mock,
        "jev",
        "[lens.tone]\nmax_findings = 2",
        lines("FAULT 1\nFAULT 2\nFAULT 3\n"),
    )
    .review();
    assert_eq!(segments(&review), [1, 2]);
    assert_doubt(&review, "tone", "there may be more");
}

#[test]
fn overload_is_retried_and_a_refusal_is_not() {
    let mock = Mock::start(|request| match request.number {
        0 => Reply::Refusal(429, json!({"detail": "slow down"})),
        1 => Reply::Refusal(529, json!({})),
        _ => Reply::Json(request.answer()),
    });
    let review = bench(&mock, "jev", "", lines("fine\n")).review();
    assert_eq!(
        (review.verdict, mock.requests().len()),
        (Some(Verdict::Pass), 3)
    );
    assert!((review.costs["tone"] - 1000.0 * 0.042 / 1e6).abs() < 1e-12);

    let mock =
        Mock::start(|_| Reply::Refusal(422, json!({"detail": [{"msg": "too many questions"}]})));
    assert_doubt(
        &bench(&mock, "jev", "", lines("fine\n")).review(),
        "tone",
        "422: too many questions",
    );
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn a_host_with_fewer_questions_gets_several_requests() {
    let mock = Mock::honest();
    assert_eq!(
        segments(&bench(&mock, "jev", "max_questions = 2", lines("a FAULT\n")).review()),
        [1]
    );
    let asked = |request: &Request| request.body["questions"].as_object().unwrap().len();
    assert_eq!(
        mock.requests().iter().map(asked).collect::<Vec<_>>(),
        [2, 1]
    );
}

#[test]
fn a_vendors_key_goes_to_no_other_address() {
    let mock = Mock::honest();
    for api in APIS {
        let mut bench = bench(&mock, api, "", lines("fine\n"));
        bench.environment.extend(
            ["TYPESAFE_API_KEY", "OPENAI_API_KEY"].map(|name| (name.into(), "secret".into())),
        );
        assert_eq!(bench.review().verdict, Some(Verdict::Pass));
    }
    assert!(
        mock.requests()
            .iter()
            .all(|request| request.authorization.is_none())
    );
    assert_doubt(
        &bench(&mock, "openai", "key_env = 'MY_KEY'", lines("fine\n")).review(),
        "tone",
        "MY_KEY",
    );
}

#[test]
fn a_lens_changes_version_with_its_question_or_its_model_and_not_with_its_time_out() {
    let mock = Mock::honest();
    let version =
        |more: &str| bench(&mock, "jev", more, lines("fine\n")).review().versions["tone"].clone();
    let versions = [
        "",
        "[lens.tone]\nask = 'Is it rude?'",
        "[lens.tone]\nthreshold = 0.7",
        "model = 'jev-2'",
    ]
    .map(version);
    assert_eq!(versions.iter().collect::<HashSet<_>>().len(), 4);
    assert_eq!(version("timeout_seconds = 9"), versions[0]);
}

fn with_jev(mock: &Mock) -> Home {
    let home = Home::new()
        .with("TYPESAFE_API_KEY", "ts-very-secret-key")
        .with("TYPESAFE_BASE_URL", &mock.url);
    home.write("work.txt", "fine\na FAULT\n");
    home
}

fn shown(home: &Home, lenses: &[&str]) -> Value {
    let args: Vec<_> = ["show", "work.txt", "--json"]
        .into_iter()
        .chain(lenses.iter().flat_map(|lens| ["--lens", lens]))
        .collect();
    home.run(&args).exits(0).json()["reviews"][0].clone()
}

#[test]
fn with_a_key_set_work_leaves_only_for_a_lens_that_was_named() {
    let mock = Mock::honest();
    let home = with_jev(&mock);
    assert_eq!(shown(&home, &[])["signals"], json!({"hidden": false}));
    home.run(&["submit", "work.txt", "--service", "gate"])
        .exits(0);
    home.run(&["show", "work.txt", "--lens", "placeholder"])
        .exits(2)
        .says("did you mean `placeholders`");
    assert!(
        shown(&home, &["meaning"])["errors"]["meaning"]
            .as_str()
            .unwrap()
            .contains("--source")
    );
    assert!(mock.requests().is_empty());

    assert_eq!(
        shown(&home, &["tone", "legal risk"])["signals"],
        json!({"legal risk": true, "tone": true})
    );
    let requests = mock.requests();
    assert!(
        requests
            .iter()
            .all(|request| request.body["model"] == "jev-1.14.0")
    );
    assert_eq!(
        requests[0].authorization.as_deref(),
        Some("Bearer ts-very-secret-key")
    );
    assert!(
        requests
            .iter()
            .any(|request| request.has("a problem with legal risk"))
    );
}

#[test]
fn the_model_in_the_settings_comes_before_jev_and_with_neither_a_lens_cannot_tell() {
    let (jev, local) = (Mock::honest(), Mock::honest());
    let home = with_jev(&jev);
    home.configure(&format!("model = 'm'\n{}", local.table("openai")));
    assert_eq!(shown(&home, &["tone"])["models"]["tone"], "chat-1");
    assert!(jev.requests().is_empty());
    assert_doubt(
        &Bench::reviewing("", "", lines("fine\n")).review(),
        "general",
        "no model is set",
    );
}

#[test]
fn a_key_that_the_server_echoes_is_in_no_record() {
    let mock = Mock::start(|request| {
        Reply::Refusal(
            401,
            json!({"detail": format!("bad key {:?}", request.authorization)}),
        )
    });
    let home = with_jev(&mock);
    let job = home.ok(&["submit", "work.txt", "--lens", "tone"]);
    let jobs = home.ok(&["jobs", "--json"]);
    assert!(
        jobs.contains(&job) && jobs.contains("Bearer [key]") && !jobs.contains("very-secret"),
        "{jobs}"
    );
}
