//! The clause numbers and bullets that Word works out as it draws, and so does not keep in the text.

use foldhash::{HashMap, HashSet};
use roxmltree::Node;

use super::{is_on, value};
use crate::work::xml::{attribute, child, children};

const LEVELS: usize = 9;

#[derive(Clone, Default)]
struct Level {
    start: u32,
    format: String,
    /// Such as `%1.%2`.
    pattern: String,
    /// Every part is in digits, whatever its own level's format.
    legal: bool,
    /// The list begins again here when it is first used.
    restarts: bool,
    style: Option<String>,
}

struct List {
    /// Lists with one definition count on together.
    definition: String,
    levels: [Level; LEVELS],
}

#[derive(Default)]
struct Style {
    parent: Option<String>,
    list: Option<String>,
    level: Option<usize>,
    heading: bool,
}

#[derive(Default)]
pub struct Numbering {
    styles: HashMap<String, Style>,
    lists: HashMap<String, List>,
    counts: HashMap<String, [Option<u32>; LEVELS]>,
    begun: HashSet<(String, usize)>,
}

impl Numbering {
    pub fn new(styles: Node, numbering: Node) -> Self {
        let style = |node: Node| {
            let name = value(node, &["name"]).unwrap_or_default().to_lowercase();
            let mut style = Style::of(child(node, "pPr"));
            style.parent = value(node, &["basedOn"]).map(Into::into);
            style.heading |= name == "title" || name.starts_with("heading ");
            Some((attribute(node, "styleId")?.into(), style))
        };
        let by = |key: for<'a> fn(Node<'a, '_>) -> Option<&'a str>| -> HashMap<_, _> {
            children(numbering, "abstractNum")
                .filter_map(|node| Some((key(node)?, node)))
                .collect()
        };
        let (definitions, linked) = (
            by(|node| attribute(node, "abstractNumId")),
            by(|node| value(node, &["styleLink"])),
        );
        let list = |node: Node| {
            let definition = *definitions.get(value(node, &["abstractNumId"])?)?;
            let definition = *value(definition, &["numStyleLink"])
                .and_then(|name| linked.get(name))
                .unwrap_or(&definition);
            let mut levels: [Level; LEVELS] = Default::default();
            for level in children(definition, "lvl").chain(children(node, "lvlOverride")) {
                levels
                    .get_mut(attribute(level, "ilvl")?.parse::<usize>().ok()?)?
                    .take_in(level);
            }
            Some((
                attribute(node, "numId")?.into(),
                List {
                    definition: attribute(definition, "abstractNumId")?.into(),
                    levels,
                },
            ))
        };
        let (styles, lists) = (
            children(styles, "style").filter_map(style),
            children(numbering, "num").filter_map(list),
        );
        Self {
            styles: styles.collect(),
            lists: lists.collect(),
            ..Self::default()
        }
    }

    /// `own`, then the styles that it inherits from.
    fn inherited<'a>(&'a self, own: &'a Style) -> impl Iterator<Item = &'a Style> {
        std::iter::successors(Some(own), |style| self.styles.get(style.parent.as_ref()?)).take(16)
    }

    pub fn is_heading(&self, properties: Option<Node>) -> bool {
        self.inherited(&Style::of(properties))
            .any(|style| style.heading)
    }

    /// The label of the paragraph with these properties. One that is being deleted does not `count`.
    pub fn next(&mut self, properties: Option<Node>, count: bool) -> Option<String> {
        let own = Style::of(properties);
        let id = self.inherited(&own).find_map(|style| style.list.clone())?;
        let List { definition, levels } = self.lists.get(&id)?;
        let by_style = levels
            .iter()
            .position(|level| level.style.is_some() && level.style == own.parent);
        let depth = own
            .level
            .or(by_style)
            .or_else(|| self.inherited(&own).find_map(|style| style.level))
            .unwrap_or(0);
        let (level, mut counts) = (
            levels.get(depth)?,
            self.counts.get(definition).copied().unwrap_or_default(),
        );
        let restarts = level.restarts && count && self.begun.insert((id, depth));
        counts[depth] = Some(
            counts[depth]
                .filter(|_| !restarts)
                .map_or(level.start, |last| last.saturating_add(1)),
        );
        counts[depth + 1..].fill(None);
        let mut label = if level.format == "bullet" {
            "•".into()
        } else {
            level.pattern.clone()
        };
        for (index, part) in levels.iter().enumerate().take(depth + 1) {
            let number = spell(
                *counts[index].get_or_insert(part.start),
                if level.legal { "decimal" } else { &part.format },
            );
            label = label.replace(&format!("%{}", index + 1), &number);
        }
        if count {
            self.counts.insert(definition.clone(), counts);
        }
        Some(label).filter(|label| !label.is_empty())
    }
}

impl Style {
    fn of(properties: Option<Node>) -> Self {
        let Some(node) = properties else {
            return Self::default();
        };
        Self {
            parent: value(node, &["pStyle"]).map(Into::into),
            list: value(node, &["numPr", "numId"]).map(Into::into),
            level: value(node, &["numPr", "ilvl"]).and_then(|level| level.parse().ok()),
            heading: value(node, &["outlineLvl"]).is_some_and(|level| level != "9"),
        }
    }
}

impl Level {
    /// From a `lvl`, or a `lvlOverride`.
    fn take_in(&mut self, node: Node) {
        let level = child(node, "lvl").unwrap_or(node);
        if let Some(pattern) = value(level, &["lvlText"]) {
            self.pattern = pattern.into();
            self.format = value(level, &["numFmt"]).unwrap_or("decimal").into();
            self.legal = child(level, "isLgl").is_some_and(is_on);
            self.style = value(level, &["pStyle"]).map(Into::into);
        }
        let restart = value(node, &["startOverride"]);
        self.restarts |= restart.is_some();
        self.start = restart
            .or(value(level, &["start"]))
            .and_then(|start| start.parse().ok())
            .unwrap_or(self.start);
    }
}

/// Formats that are not known here, such as words, are written in digits.
fn spell(number: u32, format: &str) -> String {
    const ROMAN: [(u32, &str); 13] = [
        (1000, "m"),
        (900, "cm"),
        (500, "d"),
        (400, "cd"),
        (100, "c"),
        (90, "xc"),
        (50, "l"),
        (40, "xl"),
        (10, "x"),
        (9, "ix"),
        (5, "v"),
        (4, "iv"),
        (1, "i"),
    ];
    let spelled = match (format, number) {
        ("none", _) => String::new(),
        ("decimalZero", _) => format!("{number:02}"),
        ("lowerLetter" | "upperLetter", 1..4000) => char::from(b'a' + ((number - 1) % 26) as u8)
            .to_string()
            .repeat((number as usize - 1) / 26 + 1),
        ("lowerRoman" | "upperRoman", 1..4000) => {
            let digits = |(left, text): (u32, String), (worth, digit): (u32, &str)| {
                (left % worth, text + &digit.repeat((left / worth) as usize))
            };
            ROMAN.into_iter().fold((number, String::new()), digits).1
        }
        _ => number.to_string(),
    };
    if format.starts_with("upper") {
        spelled.to_uppercase()
    } else {
        spelled
    }
}
