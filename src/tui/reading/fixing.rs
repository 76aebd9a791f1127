//! Taking a suggested fix, editing a segment, and swapping a file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::draft::Fix;
use super::{Answer, Change, Loaded, Reading};
use crate::packet::{File, FileRole, Finding, Ruling};
use crate::tui::text::count;
use crate::tui::words;
use crate::work::{Position, Spot};

const AS_SUGGESTION: &str =
    "This work is read-only here, so the fix goes with your verdict as a suggestion";

impl Reading {
    pub fn can_edit(&self, document: usize) -> bool {
        self.packet().editable && self.work().documents[document].editable
    }

    /// A finding's fix is for the words that it quoted, so one that was moved has none.
    pub fn suggestion(&self, entry: usize) -> Option<&str> {
        let finding = Some(self.finding(entry))
            .filter(|_| self.packet().editable || self.takes_ruling(entry))?;
        let words = finding
            .suggest
            .as_deref()
            .or_else(|| finding.wide_fix()?.suggest.as_deref());
        words.filter(|_| !self.draft.moved.contains_key(&finding.id))
    }

    /// What the suggestion replaces. A linter's fix often reaches past the words that it points at.
    pub fn suggested_spot(&self, entry: usize) -> Option<Spot> {
        let finding = self.finding(entry);
        match finding.wide_fix().filter(|_| finding.suggest.is_none()) {
            Some(fix) => self.work().place(fix.at.as_ref()?),
            None => self.findings.entries[entry].spot,
        }
    }

    pub fn take(&mut self) -> Answer {
        let entry = self.current()?;
        let (mut fixes, mut changes) = (BTreeMap::new(), Vec::new());
        let made = self.gather(entry, &mut fixes, &mut changes)?;
        self.commit(fixes, changes)?;
        let next = self.go_on();
        Ok(if made {
            next
        } else {
            Some(AS_SUGGESTION.into())
        })
    }

    /// The narrowest go first: a fix that sorts lines would otherwise shut out each fix within them.
    pub fn take_all(&mut self) -> Answer {
        let mut entries: Vec<_> = self.findings.onward().collect();
        entries.sort_by_cached_key(|&entry| {
            self.suggested_spot(entry)
                .map(|spot| (spot.last - spot.first, spot.end.saturating_sub(spot.start)))
        });
        self.take_each(entries)
    }

    pub fn take_each(&mut self, entries: Vec<usize>) -> Answer {
        let (mut fixes, mut changes, mut taken, mut left, mut all_made) =
            (BTreeMap::new(), Vec::new(), 0, 0, true);
        for entry in entries {
            if self.suggestion(entry).is_some()
                && self.ruling(entry) != Some(Ruling::Dismissed)
                && !self.is_fixed(entry)
            {
                match self.gather(entry, &mut fixes, &mut changes) {
                    Ok(made) => (taken, all_made) = (taken + 1, all_made && made),
                    Err(_) => left += 1,
                }
            }
        }
        if taken == 0 {
            return Err("There is no fix here that can be taken".into());
        }
        self.commit(fixes, changes)?;
        self.go_on();
        let how = if all_made { "" } else { ", as suggestions" };
        let left = if left > 0 {
            format!("; {left} could not be made, and are left for you")
        } else {
            String::new()
        };
        Ok(Some(format!("Took {}{how}{left}", count(taken, "fix"))))
    }

    /// Whether it is confirmed, and its words have been changed.
    fn is_fixed(&self, entry: usize) -> bool {
        let is_changed = |spot: Spot| {
            let words = spot.within(spot.first, self.work().text(spot.position()).len());
            self.draft
                .fix(spot.position())
                .is_some_and(|fix| fix.touches(&words))
        };
        self.ruling(entry).is_some() && self.suggested_spot(entry).is_some_and(is_changed)
    }

    /// Adds `entry`'s fix to those being gathered. False if it can only be a suggestion.
    fn gather(
        &self,
        entry: usize,
        fixes: &mut BTreeMap<Position, Fix>,
        changes: &mut Vec<Change>,
    ) -> Result<bool, String> {
        let text = self
            .suggestion(entry)
            .ok_or("This finding suggests no fix; edit the segment yourself")?;
        let confirm = self.ruling_on(entry, Ruling::Confirmed);
        if self.loaded.is_offer(entry) {
            changes.extend(confirm);
            return Ok(true);
        }
        let spot = self
            .suggested_spot(entry)
            .ok_or("The words that this fix replaces are not in the work")?;
        let document = &self.work().documents[spot.document];
        let made = self.can_edit(spot.document)
            && (spot.first..spot.last).all(|at| document.line_end(at).is_some());
        if made {
            fixes.extend(self.spliced(spot, text, fixes)?);
        }
        changes.extend(confirm);
        Ok(made)
    }

    /// The segments of `spot` once `text` stands in its place.
    fn spliced(
        &self,
        spot: Spot,
        text: &str,
        gathered: &BTreeMap<Position, Fix>,
    ) -> Result<Vec<(Position, Fix)>, String> {
        let fix = |segment| {
            let at = Position {
                segment,
                ..spot.position()
            };
            let was = self.work().text(at);
            let known = gathered.get(&at).or_else(|| self.draft.fix(at));
            let mut fix = known.cloned().unwrap_or_else(|| Fix {
                was: was.into(),
                ..Fix::default()
            });
            let range = spot.within(segment, was.len());
            let text = if segment == spot.first { text } else { "" };
            fix.joins_next |= segment < spot.last;
            match range.is_empty() && text.is_empty() || fix.add(range, text) {
                true => Ok((at, fix)),
                false => Err(
                    "These words have been changed already; edit the segment, or undo that change"
                        .to_owned(),
                ),
            }
        };
        (spot.first..=spot.last)
            .filter(|&at| at == spot.first || at < spot.last || spot.end > 0)
            .map(fix)
            .collect()
    }

    /// Makes the fixes, if their files can hold them.
    fn commit(
        &mut self,
        fixes: BTreeMap<Position, Fix>,
        mut changes: Vec<Change>,
    ) -> Result<(), String> {
        let texts: Vec<_> = fixes.iter().map(|(at, fix)| (*at, fix.text())).collect();
        for texts in texts.chunk_by(|a, b| a.0.document == b.0.document) {
            let changes: Vec<_> = texts
                .iter()
                .map(|(at, text)| (at.segment, text.as_str()))
                .collect();
            self.work().documents[texts[0].0.document].splice(&changes)?;
        }
        let matters = |fix: &Fix| fix.joins_next || !fix.splices.is_empty();
        changes.extend(
            fixes
                .into_iter()
                .map(|(at, fix)| Change::Fix(at, Some(fix).filter(matters))),
        );
        self.change(changes);
        Ok(())
    }

    /// The current finding, if it is on the row of `at`.
    pub fn current_at(&self, at: Position) -> Option<usize> {
        self.findings
            .at(at)
            .find(|&entry| Some(entry) == self.findings.current)
    }

    /// The bytes of `at`'s text, as it now reads, that `entry` is about.
    pub fn quoted(&self, entry: usize, at: Position) -> Option<std::ops::Range<usize>> {
        let spot = self.findings.entries[entry].spot?;
        let is_here =
            spot.document == at.document && (spot.first..=spot.last).contains(&at.segment);
        let range = is_here.then(|| spot.within(at.segment, self.work().text(at).len()))?;
        Some(
            self.draft
                .fix(at)
                .map_or(range.clone(), |fix| fix.follow(&range)),
        )
    }

    pub fn edit(&mut self, at: Position, text: &str) -> Answer {
        if text == self.text(at) {
            return Ok(Some("Nothing was changed".into()));
        }
        let entry = self.current_at(at);
        let confirm =
            Vec::from_iter(entry.and_then(|entry| self.ruling_on(entry, Ruling::Confirmed)));
        let goes_on = !confirm.is_empty();
        let was = self.work().text(at);
        let said = if self.can_edit(at.document) {
            let splices = words::differences(was, text)
                .into_iter()
                .map(|(old, new)| (old, text[new].to_owned()));
            let joins_next = self.draft.fix(at).is_some_and(|fix| fix.joins_next);
            self.commit(
                [(
                    at,
                    Fix {
                        was: was.into(),
                        splices: splices.collect(),
                        joins_next,
                    },
                )]
                .into(),
                confirm,
            )?;
            None
        } else {
            let (says, suggest) = ("Suggested wording".into(), Some(text.into()));
            let place = self.work().describe(self.whole(at));
            self.add_finding(
                Finding {
                    lens: self.own_lens(),
                    says,
                    suggest,
                    at: Some(place),
                    ..Finding::default()
                },
                confirm,
            );
            self.findings.current = entry.or(self.findings.current);
            Some(AS_SUGGESTION.to_owned())
        };
        let next = if goes_on { self.go_on() } else { None };
        Ok(said.or(next))
    }

    pub fn whole(&self, at: Position) -> Spot {
        Spot {
            document: at.document,
            first: at.segment,
            start: 0,
            last: at.segment,
            end: self.work().text(at).len(),
        }
    }

    /// The file on screen, with the person's fixes.
    pub fn file(&self) -> Result<File, String> {
        Ok(self
            .draft
            .files(&self.loaded)?
            .swap_remove(self.part().document))
    }

    /// The same, if it may be swapped for another.
    pub fn replaceable_file(&self) -> Result<File, String> {
        match self.document().role {
            _ if !self.packet().editable => Err("This step cannot change the work".into()),
            _ if self.replacing => Err("The last file is still being read".into()),
            FileRole::Work if self.loaded.files[self.part().document].read_only => {
                Err("This work came from standard input, so there is no file to change".into())
            }
            FileRole::Work => self.file(),
            _ => Err("Only work can be changed, and this file is its source or a reference".into()),
        }
    }

    /// Gives an empty file its first text. There is little to read, so it is read here.
    pub fn write(&mut self, text: &str) -> Answer {
        let file = File {
            bytes: format!("{}\n", text.trim_end()).into(),
            ..self.replaceable_file()?
        };
        self.replace(file.clone(), Arc::new(self.loaded.with(&file)));
        Ok(None)
    }

    /// The new file already holds the fixes that were made to the old one.
    pub fn replace(&mut self, file: File, loaded: Arc<Loaded>) {
        let loaded = match Arc::ptr_eq(&loaded.packet, &self.loaded.packet) {
            true => loaded,
            false => Arc::new(Loaded::new(
                self.loaded.packet.clone(),
                loaded.files.clone(),
                loaded.work.clone(),
            )),
        };
        let document = loaded
            .files
            .iter()
            .position(|other| other.name == file.name)
            .unwrap_or_default();
        let fixed = self
            .draft
            .fixes
            .get(&document)
            .into_iter()
            .flat_map(BTreeMap::keys);
        let mut changes: Vec<_> = fixed
            .map(|&segment| Change::Fix(Position { document, segment }, None))
            .collect();
        changes.push(Change::Replace(file.name.clone(), Some(file), loaded));
        self.change(changes);
    }
}

impl Spot {
    /// Its bytes in one of its segments, which is `length` bytes long.
    pub(in crate::tui) fn within(self, segment: usize, length: usize) -> std::ops::Range<usize> {
        (if segment == self.first { self.start } else { 0 })..if segment == self.last {
            self.end
        } else {
            length
        }
    }
}
