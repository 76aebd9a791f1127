//! What a person is asked, and what they may answer.

use std::collections::BTreeSet;

use super::Next;
use super::machine::Machine;
use crate::packet::{
    File, FileRole, HandOff, JobState, Packet, Problem, ProblemCode, Task, TaskKind, Verdict,
    Visit, When, file_roles,
};

impl Machine<'_> {
    pub fn open_task(&mut self) -> Next {
        if self.step().makes_work() {
            self.give_maker_a_file();
        }
        self.state.job_state = JobState::Waiting;
        Next::Task(Box::new(self.packet()))
    }

    pub fn hand_off(&mut self, by: &str, hand_off: &HandOff) -> Result<Next, Problem> {
        let roles = self.hand_off_roles();
        if !roles.contains(&hand_off.role) {
            let choice = if roles.is_empty() {
                "nobody".into()
            } else {
                roles.join(" or ")
            };
            let detail = format!(
                "this task cannot be handed to {}; it can go to {choice}",
                hand_off.role
            );
            return Err(Problem::new(ProblemCode::BadHandOff, detail));
        }
        self.state.handed_to = Some(hand_off.role.clone());
        let mut packet = self.packet();
        packet.task.why = format!("{by} handed it off");
        packet.handed_note = Some(hand_off.note.trim())
            .filter(|note| !note.is_empty())
            .map(|note| format!("{by}: {note}"));
        Ok(Next::Task(Box::new(packet)))
    }

    /// A person's work arrives as edits, so there has to be a file to edit.
    fn give_maker_a_file(&mut self) {
        let (step, files) = (self.step(), self.files());
        if step.output.is_none() && file_roles(files).contains(&FileRole::Work) {
            return;
        }
        let name = step
            .output
            .clone()
            .unwrap_or_else(|| format!("{}.md", step.name));
        if files.iter().all(|file| file.name != name) {
            self.set_files([files, &[File::new(&name, "")]].concat());
            self.note_made([name]);
        }
    }

    pub fn role(&self) -> &str {
        self.state
            .handed_to
            .as_deref()
            .or(self.step().role())
            .expect("a task is a person's")
    }

    fn hand_off_roles(&self) -> Vec<String> {
        self.step()
            .hand_off
            .iter()
            .filter(|role| *role != self.role())
            .cloned()
            .collect()
    }

    pub fn is_editable(&self) -> bool {
        !matches!(self.step().kind(), TaskKind::Attest | TaskKind::Checklist)
    }

    pub fn verdicts(&self) -> Vec<Verdict> {
        let (makes, wanted) = (self.step().makes_work(), &self.state.verdicts);
        let mut verdicts = vec![Verdict::Pass, Verdict::Flagged, Verdict::Rejected];
        verdicts.retain(|&verdict| match verdict {
            // A maker's pass only hands their work in.
            Verdict::Pass if makes => true,
            Verdict::Flagged if makes || self.redo_maker().is_err() => false,
            _ => wanted.is_empty() || wanted.contains(&verdict),
        });
        // A task that takes no verdict would wait for ever.
        if verdicts.is_empty() {
            vec![Verdict::Rejected]
        } else {
            verdicts
        }
    }

    pub fn packet(&self) -> Packet {
        let (step, current, bar) = (self.step(), self.current(), self.bar());
        let reviews = || current.iter().map(|&index| self.review(index));
        let findings = || {
            let findings = reviews().flat_map(|review| &review.findings);
            findings.filter(|finding| {
                !(finding.dismissed_earlier || finding.suppressed || finding.outside_change)
            })
        };
        let offers = || {
            reviews()
                .flat_map(|review| &review.offers)
                .filter(|offer| offer.merged.is_none())
        };
        let fired = findings()
            .filter(|finding| finding.reaches(bar))
            .map(|finding| &finding.lens);
        let lenses: BTreeSet<_> = fired.chain(offers().map(|offer| &offer.lens)).collect();
        let task = Task {
            step: step.name.clone(),
            role: self.role().into(),
            kind: step.kind(),
            checklist: step.checklist.clone(),
            blind: step.blind,
            service: self.service.name.clone(),
            why: self
                .turn()
                .why
                .clone()
                .unwrap_or_else(|| self.usual_why(!lenses.is_empty()).into()),
            severity: findings().map(|finding| finding.severity).max(),
            findings: findings().count() + offers().count(),
            lenses: lenses.into_iter().cloned().collect(),
            ..Task::default()
        };
        Packet {
            task,
            digest: self.state.digest.clone(),
            history: self.history(),
            bar,
            verdicts: self.verdicts(),
            editable: self.is_editable(),
            hand_off: self.hand_off_roles(),
            prompt: step.filled_prompt(self.stored.input),
            output: step.output.clone(),
            attest: step.attest.clone(),
            current,
            ..Packet::default()
        }
    }

    fn usual_why(&self, fired: bool) -> &'static str {
        let last = self
            .state
            .past
            .iter()
            .rfind(|taken| taken.step == self.turn().step);
        match self.step().kind() {
            TaskKind::Make if self.turn().redo => "it was sent back",
            TaskKind::Make => "the work is yours to make",
            _ if last.is_some_and(|taken| taken.verdict == Some(Verdict::Flagged)) => {
                "it came back from a redo"
            }
            TaskKind::Attest => "it needs a signature",
            TaskKind::Checklist => "it has a checklist to tick",
            TaskKind::Affirmative => "there are offers to rule on",
            TaskKind::Adversarial if fired => "the work was flagged",
            TaskKind::Adversarial => "it needs a review",
        }
    }

    fn history(&self) -> Vec<Visit> {
        let visit = |step: usize, redo, verdict, when| Visit {
            step: self.service.steps[step].name.clone(),
            redo,
            verdict,
            when,
        };
        let mut history: Vec<_> = self
            .state
            .past
            .iter()
            .map(|taken| visit(taken.step, taken.redo, taken.verdict, When::Past))
            .collect();
        let mut turns: Vec<_> = self.state.plan.0.iter().collect();
        // A stand-in's own turn, when it is next, is skipped.
        turns.dedup_by_key(|turn| turn.step);
        let when = |index| if index == 0 { When::Now } else { When::Ahead };
        history.extend(
            turns
                .iter()
                .enumerate()
                .map(|(index, turn)| visit(turn.step, turn.redo, None, when(index))),
        );
        history
    }
}
