//! Errors in a policy, worded like a compiler's.

use std::fmt::Display;

/// Why a policy didn't load, with file, line and cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(String);

/// The longest stretch of a line that is quoted.
const QUOTED: usize = 160;

impl LoadError {
    pub(super) fn in_file(file: impl Display, message: impl Display) -> Self {
        Self(format!("{file}: {message}"))
    }

    /// `line` and `column` count from 1.
    pub(super) fn at(
        file: &str,
        text: &str,
        (line, column): (usize, usize),
        message: impl Display,
    ) -> Self {
        let head = format!("{file}:{line}:{column}: {message}");
        let Some(source) = text.lines().nth(line.saturating_sub(1)) else { return Self(head) };
        let skipped = column.saturating_sub(QUOTED / 2);
        let visible = |c: char| {
            if c == '\t' {
                '→'
            } else if c.is_control() {
                '\u{FFFD}'
            } else {
                c
            }
        };
        let source: String = source.chars().skip(skipped).take(QUOTED).map(visible).collect();
        let (gutter, indent) = (line.to_string().len(), column.saturating_sub(skipped));
        Self(format!("{head}\n {line} | {source}\n {:gutter$} | {:>indent$}", "", "^"))
    }
}

pub fn bad_glob(cause: String) -> String {
    format!("bad glob: {cause}")
}

/// The one of `known` that `word` is probably a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let distances = known.into_iter().map(|name| (strsim::damerau_levenshtein(&word, name), name));
    let close = distances.filter(|&(distance, name)| {
        distance <= name.len().div_ceil(3) || (word.len() > 2 && name.starts_with(&word))
    });
    close.min().map(|(_, name)| name)
}

/// Says that `word` is no known `what`, and what was probably meant.
pub fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    match nearest(word, known.iter().copied()) {
        Some(name) => format!("unknown {what} `{word}`; did you mean `{name}`?"),
        None => format!("unknown {what} `{word}`; expected one of: {}", known.join(", ")),
    }
}
