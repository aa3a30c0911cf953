//! Runs one command in a fresh bash, and sees to it that nothing hangs or is left behind.

mod background;
mod environment;
mod login;
mod output;
mod own_name;
mod processes;
mod script;
mod session;
mod shell;
mod spawn;

use std::io;
use std::time::{Duration, Instant};

use rustix::process::Pid;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio_util::sync::CancellationToken;

use crate::audit::Reason;
use crate::format::{Formatter, Streams};
use crate::gate::Cleared;
use background::Background;
pub use environment::{PAGERS, Variables, common_variables, one_shot_variables};
pub use login::login_variables;
use output::Output;
pub use own_name::DEFAULT_PATH;
pub use processes::{can_be_listed, in_session};
use session::Session;
pub use shell::{Shell, is_runnable};
pub use spawn::keep_exit_codes;

/// The exit code of a command that ran out of time, as with timeout(1).
const TIMED_OUT: i32 = 124;

/// How long output may still arrive after bash has exited, as it does from `> >(tee log)`.
const LINGER: Duration = Duration::from_millis(50);

/// What may end a command early.
pub struct Bounds<'a> {
    pub timeout: Duration,
    pub cancel: &'a CancellationToken,
}

pub struct Ended {
    /// Of its process session.
    pub leader: Pid,
    pub exit: i32,
    pub reason: Option<Reason>,
    pub took: Duration,
    pub streams: Streams,
    pub background: Option<Background>,
}

/// Runs a command to its end, with `variables` on top of the shell's. An error
/// means that bash could not be started or waited for.
pub async fn run(
    shell: &Shell,
    cleared: &Cleared,
    variables: &Variables,
    bounds: Bounds<'_>,
    formatter: &Formatter,
) -> io::Result<Ended> {
    let began = Instant::now();
    let (pid, pipes) = shell.start(cleared, variables)?;
    let mut session = Session::led_by(pid)?;
    let mut stdout = Output::new(pipes.stdout, formatter.capture("stdout"))?;
    let mut stderr = Output::new(pipes.stderr, formatter.capture("stderr"))?;
    let stdin = pipes.stdin.map(pipe::Sender::from_owned_fd).transpose()?;

    let feed = async {
        if let (Some(mut pipe), Some(text)) = (stdin, &cleared.request().stdin) {
            // A command need not read its input.
            let _ = pipe.write_all(text.as_bytes()).await;
        }
    };
    let pump = async {
        tokio::join!(feed, stdout.read_to_end(), stderr.read_to_end());
        std::future::pending().await
    };
    let (exit, reason) = tokio::select! {
        biased;
        ended = supervise(&mut session, bounds) => ended?,
        never = pump => never,
    };
    let took = began.elapsed();

    let rest = async { tokio::join!(stdout.read_to_end(), stderr.read_to_end()) };
    let _ = tokio::time::timeout(LINGER, rest).await;
    let ((stdout, held_stdout), (stderr, held_stderr)) = (stdout.close(), stderr.close());
    let held = [held_stdout, held_stderr].into_iter().flatten().collect();
    let background = Background::adopt(&session, held, shell, &formatter.spills);
    Ok(Ended { leader: pid, exit, reason, took, streams: Streams { stdout, stderr }, background })
}

/// Waits for bash to exit, and ends its whole session if a bound is reached first.
async fn supervise(session: &mut Session, bounds: Bounds<'_>) -> io::Result<(i32, Option<Reason>)> {
    let reason = tokio::select! {
        biased;
        exit = session.wait() => return Ok((exit?, None)),
        () = bounds.cancel.cancelled() => Reason::Cancelled,
        () = tokio::time::sleep(bounds.timeout) => Reason::Timeout,
    };
    let exit = session.end().await?;
    Ok((if reason == Reason::Timeout { TIMED_OUT } else { exit }, Some(reason)))
}
