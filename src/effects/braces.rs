//! Brace expansion, on text in which the unquoted braces and commas are marked.

use super::text::{CLOSE, COMMA, MAX_ALTERNATIVES, MAX_VALUE_BYTES, OPEN, any_number};

/// The bytes that one expansion may copy, with a word counting for some more than its text.
const MAX_WORK: usize = 2 * MAX_VALUE_BYTES;
const WORD_COST: usize = 64;

pub fn activate(c: char) -> char {
    match c {
        '{' => OPEN,
        ',' => COMMA,
        '}' => CLOSE,
        other => other,
    }
}

/// `text` with its marked braces and commas as plain ones.
pub fn deactivate(text: &str) -> String {
    let plain = text.chars().map(|c| match c {
        OPEN => '{',
        COMMA => ',',
        CLOSE => '}',
        other => other,
    });
    plain.collect()
}

/// Gives `None` where the words would be too many.
pub fn expand(text: &str) -> Option<Vec<String>> {
    let (mut words, mut todo, mut work) = (Vec::new(), vec![text.to_owned()], 0);
    while let Some(text) = todo.pop() {
        let Some((before, choices, after)) = first_group(&text) else {
            words.push(deactivate(&text));
            continue;
        };
        for choice in choices.iter().rev() {
            work += before.len() + choice.len() + after.len() + WORD_COST;
            if work > MAX_WORK {
                return None;
            }
            todo.push([before, choice, after].concat());
        }
    }
    Some(words)
}

/// The leftmost braces that hold a list or a range, with the text on either side.
fn first_group(text: &str) -> Option<(&str, Vec<String>, &str)> {
    // For each brace still open, its offset and those of its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<(Vec<usize>, Option<Vec<String>>)> = None;
    let width = OPEN.len_utf8();
    for (at, c) in text.char_indices() {
        match (c, open.last_mut()) {
            (OPEN, _) => open.push(vec![at]),
            (COMMA, Some(marks)) => marks.push(at),
            (CLOSE, Some(_)) => {
                let mut marks = open.pop()?;
                marks.push(at);
                if first.as_ref().is_some_and(|(found, _)| found[0] < marks[0]) {
                    continue;
                }
                let range = range(&text[marks[0] + width..at]);
                if marks.len() > 2 || range.is_some() {
                    first = Some((marks, range));
                }
            }
            _ => {}
        }
    }
    let (marks, range) = first?;
    let listed = || marks.windows(2).map(|pair| text[pair[0] + width..pair[1]].into()).collect();
    Some((&text[..marks[0]], range.unwrap_or_else(listed), &text[marks.last()? + width..]))
}

/// The words of `1..10`, `01..10..2` or `a..e`.
fn range(body: &str) -> Option<Vec<String>> {
    let mut bounds = Some(body).filter(|body| body.len() < 64)?.splitn(3, "..");
    let (from, to) = (bounds.next()?, bounds.next()?);
    let step =
        bounds.next().map_or(Some(1), |step| step.parse::<i64>().ok())?.unsigned_abs().max(1);
    let letter = |bound: &str| match bound.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(i64::from(*letter)),
        _ => None,
    };
    let letters = letter(from).zip(letter(to));
    let (first, last) = letters.or_else(|| from.parse().ok().zip(to.parse().ok()))?;
    let steps = first.abs_diff(last) / step;
    if steps >= MAX_ALTERNATIVES as u64 {
        return Some(vec![any_number()]);
    }
    let padded = |bound: &str| bound.len() > 1 && bound.trim_start_matches('-').starts_with('0');
    let width = if padded(from) || padded(to) { from.len().max(to.len()) } else { 0 };
    let direction = if last < first { -1 } else { 1 };
    let values = (0..=steps).map(|n| i128::from(first) + direction * i128::from(n * step));
    let word = |value: i128| match letters {
        Some(_) => char::from(value as u8).to_string(),
        None => format!("{value:0width$}"),
    };
    Some(values.map(word).collect())
}
