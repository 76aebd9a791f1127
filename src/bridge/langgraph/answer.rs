//! A settled job, turned into the value that resumes its run.

use serde_json::{Value, json};

use super::arguments::{Arguments, argument_of_file};
use super::calls::{CallDecision, Calls};
use super::question::Question;
use super::warning;
use crate::packet::{Export, File, Finding, Job, JobState, Verdict};

/// The error says why a person must be asked again.
pub fn from_export(question: &Question, export: Export) -> Result<Value, String> {
    let job = export.job;
    let files: Vec<_> = export.files.into_iter().filter_map(as_work).collect();
    match question {
        Question::Calls(asked) => answer_calls(asked, &job, &files),
        Question::Order(_) => Ok(json!({
            "verdict": verdict_of(&job),
            "job": job.id,
            "digest": job.digest,
            "review": job.reviews.last(),
            "files": files,
        })),
    }
}

/// For a job that has settled. One that was delivered while flagged has a `why`, and has not
/// passed.
pub fn verdict_of(job: &Job) -> Verdict {
    match job.state {
        JobState::Done if job.why.is_none() => Verdict::Pass,
        JobState::Stopped => Verdict::Rejected,
        JobState::Done | JobState::Returned | JobState::Working | JobState::Waiting => {
            Verdict::Flagged
        }
    }
}

/// A file of an export's `work/` folder, under the name that it has in the job.
fn as_work(file: File) -> Option<File> {
    let name_in_job = |name: &str| name.strip_prefix("work/").map(String::from);
    Some(File {
        name: name_in_job(&file.name)?,
        source: file.source.as_deref().and_then(name_in_job),
        ..file
    })
}

fn answer_calls(asked: &Calls, job: &Job, files: &[File]) -> Result<Value, String> {
    let verdict = verdict_of(job);
    let all = Arguments::of(&asked.calls);
    let mut decisions = Vec::new();
    for arguments in &all {
        decisions.push(if verdict == Verdict::Pass {
            CallDecision::Run(arguments.read_passed(files)?)
        } else {
            CallDecision::Refuse(refusal(job, arguments, &all, files))
        });
    }
    asked.answer(verdict, decisions)
}

/// What the model is told about the call `this`, which is one of `all`.
fn refusal(job: &Job, this: &Arguments, all: &[Arguments], files: &[File]) -> String {
    let mut lines = Vec::new();
    if let Some(review) = job.reviews.last() {
        lines.extend(review.note.clone());
        for finding in &review.findings {
            if !warning::is_warning(finding) && concerns(finding, this, all) {
                lines.push(describe(finding));
            }
        }
    }
    if let Ok(args) = this.read(files)
        && args != this.call.args
    {
        let args = Value::from(args);
        lines.push(format!("The reviewer suggests these arguments: {args}"));
    }
    if !lines.is_empty() {
        lines.join("\n")
    } else if verdict_of(job) == Verdict::Rejected {
        "The reviewer rejected this call. Do not try it again.".into()
    } else {
        "The reviewer sent this call back, together with the others of its turn.".into()
    }
}

/// A finding that is on no call's file concerns every call.
fn concerns(finding: &Finding, this: &Arguments, all: &[Arguments]) -> bool {
    let Some(file) = finding.at.as_ref().and_then(|at| at.file.as_ref()) else {
        return true;
    };
    this.has_file(file) || !all.iter().any(|other| other.has_file(file))
}

/// Such as `- content, line 3: Too blunt (at "no") Suggested: not yet`.
fn describe(finding: &Finding) -> String {
    let mut line = match place_in_arguments(finding) {
        Some(place) => format!("- {place}: {}", finding.says),
        None => format!("- {}", finding.says),
    };
    if let Some(quote) = finding.quote() {
        line += &format!(" (at \"{quote}\")");
    }
    if let Some(fix) = &finding.suggest {
        line += &format!(" Suggested: {fix}");
    }
    line
}

/// The model knows its arguments' names, and not those of the files that were made of them.
fn place_in_arguments(finding: &Finding) -> Option<String> {
    let at = finding.at.as_ref()?;
    let Some(argument) = at.file.as_deref().and_then(argument_of_file) else {
        return at.key.clone();
    };
    Some(match at.line {
        Some(line) => format!("{argument}, line {line}"),
        None => argument.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_job_that_is_done_with_no_reservation_has_passed() {
        let verdict = |state, why: Option<&str>| {
            verdict_of(&Job {
                state,
                why: why.map(String::from),
                ..Job::default()
            })
        };
        assert_eq!(verdict(JobState::Done, None), Verdict::Pass);
        assert_eq!(verdict(JobState::Done, Some("no rounds")), Verdict::Flagged);
        assert_eq!(verdict(JobState::Returned, None), Verdict::Flagged);
        assert_eq!(verdict(JobState::Stopped, None), Verdict::Rejected);
    }

    #[test]
    fn a_finding_is_told_by_its_argument_and_not_by_its_file() {
        let finding = json!({
            "lens": "tone", "says": "Too blunt", "suggest": "not yet",
            "at": {"file": "1-write.content.txt", "line": 3, "quote": "no"},
        });
        assert_eq!(
            describe(&serde_json::from_value(finding).unwrap()),
            r#"- content, line 3: Too blunt (at "no") Suggested: not yet"#
        );
    }
}
