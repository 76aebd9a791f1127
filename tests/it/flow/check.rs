//! `signoff check`, and the service files that we ship or print.

use signoff::flow::Service;

use super::{in_project, service_text};
use crate::support::Home;

const DRAFT: &str = "draft by = 'ai'";
const QA: &str = "qa review = 'adversarial'";
const SIGN: &str = "sign by = 'signer'; attest = 'Fit.'";
const FIX: &str = "fix review = 'adversarial'; by = 'editor'";

fn steps_line(head: &str, steps: &[&str]) -> String {
    let home = Home::new();
    home.write("s.toml", service_text(head, steps));
    home.ok(&["check", "s.toml"])
        .lines()
        .find(|line| line.starts_with("steps"))
        .unwrap()
        .into()
}

#[test]
fn steps_are_read_aloud() {
    assert_eq!(
        steps_line("name = 's'", &[DRAFT]),
        "steps   draft · ai → review · ai · adversarial"
    );
    assert_eq!(
        steps_line("name = 's'; review = 'affirmative'", &[DRAFT]),
        "steps   draft · ai → extend · ai · affirmative"
    );
    assert_eq!(
        steps_line(
            "name = 's'",
            &[
                "translate by = 'ai'",
                "harden review = 'adversarial'; lenses = ['meaning', 'tone']"
            ]
        ),
        "steps   translate · ai → harden · ai · adversarial · 2 lenses"
    );
    let check = "check review = 'adversarial'; lenses = ['numeric tie-out', 'what changed']";
    assert_eq!(
        steps_line(
            "name = 's'",
            &[
                "compute run = ['compute']",
                check,
                &format!("{SIGN}; checklist = ['Seen']")
            ]
        ),
        "steps   compute · code → check · ai · adversarial · 2 lenses → sign · signer · attests · 1-item checklist"
    );
    assert!(
        Home::new()
            .ok(&["check"])
            .ends_with("steps   work · submitter → review · reviewer · adversarial")
    );
}

#[test]
fn each_fault_has_its_code_line_and_fix() {
    let with = |step: &str, more: &str| format!("{step}; {more}");
    let more = "more by = 'ai'";
    let cases: &[(&str, &[&str], &str, &str, &str)] = &[
        (
            "",
            &[DRAFT, SIGN, QA],
            "review_after_attest",
            "attest =",
            "between `draft` and `sign`",
        ),
        (
            "",
            &[DRAFT, QA, more, SIGN],
            "review_after_attest",
            "attest =",
            "between `more` and `sign`",
        ),
        (
            "",
            &[DRAFT, QA, "add review = 'affirmative'", SIGN],
            "review_after_attest",
            "attest =",
            "between `add`",
        ),
        (
            "",
            &[DRAFT, more, QA, &with(SIGN, "of = 'draft'")],
            "review_after_attest",
            "attest =",
            "of = \"draft\"",
        ),
        (
            "review = 'affirmative'",
            &[DRAFT, SIGN],
            "review_after_attest",
            "attest =",
            "between `extend`",
        ),
        (
            "",
            &[SIGN],
            "review_after_attest",
            "attest =",
            "before `sign`",
        ),
        (
            "",
            &[DRAFT, &with(QA, "exhausted = 'deliver'"), SIGN],
            "deliver_before_person",
            "exhausted =",
            "stop",
        ),
        (
            "",
            &[DRAFT, &with(QA, "exhausted = 'fixx'"), FIX],
            "unknown_step",
            "exhausted =",
            "did you mean `fix`",
        ),
        (
            "",
            &[DRAFT, FIX, &with(QA, "exhausted = 'fix'")],
            "bad_exhausted",
            "exhausted =",
            "stop",
        ),
        (
            "",
            &[DRAFT, &with(QA, "of = 'darft'")],
            "unknown_step",
            "of =",
            "did you mean `draft`",
        ),
        (
            "",
            &[DRAFT, &with(QA, "of = 'more'"), more],
            "bad_of",
            "of =",
            "redo",
        ),
        (
            "",
            &[DRAFT, &with(QA, "round = 2")],
            "unknown_key",
            "round =",
            "did you mean `rounds`",
        ),
        (
            "",
            &[DRAFT, "qa review = 'adversarail'"],
            "bad_value",
            "review =",
            "did you mean `adversarial`",
        ),
        (
            "",
            &[DRAFT, &with(QA, "rounds = -1")],
            "bad_value",
            "rounds =",
            "quotes",
        ),
        (
            "",
            &[DRAFT, &with(QA, "blind = true")],
            "misplaced_key",
            "blind =",
            "person",
        ),
        (
            "",
            &[DRAFT, &with(QA, "audit = 0.1")],
            "audit_without_person",
            "audit =",
            "exhausted",
        ),
        (
            "",
            &[DRAFT, &with(QA, "audit = 10")],
            "out_of_range",
            "audit =",
            "0.1",
        ),
        (
            "",
            &[DRAFT, QA, &with(FIX, "when = 'exhausted'")],
            "unreachable_step",
            "when =",
            "exhausted = \"fix\"",
        ),
        (
            "",
            &[DRAFT, "review by = 'editor'; prompt = 'x'"],
            "duplicate_step",
            "name = 'review'",
            "rename",
        ),
        (
            "",
            &[DRAFT, "a/b by = 'editor'; prompt = 'x'"],
            "bad_name",
            "name = 'a/b'",
            "letters",
        ),
        (
            "",
            &["draft prompt = 'x'"],
            "missing_key",
            "[[step]]",
            "by = \"ai\"",
        ),
        (
            "",
            &[DRAFT, QA, "sign by = 'ai'; attest = 'Fit.'"],
            "needs_person",
            "by =",
            "role",
        ),
        (
            "",
            &["draft by = 'ai'; run = ['x']"],
            "conflicting_keys",
            "run =",
            "keep one",
        ),
        (
            "",
            &[&with(DRAFT, "output = '../up.md'")],
            "bad_name",
            "output =",
            "relative",
        ),
        (
            "",
            &["draft by = 'ai.'; prompt = 'x'"],
            "bad_role",
            "by =",
            "exactly `ai`",
        ),
        (
            "",
            &["draft by = 'submiter'; prompt = 'x'"],
            "bad_role",
            "by =",
            "`submitter`",
        ),
        (
            "",
            &[DRAFT, &with(QA, "by = 'editor '")],
            "bad_role",
            "by =",
            "no space",
        ),
        (
            "budget = nan",
            &[DRAFT],
            "out_of_range",
            "budget =",
            "0 or more",
        ),
        ("price = ", &[DRAFT], "bad_toml", "price =", "TOML"),
        (
            "[[webhook]]; url = 'localhost:1'; secret_env = 'S'",
            &[DRAFT],
            "bad_url",
            "url =",
            "https",
        ),
        (
            "[lens.a]; ask = 'x'",
            &[DRAFT],
            "unused_lens",
            "[lens.a]",
            "`lenses`",
        ),
        (
            "[lens.a]; ask = 'Is it so?'; [lens.b]; ask = 'is it so'",
            &[DRAFT, &with(QA, "lenses = ['a', 'b']")],
            "same_question",
            "lenses =",
            "own",
        ),
        (
            "",
            &[DRAFT, &with(QA, "lenses = ['placeholder']")],
            "near_lens",
            "lenses =",
            "did you mean `placeholders`",
        ),
        (
            "",
            &[DRAFT, QA, SIGN, more],
            "change_after_attest",
            "name = 'more'",
            "before `sign`",
        ),
    ];
    for &(head, steps, code, line, fix) in cases {
        let text = service_text(&format!("name = 's'; {head}"), steps);
        let checked = Service::check(&text);
        let [fault] = &checked.faults[..] else {
            panic!("{text}\n{:#?}", checked.faults)
        };
        let start = text[..fault.span.start]
            .rfind('\n')
            .map_or(0, |end| end + 1);
        assert!(
            fault.code == code && text[start..].starts_with(line) && fault.fix.contains(fix),
            "{}",
            fault.render("", &text)
        );
        let warnings = [
            "unused_lens",
            "same_question",
            "near_lens",
            "change_after_attest",
        ];
        assert_eq!(
            checked.service.is_some(),
            warnings.contains(&code),
            "{code}"
        );
    }
}

#[test]
fn a_faulty_file_fails_check_and_serve() {
    let home = Home::new();
    home.write(
        "services/s.toml",
        service_text("name = 's'", &[DRAFT, SIGN, QA]),
    );
    home.run(&["check", "services"])
        .exits(1)
        .says("error[review_after_attest]")
        .says("s.toml:10:10")
        .says("attest = 'Fit.'");
    home.run(&["serve", "--listen", "127.0.0.1:0", "--services", "services"])
        .exits(2)
        .says("review_after_attest");
    home.run(&["check", "missing.toml"])
        .exits(2)
        .says("missing.toml");

    home.write("services/s.toml", service_text("name = 's'", &[DRAFT]));
    home.write("services/t.toml", service_text("name = 's'", &[DRAFT]));
    home.run(&["check", "services"])
        .exits(1)
        .says("duplicate_service");
    home.write("empty.toml", "");
    home.run(&["check", "empty.toml"]).exits(1).says("no_steps");
    home.write("escape.toml", "name = \"\\u001b[2J\" # \u{202e}\n");
    let printed = home.run(&["check", "escape.toml"]).exits(1).stderr;
    assert!(!printed.contains(['\u{1b}', '\u{202e}']), "{printed:?}");
}

#[test]
fn a_file_saved_on_windows_reads_like_its_twin() {
    let home = Home::new();
    let text = service_text("name = 's'", &["übersetzen by = 'ai'"]).replace('\n', "\r\n");
    home.write("bom/S.TOML", format!("\u{feff}{text}"));
    home.write(
        "wide/s.toml",
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_eq!(
        home.ok(&["check", "bom", "wide"])
            .matches("steps   übersetzen · ai → review")
            .count(),
        2
    );
}

#[test]
fn the_largest_service_is_checked() {
    let reviews =
        (0..31).map(|index| format!("r{index} review = 'adversarial'; exhausted = 'p{index}'"));
    let people = (0..31)
        .map(|index| format!("p{index} review = 'adversarial'; by = 'editor'; when = 'exhausted'"));
    let steps: Vec<_> = [DRAFT.into()]
        .into_iter()
        .chain(reviews)
        .chain(people)
        .chain([SIGN.into()])
        .collect();
    let mut steps: Vec<_> = steps.iter().map(String::as_str).collect();
    assert_eq!(
        Service::parse(&service_text("name = 's'", &steps))
            .unwrap()
            .steps
            .len(),
        64
    );
    steps.push(QA);
    assert_eq!(
        Service::parse(&service_text("name = 's'", &steps)).unwrap_err()[0].code,
        "too_many_steps"
    );
}

#[test]
fn the_files_that_we_ship_pass_without_a_warning() {
    for folder in ["assets/services", "assets/examples", "assets/demo/services"] {
        let ran = Home::new()
            .run(&["check", in_project(folder).to_str().unwrap()])
            .exits(0);
        assert!(
            ran.stderr.is_empty() && ran.stdout.matches("\nsteps ").count() >= 3,
            "{ran:#?}"
        );
    }
}

/// A TOML block with a `[[step]]` and a name of its own is a whole service.
/// A `steps` line in the page is one of theirs.
#[test]
fn the_services_in_the_docs_pass_and_read_as_printed() {
    let mut checked = 0;
    let pages = std::fs::read_dir(in_project("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in pages
        .chain([in_project("README.md")])
        .filter(|page| page.extension().is_some_and(|end| end == "md"))
    {
        let text = std::fs::read_to_string(&page).unwrap();
        let home = Home::new();
        let mut read = String::new();
        let blocks = text
            .split("```toml\n")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap());
        for block in blocks.filter(|block| {
            block
                .split_once("[[step]]")
                .is_some_and(|(head, _)| head.contains("name = "))
        }) {
            home.write("s.toml", block);
            let ran = home.run(&["check", "s.toml"]);
            assert!(
                ran.code == 0 && ran.stderr.is_empty(),
                "{}: {}",
                page.display(),
                ran.stderr
            );
            read += &ran.stdout;
            checked += 1;
        }
        for line in text
            .lines()
            .filter(|line| line.starts_with("steps   ") && !read.is_empty())
        {
            assert!(
                read.contains(&format!("{line}\n")),
                "{}: {line}\n{read}",
                page.display()
            );
        }
    }
    assert!(checked >= 3);
}
