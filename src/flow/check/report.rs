//! Gathering complaints, and finding the place of each in the file's text.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::fault::{Complaint, Fault};

/// One part of the way from the top of the file to a value in it.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Key(&'a str),
    Item(usize),
}

pub struct Report<'a> {
    /// The whole file, with the span of each value.
    root: Spanned<DeValue<'a>>,
    /// The index of the step that was added as the default review. It is in no line of the file.
    default_review: Option<usize>,
    faults: Vec<Fault>,
}

impl<'a> Report<'a> {
    pub fn new(file: DeTable<'a>, default_review: Option<usize>) -> Self {
        Self {
            root: Spanned::new(0..0, DeValue::Table(file)),
            default_review,
            faults: Vec::new(),
        }
    }

    /// Adds complaints about the table at this path.
    pub fn add(&mut self, table: &[Part], complaints: impl IntoIterator<Item = Complaint>) {
        for complaint in complaints {
            let path = table.iter().copied().chain(complaint.key.map(Part::Key));
            let span = self.span(path);
            self.faults.push(complaint.into_fault(span));
        }
    }

    /// Adds complaints about the service's step at this index.
    pub fn add_for_step(&mut self, step: usize, complaints: impl IntoIterator<Item = Complaint>) {
        match self.default_review {
            Some(added) if step == added => {
                // That step is made from two keys at the top of the file.
                let at_top = |complaint: Complaint| match complaint.key {
                    Some("lenses") => complaint,
                    _ => complaint.at("review"),
                };
                self.add(&[], complaints.into_iter().map(at_top));
            }
            Some(added) if step > added => {
                self.add(&[Part::Key("step"), Part::Item(step - 1)], complaints);
            }
            Some(_) | None => self.add(&[Part::Key("step"), Part::Item(step)], complaints),
        }
    }

    /// Whether there is no error so far.
    pub fn is_sound(&self) -> bool {
        self.faults.iter().all(|fault| fault.is_warning)
    }

    /// In the order of the file.
    pub fn into_faults(mut self) -> Vec<Fault> {
        self.faults.sort_by_key(|fault| fault.span.start);
        self.faults
    }

    /// The bytes of the value at `path`, or of the last value on the way there that the file has.
    fn span<'p>(&self, path: impl Iterator<Item = Part<'p>>) -> Range<usize> {
        let mut value = &self.root;
        for part in path {
            let inner = match part {
                Part::Key(key) => value.get_ref().get(key),
                Part::Item(index) => value.get_ref().get(index),
            };
            let Some(inner) = inner else { break };
            value = inner;
        }
        value.span()
    }
}
