//! Who may do what. What a reviewer may not know yet is in `blind`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::failure::forbidden;
use crate::packet::{Me, Problem, ProblemCode};

pub fn holds(me: &Me, role: &str) -> bool {
    me.embedded || me.roles.iter().any(|held| held == role)
}

pub fn owns(me: &Me) -> bool {
    holds(me, "owner")
}

pub fn may_order(me: &Me) -> Result<(), Problem> {
    if owns(me) || holds(me, "submitter") {
        Ok(())
    } else {
        Err(lacks_role(me, "submitter"))
    }
}

pub fn lacks_role(me: &Me, role: &str) -> Problem {
    forbidden(format!(
        "{}'s token lacks the role `{role}`; ask the service's owner for one that has it",
        me.name
    ))
}

/// An owner with no step's role has no queue of their own, and watches everyone's.
pub fn watches_all_queues(me: &Me) -> bool {
    owns(me) && me.step_roles().next().is_none()
}

/// Whom a task is for.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lane {
    pub role: String,
    /// The submitter, where they may not judge their own job. Otherwise empty.
    pub barred: String,
}

impl Lane {
    /// The value of `barred` that keeps a task out of `me`'s queue. No name is a lone space.
    pub fn bar_against(me: &Me) -> &str {
        if watches_all_queues(me) {
            " "
        } else {
            &me.name
        }
    }

    pub fn is_listed_for(&self, me: &Me) -> bool {
        watches_all_queues(me) || self.admit(me).is_ok()
    }

    pub fn admit(&self, me: &Me) -> Result<(), Problem> {
        if !holds(me, &self.role) {
            return Err(lacks_role(me, &self.role));
        }
        if self.barred == me.name && !me.embedded {
            let detail = "you submitted this job, so someone else must decide it, unless its service says `self_review = true`";
            return Err(Problem::new(ProblemCode::SelfReview, detail));
        }
        Ok(())
    }
}

/// Who has a part in a job.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Parties {
    pub submitter: String,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub deciders: BTreeSet<String>,
}

impl Parties {
    pub fn may_steer(&self, me: &Me) -> bool {
        owns(me) || (self.submitter == me.name && holds(me, "submitter"))
    }

    pub fn may_read(&self, me: &Me) -> bool {
        self.may_steer(me) || (self.deciders.contains(&me.name) && me.step_roles().next().is_some())
    }
}
