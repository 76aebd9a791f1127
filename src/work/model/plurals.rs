//! A language's plural forms, as Unicode's CLDR gives them.

use icu_plurals::{PluralCategory, PluralRuleType};

use super::language::Language;

/// The library gives a language that it does not know one form, so those that do have one are listed.
const ONE_FORM: [&str; 28] = [
    "bm", "bo", "dz", "id", "ig", "ii", "ja", "jbo", "jv", "kde", "kea", "km", "ko", "lkt", "lo",
    "ms", "my", "nqo", "sah", "sg", "su", "th", "to", "vi", "wo", "yo", "yue", "zh",
];

pub struct PluralRules(icu_plurals::PluralRules);

impl PluralRules {
    /// The rules for counting things, in a language such as `ru`, `pt_BR` or `sr@latin`.
    /// None if they are not known.
    pub fn cardinal(language: &str) -> Option<Self> {
        let language = Language::parse(language)?;
        let rules = Self::of(&language, PluralRuleType::Cardinal)?;
        let is_known = rules.forms().len() > 1 || ONE_FORM.contains(&language.code());
        is_known.then_some(rules)
    }

    /// The rules for "1st", "2nd" and so on.
    pub fn ordinal(language: &str) -> Option<Self> {
        Self::cardinal(language)?;
        Self::of(&Language::parse(language)?, PluralRuleType::Ordinal)
    }

    /// The rules for the message whose forms share the key `group`. i18next marks an ordinal one in its key.
    pub fn of_message(group: &str, language: &str) -> Option<Self> {
        if group.ends_with("_ordinal") {
            Self::ordinal(language)
        } else {
            Self::cardinal(language)
        }
    }

    fn of(language: &Language, kind: PluralRuleType) -> Option<Self> {
        let locale: icu_locale_core::Locale = language.to_string().parse().ok()?;
        let rules = icu_plurals::PluralRules::try_new(locale.into(), kind.into());
        rules.ok().map(Self)
    }

    /// All of its forms, in the order of `PLURAL_FORMS`.
    pub fn forms(&self) -> Vec<&'static str> {
        self.0.categories().map(name).collect()
    }

    pub fn form_of(&self, number: u64) -> &'static str {
        name(self.0.category_for(number))
    }
}

fn name(category: PluralCategory) -> &'static str {
    match category {
        PluralCategory::Zero => "zero",
        PluralCategory::One => "one",
        PluralCategory::Two => "two",
        PluralCategory::Few => "few",
        PluralCategory::Many => "many",
        PluralCategory::Other => "other",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forms(language: &str) -> Option<String> {
        Some(PluralRules::cardinal(language)?.forms().join(" "))
    }

    #[test]
    fn a_language_has_its_forms_however_it_is_spelled() {
        assert_eq!(forms("ru").unwrap(), "one few many other");
        assert_eq!(forms("pt_BR").unwrap(), "one many other");
        assert_eq!(forms("sr@latin").unwrap(), "one few other");
        assert_eq!(forms("iw").unwrap(), "one two other");
        assert_eq!(forms("zh-Hant").unwrap(), "other");
        assert_eq!(forms("xx"), None);
    }

    #[test]
    fn a_number_has_one_form() {
        assert_eq!(PluralRules::cardinal("ru").unwrap().form_of(21), "one");
        assert_eq!(PluralRules::ordinal("en").unwrap().form_of(23), "few");
    }
}
