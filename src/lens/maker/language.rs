//! Which language an AI step translates into.

use serde_json::{Value, json};

use super::icu;
use super::target::Target;
use crate::lens::failure::Failure;
use crate::lens::model::{Model, schema};
use crate::lens::step::StepRun;
use crate::lens::wording::WORDING;
use crate::work::{Document, Language, PluralRules, language_in_name};

/// The names that need no model to be understood, as lines of a tag and its name in lower case.
const NAMES: &str = include_str!("../../../assets/lenses/languages.txt");
/// Enough for "to formal Brazilian Portuguese".
const WORDS_TO_A_NAME: usize = 3;

/// The language's tag, or `None` if the step is no translation or nothing depends on the language.
pub async fn of_step(
    run: StepRun<'_>,
    model: &Model<'_>,
    target: &Target,
    brief: &str,
) -> Result<Option<String>, Failure> {
    let Some(template) = target.template(run) else {
        return Ok(None);
    };
    match stated(run, target, template, brief) {
        None if has_plurals(template) => by_model(model, brief).await,
        stated => Ok(stated),
    }
}

fn has_plurals(document: &Document) -> bool {
    (0..document.len()).any(|segment| {
        let mut texts = [document.text(segment)]
            .into_iter()
            .chain(document.own_source(segment));
        document.plural(segment).is_some() || texts.any(icu::has_plural_choice)
    })
}

/// The tag, if the order, the prompt or the file gives it.
fn stated(run: StepRun, target: &Target, document: &Document, brief: &str) -> Option<String> {
    // A file that holds its own source states the language of its translations, and any other its own.
    let in_file = document.language.clone().filter(|_| document.paired);
    let in_input = run.job.input.get("to").and_then(Value::as_str);
    let in_input = in_input.and_then(|to| as_tag(to).or_else(|| in_words(&words_of(to))));
    let asked = in_input.or_else(|| in_brief(brief));
    let source = target.file.source.as_deref().unwrap_or_default();
    let in_name = || Some(language_in_name(&target.file.name, source)?.to_string());
    match (asked, in_file) {
        (Some(asked), Some(in_file)) if is_variety_of(&in_file, &asked) => Some(in_file),
        (Some(asked), _) => Some(asked),
        (None, in_file) => in_file.or_else(|| run.step().output.as_ref().and_then(|_| in_name())),
    }
}

/// Asks the model which language the brief means. Gives `None` if it asks for no translation.
async fn by_model(model: &Model<'_>, brief: &str) -> Result<Option<String>, Failure> {
    let schema = schema::object([("tag", schema::text())]);
    let state = json!({"brief": brief});
    let reply = model
        .fill("language", &WORDING.language, &state, schema)
        .await?;
    match reply["tag"].as_str().map(str::trim) {
        Some("") => Ok(None),
        Some(tag) if Language::parse(tag).is_some() => Ok(Some(tag.into())),
        _ => Err(
            "the plural forms depend on the language; give its tag, such as ru, as the input `to`"
                .into(),
        ),
    }
}

/// Whether `tag` is such as `pt_BR` where `general` is `pt`.
fn is_variety_of(tag: &str, general: &str) -> bool {
    Language::parse(tag).is_some_and(|language| language.code() == general)
}

fn as_tag(text: &str) -> Option<String> {
    // A dot would start a charset, but far more often it is part of an address.
    let is_known = !text.contains('.') && PluralRules::cardinal(text).is_some();
    is_known.then(|| text.trim().into())
}

fn in_brief(brief: &str) -> Option<String> {
    // Here the verb "polish" is no language.
    let words = words_of(&brief.replace("polish", "refine"));
    let leads = (0..words.len()).filter(|&at| matches!(&*words[at], "to" | "into"));
    let mut following = leads.map(|at| &words[at + 1..words.len().min(at + 1 + WORDS_TO_A_NAME)]);
    following.find_map(in_words)
}

/// The language that the first name among the words means.
fn in_words(words: &[String]) -> Option<String> {
    let names = || NAMES.lines().filter_map(|line| line.split_once(' '));
    let words = words.split(|word| word == "from").next()?;
    (0..words.len()).find_map(|start| {
        let rest = format!("{} ", words[start..].join(" "));
        let (tag, _) = names().find(|(_, name)| rest.starts_with(&format!("{name} ")))?;
        Some(tag.into())
    })
}

fn words_of(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphabetic());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brief_names_the_language_after_to_or_into() {
        for (brief, tag) in [
            ("Translate the English strings to Russian.", Some("ru")),
            ("Turn into formal Brazilian Portuguese", Some("pt-BR")),
            ("Translate to Klingon from English.", None),
            ("Shorten the German strings to be clear.", None),
        ] {
            assert_eq!(in_brief(brief).as_deref(), tag, "{brief}");
        }
    }

    #[test]
    fn each_name_has_a_tag() {
        for line in NAMES.lines() {
            let (tag, _) = line.split_once(' ').unwrap();
            assert!(as_tag(tag).is_some(), "{line}");
        }
    }
}
