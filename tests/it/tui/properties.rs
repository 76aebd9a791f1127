//! Seeded random runs, judged by nothing but what was drawn and what left.

use std::time::Duration;

use fastrand::Rng;
use signoff::client::Notice;
use signoff::packet::{Decision, Packet, Verdict};
use signoff::tui::Event;

use super::driven::Driven;
use super::samples::{attesting, packet, strings, text};

/// Wide enough for the work to be read beside a sheet.
const ROOMY: (u16, u16) = (130, 24);
const WORK_COLUMNS: usize = 22;
const AMOUNTS: [u32; 3] = [400, 700, 900];
const SENTENCES: [&str; 2] = ["The sum is right.", "Nothing is owed."];
/// What a sheet says once it has been confirmed. Enter does nothing then.
const WAITS: [&str; 4] = [
    "Waiting for the lenses",
    "Checking your fixes",
    "Sending your first",
    "Signing…",
];

fn seeds(usual: u64) -> std::ops::Range<u64> {
    let asked = std::env::var("SIGNOFF_TEST_SEEDS");
    0..asked.map_or(usual, |seeds| seeds.parse().unwrap())
}

fn owing(amount: u32, findings: &[(&str, Option<&str>)], nth: usize) -> Packet {
    packet(
        text("a.txt", &format!("Owed {amount}\nin all\n"), findings),
        nth,
    )
}

fn any_packet(random: &mut Rng, nth: usize) -> Packet {
    let amount = random.choice(AMOUNTS).unwrap();
    let findings: &[_] = if random.bool() {
        &[("all", Some("sum"))]
    } else {
        &[]
    };
    let mut packet = owing(amount, findings, nth);
    match random.u8(..6) {
        0 => packet.task.blind = true,
        1 | 2 => packet = attesting(packet, random.choice(SENTENCES).unwrap()),
        _ => {}
    }
    packet
}

/// What a person could read on a frame with a sheet.
#[derive(Clone, Debug, PartialEq)]
struct Seen {
    amount: u32,
    verdict: Verdict,
    sentence: Option<&'static str>,
}

impl Seen {
    fn on(screen: &str) -> Option<Self> {
        let title = screen.lines().find(|line| line.contains('┏'))?;
        let verdict = if title.contains(" Pass ") || title.contains(" Sign ") {
            Verdict::Pass
        } else if title.contains(" Send back ") {
            Verdict::Flagged
        } else if title.contains(" Reject ") {
            Verdict::Rejected
        } else {
            return None;
        };
        let is_signed =
            |sentence: &&str| screen.contains(&format!("sample, reviewer: “{sentence}”"));
        // A finding may quote other words, so only the work's columns beside the sheet are read.
        let work: String = screen
            .lines()
            .flat_map(|line| line.chars().take(WORK_COLUMNS))
            .collect();
        let is_shown = |amount: &u32| work.contains(&format!("Owed {amount}"));
        Some(Self {
            amount: AMOUNTS.into_iter().find(is_shown)?,
            verdict,
            sentence: SENTENCES.into_iter().find(is_signed),
        })
    }

    fn sent_as(decision: &Decision) -> Self {
        let has_digest = |amount: &u32| owing(*amount, &[], 1).digest == decision.digest;
        let sentence = decision.attestation.as_ref().map(|attestation| {
            let statement = &attestation.statement;
            assert!(statement.contains(decision.digest.as_str()), "{statement}");
            SENTENCES
                .into_iter()
                .find(|sentence| statement.contains(sentence))
                .unwrap()
        });
        Self {
            amount: AMOUNTS.into_iter().find(has_digest).unwrap(),
            verdict: decision.verdict,
            sentence,
        }
    }
}

/// One window, and a service whose answers come when they please.
struct Run {
    ui: Driven,
    random: Rng,
    /// The packet that will take the early one's place.
    unsubmitted: Option<Packet>,
    /// The frame that was up when Enter was last pressed on a sheet that was still asking.
    confirmed: Option<Seen>,
    last_sheet: Option<Seen>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut unsubmitted = None;
        let mut ui = if seed.is_multiple_of(3) {
            let packets: Vec<_> = (1..=4).map(|nth| any_packet(&mut random, nth)).collect();
            Driven::queue(&packets, ROOMY)
        } else {
            unsubmitted = Some(any_packet(&mut random, 1));
            Driven::early(owing(400, &[], 1), ROOMY)
        };
        ui.holds_answers = true;
        Self {
            ui,
            random,
            unsubmitted,
            confirmed: None,
            last_sheet: None,
        }
    }

    fn step(&mut self) {
        const KEYS: [&str; 14] = [
            "a", "a", "a", "a", "r", "R", "y", "t", "c", "e", "s", "w", "<esc>", "<esc>",
        ];
        let random = &mut self.random;
        self.ui.draws = random.u8(..5) > 0;
        self.ui.pace = Duration::ZERO;
        match random.u8(..24) {
            0..7 => self.enter(),
            7..13 => _ = self.ui.keys(random.choice(KEYS).unwrap()),
            13..18 if !self.ui.late.is_empty() => {
                let answer = self.ui.late.remove(random.usize(..self.ui.late.len()));
                self.ui.send(answer);
            }
            18 | 19 if let Some(packet) = self.unsubmitted.take() => _ = self.ui.submitted(packet),
            20 => {
                let task = format!("task_{}", random.u8(1..=4)).into();
                let why = "Another person holds it".into();
                self.ui.notice(Notice::LeaseLost { task, why });
            }
            21 => {
                let (columns, rows) = if random.u8(..4) == 0 { (30, 8) } else { ROOMY };
                // A resize blanks the frame, so a new one must follow.
                self.ui.draws = true;
                self.ui.resize(columns, rows);
            }
            _ => _ = self.ui.send(Event::Tick),
        }
    }

    fn enter(&mut self) {
        let screen = self.ui.screen();
        let is_waiting = WAITS.iter().any(|wait| screen.contains(wait));
        let is_covered = !screen.contains('┏');
        if !is_waiting && !is_covered {
            self.confirmed = Seen::on(&screen);
        }
        self.ui.keys("<enter>");
    }

    /// Takes one step, lets some time pass, and gives the verdict that left, if one did.
    fn advance(&mut self) -> Option<Seen> {
        self.step();
        let gap = self.random.choice([0, 30, 150, 150, 150, 900]).unwrap();
        self.ui.wait(Duration::from_millis(gap));
        let sent = self
            .ui
            .verdicts
            .pop()
            .map(|decision| Seen::sent_as(&decision));
        if sent.is_none() {
            self.last_sheet = Seen::on(&self.ui.screen()).or(self.last_sheet.take());
        }
        sent
    }
}

#[test]
fn every_verdict_and_signature_is_about_what_was_last_drawn() {
    let mut verdicts = 0;
    let mut signatures = 0;
    let mut from_early = 0;
    for seed in seeds(240) {
        let mut run = Run::new(seed);
        let is_early = run.unsubmitted.is_some();
        for _ in 0..90 {
            let Some(sent) = run.advance() else { continue };
            assert_eq!(
                run.confirmed.take().as_ref(),
                Some(&sent),
                "seed {seed}, when confirmed"
            );
            assert_eq!(
                run.last_sheet.take().as_ref(),
                Some(&sent),
                "seed {seed}, as last drawn"
            );
            verdicts += 1;
            signatures += usize::from(sent.sentence.is_some());
            if is_early {
                from_early += 1;
                break;
            }
        }
    }
    let counts = [verdicts, signatures, from_early];
    assert!(
        counts.iter().all(|&count| count >= 10),
        "too little was checked: {counts:?}"
    );
}

const ENGLISH: &str = "a an the this that is are was not no yes bad wrong awkward wording really sure you about \
    comma missing extra plural too long short stiff formal fix please check again number date name term glossary \
    typo here there it far rather as has had clear unclear grammar area data visa error or ok fine looks good";
const GERMAN: &str = "ja nein da das der die ist war nicht falsch richtig Komma fehlt zu lang kurz bitte prüfen \
    Anrede Zahl Datum Wort klar unklar hier aber also etwa genau schön größer Übersetzung Fehler Thema Firma \
    prima Mensa Elsa Lisa Rosa extra sehr mehr Papier Nummer Artikel Plural na gut so";
const ENDINGS: [&str; 6] = ["", "", "", ".", "?", "!"];

fn any_sentence(random: &mut Rng) -> String {
    let language = if random.bool() { ENGLISH } else { GERMAN };
    let words: Vec<_> = language.split_whitespace().collect();
    let length = random.usize(1..=4);
    let chosen: Vec<_> = (0..length)
        .map(|_| *random.choice(&words).unwrap())
        .collect();
    let mut sentence = chosen.join(" ") + random.choice(ENDINGS).unwrap();
    if random.bool() && sentence.is_char_boundary(1) {
        sentence[..1].make_ascii_uppercase();
    }
    sentence
}

/// By the manual's table of keys.
fn is_only_commands(sentence: &str) -> bool {
    let table = signoff::tui::key_table().unwrap();
    let is_command = |c: char| c == ' ' || table.contains(&format!("`{c}`"));
    sentence.chars().all(is_command)
}

#[test]
fn a_sentence_typed_with_no_field_open_decides_only_if_it_is_nothing_but_commands() {
    let reviews = [packet(strings(), 1), packet(strings(), 2)];
    let signings = reviews
        .clone()
        .map(|packet| attesting(packet, "It is true."));
    let mut decided = Vec::new();
    for seed in seeds(1000) {
        let mut random = Rng::with_seed(seed);
        let sentence = any_sentence(&mut random);
        let mut ui = Driven::queue(if random.bool() { &reviews } else { &signings }, (60, 20));
        ui.keys("<enter>");
        let slowest = random.choice([5, 80, 300, 3000]).unwrap();
        for key in sentence.chars().map(String::from).chain(["<enter>".into()]) {
            ui.keys_at(random.u64(..=slowest), &key);
        }
        let verdicts = &ui.wait(Duration::from_secs(1)).verdicts;
        if let Some(verdict) = verdicts.first() {
            assert!(
                is_only_commands(&sentence),
                "seed {seed}: {sentence:?} decided"
            );
            assert_eq!(
                verdict.note, None,
                "seed {seed}: {sentence:?} decided after typed text"
            );
            decided.push(sentence);
        }
    }
    assert!(!decided.is_empty(), "the sentences never reached a sheet");
}
