//! The tasks that wait, in the order and under the filter that the person chose.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use crate::packet::Task;

const ITEMS_A_THREAD: usize = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Urgency,
    Due,
    Severity,
    Age,
    Title,
}

impl Sort {
    pub fn name(self) -> &'static str {
        [
            "most urgent first",
            "soonest due first",
            "worst first",
            "oldest first",
            "by title",
        ][self as usize]
    }

    fn compare(self, a: &Row, b: &Row) -> Ordering {
        let due = |row: &Row| row.task.due.unwrap_or(Timestamp::MAX);
        let order = match self {
            Self::Urgency => Ordering::Equal,
            Self::Due => due(a).cmp(&due(b)),
            Self::Severity => {
                (b.task.severity, b.task.findings).cmp(&(a.task.severity, a.task.findings))
            }
            Self::Age => a.task.opened.cmp(&b.task.opened),
            Self::Title => a.words.cmp(&b.words),
        };
        order.then_with(|| a.task.rank.cmp(&b.task.rank))
    }
}

struct Row {
    task: Task,
    /// What the filter reads, in lower case, the title first.
    words: String,
}

#[derive(Default)]
pub struct Queue {
    /// Slots, which the lists below point into.
    rows: Vec<Row>,
    free: Vec<usize>,
    slots: HashMap<String, usize>,
    sorted: Vec<usize>,
    /// The best matches first, while there is a filter.
    matching: Option<Vec<usize>>,
    /// The selected task, which stays selected while others come and go. None follows the top.
    selected: Option<String>,
    stale: bool,
    pub cursor: usize,
    pub top: usize,
    pub sort: Sort,
    pub filter: String,
    /// The whole queue has been listed, so that empty means empty.
    pub listed: bool,
    pub skipped: HashSet<String>,
}

impl Queue {
    pub fn total(&self) -> usize {
        self.sorted.len()
    }

    fn shown(&self) -> &[usize] {
        self.matching.as_deref().unwrap_or(&self.sorted)
    }

    pub fn shown_count(&self) -> usize {
        self.shown().len()
    }

    pub fn at(&self, index: usize) -> Option<&Task> {
        self.shown().get(index).map(|&slot| &self.rows[slot].task)
    }

    pub fn get(&self, id: &str) -> Option<&Task> {
        self.slots.get(id).map(|&slot| &self.rows[slot].task)
    }

    /// The shown tasks from the cursor on, and round again to just before it.
    pub fn onward(&self) -> impl Iterator<Item = &Task> {
        let (before, after) = self.shown().split_at(self.cursor.min(self.shown_count()));
        after
            .iter()
            .chain(before)
            .map(|&slot| &self.rows[slot].task)
    }

    pub fn clear(&mut self) {
        (self.rows, self.free, self.slots, self.sorted, self.matching) = Default::default();
        (self.listed, self.stale) = (false, true);
    }

    pub fn put(&mut self, task: Task) {
        self.remove(&task.id);
        let severity = task.severity.map_or("", |severity| severity.name());
        let parts = [
            &task.title,
            &task.service,
            &task.role,
            severity,
            &task.lenses.join(" "),
            &task.why,
            &task.job,
        ];
        let row = Row {
            words: parts.join("  ").to_lowercase(),
            task,
        };
        let goes_last = self
            .sorted
            .last()
            .is_none_or(|&last| self.sort.compare(&self.rows[last], &row).is_lt());
        let place = if goes_last {
            self.sorted.len()
        } else {
            self.place_of(&row)
        };
        let slot = self.free.pop().unwrap_or(self.rows.len());
        self.slots.insert(row.task.id.to_string(), slot);
        self.sorted.insert(place, slot);
        match self.rows.get_mut(slot) {
            Some(free) => *free = row,
            None => self.rows.push(row),
        }
        self.stale = true;
    }

    pub fn remove(&mut self, id: &str) {
        let Some(slot) = self.slots.remove(id) else {
            return;
        };
        let first_alike = self.place_of(&self.rows[slot]);
        if let Some(offset) = self.sorted[first_alike..]
            .iter()
            .position(|&other| other == slot)
        {
            self.sorted.remove(first_alike + offset);
        }
        self.free.push(slot);
        self.stale = true;
    }

    fn place_of(&self, row: &Row) -> usize {
        self.sorted
            .partition_point(|&slot| self.sort.compare(&self.rows[slot], row).is_lt())
    }

    pub fn next_sort(&mut self) {
        self.sort = [
            Sort::Due,
            Sort::Severity,
            Sort::Age,
            Sort::Title,
            Sort::Urgency,
        ][self.sort as usize];
        self.sorted
            .sort_by(|&a, &b| self.sort.compare(&self.rows[a], &self.rows[b]));
        (self.selected, self.cursor, self.stale) = (None, 0, true);
    }

    pub fn set_filter(&mut self, filter: &str) {
        filter.clone_into(&mut self.filter);
        (self.selected, self.cursor, self.stale) = (None, 0, true);
    }

    pub fn select(&mut self, index: usize) {
        self.cursor = index.min(self.shown_count().saturating_sub(1));
        self.selected = self.at(self.cursor).map(|task| task.id.to_string());
    }

    pub fn select_task(&mut self, id: &str) {
        (self.selected, self.stale) = (Some(id.into()), true);
        self.refresh();
    }

    /// Catches up with changes. They are gathered, since a page of the listing makes thousands.
    pub fn refresh(&mut self) {
        if !std::mem::take(&mut self.stale) {
            return;
        }
        self.matching = (!self.filter.trim().is_empty()).then(|| {
            let words: Vec<_> = self
                .sorted
                .iter()
                .map(|&slot| self.rows[slot].words.as_str())
                .collect();
            fuzzy(&self.filter.to_lowercase(), &words)
                .map(|index| self.sorted[index])
                .collect()
        });
        let slot = self.selected.as_ref().and_then(|id| self.slots.get(id));
        let place = slot.and_then(|slot| self.shown().iter().position(|other| other == slot));
        self.cursor = place
            .unwrap_or(self.cursor)
            .min(self.shown_count().saturating_sub(1));
    }
}

/// Indexes of the `items` that match, best first.
pub fn fuzzy(query: &str, items: &[&str]) -> impl Iterator<Item = usize> + use<> {
    let threads = 1 + (items.len() / ITEMS_A_THREAD).min(3);
    let matches = frizbee::Matcher::from_query(query, &frizbee::Config::default())
        .match_list_parallel(items, threads);
    matches.into_iter().map(|found| found.index as usize)
}

/// Who holds `task` at `now`, unless it is `me` or nobody.
pub fn holder<'a>(task: &'a Task, me: &str, now: Timestamp) -> Option<&'a str> {
    task.held_by
        .as_deref()
        .filter(|&holder| holder != me && task.held_until.is_none_or(|until| until > now))
}
