//! The exit codes that every command shares.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// Flagged, rejected, stopped, or a failed check.
    Failed = 1,
    /// Bad usage or input, or anything else that kept the command from its work.
    Error = 2,
    /// No verdict yet, or one still unsent.
    Pending = 3,
}

impl Exit {
    /// For a command about several jobs: a failure outweighs a wait, and both outweigh success.
    pub fn and(self, other: Self) -> Self {
        std::cmp::max_by_key(self, other, |exit| exit.weight())
    }

    fn weight(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Pending => 1,
            Self::Failed => 2,
            Self::Error => 3,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Exit;

    #[test]
    fn the_worse_outcome_wins_whatever_its_number() {
        assert_eq!(Exit::Done.and(Exit::Pending), Exit::Pending);
        assert_eq!(Exit::Pending.and(Exit::Failed), Exit::Failed);
        assert_eq!(Exit::Error.and(Exit::Failed), Exit::Error);
    }
}
