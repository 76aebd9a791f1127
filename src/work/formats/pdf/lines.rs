//! Characters, in the order that they are drawn, gathered into lines.

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};

/// A line of this many stretches is a table's row.
const CELLS: usize = 3;
/// No cell is indented by more characters than this, wherever the page draws it.
const MOST_COLUMNS: usize = 400;

// These are measured in heights of the type.
/// The mean width of a character.
const CHARACTER_WIDTH: f64 = 0.45;
/// A wider gap parts two words.
const WORD_GAP: f64 = 0.12;
/// A wider gap parts two stretches.
const STRETCH_GAP: f64 = 0.8;
/// A longer step up or down starts a new line.
const LINE_STEP: f64 = 0.6;
/// A longer step backwards starts a new line.
const RETURN_STEP: f64 = 2.0;
/// Letter spacing from this width on is a step from one cell of a table to the next.
const CELL_SPACING: f64 = 0.4;

pub struct Line {
    /// It is empty until the page is finished.
    pub text: String,
    pub stretches: Vec<Stretch>,
    height: f64,
}

/// Words with no wide gap among them. Places are in points from the page's lower left.
pub struct Stretch {
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    text: String,
}

/// Turns places on a page into columns of text. Both measures are in points.
struct Ruler {
    margin: f64,
    character_width: f64,
}

impl Ruler {
    /// The ruler that suits the rows of a page's tables.
    fn of(lines: &[Line]) -> Self {
        let rows = lines.iter().filter(|line| line.stretches.len() >= CELLS);
        let margin = rows
            .clone()
            .map(|row| row.stretches[0].left)
            .fold(f64::MAX, f64::min);
        let mut heights: Vec<_> = rows.map(|row| row.height).collect();
        heights.sort_by(f64::total_cmp);
        let median = heights.get(heights.len() / 2);
        Self {
            margin,
            character_width: median.map_or(1.0, |height| height * CHARACTER_WIDTH),
        }
    }

    fn column(&self, stretch: &Stretch) -> usize {
        let column = (stretch.left - self.margin) / self.character_width;
        (column as usize).min(MOST_COLUMNS)
    }
}

impl Line {
    /// Makes its text from its stretches. With a ruler they keep their places, so that an empty
    /// cell does not shift the rest of a row into other columns.
    fn join(&mut self, ruler: Option<&Ruler>) {
        let mut width = 0;
        for stretch in &self.stretches {
            let words = stretch.text.trim();
            let column = ruler.map_or(0, |ruler| ruler.column(stretch));
            let least_gap = if width > 0 { 2 } else { 0 };
            let gap = column.saturating_sub(width).max(least_gap);
            self.text.extend([&" ".repeat(gap), words]);
            width += gap + words.chars().count();
        }
    }
}

/// Receives a page's characters from the extractor.
#[derive(Default)]
pub struct Lines {
    lines: Vec<Line>,
    /// Where the last character ended.
    pen_x: f64,
    pen_y: f64,
}

/// The way from the last character to the next, in heights of the type.
struct Gap {
    /// In the direction of the writing.
    along: f64,
    across: f64,
}

impl Lines {
    pub fn finish(mut self) -> Vec<Line> {
        for line in &mut self.lines {
            line.stretches
                .retain(|stretch| !stretch.text.trim().is_empty());
        }
        self.lines.retain(|line| !line.stretches.is_empty());
        let ruler = Ruler::of(&self.lines);
        let mut in_table = false;
        for line in &mut self.lines {
            // A total under a table may be only a label and a figure.
            let least_cells = if in_table { 2 } else { CELLS };
            in_table = line.stretches.len() >= least_cells;
            line.join(in_table.then_some(&ruler));
        }
        self.lines
    }

    fn gap_to(&self, at: &Transform, height: f64) -> Gap {
        let scale = at.m11.hypot(at.m12);
        let cosine = at.m11 / scale;
        let sine = at.m12 / scale;
        let right = (at.m31 - self.pen_x) / height;
        let up = (at.m32 - self.pen_y) / height;
        Gap {
            along: right * cosine + up * sine,
            across: up * cosine - right * sine,
        }
    }
}

impl OutputDev for Lines {
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        spacing: f64,
        size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        let height = size.abs() * at.m21.hypot(at.m22);
        let gap = self.gap_to(at, height);
        let mut advance = width * size;
        if spacing.abs() < size.abs() * CELL_SPACING {
            advance += spacing;
        }
        self.pen_x = at.m31 + advance * at.m11;
        self.pen_y = at.m32 + advance * at.m12;

        let starts_line =
            self.lines.is_empty() || gap.across.abs() > LINE_STEP || gap.along < -RETURN_STEP;
        if starts_line {
            self.lines.push(Line {
                text: String::new(),
                stretches: Vec::new(),
                height,
            });
        }
        let line = self.lines.last_mut().expect("a line has been started");
        if starts_line || gap.along > STRETCH_GAP {
            line.stretches.push(Stretch {
                left: at.m31,
                right: at.m31,
                baseline: at.m32,
                text: String::new(),
            });
        }
        let stretch = line
            .stretches
            .last_mut()
            .expect("a line starts with a stretch");
        stretch.right = self.pen_x;
        if gap.along > WORD_GAP && !stretch.text.ends_with(' ') && text != " " {
            stretch.text.push(' ');
        }
        stretch.text.push_str(spelled_out(text));
        Ok(())
    }

    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}

/// A ligature as its letters, so that a search finds them, and a glyph with no name as U+FFFD.
fn spelled_out(glyph: &str) -> &str {
    match glyph {
        "" | "\0" => "\u{fffd}",
        "ﬀ" => "ff",
        "ﬁ" => "fi",
        "ﬂ" => "fl",
        "ﬃ" => "ffi",
        "ﬄ" => "ffl",
        other => other,
    }
}
