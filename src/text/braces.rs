//! Brace expansion, on text in which the unquoted braces and commas are marked.

use super::sentinels::{self, CLOSE, COMMA, OPEN};
use super::value::{MAX_ALTERNATIVES, MAX_TEXT_BYTES, Text};
use crate::work::Cost;

/// The bytes that one expansion may copy, with a word counting for some more than its text.
const MAX_COPIED: usize = 2 * MAX_TEXT_BYTES;
const BYTES_PER_WORD: usize = 64;

/// The words, or `None` where they would be too many; and what it cost to find out.
pub fn expand(text: &str) -> (Option<Vec<String>>, Cost) {
    let (mut words, mut todo, mut copied) = (Vec::new(), vec![text.to_owned()], 0);
    // Each copy is searched for braces too.
    let cost = |copied| Cost::text(copied) + Cost::scan(copied);
    while let Some(text) = todo.pop() {
        let Some((before, choices, after)) = first_group(&text) else {
            let has_braces = text.contains([OPEN, COMMA, CLOSE]);
            words.push(if has_braces { text.chars().map(unbraced).collect() } else { text });
            continue;
        };
        for choice in choices.iter().rev() {
            copied += before.len() + choice.len() + after.len() + BYTES_PER_WORD;
            if copied > MAX_COPIED {
                return (None, cost(copied));
            }
            todo.push([before, choice, after].concat());
        }
    }
    (Some(words), cost(copied))
}

fn unbraced(c: char) -> char {
    if matches!(c, OPEN | COMMA | CLOSE) { sentinels::unused(c) } else { c }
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
            (COMMA, Some(offsets)) => offsets.push(at),
            (CLOSE, Some(_)) => {
                let mut offsets = open.pop()?;
                offsets.push(at);
                if first.as_ref().is_some_and(|(found, _)| found[0] < offsets[0]) {
                    continue;
                }
                let range = range(&text[offsets[0] + width..at]);
                if offsets.len() > 2 || range.is_some() {
                    first = Some((offsets, range));
                }
            }
            _ => {}
        }
    }
    let (offsets, range) = first?;
    let listed = || offsets.windows(2).map(|pair| text[pair[0] + width..pair[1]].into()).collect();
    Some((&text[..offsets[0]], range.unwrap_or_else(listed), &text[offsets.last()? + width..]))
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
        return Some(vec![Text::any_number().0]);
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
