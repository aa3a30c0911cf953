//! Keeps a secret hidden where the text at hand starts or stops in the middle of it: at the start
//! of a read, of a passage from a spill file, or of a row that a program has wrapped.

use unicode_width::UnicodeWidthStr;

use super::SCREEN_COLUMNS;
use super::line::Position;
use super::passage::Passage;
use crate::secrets::{Ending, Masker, replaced};

/// How many raw bytes are read on each side of a seam: usually, and where a secret may run across
/// it. The larger number holds a private key.
const SHORT_LOOK: usize = 1 << 10;
const LONG_LOOK: usize = 16 << 10;

/// The short look back takes at most this many lines, which covers the headers of an encrypted key.
const SHORT_LOOK_LINES: usize = 8;

/// A seam is the place in raw output where the shown text starts. This tells `masker` of the secrets
/// that run across it. `before` and `after` return up to the given number of bytes from each side.
pub fn learn_secrets_at_seam(
    masker: &Masker,
    before: impl Fn(usize) -> Vec<u8>,
    after: impl FnOnce(usize) -> Vec<u8>,
) {
    if !masker.is_on() {
        return;
    }
    let clean = |bytes: &[u8]| Passage::of(bytes, Position::START).into_text();
    let mut earlier = before(SHORT_LOOK);
    let above = memchr::memrchr_iter(b'\n', &earlier).nth(SHORT_LOOK_LINES);
    earlier.drain(..above.map_or(0, |at| at + 1));
    if earlier.is_empty() {
        return;
    }
    let mut length = SHORT_LOOK;
    if Masker::may_go_on(&clean(&earlier)) {
        (earlier, length) = (before(LONG_LOOK), LONG_LOOK);
    }
    let later = after(length);
    masker.learn_remnants(&clean(&[&earlier[..], &later].concat()), &clean(&later));
}

/// Masks a screen, on which a row of the full width may go on in the next, and the last row may be
/// unfinished.
pub fn masked_screen(masker: &Masker, screen: &str) -> String {
    // The offsets in `joined` at which a newline was taken out.
    let (mut joined, mut joints) = (String::new(), Vec::new());
    for row in screen.split_inclusive('\n') {
        match row.strip_suffix('\n').filter(|row| row.width() == SCREEN_COLUMNS) {
            Some(full) => {
                joined += full;
                joints.push(joined.len());
            }
            None => joined += row,
        }
    }
    let mut found = masker.find(joined.trim_end(), Ending::MayGoOn);
    for range in found.iter_mut().map(|found| &mut found.range) {
        range.start += joints.partition_point(|&joint| joint <= range.start);
        range.end += joints.partition_point(|&joint| joint < range.end);
    }
    replaced(screen, &masker.masks(screen, found))
}
