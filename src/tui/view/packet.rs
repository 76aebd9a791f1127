//! The packet's screen: its path, what must be known before reading, the work, and the panel beside or below it.

use ratatui::layout::Rect;

use super::canvas::{Canvas, below, inset, row};
use super::{chrome, files, findings, work};
use crate::tui::app::App;
use crate::tui::command::Command;
use crate::tui::reading::Reading;
use crate::tui::text::{Text, Tone, count, done_to_it, head};
use crate::work::Layout;

/// Under this many columns the findings go below the work.
const SIDE_BY_SIDE: u16 = 100;

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let banners = banners(app);
    let Some(open) = &app.open else { return };
    let Some(reading) = app.readings.get_mut(open.task.id.as_str()) else {
        canvas.rule(row(area, 1));
        let state = app
            .failed
            .get(open.task.id.as_str())
            .map_or(Text::new("Fetching the packet…", Tone::Muted), |why| {
                Text::new(why, Tone::Warn)
            });
        canvas.paragraph(inset(below(area, 3), 3, 3), &state, 0);
        return;
    };
    path(reading, canvas, inset(row(area, 0), 1, 1));
    let mut area = below(area, 1);
    for (banner, tone) in banners.iter().take(usize::from(area.height / 6)) {
        let rows = banner.rows(usize::from(area.width) - 4).len().min(2) as u16;
        canvas.repeat(
            Rect {
                x: 1,
                width: 1,
                height: rows,
                ..area
            },
            "┃",
            canvas.theme.tone(*tone),
        );
        canvas.paragraph(
            Rect {
                height: rows,
                ..inset(area, 3, 1)
            },
            banner,
            0,
        );
        area = below(area, rows);
    }
    canvas.rule(row(area, 0));
    let has_findings = !reading.findings.entries.is_empty()
        || reading
            .findings
            .lenses
            .iter()
            .any(|lens| lens.signal.is_none());
    let has_context = reading.packet().reviews.len() > reading.packet().current.len()
        || files::are_listed(reading);
    let (pane, panel) = if area.width >= SIDE_BY_SIDE && (has_findings || has_context) {
        let width = if has_findings {
            (area.width * 3 / 10).clamp(36, 60)
        } else {
            (area.width / 4).clamp(30, 44)
        };
        let (pane, panel) = split(canvas, area, width);
        (pane, Some(panel))
    } else if has_findings {
        // While another file is being read, the current finding needs no more than its title.
        let anchor = reading
            .findings
            .current
            .and_then(|entry| reading.findings.entries[entry].anchor);
        let is_elsewhere =
            anchor.is_some_and(|at| reading.loaded.part_of(at) != Some(reading.cursor.part));
        let pane = Rect {
            height: area.height
                - if is_elsewhere {
                    2
                } else {
                    (area.height / 3 + 1).min(12)
                },
            ..area
        };
        canvas.rule(row(area, pane.height));
        (pane, Some(below(area, pane.height)))
    } else {
        (area, None)
    };
    let mut caption = row(pane, 0);
    match panel {
        Some(panel) => findings::draw(
            reading,
            app.quality.as_ref(),
            &app.keymap,
            canvas,
            panel,
            panel.x > 0,
        ),
        None if reading.findings.lenses.is_empty() => {}
        None => {
            let mut passed = Text::new("no findings from ", Tone::Muted);
            passed.append(&findings::signals(
                reading,
                usize::from(area.width / 2).saturating_sub(passed.width()),
            ));
            caption = canvas.caption_right(inset(caption, 0, 1), &passed);
        }
    }
    let place = place(reading);
    let caption = canvas.caption_right(inset(caption, 0, 1), &place);
    canvas.caption(caption, &file_name(reading));
    work::draw(reading, &app.keymap, canvas, below(pane, 1));
}

/// Cuts a panel off the right of an area whose first row is a rule, and which stands on another.
pub fn split(canvas: &mut Canvas, area: Rect, width: u16) -> (Rect, Rect) {
    let (x, faint) = (area.right() - width - 1, canvas.theme.tone(Tone::Faint));
    canvas.repeat(
        Rect {
            x,
            width: 1,
            ..area
        },
        "│",
        faint,
    );
    canvas.repeat(Rect::new(x, area.y, 1, 1), "┬", faint);
    canvas.repeat(Rect::new(x, area.bottom(), 1, 1), "┴", faint);
    (
        inset(area, 0, width + 1),
        inset(area, area.width - width, 0),
    )
}

fn path(reading: &Reading, canvas: &mut Canvas, area: Rect) {
    let (packet, width) = (reading.packet(), usize::from(area.width));
    let why = match (&reading.closed, &packet.task.why) {
        (Some(closed), _) => Text::new(format!("{closed} · read only"), Tone::Warn),
        (None, why) if why.is_empty() => Text::default(),
        (None, why) => Text::new("here because ", Tone::Muted).and(why, Tone::Plain),
    };
    let path = chrome::path(packet, width.saturating_sub(why.width() + 2));
    let used = canvas.line(area, &path);
    canvas.right(inset(area, used + 2, 0), &why);
}

/// What a person must know before they read, the most pressing first.
fn banners(app: &App) -> Vec<(Text, Tone)> {
    let Some((reading, open)) = app.reading().zip(app.open.as_ref()) else {
        return Vec::new();
    };
    let (packet, document) = (reading.packet(), reading.document());
    let key = |command| app.keymap.hint(command);
    let blind = "What the lenses found stays hidden, so that it cannot sway you. Comment on what you find, then say \
        whether the work looks right.";
    let not_shown = document.not_shown.first().map(|first| {
        let more = if document.not_shown.len() > 1 {
            format!(
                ", and {} more ({})",
                document.not_shown.len() - 1,
                key(Command::Details)
            )
        } else {
            String::new()
        };
        format!("{first}{more}. {} opens the document.", key(Command::View))
    });
    let first_look = packet
        .first_look
        .as_ref()
        .filter(|_| reading.closed.is_none());
    let first_look = first_look.map(|look| {
        format!(
            "you would have {}, with {}.",
            done_to_it(look.verdict),
            count(look.findings.len(), "finding")
        )
    });
    let note = Some(reading.draft.note.clone())
        .filter(|note| reading.closed.is_some() && !note.is_empty());
    let last_note = packet.reviews.last().and_then(|review| {
        Some(format!(
            "{}: {}",
            review.by.as_ref()?,
            review.note.as_ref()?
        ))
    });
    let banners = [
        ("", open.warning.clone(), Tone::Bad),
        (
            "The lenses are still looking: ",
            app.progress.clone().filter(|_| packet.task.id.is_empty()),
            Tone::Accent,
        ),
        (
            "After your fixes: ",
            reading.faults_after_fixes(),
            Tone::Bad,
        ),
        (
            "Blind first look. ",
            packet.task.blind.then(|| blind.into()),
            Tone::Keyword,
        ),
        ("Not shown: ", not_shown, Tone::Warn),
        (
            "",
            (!document.notices.is_empty()).then(|| document.notices.join(" ")),
            Tone::Warn,
        ),
        ("To make: ", packet.prompt.clone(), Tone::Accent),
        (
            if reading.closed.is_some() {
                "Statement: "
            } else {
                "To sign: "
            },
            packet
                .attest
                .as_ref()
                .map(|sentence| format!("“{sentence}”")),
            Tone::Type,
        ),
        (
            "Handed to you by ",
            packet.handed_note.clone(),
            Tone::Accent,
        ),
        ("At first look ", first_look, Tone::Keyword),
        ("Note: ", note, Tone::Accent),
        ("Note from ", last_note, Tone::Accent),
    ];
    let banner = |(lead, words, tone): (&str, Option<String>, Tone)| {
        Some((
            Text::new(lead, tone).and(
                head(&words?, 600),
                if lead.is_empty() { tone } else { Tone::Plain },
            ),
            tone,
        ))
    };
    banners.into_iter().filter_map(banner).collect()
}

fn file_name(reading: &Reading) -> Text {
    let (index, all) = (reading.listed_index(), reading.loaded.listed.len());
    let mut name = reading.loaded.listing(index).label();
    if all > 1 {
        name.push(format!("  {}/{all}", index + 1), Tone::Muted);
    }
    if reading
        .draft
        .replaced
        .contains_key(&reading.document().name)
    {
        name.push("  ✎ changed", Tone::Good);
    }
    name
}

/// The cursor's key, or how far through the part it is.
fn place(reading: &Reading) -> Text {
    let (document, part) = (reading.document(), &reading.part().segments);
    let key = reading.position().and_then(|at| document.key(at.segment));
    match key.filter(|key| key.len() <= 48 && document.layout != Layout::Diff) {
        _ if let Some(at) = reading
            .position()
            .filter(|_| document.layout == Layout::Grid) =>
        {
            Text::new(reading.place_name(at), Tone::Muted)
        }
        Some(key) => Text::new(key, Tone::Muted),
        None if part.len() > reading.viewport.height.max(20) => Text::new(
            format!(
                "{}%",
                100 * (reading.cursor.segment + 1 - part.start) / part.len()
            ),
            Tone::Muted,
        ),
        None => Text::default(),
    }
}
