//! A model as a lens. Each window is asked the blind check and the menu, and is asked again without
//! each pick until the check says no.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::{StreamExt, stream};

use super::lens::Lens;
use crate::flow::ModelApi;
use crate::lens::blocking::blocking;
use crate::lens::failure::Failure;
use crate::lens::model::{Model, Pick};
use crate::lens::report::{NO_SOURCE, Report};
use crate::lens::step::StepRun;
use crate::lens::window::{self, Window};
use crate::lens::wording::Question;
use crate::packet::{FileRole, Finding, RunnerUp};
use crate::work::Work;

/// How many findings one window may give, unless the lens's table says otherwise.
const DEFAULT_MAX_FINDINGS: usize = 10;

/// What model lenses would take on work in which they find nothing. Each finding takes another call or two.
#[derive(Debug, Default)]
pub struct Estimate {
    pub calls: usize,
    /// `None` if a model has no prices.
    pub usd: Option<f64>,
}

pub async fn look(run: StepRun<'_>, lens: &Lens, question: &Question) -> Report {
    let has_source = run
        .documents(FileRole::Work)
        .any(|document| document.paired || document.source.is_some());
    if question.needs_source && !has_source {
        return Report::failed(NO_SOURCE);
    }
    let model = match lens.model(run) {
        Ok(model) => model,
        Err(failure) => return Report::failed(failure),
    };
    let brief = run.brief();
    let windows = blocking(|| windows(run.work, &model, brief.as_deref()));
    if windows.is_empty() {
        return Report::failed("the work has no text to look at");
    }
    let search = Search {
        run,
        lens,
        question,
        model: &model,
        has_failed: AtomicBool::new(false),
    };
    let report = search.in_all(windows).await;
    Report {
        cost_usd: model.spent(),
        model: model.answered_as(),
        ..report
    }
}

/// All of the work, in windows that each make one of the model's menus.
pub fn windows<'a>(work: &'a Work, model: &Model, brief: Option<&'a str>) -> Vec<Window<'a>> {
    window::cover(work, window::passages(work), brief, model.menu_limits())
}

pub fn estimate(run: StepRun, lens: &Lens) -> Result<Estimate, Failure> {
    const BYTES_A_TOKEN: usize = 3;
    const QUESTION_TOKENS: usize = 300;
    let model = lens.model(run)?;
    let brief = run.brief();
    let windows = windows(run.work, &model, brief.as_deref());
    let tokens_of =
        |window: &Window| window.numbered().to_string().len() / BYTES_A_TOKEN + QUESTION_TOKENS;
    let input_tokens = windows.iter().map(tokens_of).sum();
    let reply_tokens = match model.api {
        ModelApi::Jev => 0,
        ModelApi::Openai => 10,
    };
    let usd = model.price(input_tokens, reply_tokens * windows.len());
    Ok(Estimate {
        calls: windows.len(),
        usd: model.is_priced().then_some(usd),
    })
}

/// One lens's search through the work.
struct Search<'a> {
    run: StepRun<'a>,
    lens: &'a Lens,
    question: &'a Question,
    model: &'a Model<'a>,
    /// Once a window has failed the lens cannot pass the work, so further calls would be wasted.
    has_failed: AtomicBool,
}

impl Search<'_> {
    async fn in_all(&self, windows: Vec<Window<'_>>) -> Report {
        let total = windows.len();
        let searches: Vec<_> = windows
            .into_iter()
            .map(|window| self.in_window(window))
            .collect();
        let mut reports = stream::iter(searches).buffered(self.model.concurrency());
        let mut all = Report::default();
        let mut done = 0;
        while let Some(report) = reports.next().await {
            all.findings.extend(report.findings);
            all.doubt = all.doubt.or(report.doubt);
            all.cut.extend(report.cut);
            done += 1;
            self.run.report_progress(&format!(
                "{}: {done} of {total} windows, {} found",
                self.lens.name,
                all.findings.len()
            ));
        }
        all.cut.sort();
        all.cut.dedup();
        all
    }

    async fn in_window(&self, window: Window<'_>) -> Report {
        let max_findings = self
            .lens
            .def
            .max_findings
            .unwrap_or(DEFAULT_MAX_FINDINGS)
            .max(1);
        let mut report = Report::default();
        let mut pending = vec![window];
        while let Some(window) = pending.pop() {
            if self.has_failed.load(Relaxed) {
                break;
            }
            if report.findings.len() == max_findings {
                self.note_early_stop(&mut report);
                break;
            }
            let answer = self
                .model
                .search(&window, self.question, self.lens.threshold())
                .await;
            report.cut.extend(window.cuts());
            match answer {
                Ok(None) => {}
                Ok(Some(sighting)) => {
                    let picked = sighting.pick.passage;
                    report.findings.push(self.finding(
                        &window,
                        sighting.probability,
                        sighting.pick,
                    ));
                    pending.extend(picked.and_then(|passage| window.without(passage)));
                }
                Err(Failure::TooLong) if let Some([first, second]) = window.halves() => {
                    pending.extend([second, first])
                }
                Err(failure) => {
                    self.has_failed.store(true, Relaxed);
                    report.doubt = Some(failure.to_string());
                }
            }
        }
        report
    }

    fn note_early_stop(&self, report: &mut Report) {
        let stopped = format!(
            "it stopped at {} findings in one window, and there may be more",
            report.findings.len()
        );
        let bar = self.run.step().bar();
        // If those that it found are all slight, the ones that it did not reach could be the grave ones.
        if report
            .findings
            .iter()
            .all(|finding| self.lens.severity_of(finding) < bar)
        {
            report.doubt = Some(stopped.clone());
        }
        report.cut.push(stopped);
    }

    fn finding(&self, window: &Window, probability: f64, pick: Pick) -> Finding {
        let work = self.run.work;
        let passage = pick.passage.map(|index| &window.passages[index]);
        let changes_passage =
            |suggest: &String| passage.is_some_and(|passage| passage.text(work) != suggest);
        let runners_up = pick.runners_up.iter().map(|candidate| RunnerUp {
            at: window.passages[candidate.passage].place(work),
            probability: candidate.probability,
        });
        Finding {
            severity: pick.severity,
            says: pick.says.unwrap_or_else(|| self.question.says.clone()),
            at: passage.map(|passage| passage.place(work)),
            suggest: pick.suggest.filter(changes_passage),
            probability: Some(probability),
            runners_up: runners_up.collect(),
            ..Finding::default()
        }
    }
}
