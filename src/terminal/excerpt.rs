//! Reads a stretch of the pane's output: into the formatter, or in search of a pattern.

use regex::Regex;

use super::pane::Pane;
use crate::format::{Capture, Cleaner, size};

const CHUNK: u64 = 64 << 10;

/// A search keeps about this much text, and a match may span that much of what it drops.
const SEARCH_WINDOW: usize = 64 << 10;
const SEARCH_OVERLAP: usize = 8 << 10;

/// Takes output as it arrives.
pub trait Sink: Send {
    /// Takes all up to the offset `to`, and says whether it has what it was waiting for.
    fn take(&mut self, pane: &Pane, to: u64) -> impl Future<Output = bool> + Send;
}

/// For a caller that only waits.
impl Sink for () {
    async fn take(&mut self, _: &Pane, _: u64) -> bool {
        false
    }
}

/// Output on its way to a reply.
pub struct Excerpt {
    cursor: Cursor,
    capture: Capture,
    /// The last chunk ended with a carriage return, whose fate the next byte decides.
    held_return: bool,
    unstored_before: u64,
}

/// Looks for a pattern in the output as a reply would show it.
pub struct Search {
    cursor: Cursor,
    pattern: Regex,
    /// The input whose echo opens the output, and must not count as a match.
    echo: String,
    text: Cleaner,
    pub found: bool,
}

struct Cursor {
    at: u64,
    /// Bytes that were overwritten before they could be read.
    missed: u64,
}

impl Cursor {
    async fn next(&mut self, pane: &Pane, to: u64) -> Option<Vec<u8>> {
        while self.at < to {
            let length = CHUNK.min(to - self.at);
            if length == CHUNK {
                tokio::task::yield_now().await;
            }
            match pane.ring.as_ref().map_or(Err(to), |ring| ring.read(self.at, length as usize)) {
                Ok(bytes) => {
                    self.at += bytes.len() as u64;
                    return Some(bytes);
                }
                Err(later) => {
                    self.missed += later.min(to) - self.at;
                    self.at = later.min(to);
                }
            }
        }
        None
    }
}

impl Excerpt {
    pub fn new(pane: &Pane, from: u64, capture: Capture) -> Self {
        let (cursor, unstored_before) = (Cursor { at: from, missed: 0 }, pane.state().unstored);
        Self { cursor, capture, held_return: false, unstored_before }
    }

    /// The text, and a note if some of the output is missing from it.
    pub fn render(mut self, pane: &Pane) -> (String, Option<String>) {
        if self.held_return {
            self.capture.feed(b"\r");
        }
        let missing = self.cursor.missed.max(pane.state().unstored - self.unstored_before);
        let note = (missing > 0).then(|| {
            let missing = size(missing);
            format!("[warning: {missing} of the output was not kept: it came too fast, or the disk is full]")
        });
        (self.capture.render(), note)
    }

    /// Takes out the carriage return that the terminal puts before each newline.
    fn feed(&mut self, chunk: &[u8]) {
        let mut plain = Vec::with_capacity(chunk.len() + 1);
        for &byte in chunk {
            if std::mem::replace(&mut self.held_return, byte == b'\r') && byte != b'\n' {
                plain.push(b'\r');
            }
            if byte != b'\r' {
                plain.push(byte);
            }
        }
        self.capture.feed(&plain);
    }
}

impl Sink for Excerpt {
    async fn take(&mut self, pane: &Pane, to: u64) -> bool {
        while let Some(chunk) = self.cursor.next(pane, to).await {
            self.feed(&chunk);
        }
        false
    }
}

impl Search {
    pub fn new(pattern: Regex, from: u64, echo: String) -> Self {
        let (cursor, text) = (Cursor { at: from, missed: 0 }, Cleaner::default());
        Self { cursor, pattern, echo, text, found: false }
    }

    /// Goes on with what background jobs print at the prompt, until `found` or cancelled.
    pub async fn go_on(&mut self, pane: &Pane) {
        let mut seen = pane.seen.clone();
        loop {
            let written = seen.borrow_and_update().state.written;
            if self.take(pane, written).await || seen.changed().await.is_err() {
                return;
            }
        }
    }
}

impl Sink for Search {
    async fn take(&mut self, pane: &Pane, to: u64) -> bool {
        while !self.found
            && let Some(chunk) = self.cursor.next(pane, to).await
        {
            self.text.feed(&chunk);
            let text = self.text.text();
            self.found = self.pattern.is_match(without_echo(text, &self.echo));
            if text.len() > SEARCH_WINDOW {
                let kept = &text.as_bytes()[text.len() - SEARCH_OVERLAP..];
                let kept = &kept[memchr::memchr(b'\n', kept).map_or(0, |at| at + 1)..];
                let mut shorter = Cleaner::default();
                shorter.feed(kept);
                (self.text, self.echo) = (shorter, String::new());
            }
        }
        // What a full-screen program prints is not in the order in which it is read.
        if !self.found && pane.state().modes.full_screen {
            let screen = pane.lines(usize::MAX).await;
            self.found = screen.is_ok_and(|screen| self.pattern.is_match(&screen));
        }
        self.found
    }
}

/// `output` without the lines at its start that only repeat `input`.
pub fn without_echo<'a>(mut output: &'a str, input: &str) -> &'a str {
    for typed in input.lines() {
        let (line, rest) = output.split_once('\n').unwrap_or((output, ""));
        // A line editor may draw its prompt again, or only the last row of a long line.
        let repeats = match (line.trim_end(), typed.trim_end()) {
            ("", typed) | (typed, "") => typed.is_empty(),
            (line, typed) => line.ends_with(typed) || typed.ends_with(line),
        };
        if !repeats {
            break;
        }
        output = rest;
    }
    output
}

impl Pane {
    /// The text of the row that the cursor is on, as far as the running command printed it.
    pub fn last_line(&self) -> String {
        const LONGEST: u64 = 2 << 10;
        let state = self.state();
        let start = state.latest().map_or(0, |run| run.from);
        let (mut at, mut text) =
            (start.max(state.written.saturating_sub(LONGEST)), Cleaner::default());
        while at < state.written
            && let Some(Ok(bytes)) =
                self.ring.as_ref().map(|ring| ring.read(at, (state.written - at) as usize))
        {
            text.feed(&bytes);
            at += bytes.len() as u64;
        }
        text.text().rsplit('\n').next().unwrap_or_default().to_owned()
    }
}
