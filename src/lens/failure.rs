//! Why a model or a program gave no answer.

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the budget ran out")]
    OutOfBudget,
    /// The caller may try again with less.
    #[error(
        "the request is too long for the model; give it a larger context, or set its context_tokens"
    )]
    TooLong,
    /// A caller that can ask for a shorter reply may try again.
    #[error("the model's reply was cut off; raise its max_output_tokens")]
    CutOff,
    /// The server does not take the request as it is. Its `body`, in lower case, may name the part.
    #[error("{why}")]
    BadRequest { why: String, body: String },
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
