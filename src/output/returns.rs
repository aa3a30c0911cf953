//! Tells the carriage returns of a progress bar from those in data.
//!
//! Both look alike to a terminal, which shows only what follows the last one. Data must not be lost
//! that way, so a line counts as redrawn only if it shows some sign of that.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// Only this many frames of a line are examined.
const EXAMINED_FRAMES: usize = 20;

/// This many frames with the same words are probably a counter or a spinner.
const MANY_FRAMES: usize = 5;

/// What the carriage returns inside a line are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    Redraw,
    /// The signs of a redraw are weak, so the reply has to say what it left out.
    DoubtfulRedraw,
    Data,
}

struct Patterns {
    /// grep follows each colour with an erase that erases nothing.
    colour: Regex,
    /// `1,024`, whose comma separates no fields.
    grouped_number: Regex,
    field_separator: Regex,
    /// `42%`, `3/10`, `1.5 MB`, a bar of blocks or arrows, a braille spinner, curl's unknown time.
    progress: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let regex = |pattern| {
        RegexBuilder::new(pattern).unicode(false).build().expect("the patterns are constants")
    };
    Patterns {
        colour: regex(r"\x1b\[[0-9;:]*m(\x1b\[K)?"),
        grouped_number: regex(r"[ /]\d{1,3}(,\d{3})+"),
        field_separator: regex(r"[,;]\S|\t"),
        progress: regex(r"\d ?%|\d/\d|\d ?[kKMG]i?B|(?u:[▀-▟⠀-⣿])|==>|--:--"),
    }
});

/// Judges a raw line, or a part of a long one. `None` if no carriage return has text on both sides.
pub fn judge(raw: &[u8]) -> Option<Returns> {
    // In a terminal, each command's output starts with a return.
    memchr::memchr(b'\r', raw.strip_prefix(b"\r").unwrap_or(raw).trim_ascii_end())?;
    let plain = PATTERNS.colour.replace_all(raw, b"");
    let frames = plain.split(|&byte| byte == b'\r' || byte == b'\n');
    let frames: Vec<_> = frames.filter(|frame| !frame.is_empty()).take(EXAMINED_FRAMES).collect();
    if frames.len() < 2 {
        return None;
    }

    let pairs = || frames.iter().zip(&frames[1..]);
    let moves_cursor = plain.contains(&0x1b);
    let blanks_a_frame = frames[1..].iter().any(|frame| frame.iter().all(|&byte| byte == b' '));
    let only_grows = pairs().all(|(old, new)| new.starts_with(old) && new.len() > old.len());
    if moves_cursor || blanks_a_frame || only_grows {
        return Some(Returns::Redraw);
    }

    let with_progress = frames.iter().filter(|frame| PATTERNS.progress.is_match(frame)).count();
    let shows_progress = 2 * with_progress > frames.len();
    let repeats_words =
        2 * pairs().filter(|(old, new)| letters(old).eq(letters(new))).count() >= frames.len() - 1;
    let opens_with_return = plain.starts_with(b"\r");
    let is_table = frames[1..].iter().all(|frame| has_fields(frame));
    Some(if is_table && !(opens_with_return && shows_progress) {
        Returns::Data
    } else if shows_progress || (opens_with_return && repeats_words) {
        Returns::Redraw
    } else if opens_with_return || (repeats_words && frames.len() >= MANY_FRAMES) {
        Returns::DoubtfulRedraw
    } else {
        Returns::Data
    })
}

fn letters(frame: &[u8]) -> impl Iterator<Item = &u8> {
    frame.iter().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
}

/// Whether `frame` looks like a row of a table, or like more fields for one.
fn has_fields(frame: &[u8]) -> bool {
    PATTERNS.field_separator.is_match(&PATTERNS.grouped_number.replace_all(frame, b""))
}
