//! The panel: findings by lens, with the current one in full; then the files, or else the earlier reviews.

use ratatui::layout::Rect;

use super::canvas::{Canvas, below, inset, row};
use super::files;
use crate::packet::{LensReport, Ruling, TaskKind};
use crate::tui::app::Hit;
use crate::tui::command::{Command, Keymap};
use crate::tui::overlay::pages;
use crate::tui::reading::{Reading, Row};
use crate::tui::text::{Text, Tone, head, shape, signal};
use crate::tui::words::merged;

/// Fewer rulings than this say nothing about a lens.
const ENOUGH_RULINGS: u64 = 10;
const MOST_FILE_ROWS: u16 = 12;

pub fn draw(
    reading: &mut Reading,
    quality: Option<&LensReport>,
    keymap: &Keymap,
    canvas: &mut Canvas,
    mut area: Rect,
    is_beside: bool,
) {
    let has_list = !reading.findings.rows.is_empty()
        || reading.packet().reviews.len() > reading.packet().current.len();
    if is_beside && files::are_listed(reading) {
        let most = if reading.findings.entries.is_empty() {
            area.height
                .saturating_sub(3 + 3 * reading.findings.rows.len().min(4) as u16)
        } else {
            MOST_FILE_ROWS.min(area.height / 4)
        };
        let height = if has_list {
            1 + most.min(reading.loaded.listed.len().min(999) as u16)
        } else {
            area.height
        };
        let files = below(area, area.height - height);
        area.height -= height;
        if has_list {
            canvas.rule(row(files, 0));
            canvas.repeat(
                Rect::new(files.x - 1, files.y, 1, 1),
                "├",
                canvas.theme.tone(Tone::Faint),
            );
        }
        files::draw(reading, canvas, files);
    }
    if area.is_empty() {
        return;
    }
    if reading.findings.rows.is_empty() && !reading.packet().task.blind {
        canvas.caption(row(area, 0), &Text::new("Reviews", Tone::Strong));
        let reviews = reading
            .packet()
            .reviews
            .iter()
            .rev()
            .take(area.height.into());
        let lines = reviews.flat_map(|review| {
            [Text::default(), pages::review_title(review)]
                .into_iter()
                .chain(pages::review_body(review, false))
        });
        canvas.paragraphs(inset(below(area, 1), 1, 1), &lines.collect::<Vec<_>>());
        return;
    }
    let (ruled, all) = reading.progress();
    let title = if reading.packet().task.kind == TaskKind::Affirmative {
        "Offers"
    } else {
        "Findings"
    };
    let progress = if all > 0 {
        format!("  {ruled} of {all} ruled")
    } else {
        String::new()
    };
    let rest = canvas.caption(
        row(area, 0),
        &Text::new(title, Tone::Strong).and(
            progress,
            if ruled >= all {
                Tone::Good
            } else {
                Tone::Muted
            },
        ),
    );
    if !is_beside {
        canvas.caption_right(
            inset(rest, 1, 1),
            &signals(reading, usize::from(rest.width).saturating_sub(4)),
        );
    }
    let area = below(area, 1);
    let mut list = List {
        reading,
        quality,
        keymap,
        is_beside,
        is_roomy: is_beside,
    };
    list.is_roomy &= list.has_room(area);
    let top = list.top(area);
    list.draw(canvas, area, top);
    reading.findings.top = top;
}

/// Every lens on one line, as far as they fit.
pub fn signals(reading: &Reading, width: usize) -> Text {
    let mut line = Text::default();
    for (index, lens) in reading.findings.lenses.iter().enumerate() {
        if line.width() + lens.name.chars().count() + 9 > width {
            return line.and(
                format!("  +{}", reading.findings.lenses.len() - index),
                Tone::Muted,
            );
        }
        let (sign, tone) = signal(lens.signal);
        let number = if reading.findings.entries.is_empty() {
            String::new()
        } else {
            format!("{} ", index + 1)
        };
        line.push(if index > 0 { "  " } else { "" }, Tone::Plain);
        line = line
            .and(number, Tone::Key)
            .and(format!("{} ", lens.name), Tone::Muted)
            .and(sign, tone);
    }
    line
}

struct List<'a> {
    reading: &'a Reading,
    quality: Option<&'a LensReport>,
    keymap: &'a Keymap,
    is_beside: bool,
    /// Every finding is wrapped, where otherwise only the current one is.
    is_roomy: bool,
}

impl List<'_> {
    /// It does not depend on which finding is current, so that the list keeps its shape as one walks it.
    fn has_room(&self, area: Rect) -> bool {
        let rows = &self.reading.findings.rows;
        let height = |row: &Row| match *row {
            Row::Finding(entry) => self
                .summary(entry)
                .rows(usize::from(area.width).saturating_sub(3))
                .len(),
            _ => 2,
        };
        rows.len() <= area.height.into()
            && rows.iter().map(height).sum::<usize>() <= area.height.into()
    }

    /// Scrolls as little as shows the current finding whole, and what comes after it.
    fn top(&self, area: Rect) -> usize {
        let findings = &self.reading.findings;
        let Some(current) = findings.current.and_then(|entry| findings.row_of[entry]) else {
            return findings
                .lens
                .and_then(|lens| findings.rows.iter().position(|row| *row == Row::Lens(lens)))
                .unwrap_or(0);
        };
        if !self.is_beside {
            return current;
        }
        let mut top = findings.top.min(current.saturating_sub(1));
        let mut room = isize::try_from(area.height).unwrap_or(0) - 2;
        for index in (top..=current).rev() {
            room -= (self.height(index, area) + usize::from(self.has_gap(index))) as isize;
            if room < 0 {
                top = (index + 1).min(current);
                break;
            }
        }
        top
    }

    fn height(&self, index: usize, area: Rect) -> usize {
        let row = self.reading.findings.rows[index];
        let width = usize::from(area.width);
        let rows: usize = self
            .body(row)
            .iter()
            .map(|text| text.rows(width.saturating_sub(5)).len())
            .sum();
        let title = match row {
            Row::Finding(entry) if self.is_roomy => {
                self.title(entry).rows(width.saturating_sub(3)).len()
            }
            _ => 1,
        };
        title + rows
    }

    fn has_gap(&self, index: usize) -> bool {
        let rows = &self.reading.findings.rows;
        self.is_beside
            && index > 0
            && !matches!(rows[index], Row::Finding(_))
            && matches!(rows[index - 1], Row::Finding(_))
    }

    fn draw(&self, canvas: &mut Canvas, mut area: Rect, top: usize) {
        let findings = &self.reading.findings;
        for (index, &item) in findings.rows.iter().enumerate().skip(top) {
            area = below(area, u16::from(index > top && self.has_gap(index)));
            if area.is_empty() {
                return;
            }
            let (height, mut title_rows) = (self.height(index, area), 1);
            let whole = Rect {
                height: height.min(area.height.into()) as u16,
                ..area
            };
            let title = inset(row(area, 0), 1, 1);
            match item {
                Row::Lens(lens) => {
                    let rest = canvas.right(title, &self.precision(lens));
                    canvas.line(rest, &self.lens(lens));
                    canvas.hit(whole, Hit::Lens(lens));
                }
                Row::Finding(entry) => {
                    if findings.current == Some(entry) {
                        canvas.cursor_bar(whole, true);
                    }
                    if self.is_roomy {
                        title_rows = canvas.paragraph(inset(whole, 2, 1), &self.title(entry), 0);
                    } else {
                        canvas.line(inset(title, 1, 0), &self.title(entry));
                    }
                    canvas.hit(whole, Hit::Finding(entry));
                }
                Row::Aside => {
                    let says = format!(
                        " {} {} suppressed or outside the change",
                        if findings.with_aside { "hide" } else { "show" },
                        findings.aside
                    );
                    canvas.line(
                        title,
                        &Text::new(self.keymap.hint(Command::Aside), Tone::Key)
                            .and(says, Tone::Muted),
                    );
                    canvas.hit(whole, Hit::Command(Command::Aside));
                }
            }
            canvas.paragraphs(inset(below(area, title_rows), 4, 1), &self.body(item));
            if height > area.height.into() && area.height > 1 && matches!(item, Row::Finding(_)) {
                let more = Text::new(self.keymap.hint(Command::Details), Tone::Key)
                    .and(" for all of it", Tone::Muted);
                canvas.caption_right(row(area, area.height - 1), &more);
            }
            area = below(area, whole.height);
        }
    }

    fn lens(&self, index: usize) -> Text {
        let findings = &self.reading.findings;
        let (lens, found) = (&findings.lenses[index], findings.counts[index]);
        let (sign, tone) = if self.reading.packet().task.kind == TaskKind::Affirmative {
            ("", Tone::Plain)
        } else {
            signal(lens.signal)
        };
        let number = if index < 9 {
            format!("{} ", index + 1)
        } else {
            "  ".into()
        };
        let is_hidden = findings.lens.is_some_and(|only| only != index);
        let line = Text::new(number, Tone::Key).and(
            &lens.name,
            if is_hidden { Tone::Muted } else { Tone::Strong },
        );
        line.and(format!(" {sign}"), tone).and(
            if found > 0 {
                format!(" {found}")
            } else {
                String::new()
            },
            Tone::Muted,
        )
    }

    /// How often people have confirmed this lens, as it is now defined.
    fn precision(&self, index: usize) -> Text {
        let name = &self.reading.findings.lenses[index].name;
        let version = self
            .reading
            .packet()
            .current_reviews()
            .find_map(|review| review.versions.get(name));
        let mut known = self
            .quality
            .iter()
            .flat_map(|report| &report.lenses)
            .filter(|lens| lens.lens == *name);
        let share = known
            .rfind(|lens| version.is_none_or(|version| *version == lens.version))
            .map(|lens| lens.precision);
        let rate = share
            .filter(|share| share.of >= ENOUGH_RULINGS)
            .and_then(|share| share.rate);
        rate.map_or_else(Text::default, |rate| {
            Text::new(format!("{:.0}% confirmed", 100.0 * rate), Tone::Muted)
        })
    }

    /// The ruling that the person gave. Some findings take none.
    fn ruling(&self, entry: usize) -> Option<Ruling> {
        self.reading
            .ruling(entry)
            .filter(|_| self.reading.takes_ruling(entry))
    }

    fn sign(&self, entry: usize) -> Text {
        let severity = self.reading.finding(entry).severity;
        let sign = match self.ruling(entry) {
            Some(Ruling::Confirmed) => Text::new("✓ ", Tone::Good),
            Some(Ruling::Dismissed) => Text::new("✗ ", Tone::Muted),
            None if self.reading.loaded.is_offer(entry) => Text::new("+ ", Tone::Type),
            None => Text::new(format!("{} ", shape(severity)), severity),
        };
        sign.hanging()
    }

    /// A finding that is not the current one.
    fn summary(&self, entry: usize) -> Text {
        let (finding, mut line) = (self.reading.finding(entry), self.sign(entry));
        if !self.reading.loaded.is_offer(entry) {
            line.push(format!("{} ", self.place(entry)), Tone::Muted);
        }
        let says = head(finding.says.lines().next().unwrap_or_default(), 240);
        line.push(
            &says,
            if self.ruling(entry).is_some() {
                Tone::Muted
            } else {
                Tone::Plain
            },
        );
        // Where a finding says little, only its words tell it from its neighbours.
        let quote = finding
            .quote()
            .filter(|quote| says.len() < 32 && !says.contains(quote));
        line.and(
            quote
                .map(|quote| format!(" “{}”", head(quote.trim(), 80)))
                .unwrap_or_default(),
            Tone::Muted,
        )
    }

    fn title(&self, entry: usize) -> Text {
        let (reading, finding) = (self.reading, self.reading.finding(entry));
        if reading.findings.current != Some(entry) {
            return self.summary(entry);
        }
        let (is_offer, ruling, mut line) = (
            reading.loaded.is_offer(entry),
            self.ruling(entry),
            self.sign(entry),
        );
        let mut facts = if is_offer {
            Text::new("offer", Tone::Type)
        } else {
            Text::new(finding.severity.name(), finding.severity)
        };
        let state = match ruling {
            Some(Ruling::Confirmed) => Some(if is_offer { "to merge" } else { "confirmed" }),
            Some(Ruling::Dismissed) if finding.dismissed_earlier => Some("dismissed earlier"),
            Some(Ruling::Dismissed) => Some("dismissed"),
            None if reading.is_own(entry) => Some("yours"),
            None if !reading.takes_ruling(entry) => Some("passed earlier"),
            None => finding.suppressed.then_some("suppressed"),
        };
        let lens =
            (!self.is_beside || reading.findings.in_reading_order).then(|| finding.lens.clone());
        let place = (!is_offer).then(|| self.place(entry));
        [lens, place, state.map(String::from)]
            .into_iter()
            .flatten()
            .for_each(|fact| facts.item(fact, Tone::Muted));
        line.append(&facts);
        line
    }

    fn place(&self, entry: usize) -> String {
        let (reading, found) = (self.reading, &self.reading.findings.entries[entry]);
        let nowhere = if reading.finding(entry).at.is_some() {
            "unplaced"
        } else {
            "general"
        };
        found
            .anchor
            .map_or_else(|| nowhere.into(), |at| reading.full_place_name(at))
    }

    /// What is said under a row's title.
    fn body(&self, item: Row) -> Vec<Text> {
        let reading = self.reading;
        let entry = match item {
            Row::Finding(entry) if reading.findings.current == Some(entry) => entry,
            Row::Lens(lens) if reading.findings.lenses[lens].signal.is_none() => {
                let why = reading.findings.lenses[lens]
                    .error
                    .as_deref()
                    .unwrap_or("it gave no reason");
                return vec![Text::new(
                    format!("could not tell: {}", head(why, 240)),
                    Tone::Warn,
                )];
            }
            _ => return Vec::new(),
        };
        let (finding, found) = (reading.finding(entry), &reading.findings.entries[entry]);
        let labelled = |label: &str, words: &str, tone| {
            Text::new(format!("{label} "), Tone::Muted)
                .hanging()
                .and(head(words, 1200), tone)
        };
        let mut body = vec![Text::new(head(&finding.says, 2000), Tone::Plain)];
        if let Some(at) = finding.at.as_ref().filter(|_| found.spot.is_none()) {
            let parts = [
                at.file.clone(),
                at.line.map(|line| format!("line {line}")),
                at.key.clone(),
                at.quote.as_ref().map(|quote| format!("“{quote}”")),
            ];
            let label = if finding.outside_change {
                "outside the change:"
            } else {
                "not found:"
            };
            body.push(labelled(
                label,
                &parts.into_iter().flatten().collect::<Vec<_>>().join(" "),
                Tone::Warn,
            ));
        }
        let described = finding.wide_fix().and_then(|fix| fix.says.as_deref());
        body.extend(described.map(|says| labelled("fix:", says, Tone::Plain)));
        let elsewhere = reading
            .suggested_spot(entry)
            .filter(|spot| Some(*spot) != found.spot);
        body.extend(reading.suggestion(entry).map(|words| match words {
            _ if reading.loaded.is_offer(entry) => labelled("adds:", words, Tone::Good),
            _ if let Some(spot) = elsewhere => {
                let mut change = labelled("try:", "", Tone::Plain);
                change.append(&merged(
                    head(&reading.work().words(spot), 400).trim_end(),
                    head(words, 400).trim_end(),
                ));
                change
            }
            "" => labelled("try:", "removing these words", Tone::Good),
            words => labelled("try:", words, Tone::Good),
        }));
        if reading.is_shared(entry) {
            body.push(Text::new(
                if reading.is_own(entry) {
                    "a lens marked this too"
                } else {
                    "you marked this too"
                },
                Tone::Keyword,
            ));
        }
        body.extend(finding.probability.map(|sure| {
            Text::new(
                format!("the blind check was {:.0}% sure", 100.0 * sure),
                Tone::Muted,
            )
        }));
        let others = finding.runners_up.iter().filter_map(|other| {
            let place = reading.place_name(reading.work().place(&other.at)?.position());
            Some(format!("{place} {:.0}%", 100.0 * other.probability))
        });
        let others = others.take(4).collect::<Vec<_>>().join(", ");
        body.extend((!others.is_empty()).then(|| labelled("or at:", &others, Tone::Muted)));
        body
    }
}
