//! What frames every screen: the header, the status in the bottom rule, and the hints.

use jiff::Timestamp;
use ratatui::layout::Rect;

use super::canvas::{Canvas, inset};
use crate::packet::{TaskKind, Verdict};
use crate::tui::app::App;
use crate::tui::canvas::Hit;
use crate::tui::command::{Command, Scope};
use crate::tui::reading::Reading;
use crate::tui::text::{Text, Tone, span};
use crate::work::Format;

pub fn header(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let task = app.open.as_ref().map(|open| &open.task);
    let refused = app
        .outbox
        .iter()
        .filter(|unsent| unsent.refused.is_some())
        .count();
    let unsent = app.outbox.len() - refused;
    let others =
        app.queue.total() - usize::from(task.is_some_and(|task| app.queue.get(&task.id).is_some()));
    let is_closed = app
        .reading()
        .is_some_and(|reading| reading.closed.is_some());
    let due = task
        .and_then(|task| task.due)
        .filter(|_| !is_closed)
        .map(|at| due(at, app.now.wall));
    let you = task.map_or(app.name(), |task| &task.role);
    // The most needed come last, and are the last to give way to the title.
    let facts = [
        (!you.is_empty()).then(|| (format!("you: {you}"), Tone::Muted)),
        (task.is_some() && !app.single).then(|| (format!("{others} more waiting"), Tone::Muted)),
        due.clone(),
        (unsent > 0).then(|| (format!("{unsent} unsent"), Tone::Warn)),
        (refused > 0).then(|| {
            (
                format!("{refused} refused ({})", app.keymap.hint(Command::Outbox)),
                Tone::Bad,
            )
        }),
        Some(match (&app.me, app.online) {
            (None, _) => ("◌ starting".into(), Tone::Muted),
            (_, true) => ("● live".into(), Tone::Good),
            (_, false) => ("○ offline".into(), Tone::Bad),
        }),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    let title = task.map_or_else(Text::default, |task| Text::new(&task.title, Tone::Strong));
    let area = inset(
        area,
        canvas.plain(area, " signoff ", canvas.theme.badge(Tone::Accent)) + 1,
        1,
    );
    let listed = |from: usize| {
        facts[from..]
            .iter()
            .fold(Text::default(), |mut text, (fact, tone)| {
                (text.item(fact, *tone), text).1
            })
    };
    let room = usize::from(area.width).saturating_sub(title.width().min(34) + 2);
    let from = (0..facts.len())
        .find(|&from| listed(from).width() <= room)
        .unwrap_or(facts.len() - 1);
    let area = canvas.right(area, &listed(from));
    let used = canvas.line(area, &title);
    if let Some(task) =
        task.filter(|task| usize::from(used) + task.job.len() + 2 <= area.width.into())
    {
        canvas.line(
            inset(area, used + 2, 0),
            &Text::new(task.job.as_str(), Tone::Muted),
        );
    }
    app.shows_time |= due.is_some();
}

pub fn due(due: Timestamp, now: Timestamp) -> (String, Tone) {
    match due.as_second() - now.as_second() {
        late @ ..0 => (format!("{} overdue", span(late)), Tone::Bad),
        left => (
            format!("due in {}", span(left)),
            if left < 3600 { Tone::Warn } else { Tone::Muted },
        ),
    }
}

pub fn status(app: &App, canvas: &mut Canvas, area: Rect) {
    let mut area = inset(area, 0, 1);
    if let Some(given) = app.undoable().filter(|_| app.message.is_none()) {
        let seconds = (given.until - app.now.instant).as_secs_f32().ceil();
        let undo = given
            .says
            .clone()
            .and(format!("  {}", app.keymap.hint(Command::Undo)), Tone::Key);
        area = canvas.caption(area, &undo.and(format!(" undo ({seconds} s)"), Tone::Muted));
    }
    if let Some(message) = &app.message {
        let rows = message
            .rows(usize::from(area.width).saturating_sub(2))
            .len()
            .min(4) as u16;
        if rows > 1 {
            // A long message rises over the work, so that its next step is not cut off.
            let above = Rect {
                y: area.y + 1 - rows,
                height: rows,
                width: area.width + 1,
                ..area
            };
            canvas.clear(above);
            canvas.rule(Rect {
                y: above.y - 1,
                height: 1,
                ..above
            });
            canvas.paragraph(inset(above, 1, 2), message, 0);
            return;
        }
        area = canvas.caption(area, message);
    }
    if let Some(state) = app
        .reading()
        .map(modes)
        .filter(|state| state.width() + 3 <= area.width.into())
    {
        canvas.caption_right(area, &state);
    }
}

/// What is hiding something, or has taken over a key.
fn modes(reading: &Reading) -> Text {
    let mut modes = reading.modes();
    if reading.replacing {
        modes.item("reading the changed file", Tone::Accent);
    }
    modes
}

/// Each hint has a rank: where the row is too short, the highest go first.
type Hint = (Command, &'static str, u8);

pub fn hints(app: &App, canvas: &mut Canvas, area: Rect) {
    use Command::*;
    let mut hints: Vec<Hint> = match (app.scope(), app.reading()) {
        (Scope::Queue, _) if app.queue.total() == 0 => {
            vec![
                (History, "history", 1),
                (Quality, "lenses", 2),
                (Back, "quit", 0),
            ]
        }
        (Scope::Queue, _) => {
            vec![
                (Open, "open", 0),
                (Filter, "filter", 1),
                (Sort, "sort", 1),
                (History, "history", 2),
                (Quality, "lenses", 3),
                (Back, "quit", 0),
            ]
        }
        (Scope::Selection, _) => vec![
            (WordRight, "next word", 1),
            (GrowSelection, "more words", 1),
            (Down, "more segments", 2),
            (OtherSide, "source or work", 3),
            (CommentSelection, "comment", 0),
            (Cancel, "cancel", 0),
        ],
        (_, Some(reading)) if reading.closed.is_some() => {
            vec![
                (Next, "next", 1),
                (Details, "details", 1),
                (Back, "back", 0),
            ]
        }
        (_, Some(reading)) => packet_hints(reading, app.single),
        (_, None) => vec![(Skip, "skip", 1), (Back, "back", 0)],
    };
    hints.push((Help, "help", 0));
    let mut hints: Vec<_> = hints
        .into_iter()
        .map(|(command, label, rank)| (command, hint(&app.keymap.hint(command), label), rank))
        .collect();
    let mut width: usize = hints.iter().map(|(_, text, _)| text.width()).sum();
    while width > usize::from(area.width) + 1
        && let Some(least) = (0..hints.len()).max_by_key(|&index| hints[index].2)
    {
        width -= hints.remove(least).1.width();
    }
    let mut area = inset(area, 1, 0);
    for (command, text, _) in hints {
        let (used, _) = canvas.write(area, &text.text, 0..text.text.len(), &canvas.layers(&text));
        canvas.hit(
            Rect {
                width: used,
                ..area
            },
            Hit::Command(command),
        );
        area = inset(area, used, 0);
    }
}

pub fn hint(key: &str, label: &str) -> Text {
    Text::new(key, Tone::Key).and(format!(" {label}  "), Tone::Muted)
}

fn packet_hints(reading: &Reading, is_single: bool) -> Vec<Hint> {
    use Command::*;
    let (packet, current) = (reading.packet(), reading.current_finding());
    let is_offer = current.is_some_and(|entry| reading.reading().loaded().is_offer(entry));
    let may = |verdict| packet.verdicts.contains(&verdict) || packet.task.blind;
    let pass = match packet.task.kind {
        _ if packet.task.blind => "looks right",
        TaskKind::Attest => "sign",
        TaskKind::Make => "hand in",
        _ => "pass",
    };
    let hints = [
        (reading.is_searching(), (Next, "next match", 0)),
        (reading.is_searching(), (Cancel, "end search", 0)),
        (
            !reading.is_searching() && reading.reading().findings().len() > 1,
            (Next, "next", 3),
        ),
        (
            current.is_some_and(|entry| reading.reading().takes_ruling(entry)),
            (Confirm, if is_offer { "merge" } else { "confirm" }, 1),
        ),
        (
            current.is_some_and(|entry| !reading.reading().loaded().standing.contains(&entry)),
            (
                Dismiss,
                if current.is_some_and(|entry| reading.reading().is_own(entry)) {
                    "remove"
                } else {
                    "dismiss"
                },
                1,
            ),
        ),
        (
            !is_offer && current.is_some_and(|entry| reading.reading().suggestion(entry).is_some()),
            (Take, "take fix", 1),
        ),
        (
            current.is_some_and(|entry| !reading.reading().finding(entry).runners_up.is_empty()),
            (Move, "move", 4),
        ),
        (
            true,
            (
                Edit,
                if reading.reading().can_edit(reading.document_index()) {
                    "edit"
                } else {
                    "suggest"
                },
                2,
            ),
        ),
        (
            true,
            (Comment, "comment", if current.is_some() { 3 } else { 1 }),
        ),
        (!packet.previous.is_empty(), (Changes, "changes", 5)),
        (
            reading.reading().loaded().listed_count() > 1,
            (NextFile, "file", 6),
        ),
        (may(Verdict::Pass), (Pass, pass, 0)),
        (
            may(Verdict::Flagged),
            (
                SendBack,
                if packet.task.blind {
                    "needs work"
                } else {
                    "send back"
                },
                0,
            ),
        ),
        (
            may(Verdict::Rejected),
            (Reject, "reject", if may(Verdict::Flagged) { 4 } else { 0 }),
        ),
        (!packet.hand_off.is_empty(), (HandOff, "hand off", 6)),
        (
            matches!(
                reading.document().format(),
                Format::Docx | Format::Pdf | Format::Xlsx
            ),
            (View, "open", 5),
        ),
        (true, (Details, "details", 7)),
        (!is_single, (Skip, "skip", 8)),
        (
            true,
            (
                Back,
                if is_single { "quit" } else { "queue" },
                if is_single { 5 } else { 9 },
            ),
        ),
    ];
    hints
        .into_iter()
        .filter_map(|(applies, hint)| applies.then_some(hint))
        .collect()
}
