//! Collects a terminal's output for a reply.

use std::ops::Range;

use super::output::{Cursor, KeptOutput};
use super::pane::Pane;
use crate::output::Capture;
use crate::reply::{Note, Status};

pub struct Excerpt {
    cursor: Cursor,
    capture: Capture,
    /// The offsets of the output that has been collected.
    span: Range<u64>,
    /// The last chunk ended with a carriage return, which is dropped if a newline follows.
    held_return: bool,
    unstored_before: u64,
}

impl Excerpt {
    pub fn new(pane: &Pane, output: &KeptOutput, ranges: &[Range<u64>], capture: Capture) -> Self {
        let start = ranges.first().map_or(0, |first| first.start);
        Self {
            cursor: output.cursor(ranges.iter().cloned()),
            capture,
            span: start..start,
            held_return: false,
            unstored_before: pane.state().unstored,
        }
    }

    /// Collects the output up to the offset `to`.
    pub async fn take(&mut self, to: u64) {
        while let Some(chunk) = self.cursor.next(to).await {
            self.feed(&chunk);
        }
        self.span.end = self.span.end.max(to);
    }

    /// The offset up to which output has been collected.
    pub fn end(&self) -> u64 {
        self.span.end
    }

    /// The text, and notes on what is missing from it.
    pub async fn render(mut self, pane: &Pane, status: Status) -> (String, Vec<Note>) {
        if self.held_return {
            self.capture.feed(b"\r");
        }
        let (state, mut notes) = (pane.state(), Vec::new());
        let missing = self.cursor.missed.max(state.unstored.saturating_sub(self.unstored_before));
        if missing > 0 {
            notes.push(Note::OutputOverwritten(missing));
        }
        let has_gap = state.gap.is_some_and(|gap| (self.span.start..=self.span.end).contains(&gap));
        if has_gap && pane.unshown.lock().report_gap(state.gaps) {
            let has_screen = pane.is_live() || state.exit.is_some();
            notes.push(if has_screen { Note::OutputGap } else { Note::OutputCutShort });
        }
        self.cursor.look_back(self.capture.masker());
        let (body, changes) = self.capture.render(status).await;
        notes.extend(changes);
        (body, notes)
    }

    /// For a reply that shows only the last `shown` lines: the note that says where the others are.
    pub fn note_on_rest(mut self, shown: usize) -> Option<Note> {
        let lines = self.capture.ended_lines();
        (lines > shown as u64)
            .then(|| Note::MoreWasNew { lines, full_output: self.capture.full_output() })
    }

    /// Takes out the carriage return that the terminal puts before each newline.
    fn feed(&mut self, chunk: &[u8]) {
        let mut plain = Vec::with_capacity(chunk.len() + 1);
        for &byte in chunk {
            if self.held_return && byte != b'\n' {
                plain.push(b'\r');
            }
            self.held_return = byte == b'\r';
            if !self.held_return {
                plain.push(byte);
            }
        }
        self.capture.feed(&plain);
    }
}
