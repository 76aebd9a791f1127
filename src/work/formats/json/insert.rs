//! Adding members to JSON, nested as the source nests them and laid out as the file is.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::escapes::JsonString;
use super::walk::{Node, walk};
use crate::work::formats::common::patch::Patch;
use crate::work::model::{Step, TableString};
use crate::work::text::{indent_at, line_end};

/// A new value, with the steps down to it from an object or list that the file has.
struct Addition {
    path: Vec<Step>,
    written: String,
}

/// Additions that go in at one place.
struct Group {
    parent: Node,
    /// The member that they follow. None if the parent is empty.
    after: Option<Range<usize>>,
    additions: Vec<Addition>,
}

/// The strings that are being added to one file.
pub struct Insertions<'a> {
    file: &'a str,
    nodes: HashMap<Vec<Step>, Node>,
    /// For the end of each member, where the value of its parent starts.
    parents: HashMap<usize, usize>,
    /// The values that other patches replace.
    replaced: HashSet<Range<usize>>,
    groups: Vec<Group>,
    /// The index of each group, by the start of its parent and by its `after`.
    group_at: HashMap<(usize, Option<Range<usize>>), usize>,
}

impl<'a> Insertions<'a> {
    pub fn new(file: &'a str, other_patches: &[Patch]) -> Self {
        let mut nodes = HashMap::default();
        walk(file, &mut |path, node| {
            nodes.insert(path.to_vec(), node.clone());
        });
        let mut parents = HashMap::default();
        for (path, node) in &nodes {
            if let Some((_, parent_path)) = path.split_last() {
                let parent = &nodes[parent_path].value;
                // Where a key is given twice, the path leads to the last, which holds only its own members.
                if parent.contains(&node.start) {
                    parents.insert(node.value.end, parent.start);
                }
            }
        }
        Self {
            file,
            nodes,
            parents,
            replaced: other_patches
                .iter()
                .map(|patch| patch.range.clone())
                .collect(),
            groups: Vec::new(),
            group_at: HashMap::default(),
        }
    }

    /// A string goes in the deepest object or list on its path that the file has. There it follows
    /// the string `above` it if that is a sibling, and otherwise the last member.
    pub fn add(
        &mut self,
        string: &TableString,
        above: Option<&TableString>,
        written: String,
    ) -> Result<(), String> {
        let flat = [Step::Name(string.key.clone())];
        let path = if string.path.is_empty() {
            &flat
        } else {
            &string.path[..]
        };
        let depth = (0..path.len())
            .rfind(|&depth| self.nodes.contains_key(&path[..depth]))
            .unwrap_or(0);
        let (parent_path, new_steps) = path.split_at(depth);
        let parent = &self.nodes[parent_path];
        let bracket = match new_steps[0] {
            Step::Name(_) => '{',
            Step::Index(_) => '[',
        };
        let fits = self.file[parent.value.clone()].starts_with(bracket)
            && !self.nodes.contains_key(path)
            && !self.replaced.contains(&parent.value);
        if !fits {
            return Err(format!(
                "{} cannot be added: this file nests it differently from its source",
                string.key
            ));
        }

        let is_sibling =
            |other: &TableString| self.parents.get(&other.whole.end) == Some(&parent.value.start);
        let after = match (above, new_steps) {
            (Some(above), [Step::Name(_)]) if is_sibling(above) => Some(above.whole.clone()),
            _ => parent.members.as_ref().map(|members| members.last.clone()),
        };
        let next_group = self.groups.len();
        let group = *self
            .group_at
            .entry((parent.value.start, after.clone()))
            .or_insert(next_group);
        if group == next_group {
            self.groups.push(Group {
                parent: parent.clone(),
                after,
                additions: Vec::new(),
            });
        }
        self.groups[group].additions.push(Addition {
            path: new_steps.to_vec(),
            written,
        });
        Ok(())
    }

    pub fn patches(&self, escapes: &JsonString) -> Result<Vec<Patch>, String> {
        let root = &self.nodes[&Vec::new()];
        let own_step = root
            .members
            .as_ref()
            .and_then(|members| indent_at(self.file, members.last.start));
        let style = Style {
            line_end: line_end(self.file),
            step: own_step.unwrap_or("  "),
            escapes,
        };
        self.groups
            .iter()
            .map(|group| self.patch(group, &style))
            .collect()
    }

    fn patch(&self, group: &Group, style: &Style) -> Result<Patch, String> {
        let Group {
            parent,
            after,
            additions,
        } = group;
        let Some(after) = after else {
            let body = style.body(additions, 0, indent_at(self.file, parent.start))?;
            return Ok(Patch::insert(parent.value.start + 1, body));
        };
        let count = parent.members.as_ref().map_or(0, |members| members.count);
        let members = style.members(additions, 0, count, indent_at(self.file, after.start))?;
        Ok(Patch::insert(after.end, format!(",{members}")))
    }
}

/// How the file is laid out. In its methods, `depth` is the step of the additions' paths that is
/// being written, and an `indent` of none means that all is on one line.
struct Style<'a> {
    line_end: &'a str,
    /// One level of indentation.
    step: &'a str,
    escapes: &'a JsonString,
}

impl Style<'_> {
    fn new_line(&self, indent: Option<&str>) -> String {
        indent.map_or(String::new(), |indent| format!("{}{indent}", self.line_end))
    }

    /// What goes between the brackets of a new or empty object or list.
    fn body(
        &self,
        additions: &[Addition],
        depth: usize,
        indent: Option<&str>,
    ) -> Result<String, String> {
        let inner = indent.map(|indent| format!("{indent}{}", self.step));
        let members = self.members(additions, depth, 0, inner.as_deref())?;
        Ok(members + &self.new_line(indent))
    }

    /// Members to follow the `count` that are there.
    fn members(
        &self,
        additions: &[Addition],
        depth: usize,
        count: usize,
        indent: Option<&str>,
    ) -> Result<String, String> {
        let nest_together = |a: &Addition, b: &Addition| {
            a.path[depth] == b.path[depth] && a.path.len().min(b.path.len()) > depth + 1
        };
        let mut members = Vec::new();
        for group in additions.chunk_by(nest_together) {
            let first = &group[0];
            let label = match &first.path[depth] {
                Step::Name(name) => format!("{}: ", self.escapes.quoted(name)?),
                Step::Index(index) if *index == count + members.len() => String::new(),
                Step::Index(_) => return Err("fill in the earlier items of that list first".into()),
            };
            let value = match first.path.get(depth + 1) {
                None => first.written.clone(),
                Some(Step::Name(_)) => format!("{{{}}}", self.body(group, depth + 1, indent)?),
                Some(Step::Index(_)) => format!("[{}]", self.body(group, depth + 1, indent)?),
            };
            members.push(format!("{}{label}{value}", self.new_line(indent)));
        }
        Ok(members.join(","))
    }
}
