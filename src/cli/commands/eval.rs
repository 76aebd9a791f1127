//! `signoff eval`: fetches decided work, and prints how a service file's changed lenses fare on it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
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
    let (changed, against) = (
        read(&args.file)?,
        args.against.as_deref().map(read).transpose()?,
    );
    let (lenses, stderr) = (Lenses::new(&settings)?, StderrProgress::default());
    let (service, fewest) = (
        args.service.as_ref().unwrap_or(&changed.name),
        usize::from(args.min_cases),
    );
    with_service(&settings, async |client| {
        let cases = decided(client, service, args.limit, &stderr).await?;
        if cases.len() < fewest {
            let why = format!(
                "too few cases to judge: people have decided {} of {service}, and {fewest} are needed",
                cases.len()
            );
            match args.json {
                true => print_json(
                    &json!({"cases": cases.len(), "passed": false, "why": why, "lenses": []}),
                )?,
                false => print_line(&why)?,
            };
            return Ok(Exit::Failed);
        }
        let eval = Eval::new(&lenses, &changed, against.as_ref(), &cases);
        let estimate = eval.estimate().map_err(|why| anyhow!(why))?;
        say(format_args!(
            "{} decided cases of {service}; {}",
            cases.len(),
            cost(&estimate)
        ));
        if args.dry_run {
            return Ok(Exit::Done);
        }
        anyhow::ensure!(
            args.max_usd
                .is_none_or(|most| estimate.usd.is_some_and(|usd| usd <= most)),
            "that cannot be kept within --max-usd; raise it, or lower --limit"
        );
        let comparisons = eval
            .compare(&Allowance::new(args.max_usd), &|line| stderr.say(line))
            .await;
        let passed = comparisons
            .iter()
            .all(|lens| matches!(lens.judgement(fewest), Judgement::Better | Judgement::Same));
        if args.json {
            let judged = |lens: &Comparison| {
                let mut fields = json!(lens);
                fields["judgement"] = json!(lens.judgement(fewest));
                fields
            };
            let lenses: Vec<_> = comparisons.iter().map(judged).collect();
            print_json(&json!({"cases": cases.len(), "passed": passed, "lenses": lenses}))?;
        } else if comparisons.is_empty() {
            print_line("no lens has changed")?;
        } else {
            comparisons
                .iter()
                .flat_map(|lens| describe(lens, fewest))
                .try_for_each(|line| print_line(&line).map(drop))?;
        }
        Ok(if passed { Exit::Done } else { Exit::Failed })
    })
}

fn read(path: &Path) -> Result<Service> {
    let (service, faults) = ServiceFiles::default().check(path)?;
    service.with_context(|| {
        format!(
            "{} fails `signoff check`\n{}",
            path.display(),
            faults.join("\n\n")
        )
    })
}

/// Newest first. Where people decided the same bytes of a job twice, the later decision stands.
async fn decided(
    client: &Client,
    service: &str,
    limit: usize,
    progress: &StderrProgress,
) -> Result<Vec<Case>> {
    let (mut cases, mut seen, mut after) = (Vec::new(), HashSet::new(), None);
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
            cases.extend(Case::new(one).filter(|case| {
                seen.insert((case.packet.task.job.clone(), case.packet.digest.clone()))
            }));
            progress.say(&format!("fetched {} cases", cases.len()));
        }
        after = page.next.clone();
        if after.is_none() || cases.len() >= limit {
            return Ok(cases);
        }
    }
}

fn cost(&Estimate { calls, usd }: &Estimate) -> String {
    let price = usd.map_or("an unknown cost, as a model has no prices".into(), |usd| {
        format!("a cost of about ${usd:.4}")
    });
    match calls {
        0 => "no model is called, so the cost is $0".into(),
        _ => format!("{calls} model calls at {price}, and a little more for each finding"),
    }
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
    lines.extend((lens.cost_usd > 0.0).then(|| format!("  spent         ${:.4}", lens.cost_usd)));
    let lists = [
        ("newly missed", &lens.newly_missed),
        ("false alarm", &lens.new_false_alarms),
        ("newly caught", &lens.newly_caught),
        ("newly quiet", &lens.newly_quiet),
    ];
    for (label, changes) in lists {
        let listed = changes.iter().take(LISTED);
        lines.extend(listed.map(|change| {
            format!(
                "  {label:<13} {}  {}: {}",
                change.job, change.title, change.says
            )
        }));
        lines.extend((changes.len() > LISTED).then(|| {
            format!(
                "  {label:<13} and {} more, which --json lists",
                changes.len() - LISTED
            )
        }));
    }
    lines
}
