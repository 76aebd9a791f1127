//! A running program and its pipes. It ends, with all that it started, when it is dropped.

use std::io;
use std::process::{Output, Stdio};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use crate::packet::limits::{FILE_BYTES, MIB};

const KEPT_STDERR_BYTES: usize = 600;

pub struct Running {
    child: Child,
    group: ProcessGroup,
}

impl Running {
    pub fn start(mut command: Command) -> io::Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        #[cfg(unix)]
        command.process_group(0);
        let child = command.spawn()?;
        let group = ProcessGroup { leader: child.id() };
        Ok(Self { child, group })
    }

    /// Writes `input` to the program, and waits for its end. Only the end of its standard error is kept.
    pub async fn finish(self, input: String) -> io::Result<Output> {
        let Self { mut child, group } = self;
        let mut stdin = child.stdin.take().expect("it is piped");
        let stdout = child.stdout.take().expect("it is piped");
        let stderr = child.stderr.take().expect("it is piped");
        let write = async move {
            // A program need not read its input.
            let _ = stdin.write_all(input.as_bytes()).await;
            Ok(())
        };
        let wait = async move {
            let status = child.wait().await;
            // Whatever it left running would hold the pipes open.
            drop(group);
            status
        };
        let ((), status, stdout, stderr) =
            tokio::try_join!(write, wait, read_within_limit(stdout), read_tail(stderr))?;
        Ok(Output {
            status,
            stdout,
            stderr,
        })
    }
}

/// Kills every process in a group when it is dropped. Only Unix has such groups.
struct ProcessGroup {
    #[cfg_attr(not(unix), expect(dead_code))]
    leader: Option<u32>,
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};

            if let Some(leader) = self.leader.and_then(|id| Pid::from_raw(id as i32)) {
                // This fails if they have all ended already.
                let _ = kill_process_group(leader, Signal::KILL);
            }
        }
    }
}

async fn read_within_limit(pipe: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .await?;
    if bytes.len() > FILE_BYTES {
        let why = format!("it printed more than the limit of {} MiB", FILE_BYTES / MIB);
        return Err(io::Error::other(why));
    }
    Ok(bytes)
}

async fn read_tail(mut pipe: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(64 * 1024);
    while pipe.read_buf(&mut bytes).await? > 0 {
        bytes.drain(..bytes.len().saturating_sub(KEPT_STDERR_BYTES));
    }
    Ok(bytes)
}
