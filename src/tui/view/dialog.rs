//! The top overlay, in a box over a dimmed screen.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType, Widget};

use super::canvas::{Canvas, Layer, below, inset, row};
use super::chrome::hint;
use crate::packet::Severity;
use crate::tui::app::App;
use crate::tui::canvas::Hit;
use crate::tui::field::Field;
use crate::tui::glyph;
use crate::tui::overlay::{Overlay, Page, Picker, Prompt, Purpose, Sheet};
use crate::tui::reading::Reading;
use crate::tui::text::{Text, Tone, head, shape};

/// The border, and the space inside it, on each side.
const EDGE: u16 = 3;

pub fn draw(app: &mut App, canvas: &mut Canvas, screen: Rect) {
    let reading = app
        .open
        .as_ref()
        .and_then(|open| app.readings.get(open.task.id.as_str()));
    match (app.overlays.last_mut(), reading) {
        (Some(Overlay::Prompt(prompt)), _) if prompt.is_inline() => {
            inline(prompt, canvas, row(screen, screen.height - 1))
        }
        (Some(Overlay::Prompt(prompt)), Some(reading)) => {
            self::prompt(prompt, reading, canvas, screen)
        }
        (Some(Overlay::Sheet(sheet)), Some(reading)) => self::sheet(sheet, reading, canvas, screen),
        (Some(Overlay::Picker(picker)), _) => self::picker(picker, canvas, screen),
        (Some(Overlay::Page(page)), _) => self::page(page, canvas, screen),
        _ => {}
    }
}

/// The width inside a box that would like to be `wanted` wide.
fn inner_width(screen: Rect, wanted: u16) -> usize {
    usize::from(wanted.min(screen.width - 2) - 2 * EDGE)
}

fn rows(texts: &[Text], width: usize) -> usize {
    texts.iter().map(|text| text.rows(width).len()).sum()
}

struct Dialog<'a> {
    title: &'a str,
    tone: Tone,
    keys: &'a [(&'a str, &'a str)],
    /// Inside the border.
    size: (usize, usize),
    /// It sits at the foot of the screen, and leaves the work above it readable.
    docked: bool,
}

impl Dialog<'_> {
    /// Returns the area inside.
    fn draw(&self, canvas: &mut Canvas, screen: Rect) -> Rect {
        let (width, height) = (
            self.size.0 as u16 + 2 * EDGE,
            (self.size.1 + 4).min(screen.height.into()) as u16,
        );
        let y = if self.docked {
            screen.height - height
        } else {
            (screen.height - height) * 2 / 5
        };
        let area = Rect::new((screen.width - width) / 2, y, width, height);
        if self.docked {
            canvas.clear(row(screen, screen.height - 1));
        } else {
            canvas.fill(screen, Style::reset().patch(canvas.theme.backdrop()));
        }
        canvas.frame.scrolls = None;
        canvas.clear(Rect {
            x: area.x - 1,
            width: area.width + 2,
            ..area
        });
        let border = if self.tone == Tone::Accent {
            BorderType::Rounded
        } else {
            BorderType::Thick
        };
        Block::bordered()
            .border_type(border)
            .border_style(canvas.theme.tone(self.tone))
            .render(area, canvas.buffer);
        canvas.plain(
            inset(row(area, 0), 2, 2),
            &format!(" {} ", self.title),
            canvas.theme.badge(self.tone),
        );
        let mut keys = Text::default();
        self.keys
            .iter()
            .for_each(|(key, label)| keys.append(&hint(key, label)));
        keys.text.truncate(keys.text.trim_end().len());
        canvas.caption(inset(row(area, height - 1), 2, 2), &keys);
        Rect {
            y: y + 2,
            height: height.saturating_sub(4),
            ..inset(area, EDGE, EDGE)
        }
    }
}

/// Draws the rows of `field` around its cursor.
fn field(field: &mut Field, canvas: &mut Canvas, area: Rect, layers: &[Layer], has_focus: bool) {
    // The last cell is kept for the cursor.
    field.width = usize::from(area.width).saturating_sub(2).max(1);
    let starts = field_rows(field, area.width.into());
    let current = glyph::row_of(&starts, field.cursor);
    let top = current
        .saturating_sub(usize::from(area.height) / 2)
        .min(starts.len().saturating_sub(area.height.into()));
    for (index, y) in (top..starts.len()).zip(0..area.height) {
        canvas.write(
            row(area, y),
            &field.text,
            glyph::row(&field.text, &starts, index),
            layers,
        );
    }
    if has_focus && !area.is_empty() {
        let x: usize = glyph::glyphs(&field.text, starts[current]..field.cursor)
            .map(|glyph| glyph.width)
            .sum();
        canvas.frame.cursor = Some(
            (
                area.x + (x as u16).min(area.width - 1),
                area.y + (current - top) as u16,
            )
                .into(),
        );
    }
}

fn field_rows(field: &Field, width: usize) -> Vec<usize> {
    let mut starts = glyph::wrap(&field.text, width.saturating_sub(2).max(1));
    starts.extend(field.text.ends_with('\n').then_some(field.text.len()));
    starts
}

/// A field on a tinted ground, behind a bar.
fn well(text: &mut Field, canvas: &mut Canvas, area: Rect, layers: &[Layer], has_focus: bool) {
    canvas.fill(area, canvas.theme.cursor_row());
    canvas.repeat(
        Rect { width: 1, ..area },
        "▏",
        canvas
            .theme
            .tone(if has_focus { Tone::Accent } else { Tone::Faint }),
    );
    field(text, canvas, inset(area, 1, 0), layers, has_focus);
}

fn inline(prompt: &mut Prompt, canvas: &mut Canvas, area: Rect) {
    canvas.clear(area);
    let mut keys = hint("Enter", "keep");
    keys.append(&hint("Esc", "clear"));
    let area = canvas.right(area, &keys);
    canvas.plain(area, " /", canvas.theme.tone(Tone::Key));
    field(&mut prompt.field, canvas, inset(area, 2, 0), &[], true);
}

fn prompt(prompt: &mut Prompt, reading: &Reading, canvas: &mut Canvas, screen: Rect) {
    let about = |label: &str, words: &str| {
        Text::new(format!("{label} "), Tone::Muted)
            .hanging()
            .and(head(words, 300), Tone::Plain)
    };
    let (mut intro, mut outro, mut layers) = (Vec::new(), Vec::new(), Vec::new());
    let saves = [
        ("Enter", "save"),
        ("Alt-Enter", "new line"),
        ("Esc", "keep for later"),
    ];
    let (title, keys): (String, &[_]) =
        match &prompt.purpose {
            Purpose::Comment {
                spot,
                severity,
                lens,
            } => {
                intro.extend(spot.map(|spot| {
                    about("on", &format!("“{}”", reading.reading().work().words(spot)))
                }));
                let mut choices = Text::default();
                for level in Severity::ALL {
                    let words = format!("{} {}", shape(level), level.name());
                    choices.push(
                        if level == *severity {
                            format!("[{words}] ")
                        } else {
                            format!(" {words}  ")
                        },
                        if level == *severity {
                            level.into()
                        } else {
                            Tone::Muted
                        },
                    );
                }
                outro.push(choices.and("   lens ", Tone::Muted).and(lens, Tone::Plain));
                (
                    "Your finding".into(),
                    &[
                        ("Enter", "add"),
                        ("Tab", "severity"),
                        ("Shift-Tab", "lens"),
                        ("Esc", "keep for later"),
                    ],
                )
            }
            Purpose::Edit(at) => {
                let entry = reading.current_at(*at);
                intro.extend(
                    reading
                        .reading()
                        .work()
                        .source_text(*at)
                        .map(|source| about("source ", source)),
                );
                intro.extend(
                    entry.map(|entry| about("finding", &reading.reading().finding(entry).says)),
                );
                let quote = entry
                    .and_then(|entry| reading.reading().quoted(entry, *at))
                    .filter(|_| prompt.field.text == reading.reading().text(*at));
                layers.extend(quote.map(|quote| (quote, canvas.theme.tone(Tone::Quote))));
                (
                    if reading.reading().can_edit(at.document) {
                        "Edit"
                    } else {
                        "Suggest a change"
                    }
                    .into(),
                    &saves,
                )
            }
            Purpose::Write => (format!("Write {}", reading.document().name), &saves),
            Purpose::HandOff(role) => {
                intro.push(Text::new(
                    "A note for whoever takes it. Your rulings and fixes stay here.",
                    Tone::Muted,
                ));
                (
                    format!("Hand off to {role}"),
                    &[("Enter", "hand off"), ("Esc", "cancel")],
                )
            }
            Purpose::Passphrase => {
                intro.push(Text::new(
                    "Your signing key is encrypted. Its passphrase is asked once, and stays here.",
                    Tone::Muted,
                ));
                ("Passphrase".into(), &[("Enter", "sign"), ("Esc", "back")])
            }
            Purpose::Replace | Purpose::Filter | Purpose::Search => {
                intro.push(Text::new(
                    "The path of the file that takes its place:",
                    Tone::Muted,
                ));
                (
                    format!("Replace {}", reading.document().name),
                    &[("Enter", "replace"), ("Esc", "cancel")],
                )
            }
        };
    outro.extend(
        prompt
            .complaint
            .iter()
            .map(|why| Text::new(format!("! {why}"), Tone::Bad)),
    );
    let width = inner_width(screen, 110);
    let typed = field_rows(&prompt.field, width - 1).len().clamp(
        1 + usize::from(prompt.takes_lines()),
        usize::from(screen.height / 3),
    );
    let (above, under) = (
        rows(&intro, width).min(usize::from(screen.height / 4)),
        rows(&outro, width),
    );
    let is_secret = matches!(prompt.purpose, Purpose::Passphrase);
    let dialog = Dialog {
        title: &title,
        tone: Tone::Accent,
        keys,
        size: (width, above + typed + under),
        docked: !is_secret,
    };
    let area = dialog.draw(canvas, screen);
    canvas.paragraphs(
        Rect {
            height: above as u16,
            ..area
        }
        .intersection(area),
        &intro,
    );
    let text = Rect {
        height: typed as u16,
        ..below(area, above as u16)
    }
    .intersection(area);
    let mut dots = is_secret.then(|| Field::new("•".repeat(prompt.field.text.chars().count())));
    well(
        dots.as_mut().unwrap_or(&mut prompt.field),
        canvas,
        text,
        &layers,
        true,
    );
    canvas.paragraphs(below(area, (above + typed) as u16), &outro);
}

fn sheet(sheet: &mut Sheet, reading: &Reading, canvas: &mut Canvas, screen: Rect) {
    let width = inner_width(screen, 84);
    let checklist = Sheet::checklist(reading, sheet.verdict)
        .iter()
        .enumerate()
        .map(|(index, item)| {
            let tick = if reading.reading().draft().ticked.contains(&index) {
                Text::new("[✓] ", Tone::Good)
            } else {
                Text::new("[ ] ", Tone::Muted)
            };
            tick.hanging().and(item, Tone::Plain)
        });
    let checklist: Vec<_> = checklist.collect();
    let state = match (sheet.busy, &sheet.complaint) {
        (Some(busy), _) => Text::new(busy, Tone::Strong),
        (None, Some(why)) => Text::new(format!("! {why}"), Tone::Bad),
        (None, None) => Text::new("Nothing is sent until you press Enter.", Tone::Muted),
    };
    let typed = field_rows(&sheet.note, width - 7).len().clamp(1, 4) as u16;
    let foot = typed + 2 + state.rows(width).len() as u16;
    let listed = rows(&checklist, width - 2) + usize::from(!checklist.is_empty());
    let action = sheet
        .action
        .rsplit(": ")
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let keys = [
        ("Enter", action.as_str()),
        ("Space", "tick"),
        ("Esc", "not yet"),
    ];
    let keys: Vec<_> = keys
        .into_iter()
        .filter(|(key, _)| *key != "Space" || !checklist.is_empty())
        .collect();
    let size = (
        width,
        rows(&sheet.summary, width) + listed + usize::from(foot),
    );
    let area = Dialog {
        title: sheet.action,
        tone: sheet.verdict.into(),
        keys: &keys,
        size,
        docked: false,
    }
    .draw(canvas, screen);
    let upper = Rect {
        height: area.height.saturating_sub(foot),
        ..area
    };
    // Where both do not fit, the checklist scrolls, in no fewer than three rows.
    let used = canvas.paragraphs(
        Rect {
            height: upper.height.saturating_sub(listed.min(4) as u16),
            ..upper
        },
        &sheet.summary,
    );
    let mut list = below(upper, used + 1);
    let last = sheet.focus.min(checklist.len().saturating_sub(1));
    let fits = |top: &usize| rows(&checklist[*top..=last], width - 2) <= list.height.into();
    let top = (0..last).find(fits).unwrap_or(last);
    for (index, item) in checklist.iter().enumerate().skip(top) {
        let height = (item.rows(width - 2).len() as u16).min(list.height);
        if index == sheet.focus {
            canvas.cursor_bar(Rect { height, ..list }, true);
        }
        canvas.paragraph(inset(list, 2, 0), item, 0);
        canvas.hit(Rect { height, ..list }, Hit::Item(index));
        list = below(list, height);
    }
    let note = below(area, upper.height + 1);
    canvas.plain(row(note, 0), "Note", canvas.theme.tone(Tone::Muted));
    let has_focus = sheet.focus >= checklist.len() && sheet.busy.is_none();
    well(
        &mut sheet.note,
        canvas,
        Rect {
            height: typed.min(note.height),
            ..inset(note, 6, 0)
        },
        &[],
        has_focus,
    );
    canvas.paragraph(below(note, typed + 1), &state, 0);
}

fn picker(picker: &mut Picker, canvas: &mut Canvas, screen: Rect) {
    let (width, is_menu) = (
        inner_width(screen, if picker.filter.is_some() { 100 } else { 80 }),
        picker.filter.is_none(),
    );
    let above = rows(&picker.intro, width)
        + usize::from(!picker.intro.is_empty())
        + if is_menu { 0 } else { 2 };
    let size = (
        width,
        above + (picker.items.len() + usize::from(is_menu)).min(18),
    );
    let keys = [
        (if is_menu { "1-9" } else { "↑↓" }, "choose"),
        ("Enter", "go"),
        ("Esc", "back"),
    ];
    let area = Dialog {
        title: picker.title,
        tone: Tone::Accent,
        keys: &keys,
        size,
        docked: false,
    }
    .draw(canvas, screen);
    let above = (above as u16).min(area.height.saturating_sub(2));
    canvas.paragraphs(
        Rect {
            height: above,
            ..area
        },
        &picker.intro,
    );
    if let Some(filter) = &mut picker.filter {
        well(
            filter,
            canvas,
            row(area, above.saturating_sub(2)),
            &[],
            true,
        );
    }
    let list = below(area, above);
    let top = (picker.cursor + 1).saturating_sub(list.height.into());
    for ((place, &index), y) in picker
        .matching
        .iter()
        .enumerate()
        .skip(top)
        .zip(0..list.height)
    {
        let (item, line) = (&picker.items[index], row(list, y));
        if place == picker.cursor {
            canvas.cursor_bar(line, true);
        }
        let number = if is_menu {
            format!("{} ", place + 1)
        } else {
            String::new()
        };
        let rest = canvas.right(inset(line, 2, 1), &item.detail);
        let used = canvas.plain(rest, &number, canvas.theme.tone(Tone::Key));
        canvas.line(inset(rest, used, 0), &item.label);
        canvas.hit(line, Hit::Item(place));
    }
    let last = inset(
        row(list, (picker.matching.len() - top).min(99) as u16),
        2,
        0,
    );
    if is_menu {
        canvas.line(
            last,
            &Text::new("0 ", Tone::Key).and("None of these", Tone::Muted),
        );
    } else if picker.matching.is_empty() {
        canvas.line(last, &Text::new("Nothing matches", Tone::Muted));
    }
}

fn page(page: &mut Page, canvas: &mut Canvas, screen: Rect) {
    let (width, most) = (
        inner_width(screen, page.wanted_width + 2 * EDGE),
        usize::from(screen.height),
    );
    let height = rows(&page.lines[..page.lines.len().min(most)], width);
    let keys = [("↑↓", "scroll"), ("Esc", "close")];
    let keys = &keys[usize::from(height + 4 <= most)..];
    let area = Dialog {
        title: page.title,
        tone: Tone::Accent,
        keys,
        size: (width, height),
        docked: false,
    }
    .draw(canvas, screen);
    page.size = (width, area.height.into());
    canvas.frame.scrolls = Some(area);
    let mut lines = page.lines.iter().skip(page.top.0);
    let used = lines
        .next()
        .map_or(0, |first| canvas.paragraph(area, first, page.top.1));
    canvas.paragraphs(below(area, used), lines.take(most));
}
