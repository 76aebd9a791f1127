//! The clause numbers and bullets that Word works out as it draws, and so does not keep in the text.

use foldhash::{HashMap, HashSet};
use roxmltree::Node;

use super::markup::{is_on, value};
use super::numerals::spell;
use crate::work::formats::common::xml::{attribute, child, children};

/// How deep a list can be.
const LEVELS: usize = 9;
/// Styles may inherit from one another in a circle, so only this many are followed.
const MOST_ANCESTORS: usize = 16;

/// How one depth of a list is numbered.
#[derive(Clone, Default)]
struct Level {
    start: u32,
    /// Such as `decimal` or `lowerRoman`.
    format: String,
    /// Such as `%1.%2`.
    pattern: String,
    /// Every part is in digits, whatever its own level's format.
    legal: bool,
    /// The list begins again here when it is first used.
    restarts: bool,
    /// Paragraphs of this style are at this depth.
    style: Option<String>,
}

struct List {
    /// Lists with one definition count on together.
    definition: String,
    levels: [Level; LEVELS],
}

/// What a style, or a paragraph's own properties, say of numbering.
#[derive(Default)]
struct Style {
    parent: Option<String>,
    list: Option<String>,
    level: Option<usize>,
    heading: bool,
}

/// The last number at each depth. None where the depth has yet to start, or to start again.
type Counts = [Option<u32>; LEVELS];

/// Whether a paragraph uses up its number. One that is being deleted does not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counting {
    Counted,
    Skipped,
}

#[derive(Default)]
pub struct Numbering {
    styles: HashMap<String, Style>,
    lists: HashMap<String, List>,
    /// The counts so far, by the id of their definition.
    counts: HashMap<String, Counts>,
    /// The lists and depths that have had their restart.
    restarted: HashSet<(String, usize)>,
}

impl Numbering {
    /// Takes the roots of the styles part and the numbering part.
    pub fn new(styles: Node, numbering: Node) -> Self {
        let mut new = Self::default();
        for node in children(styles, "style") {
            if let Some(id) = attribute(node, "styleId") {
                new.styles.insert(id.into(), Style::named(node));
            }
        }
        let definitions = Definitions::of(numbering);
        for node in children(numbering, "num") {
            if let Some(id) = attribute(node, "numId")
                && let Some(list) = List::read(node, &definitions)
            {
                new.lists.insert(id.into(), list);
            }
        }
        new
    }

    /// `own`, and then the styles that it inherits from.
    fn ancestry<'a>(&'a self, own: &'a Style) -> impl Iterator<Item = &'a Style> {
        std::iter::successors(Some(own), |style| self.styles.get(style.parent.as_ref()?))
            .take(MOST_ANCESTORS)
    }

    /// Whether the paragraph with these properties is a heading.
    pub fn is_heading(&self, properties: Option<Node>) -> bool {
        self.ancestry(&Style::of(properties))
            .any(|style| style.heading)
    }

    /// The number or bullet of the next paragraph, which has these properties.
    pub fn next_label(&mut self, properties: Option<Node>, counting: Counting) -> Option<String> {
        let own = Style::of(properties);
        let id = self.ancestry(&own).find_map(|style| style.list.clone())?;
        let list = self.lists.get(&id)?;
        let depth = self.depth(&own, list);
        let level = list.levels.get(depth)?;
        let mut counts = self
            .counts
            .get(&list.definition)
            .copied()
            .unwrap_or_default();
        if level.restarts && counting == Counting::Counted {
            let is_first_use = self.restarted.insert((id, depth));
            if is_first_use {
                counts[depth] = None;
            }
        }
        list.advance(&mut counts, depth);
        if counting == Counting::Counted {
            self.counts.insert(list.definition.clone(), counts);
        }
        let label = list.label(&counts, depth);
        (!label.is_empty()).then_some(label)
    }

    fn depth(&self, own: &Style, list: &List) -> usize {
        let is_for_own_style = |level: &Level| level.style.is_some() && level.style == own.parent;
        own.level
            .or_else(|| list.levels.iter().position(is_for_own_style))
            .or_else(|| self.ancestry(own).find_map(|style| style.level))
            .unwrap_or(0)
    }
}

/// The `abstractNum` elements, which lists take their levels from.
struct Definitions<'a, 'x> {
    by_id: HashMap<&'a str, Node<'a, 'x>>,
    by_style: HashMap<&'a str, Node<'a, 'x>>,
}

impl<'a, 'x> Definitions<'a, 'x> {
    fn of(numbering: Node<'a, 'x>) -> Self {
        let mut by_id = HashMap::default();
        let mut by_style = HashMap::default();
        for node in children(numbering, "abstractNum") {
            if let Some(id) = attribute(node, "abstractNumId") {
                by_id.insert(id, node);
            }
            if let Some(style) = value(node, &["styleLink"]) {
                by_style.insert(style, node);
            }
        }
        Self { by_id, by_style }
    }

    /// A definition may only point to another, through a style.
    fn get(&self, id: &str) -> Option<Node<'a, 'x>> {
        let definition = *self.by_id.get(id)?;
        let linked =
            value(definition, &["numStyleLink"]).and_then(|style| self.by_style.get(style));
        Some(linked.copied().unwrap_or(definition))
    }
}

impl List {
    fn read(num: Node, definitions: &Definitions) -> Option<Self> {
        let definition = definitions.get(value(num, &["abstractNumId"])?)?;
        let mut levels: [Level; LEVELS] = Default::default();
        for level in children(definition, "lvl").chain(children(num, "lvlOverride")) {
            let depth: usize = attribute(level, "ilvl")?.parse().ok()?;
            levels.get_mut(depth)?.take_in(level);
        }
        Some(Self {
            definition: attribute(definition, "abstractNumId")?.into(),
            levels,
        })
    }

    /// Counts a paragraph at `depth`. The depths above it start if they have not, and those below start again.
    fn advance(&self, counts: &mut Counts, depth: usize) {
        counts[depth] = counts[depth].map(|last| last.saturating_add(1));
        for (count, level) in counts.iter_mut().zip(&self.levels[..=depth]) {
            count.get_or_insert(level.start);
        }
        counts[depth + 1..].fill(None);
    }

    fn label(&self, counts: &Counts, depth: usize) -> String {
        let level = &self.levels[depth];
        if level.format == "bullet" {
            return "•".into();
        }
        let mut label = level.pattern.clone();
        for (index, part) in self.levels[..=depth].iter().enumerate() {
            let format = if level.legal { "decimal" } else { &part.format };
            let number = spell(counts[index].unwrap_or(part.start), format);
            label = label.replace(&format!("%{}", index + 1), &number);
        }
        label
    }
}

impl Style {
    /// Reads a `style` element.
    fn named(node: Node) -> Self {
        let name = value(node, &["name"]).unwrap_or_default().to_lowercase();
        let mut style = Self::of(child(node, "pPr"));
        style.parent = value(node, &["basedOn"]).map(Into::into);
        style.heading |= name == "title" || name.starts_with("heading ");
        style
    }

    /// Reads a paragraph's properties.
    fn of(properties: Option<Node>) -> Self {
        let Some(node) = properties else {
            return Self::default();
        };
        Self {
            parent: value(node, &["pStyle"]).map(Into::into),
            list: value(node, &["numPr", "numId"]).map(Into::into),
            level: value(node, &["numPr", "ilvl"]).and_then(|level| level.parse().ok()),
            // Level 9 of the outline is body text.
            heading: value(node, &["outlineLvl"]).is_some_and(|level| level != "9"),
        }
    }
}

impl Level {
    /// Takes what a `lvl` or a `lvlOverride` states, and keeps the rest.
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
        if let Some(Ok(start)) = restart.or(value(level, &["start"])).map(str::parse) {
            self.start = start;
        }
    }
}
