//! Drawing the queue.

use jiff::Timestamp;
use ratatui::layout::Rect;

use super::list::{Queue, holder};
use super::preview;
use crate::packet::{Me, Shortfall, Task, TaskKind};
use crate::tui::canvas::{Canvas, Hit, below, inset, row};
use crate::tui::screen::packet::PacketScreen;
use crate::tui::text::{Text, Tone, count, shape, span};

/// Counting who holds what reads every task, so it is only done for a queue that could be all held.
const SMALL_QUEUE: usize = 500;
/// From this many columns the preview stands beside the list.
const SIDE_BY_SIDE: u16 = 120;
/// With fewer rows than this, a narrow screen has no preview.
const STACKED: u16 = 18;
const LEAST_PREVIEW_ROWS: u16 = 6;
const CARD_ROWS: u16 = 2;

/// What is known of the selected task's packet.
pub enum Preview<'a> {
    Nothing,
    Unreadable(&'a str),
    Packet(&'a PacketScreen),
}

pub struct Context<'a> {
    pub me: Option<&'a Me>,
    pub is_online: bool,
    pub now: Timestamp,
    pub preview: Preview<'a>,
}

impl Context<'_> {
    fn holder<'t>(&self, task: &'t Task) -> Option<&'t str> {
        holder(task, self.me.map_or("", |me| &me.name), self.now)
    }
}

/// Says whether anything drawn changes as time passes.
pub fn draw(queue: &mut Queue, canvas: &mut Canvas, area: Rect, context: &Context) -> bool {
    canvas.rule(row(area, 0));
    if queue.shown_count() == 0 {
        canvas.caption(row(area, 0), &summary(queue, context));
        draw_centred(canvas, below(area, 1), &why_empty(queue, context));
        return false;
    }
    let (list, preview) = split(queue, canvas, area);
    let rest = canvas.caption(row(list, 0), &summary(queue, context));
    canvas.caption_right(
        inset(rest, 0, 1),
        &Text::new(queue.sort_name(), Tone::Muted),
    );
    let shows_time = draw_cards(queue, canvas, below(list, 1), context);

    canvas.caption(row(preview, 0), &Text::new("Preview", Tone::Strong));
    let inner = inset(below(preview, 1), 2, 2);
    let lines = match context.preview {
        Preview::Packet(screen) => preview::lines(screen, inner),
        Preview::Unreadable(why) => vec![Text::new(why, Tone::Warn)],
        Preview::Nothing => Vec::new(),
    };
    canvas.paragraphs(inner, &lines);
    shows_time
}

/// The areas of the list and the preview.
fn split(queue: &Queue, canvas: &mut Canvas, area: Rect) -> (Rect, Rect) {
    if area.width >= SIDE_BY_SIDE {
        return canvas.split(area, area.width * 9 / 20);
    }
    let mut height = area.height;
    if area.height >= STACKED {
        let wanted = 1 + CARD_ROWS * queue.shown_count().min(100) as u16;
        // An odd height holds the caption and whole cards.
        height = wanted.min(area.height - LEAST_PREVIEW_ROWS) | 1;
    }
    canvas.rule(row(area, height));
    (Rect { height, ..area }, below(area, height))
}

fn summary(queue: &Queue, context: &Context) -> Text {
    let total = queue.total();
    let (facts, tone) = if !queue.filter().is_empty() {
        let shown = queue.shown_count();
        (
            format!("{shown} of {total} match “{}”", queue.filter()),
            Tone::Accent,
        )
    } else if total == 0 {
        return Text::new("Queue", Tone::Strong);
    } else {
        match held_by_others(queue, context) {
            0 => (format!("{total} waiting"), Tone::Muted),
            held if held == total => (format!("{total} waiting, all held by others"), Tone::Warn),
            held => (
                format!("{total} waiting, {held} held by others"),
                Tone::Muted,
            ),
        }
    };
    Text::new("Queue  ", Tone::Strong).and(facts, tone)
}

fn held_by_others(queue: &Queue, context: &Context) -> usize {
    if queue.total() > SMALL_QUEUE {
        return 0;
    }
    let held = queue.onward().filter(|task| context.holder(task).is_some());
    held.count()
}

/// Says whether a card shows a time that passes.
fn draw_cards(queue: &mut Queue, canvas: &mut Canvas, area: Rect, context: &Context) -> bool {
    let has_room_for_gaps = 3 * queue.shown_count() < area.height.into();
    let gap = u16::from(has_room_for_gaps);
    let area = below(area, gap);
    let pitch = CARD_ROWS + gap;
    let cards = area.height / pitch;
    canvas.frame.scrolls = Some(area);
    let mut shows_time = false;
    let window = queue.scroll_to_cursor(usize::from(cards).max(1));
    for (index, place) in window.zip(0..cards) {
        let Some(task) = queue.at(index) else { break };
        let card = Rect {
            y: area.y + place * pitch,
            height: CARD_ROWS,
            ..area
        };
        if index == queue.cursor() {
            canvas.cursor_bar(card, true);
        }
        canvas.hit(card, Hit::Task(index));
        draw_card(task, queue, canvas, inset(card, 2, 1), context);
        shows_time |= task.due.is_some() || task.held_by.is_some();
    }
    shows_time
}

fn draw_card(task: &Task, queue: &Queue, canvas: &mut Canvas, area: Rect, context: &Context) {
    canvas.line(row(area, 0), &sign(task));
    let area = inset(area, 10, 0);
    let holder = context.holder(task);

    let due = task.due.map(|at| due(at, context.now)).unwrap_or_default();
    let rest = canvas.right(row(area, 0), &due);
    let tone = if holder.is_some() {
        Tone::Muted
    } else {
        Tone::Strong
    };
    canvas.line(rest, &Text::new(&task.title, tone));

    let state = match holder {
        Some(name) => Text::new(format!("held by {name}"), Tone::Warn),
        None if queue.is_skipped(&task.id) => Text::new("skipped", Tone::Muted),
        None => workload(task),
    };
    let rest = canvas.right(row(area, 1), &state);
    canvas.line(rest, &about(task));
}

/// How much is missing, and how many findings there are.
fn workload(task: &Task) -> Text {
    let mut workload = Text::default();
    if let Some(Shortfall { missing, of, .. }) = task.missing {
        workload.item(format!("{missing} of {of} missing"), Tone::Warn);
    }
    if task.findings > 0 && task.kind != TaskKind::Affirmative {
        workload.item(count(task.findings, "finding"), Tone::Muted);
    }
    workload
}

/// What kind of task it is, or for a review its worst finding.
fn sign(task: &Task) -> Text {
    if task.blind {
        return Text::new("◐ blind", Tone::Keyword);
    }
    match (task.kind, task.severity) {
        (TaskKind::Attest, _) => Text::new("✎ sign", Tone::Type),
        (TaskKind::Affirmative, _) => Text::new("+ offers", Tone::Type),
        (TaskKind::Make, _) => Text::new("✎ make", Tone::Type),
        (TaskKind::Checklist, _) => Text::new("✓ check", Tone::Type),
        (TaskKind::Adversarial, Some(severity)) => {
            Text::new(format!("{} {}", shape(severity), severity.name()), severity)
        }
        (TaskKind::Adversarial, None) => Text::new("· read", Tone::Muted),
    }
}

fn about(task: &Task) -> Text {
    let lenses = task.lenses.join(", ");
    let parts = [
        (&task.service, Tone::Muted),
        (&task.why, Tone::Muted),
        (&lenses, Tone::Plain),
    ];
    let mut about = Text::default();
    for (part, tone) in parts {
        if !part.is_empty() {
            about.item(part, tone);
        }
    }
    about
}

/// How long it is until `due`, or how long ago it was.
pub fn due(due: Timestamp, now: Timestamp) -> Text {
    const HOUR: i64 = 3600;
    let seconds = due.as_second() - now.as_second();
    match seconds {
        ..0 => Text::new(format!("{} overdue", span(seconds)), Tone::Bad),
        0..HOUR => Text::new(format!("due in {}", span(seconds)), Tone::Warn),
        HOUR.. => Text::new(format!("due in {}", span(seconds)), Tone::Muted),
    }
}

fn why_empty(queue: &Queue, context: &Context) -> Vec<Text> {
    let state = if queue.total() > 0 {
        "No task matches the filter. Esc clears it."
    } else if queue.is_complete() {
        return nothing_waits(context.me);
    } else if context.is_online {
        "Fetching the queue…"
    } else {
        "The service cannot be reached. Trying again…"
    };
    vec![Text::new(state, Tone::Muted)]
}

fn nothing_waits(me: Option<&Me>) -> Vec<Text> {
    let mut heading = Text::new("✓ ", Tone::Good).and("Nothing is waiting", Tone::Strong);
    if let Some(me) = me.filter(|me| !me.embedded) {
        heading.push(
            format!(" for your roles ({})", me.roles.join(", ")),
            Tone::Muted,
        );
    }
    let example = |command: &str, does| {
        Text::new(format!("{command:<42}"), Tone::Accent).and(does, Tone::Muted)
    };
    vec![
        heading,
        Text::default(),
        Text::new(
            "Work appears here as it arrives. To send some:",
            Tone::Plain,
        ),
        Text::default(),
        example("signoff submit de.json --source en.json", "queue a job"),
        example("git diff | signoff review -", "review it at once"),
        example("signoff demo", "try sample jobs"),
    ]
}

fn draw_centred(canvas: &mut Canvas, area: Rect, lines: &[Text]) {
    let width = lines.iter().map(Text::width).max().unwrap_or(0);
    let left = area.width.saturating_sub(width as u16) / 2;
    let top = area.height.saturating_sub(lines.len() as u16) * 2 / 5;
    canvas.paragraphs(inset(below(area, top), left, 0), lines);
}
