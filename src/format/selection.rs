//! The lines of a long stream that a reply shows, in order, and the gaps between them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::line::Line;
use super::{Budget, Rendered, size};

/// The size of a whole stream.
#[derive(Clone, Copy)]
pub struct Totals {
    pub lines: u64,
    pub bytes: u64,
}

pub struct Selection {
    totals: Totals,
    /// By [`place`].
    lines: BTreeMap<(u64, bool), Line>,
    /// What the lines cost, and the markers of the gaps.
    spent: Budget,
}

/// The start of a line that is shown in two parts comes before its end.
fn place(line: &Line) -> (u64, bool) {
    (line.numbers.start, line.lacks_start)
}

impl Selection {
    /// Nothing yet: the stream is one gap.
    pub fn new(totals: Totals) -> Self {
        Self { totals, lines: BTreeMap::new(), spent: marker_cost(1..totals.lines + 1) }
    }

    /// The start of `head` that fits in `for_head`, and the end of `tail` that fits in `for_tail`.
    pub fn of_ends(
        totals: Totals,
        (head, for_head): (&[Line], Budget),
        (tail, for_tail): (&[Line], Budget),
    ) -> Self {
        let mut selection = Self::new(totals);
        let head = fitting(head.iter(), for_head, Line::start);
        let tail = fitting(tail.iter().rev(), for_tail, Line::end);
        for line in head.iter().chain(&tail) {
            selection.add(line, Budget::ENDLESS);
        }
        selection
    }

    pub fn spent(&self) -> Budget {
        self.spent
    }

    /// Adds lines for as long as all that is selected stays within `limit`.
    pub fn extend<'a>(&mut self, lines: impl IntoIterator<Item = &'a Line>, limit: Budget) {
        for line in lines {
            if !self.add(line, limit) {
                return;
            }
        }
    }

    /// Says whether the line is now selected.
    pub fn add(&mut self, line: &Line, limit: Budget) -> bool {
        let before = self.lines.range(..=place(line)).next_back().map(|(_, line)| line);
        let after = self.lines.range(place(line)..).next().map(|(_, line)| line);
        let from = before.map_or(1, Line::gap_from);
        let to = after.map_or(self.totals.lines + 1, Line::gap_to);
        if self.lines.contains_key(&place(line)) || !(from..to).contains(&line.numbers.start) {
            return true;
        }
        let markers = marker_cost(from..line.gap_to()).plus(marker_cost(line.gap_from()..to));
        let spent = self.spent.plus(line.cost()).plus(markers).minus(marker_cost(from..to));
        if !limit.covers(spent) {
            return false;
        }
        self.spent = spent;
        self.lines.insert(place(line), line.clone());
        true
    }

    /// `full_output` says where the whole stream is. It stands at the first gap.
    pub fn render(&self, full_output: &str) -> Rendered {
        let Totals { lines, bytes } = self.totals;
        let totals = format!("--- output truncated ({lines} lines, {}) ---", size(bytes));
        let mut heading = format!("{totals}\n{full_output}\n");
        let mut mark = |gap: Range<u64>| match marker(gap) {
            Some(marker) => std::mem::take(&mut heading) + &marker,
            None => String::new(),
        };
        let (mut rendered, mut from) = (Rendered::default(), 1);
        for line in self.lines.values() {
            rendered.text += &mark(from..line.gap_to());
            rendered.push(line);
            from = line.gap_from();
        }
        rendered.text += &mark(from..lines + 1);
        rendered
    }
}

/// Whole lines, and then the `part` of one that is too long ever to be shown whole.
fn fitting<'a>(
    lines: impl Iterator<Item = &'a Line>,
    budget: Budget,
    part: fn(&Line, usize) -> Line,
) -> Vec<Line> {
    let (mut taken, mut left) = (Vec::new(), budget.bytes);
    for line in lines.take(budget.lines) {
        let cost = line.cost().bytes;
        if cost > left {
            if cost > budget.bytes && left > 1 {
                taken.push(part(line, left));
            }
            break;
        }
        left -= cost;
        taken.push(line.clone());
    }
    taken
}

fn marker(gap: Range<u64>) -> Option<String> {
    (!gap.is_empty()).then(|| format!("--- lines {}-{} left out ---\n", gap.start, gap.end - 1))
}

fn marker_cost(gap: Range<u64>) -> Budget {
    marker(gap).map_or(Budget::NONE, |marker| Budget::of(&marker))
}
