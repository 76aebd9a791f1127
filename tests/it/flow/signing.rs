//! From review to signature through a real server, and `signoff verify` on what it exports.

use std::path::Path;

use jiff::Timestamp;
use serde_json::{Value, json};
use signoff::attest::{AllowedSigners, Signed, Signer, Statement, signer_line};
use signoff::packet::{Attestation, Packet, new_id};

use super::job::Job;
use super::service_text;
use crate::support::http::Reply;
use crate::support::{Api, Home, Process, Server, corpus, required, wait_until};

struct Office {
    server: Server,
    /// The submitter's machine, where exports go.
    home: Home,
    shop: Api,
    reviewer: Api,
    signer: Api,
    key: Signer,
}

fn new_key() -> Signer {
    Signer::create(tempfile::tempdir().unwrap().path()).unwrap()
}

fn claim(person: &Api, job: &str, shop: &Api) -> Packet {
    let task = shop.get(&format!("/jobs/{job}")).is(200)["task"].clone();
    serde_json::from_value(person.post("/tasks/claim", &json!({"task": task})).is(200)).unwrap()
}

fn pass(person: &Api, packet: &Packet, mut more: Value) -> Reply {
    more["id"] = new_id("verdict").into();
    more["digest"] = packet.digest.as_str().into();
    more["verdict"] = "pass".into();
    person.post(&format!("/tasks/{}/verdict", packet.task.id), &more)
}

impl Office {
    fn new() -> Self {
        let home = Home::new();
        let key = new_key();
        let steps = [
            "work by = 'submitter'",
            "review review = 'adversarial'; by = 'reviewer'",
            "sign by = 'signer'; attest = 'Fit to send.'; checklist = ['Names', 'Dates']",
        ];
        home.write("services/deal.toml", service_text("name = 'deal'", &steps));
        home.write("sam.pub", key.public());
        let server = Server::start_in(home, &["--services", "services"]);
        let token = server.home.ok(&[
            "token", "add", "Sam Lee", "--role", "signer", "--key", "sam.pub",
        ]);
        let shop = server.person("shop", &["submitter"]);
        let reviewer = server.person("rae", &["reviewer"]);
        let home = shop.home();
        home.write(
            "signers",
            server.home.ok(&["token", "list", "--signers"]) + "\n",
        );
        Self {
            signer: Api::new(&server.url, &token),
            server,
            home,
            shop,
            reviewer,
            key,
        }
    }

    fn order(&self) -> String {
        let files = json!([
            {"name": "docs/deal.md", "text": "We agree.\n"},
            {"name": "terms.md", "text": "Agree.\n", "reference": true},
        ]);
        let review = json!({"findings": [{"says": "Too short"}]});
        let order = json!({"service": "deal", "files": files, "reviews": [review]});
        self.shop.order(&order)["id"].as_str().unwrap().into()
    }

    fn up_to_the_signer(&self, job: &str) -> Packet {
        pass(
            &self.reviewer,
            &claim(&self.reviewer, job, &self.shop),
            json!({}),
        )
        .is(200);
        claim(&self.signer, job, &self.shop)
    }

    fn attest(&self, packet: &Packet) -> Attestation {
        self.key
            .attest(packet, "Sam Lee", &["a scan".into()], Timestamp::now())
            .unwrap()
    }

    fn sign(&self, job: &str) {
        let packet = self.up_to_the_signer(job);
        let signed = json!({
            "checklist": packet.task.checklist,
            "attestation": self.attest(&packet),
            "note": "Gladly",
        });
        assert_eq!(pass(&self.signer, &packet, signed).is(200)["state"], "done");
    }

    #[track_caller]
    fn fails(&self, export: &str, reason: &str) {
        let printed = self
            .home
            .run(&["verify", export, "--signers", "signers"])
            .exits(1)
            .stdout;
        assert!(
            printed.contains(reason) && !printed.contains("verified"),
            "{reason}:\n{printed}"
        );
    }
}

#[test]
fn verify_accepts_an_export_and_names_each_way_that_it_was_changed() {
    let office = Office::new();
    let home = &office.home;
    let job = office.order();
    let twin = office.order();
    let unsigned = office.order();
    office.sign(&job);
    office.sign(&twin);
    home.ok(&["export", &job, "good"]);
    home.ok(&["export", &twin, "twin"]);
    let printed = home.ok(&["verify", "good", "--signers", "signers"]);
    for words in ["Sam Lee, as signer", "Fit to send.", "Dates", "a scan"] {
        assert!(
            printed.contains(words) && home.read("good/attestation/sign.txt").contains(words),
            "{words}: {printed}"
        );
    }

    let fresh_export = || {
        let export = new_id("export");
        home.ok(&["export", &job, &export]);
        export
    };
    for (name, old, new) in [
        ("work/docs/deal.md", ".", "!"),
        ("work/terms.md", ".", "!"),
        ("review/review.0.json", "rae", "roe"),
        ("review/review.json", "rae", "roe"),
        ("attestation/sign.txt", "Fit", "Fat"),
        ("attestation/sign.json", "Fit", "Fat"),
    ] {
        let export = fresh_export();
        let path = format!("{export}/{name}");
        home.write(&path, home.read(&path).replacen(old, new, 1));
        match name {
            "attestation/sign.json" => office.fails(&export, "does not match its signature"),
            _ => office.fails(&export, &format!("{name} has changed")),
        }
    }
    for (name, text) in [("work/docs/.rider", ""), ("review/review.1.json", "{}")] {
        let export = fresh_export();
        home.write(format!("{export}/{name}"), text);
        office.fails(&export, &format!("{name} was added"));
    }
    for name in ["work/terms.md", "attestation/sign.json.sig"] {
        let export = fresh_export();
        std::fs::remove_file(home.path(&export).join(name)).unwrap();
        office.fails(&export, &format!("{name} is missing"));
    }
    for (taken_from_twin, reason) in [
        (&["sign.json.sig"][..], "does not match its signature"),
        (&["sign.json", "sign.json.sig", "sign.txt"], "another job"),
    ] {
        let export = fresh_export();
        for name in taken_from_twin {
            let theirs = home.read(format!("twin/attestation/{name}"));
            home.write(format!("{export}/attestation/{name}"), theirs);
        }
        office.fails(&export, reason);
    }

    home.ok(&["export", &unsigned, "unsigned"]);
    office.fails("unsigned", "no attestation");
    for line in [
        signer_line("Sam Lee", &new_key().public()),
        signer_line("rae", &office.key.public()),
        String::new(),
    ] {
        home.write("signers", line);
        office.fails("good", "unknown signer");
    }
    home.write("signers", "# ours\nsam\n");
    home.run(&["verify", "good", "--signers", "signers"])
        .exits(2)
        .says("line 2");
}

#[test]
fn the_server_takes_only_the_right_signature() {
    let office = Office::new();
    let packet = office.up_to_the_signer(&office.order());
    let other = office.up_to_the_signer(&office.order());
    let refusal = |person: &Api, checklist: Value, attestation: Attestation| {
        pass(
            person,
            &packet,
            json!({"checklist": checklist, "attestation": attestation}),
        )
        .is(422)["code"]
            .clone()
    };
    let refused = |attestation| refusal(&office.signer, json!(["Names", "Dates"]), attestation);
    let altered = |change: &dyn Fn(&mut Packet)| {
        let mut packet = packet.clone();
        change(&mut packet);
        office.attest(&packet)
    };
    let good = office.attest(&packet);
    assert_eq!(
        refused(new_key().sign(good.statement.clone()).unwrap()),
        "wrong_key"
    );
    assert_eq!(
        refusal(&office.signer, json!(["Names"]), good.clone()),
        "checklist_unticked"
    );
    assert_eq!(
        refused(altered(&|packet| packet.task.checklist.truncate(1))),
        "checklist_unticked"
    );
    assert_eq!(
        refused(Attestation {
            statement: good.statement.clone() + " ",
            ..good.clone()
        }),
        "bad_signature"
    );
    assert_eq!(refused(office.attest(&other)), "wrong_statement");
    assert_eq!(
        refused(altered(&|packet| packet.attest = Some("I saw it.".into()))),
        "wrong_statement"
    );
    assert_eq!(
        refused(altered(&|packet| packet.review_hashes.clear())),
        "wrong_statement"
    );
    assert_eq!(
        refused(
            office
                .key
                .attest(&packet, "rae", &[], Timestamp::now())
                .unwrap()
        ),
        "wrong_statement"
    );

    office
        .signer
        .post(&format!("/tasks/{}/release", packet.task.id), &json!({}))
        .is(204);
    let keyless = office.server.person("kim", &["signer"]);
    let by_kim = new_key()
        .attest(&packet, "kim", &[], Timestamp::now())
        .unwrap();
    assert_eq!(refusal(&keyless, json!([true, true]), by_kim), "no_key");
    pass(
        &office.signer,
        &packet,
        json!({"checklist": [true, true], "attestation": good}),
    )
    .is(200);
}

fn some_packet() -> Packet {
    let steps = [
        "look review = 'adversarial'; by = 'a'",
        "sign by = 'b'; attest = 'Fit.'",
    ];
    let mut job = Job::start(&steps, super::job::order("text", &[]));
    job.decides(signoff::packet::Verdict::Pass, json!({}));
    job.packet()
}

fn open(attestation: &Attestation) -> Signed {
    Signed::open(
        attestation.statement.as_bytes(),
        attestation.signature.as_bytes(),
    )
    .unwrap()
}

#[test]
fn a_signers_file_is_read_as_openssh_reads_it() {
    let key = new_key();
    let signed = open(
        &key.attest(
            &some_packet(),
            "sam@example.com",
            &[],
            "2027-03-01T12:00:00Z".parse().unwrap(),
        )
        .unwrap(),
    );
    for (head, allowed) in [
        ("sam@example.com", true),
        ("rae,*@example.com\t", true),
        ("*@example.com,!sam@*", false),
        ("sam@examplexcom", false),
        ("\"s?m@example.com\" NAMESPACES=\"git,signoff\"", true),
        ("* namespaces=\"git\"", false),
        ("* cert-authority", false),
        (
            "* valid-after=\"20270101\",valid-before=\"202703011201Z\"",
            true,
        ),
        ("* valid-before=\"20270301115959Z\"", false),
        ("* valid-after=\"20270303\"", false),
    ] {
        let signers = AllowedSigners::parse(&format!(
            "# Sam's\r\n\r\n{head} {} Sam's laptop\r\n",
            key.public()
        ))
        .unwrap();
        assert_eq!(signers.refusal(&signed).is_none(), allowed, "{head}");
    }
}

#[test]
fn our_key_is_found_again_and_never_overwritten() {
    let home = Home::new();
    let made = Signer::create(&home.data()).unwrap();
    assert!(Signer::create(&home.data()).is_err());
    assert_eq!(
        Signer::find(None, &home.data(), Some(&made.public()))
            .unwrap()
            .unwrap()
            .public(),
        made.public()
    );
    let path = home.data().join("signing_key");
    let pasted = home.write("pasted", home.read(&path).replace('\n', "  \r\n"));
    assert_eq!(
        Signer::find(Some(&pasted), &home.data(), None)
            .unwrap()
            .unwrap()
            .public(),
        made.public()
    );
    let wrong = Signer::find(Some(&path), &home.data(), Some(&new_key().public())).unwrap_err();
    assert!(
        wrong
            .to_string()
            .contains("not the key that the service has")
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777,
        0o600
    );

    let mut swapped = some_packet();
    swapped.files[0].bytes = "other".into();
    assert!(made.attest(&swapped, "sam", &[], Timestamp::now()).is_err());
}

/// Runs one of OpenSSH's programs, which must succeed.
#[track_caller]
fn openssh(home: &Home, program: &str, args: &[&str], input: &str) -> String {
    let mut command = home.program(Path::new(&required("SIGNOFF_TEST_OPENSSH")).join(program));
    command.args(args);
    Process::start(command, input.as_bytes())
        .finish()
        .exits(0)
        .stdout
}

#[track_caller]
fn stock_verify(home: &Home, name: &str, attestation: &Attestation) {
    home.write("stock.sig", &attestation.signature);
    let args = [
        "-Y",
        "verify",
        "-n",
        "signoff",
        "-f",
        "signers",
        "-I",
        name,
        "-s",
        "stock.sig",
    ];
    assert!(openssh(home, "ssh-keygen", &args, &attestation.statement).starts_with("Good"));
}

#[test]
#[ignore = "needs OpenSSH and the corpus"]
fn real_agreements_are_signed_and_stock_tools_accept_the_export() {
    let office = Office::new();
    let home = &office.home;
    let jobs = home.ok(&[
        "submit",
        "--order",
        corpus("orders/ndas.jsonl").to_str().unwrap(),
    ]);
    assert_eq!(jobs.lines().count(), 8);
    for job in jobs.lines() {
        office.sign(job);
        home.ok(&["export", job, job]);
        home.ok(&["verify", job, "--signers", "signers"]);
        let read = |name: &str| home.read(format!("{job}/attestation/{name}"));
        stock_verify(
            home,
            "Sam Lee",
            &Attestation {
                statement: read("sign.json"),
                signature: read("sign.json.sig"),
            },
        );
        let mut sums = home.program("sha256sum");
        sums.args(["-c", "attestation/sign.txt"])
            .current_dir(home.path(job));
        let checked = Process::start(sums, b"").finish().exits(0).stdout;
        assert_eq!(
            checked,
            "review/attack.0.json: OK\nreview/review.0.json: OK\nwork/nda.txt: OK\n"
        );
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn each_kind_of_key_file_signs_and_is_verified_both_ways() {
    let home = Home::new();
    let packet = some_packet();
    for (kind, bits, passphrase) in [
        ("ed25519", "256", "open sesame"),
        ("ecdsa", "256", ""),
        ("ecdsa", "521", ""),
        ("rsa", "2048", ""),
    ] {
        let name = format!("{kind}{bits}");
        openssh(
            &home,
            "ssh-keygen",
            &[
                "-q", "-t", kind, "-b", bits, "-a", "1", "-N", passphrase, "-f", &name,
            ],
            "",
        );
        home.write(
            "signers",
            signer_line("sam", &home.read(format!("{name}.pub"))),
        );
        let signer = Signer::find(Some(&home.path(&name)), &home.data(), None)
            .unwrap()
            .unwrap();
        assert_eq!(signer.needs_passphrase(), !passphrase.is_empty());
        if signer.needs_passphrase() {
            assert!(
                signer
                    .attest(&packet, "sam", &[], Timestamp::now())
                    .is_err()
            );
            assert!(signer.unlock("wrong").is_err());
        } else {
            let statement = Statement::new(&packet, "sam", &[], Timestamp::now()).text();
            let signature = openssh(
                &home,
                "ssh-keygen",
                &["-Y", "sign", "-n", "signoff", "-f", &name],
                &statement,
            );
            assert_eq!(
                open(&Attestation {
                    statement,
                    signature
                })
                .fingerprint(),
                signer.fingerprint()
            );
        }
        stock_verify(
            &home,
            "sam",
            &signer
                .unlock(passphrase)
                .unwrap()
                .attest(&packet, "sam", &[], Timestamp::now())
                .unwrap(),
        );
    }
}

/// The agent is found through the environment, so the test runs itself again with its own agent's.
#[test]
#[ignore = "needs OpenSSH"]
fn a_key_that_only_the_agent_holds_signs() {
    if let Ok(registered) = std::env::var("SIGNOFF_TEST_AGENT_KEY") {
        let signer = Signer::find(None, Path::new("."), Some(&registered))
            .unwrap()
            .unwrap();
        let attestation = signer
            .attest(&some_packet(), "sam", &[], Timestamp::now())
            .unwrap();
        return std::fs::write("signed.json", json!(attestation).to_string()).unwrap();
    }
    let home = Home::new();
    let socket = home.path("agent");
    let home = home.with("SSH_AUTH_SOCK", &socket);
    let mut agent = home.program(Path::new(&required("SIGNOFF_TEST_OPENSSH")).join("ssh-agent"));
    agent.args(["-D", "-a"]).arg(&socket);
    let mut agent = Process::start(agent, b"");
    wait_until("the agent", || socket.exists() || agent.has_ended());
    for name in ["other", "mine"] {
        openssh(
            &home,
            "ssh-keygen",
            &["-q", "-t", "ed25519", "-N", "", "-f", name],
            "",
        );
        openssh(&home, "ssh-add", &[name], "");
        std::fs::remove_file(home.path(name)).unwrap();
    }
    let mut again = home.program(std::env::current_exe().unwrap());
    again
        .args(["--ignored", "a_key_that_only_the_agent_holds_signs"])
        .env("SIGNOFF_TEST_AGENT_KEY", home.read("mine.pub").trim());
    Process::start(again, b"").finish().exits(0);
    home.write("signers", signer_line("sam", &home.read("mine.pub")));
    stock_verify(
        &home,
        "sam",
        &serde_json::from_str(&home.read("signed.json")).unwrap(),
    );
}
