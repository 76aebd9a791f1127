//! A job of every service that we ship goes to its end, and its export verifies.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use jiff::Timestamp;
use serde_json::{Value, json};
use signoff::attest::{Signed, Signer, signer_line};
use signoff::flow::Service;
use signoff::packet::{Decision, FirstLook, Job, JobState, Packet, TaskId, Verdict};

use super::files_in;
use crate::lens::mock::{Mock, chat};
use crate::support::{Api, Home, Server, block_on};

const PERSON: &str = "pat";

fn in_project(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn shipped_services() -> Vec<Service> {
    let folders = ["assets/services", "assets/examples"].map(in_project);
    let paths = folders.iter().flat_map(|folder| files_in(folder));
    let parse = |path| Service::parse(&std::fs::read_to_string(path).unwrap()).unwrap();
    paths.map(parse).collect()
}

struct Office {
    _server: Server,
    _model: Mock,
    submitter: Api,
    /// Holds every step's role.
    person: Api,
    key: Signer,
    home: Home,
}

impl Office {
    fn new(services: &[Service]) -> Self {
        let model = Mock::tampering(|request, reply| match request.asks_for() {
            "offer" => {
                let offer = json!({"text": "It is small.", "after": "1", "says": "Size matters."});
                *reply = chat(offer.to_string());
            }
            "check" | "menu" | "strings" | "" => {}
            _ => *reply = chat(json!({"objection": "None.", "probability": 0.1}).to_string()),
        });
        let home = Home::new();
        let prices = "input_usd = 1\noutput_usd = 1";
        home.configure(&format!("model = 'm'\n{}{prices}", model.table("openai")));
        let script = "#!/bin/sh\nprintf 'Line,Amount\\nWages,10\\n' >return.csv\n";
        let program = home.write("bin/compute-return", script);
        std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
        let path = format!("{}:/usr/bin:/bin", home.path("bin").display());
        let key = Signer::create(&home.path("keys")).unwrap();
        home.write("key.pub", key.public());

        let examples = in_project("assets/examples");
        let flags = ["--services", examples.to_str().unwrap()];
        let server = Server::start_in(home.with("PATH", path), &flags);
        let steps = services.iter().flat_map(|service| &service.steps);
        let mut roles: Vec<_> = steps.filter_map(|step| step.by.as_deref()).collect();
        roles.retain(|role| !["ai", "submitter"].contains(role));
        roles.sort_unstable();
        roles.dedup();
        let person = server.person(PERSON, &roles);
        server.home.ok(&["token", "key", PERSON, "key.pub"]);
        let submitter = server.person("shop", &["submitter"]);
        let home = submitter.home();
        home.write("signers", signer_line(PERSON, &key.public()));
        Self {
            _server: server,
            _model: model,
            submitter,
            person,
            key,
            home,
        }
    }

    /// Takes a job to its end, and exports it to a folder of the service's name.
    fn export_a_job_of(&self, service: &str) {
        let files = json!([{"name": "en.json", "text": r#"{"hi": "Hello"}"#}]);
        let review = json!({"findings": [{"says": "Curt", "at": {"quote": "Hello"}}]});
        let mut order = json!({"service": service, "files": files, "to": "German", "app": "Tea"});
        if service == "review" {
            order["reviews"] = json!([review]);
        }
        let mut job: Job = serde_json::from_value(self.submitter.order(&order)).unwrap();
        while let Some(task) = &job.task {
            self.pass(task);
            job = block_on(self.submitter.client().job_at_rest(&job.id)).unwrap();
        }
        assert_eq!((job.state, &job.why), (JobState::Done, &None), "{service}");
        self.home.ok(&["export", &job.id, service]);
    }

    fn pass(&self, task: &TaskId) {
        let client = self.person.client();
        let mut packet: Packet = block_on(client.packet(task)).unwrap();
        if packet.task.blind {
            let look = FirstLook {
                digest: packet.digest.clone(),
                verdict: Verdict::Pass,
                findings: Vec::new(),
            };
            packet = block_on(client.first_look(task, &look)).unwrap();
        }
        let sign = |_| {
            self.key
                .attest(&packet, PERSON, &[], Timestamp::now())
                .unwrap()
        };
        let decision = Decision {
            checklist: packet.task.checklist.clone(),
            attestation: packet.attest.as_ref().map(sign),
            ..Decision::new(&packet.digest, Verdict::Pass)
        };
        block_on(client.verdict(task, &decision)).unwrap();
    }

    #[track_caller]
    fn verify(&self, export: &str, code: i32) -> String {
        let ran = self.home.run(&["verify", export, "--signers", "signers"]);
        ran.exits(code).stdout
    }
}

#[test]
fn a_job_of_every_shipped_service_is_exported_and_verified() {
    let services = shipped_services();
    assert!(services.len() >= 7);
    let office = Office::new(&services);
    for service in &services {
        let name = &service.name;
        office.export_a_job_of(name);
        if service.steps.iter().any(|step| step.attest.is_some()) {
            assert!(office.verify(name, 0).starts_with("verified"), "{name}");
        } else {
            let only_fault = "failed    there is no attestation: nobody has signed this job\n";
            assert_eq!(office.verify(name, 1), only_fault);
        }
    }
    let look: Value =
        serde_json::from_str(&office.home.read("contract/first-look/1.json")).unwrap();
    assert_eq!(look["by"], PERSON);
    let persons_review = office.home.read("review/review/review.json");
    assert!(persons_review.contains(PERSON));
    assert_eq!(persons_review.matches("\"placed\"").count(), 1);
}

#[test]
fn litter_is_named_and_passed_over_but_added_or_changed_work_fails() {
    let office = Office::new(&shipped_services());
    office.export_a_job_of("attest");
    let litter = [
        "work/.DS_Store",
        "work/._en.json",
        "review/Thumbs.db",
        "review/._review.0.json",
        "attestation/._sign.json",
        "attestation/desktop.ini",
    ];
    for name in litter {
        office.home.write(format!("attest/{name}"), "litter");
    }
    let printed = office.verify("attest", 0);
    for name in litter {
        assert!(printed.contains(&format!("ignored   {name} ")), "{printed}");
    }
    office.home.write("attest/work/rider.md", "More");
    office.home.write("attest/work/en.json", "{}");
    let printed = office.verify("attest", 1);
    assert!(printed.contains("rider.md was added") && printed.contains("en.json has changed"));
}

#[test]
fn an_export_of_the_first_format_still_verifies() {
    let kept: Value = serde_json::from_str(include_str!("../server/stores/1.json")).unwrap();
    let export = &kept["answers"]["/owner/jobs/job_ua8zHmLZSNkdVfcm/export"];
    let home = Home::new();
    for file in export["files"].as_array().unwrap() {
        let name = file["name"].as_str().unwrap();
        home.write(format!("out/{name}"), file["text"].as_str().unwrap());
    }
    let [statement, signature] =
        ["json", "json.sig"].map(|end| home.read(format!("out/attestation/sign.{end}")));
    let signed = Signed::open(statement.as_bytes(), signature.as_bytes()).unwrap();
    home.write(
        "signers",
        signer_line("sid", &signed.key.to_openssh().unwrap()),
    );
    let printed = home.ok(&["verify", "out", "--signers", "signers"]);
    assert!(printed.starts_with("verified"), "{printed}");
}
