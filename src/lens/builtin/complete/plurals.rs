//! The plural forms that a message lacks, for the language that it is in.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::subject::Subject;
use super::tally::{Gap, Tally};
use super::words::words;
use crate::lens::builtin::message::{self, Context, Family, Message};
use crate::lens::builtin::select::pairs;
use crate::work::{Document, Kind, Layout, PLURAL_FORMS, PlaceholderDialect, PluralRules};

/// A form is called for if a count up to this takes it. French has one more for millions, which
/// hardly any translation writes.
const LARGEST_COUNT: u64 = 200;

/// The languages whose gettext catalogues, by custom, have fewer forms than CLDR gives them.
const CUSTOMARY_COUNTS: [(usize, &[&str]); 4] = [
    (
        1,
        &[
            "az", "fa", "hu", "hy", "ka", "kk", "ky", "tr", "tt", "ug", "uz",
        ],
    ),
    (2, &["br", "cy", "he", "iw", "se"]),
    (3, &["ga"]),
    (4, &["gv", "kw", "mt"]),
];

/// What each message lacks, by its first segment.
type Lacks = BTreeMap<usize, String>;

pub fn check(subject: &Subject, tally: &mut Tally) {
    let document = subject.document;
    if document.layout != Layout::Strings {
        return;
    }
    let mut lacks = Lacks::new();
    if document.format().placeholders() == PlaceholderDialect::Gettext {
        in_catalogue(document, &mut lacks);
    }
    if let Some(forms) = LanguageForms::of(subject) {
        in_header(document, &forms, &mut lacks);
        between_bars(subject, &forms, &mut lacks);
        in_keys(subject, &forms, &mut lacks);
        in_messages(subject, &forms, &mut lacks);
    }
    for (segment, says) in lacks {
        tally.add(Gap::PluralForms, subject.at(segment), says);
    }
}

/// The forms that a language needs, each with the counts that take it.
struct Forms(Vec<(&'static str, Vec<u64>)>);

impl Forms {
    fn of(rules: PluralRules) -> Self {
        let with_counts = |form| {
            let counts = (0..=LARGEST_COUNT).filter(|&count| rules.form_of(count) == form);
            (form, counts.collect::<Vec<_>>())
        };
        let forms = rules.forms().into_iter().map(with_counts);
        Self(forms.filter(|(_, counts)| !counts.is_empty()).collect())
    }

    /// Those that these keys do not serve. `other` is not named, since a message without it is
    /// faulted as broken or missing.
    fn lacking(&self, keys: &[&str]) -> Vec<&'static str> {
        let has_exactly = |count: &u64| keys.contains(&format!("={count}").as_str());
        // French counts 0 as `one`, but a message with `=1` and `other` is not wrong for that.
        let is_served_exactly = |counts: &[u64]| match counts {
            [0, 1] => has_exactly(&1),
            _ => counts.iter().all(has_exactly),
        };
        let forms = self.0.iter().filter(|(form, counts)| {
            *form != "other" && !keys.contains(form) && !is_served_exactly(counts)
        });
        forms.map(|(form, _)| *form).collect()
    }
}

struct LanguageForms {
    code: String,
    cardinal: Forms,
    ordinal: Forms,
}

impl LanguageForms {
    fn of(subject: &Subject) -> Option<Self> {
        let language = subject.language.as_ref()?;
        let tag = language.to_string();
        Some(Self {
            code: language.code().into(),
            cardinal: Forms::of(PluralRules::cardinal(&tag)?),
            ordinal: Forms::of(PluralRules::ordinal(&tag)?),
        })
    }

    /// How many forms a message has where they go by their order, and have no names.
    fn count(&self) -> usize {
        let mut customs = CUSTOMARY_COUNTS.iter();
        let custom = customs.find(|(_, codes)| codes.contains(&self.code.as_str()));
        custom.map_or(self.cardinal.0.len(), |(count, _)| *count)
    }

    /// Says what a message with these keys lacks, if anything.
    fn fault(&self, keys: &[&str], is_ordinal: bool) -> Option<String> {
        let forms = if is_ordinal {
            &self.ordinal
        } else {
            &self.cardinal
        };
        let lacking = forms.lacking(keys);
        let noun = match lacking.len() {
            0 => return None,
            1 => "form",
            _ => "forms",
        };
        let code = &self.code;
        Some(format!(
            "this lacks the plural {noun} that {code} needs: {}",
            lacking.join(", ")
        ))
    }
}

/// A gettext catalogue numbers its forms, and its header says how many there are.
fn in_catalogue(document: &Document, lacks: &mut Lacks) {
    let Some(wanted) = document.plural_count else {
        return;
    };
    for first in (0..document.len()).filter(|&segment| document.plural(segment) == Some("0")) {
        let is_later_form =
            |&segment: &usize| document.plural(segment).is_some_and(|form| form != "0");
        let count = 1
            + (first + 1..document.len())
                .take_while(is_later_form)
                .count();
        if count < wanted && !document.text(first).is_empty() {
            let says =
                format!("this has {count} of the {wanted} plural forms that the header states");
            lacks.insert(first, says);
        }
    }
}

/// A header that states too few forms is faulted once, at the first message that it spoils.
fn in_header(document: &Document, forms: &LanguageForms, lacks: &mut Lacks) {
    let Some(stated) = document.plural_count else {
        return;
    };
    let code = forms.code.as_str();
    let needed = forms.count();
    let is_written_plural = |&segment: &usize| {
        document.plural(segment) == Some("0") && !document.text(segment).is_empty()
    };
    if stated < needed
        && let Some(first) = (0..document.len()).find(is_written_plural)
    {
        let says = format!("the header states nplurals={stated}, and {code} needs {needed} forms");
        lacks.insert(first, says);
    }
}

/// Symfony and Vue put a message's forms between bars. Gives the last, if `source` is such a message.
pub fn general_form(source: &str) -> Option<&str> {
    let (earlier, general) = source.rsplit_once('|')?;
    let earlier: foldhash::HashSet<_> = words(earlier).collect();
    let shared = words(general).filter(|word| earlier.contains(word)).count();
    let is_alike = shared > 0 && shared * 2 >= words(general).count();
    is_alike.then(|| general.trim())
}

/// One wording may suit every count, so single forms are faulted only in a file that has no others.
fn between_bars(subject: &Subject, forms: &LanguageForms, lacks: &mut Lacks) {
    let pairs = pairs(subject.work, subject.index);
    let translated = pairs.filter(|pair| pair.text != pair.source);
    let plurals: Vec<_> = translated
        .filter(|pair| general_form(pair.source).is_some())
        .collect();
    let needed = forms.count();
    if needed == 1 || plurals.iter().any(|pair| pair.text.contains('|')) {
        return;
    }
    for pair in plurals {
        let says = format!(
            "this has 1 of the {needed} plural forms that {} needs",
            forms.code
        );
        lacks.insert(pair.at.segment, says);
    }
}

/// Android and i18next have a string for each form.
fn in_keys(subject: &Subject, forms: &LanguageForms, lacks: &mut Lacks) {
    let document = subject.document;
    let dialect = document.format().placeholders();
    // Gettext numbers its forms, also where XLIFF carries them.
    let is_named = |segment| {
        document
            .plural(segment)
            .is_some_and(|form| PLURAL_FORMS.contains(&form))
    };
    let mut messages = HashMap::<&str, Vec<usize>>::default();
    for segment in 0..document.len() {
        if document.segments[segment].kind != Kind::Missing
            && is_named(segment)
            && let Some(group) = document.plural_group(segment)
        {
            messages.entry(group).or_default().push(segment);
        }
    }
    for (group, segments) in messages {
        let first = segments[0];
        let Some(source) = subject.work.source_text(subject.at(first)) else {
            continue;
        };
        let keys = segments
            .iter()
            .filter_map(|&segment| document.plural(segment));
        let keys: Vec<_> = keys.collect();
        // A key such as `reason_other` may be no plural at all.
        let is_plural = dialect == PlaceholderDialect::Android
            || keys.len() > 1
            || source.contains("count")
            || subject
                .source
                .is_some_and(|source| has_singular(source, group));
        if is_plural && let Some(says) = forms.fault(&keys, group.ends_with("_ordinal")) {
            lacks.insert(first, says);
        }
    }
}

fn has_singular(source: &Document, group: &str) -> bool {
    !source.with_key(&format!("{group}_one")).is_empty()
}

/// An ICU message has all of its forms in one string.
fn in_messages(subject: &Subject, forms: &LanguageForms, lacks: &mut Lacks) {
    for pair in pairs(subject.work, subject.index) {
        let has_choice = pair.text.contains("plural") || pair.text.contains("selectordinal");
        if !has_choice || pair.text == pair.source {
            continue;
        }
        let message = message::parse(pair.text, Context::default());
        // A broken message has lost its later branches, and `placeholders` says so.
        if !message.flaws.is_empty() {
            continue;
        }
        if let Some(says) = first_lack(&message, forms) {
            lacks.insert(pair.at.segment, says);
        }
    }
}

fn first_lack(message: &Message, forms: &LanguageForms) -> Option<String> {
    let mut keys = vec![Vec::new(); message.choices.len()];
    // A general case that is only the number, as in `=0 {None} other {#}`, suits every count.
    let mut is_bare = vec![false; message.choices.len()];
    for branch in &message.branches {
        let key = message.written(&branch.key);
        keys[branch.choice].push(key);
        is_bare[branch.choice] |= key == "other" && has_no_letters(message.written(&branch.body));
    }
    let has_hash = message.uses(Family::Hash);
    let printed: foldhash::HashSet<_> = message.tokens.iter().map(|token| &*token.name).collect();
    for ((choice, keys), is_bare) in message.choices.iter().zip(keys).zip(is_bare) {
        // With no number beside it, a noun needs only a singular and a plural.
        let shows_number = has_hash || printed.contains(message.written(&choice.variable));
        let after_variable = &message.text[choice.variable.end..];
        let keyword = after_variable.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        if choice.plural
            && shows_number
            && !is_bare
            && let Some(says) = forms.fault(&keys, keyword.starts_with("selectordinal"))
        {
            return Some(says);
        }
    }
    None
}

fn has_no_letters(body: &str) -> bool {
    let words = message::parse(body, Context::default()).own_words();
    !words.contains(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lacking(language: &str, keys: &[&str]) -> Vec<&'static str> {
        Forms::of(PluralRules::cardinal(language).unwrap()).lacking(keys)
    }

    #[test]
    fn a_form_is_needed_if_an_everyday_count_takes_it() {
        assert_eq!(lacking("ru", &["one", "other"]), ["few", "many"]);
        assert_eq!(lacking("fr", &["one", "other"]), [""; 0]);
        assert_eq!(lacking("ja", &["other"]), [""; 0]);
    }

    #[test]
    fn an_exact_case_serves_a_form_only_if_no_other_count_takes_it() {
        assert_eq!(lacking("de", &["=1", "other"]), [""; 0]);
        assert_eq!(lacking("ru", &["=1", "few", "many", "other"]), ["one"]);
    }
}
