//! Plural forms that may spell their number out: "one file" needs no `%d`.

use crate::work::{Document, PLURAL_FORMS};

/// A language has at most this many plural forms, and a file keeps them together.
const MOST_FORMS: usize = 6;

/// Whether a form is for one number alone.
pub fn is_exact(form: &str) -> bool {
    matches!(form, "zero" | "one" | "two") || form.starts_with('=')
}

/// If `segment` is an exact plural form, such as `one`, the segment of the same message's general form.
pub fn general_form(document: &Document, segment: usize) -> Option<usize> {
    let key = document.key(segment)?;
    let (stem, form) = split_key(&key)?;
    let is_general = |other: &usize| {
        let key = document.key(*other);
        let Some((other_stem, form)) = key.as_deref().and_then(split_key) else {
            return false;
        };
        other_stem == stem && (form == "other" || form.parse::<u8>().is_ok())
    };
    let mut nearby = segment.saturating_sub(MOST_FORMS)..document.len().min(segment + MOST_FORMS);
    // Gettext numbers its forms, and the last is the general one.
    let general = nearby.rfind(is_general)?;
    let exact = match form.parse::<u8>() {
        Ok(0) => true,
        // These are "one" and "two" only in a language that has five or six forms.
        Ok(number @ 1..=2) => general + usize::from(number) >= segment + 4,
        Ok(_) => false,
        Err(_) => is_exact(form),
    };
    (exact && general != segment).then_some(general)
}

/// Splits `apples[one]`, `apples_one` or `apples.one` into `apples` and `one`.
fn split_key(key: &str) -> Option<(&str, &str)> {
    match key.strip_suffix(']') {
        Some(key) => key.rsplit_once('['),
        None => key
            .rsplit_once(['_', '.'])
            .filter(|(_, form)| PLURAL_FORMS.contains(form)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_ends_in_its_form() {
        assert_eq!(split_key("apples[0]"), Some(("apples", "0")));
        assert_eq!(split_key("red_apples_one"), Some(("red_apples", "one")));
        assert_eq!(split_key("apples.title"), None);
    }
}
