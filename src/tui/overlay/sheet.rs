//! The sheet that stands between a verdict key and the verdict: what it says, and what keeps it from being sent.

use std::time::Instant;

use crate::packet::{TaskKind, Verdict, When};
use crate::tui::field::Field;
use crate::tui::key::Key;
use crate::tui::reading::Reading;
use crate::tui::text::{Text, Tone, count};

/// Of what was not shown or not opened, this many are named on the sheet.
const NAMED: usize = 3;

pub struct Sheet {
    pub verdict: Verdict,
    /// What the verdict is called here, such as "Sign".
    pub action: &'static str,
    pub summary: Vec<Text>,
    /// The checklist's item that has the focus; past the last, the note has it.
    pub focus: usize,
    pub note: Field,
    /// The note as it was when the sheet opened.
    pub first_note: String,
    /// The key that opened it, until another is pressed.
    pub opener: Option<Key>,
    /// It opened in the middle of typing that was no command, and the note has been taking the rest.
    pub in_prose: bool,
    /// An Enter that counts at this time, unless it turns out to be held down.
    pub enter_at: Option<Instant>,
    /// It has been confirmed, and this is what it waits for.
    pub busy: Option<&'static str>,
    pub complaint: Option<String>,
}

impl Sheet {
    pub fn new(reading: &Reading, verdict: Verdict, name: &str, warning: Option<&str>) -> Self {
        let task = &reading.packet().task;
        let action = match (verdict, task.kind) {
            (Verdict::Pass, _) if task.blind => "First look: pass",
            (Verdict::Flagged, _) if task.blind => "First look: send back",
            (Verdict::Rejected, _) if task.blind => "First look: reject",
            (Verdict::Pass, TaskKind::Attest) => "Sign",
            (Verdict::Pass, TaskKind::Make) => "Hand in",
            (Verdict::Pass, _) => "Pass",
            (Verdict::Flagged, _) => "Send back",
            (Verdict::Rejected, _) => "Reject",
        };
        let mut summary = vec![
            Text::new(&task.title, Tone::Strong),
            meaning(reading, verdict, name),
            Text::default(),
        ];
        summary.push(sent(reading));
        let warnings = warning
            .map(String::from)
            .into_iter()
            .chain(warnings(reading, verdict));
        summary.extend(warnings.map(|warning| {
            Text::new("! ", Tone::Warn)
                .hanging()
                .and(warning, Tone::Warn)
        }));
        let items = Self::checklist(reading, verdict).len();
        Self {
            verdict,
            action,
            summary,
            focus: (0..items)
                .find(|item| !reading.reading().draft().ticked.contains(item))
                .unwrap_or(items),
            note: Field::new(&reading.reading().draft().note),
            first_note: reading.reading().draft().note.clone(),
            opener: None,
            in_prose: false,
            enter_at: None,
            busy: None,
            complaint: None,
        }
    }

    /// Only a pass vouches for the checklist.
    pub fn checklist(reading: &Reading, verdict: Verdict) -> &[String] {
        let task = &reading.packet().task;
        if verdict == Verdict::Pass && !task.blind {
            &task.checklist
        } else {
            &[]
        }
    }

    /// Why it cannot be sent as it stands.
    pub fn obstacle(&self, reading: &Reading) -> Option<String> {
        let items = Self::checklist(reading, self.verdict).len();
        let unticked = (0..items)
            .filter(|item| !reading.reading().draft().ticked.contains(item))
            .count();
        let tally = reading.reading().tally();
        let has_reason = tally.confirmed + tally.unruled + reading.reading().draft().own.len() > 0
            || !self.note.text.trim().is_empty();
        if unticked > 0 {
            Some(format!(
                "Tick every item first, with Space: {unticked} to go"
            ))
        } else if self.verdict == Verdict::Flagged && !has_reason && !reading.packet().task.blind {
            Some("Say why in the note, or add a finding: there is nothing to act on".into())
        } else {
            None
        }
    }
}

fn meaning(reading: &Reading, verdict: Verdict, name: &str) -> Text {
    let packet = reading.packet();
    let next = packet
        .history
        .iter()
        .find(|visit| visit.when == When::Ahead);
    let says = match (verdict, &packet.attest) {
        _ if packet.task.blind => {
            "This is kept, and decides nothing. Then you see what the lenses found.".into()
        }
        (Verdict::Pass, Some(sentence)) => {
            return Text::new(
                format!("You sign as {name}, {}: ", packet.task.role),
                Tone::Plain,
            )
            .and(format!("“{sentence}”"), Tone::Strong);
        }
        (Verdict::Pass, _) => {
            let is_fixed = reading.reading().draft().changes_work();
            let onward = next
                .map(|next| format!(" The job goes on to {}.", next.step))
                .unwrap_or_default();
            format!(
                "You pass exactly this version{}.{onward}",
                if is_fixed { ", with your fixes" } else { "" }
            )
        }
        (Verdict::Flagged, _) => {
            "It goes back to whoever made it, with the findings and your note.".into()
        }
        (Verdict::Rejected, _) => "The job stops here, and nothing is delivered.".into(),
    };
    Text::new(says, Tone::Plain)
}

fn sent(reading: &Reading) -> Text {
    let (tally, draft) = (reading.reading().tally(), reading.reading().draft());
    let offers = reading.packet().task.kind == TaskKind::Affirmative;
    let parts = [
        (
            tally.confirmed,
            format!(
                "{} {}",
                tally.confirmed,
                if offers { "to merge" } else { "confirmed" }
            ),
        ),
        (tally.dismissed, format!("{} dismissed", tally.dismissed)),
        (
            draft.own.len(),
            format!("{} of yours", count(draft.own.len(), "finding")),
        ),
        (
            draft.fix_count(),
            format!("{} fixed", count(draft.fix_count(), "segment")),
        ),
        (
            draft.replaced.len(),
            format!("{} changed", count(draft.replaced.len(), "file")),
        ),
    ];
    let mut list = Text::default();
    parts
        .iter()
        .filter(|(number, _)| *number > 0)
        .for_each(|(_, part)| list.item(part, Tone::Plain));
    if list.text.is_empty() {
        list.push("no rulings, findings or fixes", Tone::Muted);
    }
    let mut line = Text::new("Sent with it: ", Tone::Muted).hanging();
    line.append(&list);
    line
}

fn warnings(reading: &Reading, verdict: Verdict) -> Vec<String> {
    let summary = reading.reading().summary();
    let mut warnings = Vec::new();
    let (high, unfixed) = (summary.unruled_high, summary.confirmed_unfixed);
    let of_which = |high| {
        if high > 0 {
            format!(", {high} high")
        } else {
            String::new()
        }
    };
    warnings.extend(
        reading
            .reading()
            .faults_after_fixes()
            .map(|faults| format!("After your fixes: {faults}")),
    );
    if summary.standing > 0 {
        warnings.push(format!(
            "An earlier step passed this text with {}{}",
            count(summary.standing, "finding"),
            of_which(summary.standing_high)
        ));
    }
    let unruled = reading.reading().tally().unruled;
    if unruled > 0 {
        let noun = if reading.packet().task.kind == TaskKind::Affirmative {
            "offer"
        } else {
            "finding"
        };
        warnings.push(format!(
            "{} still unruled{}",
            count(unruled, noun),
            of_which(high)
        ));
    }
    if unfixed > 0 && verdict == Verdict::Pass {
        warnings.push(format!(
            "{} not fixed in the work that you pass",
            count(unfixed, "confirmed finding")
        ));
    }
    if !reading.reading().draft().half_comment.is_empty()
        || reading.reading().draft().half_edit.is_some()
    {
        warnings.push("A half-written finding or edit will not be sent".into());
    }
    let unsure: Vec<_> = reading
        .reading()
        .loaded()
        .lenses
        .iter()
        .filter(|lens| lens.signal.is_none())
        .map(|lens| lens.name.as_str())
        .collect();
    if !unsure.is_empty() {
        warnings.push(format!("Could not tell: {}", unsure.join(", ")));
    }
    let unopened = summary.unopened;
    if !unopened.is_empty() && verdict == Verdict::Pass {
        let (named, rest) = unopened.split_at(unopened.len().min(NAMED));
        let rest = if rest.is_empty() {
            String::new()
        } else {
            format!(" and {} more", rest.len())
        };
        warnings.push(format!("You have not opened {}{rest}", named.join(", ")));
    }
    let not_shown = reading.reading().work().not_shown();
    warnings.extend(
        not_shown
            .iter()
            .take(NAMED)
            .map(|part| format!("Not shown: {part}")),
    );
    if not_shown.len() > NAMED {
        warnings.push(format!(
            "Not shown: {} more, listed in the packet's details",
            not_shown.len() - NAMED
        ));
    }
    warnings
}
