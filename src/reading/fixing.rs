//! Taking the fixes that findings suggest, and editing a segment.

use std::collections::BTreeMap;

use super::change::Change;
use super::draft::edits_of;
use super::fix::Fix;
use super::state::Reading;
use crate::packet::{Finding, Ruling};
use crate::work::{Position, Spot};

/// What a finding says that stands for a fix which cannot be made in the file.
pub(super) const SUGGESTED_WORDING: &str = "Suggested wording";

/// What became of a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Made {
    InTheWork,
    /// The work cannot be changed there, so the fix goes with the verdict for its maker to make.
    AsSuggestion,
}

/// What became of several fixes that were taken together.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Taken {
    pub count: usize,
    /// Whether any of those is only a suggestion.
    pub has_suggestions: bool,
    /// How many more could not be made, most often because their words had been changed already.
    pub left: usize,
}

/// The fixes and rulings that will make one step.
#[derive(Default)]
struct Step {
    /// By document, then by segment.
    fixes: BTreeMap<usize, BTreeMap<usize, Fix>>,
    rulings: Vec<Change>,
}

impl Step {
    fn fix(&self, at: Position) -> Option<&Fix> {
        self.fixes.get(&at.document)?.get(&at.segment)
    }

    fn set_fix(&mut self, at: Position, fix: Fix) {
        self.fixes
            .entry(at.document)
            .or_default()
            .insert(at.segment, fix);
    }
}

impl Reading {
    pub fn can_edit(&self, document: usize) -> bool {
        self.packet().editable && self.work().documents[document].editable
    }

    /// The words that a finding suggests, if there is any use in taking them.
    pub fn suggestion(&self, index: usize) -> Option<&str> {
        let finding = self.finding(index);
        let can_act = self.packet().editable || self.takes_ruling(index);
        // A suggestion is for the words that the finding quoted, and not for those that it was
        // moved to.
        if !can_act || self.draft().moved.contains_key(&finding.id) {
            return None;
        }
        finding
            .suggest
            .as_deref()
            .or_else(|| finding.wide_fix()?.suggest.as_deref())
    }

    /// What the suggestion replaces. A linter's fix often reaches past the words that it points at.
    pub fn suggested_spot(&self, index: usize) -> Option<Spot> {
        let finding = self.finding(index);
        match finding.wide_fix() {
            Some(fix) if finding.suggest.is_none() => self.work().place(fix.at.as_ref()?),
            _ => self.findings().get(index).spot,
        }
    }

    /// Makes a finding's fix, and confirms the finding.
    pub fn take(&mut self, finding: usize) -> Result<Made, String> {
        let mut step = Step::default();
        let made = self.add_to_step(finding, &mut step)?;
        self.commit(step)?;
        Ok(made)
    }

    /// Takes each of these findings' fixes that it can, in their order, as one step. A dismissal is
    /// respected.
    pub fn take_each(&mut self, findings: &[usize]) -> Result<Taken, String> {
        let mut step = Step::default();
        let mut taken = Taken::default();
        for &finding in findings {
            let is_dismissed = self.ruling(finding) == Some(Ruling::Dismissed);
            if self.suggestion(finding).is_none() || is_dismissed || self.is_taken(finding) {
                continue;
            }
            match self.add_to_step(finding, &mut step) {
                Ok(made) => {
                    taken.count += 1;
                    taken.has_suggestions |= made == Made::AsSuggestion;
                }
                Err(_) => taken.left += 1,
            }
        }
        if taken.count == 0 {
            return Err("There is no fix here that can be taken".into());
        }
        self.commit(step)?;
        Ok(taken)
    }

    /// Whether a finding is ruled, and the words that its fix replaces have been changed.
    fn is_taken(&self, finding: usize) -> bool {
        let is_changed = |spot: Spot| {
            let fix = self.draft().fix(spot.position());
            fix.is_some_and(|fix| fix.touches(&spot.within(spot.first, fix.was.len())))
        };
        self.ruling(finding).is_some() && self.suggested_spot(finding).is_some_and(is_changed)
    }

    /// If the finding's fix cannot be made, `step` stays as it was.
    fn add_to_step(&self, finding: usize, step: &mut Step) -> Result<Made, String> {
        let text = self
            .suggestion(finding)
            .ok_or("This finding suggests no fix; edit the segment yourself")?;
        let made = if self.loaded().is_offer(finding) {
            // The service merges an offer that is confirmed.
            Made::InTheWork
        } else {
            let spot = self
                .suggested_spot(finding)
                .ok_or("The words that this fix replaces are not in the work")?;
            self.splice(spot, text, step)?
        };
        step.rulings
            .extend(self.ruling_change(finding, Ruling::Confirmed));
        Ok(made)
    }

    /// Puts `text` in place of `spot`, in all of its segments or in none.
    fn splice(&self, spot: Spot, text: &str, step: &mut Step) -> Result<Made, String> {
        let document = &self.work().documents[spot.document];
        let can_join = (spot.first..spot.last).all(|segment| document.line_end(segment).is_some());
        if !self.can_edit(spot.document) || !can_join {
            return Ok(Made::AsSuggestion);
        }
        let mut fixes = Vec::new();
        for segment in spot.segments() {
            let at = Position {
                document: spot.document,
                segment,
            };
            let was = self.work().text(at);
            let known = step.fix(at).or_else(|| self.draft().fix(at));
            let mut fix = known.cloned().unwrap_or_else(|| Fix::of(was));
            fix.joins_next |= segment < spot.last;

            let bytes = spot.within(segment, was.len());
            let words = if segment == spot.first { text } else { "" };
            let changes_words = !bytes.is_empty() || !words.is_empty();
            if changes_words {
                let fits = fix.add(bytes, words);
                if !fits {
                    return Err("These words have been changed already; edit the segment, or undo that change".into());
                }
            }
            fixes.push((at, fix));
        }
        for (at, fix) in fixes {
            step.set_fix(at, fix);
        }
        Ok(Made::InTheWork)
    }

    /// Makes the step, if the files' formats can hold its fixes.
    fn commit(&mut self, step: Step) -> Result<(), String> {
        let mut changes = step.rulings;
        for (document, fixes) in step.fixes {
            edits_of(&self.work().documents[document], &fixes)?;
            for (segment, fix) in fixes {
                let fix = if fix.changes_nothing() {
                    None
                } else {
                    Some(fix)
                };
                changes.push(Change::Fix(Position { document, segment }, fix));
            }
        }
        self.make_step(changes);
        Ok(())
    }

    /// Whether editing the segment under a finding is a way to confirm it.
    /// A person who dismissed the finding has said that it is wrong, so their edit is about
    /// something else.
    pub fn is_confirmed_by_edit(&self, finding: usize) -> bool {
        self.takes_ruling(finding) && self.ruling(finding) != Some(Ruling::Dismissed)
    }

    /// Gives a segment a new text. `prompted_by` is the finding that the person was looking at.
    /// Where the work cannot be changed, the text becomes a finding of their own, under `lens`.
    pub fn edit(
        &mut self,
        at: Position,
        text: &str,
        prompted_by: Option<usize>,
        lens: String,
    ) -> Result<Made, String> {
        let mut step = Step::default();
        if let Some(finding) = prompted_by.filter(|&finding| self.is_confirmed_by_edit(finding)) {
            step.rulings
                .extend(self.ruling_change(finding, Ruling::Confirmed));
        }
        if self.can_edit(at.document) {
            let mut fix = Fix::between(self.work().text(at), text);
            fix.joins_next = self
                .draft()
                .fix(at)
                .is_some_and(|earlier| earlier.joins_next);
            step.set_fix(at, fix);
            self.commit(step)?;
            return Ok(Made::InTheWork);
        }
        let suggestion = Finding {
            lens,
            says: SUGGESTED_WORDING.into(),
            suggest: Some(text.into()),
            at: Some(self.work().describe(Spot::whole(self.work(), at))),
            ..Finding::default()
        };
        let mut changes = step.rulings;
        changes.push(self.addition(suggestion));
        self.make_step(changes);
        Ok(Made::AsSuggestion)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reading::samples::{FIRST_LINE, finding, packet, reading};

    fn ruling_after_edit(found: Finding, ruling: Option<Ruling>) -> Option<Ruling> {
        let mut reading = reading(packet(&[("a.txt", "teh cat\n")], vec![found]));
        if let Some(ruling) = ruling {
            reading.rule(&[0], ruling);
        }
        reading
            .edit(FIRST_LINE, "the cat", Some(0), "reviewer".into())
            .unwrap();
        reading.ruling(0)
    }

    #[test]
    fn an_edit_confirms_a_finding_that_is_unruled() {
        assert_eq!(
            ruling_after_edit(finding("f1", "a.txt", "teh"), None),
            Some(Ruling::Confirmed)
        );
    }

    #[test]
    fn an_edit_keeps_a_dismissal_of_this_round_or_an_earlier_one() {
        let dismissed = Some(Ruling::Dismissed);
        let found = finding("f1", "a.txt", "cat");
        assert_eq!(ruling_after_edit(found.clone(), dismissed), dismissed);
        let earlier = Finding {
            dismissed_earlier: true,
            ..found
        };
        assert_eq!(ruling_after_edit(earlier, None), dismissed);
    }
}
