//! Chat servers that differ, each played by a mock that behaves as its vendor describes.

use serde_json::{Value, json};
use signoff::packet::{File, Review, Verdict};

use super::mock::{Mock, Reply, Request, chat};
use super::{Bench, assert_doubt, brief, file, text};

fn reviewer(mock: &Mock, more: &str, text: &str) -> Bench {
    let tables = format!("lenses = ['tone']\n{}{more}", mock.table("openai"));
    Bench::reviewing("model = 'm'", &tables, vec![file("work.txt", text)])
}

fn writer(mock: &Mock, prompt: &str, files: Vec<File>) -> Bench {
    let step = format!("[[step]]\nname = 'draft'\nby = 'ai'\nprompt = '{prompt}'");
    Bench::new(
        &format!("model = 'm'\n{step}\n{}", mock.table("openai")),
        files,
    )
}

fn error(status: u16, message: &str) -> Reply {
    Reply::Refusal(status, json!({"error": {"message": message}}))
}

fn faulted_lines(review: &Review) -> Vec<usize> {
    let places = review.findings.iter().map(|finding| &finding.placed);
    places.flatten().map(|placed| placed.segment).collect()
}

/// So many lines, of which the first has a fault.
fn lines(count: usize) -> String {
    let rest = (2..=count).map(|n| {
        format!("Line {n} says what it should, and at some length, as a line of a contract does.\n")
    });
    format!("A FAULT.\n{}", rest.collect::<String>())
}

fn prompt_bytes(request: &Request) -> usize {
    let messages = request.body["messages"].as_array().unwrap().iter();
    messages
        .map(|message| message["content"].as_str().unwrap().len())
        .sum()
}

#[test]
fn a_refused_parameter_is_left_out_from_then_on_and_the_reply_keeps_its_limit() {
    let mock = Mock::start(|request| {
        if request.body.get("max_tokens").is_some() {
            error(
                400,
                "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
            )
        } else if request.body.get("temperature").is_some() {
            error(400, "`temperature` is deprecated for this model.")
        } else {
            Reply::Json(request.answer())
        }
    });
    let review = reviewer(&mock, "", "fine\na FAULT\n").review();
    assert_eq!(faulted_lines(&review), [2]);
    let requests = mock.requests();
    let asked: Vec<_> = requests.iter().map(Request::asks_for).collect();
    assert_eq!(asked, ["check", "check", "check", "menu", "check"]);
    assert_eq!(requests[4].body["max_completion_tokens"], 4000);
}

#[test]
fn a_refusal_that_no_parameter_mends_is_reported() {
    let mock = Mock::start(|_| error(400, "max_tokens is too large: 4000"));
    assert_doubt(&reviewer(&mock, "", "fine\n").review(), "tone", "too large");
    assert_eq!(mock.requests().len(), 1);

    let no_credit = json!({"error": {"message": "Check your plan.", "code": "insufficient_quota"}});
    let mock = Mock::start(move |_| Reply::Refusal(429, no_credit.clone()));
    assert_doubt(&reviewer(&mock, "", "fine\n").review(), "tone", "your plan");
    assert_eq!(mock.requests().len(), 1);
}

/// It reads the last `kept` tokens of a prompt that is longer than its `context`, and so sees no fault.
fn cutting(context: usize, kept: usize) -> Mock {
    Mock::tampering(move |request, reply| {
        let mut tokens = prompt_bytes(request) / 4;
        if tokens > context {
            tokens = kept;
            *reply = chat(json!({"probability": 0}).to_string());
        }
        reply["usage"]["prompt_tokens"] = tokens.into();
    })
}

#[test]
fn a_prompt_that_is_cut_in_silence_is_split_however_little_was_cut() {
    for (context, kept, count) in [(4096, 4096, 205), (4096, 2050, 205), (700, 700, 230)] {
        let mock = cutting(context, kept);
        let review = reviewer(&mock, "", &lines(count)).review();
        let longest = mock.requests().iter().map(prompt_bytes).max().unwrap();
        assert!(longest / 4 > context, "{context} {longest}");
        assert_eq!(faulted_lines(&review), [1], "{context} {kept}");
    }
    let whole = writer(
        &cutting(4096, 2050),
        "Sum it up.",
        vec![file("a.md", &lines(300))],
    );
    assert!(whole.make("draft", &[]).unwrap_err().contains("too long"));
}

#[test]
fn a_whole_prompt_whose_count_only_looks_cut_is_not_split() {
    let mock = Mock::tampering(|request, reply| {
        reply["usage"]["prompt_tokens"] = (2048 + 30 * request.number).into();
    });
    let review = reviewer(&mock, "", &lines(100).replace("FAULT", "line")).review();
    assert_eq!(review.verdict, Some(Verdict::Pass));
    assert_eq!((mock.requests().len(), review.cut.len()), (2, 0));
}

#[test]
fn too_long_is_understood_in_each_servers_words() {
    for words in [
        "prompt is too long: 201000 tokens > 200000 maximum",
        "the input length exceeds the context length",
        "The input token count (9) exceeds the maximum number of tokens allowed (8).",
    ] {
        let mock = Mock::start(move |request| match prompt_bytes(request) {
            ..3000 => Reply::Json(request.answer()),
            _ => error(400, words),
        });
        assert_eq!(
            faulted_lines(&reviewer(&mock, "", &lines(40)).review()),
            [1]
        );
    }
}

#[test]
fn a_reply_that_did_not_end_well_is_no_work_and_no_pass() {
    let failure = json!({"code": 400, "message": "The provider failed."});
    for (field, value, words) in [
        ("finish_reason", json!("error"), "did not finish"),
        ("finish_reason", Value::Null, "did not finish"),
        ("finish_reason", json!("content_filter"), "filter"),
        ("native_finish_reason", json!("refusal"), "filter"),
        ("native_finish_reason", json!("MAX_TOKENS"), "cut off"),
        (
            "message",
            json!({"content": "", "refusal": "No."}),
            "refused",
        ),
        ("message", json!({"content": "<think>First,"}), "cut off"),
        ("error", failure, "The provider failed."),
    ] {
        let mock = Mock::tampering(move |_, reply| reply["choices"][0][field] = value.clone());
        let why = writer(&mock, "Write.", Vec::new())
            .make("draft", &[])
            .unwrap_err();
        assert!(why.contains(words), "{why}");
        assert_doubt(&reviewer(&mock, "", "fine\n").review(), "tone", words);
    }
}

#[test]
fn a_passing_failure_inside_a_200_is_tried_again() {
    let mock = Mock::tampering(|request, reply| match request.number {
        0 => reply["error"] = json!({"code": 502, "message": "The provider went away."}),
        _ => *reply = chat("<think>Tea?</think>\nAll of it.".into()),
    });
    let made = writer(&mock, "Write.", Vec::new())
        .make("draft", &[])
        .unwrap();
    assert_eq!(text(&made[0]), "All of it.\n");
}

#[test]
fn strings_whose_reply_was_cut_off_are_asked_for_in_halves() {
    let mock = Mock::tampering(|request, reply| {
        if request.state()["segments"].as_object().unwrap().len() > 1 {
            reply["choices"][0]["finish_reason"] = "length".into();
        }
    });
    let source = file("en.json", r#"{"a": "x", "b": "y"}"#);
    let made = writer(&mock, "Translate.", vec![source])
        .make("draft", &[])
        .unwrap();
    assert_eq!(text(&made[0]), r#"{"a": "DE x", "b": "DE y"}"#);
}

#[test]
fn thinking_that_shows_only_in_the_total_is_paid_for() {
    let mock = Mock::tampering(|_, reply| reply["usage"]["total_tokens"] = 3000.into());
    let bench = reviewer(&mock, "input_usd = 1\noutput_usd = 10", "fine\n");
    bench.review();
    assert!((bench.budget.spent() - 0.021).abs() < 1e-12);
}

#[test]
fn an_address_keeps_its_query() {
    let mock = Mock::honest();
    for path in ["/gpt", "/gpt/", "/gpt/chat/completions"] {
        let mut bench = reviewer(&mock, "", "fine\n");
        let url = format!("{}{path}?api-version=2024-10-21", mock.url);
        bench.service.models.get_mut("m").unwrap().url = Some(url);
        bench.review();
        let sent = mock.requests().pop().unwrap();
        assert_eq!(sent.path, "/gpt/chat/completions?api-version=2024-10-21");
    }
}

#[test]
fn a_server_that_refuses_the_schema_is_understood_where_it_is_unambiguous() {
    let mock = Mock::start(|request| {
        if request.body.get("response_format").is_some() {
            return error(400, "This response_format type is unavailable now");
        }
        let answer =
            json!({"probability": "0.9", "segment": 1, "severity": "High", "says": "Rude."});
        Reply::Json(chat(format!("```json\n{answer}\n```\nI hope that helps.")))
    });
    let review = reviewer(&mock, "", "Go away.\n").review();
    assert_eq!(brief(&review), ["high «Go away.» Rude."]);
}
