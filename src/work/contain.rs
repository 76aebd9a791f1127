//! Parsers of binary documents run in a child process, so that a crash, a hang or a bomb costs only a message.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use super::{Document, Format, Kind, Layout, Remarks, Section, Segment, docx, pdf, xlsx};
use crate::packet::FileRole;
use crate::packet::limits::{MIB, UNPACKED_BYTES};

const ARGUMENT: &str = "--read-document";
const DEADLINE: Duration = Duration::from_secs(30);
const TIMED_OUT: i32 = 124;

/// Our own executable, once `main` has said that it serves as a child.
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Call this first in `main`. In a child it does the child's job, and gives the code to exit with.
/// A program that does not call it parses documents in its own process, safe from panics alone.
pub fn contain_parsers() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == ARGUMENT) {
        let format = arguments
            .next()
            .and_then(|name| Format::named(name.to_str()?));
        return Some(if format.is_some_and(|format| serve(format).is_ok()) {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        });
    }
    // On Linux this name outlives an upgrade that replaces the file.
    let lasting = Some(PathBuf::from("/proc/self/exe"))
        .filter(|path| cfg!(target_os = "linux") && path.exists());
    if let Some(program) = lasting.or_else(|| std::env::current_exe().ok()) {
        PROGRAM.get_or_init(|| program);
    }
    None
}

/// Fills `document` as its format says. The error is why it cannot be read.
pub fn read(bytes: &[u8], document: &mut Document) -> Result<()> {
    let Some(program) = PROGRAM.get() else {
        return parse(bytes, document);
    };
    let mut command = Command::new(program);
    command
        .args([ARGUMENT, document.format.name()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn().context("its reader did not start")?;
    // The child takes all of its input before it writes, and if it dies first its status says so.
    child.stdin.take().map(|mut input| input.write_all(bytes));
    let output = child.wait_with_output()?;
    match output.status.code() {
        Some(0) => receive(&output.stdout, document),
        Some(TIMED_OUT) => bail!("reading it took more than {} seconds", DEADLINE.as_secs()),
        _ => bail!("its reader crashed, or needed too much memory"),
    }
}

fn parse(bytes: &[u8], document: &mut Document) -> Result<()> {
    let parser = match document.format {
        Format::Pdf => pdf::read,
        Format::Docx => docx::read,
        _ => xlsx::read,
    };
    let parsed = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parser(bytes, document)));
    parsed.unwrap_or_else(|_| Err(anyhow!("its reader crashed")))?;
    anyhow::ensure!(
        document.buffer.decoded.len() <= UNPACKED_BYTES,
        "its text is over the limit of {} MiB",
        UNPACKED_BYTES / MIB
    );
    Ok(())
}

fn serve(format: Format) -> Result<()> {
    // The child keeps its own time, so that it ends even if its parent is killed.
    std::thread::spawn(|| {
        std::thread::sleep(DEADLINE);
        std::process::exit(TIMED_OUT);
    });
    #[cfg(unix)]
    for (resource, most) in [
        (rustix::process::Resource::Data, 8 * UNPACKED_BYTES),
        (rustix::process::Resource::Core, 0),
    ] {
        // It fails only where a lower limit already holds, or the system has none.
        let limit = Some(most as u64);
        rustix::process::setrlimit(
            resource,
            rustix::process::Rlimit {
                current: limit,
                maximum: limit,
            },
        )
        .ok();
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let mut document = Document {
        format,
        ..Document::empty("", FileRole::Work)
    };
    let parsed = parse(&bytes, &mut document).map_err(|why| format!("{why:#}"));
    let mut output = std::io::BufWriter::with_capacity(MIB, std::io::stdout().lock());
    send(parsed.map(|()| document), &mut output)?;
    Ok(output.flush()?)
}

/// A child's answer is this as a line of JSON, then each segment as six 32-bit numbers, then the text.
#[derive(Serialize, Deserialize)]
struct Outline {
    layout: Layout,
    segments: usize,
    sections: Vec<Section>,
    not_shown: Vec<String>,
    notices: Vec<String>,
    remarks: Remarks,
}

const KINDS: [Kind; 3] = [Kind::Plain, Kind::Heading, Kind::Meta];

fn send(parsed: Result<Document, String>, output: &mut impl Write) -> Result<()> {
    let (mut cells, mut text) = (Vec::new(), String::new());
    let outline = parsed.map(
        |Document {
             layout,
             segments,
             sections,
             not_shown,
             notices,
             remarks,
             buffer,
             ..
         }| {
            (cells, text) = (segments, buffer.decoded);
            Outline {
                layout,
                segments: cells.len(),
                sections,
                not_shown,
                notices,
                remarks,
            }
        },
    );
    serde_json::to_writer(&mut *output, &outline)?;
    output.write_all(b"\n")?;
    for Segment {
        text,
        kind,
        line,
        row,
        column,
    } in cells
    {
        let kind = KINDS.iter().position(|&known| known == kind).unwrap_or(0) as u32;
        output.write_all(
            [text.start, text.end, kind, line, row, column]
                .map(u32::to_le_bytes)
                .as_flattened(),
        )?;
    }
    Ok(output.write_all(text.as_bytes())?)
}

fn receive(answer: &[u8], document: &mut Document) -> Result<()> {
    let (outline, rest) =
        answer.split_at(memchr::memchr(b'\n', answer).context("its reader gave no answer")? + 1);
    let outline =
        serde_json::from_slice::<Result<Outline, String>>(outline)?.map_err(anyhow::Error::msg)?;
    let (segments, text) = rest
        .split_at_checked(outline.segments * 24)
        .context("its reader was cut short")?;
    let segment = |numbers: &[[u8; 4]; 6]| {
        let [start, end, kind, line, row, column] = numbers.map(u32::from_le_bytes);
        Segment {
            text: start..end,
            kind: KINDS[kind as usize],
            line,
            row,
            column,
        }
    };
    document.segments = segments
        .as_chunks()
        .0
        .as_chunks()
        .0
        .iter()
        .map(segment)
        .collect();
    document.buffer.decoded = str::from_utf8(text)?.into();
    (document.layout, document.sections, document.remarks) =
        (outline.layout, outline.sections, outline.remarks);
    (document.not_shown, document.notices) = (outline.not_shown, outline.notices);
    Ok(())
}
