//! A model lens: every window is asked the blind check and the menu, and asked again without each pick.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use futures_util::{StreamExt, stream};

use super::definition::{Lens, Question};
use super::model::{Answer, Model, Pick};
use super::review::Looked;
use super::window::{self, Window};
use super::{Failure, Run, blocking};
use crate::flow::ModelApi;
use crate::packet::{FileRole, Finding, RunnerUp};

pub const THRESHOLD: f64 = 0.5;
const PICKS: usize = 10;

struct Asking<'a> {
    run: Run<'a>,
    lens: &'a Lens,
    question: &'a Question,
    model: &'a Model<'a>,
    /// One window has failed, so the lens cannot pass the work and further calls are wasted.
    failed: AtomicBool,
}

pub async fn look(run: Run<'_>, lens: &Lens, question: &Question) -> Looked {
    let mut documents = run
        .work
        .documents
        .iter()
        .filter(|document| document.role == FileRole::Work);
    if question.needs_source
        && !documents.any(|document| document.paired || document.source.is_some())
    {
        return Looked::failed("the work has no source to compare with; name one with --source");
    }
    let model = match run.model(lens.def.model.as_deref()) {
        Ok(model) => model,
        Err(failure) => return Looked::failed(failure),
    };
    let brief = run.brief();
    let windows = blocking(|| windows(run, &model, brief.as_deref()));
    if windows.is_empty() {
        return Looked::failed("the work has no text to look at");
    }
    let asking = Asking {
        run,
        lens,
        question,
        model: &model,
        failed: AtomicBool::new(false),
    };
    let (total, mut done, mut all) = (windows.len(), 0, Looked::default());
    let asked: Vec<_> = windows
        .into_iter()
        .map(|window| asking.search(window))
        .collect();
    let mut answers = stream::iter(asked).buffered(model.concurrency());
    while let Some(looked) = answers.next().await {
        all.findings.extend(looked.findings);
        all.doubt = all.doubt.or(looked.doubt);
        all.cut.extend(looked.cut);
        done += 1;
        (run.job.progress)(&format!(
            "{}: {done} of {total} windows, {} found",
            lens.name,
            all.findings.len()
        ));
    }
    all.cut.sort();
    all.cut.dedup();
    Looked {
        cost: model.account.spent(),
        model: model.answered_as(),
        ..all
    }
}

pub fn windows<'a>(run: Run<'a>, model: &Model, brief: Option<&'a str>) -> Vec<Window<'a>> {
    window::cover(
        run.work,
        window::items(run.work),
        brief,
        model.room(),
        model.menu_size(),
    )
}

/// The calls that clean work would take, and about what they would cost if the model has prices.
pub fn estimate(run: Run, lens: &Lens) -> Result<(usize, Option<f64>), Failure> {
    const QUESTION_TOKENS: usize = 300;
    let (model, brief) = (run.model(lens.def.model.as_deref())?, run.brief());
    let windows = windows(run, &model, brief.as_deref());
    let input = windows
        .iter()
        .map(|window| window.numbered().to_string().len() / 3 + QUESTION_TOKENS)
        .sum();
    let output = if model.api == ModelApi::Jev {
        0
    } else {
        10 * windows.len()
    };
    Ok((
        windows.len(),
        model.is_priced().then(|| model.price(input, output)),
    ))
}

impl Asking<'_> {
    async fn search(&self, window: Window<'_>) -> Looked {
        let mut looked = Looked::default();
        let threshold = self.lens.def.threshold.unwrap_or(THRESHOLD);
        let cap = self.lens.def.max_findings.unwrap_or(PICKS).max(1);
        let mut pending = vec![window];
        while let Some(mut window) = pending.pop().filter(|_| !self.failed.load(Relaxed)) {
            if looked.findings.len() == cap {
                let stopped =
                    format!("it stopped at {cap} findings in one window, and there may be more");
                // The findings that it did not reach could be the grave ones.
                let bar = self.run.step().bar();
                let flagged = looked
                    .findings
                    .iter()
                    .any(|found| self.lens.def.severity.unwrap_or(found.severity) >= bar);
                looked.doubt = (!flagged).then(|| stopped.clone());
                looked.cut.push(stopped);
                break;
            }
            let answer = self.model.ask(&window, self.question, threshold).await;
            looked.cut.extend(window.cuts());
            match answer {
                Ok(Answer { pick: None, .. }) => {}
                Ok(Answer {
                    probability,
                    pick: Some(pick),
                }) => {
                    looked
                        .findings
                        .push(self.finding(&window, probability, &pick));
                    if let Some(item) = pick.item.filter(|_| window.items.len() > 1) {
                        window.items.remove(item);
                        window.asked_again = true;
                        pending.push(window);
                    }
                }
                Err(failure) => match window
                    .halves()
                    .filter(|_| matches!(failure, Failure::TooLong))
                {
                    Some([first, second]) => pending.extend([second, first]),
                    None => {
                        self.failed.store(true, Relaxed);
                        looked.doubt = Some(failure.to_string());
                    }
                },
            }
        }
        looked
    }

    fn finding(&self, window: &Window, probability: f64, pick: &Pick) -> Finding {
        let (work, item) = (self.run.work, pick.item.map(|item| &window.items[item]));
        let runner_up = |&(item, probability): &(usize, f64)| RunnerUp {
            at: window.items[item].place(work),
            probability,
        };
        Finding {
            severity: pick.severity,
            says: pick
                .says
                .clone()
                .unwrap_or_else(|| self.question.says.clone()),
            at: item.map(|item| item.place(work)),
            suggest: pick
                .suggest
                .clone()
                .filter(|suggest| item.is_some_and(|item| item.text(work) != suggest)),
            probability: Some(probability),
            runners_up: pick.runners_up.iter().map(runner_up).collect(),
            ..Finding::default()
        }
    }
}
