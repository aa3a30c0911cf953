//! Reads a pane's text as a person sees it.

use super::Tmux;

impl Tmux {
    /// The last `count` lines of the scrollback and the screen, with wrapped rows joined.
    pub async fn lines(&self, pane: &str, count: usize) -> anyhow::Result<String> {
        let mut rows = count;
        loop {
            let size = ["display-message", "-p", "-t", pane, "#{history_size}"];
            let start = format!("-{rows}");
            let capture = ["capture-pane", "-p", "-J", "-t", pane, "-S", &start];
            let text = self.run(&[&size, &capture]).await?;
            let (history, text) = text.split_once('\n').unwrap_or_default();
            // The first line may be the end of a wrapped one, so one more is needed.
            let enough = text.trim_end().lines().nth(count).is_some();
            if enough || history.parse().is_ok_and(|history| rows >= history) || text.is_empty() {
                return Ok(last_lines(text, count));
            }
            rows = rows.saturating_mul(4);
        }
    }

    /// The screen as it looks, cut to its last `count` rows.
    pub async fn screen(&self, pane: &str, count: usize) -> anyhow::Result<String> {
        Ok(last_lines(&self.run(&[&["capture-pane", "-p", "-t", pane]]).await?, count))
    }
}

/// Without the blanks that pad rows and the empty rows below the cursor.
fn last_lines(text: &str, count: usize) -> String {
    let lines: Vec<_> = text.trim_end().lines().rev().take(count).map(str::trim_end).collect();
    lines.into_iter().rev().flat_map(|line| [line, "\n"]).collect()
}
