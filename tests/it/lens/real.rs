//! Our side of the wire, refereed by other people's programs.

use std::net::TcpListener;

use serde_json::json;
use signoff::flow::Action;

use super::mock::Mock;
use super::{Bench, file, made_from, reference};
use crate::support::{Api, Home, Process, Server, http, required, wait_for, wait_until};

const VALIDATE: &str = "
import json, sys
from typesafe_sdk._schemas.models import SystemOneRequest, SystemOneResponse
for request, reply in json.load(sys.stdin):
    for model, sent in ((SystemOneRequest, request), (SystemOneResponse, reply)):
        read = model.model_validate_json(json.dumps(sent), strict=True)
        assert read.model_dump(mode='json', exclude_unset=True) == sent, 'a field is not in the schema'
";

#[test]
#[ignore = "needs TypeSafe's SDK"]
fn jev_requests_and_the_mocks_replies_fit_the_sdks_schema() {
    let mock = Mock::honest();
    let files = vec![
        made_from(
            "en.json",
            file("de.json", r#"{"a": "a FAULT", "b": "gut"}"#),
        ),
        file("en.json", r#"{"a": "right", "b": "good"}"#),
        reference("notes.txt", "Be brief.\n"),
    ];
    let tables = format!(
        "lenses = ['meaning', 'tone', 'what changed', 'general', 'law', 'own']\n[lens.own]\nask = 'Is it odd?'\n{}",
        mock.table("jev")
    );
    let mut bench = Bench::reviewing("model = 'm'", &tables, files);
    assert!(
        bench
            .review()
            .signals
            .values()
            .all(|&signal| signal == Some(true))
    );
    bench.previous = vec![file("de.json", r#"{"a": "older", "b": "gut"}"#)];
    bench.perform("work", Action::Compare);
    let mut exchanges: Vec<_> = mock
        .requests()
        .iter()
        .map(|request| json!([request.body, request.answer()]))
        .collect();
    assert_eq!(exchanges.len(), 13);

    let validate = |exchanges: &[_]| {
        let mut python = Home::new().program(required("SIGNOFF_TEST_JEV_PYTHON"));
        python
            .args(["-B", "-c", VALIDATE])
            .current_dir(std::env::temp_dir());
        Process::start(python, json!(exchanges).to_string().as_bytes()).finish()
    };
    validate(&exchanges).exits(0);
    exchanges[0][0]["questions"]["where"]["criteria"] = json!(["1", "none"]);
    validate(&exchanges).exits(1).says("ValidationError");
}

/// The model is far too small to judge, so `length` does the flagging, and the model's lens need only answer.
#[test]
#[ignore = "needs llama.cpp and a model"]
fn a_job_is_drafted_reviewed_and_redone_by_llama_cpp() {
    let home = Home::new().with("LLAMA_KEY", "a-key-for-this-test");
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
        .to_string();
    let mut llama = home.program(required("SIGNOFF_TEST_LLAMA_SERVER"));
    llama.args([
        "-m",
        &required("SIGNOFF_TEST_LLAMA_MODEL"),
        "--alias",
        "smol",
        "--host",
        "127.0.0.1",
        "--port",
        &port,
    ]);
    llama.args([
        "-c",
        "2048",
        "-np",
        "1",
        "-t",
        "1",
        "--offline",
        "--no-ui",
        "--api-key",
        "a-key-for-this-test",
    ]);
    let _llama = Process::start(llama, b"");
    let url = format!("http://127.0.0.1:{port}");
    wait_until("the model has loaded", || {
        http::send(Api::new(&url, "").request("GET", "/health"))
            .is_ok_and(|reply| reply.status == 200)
    });

    let service = format!(
        "name = 'strings'\nmodel = 'smol'\nbudget = 1\n\
         [[step]]\nname = 'draft'\nby = 'ai'\nprompt = 'Translate the string to German.'\n\
         [[step]]\nname = 'qa'\nreview = 'adversarial'\nlenses = ['length', 'tone']\n\
         [lens.length]\nmax = 1\n[lens.tone]\nthreshold = 0.0\n\
         [models.smol]\nurl = '{url}/v1'\nkey_env = 'LLAMA_KEY'\ncontext_tokens = 2048\nmax_output_tokens = 200\ninput_usd = 1\noutput_usd = 1"
    );
    home.write("services/strings.toml", service);
    let server = Server::start_in(home, &["--services", "services"]);
    let owner = server.person("owner", &["owner"]);
    let order = json!({"service": "strings", "files": [{"name": "en.json", "text": r#"{"hello": "Good morning"}"#}]});
    let path = format!(
        "/jobs/{}",
        owner.post("/jobs", &order).is(201)["id"].as_str().unwrap()
    );
    let job = wait_for("the job has ended", || {
        Some(owner.get(&path).is(200)).filter(|job| job["state"] != "working")
    });

    let record = job["record"].as_str().unwrap();
    assert!(
        record.starts_with(
            "draft · ai | qa · ai · adversarial · 2 lenses · flagged | draft · ai · redo"
        ),
        "{job:#}"
    );
    assert!(
        !record.contains("failed") && job["spent_usd"].as_f64().unwrap() > 0.0,
        "{job:#}"
    );
    let review = &job["reviews"][0];
    assert!(
        review["models"]["tone"] == "smol" && review["errors"].is_null(),
        "{job:#}"
    );
    assert!(
        review["findings"]
            .as_array()
            .unwrap()
            .iter()
            .any(|finding| finding["lens"] == "tone"),
        "{job:#}"
    );
}
