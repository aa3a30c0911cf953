//! Turns a stream of bytes into what a model reads.
//!
//! Feed a [`Capture`] as output arrives, render it, and put the text in a [`Reply`].

mod budget;
mod capture;
mod clean;
mod reply;
mod spill;

pub use budget::Budget;
pub use capture::Capture;
pub use clean::Cleaner;
pub use reply::{Failure, Reply, Status};
pub use spill::SpillFolder;

/// How much output a reply may hold, and where the rest goes.
#[derive(Debug, Clone)]
pub struct Formatter {
    pub budget: Budget,
    pub spills: SpillFolder,
}

impl Formatter {
    /// Starts on one stream. `name`, a lower-case word, ends the name of its spill file.
    pub fn capture(&self, name: &'static str) -> Capture {
        Capture::new(self.budget, self.spills.spill(name))
    }

    /// Renders plain text of which the end matters most, however many lines it has.
    pub fn ending(&self, name: &'static str, text: String) -> String {
        if text.len() <= self.budget.bytes {
            return text;
        }
        let mut spill = self.spills.spill(name);
        spill.write(text.as_bytes());
        let (lines, size) = (text.lines().count(), size(text.len() as u64));
        let end = Budget { lines, ..self.budget }.tail(&text);
        format!("--- output truncated ({lines} lines, {size}) ---\n{}\n{end}", spill.describe())
    }

    /// Renders both streams of a command inside one budget.
    pub fn streams(&self, mut stdout: Capture, mut stderr: Capture, succeeded: bool) -> String {
        if stderr.is_empty() {
            return stdout.render();
        }
        // Stderr that can't be put aside is shown, so that it isn't lost.
        if succeeded
            && !stdout.is_empty()
            && let Some(line) = stderr.put_aside()
        {
            return stdout.render() + &line;
        }
        let (for_stdout, for_stderr) = self.budget.share(stdout.need(), stderr.need());
        stdout.render_within(for_stdout) + "[stderr]\n" + &stderr.render_within(for_stderr)
    }
}

/// A size as replies give it: `12 B`, `1.5 KB`, `161.1 MB`.
pub fn size(bytes: u64) -> String {
    let units = [("GB", 1u64 << 30), ("MB", 1 << 20), ("KB", 1 << 10)];
    match units.into_iter().find(|&(_, unit)| bytes >= unit) {
        Some((name, unit)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => format!("{bytes} B"),
    }
}
