//! The commands never pass, or seem to pass, a file that was not checked against its own source.

use serde_json::json;

use crate::support::Home;

fn with_namespaces() -> Home {
    let home = Home::new();
    home.write("en/cart.json", r#"{"pay": "Pay {amount}"}"#);
    home.write("de/cart.json", r#"{"pay": "Zahle {amount}"}"#);
    home.write("en/common.json", r#"{"hi": "Hi {name}"}"#);
    home.write("de/common.json", r#"{"hi": "Hallo {Name}"}"#);
    home
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

const BOTH: &str = "de/cart.json de/common.json --source en/cart.json en/common.json";

#[test]
fn each_file_is_compared_with_its_own_source() {
    let home = with_namespaces();
    let shown = home.run(&words(&format!("show --json {BOTH}"))).json();
    let expected = json!([
        {"file": "de/cart.json", "with": ["en/cart.json"]},
        {"file": "de/common.json", "with": ["en/common.json"]},
    ]);
    assert_eq!(shown["reviews"][0]["checked"]["placeholders"], expected);
    assert_eq!(shown["unchecked"], json!([]));

    home.ok(&words(&format!("submit --each --service gate {BOTH}")));
    let jobs = home.run(&words("jobs --json")).json();
    let jobs = jobs.as_array().unwrap().iter();
    let mut states: Vec<_> = jobs.map(|job| job["state"].as_str().unwrap()).collect();
    states.sort_unstable();
    assert_eq!(states, ["done", "waiting"]);
}

#[test]
fn a_source_that_is_plainly_another_files_is_refused() {
    let command = "show de/cart.json de/common.json --source en/cart.json";
    let ran = with_namespaces().run(&words(command));
    ran.exits(2).says("though there is en/common.json");
}

#[test]
fn show_names_an_unchecked_file_and_the_gate_does_not_pass_it() {
    let home = Home::new();
    home.write("notes.txt", "Some words.\n");
    let page = home.ok(&words("show notes.txt"));
    assert!(page.contains("No lens has checked notes.txt"), "{page}");
    let shown = home.run(&words("show notes.txt --json")).json();
    assert_eq!(shown["unchecked"], json!(["notes.txt"]));
    let submit = "submit notes.txt --service gate --wait --timeout 1";
    home.run(&words(submit)).exits(3);
}

#[test]
fn a_rejection_goes_with_each_job_of_a_batch() {
    let home = with_namespaces();
    let small = json!({"says": "small", "severity": "low"});
    let review = json!({"verdict": "rejected", "findings": [small]});
    home.write("review.json", review.to_string());
    let submit = "submit de/cart.json --source en/cart.json --each --findings review.json \
                  --service gate --wait --timeout 1";
    home.run(&words(submit)).exits(3);
}
