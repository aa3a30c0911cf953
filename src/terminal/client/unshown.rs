//! Which of a shell's output this server's replies have not shown.

use std::ops::Range;

use super::output::Output;
use super::pane::Pane;

/// Past this many stretches the oldest two are joined, so that nothing is lost.
const MOST_STRETCHES: usize = 1024;

/// Between two commands the line editor prints less than this, and none of it is visible.
const LONGEST_FILLER: u64 = 64;

pub struct Unshown {
    /// In order. The last has no end.
    stretches: Vec<Range<u64>>,
    /// The last gap in the output that a reply has owned up to.
    told_gap: Option<u64>,
}

impl Default for Unshown {
    fn default() -> Self {
        Self { stretches: vec![onward(0)], told_gap: None }
    }
}

/// All output from an offset on.
pub fn onward(from: u64) -> Range<u64> {
    from..u64::MAX
}

impl Unshown {
    fn remove(&mut self, shown: &Range<u64>) {
        let sides =
            |it: &Range<u64>| [it.start..it.end.min(shown.start), it.start.max(shown.end)..it.end];
        self.stretches =
            self.stretches.iter().flat_map(sides).filter(|it| !it.is_empty()).collect();
        if self.stretches.len() > MOST_STRETCHES {
            self.stretches[0].end = self.stretches.remove(1).end;
        }
    }
}

impl Pane {
    /// The stretches that no reply has shown. The last has no end.
    pub fn unshown(&self) -> Vec<Range<u64>> {
        self.unshown.lock().stretches.clone()
    }

    pub fn is_all_shown(&self) -> bool {
        let written = self.state().written;
        self.unshown.lock().stretches.iter().all(|it| it.start >= written)
    }

    pub fn mark_shown(&self, output: &Output, mut shown: Range<u64>) {
        if shown.start > shown.end {
            return;
        }
        let mut unshown = self.unshown.lock();
        if let Some(around) = unshown.stretches.iter().find(|it| it.contains(&shown.start))
            && shown.start - around.start <= LONGEST_FILLER
            && output.text(around.start..shown.start).trim().is_empty()
        {
            shown.start = around.start;
        }
        unshown.remove(&shown);
    }

    /// Whether the gap at this offset is news.
    pub(super) fn tell_gap(&self, gap: u64) -> bool {
        self.unshown.lock().told_gap.replace(gap) != Some(gap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_lies_between_shown_stretches_stays_unshown() {
        let mut unshown = Unshown::default();
        unshown.remove(&(10..20));
        unshown.remove(&(30..40));
        assert_eq!(unshown.stretches, [0..10, 20..30, onward(40)]);
        unshown.remove(&(5..35));
        assert_eq!(unshown.stretches, [0..5, onward(40)]);
    }
}
