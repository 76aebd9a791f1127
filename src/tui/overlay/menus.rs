//! What each picker lists.

use jiff::Timestamp;

use super::picker::{Choice, Item, Picker};
use crate::client::Unsent;
use crate::packet::DecidedPage;
use crate::reading::{Confirmation, OWN_LENS, Reading};
use crate::tui::command::{AppCommand, COMMANDS, Scope};
use crate::tui::describe::labelled;
use crate::tui::key::Key;
use crate::tui::keymap::Keymap;
use crate::tui::screen::packet::PacketScreen;
use crate::tui::text::{Text, Tone, count, done, done_to_it, head, span};
use crate::work::Spot;

/// With the place under the cursor, these fill a numbered menu.
const MOST_RUNNERS_UP: usize = 8;

/// The commands that work in `scope`, by name.
pub fn finder(keymap: &Keymap, scope: Scope) -> Picker {
    let mut items = Vec::new();
    for spec in COMMANDS.iter() {
        let works_here = spec.scope == Scope::Anywhere || spec.scope == scope;
        if !works_here || spec.command == AppCommand::Find.into() {
            continue;
        }
        let key = keymap.keys(spec.command).first().map(Key::to_string);
        items.push(Item {
            label: Text::new(format!("{:<14} ", spec.name), Tone::Strong)
                .and(spec.help, Tone::Muted),
            detail: Text::new(key.unwrap_or_default(), Tone::Key),
            choice: Choice::Run(spec.command),
        });
    }
    Picker::list("Commands", items)
}

pub fn files(screen: &PacketScreen) -> Picker {
    let rows = screen.file_rows().into_iter().enumerate();
    let items = rows.map(|(index, file)| Item {
        label: file.label,
        detail: match file.findings {
            0 => Text::default(),
            findings => Text::new(count(findings, "finding"), Tone::Warn),
        },
        choice: Choice::File(index),
    });
    let mut picker = Picker::list("Files", items.collect());
    picker.step(screen.listed_index() as isize);
    picker
}

/// Where the current finding could be moved to.
pub fn destinations(screen: &PacketScreen) -> Result<Picker, String> {
    let index = screen.require_current()?;
    let reading = screen.reading();
    if reading.loaded().is_offer(index) {
        return Err("An offer has no place in the work yet".into());
    }
    let work = reading.work();
    let finding = reading.finding(index);
    let item = |spot: Spot, detail: &str, to| Item {
        label: Text::new(head(work.text(spot.position()), 200), Tone::Plain),
        detail: Text::new(detail, Tone::Muted),
        choice: Choice::Move { finding: index, to },
    };
    let runners_up = finding.runners_up.iter().filter_map(|other| {
        let percent = format!("{:.0}%", 100.0 * other.probability);
        Some(item(work.place(&other.at)?, &percent, other.at.clone()))
    });
    let mut items: Vec<_> = runners_up.take(MOST_RUNNERS_UP).collect();
    if let Some(spot) = screen.selected_spot() {
        items.push(item(spot, "at the cursor", work.describe(spot)));
    }
    let intro = vec![Text::new(head(&finding.says, 300), Tone::Muted)];
    Ok(Picker::menu("Move the finding to", intro, items))
}

pub fn roles(screen: &PacketScreen) -> Result<Picker, String> {
    let roles = &screen.packet().hand_off;
    if roles.is_empty() {
        return Err("This step has no role to hand off to".into());
    }
    let items = roles
        .iter()
        .map(|role| Item::new(role, Choice::HandOff(role.clone())));
    Ok(Picker::menu("Hand off to", Vec::new(), items.collect()))
}

/// The lenses that a person's finding can go under.
pub fn lenses(reading: &Reading) -> Picker {
    let names = reading
        .findings()
        .lenses()
        .iter()
        .map(|lens| lens.name.as_str());
    let own_last = names.filter(|name| *name != OWN_LENS).chain([OWN_LENS]);
    let items = own_last.map(|name| Item::new(name, Choice::Lens(name.into())));
    let intro = "Which lens should have found it? That counts as its miss.";
    Picker::menu("Lens", vec![Text::new(intro, Tone::Muted)], items.collect())
}

pub fn no_signing_key(confirmation: Confirmation) -> Picker {
    let intro = "A signature is made with an SSH key that only you hold, and none was found.";
    let make = Item::new(
        "Make a signing key for me",
        Choice::MakeKey(Box::new(confirmation)),
    );
    Picker::menu(
        "No signing key",
        vec![Text::new(intro, Tone::Plain)],
        vec![make],
    )
}

pub fn unsent_verdicts(all: &[Unsent]) -> Picker {
    let items = all.iter().map(|unsent| {
        let verdict = unsent.decision.verdict;
        Item {
            label: Text::new(format!("{:<10}", done(verdict)), verdict)
                .and(&unsent.task.title, Tone::Plain),
            detail: match unsent.refused {
                Some(_) => Text::new("refused", Tone::Bad),
                None => Text::new("waiting to be sent", Tone::Muted),
            },
            choice: Choice::Inspect(Box::new(unsent.clone())),
        }
    });
    Picker::menu("Unsent verdicts", Vec::new(), items.collect())
}

/// One verdict in the outbox. `can_show_winner` says that another verdict has closed its task.
pub fn unsent_verdict(unsent: &Unsent, can_show_winner: bool) -> Picker {
    let boxed = || Box::new(unsent.clone());
    let mut items = Vec::new();
    if unsent.can_be_retried() {
        items.push(Item::new("Send it again", Choice::Retry(boxed())));
    }
    let save = "Save my note, findings and fixed files to a folder";
    items.push(Item::new(save, Choice::Recover(boxed())));
    if unsent.refused.is_none() {
        return Picker::menu("Unsent verdict", describe_unsent(unsent), items);
    }
    if can_show_winner {
        let winner = Choice::Reopen(unsent.task.id.clone());
        items.push(Item::new("See the verdict that the service took", winner));
    }
    let discard = Choice::Discard(unsent.decision.id.clone());
    items.push(Item::new("Discard my verdict", discard));
    Picker::menu("Refused verdict", describe_unsent(unsent), items)
}

fn describe_unsent(unsent: &Unsent) -> Vec<Text> {
    let fate = match &unsent.refused {
        Some(problem) => Text::new(format!("The service refused it: {problem}"), Tone::Warn),
        None => Text::new(
            "It is safe on this disk, and leaves when the service can be reached.",
            Tone::Muted,
        ),
    };
    let decision = &unsent.decision;
    let what_was_done = format!(
        "{}, with {}, {}, {}",
        done_to_it(decision.verdict),
        count(decision.rulings.len(), "ruling"),
        count(decision.findings.len(), "finding"),
        count(decision.edits.len(), "fix"),
    );
    let mut lines = vec![
        Text::new(&unsent.task.title, Tone::Strong),
        fate,
        Text::default(),
        labelled("you", what_was_done),
    ];
    if let Some(note) = &decision.note {
        lines.push(labelled("note", head(note, 300)));
    }
    lines
}

pub fn history(page: DecidedPage, now: Timestamp) -> Picker {
    let mut items = Vec::new();
    for decided in page.decided {
        let done = if decided.signed {
            "signed"
        } else {
            done(decided.verdict)
        };
        let ago = span(now.as_second() - decided.at.as_second());
        items.push(Item {
            label: Text::new(format!("{done:<10}"), decided.verdict)
                .and(&decided.task.title, Tone::Plain),
            detail: Text::new(format!("{} · {ago} ago", decided.task.step), Tone::Muted),
            choice: Choice::Reopen(decided.task.id),
        });
    }
    if let Some(next) = page.next {
        items.push(Item {
            label: Text::new("Older…", Tone::Muted),
            detail: Text::default(),
            choice: Choice::Older(next),
        });
    }
    Picker::list("Your verdicts and signatures", items)
}
