//! Who may do what. What a reviewer may not know yet is in `blind`.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize};

use crate::packet::{Me, Problem, ProblemCode, sha256};

/// All that is kept of a token, so that reading the store gives nobody a way in.
#[derive(Clone, PartialEq, Eq)]
pub struct TokenHash(String);

impl TokenHash {
    pub fn of(token: &str) -> Self {
        Self(sha256(token.as_bytes()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Whom one token stands for. A person with several tokens is listed once for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    pub name: String,
    pub roles: Vec<String>,
    /// The public key that their signatures must match, in OpenSSH's format.
    pub key: Option<String>,
}

/// The embedded service's one person holds every role.
pub fn has_role(me: &Me, role: &str) -> bool {
    me.embedded || me.roles.iter().any(|held| held == role)
}

pub fn is_owner(me: &Me) -> bool {
    has_role(me, "owner")
}

/// Whether their token names a role other than `owner` and `submitter`.
pub fn has_step_role(me: &Me) -> bool {
    me.step_roles().next().is_some()
}

/// An owner with no step's role has no queue of their own, and is shown everyone's.
pub fn watches_all_queues(me: &Me) -> bool {
    is_owner(me) && !has_step_role(me)
}

pub fn require_role(me: &Me, role: &str) -> Result<(), Problem> {
    if has_role(me, role) {
        return Ok(());
    }
    let detail = format!(
        "{}'s token lacks the role `{role}`; ask the service's owner for one that has it",
        me.name
    );
    Err(Problem::new(ProblemCode::Forbidden, detail))
}

/// Refuses anyone who may not order jobs.
pub fn require_submitter(me: &Me) -> Result<(), Problem> {
    if is_owner(me) {
        return Ok(());
    }
    require_role(me, "submitter")
}

/// Whom a task is for. The store counts the open tasks in each lane, so that no request has to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lane {
    pub role: String,
    /// Those who supplied the job's work, where they may not judge it.
    #[serde(deserialize_with = "names_or_one")]
    pub barred: BTreeSet<String>,
}

/// Format 1 wrote one name, which was empty for nobody.
fn names_or_one<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeSet<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Names(BTreeSet<String>),
        One(Option<String>),
    }
    Ok(match Written::deserialize(deserializer)? {
        Written::Names(names) => names,
        Written::One(name) => name.into_iter().filter(|name| !name.is_empty()).collect(),
    })
}

impl Lane {
    /// Whether `me`'s queue shows this lane's tasks. An owner may see tasks that they cannot decide.
    pub fn is_listed_for(&self, me: &Me) -> bool {
        watches_all_queues(me) || self.admit(me).is_ok()
    }

    /// Refuses anyone who may not decide this lane's tasks.
    pub fn admit(&self, me: &Me) -> Result<(), Problem> {
        require_role(me, &self.role)?;
        if self.barred.contains(&me.name) && !me.embedded {
            let detail = "you submitted this job or supplied its work, so someone else must decide it, \
                          unless its service says `self_review = true`";
            return Err(Problem::new(ProblemCode::SelfReview, detail));
        }
        Ok(())
    }
}

/// The people who have a part in a job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parties {
    pub submitter: String,
    /// Everyone who has brought a next round, or has done a step that makes work.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub makers: BTreeSet<String>,
    /// Everyone who has given a verdict on it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub deciders: BTreeSet<String>,
}

impl Parties {
    pub fn new(submitter: &str) -> Self {
        Self {
            submitter: submitter.to_owned(),
            makers: BTreeSet::new(),
            deciders: BTreeSet::new(),
        }
    }

    /// Whose work the job holds, from any round. A reviewer's fixes are part of their verdict, and do not count.
    pub fn suppliers(&self) -> BTreeSet<String> {
        let mut suppliers = self.makers.clone();
        suppliers.insert(self.submitter.clone());
        suppliers
    }

    /// Whether `me` may cancel the job, or bring its next round.
    pub fn may_steer(&self, me: &Me) -> bool {
        is_owner(me) || (self.submitter == me.name && has_role(me, "submitter"))
    }

    /// Whether `me` may read and export the job, and follow its events.
    pub fn may_read(&self, me: &Me) -> bool {
        self.may_steer(me) || (self.deciders.contains(&me.name) && has_step_role(me))
    }
}

/// A caller at a shared service.
#[cfg(test)]
pub fn person(name: &str, roles: &[&str]) -> Me {
    Me {
        name: name.into(),
        roles: roles.iter().map(|&role| role.into()).collect(),
        ..Me::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reviewers_but_sam() -> Lane {
        Lane {
            role: "reviewer".into(),
            barred: ["sam".into()].into(),
        }
    }

    #[test]
    fn a_lane_admits_its_role_but_not_the_submitter() {
        let refusal = |me: &Me| reviewers_but_sam().admit(me).err().map(|why| why.code);
        let sam = person("sam", &["reviewer"]);
        assert_eq!(refusal(&person("rita", &["reviewer"])), None);
        assert_eq!(
            refusal(&person("sid", &["signer"])),
            Some(ProblemCode::Forbidden)
        );
        assert_eq!(refusal(&sam), Some(ProblemCode::SelfReview));
        assert_eq!(
            refusal(&Me {
                embedded: true,
                ..sam
            }),
            None
        );
    }

    #[test]
    fn an_owner_sees_every_lane_only_while_they_have_no_queue_of_their_own() {
        let lane = reviewers_but_sam();
        assert!(lane.is_listed_for(&person("olga", &["owner"])));
        assert!(!lane.is_listed_for(&person("olga", &["owner", "signer"])));
    }

    #[test]
    fn an_empty_name_from_format_1_bars_nobody() {
        let lane: Lane = serde_json::from_str(r#"{"role":"reviewer","barred":""}"#).unwrap();
        assert_eq!(lane.barred, BTreeSet::new());
    }

    #[test]
    fn a_decider_reads_a_job_while_they_hold_a_steps_role_and_never_steers_it() {
        let mut parties = Parties::new("sam");
        parties.deciders.insert("rita".into());
        assert!(parties.may_read(&person("rita", &["reviewer"])));
        assert!(!parties.may_read(&person("rita", &["submitter"])));
        assert!(!parties.may_steer(&person("rita", &["reviewer"])));
        assert!(parties.may_steer(&person("sam", &["submitter"])));
    }
}
