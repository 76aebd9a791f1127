//! A list to pick from: numbered if it is short, and otherwise filtered as one types.

use crate::client::Unsent;
use crate::packet::Place;
use crate::tui::command::Command;
use crate::tui::field::Field;
use crate::tui::queue::fuzzy;
use crate::tui::text::Text;

#[derive(Clone)]
pub enum Choice {
    Run(Command),
    /// A row of the file list.
    File(usize),
    Lens(String),
    Role(String),
    Move(usize, Place),
    MakeKey,
    Reopen(String),
    /// The history's next page.
    Older(String),
    Inspect(Box<Unsent>),
    Recover(Box<Unsent>),
    Discard(String),
}

pub struct Item {
    pub label: Text,
    pub detail: Text,
    pub choice: Choice,
}

impl Item {
    pub fn new(label: Text, choice: Choice) -> Self {
        Self {
            label,
            detail: Text::default(),
            choice,
        }
    }
}

#[derive(Default)]
pub struct Picker {
    pub title: &'static str,
    pub intro: Vec<Text>,
    pub items: Vec<Item>,
    /// None in a numbered menu.
    pub filter: Option<Field>,
    pub matching: Vec<usize>,
    pub cursor: usize,
}

impl Picker {
    pub fn menu(title: &'static str, intro: Vec<Text>, items: Vec<Item>) -> Self {
        let filter = (items.len() > 9).then(Field::default);
        Self {
            title,
            intro,
            matching: (0..items.len()).collect(),
            items,
            filter,
            cursor: 0,
        }
    }

    pub fn list(title: &'static str, items: Vec<Item>) -> Self {
        Self {
            filter: Some(Field::default()),
            ..Self::menu(title, Vec::new(), items)
        }
    }

    pub fn query(&self) -> &str {
        self.filter.as_ref().map_or("", |field| field.text.trim())
    }

    pub fn refilter(&mut self) {
        let labels: Vec<_> = self
            .items
            .iter()
            .map(|item| item.label.text.as_str())
            .collect();
        let mut matching: Vec<_> = if self.query().is_empty() {
            (0..labels.len()).collect()
        } else {
            fuzzy(self.query(), &labels).collect()
        };
        // A command's exact name must run that command, whatever else holds the same letters.
        matching.sort_by_key(|&item| labels[item].split(' ').next() != Some(self.query()));
        (self.matching, self.cursor) = (matching, 0);
    }

    pub fn step(&mut self, rows: isize) {
        self.cursor = self
            .cursor
            .saturating_add_signed(rows)
            .min(self.matching.len().saturating_sub(1));
    }

    pub fn choice(&self, row: usize) -> Option<Choice> {
        self.matching
            .get(row)
            .map(|&item| self.items[item].choice.clone())
    }
}
