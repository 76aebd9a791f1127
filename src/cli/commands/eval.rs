//! `signoff eval`: fetches decided work, and prints how a service file's changed lenses fare on
//! it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::output::{print_json, print_line, say};
use crate::client::Client;
use crate::config::Settings;
use crate::flow::{Service, ServiceFiles};
use crate::lens::eval::{Case, Comparison, Estimate, Eval, Judgement};
use crate::lens::{Allowance, Lenses, StderrProgress};
use crate::packet::TaskKind;

const FETCHES_AT_ONCE: usize = 8;
/// How many changed cases of each kind are named for a lens.
const LISTED: usize = 10;

/// Compare a changed service file's lenses with the current ones, on work that people have decided
#[derive(clap::Args)]
pub struct Args {
    /// The changed service file
    file: PathBuf,
    /// Run this file's lenses as the current ones [default: use their recorded answers]
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Take the work that was decided under this service [default: the file's]
    #[arg(long, value_name = "NAME")]
    service: Option<String>,
    /// Use at most this many cases, newest first
    #[arg(long, value_name = "N", default_value_t = 500)]
    limit: usize,
    /// Refuse to judge a lens on fewer cases
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    min_cases: u16,
    /// Spend at most this on models
    #[arg(long, value_name = "USD")]
    max_usd: Option<f64>,
    /// State the cost, and stop
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let changed = read(&args.file)?;
    let against = args.against.as_deref().map(read).transpose()?;
    let lenses = Lenses::new(&settings)?;
    let progress = StderrProgress::default();
    let service = args.service.as_ref().unwrap_or(&changed.name);
    with_service(&settings, async |client| {
        let cases = decided_cases(client, service, args.limit, &progress).await?;
        let count = cases.len();
        if count < args.fewest_cases() {
            args.print_too_few(count, service)?;
            return Ok(Exit::Failed);
        }
        let eval = Eval::new(&lenses, &changed, against.as_ref(), &cases);
        let estimate = eval.estimate().map_err(|why| anyhow!(why))?;
        let cost = cost(&estimate);
        say(format_args!("{count} decided cases of {service}; {cost}"));
        if args.dry_run {
            return Ok(Exit::Done);
        }
        if let Some(max_usd) = args.max_usd {
            ensure!(
                estimate.usd.is_some_and(|usd| usd <= max_usd),
                "that cannot be kept within --max-usd; raise it, or lower --limit"
            );
        }
        let allowance = Allowance::new(args.max_usd);
        let comparisons = eval.compare(&allowance, &|line| progress.say(line)).await;
        args.report(count, &comparisons)
    })
}

impl Args {
    fn fewest_cases(&self) -> usize {
        self.min_cases.into()
    }

    fn print_too_few(&self, cases: usize, service: &str) -> Result<()> {
        let why = format!(
            "too few cases to judge: people have decided {cases} of {service}, and {} are needed",
            self.min_cases
        );
        if self.json {
            print_json(&json!({"cases": cases, "passed": false, "why": why, "lenses": []}))?;
        } else {
            print_line(&why)?;
        }
        Ok(())
    }

    fn report(&self, cases: usize, comparisons: &[Comparison]) -> Result<Exit> {
        let fewest = self.fewest_cases();
        let passed = comparisons
            .iter()
            .all(|lens| matches!(lens.judgement(fewest), Judgement::Better | Judgement::Same));
        if self.json {
            let mut lenses = Vec::new();
            for lens in comparisons {
                let mut fields = json!(lens);
                fields["judgement"] = json!(lens.judgement(fewest));
                lenses.push(fields);
            }
            print_json(&json!({"cases": cases, "passed": passed, "lenses": lenses}))?;
        } else if comparisons.is_empty() {
            print_line("no lens has changed")?;
        } else {
            for line in comparisons.iter().flat_map(|lens| describe(lens, fewest)) {
                print_line(&line)?;
            }
        }
        Ok(if passed { Exit::Done } else { Exit::Failed })
    }
}

fn read(path: &Path) -> Result<Service> {
    let checked = ServiceFiles::default().check_file(path)?;
    checked.service.with_context(|| {
        format!(
            "{} fails `signoff check`\n{}",
            path.display(),
            checked.faults.join("\n\n")
        )
    })
}

/// Gives the newest first. Where people decided the same bytes of a job twice, the later decision
/// stands.
async fn decided_cases(
    client: &Client,
    service: &str,
    limit: usize,
    progress: &StderrProgress,
) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    let mut seen = HashSet::new();
    let mut after = None;
    loop {
        let page = client.decided_by_all(after.as_deref()).await?;
        let tasks = page.decided.iter().map(|decided| &decided.task);
        let reviews =
            tasks.filter(|task| task.service == service && task.kind == TaskKind::Adversarial);
        let mut reopened = stream::iter(reviews)
            .map(|task| client.reopen(&task.id))
            .buffered(FETCHES_AT_ONCE);
        while cases.len() < limit
            && let Some(one) = reopened.try_next().await?
        {
            if let Some(case) = Case::new(one) {
                let is_new =
                    seen.insert((case.packet.task.job.clone(), case.packet.digest.clone()));
                if is_new {
                    cases.push(case);
                }
            }
            progress.say(&format!("fetched {} cases", cases.len()));
        }
        after = page.next.clone();
        if after.is_none() || cases.len() >= limit {
            return Ok(cases);
        }
    }
}

fn cost(&Estimate { calls, usd }: &Estimate) -> String {
    if calls == 0 {
        return "no model is called, so the cost is $0".into();
    }
    let price = match usd {
        Some(usd) => format!("a cost of about ${usd:.4}"),
        None => "an unknown cost, as a model has no prices".into(),
    };
    format!("{calls} model calls at {price}, and a little more for each finding")
}

fn describe(lens: &Comparison, fewest: usize) -> Vec<String> {
    let Comparison {
        faulty,
        clean,
        caught,
        false_alarms,
        ..
    } = lens;
    let judgement = match lens.judgement(fewest) {
        Judgement::Better => "better".into(),
        Judgement::Same => "no better and no worse".into(),
        Judgement::Worse => "worse".into(),
        Judgement::TooFewCases => format!(
            "too few cases to judge: {}, and {fewest} are needed",
            faulty + clean
        ),
    };
    let mut lines = vec![
        format!("{}: {judgement}", lens.lens),
        format!(
            "  caught        {} → {} of {faulty} faulty",
            caught[0], caught[1]
        ),
        format!(
            "  false alarms  {} → {} of {clean} clean",
            false_alarms[0], false_alarms[1]
        ),
    ];
    if lens.cost_usd > 0.0 {
        lines.push(format!("  spent         ${:.4}", lens.cost_usd));
    }
    let lists = [
        ("newly missed", &lens.newly_missed),
        ("false alarm", &lens.new_false_alarms),
        ("newly caught", &lens.newly_caught),
        ("newly quiet", &lens.newly_quiet),
    ];
    for (label, changes) in lists {
        for change in changes.iter().take(LISTED) {
            let job = format!("{}  {}", change.job, change.title);
            lines.push(format!("  {label:<13} {job}: {}", change.says));
        }
        if changes.len() > LISTED {
            let more = changes.len() - LISTED;
            lines.push(format!("  {label:<13} and {more} more, which --json lists"));
        }
    }
    lines
}
