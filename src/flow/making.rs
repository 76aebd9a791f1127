//! Taking new work from its maker, and deciding whether a redo came to anything.

use std::collections::{HashMap, HashSet};

use super::machine::{Machine, no_work, take_in};
use super::{Action, Actor, Next};
use crate::packet::{File, FileRole, NextRound, Order, Problem, Review, file_roles};
use crate::work;

/// `old`, with each of `new` added or in the place of its namesake, whose source it keeps.
fn overlay(old: &[File], new: Vec<File>) -> Vec<File> {
    let mut places: HashMap<&str, usize> = old
        .iter()
        .enumerate()
        .map(|(at, file)| (file.name.as_str(), at))
        .collect();
    let mut files = old.to_vec();
    for file in new {
        match places.remove(file.name.as_str()) {
            Some(at) => {
                let (source, reference) =
                    (file.source.or(old[at].source.clone()), old[at].reference);
                files[at] = File {
                    source,
                    reference,
                    ..file
                };
            }
            None => files.push(file),
        }
    }
    files
}

impl Machine<'_> {
    /// The job's files with `files` over them, if those are within the limits and well named.
    pub fn with_files(&self, files: Vec<File>) -> Result<Vec<File>, Problem> {
        let files = overlay(self.files(), files);
        work::check_files(&files).map(|()| files)
    }

    fn add_files(&mut self, files: Vec<File>) -> Result<bool, String> {
        Ok(!files.is_empty()
            && self.set_files(self.with_files(files).map_err(|problem| problem.detail)?))
    }

    pub fn take_merged(&mut self, files: Vec<File>) -> Result<Next, String> {
        self.add_files(files)?;
        let merged: HashSet<_> = self.current().into_iter().collect();
        self.state.pending.retain(|index| !merged.contains(index));
        Ok(self.finish_turn())
    }

    pub fn take_made(&mut self, files: Vec<File>) -> Result<Next, String> {
        let names: Vec<_> = files.iter().map(|file| file.name.clone()).collect();
        let changed = self.add_files(files)?;
        if self.files().is_empty() {
            return Err("it made no file".into());
        }
        self.note_made(names);
        Ok(self.made(changed, Vec::new()))
    }

    pub fn note_made(&mut self, names: impl IntoIterator<Item = String>) {
        let step = self.turn().step;
        let made = &mut self.state.progress[step].made;
        made.extend(names);
        made.sort_unstable();
        made.dedup();
    }

    pub fn take_next_round(&mut self, round: NextRound) -> Result<Next, Problem> {
        self.refuse_stale(&round.digest)?;
        if round.files.is_empty() {
            return Err(no_work());
        }
        // The submitter replaces their own work, and cannot be expected to send what other steps made.
        let made_here = self
            .state
            .progress
            .iter()
            .flat_map(|progress| &progress.made);
        let stays: HashSet<_> = round
            .files
            .iter()
            .map(|file| &file.name)
            .chain(made_here)
            .collect();
        let mut kept = Vec::new();
        let mut sources = HashSet::new();
        for (file, role) in self.files().iter().zip(file_roles(self.files())) {
            sources.extend((role == FileRole::Source).then(|| file.name.clone()));
            kept.extend(
                (role != FileRole::Work || stays.contains(&file.name)).then(|| file.clone()),
            );
        }
        let mut files = overlay(&kept, round.files);
        // A source whose work is gone must not turn into work.
        for (role, file) in file_roles(&files).into_iter().zip(&mut files) {
            file.reference |= role == FileRole::Work && sources.contains(&file.name);
        }
        if !file_roles(&files).contains(&FileRole::Work) {
            return Err(no_work());
        }
        let order = Order {
            files,
            reviews: round.reviews,
            ..Order::default()
        };
        let (order, _) = take_in(order, self.service, &mut self.state)?;
        let changed = self.set_files(order.files);
        Ok(self.made(changed, order.reviews))
    }

    /// A maker, of any kind, has finished. `brought` are the reviews that came with the work.
    pub fn made(&mut self, changed: bool, brought: Vec<Review>) -> Next {
        let round = self.round();
        self.note(None);
        if let (Some(names), Some(files)) = (&mut self.state.changed_since_pass, &self.files) {
            let before: HashMap<_, _> = self
                .stored
                .files
                .iter()
                .map(|file| (&file.name, &file.bytes))
                .collect();
            let differing = files
                .iter()
                .filter(|file| before.get(&file.name) != Some(&&file.bytes));
            names.extend(differing.map(|file| file.name.clone()));
        }
        if !self.turn().redo {
            self.keep_brought(brought, round);
            return self.finish_turn();
        }
        self.new_round = true;
        if !changed {
            if !brought.is_empty() {
                self.state.pending.clear();
                self.keep_brought(brought, round);
            }
            return self.disappoint("the redo changed nothing".into(), true);
        }
        let sender = self.state.sender.as_ref().map(|sender| sender.step);
        let asked_again = |step: usize| {
            self.service.steps[step].role().is_none() && self.state.progress[step].redos > 1
        };
        if self.step().actor() == Actor::Ai
            && !self.state.is_sandbox()
            && sender.is_some_and(asked_again)
        {
            return self.ask(Action::Compare);
        }
        self.accept_redo(brought)
    }

    pub fn accept_redo(&mut self, brought: Vec<Review>) -> Next {
        self.state.pending.clear();
        self.keep_brought(brought, self.round() - 1);
        self.finish_turn()
    }

    pub fn disappoint(&mut self, why: String, same_bytes: bool) -> Next {
        let sender = self.state.sender.clone().expect("a redo has a sender");
        self.state.plan.finish_turn();
        self.state.plan.disappoint(&sender, why, same_bytes);
        self.go_on()
    }
}
