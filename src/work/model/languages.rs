//! Which language a document is in and which it was made from, going by what it states and by names.

use super::language::Language;
use super::plurals::PluralRules;
use super::work::Work;

impl Work {
    /// The language that a document states, or else has in its name.
    pub fn language(&self, document: usize) -> Option<Language> {
        let document = &self.documents[document];
        let source = document.source.map(|source| &self.documents[source]);
        let source_name = source.map_or("", |source| &source.name);
        let stated = document.language.as_deref().and_then(Language::parse);
        stated.or_else(|| language_in_name(&document.name, source_name))
    }

    /// The language of what a document was made from.
    pub fn source_language(&self, document: usize) -> Option<Language> {
        let document = &self.documents[document];
        let stated = document.source_language.as_deref();
        stated.and_then(Language::parse).or_else(|| {
            let source = &self.documents[document.source?];
            let stated = source.language.as_deref().and_then(Language::parse);
            stated.or_else(|| language_in_name(&source.name, &document.name))
        })
    }
}

/// The language in a name such as `de.json`, `app_de.arb`, `de/app.json` or `values-de/strings.xml`.
/// Many words are also codes, so the parts that `counterpart` has too are passed over: beside
/// `en/id.json`, `de/id.json` is German.
pub fn language_in_name(name: &str, counterpart: &str) -> Option<Language> {
    let shared: Vec<_> = parts(counterpart).collect();
    let own = parts(name).filter(|part| !shared.contains(part));
    let mut endings = own.flat_map(endings);
    endings.find_map(|ending| PluralRules::cardinal(ending).and(Language::parse(ending)))
}

/// The pieces of a path between its slashes and dots, from the last, without the extension.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem.rsplit(['/', '.'])
}

/// `app_pt_BR`, then `pt_BR`, then `BR`.
fn endings(part: &str) -> impl Iterator<Item = &str> {
    let dividers = part.match_indices(['_', '-', '+']);
    std::iter::once(part).chain(dividers.map(|(at, _)| &part[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_the_language_that_its_counterpart_lacks() {
        for (name, counterpart, expected) in [
            ("locales/de.json", "locales/en.json", Some("de")),
            ("app_pt_BR.arb", "app_en.arb", Some("pt-BR")),
            ("de/id.json", "en/id.json", Some("de")),
            ("values-pt-rBR/a.xml", "values/a.xml", Some("pt-BR")),
            ("values-b+sr+Latn/a.xml", "values/a.xml", Some("sr")),
            ("pl/LC_MESSAGES/app.po", "", Some("pl")),
            ("messages.fr.xlf", "", Some("fr")),
            ("out.json", "en.json", None),
            ("script.pl", "", None),
        ] {
            let found = language_in_name(name, counterpart).map(|found| found.to_string());
            assert_eq!(found.as_deref(), expected, "{name}");
        }
    }
}
