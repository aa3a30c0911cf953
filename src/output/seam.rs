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
    let earlier = before(SHORT_LOOK);
    if earlier.is_empty() {
        return;
    }
    let (mut whole, mut length) = (Passage::starting_at(Position::START), SHORT_LOOK);
    whole.feed(&earlier);
    if Masker::may_go_on(&whole.text_so_far()) {
        (whole, length) = (Passage::starting_at(Position::START), LONG_LOOK);
        whole.feed(&before(LONG_LOOK));
    }
    let later = after(length);
    whole.feed(&later);
    whole.end();
    masker.learn_remnants(&whole.into_text(), &Passage::of(&later, Position::START).into_text());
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
