//! What a person is asked, and what they may answer.

use std::collections::BTreeSet;

use super::files::has_work;
use super::job::ChangingJob;
use crate::flow::change::Next;
use crate::flow::new_task::NewTask;
use crate::packet::{
    File, HandOff, JobState, Problem, ProblemCode, Review, Severity, Shortfall, TaskKind, Verdict,
    Visit, When,
};

/// Gives the turn in hand to a person.
pub fn open_task(job: &mut ChangingJob) -> Next {
    if job.step().makes_work() {
        give_maker_a_file(job);
    }
    job.state.job_state = JobState::Waiting;
    Next::Task(Box::new(new_task(job)))
}

/// Opens the same task again, for another role. `by` is the name of whoever handed it off.
pub fn hand_off(job: &mut ChangingJob, by: &str, hand_off: &HandOff) -> Result<Next, Problem> {
    let HandOff { role, note } = hand_off;
    let roles = hand_off_roles(job);
    if !roles.contains(role) {
        let choice = if roles.is_empty() {
            "nobody".into()
        } else {
            roles.join(" or ")
        };
        let detail = format!("this task cannot be handed to {role}; it can go to {choice}");
        return Err(Problem::new(ProblemCode::BadHandOff, detail));
    }
    job.state.handed_to = Some(role.clone());
    let mut task = new_task(job);
    task.why = format!("{by} handed it off");
    let note = note.trim();
    if !note.is_empty() {
        task.handed_note = Some(format!("{by}: {note}"));
    }
    Ok(Next::Task(Box::new(task)))
}

/// The role that the task in hand is for.
pub fn role<'a>(job: &'a ChangingJob) -> &'a str {
    let handed_to = job.state.handed_to.as_deref();
    let role = handed_to.or(job.step().role());
    role.expect("a task is a person's")
}

pub fn allowed_verdicts(job: &ChangingJob) -> Vec<Verdict> {
    let makes_work = job.step().makes_work();
    let wanted = &job.state.wanted_verdicts;
    let mut allowed = Verdict::ALL.to_vec();
    allowed.retain(|verdict| {
        let is_wanted = wanted.is_empty() || wanted.contains(verdict);
        match verdict {
            // A maker's pass only hands their work in, so the submitter need not want it.
            Verdict::Pass => is_wanted || makes_work,
            Verdict::Flagged => is_wanted && !makes_work && job.redo_maker().is_ok(),
            Verdict::Rejected => is_wanted,
        }
    });
    if allowed.is_empty() {
        // A task that takes no verdict would wait for ever.
        return vec![Verdict::Rejected];
    }
    allowed
}

/// A person's work arrives as edits, so there has to be a file to edit.
fn give_maker_a_file(job: &mut ChangingJob) {
    let step = job.step();
    let name = match &step.output {
        Some(name) => name.clone(),
        None if has_work(job.files()) => return,
        None => format!("{}.md", step.name),
    };
    if job.files().iter().any(|file| file.name == name) {
        return;
    }
    let mut files = job.files().to_vec();
    files.push(File::new(&name, ""));
    job.set_files(files);
    job.record_made([name]);
}

fn hand_off_roles(job: &ChangingJob) -> Vec<String> {
    let mut roles = job.step().hand_off.clone();
    roles.retain(|other| other != role(job));
    roles
}

fn new_task(job: &ChangingJob) -> NewTask {
    let step = job.step();
    let reviews = job.current_reviews();
    let workload = Workload::of(&reviews, job.bar());
    let why = match &job.turn().why {
        Some(why) => why,
        None => usual_why(job, &workload),
    };
    NewTask {
        service: job.service.name.clone(),
        step: step.name.clone(),
        role: role(job).into(),
        kind: step.kind(),
        checklist: step.checklist.clone(),
        blind: step.blind,
        why: why.into(),
        severity: workload.worst,
        findings: workload.to_rule_on,
        lenses: workload
            .lenses_that_fired
            .into_iter()
            .map(Into::into)
            .collect(),
        missing: Shortfall::total(reviews.iter().flat_map(|review| review.shortfalls())),
        digest: job.state.digest.clone(),
        history: history(job),
        current: job.current(),
        bar: job.bar(),
        verdicts: allowed_verdicts(job),
        editable: step.is_editable(),
        hand_off: hand_off_roles(job),
        handed_note: None,
        prompt: step.filled_prompt(job.stored.input),
        output: step.output.clone(),
        attest: step.attest.clone(),
    }
}

/// What a row of the queue says of the findings and offers that wait for a ruling.
#[derive(Default)]
struct Workload<'a> {
    to_rule_on: usize,
    worst: Option<Severity>,
    lenses_that_fired: BTreeSet<&'a str>,
}

impl<'a> Workload<'a> {
    fn of(reviews: &[&'a Review], bar: Severity) -> Self {
        let mut workload = Self::default();
        let findings = reviews.iter().flat_map(|review| &review.findings);
        for finding in findings.filter(|finding| !finding.is_set_aside()) {
            workload.to_rule_on += 1;
            workload.worst = workload.worst.max(Some(finding.severity));
            if finding.reaches(bar) {
                workload.lenses_that_fired.insert(&finding.lens);
            }
        }
        let offers = reviews.iter().flat_map(|review| &review.offers);
        for offer in offers.filter(|offer| offer.merged.is_none()) {
            workload.to_rule_on += 1;
            workload.lenses_that_fired.insert(&offer.lens);
        }
        workload
    }
}

/// Why a task that came in its usual turn is here, to follow "here because".
fn usual_why(job: &ChangingJob, workload: &Workload) -> &'static str {
    let turn = job.turn();
    let last_time = job.state.past.iter().rfind(|past| past.step == turn.step);
    let sent_it_back = last_time.is_some_and(|past| past.verdict == Some(Verdict::Flagged));
    match job.step().kind() {
        TaskKind::Make if turn.redo => "it was sent back",
        TaskKind::Make => "the work is yours to make",
        _ if sent_it_back => "it came back from a redo",
        TaskKind::Attest => "it needs a signature",
        TaskKind::Checklist => "it has a checklist to tick",
        TaskKind::Affirmative => "there are offers to rule on",
        TaskKind::Adversarial if workload.lenses_that_fired.is_empty() => "it needs a review",
        TaskKind::Adversarial => "the work was flagged",
    }
}

/// The turns that were taken, then the one in hand, then those ahead.
fn history(job: &ChangingJob) -> Vec<Visit> {
    let name = |step: usize| job.service.steps[step].name.clone();
    let past = job.state.past.iter().map(|turn| Visit {
        step: name(turn.step),
        redo: turn.redo,
        verdict: turn.verdict,
        when: When::Past,
    });
    let mut planned: Vec<_> = job.state.plan.turns().iter().collect();
    // A stand-in's own turn is skipped when it is next, so it is not shown.
    planned.dedup_by_key(|turn| turn.step);
    let planned = planned.iter().enumerate().map(|(index, turn)| Visit {
        step: name(turn.step),
        redo: turn.redo,
        verdict: None,
        when: if index == 0 { When::Now } else { When::Ahead },
    });
    past.chain(planned).collect()
}
