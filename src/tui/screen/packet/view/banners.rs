//! The lines above the work that say what a person must know before they read it.

use ratatui::layout::Rect;

use super::context::Context;
use crate::reading::RecheckStatus;
use crate::tui::canvas::{Canvas, below, inset};
use crate::tui::command::Look;
use crate::tui::screen::packet::state::PacketScreen;
use crate::tui::text::{Text, Tone, count, done_to_it, head};

const MOST_ROWS: usize = 2;
const MOST_BYTES: usize = 600;
const BLIND: &str = "What the lenses found stays hidden, so that it cannot sway you. Comment on what you find, \
    then say whether the work looks right.";

struct Banner {
    text: Text,
    /// The tone of the bar at its left.
    tone: Tone,
}

impl Banner {
    /// All of it is in the tone.
    fn toned(words: &str, tone: Tone) -> Self {
        Self {
            text: Text::new(head(words, MOST_BYTES), tone),
            tone,
        }
    }

    /// Only its lead is in the tone.
    fn led(lead: &str, words: &str, tone: Tone) -> Self {
        let text = Text::new(lead, tone).and(head(words, MOST_BYTES), Tone::Plain);
        Self { text, tone }
    }
}

/// Draws the `most` that are most pressing. Returns the rows used.
pub fn draw(
    screen: &PacketScreen,
    context: &Context,
    canvas: &mut Canvas,
    area: Rect,
    most: u16,
) -> u16 {
    let mut banners = about_this_reading(screen, context);
    banners.extend(about_the_file(screen, context));
    banners.extend(about_the_task(screen, context));

    let mut used = 0;
    for banner in banners.iter().take(most.into()) {
        let height = banner
            .text
            .rows(usize::from(area.width) - 4)
            .len()
            .min(MOST_ROWS) as u16;
        let rows = Rect {
            height,
            ..below(area, used)
        };
        canvas.repeat(
            Rect {
                x: 1,
                width: 1,
                ..rows
            },
            "┃",
            canvas.theme.tone(banner.tone),
        );
        canvas.paragraph(inset(rows, 3, 1), &banner.text, 0);
        used += height;
    }
    used
}

fn about_this_reading(screen: &PacketScreen, context: &Context) -> Vec<Banner> {
    let mut banners = Vec::new();
    if let Some(warning) = context.warning {
        banners.push(Banner::toned(warning, Tone::Bad));
    }
    if let Some(progress) = context.progress {
        banners.push(Banner::led(
            "The lenses are still looking: ",
            progress,
            Tone::Accent,
        ));
    }
    if let Some(faults) = screen.reading.faults_after_fixes() {
        banners.push(Banner::led("After your fixes: ", &faults, Tone::Bad));
    }
    if let RecheckStatus::Failed(why) = screen.reading.recheck_status() {
        banners.push(Banner::led(
            "Your fixes could not be checked: ",
            &why,
            Tone::Warn,
        ));
    }
    if screen.packet().task.blind {
        banners.push(Banner::led("Blind first look. ", BLIND, Tone::Keyword));
    }
    banners
}

fn about_the_file(screen: &PacketScreen, context: &Context) -> Vec<Banner> {
    let document = screen.document();
    let mut banners = Vec::new();
    if let Some((first, others)) = document.not_shown.split_first() {
        let mut words = first.clone();
        if !others.is_empty() {
            words += &format!(
                ", and {} more ({})",
                others.len(),
                context.keymap.hint(Look::Details)
            );
        }
        words += &format!(". {} opens the document.", context.keymap.hint(Look::View));
        banners.push(Banner::led("Not shown: ", &words, Tone::Warn));
    }
    if !document.notices.is_empty() {
        banners.push(Banner::toned(&document.notices.join(" "), Tone::Warn));
    }
    banners
}

fn about_the_task(screen: &PacketScreen, context: &Context) -> Vec<Banner> {
    let packet = screen.packet();
    let is_closed = context.closed.is_some();
    let mut banners = Vec::new();
    if let Some(prompt) = &packet.prompt {
        banners.push(Banner::led("To make: ", prompt, Tone::Accent));
    }
    if let Some(sentence) = &packet.attest {
        let lead = if is_closed {
            "Statement: "
        } else {
            "To sign: "
        };
        banners.push(Banner::led(lead, &format!("“{sentence}”"), Tone::Type));
    }
    if let Some(note) = &packet.handed_note {
        banners.push(Banner::led("Handed to you by ", note, Tone::Accent));
    }
    if let Some(look) = &packet.first_look
        && !is_closed
    {
        let findings = count(look.findings.len(), "finding");
        let words = format!(
            "you would have {}, with {findings}.",
            done_to_it(look.verdict)
        );
        banners.push(Banner::led("At first look ", &words, Tone::Keyword));
    }
    let own_note = &screen.reading.draft().note;
    if is_closed && !own_note.is_empty() {
        banners.push(Banner::led("Note: ", own_note, Tone::Accent));
    }
    if let Some(review) = packet.reviews.last()
        && let (Some(by), Some(note)) = (&review.by, &review.note)
    {
        banners.push(Banner::led(
            "Note from ",
            &format!("{by}: {note}"),
            Tone::Accent,
        ));
    }
    banners
}
