//! A run of raw output on its way to becoming [`Line`]s.

use std::iter;

use super::TextSize;
use super::clean::Cleaner;
use super::line::{Line, Position};
use super::returns::{self, Returns};
use crate::secrets::{Ending, Masker};

/// A line is cleaned when it ends, or in parts of about this many bytes.
const PART: usize = 8 << 10;

/// Unlike a bare [`Cleaner`], a passage looks at a whole line before it lets a carriage return
/// overwrite anything.
pub struct Passage {
    cleaner: Cleaner,
    /// The end of the current line, which is not cleaned yet.
    pending: Vec<u8>,
    /// What the carriage returns of the current line are for, once that is known.
    returns: Option<Returns>,
}

impl Passage {
    pub fn starting_at(start: Position) -> Self {
        Self { cleaner: Cleaner::starting_at(start), pending: Vec::new(), returns: None }
    }

    /// A passage that holds all of `bytes`.
    pub fn of(bytes: &[u8], start: Position) -> Self {
        let mut passage = Self::starting_at(start);
        passage.feed(bytes);
        passage.end();
        passage
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.pending.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.clean(self.pending.len());
                self.returns = None;
            } else if self.pending.len() > PART {
                // A carriage return is judged by the text on both sides, so don't split beside one.
                let split = self.pending.windows(2).rposition(|pair| !pair.contains(&b'\r'));
                self.clean(split.map_or(self.pending.len(), |at| at + 1));
            }
        }
    }

    /// Cleans the last line, if it has no newline.
    pub fn end(&mut self) {
        self.clean(self.pending.len());
        self.cleaner.end();
    }

    /// The size of the text that is clean so far.
    pub fn size(&self) -> TextSize {
        self.cleaner.size()
    }

    pub fn is_binary(&self) -> bool {
        self.cleaner.saw_binary()
    }

    /// The clean text, as if the output ended here.
    pub fn text_so_far(&self) -> String {
        self.cleaner.text().to_owned() + &Self::of(&self.pending, Position::START).into_text()
    }

    pub fn into_text(self) -> String {
        self.cleaner.into_parts().0
    }

    /// The clean text, as masked lines. All output that reaches a reply passes through here, uncut.
    pub fn into_lines(self, masker: &Masker) -> Vec<Line> {
        let (text, rows, end) = self.cleaner.into_parts();
        let masks = masker.masks(&text, masker.find(&text, Ending::of_output(&text)));
        let texts: Vec<_> = text.split_terminator('\n').collect();
        let lines = texts.iter().zip(&rows).enumerate().map(|(index, (text, row))| Line {
            start: row.start,
            // The last line also stands for whatever follows it unseen, such as a reset of colours.
            end: if index + 1 < texts.len() { rows[index + 1].start } else { end },
            text: (*text).to_owned(),
            markers: Vec::new(),
            clipped: None,
            changes: row.changes,
        });
        let (mut masks, mut offset) = (masks.into_iter().peekable(), 0);
        let masked = lines.map(|mut line| {
            let start = offset;
            offset += line.text.len() + 1;
            let own = iter::from_fn(|| masks.next_if(|(range, _)| range.start < offset));
            line.mask(own.map(|(range, marker)| (range.start - start..range.end - start, marker)));
            line
        });
        masked.collect()
    }

    /// Cleans the first `length` pending bytes.
    fn clean(&mut self, length: usize) {
        let part = &self.pending[..length];
        self.returns = self.returns.or_else(|| returns::judge(part));
        self.cleaner.feed_as(part, self.returns.unwrap_or(Returns::Redraw));
        self.pending.drain(..length);
    }
}
