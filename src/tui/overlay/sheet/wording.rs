//! What a sheet says: what the verdict means, what goes with it, and what should give pause.

use crate::packet::{Packet, TaskKind, Verdict, When};
use crate::reading::{Coverage, Fix, Reading, RecheckStatus, Subject, Summary};
use crate::tui::describe::{some_of, unchecked};
use crate::tui::text::{Text, Tone, count, head, tail};
use crate::tui::words;
use crate::work::Position;

/// Of what was not shown, opened or checked, and of the fixes, this many are named.
const NAMED: usize = 3;
/// Of a fix, this many cells before it are shown, and this many bytes of its old and its new words.
const CONTEXT: usize = 16;
const CHANGED: usize = 40;

pub struct Wording {
    /// What these words are about.
    pub(super) subject: Subject,
    /// What the verdict is called here, such as "Sign".
    pub(super) title: String,
    /// What the hint beside Enter calls it.
    pub(super) verb: String,
    /// The work's title, and what the verdict means. It cannot be confirmed before these are seen.
    pub(super) essentials: Vec<Text>,
    sent: Text,
    fixes: Vec<Text>,
    /// What the lenses do not vouch for. That is true of much work, so it is no warning.
    remarks: Vec<String>,
    warnings: Vec<String>,
}

impl Wording {
    /// `warning` is what the app knows beyond the packet, such as that another person holds it.
    pub fn new(reading: &Reading, verdict: Verdict, name: &str, warning: Option<&str>) -> Self {
        let packet = reading.packet();
        let summary = reading.summary();
        let action = action(packet, verdict);
        let verb = action.to_lowercase();
        let mut warnings: Vec<_> = warning.into_iter().map(String::from).collect();
        warnings.extend(about_fixes(&summary));
        warnings.extend(about_findings(&summary, packet, verdict));
        warnings.extend(about_unseen(&summary, verdict));
        Self {
            subject: Subject::of(packet),
            title: if packet.task.blind {
                format!("First look: {verb}")
            } else {
                action.into()
            },
            verb,
            essentials: vec![
                Text::new(&packet.task.title, Tone::Strong),
                meaning(reading, verdict, name),
            ],
            sent: sent(&summary, packet),
            fixes: first_fixes(reading),
            remarks: about_coverage(&reading.loaded().coverage, verdict),
            warnings,
        }
    }

    pub(super) fn warns_of_more_than(&self, seen: &Self) -> bool {
        let mut warnings = self.warnings.iter();
        warnings.any(|warning| !seen.warnings.contains(warning))
    }

    pub(super) fn sends_other_than(&self, seen: &Self) -> bool {
        self.sent.text != seen.sent.text
    }

    pub(super) fn paragraphs(&self) -> Vec<Text> {
        let mut paragraphs = self.essentials.clone();
        paragraphs.push(Text::default());
        paragraphs.push(self.sent.clone());
        paragraphs.extend_from_slice(&self.fixes);
        for remark in &self.remarks {
            paragraphs.push(Text::new(remark, Tone::Muted));
        }
        for warning in &self.warnings {
            paragraphs.push(
                Text::new("! ", Tone::Warn)
                    .hanging()
                    .and(warning, Tone::Warn),
            );
        }
        paragraphs
    }
}

fn action(packet: &Packet, verdict: Verdict) -> &'static str {
    match (verdict, packet.task.kind) {
        (Verdict::Pass, _) if packet.task.blind => "Pass",
        (Verdict::Pass, TaskKind::Attest) => "Sign",
        (Verdict::Pass, TaskKind::Make) => "Hand in",
        (Verdict::Pass, _) => "Pass",
        (Verdict::Flagged, _) => "Send back",
        (Verdict::Rejected, _) => "Reject",
    }
}

fn meaning(reading: &Reading, verdict: Verdict, name: &str) -> Text {
    let packet = reading.packet();
    let plain = |says: &str| Text::new(says, Tone::Plain);
    if packet.task.blind {
        return plain("This is kept, and decides nothing. Then you see what the lenses found.");
    }
    match (verdict, &packet.attest) {
        (Verdict::Pass, Some(sentence)) => {
            let signer = plain(&format!("You sign as {name}, {}: ", packet.task.role));
            signer.and(format!("“{sentence}”"), Tone::Strong)
        }
        (Verdict::Pass, None) => {
            let fixes = if reading.draft().changes_work() {
                ", with your fixes"
            } else {
                ""
            };
            let mut says = format!("You pass exactly this version{fixes}.");
            if let Some(next) = packet
                .history
                .iter()
                .find(|visit| visit.when == When::Ahead)
            {
                says += &format!(" The job goes on to {}.", next.step);
            }
            plain(&says)
        }
        (Verdict::Flagged, _) => {
            plain("It goes back to whoever made it, with the findings and your note.")
        }
        (Verdict::Rejected, _) => plain("The job stops here, and nothing is delivered."),
    }
}

fn sent(summary: &Summary, packet: &Packet) -> Text {
    let has_offers = packet.task.kind == TaskKind::Affirmative;
    let tally = &summary.tally;
    let mut parts = Vec::new();
    if tally.confirmed > 0 {
        let fate = if has_offers { "to merge" } else { "confirmed" };
        parts.push(format!("{} {fate}", tally.confirmed));
    }
    if tally.dismissed > 0 {
        parts.push(format!("{} dismissed", tally.dismissed));
    }
    if summary.own_findings > 0 {
        parts.push(format!(
            "{} of yours",
            count(summary.own_findings, "finding")
        ));
    }
    if summary.fixed_segments > 0 {
        parts.push(format!(
            "{} fixed",
            count(summary.fixed_segments, "segment")
        ));
    }
    if summary.replaced_files > 0 {
        parts.push(format!("{} changed", count(summary.replaced_files, "file")));
    }
    let mut list = Text::default();
    for part in &parts {
        list.item(part, Tone::Plain);
    }
    if parts.is_empty() {
        list.push("no rulings, findings or fixes", Tone::Muted);
    }
    let mut line = Text::new("Sent with it: ", Tone::Muted).hanging();
    line.append(&list);
    line
}

/// Only a pass relies on what was checked.
fn about_coverage(coverage: &Coverage, verdict: Verdict) -> Vec<String> {
    if verdict != Verdict::Pass {
        return Vec::new();
    }
    let mut remarks = Vec::from_iter(unchecked(coverage, NAMED));
    if !coverage.claimed.is_empty() {
        let files = some_of(&coverage.claimed, NAMED);
        remarks.push(format!("Only its submitter's lenses have checked {files}"));
    }
    remarks
}

/// A sentence typed with no field open can end up in the work, so the sheet shows what was changed.
fn first_fixes(reading: &Reading) -> Vec<Text> {
    let by_document = reading.draft().fixes.iter();
    let all = by_document.flat_map(|(&document, fixes)| {
        fixes
            .iter()
            .map(move |(&segment, fix)| (Position { document, segment }, fix))
    });
    let line = |(at, fix): (Position, &Fix)| {
        let place = format!("  ✎ {} ", reading.place_name(at));
        let mut line = Text::new(place, Tone::Muted).hanging();
        if let Some((bytes, new)) = fix.splices.first() {
            line.push(tail(&fix.was[..bytes.start], CONTEXT), Tone::Plain);
            let old = head(&fix.was[bytes.clone()], CHANGED);
            line.append(&words::merged(&old, &head(new, CHANGED)));
        }
        if fix.splices.len() > 1 {
            line.push(format!(" and {} more", fix.splices.len() - 1), Tone::Muted);
        }
        line
    };
    all.take(NAMED).map(line).collect()
}

fn about_fixes(summary: &Summary) -> Option<String> {
    if let RecheckStatus::Failed(why) = &summary.recheck {
        return Some(format!("Your fixes could not be checked: {why}"));
    }
    let faults = summary.faults_after_fixes.as_ref()?;
    Some(format!("After your fixes: {faults}"))
}

fn about_findings(summary: &Summary, packet: &Packet, verdict: Verdict) -> Vec<String> {
    let of_which = |high| match high {
        0 => String::new(),
        high => format!(", {high} high"),
    };
    let mut warnings = Vec::from_iter(summary.missing.as_ref().map(ToString::to_string));
    if !summary.objections.is_empty() {
        let reviews = some_of(&summary.objections, NAMED);
        warnings.push(format!(
            "A review that came with it did not pass it: {reviews}"
        ));
    }
    if summary.standing > 0 {
        let findings = count(summary.standing, "finding");
        let high = of_which(summary.standing_high);
        warnings.push(format!(
            "An earlier step passed this text with {findings}{high}"
        ));
    }
    if summary.tally.unruled > 0 {
        let has_offers = packet.task.kind == TaskKind::Affirmative;
        let unruled = count(
            summary.tally.unruled,
            if has_offers { "offer" } else { "finding" },
        );
        warnings.push(format!(
            "{unruled} still unruled{}",
            of_which(summary.unruled_high)
        ));
    }
    if summary.confirmed_unfixed > 0 && verdict == Verdict::Pass {
        let unfixed = count(summary.confirmed_unfixed, "confirmed finding");
        warnings.push(format!("{unfixed} not fixed in the work that you pass"));
    }
    if summary.has_half_written_text {
        warnings.push("A half-written finding or edit will not be sent".into());
    }
    if !summary.unsure_lenses.is_empty() {
        warnings.push(format!(
            "Could not tell: {}",
            summary.unsure_lenses.join(", ")
        ));
    }
    warnings
}

fn about_unseen(summary: &Summary, verdict: Verdict) -> Vec<String> {
    let mut warnings = Vec::new();
    if !summary.unopened.is_empty() && verdict == Verdict::Pass {
        let unopened = some_of(&summary.unopened, NAMED);
        warnings.push(format!("You have not opened {unopened}"));
    }
    let (named, rest) = summary
        .not_shown
        .split_at(summary.not_shown.len().min(NAMED));
    warnings.extend(named.iter().map(|part| format!("Not shown: {part}")));
    if !rest.is_empty() {
        let more = rest.len();
        warnings.push(format!(
            "Not shown: {more} more, listed in the packet's details"
        ));
    }
    warnings
}
