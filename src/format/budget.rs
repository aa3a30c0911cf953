//! How much text a reply may hold, and which part of a longer text that is.

/// An amount of text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    pub lines: usize,
    pub bytes: usize,
}

impl Budget {
    pub(super) fn of(text: &str) -> Self {
        Self { lines: text.split_inclusive('\n').count(), bytes: text.len() }
    }

    pub(super) fn covers(self, need: Self) -> bool {
        need.lines <= self.lines && need.bytes <= self.bytes
    }

    /// Divides the budget between two needs: half each, and what one leaves goes to the other.
    pub(super) fn share(self, first: Self, second: Self) -> (Self, Self) {
        let part = |all: usize, first: usize, second: usize| {
            first.min(all.saturating_sub(second).max(all / 2))
        };
        let lines = part(self.lines, first.lines, second.lines);
        let bytes = part(self.bytes, first.bytes, second.bytes);
        (Self { lines, bytes }, Self { lines: self.lines - lines, bytes: self.bytes - bytes })
    }

    pub(super) fn halves(self) -> (Self, Self) {
        self.share(self, self)
    }

    /// The start of `text` that fits.
    pub(super) fn head(self, text: &str) -> &str {
        let length = self.fit(text.split_inclusive('\n'));
        &text[..(0..=length).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)]
    }

    /// The end of `text` that fits.
    pub(super) fn tail(self, text: &str) -> &str {
        let start = text.len() - self.fit(text.split_inclusive('\n').rev());
        (start..text.len()).find_map(|at| text.get(at..)).unwrap_or("")
    }

    /// The bytes to take: whole lines, and part of one that is too long ever to be shown whole.
    fn fit<'a>(self, lines: impl Iterator<Item = &'a str>) -> usize {
        let mut taken = 0;
        for line in lines.take(self.lines) {
            if line.len() > self.bytes {
                return self.bytes;
            }
            if taken + line.len() > self.bytes {
                break;
            }
            taken += line.len();
        }
        taken
    }
}
