//! Hands records to a writer thread, so that a log that fails or stalls never holds a command up.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{io, thread};

use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::file::Appender;
use super::redact::Redactor;
use super::{AuditSettings, Event};
use crate::secrets::Secrets;

/// How long a caller waits for its record to be written.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

/// The wait is counted in this many slices. If the whole process is paused, as by Ctrl-Z, only one
/// slice runs out, and the log isn't taken for stalled.
const SLICES: u32 = 10;

/// How long an exiting process waits for the records of a stalled log.
const WAIT_AT_EXIT: Duration = Duration::from_millis(500);

/// Records are dropped while this many bytes wait for a stalled log.
const BACKLOG_CAP: usize = 4 << 20;

#[derive(Default)]
pub struct Log {
    /// Tokio's channel, because the standard one wakes the thread while it still holds a lock that
    /// the thread needs, which costs each record two more switches between threads.
    writer: OnceLock<UnboundedSender<Queued>>,
    backlog: Arc<Backlog>,
    redactor: Mutex<Option<Arc<Redactor>>>,
    secrets: Secrets,
    failure: Mutex<Option<String>>,
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    /// A wait for a record has timed out, and the writer has not caught up since.
    is_stalled: AtomicBool,
}

struct Queued {
    settings: AuditSettings,
    line: Vec<u8>,
    done: oneshot::Sender<io::Result<()>>,
}

impl Log {
    /// Returns the warning for the reply, if the record wasn't written.
    pub async fn record(&self, settings: &AuditSettings, event: Event<'_>) -> Option<String> {
        let cause = self.append(settings, &event).await.err()?;
        let failure = format!("cannot write the audit log {}: {cause}", settings.file().display());
        *self.failure.lock() = Some(failure.clone());
        Some(failure)
    }

    /// As [`Log::record`], for a process that has no async runtime.
    pub fn record_blocking(&self, settings: &AuditSettings, event: Event<'_>) -> Option<String> {
        match tokio::runtime::Builder::new_current_thread().enable_time().build() {
            Ok(runtime) => runtime.block_on(self.record(settings, event)),
            Err(error) => Some(format!("cannot write the audit log: {error}")),
        }
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// What went wrong with the latest record that wasn't written, if there has been one.
    pub fn failure(&self) -> Option<String> {
        self.failure.lock().clone()
    }

    /// Waits a short while for the records that are still queued. Call it before exiting.
    pub fn flush(&self) {
        let deadline = Instant::now() + WAIT_AT_EXIT;
        while self.backlog.bytes.load(SeqCst) > 0 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Queues a record, and waits for it unless the log is stalled.
    async fn append(&self, settings: &AuditSettings, event: &Event<'_>) -> io::Result<()> {
        let waiting = self.backlog.bytes.load(SeqCst);
        if waiting == 0 {
            self.backlog.is_stalled.store(false, SeqCst);
        }
        let stalled = self.backlog.is_stalled.load(SeqCst);
        if stalled && waiting > BACKLOG_CAP {
            return Err(io::Error::other("it is stalled, and this record is lost"));
        }
        let line = event.line(self.redactor(settings.redact.as_deref())?.as_deref())?;
        let writer = self.writer()?;
        self.backlog.bytes.fetch_add(line.len(), SeqCst);
        let (done, mut written) = oneshot::channel();
        let stopped = || io::Error::other("its writer has stopped");
        writer.send(Queued { settings: settings.clone(), line, done }).map_err(|_| stopped())?;
        if !stalled {
            for _ in 0..SLICES {
                if let Ok(outcome) = timeout(LONGEST_WAIT / SLICES, &mut written).await {
                    return outcome.map_err(|_| stopped())?;
                }
            }
            self.backlog.is_stalled.store(true, SeqCst);
        }
        Err(io::Error::other("it is stalled, and records are lost unless it recovers"))
    }

    fn redactor(&self, setting: Option<&[String]>) -> io::Result<Option<Arc<Redactor>>> {
        if setting.is_some_and(<[_]>::is_empty) {
            return Ok(None);
        }
        let setting = setting.unwrap_or_default();
        let mut compiled = self.redactor.lock();
        if compiled.as_ref().is_none_or(|redactor| redactor.setting != setting) {
            let redactor = Redactor::new(setting, self.secrets.clone());
            *compiled = Some(Arc::new(redactor.map_err(io::Error::other)?));
        }
        Ok(compiled.clone())
    }

    /// Starts the thread on first use, which keeps it off the path to the first reply.
    fn writer(&self) -> io::Result<&UnboundedSender<Queued>> {
        if let Some(writer) = self.writer.get() {
            return Ok(writer);
        }
        let (writer, queue) = unbounded_channel();
        let backlog = self.backlog.clone();
        thread::Builder::new().name("audit".into()).spawn(move || write(queue, &backlog))?;
        Ok(self.writer.get_or_init(|| writer))
    }
}

fn write(mut queue: UnboundedReceiver<Queued>, backlog: &Backlog) {
    let mut appender = Appender::default();
    while let Some(Queued { settings, line, done }) = queue.blocking_recv() {
        let outcome = appender.append(&settings, &line);
        backlog.bytes.fetch_sub(line.len(), SeqCst);
        let _ = done.send(outcome);
    }
}
