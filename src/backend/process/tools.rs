//! What the terminal's tools do with the name of a one-shot job: read, signal, close and list it.

use std::fs::File;
use std::iter;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Duration;

use rustix::process::Signal as RawSignal;
use tokio::time::{Instant, sleep};

use super::Bash;
use super::saved::{Outcome, SavedJob};
use super::session::GRACE;
use crate::audit::{Event, Reason};
use crate::backend::read::{DEFAULT_LINES, Search, report_if_nothing_new, report_match};
use crate::backend::signal::{SentBy, WIND_DOWN};
use crate::backend::{Call, LAST_OUTPUT, Listed, ReadOptions, Signal, Watched, closed, quoted};
use crate::os::processes;
use crate::output::{Cleaner, Formatter, learn_secrets_at_seam, newlines};
use crate::reply::{AfterSignal, Failure, Note, Status, show};

/// The job may be another process's child, so its files and processes are polled.
const POLL: Duration = Duration::from_millis(20);

const CHUNK: usize = 64 << 10;

/// A read of the last lines looks this far back.
const LONGEST_TAIL: u64 = 4 << 20;

/// The note on a job's end counts unread lines in this many bytes, so that it is never slow.
const MOST_COUNTED: u64 = 64 << 20;

/// Reads a job's output file from an offset on.
struct Output {
    file: Option<File>,
    offset: u64,
}

impl Output {
    fn length(&self) -> u64 {
        self.file.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |it| it.len())
    }

    /// The next bytes before the offset `to`.
    fn next(&mut self, to: u64) -> Option<Vec<u8>> {
        let mut chunk = vec![0; CHUNK.min(to.saturating_sub(self.offset) as usize)];
        let length = self.file.as_ref()?.read_at(&mut chunk, self.offset).ok()?;
        chunk.truncate(length);
        self.offset += length as u64;
        (length > 0).then_some(chunk)
    }

    fn bytes(mut self, to: u64) -> Vec<u8> {
        iter::from_fn(|| self.next(to)).flatten().collect()
    }
}

impl SavedJob {
    pub async fn read(
        &self,
        call: &Call,
        bash: &Bash,
        formatter: &Formatter,
        options: ReadOptions,
    ) {
        let ReadOptions { lines, new, wait, until } = options;
        let mut search = until.map(|until| Search::new(&until, ""));
        self.wait(call, wait, search.as_mut(), if new { self.shown() } else { 0 }).await;

        // The state is read before the output, so that a reply never reports an end without the
        // last output.
        let is_running = self.is_running();
        if new {
            self.show_new(call, &formatter.with_lines(lines)).await;
            report_if_nothing_new(call);
        } else {
            self.show_last(call, formatter, lines.unwrap_or(DEFAULT_LINES));
        }
        if let Some(search) = search {
            report_match(call, search.found);
        }
        self.report(call, bash, is_running);
    }

    pub async fn signal(
        &self,
        call: &Call,
        bash: &Bash,
        formatter: &Formatter,
        signal: Signal,
    ) -> Result<(), Failure> {
        let (SentBy::Key(_, number) | SentBy::Kill(number)) = signal.sent_by else {
            return Err(Failure::NotATerminal(self.name().into()));
        };
        let was_running = self.is_running();
        if was_running {
            let (session, id) = (self.name(), self.id());
            call.record(Event::Signal { session, parent: id.as_deref(), signal: signal.name })
                .await;
            processes::signal_sessions(&self.sessions(), &[number]);
            self.wait(call, WIND_DOWN, None, 0).await;
        }
        let is_running = self.is_running();
        self.show_new(call, formatter).await;
        let (program, remedy) = (self.name().into(), signal.remedy());
        let still_running = AfterSignal::StillRunning { program, has_prompt: false, remedy };
        let outcome = if is_running { still_running } else { AfterSignal::Ended };
        call.note([match was_running {
            true => Note::SignalSent { signal: signal.name, outcome },
            false => Note::EndedBeforeSignal(signal.name),
        }]);
        self.report(call, bash, is_running);
        Ok(())
    }

    /// Ends the job's processes, and waits for its server to record that.
    pub async fn close(&self, call: &Call) {
        let command = self.is_running().then_some(self.info.description.command.as_str());
        if command.is_none() && self.is_unreported() {
            call.note(self.end_note());
        }
        processes::terminate(&self.sessions(), &[RawSignal::TERM], GRACE).await;
        let deadline = Instant::now() + WIND_DOWN;
        while self.has_server() && Instant::now() < deadline {
            sleep(POLL).await;
        }
        call.reply().body = closed(self.name(), command);
        call.set_subject(self.clone(), true);
    }

    /// The job's row in the list. An ended job has one only until a reply has reported its end.
    pub fn listed(&self, project: &Path) -> Option<Listed> {
        let description = &self.info.description;
        let command = quoted(&description.command);
        let state = if self.is_running() {
            let verb = if self.info.is_left_behind { "left running by" } else { "running" };
            let pid = self.pids().first().map(|pid| format!("pid {}, ", pid.as_raw_nonzero()));
            let time = show::duration(description.elapsed().as_millis() as u64);
            format!("{verb} {command} ({}for {time})", pid.unwrap_or_default())
        } else {
            let exit = self.outcome().filter(|_| self.is_unreported())?.exit;
            let status = exit.map(|exit| format!(" with status {}", exit.code));
            format!("{command} has ended{}", status.unwrap_or_default())
        };
        Some(Listed {
            name: self.name().into(),
            other_project: (self.project() != project).then(|| self.project().into()),
            state: format!("{state}, in {}", description.cwd),
        })
    }

    pub(super) fn unread_lines(&self) -> u64 {
        let mut output = self.output(self.shown());
        let (to, mut unread, mut is_mid_line) = (output.offset + MOST_COUNTED, 0, false);
        while let Some(chunk) = output.next(to) {
            unread += newlines(&chunk);
            is_mid_line = !chunk.ends_with(b"\n");
        }
        unread + u64::from(is_mid_line)
    }

    /// Waits until the job ends, or `search` matches its output from the offset `from` on.
    async fn wait(&self, call: &Call, wait: Duration, mut search: Option<&mut Search>, from: u64) {
        let (deadline, mut output) = (Instant::now() + wait, self.output(from));
        loop {
            let (is_running, length) = (self.is_running(), output.length());
            if let Some(search) = &mut search {
                while let Some(chunk) = output.next(length) {
                    search.feed(&chunk);
                    if search.found.is_some() {
                        return;
                    }
                    tokio::task::yield_now().await;
                }
            }
            if !is_running || Instant::now() >= deadline || call.is_cancelled() {
                return;
            }
            sleep(POLL).await;
        }
    }

    async fn show_new(&self, call: &Call, formatter: &Formatter) {
        let (mut output, mut capture) = (self.output(self.shown()), formatter.capture("job"));
        let (start, length) = (output.offset, output.length());
        while let Some(chunk) = output.next(length) {
            capture.feed(&chunk);
            tokio::task::yield_now().await;
        }
        learn_secrets_at_seam(
            &call.masker,
            |most| self.output(start.saturating_sub(most as u64)).bytes(start),
            |most| self.output(start).bytes(length.min(start + most as u64)),
        );
        let exit = self.outcome().and_then(|outcome| outcome.exit);
        let command = &self.info.description.command;
        let status = exit.map_or(Status::Running, |exit| exit.worst_status(command));
        call.set_output(capture.render(status).await);
        self.mark_shown(call, output.offset);
    }

    fn show_last(&self, call: &Call, formatter: &Formatter, count: usize) {
        let (mut output, mut text) = (self.output(0), Cleaner::default());
        let length = output.length();
        output.offset = length.saturating_sub(LONGEST_TAIL);
        let has_earlier = output.offset > 0;
        while let Some(chunk) = output.next(length) {
            text.feed(&chunk);
        }
        call.reply().body = formatter.render_last_lines("job", text.text(), count);
        if has_earlier || text.text().lines().count() > count {
            call.note(self.info.output.clone().map(Note::EarlierLinesIn));
        }
        self.mark_shown(call, length);
    }

    /// Ends the reply with the job's state, and with what its steps have reported.
    fn report(&self, call: &Call, bash: &Bash, is_running: bool) {
        self.report_state(call, is_running);
        if !call.is_cancelled() {
            bash.add_reports(call, &self.info.description.id, None);
        }
    }

    fn report_state(&self, call: &Call, is_running: bool) {
        let (name, description) = (self.name().to_owned(), &self.info.description);
        match &self.info.output {
            None => call.note([Note::JobOutputRedirected]),
            Some(path) if !path.exists() => call.note([Note::JobOutputDeleted]),
            Some(_) if self.is_output_cut() => call.note([Note::JobOutputCut]),
            Some(_) => {}
        }
        call.set_subject(self.clone(), !is_running);
        if is_running {
            call.reply().footer = Some((Status::Running, description.elapsed()));
            return;
        }
        let Some(Outcome { exit: Some(exit), reason, took }) = self.outcome() else {
            return call.note([Note::EndedUnobserved(name)]);
        };
        match reason {
            Some(Reason::Timeout) => call.note([Note::JobTimedOut(name)]),
            Some(_) => call.note([Note::JobStopped(name)]),
            None => call.note(exit.notes(&description.command)),
        }
        call.reply().footer = Some((Status::Exit(exit.code), took));
    }

    pub(super) fn last_output(&self) -> Vec<u8> {
        let length = self.output(0).length();
        self.output(length.saturating_sub(LAST_OUTPUT)).bytes(length)
    }

    fn mark_shown(&self, call: &Call, offset: u64) {
        if !call.is_cancelled() {
            self.set_shown(offset);
        }
    }

    fn output(&self, offset: u64) -> Output {
        Output { file: self.info.output.as_ref().and_then(|path| File::open(path).ok()), offset }
    }
}
