//! Drawing a prompt.

use ratatui::layout::Rect;

use super::state::{Prompt, Purpose};
use crate::packet::Severity;
use crate::tui::canvas::{Canvas, Layer, below, inset, row};
use crate::tui::chrome::hints::key_hint;
use crate::tui::field::Field;
use crate::tui::overlay::dialog::{
    Dialog, Placement, draw_boxed_field, draw_field, field_rows, inner_width, row_count,
};
use crate::tui::screen::packet::PacketScreen;
use crate::tui::text::{Text, Tone, head, shape};
use crate::work::Position;

type Keys = &'static [(&'static str, &'static str)];

const SAVING_KEYS: Keys = &[
    ("Enter", "save"),
    ("Alt-Enter", "new line"),
    ("Esc", "keep for later"),
];
const COMMENT_KEYS: Keys = &[
    ("Enter", "add"),
    ("Tab", "severity"),
    ("Shift-Tab", "lens"),
    ("Esc", "keep for later"),
];

/// What stands around the field.
#[derive(Default)]
struct Wording {
    title: String,
    keys: Keys,
    above: Vec<Text>,
    under: Vec<Text>,
    /// The bytes of the field that the current finding quotes.
    quote: Option<std::ops::Range<usize>>,
}

impl Wording {
    fn new(title: impl Into<String>, keys: Keys) -> Self {
        Self {
            title: title.into(),
            keys,
            ..Self::default()
        }
    }

    fn explained(mut self, explanation: &str) -> Self {
        self.above.push(Text::new(explanation, Tone::Muted));
        self
    }
}

impl Prompt {
    pub fn draw(&mut self, packet: Option<&PacketScreen>, canvas: &mut Canvas, screen: Rect) {
        match packet.and_then(|packet| self.wording(packet)) {
            Some(wording) => self.draw_in_box(wording, canvas, screen),
            None => self.draw_inline(canvas, row(screen, screen.height - 1)),
        }
    }

    /// None for a prompt that is typed in the bottom row, with the screen left as it is.
    fn wording(&self, packet: &PacketScreen) -> Option<Wording> {
        let file = &packet.document().name;
        Some(match &self.purpose {
            Purpose::Filter | Purpose::Search => return None,
            Purpose::Comment {
                spot,
                severity,
                lens,
            } => {
                let mut wording = Wording::new("Your finding", COMMENT_KEYS);
                if let Some(spot) = spot {
                    let words = packet.reading().work().words(*spot);
                    wording.above.push(about("on", &format!("“{words}”")));
                }
                let choices = severities(*severity).and("   lens ", Tone::Muted);
                wording.under.push(choices.and(lens, Tone::Plain));
                wording
            }
            Purpose::Edit(at) => self.edit_wording(packet, *at),
            Purpose::Write => Wording::new(format!("Write {file}"), SAVING_KEYS),
            Purpose::Replace => Wording::new(
                format!("Replace {file}"),
                &[("Enter", "replace"), ("Esc", "cancel")],
            )
            .explained("The path of the file that takes its place:"),
            Purpose::HandOff(role) => Wording::new(
                format!("Hand off to {role}"),
                &[("Enter", "hand off"), ("Esc", "cancel")],
            )
            .explained("A note for whoever takes it. Your rulings and fixes stay here."),
            Purpose::Passphrase(_) => {
                Wording::new("Passphrase", &[("Enter", "sign"), ("Esc", "back")]).explained(
                    "Your signing key is encrypted. Its passphrase is asked once, and stays here.",
                )
            }
        })
    }

    fn edit_wording(&self, packet: &PacketScreen, at: Position) -> Wording {
        let reading = packet.reading();
        let title = if reading.can_edit(at.document) {
            "Edit"
        } else {
            "Suggest a change"
        };
        let mut wording = Wording::new(title, SAVING_KEYS);
        if let Some(source) = reading.work().source_text(at) {
            wording.above.push(about("source ", source));
        }
        if let Some(index) = packet.current_at(at) {
            wording
                .above
                .push(about("finding", &reading.finding(index).says));
            // Once the text is changed, the quote's bytes are other words.
            if self.field.text == reading.text(at) {
                wording.quote = reading.quoted(index, at);
            }
        }
        wording
    }

    fn draw_inline(&mut self, canvas: &mut Canvas, area: Rect) {
        canvas.clear(area);
        let mut keys = key_hint("Enter", "keep");
        keys.append(&key_hint("Esc", "clear"));
        let area = canvas.right(area, &keys);
        canvas.plain(area, " /", canvas.theme.tone(Tone::Key));
        canvas.frame.cursor = draw_field(&mut self.field, canvas, inset(area, 2, 0), &[]);
    }

    fn draw_in_box(&mut self, mut wording: Wording, canvas: &mut Canvas, screen: Rect) {
        if let Some(why) = &self.complaint {
            wording.under.push(Text::new(format!("! {why}"), Tone::Bad));
        }
        let width = inner_width(screen, 110);
        let screen_rows = usize::from(screen.height);
        let least_typed = if self.takes_lines() { 2 } else { 1 };
        let typed = field_rows(&self.field, width - 1)
            .len()
            .clamp(least_typed, screen_rows / 3);
        let above = row_count(&wording.above, width).min(screen_rows / 4);
        let is_secret = self.is_for_signing();
        let dialog = Dialog {
            title: &wording.title,
            tone: Tone::Accent,
            keys: wording.keys,
            inner_width: width,
            inner_height: above + typed + row_count(&wording.under, width),
            placement: if is_secret {
                Placement::Centred
            } else {
                Placement::Docked
            },
        };
        let area = dialog.draw(canvas, screen);
        canvas.paragraphs(first_rows(area, above), &wording.above);
        let field_area = first_rows(below(area, above as u16), typed);
        if is_secret {
            let mut dots = Field::new("•".repeat(self.field.text.chars().count()));
            draw_boxed_field(&mut dots, canvas, field_area, &[], true);
        } else {
            let quoted = canvas.theme.tone(Tone::Quote);
            let layers: Vec<Layer> = wording
                .quote
                .into_iter()
                .map(|quote| (quote, quoted))
                .collect();
            draw_boxed_field(&mut self.field, canvas, field_area, &layers, true);
        }
        canvas.paragraphs(below(area, (above + typed) as u16), &wording.under);
    }
}

fn first_rows(area: Rect, rows: usize) -> Rect {
    Rect {
        height: area.height.min(rows as u16),
        ..area
    }
}

fn about(label: &str, words: &str) -> Text {
    let label = Text::new(format!("{label} "), Tone::Muted);
    label.hanging().and(head(words, 300), Tone::Plain)
}

fn severities(chosen: Severity) -> Text {
    let mut choices = Text::default();
    for severity in Severity::ALL {
        let words = format!("{} {}", shape(severity), severity.name());
        if severity == chosen {
            choices.push(format!("[{words}] "), severity);
        } else {
            choices.push(format!(" {words}  "), Tone::Muted);
        }
    }
    choices
}
