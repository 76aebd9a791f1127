//! A verdict that the service has not accepted.

use serde::{Deserialize, Serialize};

use crate::packet::{Decision, Problem, ProblemCode, Task};

/// A verdict in the outbox. It is on its way, unless the service has refused it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unsent {
    pub task: Task,
    pub decision: Decision,
    pub refused: Option<Problem>,
}

impl Unsent {
    pub fn is_on_its_way(&self) -> bool {
        self.refused.is_none()
    }

    /// Whether it was refused for a reason that can pass while the verdict stays as it is: a
    /// colleague's lease ends, or an owner registers the signer's key.
    pub fn can_be_retried(&self) -> bool {
        self.refused
            .as_ref()
            .is_some_and(|problem| matches!(problem.code, ProblemCode::Held | ProblemCode::NoKey))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::Verdict;

    fn unsent(refusal: Option<ProblemCode>) -> Unsent {
        Unsent {
            task: Task::default(),
            decision: Decision::new(&"sha256:0".into(), Verdict::Pass),
            refused: refusal.map(|code| Problem::new(code, "try again later")),
        }
    }

    #[test]
    fn the_code_says_whether_to_retry_and_the_words_do_not() {
        assert!(unsent(Some(ProblemCode::Held)).can_be_retried());
        assert!(unsent(Some(ProblemCode::NoKey)).can_be_retried());
        assert!(!unsent(Some(ProblemCode::TaskClosed)).can_be_retried());
        assert!(!unsent(Some(ProblemCode::StaleDigest)).can_be_retried());
        assert!(!unsent(None).can_be_retried());
    }
}
