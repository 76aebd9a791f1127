//! SARIF 2.1.0 as reviews: one for each run, with a lens for each rule that has a result.

mod locate;
mod log;
mod paths;
mod region;
mod result;
mod rules;
mod source;
mod window;

use serde_json::Value;

use self::locate::Locator;
use self::log::{Log, Run};
use self::region::{Fix, Region};
use self::rules::Rules;
use super::limit::check_count;
use crate::packet::{FileRole, Finding, Place, Review};
use crate::work::model::{Layout, Work};

/// Reads one log, or several that follow one another.
pub fn read(text: &str, work: &Work) -> Result<Vec<Review>, String> {
    let mut reviews = Vec::new();
    for log in serde_json::Deserializer::from_str(text).into_iter::<Log>() {
        let Log { version, runs } = log.map_err(|error| error.to_string())?;
        if !version.is_empty() && !version.starts_with("2.") {
            return Err(format!("it is SARIF {version}: have the tool write 2.1.0"));
        }
        let mut runs = runs.unwrap_or_default();
        if runs.is_empty() {
            // With no run nothing looked at the work, which must read as a failure and not as a pass.
            runs.push(Run::default());
        }
        for run in &runs {
            reviews.push(review(run, work)?);
        }
    }
    Ok(reviews)
}

fn review(run: &Run, work: &Work) -> Result<Review, String> {
    let tool = run.tool_name();
    let results = run.results.as_deref().unwrap_or_default();
    check_count(results.len()).map_err(|problem| problem.detail)?;
    let mut review = Review {
        step: tool.into(),
        ..Review::default()
    };
    let rules = Rules::of(&run.tool);
    let mut locations = Vec::new();
    for raw in results {
        let result: Value = serde_json::from_str(raw.get()).map_err(|error| error.to_string())?;
        review.findings.push(result::finding(&result, run, &rules));
        locations.push(Location::of(&result, run));
    }
    place_findings(&mut review.findings, &locations, run, work);
    if let Some(why) = run.failure() {
        review.errors.insert(tool.into(), why);
    }
    if review.findings.is_empty() {
        review.lenses.push(tool.into());
    }
    Ok(review)
}

/// Where a result is, in the tool's own terms.
struct Location {
    path: Option<String>,
    region: Region,
    fix: Option<Fix>,
}

impl Location {
    fn of(result: &Value, run: &Run) -> Self {
        let physical = &result["locations"][0]["physicalLocation"];
        let path = paths::of(&physical["artifactLocation"], run);
        let region = serde_json::from_value(physical["region"].clone()).unwrap_or_default();
        let is_same_file = |file: &Value| paths::of(file, run) == path;
        let fix = result["fixes"]
            .get(0)
            .map(|fix| Fix::read(fix, is_same_file));
        Self { path, region, fix }
    }
}

/// All of a run's findings are placed together, because its paths as a whole show where the work's root is.
fn place_findings(findings: &mut [Finding], locations: &[Location], run: &Run, work: &Work) {
    let all_paths = locations
        .iter()
        .filter_map(|location| location.path.as_deref());
    let names = paths::in_work(all_paths, work);
    let only_diffs = is_only_diffs(work);
    let mut locator = Locator::new(work, run.column_kind());
    for (finding, Location { path, region, fix }) in findings.iter_mut().zip(locations) {
        let Some(path) = path else { continue };
        let name = &names[path.as_str()];
        finding.at = Some(Place {
            file: Some(name.clone()),
            ..region.lines()
        });
        match work.names().parts(name).last() {
            Some(part) => locator.locate(finding, part, region, fix.as_ref()),
            None => finding.outside_change = only_diffs,
        }
    }
}

fn is_only_diffs(work: &Work) -> bool {
    let mut files = work
        .documents
        .iter()
        .filter(|document| document.role == FileRole::Work)
        .peekable();
    files.peek().is_some() && files.all(|document| document.layout == Layout::Diff)
}
