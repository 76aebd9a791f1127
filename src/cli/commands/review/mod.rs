//! `signoff review`: paint the bytes in hand at once, submit behind that, and on leaving write the
//! fixes back.

mod begin;
mod end;

use std::sync::mpsc;

use anyhow::{Result, bail};
use tokio::sync::mpsc::unbounded_channel;
use tokio_util::sync::CancellationToken;

use self::begin::{Request, service_of};
use crate::cli::connect::{Connection, runtime};
use crate::cli::exit::Exit;
use crate::cli::order::{GivenOrder, WorkArgs};
use crate::cli::screen::Screen;
use crate::config::Settings;
use crate::packet::{Digest, File, Order, Packet, Severity, Task, Verdict, digest};
use crate::work::{self, Work};

/// Review files now. On leaving, write your fixes to them and print the review as JSON
///
/// Exits 0 only if the service has accepted a pass of the very bytes that you then hold; 1 if the work was sent back or
/// rejected, or its fixes could not be written; 3 with no verdict yet. Run it again on the same bytes to go on where
/// you left off.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  signoff review de.json --source en.json
  git diff | signoff review - --findings ruff.sarif")]
pub struct Args {
    #[command(flatten)]
    work: WorkArgs,
    /// The service whose steps the job goes through [default: review]
    #[arg(long, value_name = "NAME")]
    service: Option<String>,
    /// What the queue and the history call it
    #[arg(long)]
    title: Option<String>,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let GivenOrder {
        mut order,
        paths,
        work,
    } = only_order(&args.work)?;
    order.service = args.service.or(order.service);
    order.title = args.title.or(order.title);
    work::check_files(&order.files)?;
    let (work, digest) = read_and_hash(&order.files, work);

    let (progress, remarks) = unbounded_channel();
    let abandoned = CancellationToken::new();
    let screen = Screen {
        settings: settings.clone(),
        early: Some((early_packet(&order, &work, digest), work)),
        remarks: Some(remarks),
        abandoned: abandoned.clone(),
    };
    let (report_job, jobs) = mpsc::channel();
    let request = Request {
        order,
        paths,
        lenses: args.work.lenses,
        settings: settings.clone(),
        progress,
        report_job,
        abandoned: abandoned.clone(),
    };
    let runtime = runtime()?;
    let connection = async move { Connection::open(&settings).await };
    let closed = screen.show(&runtime, connection, |desk| request.begin(desk))?;

    let client = &closed.connection.client;
    // The last job is the one that the person was asked about.
    let exit = match (closed.ended, jobs.try_iter().last()) {
        (Err(why), _) => Err(why),
        (Ok(()), Some(begun)) if abandoned.is_cancelled() => Ok(begun.leave_undecided()),
        (Ok(()), Some(begun)) => runtime.block_on(begun.end(client, &closed.unsent)),
        (Ok(()), None) => Ok(Exit::Pending),
    };
    runtime.block_on(closed.connection.close());
    exit
}

fn only_order(work: &WorkArgs) -> Result<GivenOrder> {
    match <[_; 1]>::try_from(work.read()?) {
        Ok([given]) => Ok(given),
        Err(orders) => bail!(
            "`review` takes one order, and there are {}; queue them with `signoff submit --order`, then run `signoff`",
            orders.len()
        ),
    }
}

/// Both are needed for the first frame, so they are done side by side.
fn read_and_hash(files: &[File], already_read: Option<Work>) -> (Work, Digest) {
    std::thread::scope(|scope| {
        let hashing = scope.spawn(|| digest(files));
        let work = already_read.unwrap_or_else(|| Work::read(files));
        (work, hashing.join().expect("hashing cannot fail"))
    })
}

/// Stands in for the service's packet until that comes. Its findings get the ids that the service
/// will give them.
fn early_packet(order: &Order, work: &Work, digest: Digest) -> Packet {
    let mut reviews = order.reviews.clone();
    work::settle_all(&mut reviews, work, Severity::default(), 1);
    let first_name = order.files.first().map(|file| &file.name);
    let title = order.title.as_ref().or(first_name);
    Packet {
        task: Task {
            title: title.cloned().unwrap_or_default(),
            service: service_of(order).into(),
            ..Task::default()
        },
        digest,
        files: order.files.clone(),
        current: (0..reviews.len()).collect(),
        reviews,
        verdicts: vec![Verdict::Pass, Verdict::Flagged, Verdict::Rejected],
        editable: true,
        ..Packet::default()
    }
}
