//! Spends the budget of a long failure: a short head, the tail, and windows round the errors.

mod search;
mod signs;

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::Budget;
use super::line::Line;
use super::selection::{Selection, Totals};
use super::stretch::Stretch;
use search::Sighting;

/// The head gets a twentieth of the budget, and the tail at least a fifth.
const HEAD_SHARE: usize = 20;
const TAIL_SHARE: usize = 5;

/// Lines shown round an error.
#[derive(Clone, Copy)]
struct Reach {
    before: usize,
    after: usize,
}

/// Each round takes the best so many errors, and widens their windows while the budget lasts.
const ROUNDS: [(usize, Reach); 2] =
    [(8, Reach { before: 2, after: 5 }), (40, Reach { before: 8, after: 30 })];

/// The raw bytes that are read on each side of an error.
const SURROUNDINGS: u64 = 16 << 10;

/// Of a line longer than this, only the start and the end are shown.
const LONG_LINE: usize = 4096;

/// All that is left of the stream of a command that failed.
pub struct Failed<'a> {
    pub totals: Totals,
    pub head: &'a [Line],
    pub tail: &'a [Line],
    /// The spill file, which may lack the stream's end.
    pub file: Option<File>,
    pub recent: Stretch,
}

impl Failed<'_> {
    pub fn select(&self, budget: Budget) -> Selection {
        let mut selection = Selection::new(self.totals);
        let errors = search::errors(self.file.as_ref(), &self.recent);
        // A stream of a few huge lines can afford more of each.
        let longest = LONG_LINE.max(budget.bytes / (self.totals.lines as usize + 1));
        let longest = longest.min(budget.bytes / 2);
        let (head, tail) = (shortened(self.head, longest), shortened(self.tail, longest));

        selection.extend(tail.last(), budget);
        selection.extend(head.first(), budget);
        let share = |divisor, spent: Budget| spent.plus(budget.divided_by(divisor)).at_most(budget);
        let for_head = budget.lines / HEAD_SHARE;
        selection.extend(head.iter().take(for_head), share(TAIL_SHARE, selection.spent()));
        selection.extend(tail.iter().rev(), share(TAIL_SHARE, selection.spent()));
        for (count, reach) in ROUNDS {
            for error in errors.iter().take(count) {
                let lines = shortened(&self.lines_round(error), longest);
                add_window(&mut selection, &lines, error.line, reach, budget);
            }
        }
        selection.extend(tail.iter().rev(), budget);
        selection.extend(&head, budget);
        selection
    }

    fn lines_round(&self, error: &Sighting) -> Vec<Line> {
        if error.offset >= self.recent.offset + SURROUNDINGS || self.recent.offset == 0 {
            return self.tail.to_vec();
        }
        self.read_round(error).unwrap_or_else(|| self.tail.to_vec())
    }

    fn read_round(&self, error: &Sighting) -> Option<Vec<Line>> {
        let offset = error.offset.saturating_sub(SURROUNDINGS);
        let mut bytes = vec![0; 2 * SURROUNDINGS as usize];
        let read = self.file.as_ref()?.read_at(&mut bytes, offset).ok()?;
        bytes.truncate(read);
        let before = bytes.get(..(error.offset - offset) as usize)?;
        let first_line =
            error.line.checked_sub(memchr::memchr_iter(b'\n', before).count() as u64)?;
        let ends_inside_a_line = bytes.last() != Some(&b'\n');
        let mut lines = Stretch { offset, first_line, bytes }.clean().lines;
        if ends_inside_a_line && offset + (read as u64) < self.totals.bytes {
            lines.last_mut()?.lacks_end = true;
        }
        Some(lines)
    }
}

/// Adds the line with the number `error`, and then those nearest to it, on both sides in step.
fn add_window(selection: &mut Selection, lines: &[Line], error: u64, reach: Reach, limit: Budget) {
    let Some(at) = lines.iter().position(|line| line.numbers.contains(&error)) else { return };
    let mut window: Vec<_> =
        (at.saturating_sub(reach.before)..lines.len().min(at + reach.after + 1)).collect();
    window.sort_by_key(|&index| {
        if index < at { (at - index) * reach.after } else { (index - at) * reach.before }
    });
    selection.extend(window.into_iter().map(|index| &lines[index]), limit);
}

/// The lines, with the start and the end of each in its place if it is longer than `longest`.
fn shortened(lines: &[Line], longest: usize) -> Vec<Line> {
    let mut shortened = Vec::new();
    for line in lines {
        if line.cost().bytes <= longest {
            shortened.push(line.clone());
            continue;
        }
        if !line.lacks_start {
            shortened.push(line.start(longest / 2));
        }
        if !line.lacks_end {
            shortened.push(line.end(longest / 2));
        }
    }
    shortened
}
