//! Guessing what a misspelt word was meant to be.

/// The one of `known` that `word` is most likely a slip for, if any is close enough.
pub fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let most_slips = (word.len() / 3).clamp(1, 2);
    let word = word.to_lowercase();
    let slips = |other: &str| strsim::osa_distance(&word, &other.to_lowercase());
    let closest = *known.iter().min_by_key(|other| slips(other))?;
    (slips(closest) <= most_slips).then_some(closest)
}

/// What to advise for an unknown `word`: the likeliest of `known`, or else all of them.
pub fn advise(word: &str, known: &[&str]) -> String {
    match nearest(word, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => use_one_of(known),
    }
}

pub fn use_one_of(known: &[&str]) -> String {
    format!("use one of: {}", known.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_word_may_have_one_slip_and_a_long_one_two() {
        let known = ["bar", "exhausted"];
        assert_eq!(nearest("BRA", &known), Some("bar"));
        assert_eq!(nearest("box", &known), None);
        assert_eq!(nearest("exaustde", &known), Some("exhausted"));
        assert_eq!(advise("box", &known), "use one of: bar, exhausted");
    }
}
