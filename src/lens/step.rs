//! One step of one job, with all that it may use while it is carried out.

use std::collections::BTreeMap;

use super::budget::Budget;
use super::failure::Failure;
use super::model::{Model, Models};
use super::turns::ProgramTurns;
use crate::flow::{Actor, LensDef, Service, Step};
use crate::packet::{Extra, File, FileRole, Review};
use crate::work::{Document, Work};

/// Where an affirmative review's additions go when the work cannot be edited.
pub const ADDITIONS_FILE: &str = "additions.md";

/// What all jobs share: the settings, the keys, and the caps on what runs at once.
pub struct Shared {
    pub models: Models,
    /// The lenses that `config.toml` defines.
    pub lenses: BTreeMap<String, LensDef>,
    pub environment: BTreeMap<String, String>,
    pub program_turns: ProgramTurns,
}

/// What an effect may read of its job.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub service: &'a Service,
    pub files: &'a [File],
    /// The files that differed in the last round, as they were then. Only `Action::Compare` reads them.
    pub previous: &'a [File],
    /// Every review so far. A redo and a merge read them, and no lens does.
    pub reviews: &'a [Review],
    pub input: &'a Extra,
    pub budget: &'a dyn Budget,
    /// Is told, a line at a time, how far the work has come.
    pub progress: &'a (dyn Fn(&str) + Sync),
}

#[derive(Clone, Copy)]
pub struct StepRun<'a> {
    pub shared: &'a Shared,
    pub job: Job<'a>,
    /// The step's index in the service.
    pub index: usize,
    /// The job's files, read.
    pub work: &'a Work,
}

impl<'a> StepRun<'a> {
    pub fn step(&self) -> &'a Step {
        &self.job.service.steps[self.index]
    }

    /// What the work was meant to be, as reviewers are told it.
    pub fn brief(&self) -> Option<String> {
        self.job.service.brief(self.index, self.job.input)
    }

    pub fn report_progress(&self, line: &str) {
        (self.job.progress)(line);
    }

    /// The model that is `named`, or else the step's, the service's, or the default.
    pub fn model(&self, named: Option<&str>) -> Result<Model<'a>, Failure> {
        let Job {
            service, budget, ..
        } = self.job;
        let named = named.or(self.step().model.as_deref());
        self.shared
            .models
            .choose(named, service, &self.shared.environment, budget)
    }

    /// Each of the job's files, with the document that it was read as.
    pub fn files(&self) -> impl Iterator<Item = (&'a File, &'a Document)> + use<'a> {
        self.job.files.iter().zip(&self.work.documents)
    }

    pub fn file_named(&self, name: &str) -> Option<&'a File> {
        self.job.files.iter().find(|file| file.name == name)
    }

    pub fn documents(&self, role: FileRole) -> impl Iterator<Item = &'a Document> + use<'a> {
        self.work
            .documents
            .iter()
            .filter(move |document| document.role == role)
    }

    /// The name of the file that the step under review made, or failing that of the last work file.
    pub fn main_file(&self) -> &'a str {
        let service = self.job.service;
        let names = || {
            self.documents(FileRole::Work)
                .map(|document| document.name.as_str())
        };
        let made = service
            .maker_of(self.index)
            .and_then(|maker| names().find(|name| is_output_of(&service.steps[maker], name)));
        made.or_else(|| names().last()).unwrap_or(ADDITIONS_FILE)
    }
}

/// Whether `maker` is an AI step that would give its file this name.
pub fn is_output_of(maker: &Step, name: &str) -> bool {
    if !maker.makes_work() || maker.actor() != Actor::Ai {
        return false;
    }
    match &maker.output {
        Some(output) => output == name,
        None => name
            .rsplit_once('.')
            .is_some_and(|(stem, _)| stem == maker.name),
    }
}
