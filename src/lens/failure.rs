//! Why a model or a program gave no answer.

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the budget ran out")]
    OutOfBudget,
    /// The caller may try again with less.
    #[error("the request is too long for the model; set its context_tokens")]
    TooLong,
    #[error("{0}")]
    Other(String),
}

impl From<String> for Failure {
    fn from(why: String) -> Self {
        Self::Other(why)
    }
}

impl From<&str> for Failure {
    fn from(why: &str) -> Self {
        Self::Other(why.into())
    }
}
