//! One stream of output, held in constant memory: a clean head, a raw tail and true totals.

use std::collections::VecDeque;

use super::clean::Cleaner;
use super::spill::Spill;
use super::{Budget, size};

/// The cleaner is fed in steps, so that it stops soon after the head is full.
const STEP: usize = 4096;

const SMALLEST_WINDOW: usize = 64 << 10;

const BINARY_HINT: &str =
    "Look at it with `file` or `xxd`; for NUL-separated text, pipe it through `tr '\\0' '\\n'`.";

pub struct Capture {
    budget: Budget,
    /// The stream from its start, until there is more than a reply could show.
    head: Cleaner,
    /// The last raw bytes; all of them until `spilling`.
    recent: VecDeque<u8>,
    spill: Spill,
    spilling: bool,
    bytes: u64,
    newlines: u64,
    has_nul: bool,
}

impl Capture {
    pub(super) fn new(budget: Budget, spill: Spill) -> Self {
        let (head, recent) = Default::default();
        Self { budget, head, recent, spill, spilling: false, bytes: 0, newlines: 0, has_nul: false }
    }

    /// Takes the next bytes, from a pipe or a terminal. They may end anywhere.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len() as u64;
        self.newlines += memchr::memchr_iter(b'\n', bytes).count() as u64;
        self.has_nul = self.has_nul || memchr::memchr(0, bytes).is_some();
        for step in bytes.chunks(STEP) {
            if self.has_nul || self.head.exceeds(self.budget) {
                break;
            }
            self.head.feed(step);
        }

        // The tail that is shown is half the budget at most; the rest is room for escapes.
        let window = self.budget.bytes.max(SMALLEST_WINDOW);
        let over = (self.recent.len() + bytes.len()).saturating_sub(window);
        if over > 0 {
            self.start_spilling();
            self.recent.drain(..over.min(self.recent.len()));
            self.recent.shrink_to(window);
            self.recent.reserve_exact(window - self.recent.len());
        }
        if self.spilling {
            self.spill.write(bytes);
        }
        self.recent.extend(&bytes[bytes.len().saturating_sub(window)..]);
    }

    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    /// The text for a reply, in whole lines.
    pub fn render(self) -> String {
        let budget = self.budget;
        self.render_within(budget)
    }

    /// What it would take to show everything; more than the budget if the head is full.
    pub(super) fn need(&mut self) -> Budget {
        if !self.head.exceeds(self.budget) {
            self.head.end();
        }
        let binary = self.has_nul || self.head.saw_binary();
        match (binary, self.head.exceeds(self.budget)) {
            (true, _) => Budget::of(""),
            (false, true) => Budget { lines: usize::MAX, bytes: usize::MAX },
            (false, false) => Budget::of(self.head.text()),
        }
    }

    /// Saves the stream and returns one line that says where, unless it can't be saved whole.
    pub(super) fn put_aside(&mut self) -> Option<String> {
        self.start_spilling();
        let path = self.spill.whole()?.display().to_string();
        Some(format!("{} ({}): {path}\n", self.spill.name(), size(self.bytes)))
    }

    pub(super) fn render_within(mut self, budget: Budget) -> String {
        let need = self.need();
        let tail = self.head.exceeds(self.budget).then(|| self.clean_tail());
        if self.has_nul || self.head.saw_binary() || tail.as_ref().is_some_and(Cleaner::saw_binary)
        {
            let size = size(self.bytes);
            return format!("[binary output: {size}]\n{}\n{BINARY_HINT}\n", self.full_output());
        }
        if budget.covers(need) {
            let text = whole_lines(self.head.text());
            self.spill.discard();
            return text;
        }
        let (for_head, for_tail) = budget.halves();
        let head = whole_lines(for_head.head(self.head.text()));
        let tail = whole_lines(for_tail.tail(tail.as_ref().unwrap_or(&self.head).text()));
        let lines = self.newlines + u64::from(self.recent.back() != Some(&b'\n'));
        let (size, full_output) = (size(self.bytes), self.full_output());
        format!("{head}--- output truncated ({lines} lines, {size}) ---\n{full_output}\n{tail}")
    }

    fn clean_tail(&mut self) -> Cleaner {
        let mut raw = &*self.recent.make_contiguous();
        if self.bytes > raw.len() as u64 {
            // The window opens anywhere, even inside an escape or a character: skip to a line that
            // starts nearby, or else to a character.
            let line = memchr::memchr(b'\n', &raw[..raw.len() / 2]).map(|at| at + 1);
            let character = || raw.iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count();
            raw = &raw[line.unwrap_or_else(character)..];
        }
        let mut tail = Cleaner::default();
        tail.feed(raw);
        tail.end();
        tail
    }

    fn full_output(&mut self) -> String {
        self.start_spilling();
        self.spill.describe()
    }

    fn start_spilling(&mut self) {
        if !std::mem::replace(&mut self.spilling, true) {
            self.spill.write(self.recent.make_contiguous());
        }
    }
}

fn whole_lines(text: &str) -> String {
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    [text, end].concat()
}
