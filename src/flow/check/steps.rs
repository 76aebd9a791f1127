//! Faults in the steps, each by itself and then in how they fit together.

use std::collections::{HashMap, HashSet};

use super::Part::{Item, Key};
use super::{Checker, MAX_STEPS, is_step_name};
use crate::flow::fault::nearest;
use crate::flow::paths::{Unreviewed, unreviewed_signature};
use crate::flow::{Actor, BUILT_IN_LENSES, Exhausted, Fault, Step};
use crate::packet::{File, ProblemCode, TaskKind, is_plain_name};
use crate::work;

impl Checker<'_> {
    fn fault(
        &mut self,
        step: usize,
        key: &str,
        code: &'static str,
        says: String,
        fix: impl Into<String>,
    ) -> &mut Fault {
        let path = match self.added {
            Some(added) if step == added => vec![Key(if key == "lenses" { key } else { "review" })],
            added => vec![
                Key("step"),
                Item(step - usize::from(added.is_some_and(|added| step > added))),
                Key(key),
            ],
        };
        self.error(&path, code, says, fix)
    }

    pub(super) fn steps(&mut self) {
        let steps = &self.service.steps;
        if steps.len() > MAX_STEPS {
            return;
        }
        for (index, step) in steps.iter().enumerate() {
            self.name(index, step);
            self.actor(index, step);
            self.keys(index, step);
            self.lenses(index, step);
            self.of(index, step);
            self.exhausted(index, step);
        }
        // Paths can be followed only through steps that are sound.
        if self.faults.iter().all(|fault| fault.is_warning) {
            self.signatures();
        }
    }

    fn name(&mut self, index: usize, step: &Step) {
        let name = &step.name;
        let is_twin =
            |other: usize| self.service.steps[other].name.to_lowercase() == name.to_lowercase();
        if Some(index) == self.added {
            // Any clash is reported at the step that the file has.
        } else if name.is_empty() {
            self.fault(
                index,
                "name",
                "missing_key",
                "this step has no name".into(),
                "add `name = \"…\"`",
            );
        } else if !is_step_name(name) {
            let fix = "use up to 64 letters, digits, spaces, `-` and `_`";
            self.fault(
                index,
                "name",
                "bad_name",
                format!("`{name}` cannot name a file in the export"),
                fix,
            );
        } else if self.added.is_some_and(is_twin) {
            let fix = "rename this step, or make it a review with `review = \"adversarial\"`";
            self.fault(
                index,
                "name",
                "duplicate_step",
                format!("`{name}` is the name of the default review"),
                fix,
            );
        } else if (0..index).any(is_twin) {
            self.fault(
                index,
                "name",
                "duplicate_step",
                format!("two steps are named `{name}`"),
                "rename one",
            );
        }
    }

    fn actor(&mut self, index: usize, step: &Step) {
        let name = &step.name;
        let (key, code, says, fix) = match (step.actor(), step.kind()) {
            _ if step.by.is_some() && !step.run.is_empty() => (
                "run",
                "conflicting_keys",
                format!("`{name}` has both `by` and `run`"),
                "keep one",
            ),
            _ if step.review.is_some() && step.attest.is_some() => (
                "attest",
                "conflicting_keys",
                format!("`{name}` both reviews and attests"),
                "split it into a review step and a signing step after it",
            ),
            (Actor::Ai, TaskKind::Make) if step.by.is_none() => (
                "by",
                "missing_key",
                format!("nobody does `{name}`"),
                "add `by = \"ai\"`, `by = \"submitter\"`, `by = \"<role>\"`, `run = [\"program\"]` or `review = \"adversarial\"`",
            ),
            (Actor::Person(role), _) if !is_role(role) => (
                "by",
                "bad_role",
                format!("`{role}` cannot be a step's role"),
                "write exactly `ai` or `submitter`, or a role such as `reviewer`, with no space at either end",
            ),
            (Actor::Person(_), TaskKind::Make) if step.prompt.is_none() => (
                "by",
                "missing_key",
                format!("`{name}` asks nothing of its person"),
                "add `review = \"adversarial\"`, a `prompt`, a `checklist` or `attest`",
            ),
            (Actor::Person(_), TaskKind::Attest)
                if step
                    .attest
                    .as_deref()
                    .is_some_and(|says| says.trim().is_empty()) =>
            {
                (
                    "attest",
                    "bad_value",
                    format!("`{name}` attests nothing"),
                    "write the sentence that is signed",
                )
            }
            (Actor::Person(_), _) => return,
            (_, TaskKind::Attest | TaskKind::Checklist) => (
                "by",
                "needs_person",
                format!("only a person can do `{name}`"),
                "set `by` to a role, such as `signer`",
            ),
            (Actor::Program, TaskKind::Adversarial | TaskKind::Affirmative) => (
                "run",
                "misplaced_key",
                format!("`{name}` is a review, and runs programs only as lenses"),
                "put `run` in a `[lens.NAME]` table, and list that name in `lenses`",
            ),
            (Actor::Submitter, TaskKind::Adversarial | TaskKind::Affirmative) => (
                "by",
                "bad_role",
                format!("the submitter cannot review at `{name}`"),
                "name a role, and put `self_review = true` at the top if submitters may hold it",
            ),
            _ => return,
        };
        self.fault(index, key, code, says, fix);
    }

    /// A key that would be ignored is an error: its author expects it to do something.
    fn keys(&mut self, index: usize, step: &Step) {
        let (kind, actor) = (step.kind(), step.actor());
        let (person, makes, reviews) = (
            step.role().is_some(),
            step.makes_work(),
            step.review.is_some(),
        );
        let judges = !person && kind == TaskKind::Adversarial;
        let keys = [
            ("lenses", !step.lenses.is_empty(), reviews, "a review step"),
            (
                "builtin",
                step.builtin,
                judges && step.lenses.is_empty(),
                "an automatic adversarial review with no `lenses`",
            ),
            ("bar", step.bar.is_some(), reviews, "a review step"),
            (
                "of",
                step.of.is_some(),
                !makes,
                "a step that reviews, signs or ticks",
            ),
            (
                "rounds",
                step.rounds.is_some(),
                !makes,
                "a step that can send work back",
            ),
            (
                "exhausted",
                step.exhausted.is_some(),
                reviews && !person,
                "an automatic review",
            ),
            (
                "audit",
                step.audit.is_some(),
                judges,
                "an automatic adversarial review",
            ),
            (
                "when",
                step.when.is_some(),
                reviews && person,
                "a step where a person reviews",
            ),
            (
                "blind",
                step.blind,
                person && kind == TaskKind::Adversarial,
                "a person's adversarial review",
            ),
            (
                "hand_off",
                !step.hand_off.is_empty(),
                person,
                "a person's step",
            ),
            (
                "checklist",
                !step.checklist.is_empty(),
                person || kind == TaskKind::Checklist,
                "a person's step",
            ),
            (
                "output",
                step.output.is_some(),
                makes && actor != Actor::Submitter,
                "a step that makes work here",
            ),
            (
                "model",
                step.model.is_some(),
                actor == Actor::Ai || kind == TaskKind::Affirmative,
                "a step that uses AI",
            ),
        ];
        for (key, _, _, belongs) in keys
            .into_iter()
            .filter(|&(_, given, allowed, _)| given && !allowed)
        {
            let says = format!("`{key}` does nothing in `{}`", step.name);
            self.fault(
                index,
                key,
                "misplaced_key",
                says,
                format!("it belongs in {belongs}; move or remove it"),
            );
        }
        if let Some(role) = step.hand_off.iter().find(|role| !is_role(role)) {
            let says = format!("work cannot be handed to `{role}`");
            self.fault(
                index,
                "hand_off",
                "bad_role",
                says,
                "list roles, such as `counsel`",
            );
        }
        let mut items = HashSet::new();
        if step
            .checklist
            .iter()
            .any(|item| item.trim().is_empty() || !items.insert(item))
        {
            let says = "the checklist has an empty or repeated item".into();
            self.fault(
                index,
                "checklist",
                "bad_value",
                says,
                "give each item words of its own",
            );
        }
        let misnames = |name: &&str| {
            work::check_files(&[File::new(*name, "")])
                .is_err_and(|why| why.code == ProblemCode::BadName)
        };
        if let Some(output) = step.output.as_deref().filter(misnames) {
            let says = format!("`{output}` cannot name a job's file");
            self.fault(
                index,
                "output",
                "bad_name",
                says,
                "use a relative name, such as `draft.md`",
            );
        }
    }

    fn lenses(&mut self, index: usize, step: &Step) {
        let defined = &self.service.lens;
        let mut questions = HashMap::new();
        for lens in &step.lenses {
            let asks = defined
                .get(lens)
                .and_then(|lens| lens.ask.as_ref())
                .unwrap_or(lens)
                .to_lowercase();
            let words: Vec<_> = asks
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .collect();
            let known = || {
                BUILT_IN_LENSES
                    .into_iter()
                    .chain(defined.keys().map(String::as_str))
            };
            match questions.insert(words.join(" "), lens) {
                _ if lens.trim().is_empty() => {
                    self.fault(
                        index,
                        "lenses",
                        "bad_name",
                        "a lens has no name".into(),
                        "name it, or remove it",
                    );
                }
                Some(other) if other == lens => {
                    self.fault(
                        index,
                        "lenses",
                        "duplicate_lens",
                        format!("`{lens}` is listed twice"),
                        "list it once",
                    );
                }
                Some(other) => {
                    let says = format!(
                        "`{other}` and `{lens}` ask the same question, which is one check and not two"
                    );
                    self.fault(
                        index,
                        "lenses",
                        "same_question",
                        says,
                        "give each a concern of its own",
                    )
                    .is_warning = true;
                }
                None if known().any(|known| known == lens) => {}
                None => {
                    let Some(meant) = nearest(lens, known()) else {
                        continue;
                    };
                    let says = format!("`{lens}` is not defined, so a model is asked about it");
                    self.fault(
                        index,
                        "lenses",
                        "near_lens",
                        says,
                        format!("did you mean `{meant}`?"),
                    )
                    .is_warning = true;
                }
            }
        }
    }

    fn unknown_step(&mut self, index: usize, key: &str, name: &str, choices: &[&str]) {
        let fix = match nearest(name, choices.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if choices.is_empty() => format!("remove `{key}`"),
            None => format!("use one of: {}", choices.join(", ")),
        };
        self.fault(
            index,
            key,
            "unknown_step",
            format!("there is no step `{name}`"),
            fix,
        );
    }

    fn of(&mut self, index: usize, step: &Step) {
        let makers = self.service.steps[..index]
            .iter()
            .filter(|step| step.makes_work());
        let makers: Vec<_> = makers.map(|step| step.name.as_str()).collect();
        match step.of.as_deref() {
            Some(of) if self.service.position(of).is_none() => {
                self.unknown_step(index, "of", of, &makers)
            }
            Some(of) if !makers.contains(&of) => {
                let says = format!("`{of}` is not an earlier step that makes work");
                self.fault(
                    index,
                    "of",
                    "bad_of",
                    says,
                    "name the step that is to redo flagged work",
                );
            }
            None if makers.is_empty() && !step.makes_work() && step.rounds > Some(0) => {
                let says = format!(
                    "no step before `{}` makes work, so none can redo it",
                    step.name
                );
                self.fault(
                    index,
                    "rounds",
                    "bad_of",
                    says,
                    "start with a step that has `by = \"submitter\"`",
                );
            }
            _ => {}
        }
    }

    fn exhausted(&mut self, index: usize, step: &Step) {
        let (service, name) = (self.service, &step.name);
        let later = &service.steps[index + 1..];
        let stands_in = |other: &&Step| {
            other.role().is_some()
                && (other.kind() == TaskKind::Adversarial || other.review == step.review)
        };
        let mut choices: Vec<_> = later
            .iter()
            .filter(stands_in)
            .map(|step| step.name.as_str())
            .collect();
        choices.extend(["stop", "deliver"]);
        match (
            step.exhausted.as_deref(),
            later.iter().find(|step| step.role().is_some()),
        ) {
            (Some("deliver"), Some(skipped)) => {
                let says = format!(
                    "delivering at `{name}` would skip the person at `{}`",
                    skipped.name
                );
                let fix = "use `\"stop\"`, or name a later step where a person reviews";
                self.fault(index, "exhausted", "deliver_before_person", says, fix);
            }
            (Some(target), _) if choices.contains(&target) => {}
            (Some(target), _) if service.position(target).is_none() => {
                self.unknown_step(index, "exhausted", target, &choices);
            }
            (Some(target), _) => {
                let says = format!(
                    "`{target}` is not a later step where a person reviews as `{name}` does"
                );
                self.fault(
                    index,
                    "exhausted",
                    "bad_exhausted",
                    says,
                    format!("use one of: {}", choices.join(", ")),
                );
            }
            (None, _) => {}
        }
        if step
            .audit
            .is_some_and(|share| !(0.0..=1.0).contains(&share))
        {
            let says = "`audit` is a share, from 0 to 1".into();
            self.fault(
                index,
                "audit",
                "out_of_range",
                says,
                "for one job in ten, use 0.1",
            );
        } else if step.audit.is_some() && !matches!(service.exhausted(index), Exhausted::Person(_))
        {
            let says = format!("`{name}` has nobody to audit its passes");
            self.fault(
                index,
                "audit",
                "audit_without_person",
                says,
                "set `exhausted` to a step where a person reviews",
            );
        }
        if step.when.is_some()
            && !(0..index).any(|review| service.exhausted(review) == Exhausted::Person(index))
        {
            let fix =
                format!("add `exhausted = \"{name}\"` to an earlier review, or remove `when`");
            self.fault(
                index,
                "when",
                "unreachable_step",
                format!("`{name}` can never run"),
                fix,
            );
        }
    }

    fn signatures(&mut self) {
        let steps = &self.service.steps;
        if let Some(Unreviewed {
            signer,
            changed_by,
            in_redo,
        }) = unreviewed_signature(self.service)
        {
            let name = &steps[signer].name;
            let (what, fix) = match changed_by.map(|step| &steps[step].name) {
                Some(maker) if in_redo => (
                    format!("a redo of `{maker}`"),
                    format!("put an adversarial review with `of = \"{maker}\"` before `{name}`"),
                ),
                Some(maker) => (
                    format!("the work of `{maker}`"),
                    format!(
                        "add a step with `review = \"adversarial\"` between `{maker}` and `{name}`"
                    ),
                ),
                None => (
                    "the order's work".into(),
                    format!("add a step with `review = \"adversarial\"` before `{name}`"),
                ),
            };
            let says =
                format!("`{name}` could sign {what}, which no adversarial review has passed");
            self.fault(signer, "attest", "review_after_attest", says, fix);
        } else if let Some(signer) = steps
            .iter()
            .position(|step| step.kind() == TaskKind::Attest)
        {
            let has_stand_in = |step| matches!(self.service.exhausted(step), Exhausted::Person(_));
            let changes = |&step: &usize| match steps[step].kind() {
                TaskKind::Attest | TaskKind::Checklist => false,
                TaskKind::Adversarial => {
                    has_stand_in(step)
                        || (steps[step].role().is_some() && steps[step].when.is_none())
                }
                TaskKind::Make | TaskKind::Affirmative => true,
            };
            let Some(later) = (signer..steps.len()).find(changes) else {
                return;
            };
            let (name, signer) = (&steps[later].name, &steps[signer].name);
            let says = format!(
                "if `{name}` changes the work, the signature from `{signer}` will not verify"
            );
            self.fault(
                later,
                "name",
                "change_after_attest",
                says,
                format!("move it before `{signer}`"),
            )
            .is_warning = true;
        }
    }
}

/// One that a token can hold, and that is not a slip for `ai` or `submitter`, whose job would wait for nobody.
fn is_role(role: &str) -> bool {
    let word = role
        .trim_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase();
    let is_slip = word == "ai" || strsim::osa_distance(&word, "submitter") <= 1;
    is_plain_name(role) && !is_slip
}
