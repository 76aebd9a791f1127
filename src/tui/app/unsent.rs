//! Verdicts after they are given: those unsent or refused, and the person's history.

use super::App;
use crate::client::Unsent;
use crate::packet::{DecidedPage, Task};
use crate::tui::command::Command;
use crate::tui::event::Outcome;
use crate::tui::overlay::{Choice, Item, Overlay, Picker, pages};
use crate::tui::reading::Answer;
use crate::tui::text::{Text, Tone, count, done, done_to_it, head, span};

impl App {
    pub(super) fn park(&mut self, task: Task) {
        self.queue.remove(&task.id);
        self.parked.entry(task.id.to_string()).or_insert(task);
    }

    pub(super) fn unpark(&mut self, task: &str) {
        if let Some(task) = self.parked.remove(task) {
            self.queue.put(task);
        }
    }

    pub(super) fn outbox_changed(&mut self, mut outbox: Vec<Unsent>) {
        // News of the outbox may be older than an undo.
        outbox.retain(|unsent| !self.undone.contains(unsent.decision.id.as_str()));
        for unsent in &outbox {
            let Some(problem) = &unsent.refused else {
                self.park(unsent.task.clone());
                continue;
            };
            if !self
                .outbox
                .iter()
                .any(|known| known.decision.id == unsent.decision.id && known.refused.is_some())
            {
                match problem.code.as_str() {
                    "task_closed" => self.forget(&unsent.task.id),
                    _ => self.unpark(&unsent.task.id),
                }
                self.given.retain(|given| given.id != unsent.decision.id);
                let (title, key) = (
                    head(&unsent.task.title, 30),
                    self.keymap.hint(Command::Outbox),
                );
                self.tell(Err(format!(
                    "“{title}” was refused, and is kept ({key}): {problem}"
                )));
            }
        }
        self.outbox = outbox;
    }

    pub(super) fn list_unsent(&mut self) -> Answer {
        let item = |unsent: &Unsent| Item {
            label: Text::new(
                format!("{:<10}", done(unsent.decision.verdict)),
                unsent.decision.verdict,
            )
            .and(&unsent.task.title, Tone::Plain),
            detail: if unsent.refused.is_some() {
                Text::new("refused", Tone::Bad)
            } else {
                Text::new("waiting to be sent", Tone::Muted)
            },
            choice: Choice::Inspect(Box::new(unsent.clone())),
        };
        match &self.outbox[..] {
            [] => return Ok(Some("The service has every verdict of yours".into())),
            [only] => self.inspect(only.clone()),
            all => self.overlays.push(Overlay::Picker(Picker::menu(
                "Unsent verdicts",
                Vec::new(),
                all.iter().map(item).collect(),
            ))),
        }
        Ok(None)
    }

    pub(super) fn inspect(&mut self, unsent: Unsent) {
        let Unsent {
            task,
            decision,
            refused,
        } = &unsent;
        let fate = match refused {
            Some(problem) => Text::new(format!("The service refused it: {problem}"), Tone::Warn),
            None => Text::new(
                "It is safe on this disk, and leaves when the service can be reached.",
                Tone::Muted,
            ),
        };
        let made = [
            (decision.rulings.len(), "ruling"),
            (decision.findings.len(), "finding"),
            (decision.edits.len(), "fix"),
        ];
        let made = made.map(|(number, noun)| count(number, noun)).join(", ");
        let mut intro = vec![Text::new(&task.title, Tone::Strong), fate, Text::default()];
        intro.push(pages::labelled(
            "you",
            format!("{}, with {made}", done_to_it(decision.verdict)),
        ));
        intro.extend(
            decision
                .note
                .iter()
                .map(|note| pages::labelled("note", head(note, 300))),
        );
        let item = |label, choice| Item::new(Text::new(label, Tone::Plain), choice);
        let mut items = vec![item(
            "Save my note, findings and fixed files to a folder",
            Choice::Recover(Box::new(unsent.clone())),
        )];
        if refused.is_some() {
            if self.queue.get(&task.id).is_none() && !self.single {
                items.push(item(
                    "See the verdict that the service took",
                    Choice::Reopen(task.id.to_string()),
                ));
            }
            items.push(item(
                "Discard my verdict",
                Choice::Discard(decision.id.to_string()),
            ));
        }
        let title = if refused.is_some() {
            "Refused verdict"
        } else {
            "Unsent verdict"
        };
        self.overlays
            .push(Overlay::Picker(Picker::menu(title, intro, items)));
    }

    pub(super) fn history(&mut self, page: Outcome<DecidedPage>) {
        let page = match page {
            // It must not spring up over something else that the person has begun.
            Ok(_) if !self.overlays.is_empty() => return,
            Ok(page) if page.decided.is_empty() => {
                return self.tell(Ok(Some("The service has no verdict of yours yet".into())));
            }
            Ok(page) => page,
            Err(why) => return self.tell(Err(why)),
        };
        let items = page.decided.into_iter().map(|decided| {
            let done = if decided.signed {
                "signed"
            } else {
                done(decided.verdict)
            };
            let ago = span(self.now.wall.as_second() - decided.at.as_second());
            Item {
                label: Text::new(format!("{done:<10}"), decided.verdict)
                    .and(&decided.task.title, Tone::Plain),
                detail: Text::new(format!("{} · {ago} ago", decided.task.step), Tone::Muted),
                choice: Choice::Reopen(decided.task.id.into()),
            }
        });
        let older = page
            .next
            .map(|next| Item::new(Text::new("Older…", Tone::Muted), Choice::Older(next)));
        self.overlays.push(Overlay::Picker(Picker::list(
            "Your verdicts and signatures",
            items.chain(older).collect(),
        )));
    }
}
