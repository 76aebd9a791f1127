//! The names of jobs, tasks, verdicts and findings.
//! Each has a type of its own, so two cannot be swapped.

/// Declares a type that is a string on the wire and in the store, and a distinct type in the code.
macro_rules! text_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(
            Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash,
            serde::Serialize, serde::Deserialize, utoipa::ToSchema,
        )]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(out)
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.0
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::borrow::Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl PartialEq<str> for $name {
            fn eq(&self, text: &str) -> bool {
                self.0 == text
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, text: &&str) -> bool {
                self.0 == *text
            }
        }
    };
}

pub(super) use text_type;

text_type! {
    /// Names one order's whole life, through every step and round.
    JobId
}

text_type! {
    /// Names one question to a person about a job.
    TaskId
}

text_type! {
    /// Names a decision. Its sender chooses it, so that the service knows a repeat for one.
    VerdictId
}

text_type! {
    /// Names a finding or an offer within one job, such as `f12`.
    FindingId
}

text_type! {
    /// Names a finding through all rounds, while its words in context stay the same.
    /// Only `work::FindingKeys` makes one.
    FindingKey
}

impl JobId {
    pub fn random() -> Self {
        Self(new_id("job"))
    }
}

impl TaskId {
    pub fn random() -> Self {
        Self(new_id("task"))
    }
}

impl VerdictId {
    pub fn random() -> Self {
        Self(new_id("verdict"))
    }
}

/// `prefix`, an underscore and 16 letters and digits, such as `job_7Hq6…`.
/// It is unique, not secret.
pub fn new_id(prefix: &str) -> String {
    const ALPHABET: &[u8] = b"23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnpqrstuvwxyz";
    let mut random = [0; 16];
    getrandom::fill(&mut random).expect("the system has a source of randomness");
    let name: String = random
        .iter()
        .map(|&byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]))
        .collect();
    format!("{prefix}_{name}")
}
