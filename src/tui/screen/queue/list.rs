//! The tasks that wait, in the order and under the filter that the person chose.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use jiff::Timestamp;

use crate::packet::{Task, TaskId};
use crate::tui::command::Motion;
use crate::tui::fuzzy;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Sort {
    #[default]
    Urgency,
    Due,
    Severity,
    Age,
    Title,
}

impl Sort {
    fn name(self) -> &'static str {
        match self {
            Self::Urgency => "most urgent first",
            Self::Due => "soonest due first",
            Self::Severity => "worst first",
            Self::Age => "oldest first",
            Self::Title => "by title",
        }
    }

    fn next(self) -> Self {
        match self {
            Self::Urgency => Self::Due,
            Self::Due => Self::Severity,
            Self::Severity => Self::Age,
            Self::Age => Self::Title,
            Self::Title => Self::Urgency,
        }
    }

    fn compare(self, a: &Row, b: &Row) -> Ordering {
        let due = |row: &Row| row.task.due.unwrap_or(Timestamp::MAX);
        let badness = |row: &Row| (row.task.severity, row.task.findings);
        let order = match self {
            Self::Urgency => Ordering::Equal,
            Self::Due => due(a).cmp(&due(b)),
            Self::Severity => badness(b).cmp(&badness(a)),
            Self::Age => a.task.opened.cmp(&b.task.opened),
            Self::Title => a.words.cmp(&b.words),
        };
        order.then_with(|| a.task.rank.cmp(&b.task.rank))
    }
}

struct Row {
    task: Task,
    /// What the filter reads, in lower case. The title is first, so this also sorts by title.
    words: String,
}

impl Row {
    fn new(task: Task) -> Self {
        let severity = task.severity.map_or("", |severity| severity.name());
        let lenses = task.lenses.join(" ");
        let parts = [
            &task.title,
            &task.service,
            &task.role,
            severity,
            &lenses,
            &task.why,
            task.job.as_str(),
        ];
        let words = parts.join("  ").to_lowercase();
        Self { task, words }
    }
}

#[derive(Default)]
pub struct Queue {
    /// A row keeps its slot here, so that sorting and filtering move only numbers.
    rows: Vec<Row>,
    free_slots: Vec<usize>,
    slots: HashMap<TaskId, usize>,
    sort: Sort,
    sorted: Vec<usize>,
    filter: String,
    /// The best matches first, while there is a filter.
    matching: Option<Vec<usize>>,
    /// It stays selected while other tasks come and go. With none, the cursor keeps its row.
    selected: Option<TaskId>,
    cursor: usize,
    /// The rows that the screen had room for when it was last drawn.
    window: Range<usize>,
    /// `matching` and `cursor` have not caught up with a change.
    is_stale: bool,
    /// The whole queue has been listed, so that empty means empty.
    is_complete: bool,
    skipped: HashSet<TaskId>,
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
        let slot = *self.shown().get(index)?;
        Some(&self.rows[slot].task)
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn current(&self) -> Option<&Task> {
        self.at(self.cursor)
    }

    pub fn get(&self, task: &TaskId) -> Option<&Task> {
        let slot = *self.slots.get(task)?;
        Some(&self.rows[slot].task)
    }

    pub fn has(&self, task: &TaskId) -> bool {
        self.slots.contains_key(task)
    }

    pub fn filter(&self) -> &str {
        &self.filter
    }

    pub fn sort_name(&self) -> &'static str {
        self.sort.name()
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub fn set_complete(&mut self, is_complete: bool) {
        self.is_complete = is_complete;
    }

    /// The shown tasks from the cursor on, and round again to just before it.
    pub fn onward(&self) -> impl Iterator<Item = &Task> {
        let (before, after) = self.shown().split_at(self.cursor.min(self.shown_count()));
        after
            .iter()
            .chain(before)
            .map(|&slot| &self.rows[slot].task)
    }

    /// Makes way for a fresh listing. The person's filter, order and selection stay.
    pub fn clear(&mut self) {
        self.rows = Vec::new();
        self.free_slots = Vec::new();
        self.slots = HashMap::new();
        self.sorted = Vec::new();
        self.matching = None;
        self.is_complete = false;
        self.is_stale = true;
    }

    pub fn put(&mut self, task: Task) {
        self.remove(&task.id);
        let row = Row::new(task);
        // A listing comes in order, so most rows need no search.
        let last = self.sorted.last().map(|&slot| &self.rows[slot]);
        let goes_last = last.is_none_or(|last| self.sort.compare(last, &row).is_lt());
        let place = if goes_last {
            self.sorted.len()
        } else {
            self.place_of(&row)
        };
        let slot = self.free_slots.pop().unwrap_or(self.rows.len());
        self.slots.insert(row.task.id.clone(), slot);
        self.sorted.insert(place, slot);
        match self.rows.get_mut(slot) {
            Some(free) => *free = row,
            None => self.rows.push(row),
        }
        self.is_stale = true;
    }

    pub fn remove(&mut self, task: &TaskId) {
        let Some(slot) = self.slots.remove(task) else {
            return;
        };
        let first_alike = self.place_of(&self.rows[slot]);
        let alike = &self.sorted[first_alike..];
        if let Some(offset) = alike.iter().position(|&other| other == slot) {
            self.sorted.remove(first_alike + offset);
        }
        self.free_slots.push(slot);
        self.is_stale = true;
    }

    fn place_of(&self, row: &Row) -> usize {
        let is_before = |&slot: &usize| self.sort.compare(&self.rows[slot], row).is_lt();
        self.sorted.partition_point(is_before)
    }

    pub fn next_sort(&mut self) {
        self.sort = self.sort.next();
        self.sorted
            .sort_by(|&a, &b| self.sort.compare(&self.rows[a], &self.rows[b]));
        self.start_from_top();
    }

    pub fn set_filter(&mut self, filter: &str) {
        filter.clone_into(&mut self.filter);
        self.start_from_top();
    }

    fn start_from_top(&mut self) {
        self.selected = None;
        self.cursor = 0;
        self.is_stale = true;
    }

    pub fn select(&mut self, index: usize) {
        self.cursor = index.min(self.shown_count().saturating_sub(1));
        self.selected = self.current().map(|task| task.id.clone());
    }

    pub fn go(&mut self, motion: Motion) {
        let page = self.window.len().max(1);
        self.select(match motion {
            Motion::Down => self.cursor + 1,
            Motion::Up => self.cursor.saturating_sub(1),
            Motion::PageDown => self.cursor + page,
            Motion::PageUp => self.cursor.saturating_sub(page),
            Motion::Top => 0,
            Motion::Bottom => usize::MAX,
        });
    }

    /// The person has this task in front of them, so it is no longer skipped.
    pub fn select_task(&mut self, task: &TaskId) {
        self.skipped.remove(task);
        self.selected = Some(task.clone());
        self.is_stale = true;
        self.refresh();
    }

    /// Keeps the task from coming up by itself.
    pub fn skip(&mut self, task: TaskId) {
        self.skipped.insert(task);
    }

    pub fn is_skipped(&self, task: &TaskId) -> bool {
        self.skipped.contains(task)
    }

    /// Scrolls just enough to show the cursor in `rows` rows, and gives the indexes that they hold.
    pub fn scroll_to_cursor(&mut self, rows: usize) -> Range<usize> {
        let highest_top = (self.cursor + 1).saturating_sub(rows);
        let last_top = self.shown_count().saturating_sub(rows);
        let top = self
            .window
            .start
            .clamp(highest_top, self.cursor)
            .min(last_top);
        self.window = top..top + rows;
        self.window.clone()
    }

    /// Catches up with changes. They are gathered, since a page of the listing makes thousands.
    pub fn refresh(&mut self) {
        if !self.is_stale {
            return;
        }
        self.is_stale = false;
        self.matching = self.matching_slots();
        let slot = self.selected.as_ref().and_then(|task| self.slots.get(task));
        let place = slot.and_then(|slot| self.shown().iter().position(|other| other == slot));
        let last = self.shown_count().saturating_sub(1);
        self.cursor = place.unwrap_or(self.cursor).min(last);
    }

    fn matching_slots(&self) -> Option<Vec<usize>> {
        if self.filter.trim().is_empty() {
            return None;
        }
        let rows = self.sorted.iter().map(|&slot| &self.rows[slot]);
        let words: Vec<_> = rows.map(|row| row.words.as_str()).collect();
        let matches = fuzzy::matching(&self.filter.to_lowercase(), &words);
        Some(matches.map(|index| self.sorted[index]).collect())
    }
}

/// Who holds `task` at `now`, unless it is `me` or nobody.
pub fn holder<'a>(task: &'a Task, me: &str, now: Timestamp) -> Option<&'a str> {
    let holder = task.held_by.as_deref()?;
    let has_lapsed = task.held_until.is_some_and(|until| until <= now);
    (holder != me && !has_lapsed).then_some(holder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn task(title: &str, rank: &str) -> Task {
        Task {
            id: title.into(),
            title: title.into(),
            rank: rank.into(),
            ..Task::default()
        }
    }

    #[test]
    fn the_selection_follows_its_task_as_others_come_and_go() {
        let mut queue = Queue::default();
        queue.put(task("b", "2"));
        queue.put(task("c", "3"));
        queue.go(Motion::Down);
        queue.put(task("a", "1"));
        queue.refresh();
        assert_eq!(
            (queue.cursor(), queue.current().unwrap().title.as_str()),
            (2, "c")
        );
        queue.remove(&"c".into());
        queue.refresh();
        assert_eq!(queue.current().unwrap().title, "b");
    }

    #[test]
    fn a_lease_that_has_lapsed_or_is_ones_own_has_no_holder() {
        let noon: Timestamp = "2027-03-01T12:00:00Z".parse().unwrap();
        let held = Task {
            held_by: Some("sam".into()),
            held_until: Some(noon),
            ..Task::default()
        };
        assert_eq!(holder(&held, "kim", Timestamp::UNIX_EPOCH), Some("sam"));
        assert_eq!(holder(&held, "sam", Timestamp::UNIX_EPOCH), None);
        assert_eq!(holder(&held, "kim", noon), None);
    }
}
