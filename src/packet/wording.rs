//! Checks, rows and lists of names in words, so that the screen and the commands say the same.

use super::checked::Checked;
use super::finding::Covers;

impl Checked {
    /// What one lens did, given all that it checked. It follows the lens's name.
    pub fn in_words(files: &[Self]) -> String {
        /// A lens may check thousands of files, and this is one line.
        const MOST_NAMED: usize = 20;
        if files.is_empty() {
            return "vouches for no file".into();
        }
        let mut parts: Vec<_> = files.iter().take(MOST_NAMED).map(Self::describe).collect();
        if files.len() > MOST_NAMED {
            parts.push(format!("and {} more", files.len() - MOST_NAMED));
        }
        parts.join("; ")
    }

    fn describe(&self) -> String {
        let file = &self.file;
        match self.with.as_slice() {
            [] => format!("read {file}"),
            [only] if only == file => format!("compared the parts of {file}"),
            others => format!("compared {file} with {}", others.join(", ")),
        }
    }
}

impl Covers {
    /// The rows' numbers, such as "3-7, 9", as far as one line holds them.
    pub fn in_words(&self) -> String {
        const MOST_RUNS: usize = 12;
        let run = |&[first, last]: &[usize; 2]| {
            if first == last {
                first.to_string()
            } else {
                format!("{first}-{last}")
            }
        };
        let named: Vec<_> = self.rows.iter().take(MOST_RUNS).map(run).collect();
        let unnamed = self.runs().skip(MOST_RUNS);
        match unnamed.map(|run| run.len()).sum::<usize>() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }
}

/// Such as "a.txt and 2 more". None if there are no names.
pub fn first_and_more(names: &[impl AsRef<str>]) -> Option<String> {
    let (first, others) = names.split_first()?;
    Some(match others.len() {
        0 => first.as_ref().into(),
        more => format!("{} and {more} more", first.as_ref()),
    })
}
