//! Which way a key goes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Down, right, or to the next.
    Forward,
    /// Up, left, or to the previous.
    Back,
}

impl Direction {
    pub(super) fn of(distance: isize) -> Self {
        if distance > 0 {
            Self::Forward
        } else {
            Self::Back
        }
    }

    pub(super) fn sign(self) -> isize {
        match self {
            Self::Forward => 1,
            Self::Back => -1,
        }
    }

    pub(super) fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Back,
            Self::Back => Self::Forward,
        }
    }

    /// The neighbour of `index` in a ring of `length`.
    pub(super) fn cycle(self, index: usize, length: usize) -> usize {
        match self {
            Self::Forward => (index + 1) % length,
            Self::Back => (index + length - 1) % length,
        }
    }

    /// The item that one meets first, going this way.
    pub(super) fn first_of<T>(self, mut items: impl DoubleEndedIterator<Item = T>) -> Option<T> {
        match self {
            Self::Forward => items.next(),
            Self::Back => items.next_back(),
        }
    }
}
