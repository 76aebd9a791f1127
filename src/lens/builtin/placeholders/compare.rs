//! What differs between a string's placeholders and its source's, and which differences do no harm.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::message::{Family, Flaw, Message, Token};
use crate::lens::builtin::Fault;
use crate::packet::Severity::{High, Low, Medium};
use crate::work::PLURAL_FORMS;

/// Cases and faults examined one by one in a message. Real ones have a handful; the cap keeps any other linear.
const MOST: usize = 64;

type Identity<'a> = (Family, &'a str);

fn identity<'a>(token: &'a Token) -> Identity<'a> {
    (
        if token.family == Family::Hash {
            Family::Brace
        } else {
            token.family
        },
        &token.name,
    )
}

/// A plural form for one number, which a language may spell out.
pub fn is_exact(form: &str) -> bool {
    matches!(form, "zero" | "one" | "two") || form.starts_with('=')
}

/// `general` is given where the string is itself an exact plural form: it is the source of the `other` form.
pub fn faults(source: &Message, text: &Message, general: Option<&Message>) -> Vec<Fault> {
    let mut known: HashMap<Identity, Option<&Token>> = HashMap::new();
    known.extend(
        source
            .choosers
            .iter()
            .map(|chooser| ((Family::Brace, source.written(&chooser.name)), None)),
    );
    let tokens = general
        .into_iter()
        .flat_map(|general| &general.tokens)
        .chain(&source.tokens);
    known.extend(tokens.map(|token| (identity(token), Some(token))));
    let is_new = |token: &&Token| {
        !matches!(token.family, Family::Hash | Family::Date)
            && !known.contains_key(&identity(token))
    };
    let mut added: Vec<_> = text.tokens.iter().filter(is_new).take(MOST).collect();
    let mut flaws: Vec<_> = text
        .flaws
        .iter()
        .filter(|flaw| matters(flaw, source, text))
        .take(MOST)
        .collect();
    let mut faults = choices(source, text, &known);
    let renamed_count = text
        .choosers
        .iter()
        .any(|chooser| !known.contains_key(&(Family::Brace, text.written(&chooser.name))));
    let mut missing = missing(source, text, general.is_some());
    let retyped = retyped(source, text, &known, general.is_some());
    if retyped.iter().any(|fault| fault.severity == High) {
        missing.retain(|(token, _)| {
            token.family != Family::Printf || text.tokens.len() < source.tokens.len()
        });
    }
    faults.extend(retyped);

    let only_one = missing.len() == 1;
    for (lost, case) in missing {
        let written = source.written(&lost.range);
        let shown = if lost.family == Family::Hash {
            format!("the number (# or {{{}}})", lost.name)
        } else {
            written.into()
        };
        let is_kin = |token: &Token| (token.family == Family::Tag) == (lost.family == Family::Tag);
        let heir = added.iter().position(|token| {
            is_kin(token)
                && (only_one
                    || strsim::normalized_levenshtein(
                        &token.name.to_lowercase(),
                        &lost.name.to_lowercase(),
                    ) >= 0.6)
        });
        let became = |range: Range<usize>| {
            Fault::new(High, format!("{written} became {}", text.written(&range))).on(range)
        };
        if let Some(range) = mangled(text, written).filter(|_| case.is_none()) {
            let apart = |other: &Range<usize>| other.end <= range.start || range.end <= other.start;
            flaws.retain(|flaw| apart(&flaw.range));
            added.retain(|token| apart(&token.range));
            faults.push(became(range).suggesting(Some(written.into())));
        } else if let Some(heir) = heir.map(|heir| added[heir]) {
            // A tag is renamed at both of its ends, so no one replacement mends it.
            let fix =
                (lost.family != Family::Tag || written.ends_with("/>")).then(|| written.to_owned());
            for token in added.extract_if(.., |token| identity(token) == identity(heir)) {
                // In `{{name}`, the brace that is left over is part of the same mistake.
                let mut range = token.range.clone();
                let touches = |flaw: &mut &Flaw| {
                    matches!(text.written(&flaw.range), "{" | "}")
                        && (flaw.range.end == token.range.start
                            || flaw.range.start == token.range.end)
                };
                for flaw in flaws.extract_if(.., touches) {
                    range = range.start.min(flaw.range.start)..range.end.max(flaw.range.end);
                }
                faults.push(became(range).suggesting(fix.clone()));
            }
        } else if let Some(flaw) = flaws
            .iter()
            .position(|flaw| flaw.stray && text.written(&flaw.range).get(..1) == written.get(..1))
        {
            let range = flaws.remove(flaw).range.clone();
            let whole = range.len() > 1 && only_one && lost.family == Family::Brace;
            faults.push(
                Fault {
                    says: format!("{shown} is broken"),
                    ..became(range)
                }
                .suggesting(whole.then(|| written.into())),
            );
        } else if !(renamed_count && lost.family == Family::Hash) {
            let case = case
                .map(|case| format!(" from the \"{case}\" case"))
                .unwrap_or_default();
            faults.push(Fault::new(
                weight(lost),
                format!("{shown} is missing{case}"),
            ));
        }
    }
    faults.extend(added.iter().map(|token| {
        Fault::new(
            weight(token),
            format!("{} is not in the source", text.written(&token.range)),
        )
        .on(token.range.clone())
    }));
    faults.extend(flaws.iter().map(|flaw| {
        Fault::new(High, flaw.says.clone())
            .on(flaw.range.clone())
            .suggesting(flaw.fix.clone())
    }));
    faults
}

/// A line break is the translator's to move, and lost emphasis breaks nothing.
fn weight(token: &Token) -> crate::packet::Severity {
    match (token.family, &*token.name) {
        (Family::Tag, "br" | "wbr") => Low,
        (Family::Tag, "b" | "i" | "u" | "em" | "strong") | (Family::Nested, _) => Medium,
        _ => High,
    }
}

/// A stray mark is a fault only in a string that is a format, and whose source has no such mark.
fn matters(flaw: &Flaw, source: &Message, text: &Message) -> bool {
    let mark = |message: &Message, flaw: &Flaw| {
        message
            .written(&flaw.range)
            .bytes()
            .next()
            .filter(|mark| b"%<".contains(mark))
            .unwrap_or(b'{')
    };
    let kind = mark(text, flaw);
    let is_format = match kind {
        b'%' => source.uses(Family::Printf),
        b'<' => true,
        _ => {
            !flaw.stray
                || !source.choosers.is_empty()
                || source.uses(Family::Brace)
                || source.uses(Family::Mustache)
        }
    };
    is_format && !source.flaws.iter().any(|flaw| mark(source, flaw) == kind)
}

/// The source's tokens that some case of `text` lacks, each with that case unless all of `text` lacks it.
fn missing<'a>(
    source: &'a Message,
    text: &'a Message,
    exact_form: bool,
) -> Vec<(&'a Token<'a>, Option<&'a str>)> {
    let anywhere: HashSet<_> = text.tokens.iter().map(identity).collect();
    let (mut missing, mut seen) = (Vec::new(), HashSet::new());
    for branch in [None]
        .into_iter()
        .chain((0..text.branches.len().min(MOST)).map(Some))
    {
        let case = case_of(text, branch);
        let shown: HashSet<_> = shown_in(text, &case).map(identity).collect();
        let spelled_out = |token: &Token| {
            let is_count = |&(name, key): &(&str, &str)| name == token.name && is_exact(key);
            case.iter().any(is_count) || exact_form && is_number(token, source)
        };
        for token in shown_in(source, &case).filter(|token| token.family != Family::Date) {
            if !shown.contains(&identity(token))
                && !spelled_out(token)
                && missing.len() < MOST
                && seen.insert(identity(token))
            {
                let key = case.first().map_or("other", |&(_, key)| key);
                missing.push((token, anywhere.contains(&identity(token)).then_some(key)));
            }
        }
    }
    missing
}

fn is_number(token: &Token, source: &Message) -> bool {
    let name = token.name.to_lowercase();
    let by_name = ["count", "num", "total", "amount", "quantity"]
        .iter()
        .any(|word| name.contains(word))
        || name == "n";
    let has_digits = source.tokens.iter().any(|other| other.takes == Some('d'));
    let alone = source
        .tokens
        .iter()
        .filter(|other| other.family != Family::Tag)
        .take(2)
        .count()
        == 1;
    token.family != Family::Tag && (token.takes == Some('d') || !has_digits && (by_name || alone))
}

/// The choices that lead to `branch`, innermost first, as a variable and a key each.
fn case_of<'a>(message: &Message<'a>, mut branch: Option<usize>) -> Vec<(&'a str, &'a str)> {
    let mut case = Vec::new();
    while let Some(inner) = branch.map(|branch| &message.branches[branch]) {
        let chooser = &message.choosers[inner.chooser];
        case.push((message.written(&chooser.name), message.written(&inner.key)));
        branch = chooser.branch;
    }
    case
}

/// The tokens that `message` prints in `case`. Every choice that the case leaves open takes `other`.
fn shown_in<'a>(
    message: &'a Message,
    case: &[(&str, &str)],
) -> impl Iterator<Item = &'a Token<'a>> + use<'a> {
    let mut taken = vec![(0, None); message.choosers.len()];
    for (index, branch) in message.branches.iter().enumerate() {
        let (name, key) = (
            message.written(&message.choosers[branch.chooser].name),
            message.written(&branch.key),
        );
        let wanted = case
            .iter()
            .find(|(other, _)| *other == name)
            .map_or("other", |&(_, key)| key);
        let fit = match key {
            _ if key == wanted => 4,
            "one" | "=1" if is_exact(wanted) => 3,
            "other" => 2,
            _ => 1,
        };
        taken[branch.chooser] = taken[branch.chooser].max((fit, Some(index)));
    }
    let mut shown = Vec::with_capacity(message.branches.len());
    for (index, branch) in message.branches.iter().enumerate() {
        let within = message.choosers[branch.chooser].branch;
        shown.push(
            taken[branch.chooser].1 == Some(index)
                && within.is_none_or(|outer: usize| shown[outer]),
        );
    }
    message
        .tokens
        .iter()
        .filter(move |token| token.branch.is_none_or(|branch| shown[branch]))
}

/// ICU variables and case names that were translated, and so never match.
fn choices(
    source: &Message,
    text: &Message,
    known: &HashMap<Identity, Option<&Token>>,
) -> Vec<Fault> {
    let mut faults = Vec::new();
    let only = |mut names: Vec<&str>| {
        names.dedup();
        (names.len() == 1).then(|| names[0].to_owned())
    };
    for chooser in text.choosers.iter().take(MOST) {
        let name = text.written(&chooser.name);
        if !known.contains_key(&(Family::Brace, name)) {
            let fix = only(
                source
                    .choosers
                    .iter()
                    .map(|chooser| source.written(&chooser.name))
                    .collect(),
            );
            faults.push(
                Fault::new(High, format!("the source has no variable {name}"))
                    .on(chooser.name.clone())
                    .suggesting(fix),
            );
        }
    }
    let keys = |message: &'_ Message<'_>, name: &str| -> Vec<Range<usize>> {
        let branches = message
            .branches
            .iter()
            .filter(|branch| message.written(&message.choosers[branch.chooser].name) == name);
        branches.map(|branch| branch.key.clone()).collect()
    };
    for branch in text.branches.iter().take(MOST) {
        let (chooser, key) = (&text.choosers[branch.chooser], text.written(&branch.key));
        let name = text.written(&chooser.name);
        let wanted: Vec<_> = keys(source, name)
            .iter()
            .map(|key| source.written(key))
            .collect();
        let valid = match chooser.plural {
            true => {
                PLURAL_FORMS.contains(&key)
                    || key
                        .strip_prefix('=')
                        .is_some_and(|number| number.parse::<f64>().is_ok())
            }
            false => wanted.is_empty() || key == "other" || wanted.contains(&key),
        };
        if !valid {
            let used: Vec<_> = keys(text, name)
                .iter()
                .map(|key| text.written(key))
                .collect();
            let unused: Vec<_> = wanted
                .into_iter()
                .filter(|key| !used.contains(key))
                .collect();
            // A language may need cases that English lacks, such as a neuter.
            let severity = if chooser.plural || !unused.is_empty() {
                High
            } else {
                Low
            };
            let says = format!("the case \"{key}\" is not one that the program asks for");
            faults.push(
                Fault::new(severity, says)
                    .on(branch.key.clone())
                    .suggesting(only(unused)),
            );
        }
    }
    faults
}

/// Printf directives that take another kind of value than the program gives them.
fn retyped(
    source: &Message,
    text: &Message,
    known: &HashMap<Identity, Option<&Token>>,
    exact_form: bool,
) -> Vec<Fault> {
    let changed = |token: &Token| {
        let before = known
            .get(&identity(token))
            .copied()
            .flatten()
            .filter(|_| token.family == Family::Printf)?;
        (before.takes != token.takes).then_some(before)
    };
    let changes: Vec<_> = text
        .tokens
        .iter()
        .filter_map(|token| Some((token, changed(token)?)))
        .take(MOST)
        .collect();
    let kinds = |message: &Message| {
        let mut kinds: Vec<_> = message
            .tokens
            .iter()
            .filter_map(|token| token.takes)
            .collect();
        kinds.sort_unstable();
        kinds
    };
    if let [(first, _), .., (last, _)] = changes[..]
        && first.ordered
        && kinds(source) == kinds(text)
    {
        let order = |message: &Message| {
            let directives = message.tokens.iter().filter(|token| token.takes.is_some());
            directives
                .map(|token| message.written(&token.range))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let says = format!(
            "{} became {}: with no positions, the values go to the wrong places",
            order(source),
            order(text)
        );
        return vec![Fault::new(High, says).on(first.range.start..last.range.end)];
    }
    let fault = |(token, before): (&Token, &Token)| {
        // The directive that it is compared with may be the general form's, whose text we do not have.
        let written = source
            .text
            .get(before.range.clone())
            .filter(|_| !exact_form || source.tokens.iter().any(|own| std::ptr::eq(own, before)));
        let harmless = matches!(
            (before.takes, token.takes),
            (Some('r'), Some('s')) | (Some('s'), Some('r'))
        );
        let says = format!(
            "{} became {}",
            written.unwrap_or("a number"),
            text.written(&token.range)
        );
        let same_count = kinds(source).len() == kinds(text).len();
        Fault::new(if harmless { Low } else { High }, says)
            .on(token.range.clone())
            .suggesting(written.filter(|_| same_count).map(Into::into))
    };
    changes.into_iter().map(fault).collect()
}

/// Where `wanted` stands in `text` with full-width marks, stray spaces or other capitals.
fn mangled(text: &Message, wanted: &str) -> Option<Range<usize>> {
    let fold = |c: char| match c {
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8).to_ascii_lowercase(),
        '٪' => '%',
        _ => c.to_ascii_lowercase(),
    };
    let first = wanted.chars().next().filter(|_| wanted.len() > 1)?;
    text.text
        .char_indices()
        .filter(|&(_, c)| fold(c) == first)
        .take(4 * MOST)
        .find_map(|(start, _)| {
            let mut letters = text.text[start..]
                .char_indices()
                .filter(|(_, c)| !c.is_whitespace());
            let mut end = start;
            for expected in wanted.chars().filter(|c| !c.is_whitespace()) {
                let (at, c) = letters.next().filter(|&(_, c)| fold(c) == fold(expected))?;
                end = start + at + c.len_utf8();
            }
            // In "50 % sind", the s belongs to a word.
            let in_word = text.text[..end].ends_with(|c: char| c.is_ascii_alphabetic())
                && text.text[end..].starts_with(|c: char| c.is_ascii_alphabetic());
            (!in_word && &text.text[start..end] != wanted).then_some(start..end)
        })
}
