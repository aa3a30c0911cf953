//! Feeds a terminal's output to the search for `until`.

use std::ops::Range;

use regex::Regex;

use super::output::{Cursor, KeptOutput};
use super::pane::Pane;
use crate::backend::read::Search;
use crate::output::Match;
use crate::secrets::Masker;

pub struct PatternSearch {
    cursor: Cursor,
    search: Search,
}

impl PatternSearch {
    pub fn new(pattern: &Regex, output: &KeptOutput, ranges: &[Range<u64>], echo: &str) -> Self {
        Self { cursor: output.cursor(ranges.iter().cloned()), search: Search::new(pattern, echo) }
    }

    /// The match, for a reply with this masker.
    pub fn found(self, masker: &Masker) -> Option<Match> {
        self.cursor.look_back(masker);
        self.search.found
    }

    /// Searches the output up to the offset `to`. Returns whether there is a match.
    pub async fn take(&mut self, pane: &Pane, to: u64) -> bool {
        let mut has_new_output = false;
        while self.search.found.is_none()
            && let Some(chunk) = self.cursor.next(to).await
        {
            has_new_output = true;
            self.search.feed(&chunk);
        }
        // A full-screen program doesn't print its text in reading order, so its screen is searched
        // too.
        if has_new_output
            && self.search.found.is_none()
            && pane.state().modes.full_screen
            && let Ok(screen) = pane.lines(usize::MAX).await
        {
            self.search.search_screen(&screen);
        }
        self.search.found.is_some()
    }
}
