//! Which file an AI step writes, and whether it writes it whole or string by string.

use crate::flow::Step;
use crate::lens::blocking::blocking;
use crate::lens::step::{StepRun, is_output_of};
use crate::packet::File;
use crate::work::{Document, Layout, Work, extension};

/// The file that an AI step writes, as it stands before the step.
pub struct Target {
    pub file: File,
    pub method: Method,
}

#[derive(Clone, Copy)]
pub enum Method {
    WholeFile,
    /// Its strings are filled in one by one, so the model cannot break its syntax and its size has no limit.
    ByString,
}

impl Target {
    /// `made_before` names the files that the step made in earlier rounds.
    pub fn of(run: StepRun, made_before: &[String]) -> Self {
        if let Some((file, document)) = run
            .files()
            .find(|(file, _)| made_before.contains(&file.name))
        {
            let is_fillable = has_strings(document) && document.paired && document.editable;
            let method = if is_fillable {
                Method::ByString
            } else {
                Method::WholeFile
            };
            return Self {
                file: file.clone(),
                method,
            };
        }
        Self::translation(run).unwrap_or_else(|| Self::new_file(run))
    }

    /// A copy of one of the order's string files to fill in, if the step is a translation of one.
    fn translation(run: StepRun) -> Option<Self> {
        let step = run.step();
        let is_wanted = |file: &File| match &step.output {
            Some(output) => extension(output) == extension(&file.name),
            None => asks_for_translation(step),
        };
        let (template, document) =
            ordered_files(run).find(|(file, document)| has_strings(document) && is_wanted(file))?;
        // Gettext and XLIFF hold their own source, and are filled in where they are.
        if document.paired && step.output.is_none() {
            return Some(Self {
                file: template.clone(),
                method: Method::ByString,
            });
        }
        let name = step
            .output
            .clone()
            .unwrap_or_else(|| format!("{}.{}", step.name, extension(&template.name)));
        let source = (template.name != name).then(|| template.name.clone());
        let file = File {
            source,
            ..File::new(name, template.bytes.clone())
        };
        Some(Self {
            file,
            method: Method::ByString,
        })
    }

    /// An empty file, whose source is the first other file of the order.
    fn new_file(run: StepRun) -> Self {
        let step = run.step();
        let name = step
            .output
            .clone()
            .unwrap_or_else(|| format!("{}.md", step.name));
        let source = ordered_files(run)
            .map(|(file, _)| &file.name)
            .find(|source| **source != name)
            .cloned();
        Self {
            file: File {
                source,
                ..File::new(name, "")
            },
            method: Method::WholeFile,
        }
    }

    /// Reads the file with its source and the references, and no other work. It is the first document.
    pub fn read(&self, run: StepRun) -> Work {
        let mut files = vec![self.file.clone()];
        for file in run.job.files {
            if file.reference || self.is_made_from(&file.name) {
                files.push(File {
                    source: None,
                    ..file.clone()
                });
            }
        }
        blocking(|| Work::read(&files))
    }

    /// What its strings come from: its source, or else the file itself.
    pub fn template<'a>(&self, run: StepRun<'a>) -> Option<&'a Document> {
        let name = self.file.source.as_ref().unwrap_or(&self.file.name);
        run.work
            .documents
            .iter()
            .find(|document| document.name == *name)
    }

    pub fn is_made_from(&self, name: &str) -> bool {
        self.file.source.as_deref() == Some(name)
    }
}

fn asks_for_translation(step: &Step) -> bool {
    let prompt = step.prompt.as_deref().unwrap_or_default().to_lowercase();
    prompt.starts_with("translate") || prompt.starts_with("locali")
}

fn has_strings(document: &Document) -> bool {
    document.layout == Layout::Strings && !document.is_empty()
}

/// The files that are neither references nor the output of an earlier AI step.
fn ordered_files(run: StepRun<'_>) -> impl Iterator<Item = (&File, &Document)> {
    let earlier_steps = &run.job.service.steps[..run.index];
    run.files().filter(move |(file, _)| {
        !file.reference
            && !earlier_steps
                .iter()
                .any(|step| is_output_of(step, &file.name))
    })
}
