//! A packet in full: the current finding, what is not shown, the job, and every review.

use crate::packet::{Finding, Packet};
use crate::tui::describe::{labelled, review_in_full, review_title};
use crate::tui::screen::packet::PacketScreen;
use crate::tui::text::{Text, Tone, count, done};
use crate::work::Work;

pub fn details(screen: &PacketScreen) -> Vec<Text> {
    let reading = screen.reading();
    let packet = screen.packet();
    let title = |title| Text::new(title, Tone::Key);
    let mut page = Vec::new();
    if let Some(index) = screen.current_finding() {
        add_section(
            &mut page,
            title("This finding"),
            finding_facts(reading.finding(index)),
        );
    }
    let not_shown = reading.work().not_shown();
    let not_shown = not_shown.iter().map(|part| labelled("", part)).collect();
    add_section(&mut page, title("Not shown"), not_shown);
    let coverage = &reading.loaded().coverage;
    let unchecked = coverage.unchecked.iter().map(|file| labelled("", file));
    add_section(&mut page, title("Checked by no lens"), unchecked.collect());
    let missing = coverage.missing.iter();
    let missing = missing.map(|part| labelled("", format!("{}: {part}", part.file)));
    add_section(&mut page, title("Missing"), missing.collect());
    add_section(&mut page, title("Notices"), notices(reading.work()));
    add_section(&mut page, title("The job"), job_facts(packet));
    if let Some(look) = &packet.first_look {
        let line = labelled(done(look.verdict), count(look.findings.len(), "finding"));
        add_section(&mut page, title("Your first look"), vec![line]);
    }
    for (index, review) in packet.reviews.iter().enumerate().rev() {
        // The findings of a current review are on the screen already.
        let findings = if packet.current.contains(&index) {
            &[]
        } else {
            review.findings.as_slice()
        };
        let body = review_in_full(review, packet, findings);
        add_section(&mut page, review_title(review, packet), body);
    }
    page
}

/// A section with nothing in it is left out.
fn add_section(page: &mut Vec<Text>, title: Text, body: Vec<Text>) {
    if body.is_empty() {
        return;
    }
    if !page.is_empty() {
        page.push(Text::default());
    }
    page.push(title);
    page.extend(body);
}

fn finding_facts(finding: &Finding) -> Vec<Text> {
    let at = finding.at.clone().unwrap_or_default();
    let line = at.line.map(|line| format!("line {line}"));
    let place: Vec<_> = [at.file, line, at.key].into_iter().flatten().collect();
    let mut facts = vec![
        labelled("says", &finding.says),
        labelled(
            "lens",
            format!("{}, {}", finding.lens, finding.severity.name()),
        ),
    ];
    if !place.is_empty() {
        facts.push(labelled("at", place.join(", ")));
    }
    if let Some(covers) = &finding.covers {
        facts.push(labelled("rows", covers.in_words()));
    }
    if let Some(quote) = at.quote {
        facts.push(labelled("quote", quote));
    }
    if let Some(suggestion) = &finding.suggest {
        facts.push(labelled("suggests", suggestion));
    }
    facts
}

fn notices(work: &Work) -> Vec<Text> {
    let mut lines = Vec::new();
    for document in &work.documents {
        for notice in &document.notices {
            lines.push(labelled("", format!("{}: {notice}", document.name)));
        }
    }
    lines
}

fn job_facts(packet: &Packet) -> Vec<Text> {
    let task = &packet.task;
    let facts = [
        ("title", task.title.as_str()),
        ("job", &task.job),
        ("service", &task.service),
        ("step", &task.step),
        ("because", &task.why),
        ("to make", packet.prompt.as_deref().unwrap_or_default()),
        ("to attest", packet.attest.as_deref().unwrap_or_default()),
        (
            "handed on",
            packet.handed_note.as_deref().unwrap_or_default(),
        ),
        ("digest", &packet.digest),
    ];
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    let mut lines: Vec<_> = known.map(|(label, value)| labelled(label, value)).collect();
    for (name, value) in &packet.input {
        lines.push(match value.as_str() {
            Some(text) => labelled(name, text),
            None => labelled(name, value.to_string()),
        });
    }
    lines
}
