//! Parsers of binary documents run in a child process, so that a crash, a hang or a bomb costs only a message.

use std::io::{BufReader, BufWriter, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::child;
use crate::packet::FileRole;
use crate::packet::limits::{MIB, UNPACKED_BYTES};
use crate::room;
use crate::work::formats::{self, BinaryReader, Package, Reader};
use crate::work::model::Document;

/// Makes our executable a child. The id of a format follows it.
const ARGUMENT: &str = "--read-document";
const DEADLINE: Duration = Duration::from_secs(30);
/// About how many times its unpacked size a document takes in its parser.
const PARSED_COPIES: usize = 4;
/// The exit code of a child that ran past the deadline.
const TIMED_OUT: i32 = 124;

/// Our own executable, once `main` has said that it serves as a child.
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Call this first in `main`. In a child it does the child's job, and gives the code to exit with.
/// A program that does not call it parses documents in its own process, safe from panics alone.
pub fn contain_parsers() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == ARGUMENT) {
        let format_id = arguments.next().unwrap_or_default();
        return Some(match serve(&format_id.to_string_lossy()) {
            Ok(()) => ExitCode::SUCCESS,
            Err(_) => ExitCode::FAILURE,
        });
    }
    if let Some(program) = own_executable() {
        PROGRAM.get_or_init(|| program);
    }
    None
}

fn own_executable() -> Option<PathBuf> {
    // On Linux this name outlives an upgrade that replaces the file.
    let lasting = Path::new("/proc/self/exe");
    if cfg!(target_os = "linux") && lasting.exists() {
        return Some(lasting.into());
    }
    std::env::current_exe().ok()
}

/// Fills an empty document of the reader's format. The error says why the bytes cannot be read.
pub fn read(reader: &BinaryReader, bytes: &[u8], document: &mut Document) -> Result<()> {
    let Some(program) = PROGRAM.get() else {
        parse(reader, bytes, document)?;
        let weight = child::weight(document);
        document.meter.admits(weight);
        return Ok(());
    };
    // The child's memory is the machine's too.
    room::take_blocking(unpacked_size(bytes).saturating_mul(PARSED_COPIES));
    let mut process = Command::new(program)
        .args([ARGUMENT, document.format.id])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .context("its reader did not start")?;
    if let Some(mut input) = process.stdin.take() {
        // The child takes all of its input before it writes. If it dies first, its status says so.
        input.write_all(bytes).ok();
    }
    let output = process.stdout.take().context("its reader has no output")?;
    // This closes the pipe, which ends a child whose answer is refused.
    let received = child::receive(BufReader::new(output), document);
    match process.wait()?.code() {
        _ if document.meter.is_over() => Ok(()),
        Some(0) => received,
        Some(TIMED_OUT) => bail!("reading it took more than {} seconds", DEADLINE.as_secs()),
        _ => bail!("its reader crashed, or needed too much memory"),
    }
}

fn unpacked_size(bytes: &[u8]) -> usize {
    Package::open(bytes).map_or(bytes.len(), |package| package.stated_size() as usize)
}

fn parse(reader: &BinaryReader, bytes: &[u8], document: &mut Document) -> Result<()> {
    let Ok(parsed) = catch_unwind(AssertUnwindSafe(|| (reader.read)(bytes, document))) else {
        bail!("its reader crashed");
    };
    parsed?;
    ensure!(
        document.buffer.decoded.len() <= UNPACKED_BYTES,
        "its text is over the limit of {} MiB",
        UNPACKED_BYTES / MIB
    );
    Ok(())
}

/// The child's job: it parses its standard input, and answers on its standard output.
fn serve(format_id: &str) -> Result<()> {
    let format = formats::by_id(format_id).context("no such format")?;
    let Reader::Binary(reader) = format.reader() else {
        bail!("not a binary format");
    };
    // The child keeps its own time, so that it ends even if its parent is killed.
    std::thread::spawn(|| {
        std::thread::sleep(DEADLINE);
        std::process::exit(TIMED_OUT);
    });
    #[cfg(unix)]
    limit_memory();
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let mut document = Document::empty("", FileRole::Work, format.format());
    let parsed = parse(&reader, &bytes, &mut document);
    let mut output = BufWriter::with_capacity(MIB, std::io::stdout().lock());
    match parsed {
        Ok(()) => child::send(document, &mut output)?,
        Err(why) => child::send_failure(format!("{why:#}"), &mut output)?,
    }
    Ok(output.flush()?)
}

/// Caps this process's memory, and keeps a crash from writing that memory to disk.
#[cfg(unix)]
fn limit_memory() {
    use rustix::process::{Resource, Rlimit, setrlimit};

    for (resource, bytes) in [(Resource::Data, 8 * UNPACKED_BYTES), (Resource::Core, 0)] {
        let limit = Some(bytes as u64);
        // It fails only where a lower limit already holds, or the system has none.
        setrlimit(
            resource,
            Rlimit {
                current: limit,
                maximum: limit,
            },
        )
        .ok();
    }
}
