//! The queue, beside a preview of the selected packet.

use ratatui::layout::Rect;

use super::canvas::{Canvas, below, inset, row};
use super::chrome::due;
use crate::packet::{Task, TaskKind};
use crate::tui::app::App;
use crate::tui::canvas::Hit;
use crate::tui::describe::path;
use crate::tui::queue::holder;
use crate::tui::reading::Reading;
use crate::tui::text::{Text, Tone, count, head, shape, signal};

/// Counting who holds what reads every task, so it is only done for a queue that could be all held.
const SMALL_QUEUE: usize = 500;

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    canvas.rule(row(area, 0));
    if app.queue.shown_count() == 0 {
        canvas.caption(row(area, 0), &summary(app));
        return empty(app, canvas, below(area, 1));
    }
    let (list, preview) = if area.width >= 120 {
        canvas.split(area, area.width * 9 / 20)
    } else {
        let wanted = 2 * app.queue.shown_count().min(100) as u16 + 1;
        let height = if area.height >= 18 {
            wanted.min(area.height - 6) | 1
        } else {
            area.height
        };
        canvas.rule(row(area, height));
        (Rect { height, ..area }, below(area, height))
    };
    let rest = canvas.caption(row(list, 0), &summary(app));
    canvas.caption_right(
        inset(rest, 0, 1),
        &Text::new(app.queue.sort.name(), Tone::Muted),
    );
    tasks(app, canvas, below(list, 1));
    let Some(task) = app.queue.at(app.queue.cursor) else {
        return;
    };
    canvas.caption(row(preview, 0), &Text::new("Preview", Tone::Strong));
    let inner = inset(below(preview, 1), 2, 2);
    let lines = match (
        app.readings.get(task.id.as_str()),
        app.failed.get(task.id.as_str()),
    ) {
        (Some(reading), _) => packet_preview(reading, inner),
        (None, Some(why)) => vec![Text::new(why, Tone::Warn)],
        (None, None) => Vec::new(),
    };
    canvas.paragraphs(inner, &lines);
}

fn summary(app: &App) -> Text {
    let queue = &app.queue;
    let mut facts = Text::default();
    if !queue.filter.is_empty() {
        facts.item(
            format!(
                "{} of {} match “{}”",
                queue.shown_count(),
                queue.total(),
                queue.filter
            ),
            Tone::Accent,
        );
    } else if queue.total() > 0 {
        let small = queue.onward().take(if queue.total() <= SMALL_QUEUE {
            SMALL_QUEUE
        } else {
            0
        });
        match small
            .filter(|task| holder(task, app.name(), app.now.wall).is_some())
            .count()
        {
            0 => facts.item(format!("{} waiting", queue.total()), Tone::Muted),
            held if held == queue.total() => {
                facts.item(format!("{held} waiting, all held by others"), Tone::Warn)
            }
            held => facts.item(
                format!("{} waiting, {held} held by others", queue.total()),
                Tone::Muted,
            ),
        }
    }
    let mut summary = Text::new(
        if facts.text.is_empty() {
            "Queue"
        } else {
            "Queue  "
        },
        Tone::Strong,
    );
    summary.append(&facts);
    summary
}

fn tasks(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let is_roomy = 3 * app.queue.shown_count() < area.height.into();
    let (area, pitch) = if is_roomy {
        (below(area, 1), 3)
    } else {
        (area, 2)
    };
    app.queue_rows = usize::from(area.height / pitch).max(1);
    let queue = &mut app.queue;
    let last_top = queue.shown_count().saturating_sub(app.queue_rows);
    queue.top = queue
        .top
        .clamp(
            (queue.cursor + 1).saturating_sub(app.queue_rows),
            queue.cursor,
        )
        .min(last_top);
    canvas.frame.scrolls = Some(area);
    for (index, y) in (app.queue.top..).zip((0..area.height / pitch).map(|place| place * pitch)) {
        let Some(task) = app.queue.at(index) else {
            break;
        };
        let card = Rect {
            y: area.y + y,
            height: 2,
            ..area
        };
        if index == app.queue.cursor {
            canvas.cursor_bar(card, true);
        }
        canvas.hit(card, Hit::Task(index));
        task_card(app, canvas, inset(card, 2, 1), task);
        app.shows_time |= task.due.is_some() || task.held_by.is_some();
    }
}

fn task_card(app: &App, canvas: &mut Canvas, area: Rect, task: &Task) {
    let sign = match (task.kind, task.severity) {
        _ if task.blind => Text::new("◐ blind", Tone::Keyword),
        (TaskKind::Attest, _) => Text::new("✎ sign", Tone::Type),
        (TaskKind::Affirmative, _) => Text::new("+ offers", Tone::Type),
        (TaskKind::Make, _) => Text::new("✎ make", Tone::Type),
        (TaskKind::Checklist, _) => Text::new("✓ check", Tone::Type),
        (_, Some(severity)) => {
            Text::new(format!("{} {}", shape(severity), severity.name()), severity)
        }
        (_, None) => Text::new("· read", Tone::Muted),
    };
    canvas.line(row(area, 0), &sign);
    let area = inset(area, 10, 0);
    let due = task
        .due
        .map(|at| due(at, app.now.wall))
        .map_or_else(Text::default, |(words, tone)| Text::new(words, tone));
    let held = holder(task, app.name(), app.now.wall);
    let rest = canvas.right(row(area, 0), &due);
    canvas.line(
        rest,
        &Text::new(
            &task.title,
            if held.is_some() {
                Tone::Muted
            } else {
                Tone::Strong
            },
        ),
    );
    let state = match held {
        Some(name) => Text::new(format!("held by {name}"), Tone::Warn),
        None if app.queue.skipped.contains(task.id.as_str()) => Text::new("skipped", Tone::Muted),
        None if task.findings > 0 && task.kind != TaskKind::Affirmative => {
            Text::new(count(task.findings, "finding"), Tone::Muted)
        }
        None => Text::default(),
    };
    let mut about = Text::default();
    let lenses = task.lenses.join(", ");
    for (part, tone) in [
        (&task.service, Tone::Muted),
        (&task.why, Tone::Muted),
        (&lenses, Tone::Plain),
    ] {
        if !part.is_empty() {
            about.item(part, tone);
        }
    }
    let rest = canvas.right(row(area, 1), &state);
    canvas.line(rest, &about);
}

fn packet_preview(reading: &Reading, area: Rect) -> Vec<Text> {
    let (packet, is_roomy) = (reading.packet(), area.height > 12);
    let gap = || is_roomy.then(Text::default);
    let mut lines = Vec::new();
    if is_roomy {
        lines.extend([
            Text::default(),
            Text::new(&packet.task.title, Tone::Strong),
            path(packet, area.width.into()),
            Text::default(),
        ]);
    }
    let mut lenses = Text::default();
    for (lens, found) in reading
        .reading()
        .findings()
        .lenses()
        .iter()
        .zip((0..).map(|lens| reading.reading().findings().count_of(lens)))
        .take(12)
    {
        let (sign, tone) = signal(lens.signal);
        let found = if found > 0 {
            format!("\u{a0}{found}   ")
        } else {
            "   ".into()
        };
        lenses = lenses
            .and(format!("{}\u{a0}", lens.name), Tone::Plain)
            .and(sign, tone)
            .and(found, Tone::Muted);
    }
    lines.extend(
        (!lenses.text.is_empty())
            .then_some(lenses)
            .into_iter()
            .chain(gap().filter(|_| !reading.reading().findings().lenses().is_empty())),
    );
    lines.extend(packet.attest.iter().map(|sentence| {
        Text::new("To sign: ", Tone::Muted).and(format!("“{sentence}”"), Tone::Plain)
    }));
    let worst_first = [2, 1, 0].into_iter().flat_map(|level| {
        let entries = reading.reading().findings().iter().enumerate();
        entries.filter(move |(_, entry)| entry.severity as usize == level && !entry.is_set_aside)
    });
    for (index, entry) in worst_first.take(usize::from(area.height) / 2) {
        let sign = Text::new(format!("{} ", shape(entry.severity)), entry.severity).hanging();
        lines.push(sign.and(
            head(&reading.reading().finding(index).says, 160),
            Tone::Plain,
        ));
        if let Some(spot) = entry.spot {
            let text = reading.reading().work().text(spot.position());
            let quote = spot.within(spot.first, text.len());
            let from = text.ceil_char_boundary(quote.start.saturating_sub(24));
            let from = text[from..quote.start]
                .find(' ')
                .filter(|_| from > 0)
                .map_or(from, |space| from + space);
            let before = Text::new("  ", Tone::Plain)
                .hanging()
                .and(if from > 0 { "…" } else { "" }, Tone::Muted);
            let line = before
                .and(text[from..quote.start].trim_start(), Tone::Muted)
                .and(head(&text[quote.clone()], 100), Tone::Quote);
            lines.push(line.and(head(&text[quote.end..], 24), Tone::Muted));
        }
        lines.extend(gap());
    }
    if reading.reading().findings().is_empty() {
        lines.extend(gap().filter(|_| packet.attest.is_some()));
        lines.extend(reading.opening_lines(usize::from(area.height).saturating_sub(lines.len())));
    }
    lines
}

fn empty(app: &App, canvas: &mut Canvas, area: Rect) {
    let command = |command: &str, does| {
        Text::new(format!("{command:<42}"), Tone::Accent).and(does, Tone::Muted)
    };
    let lines = if app.queue.total() > 0 {
        vec![Text::new(
            "No task matches the filter. Esc clears it.",
            Tone::Muted,
        )]
    } else if !app.queue.listed {
        vec![Text::new(
            if app.online {
                "Fetching the queue…"
            } else {
                "The service cannot be reached. Trying again…"
            },
            Tone::Muted,
        )]
    } else {
        let roles = app
            .me
            .as_ref()
            .filter(|me| !me.embedded)
            .map(|me| format!(" for your roles ({})", me.roles.join(", ")));
        vec![
            Text::new("✓ ", Tone::Good)
                .and("Nothing is waiting", Tone::Strong)
                .and(roles.unwrap_or_default(), Tone::Muted),
            Text::default(),
            Text::new(
                "Work appears here as it arrives. To send some:",
                Tone::Plain,
            ),
            Text::default(),
            command("signoff submit de.json --source en.json", "queue a job"),
            command("git diff | signoff review -", "review it at once"),
            command("signoff demo", "try sample jobs"),
        ]
    };
    let left = area
        .width
        .saturating_sub(lines.iter().map(Text::width).max().unwrap_or(0) as u16)
        / 2;
    canvas.paragraphs(
        inset(
            below(area, area.height.saturating_sub(lines.len() as u16) * 2 / 5),
            left,
            0,
        ),
        &lines,
    );
}
