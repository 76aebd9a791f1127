//! The exit codes that every command shares.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// Flagged, rejected, stopped, or a failed check.
    Failed = 1,
    Error = 2,
    /// No verdict yet, or one still unsent.
    Pending = 3,
}

impl Exit {
    /// For a command about several jobs: a failure outweighs a wait, and both outweigh success.
    pub fn and(self, other: Self) -> Self {
        [Self::Error, Self::Failed, Self::Pending]
            .into_iter()
            .find(|exit| [self, other].contains(exit))
            .unwrap_or(self)
    }
}
