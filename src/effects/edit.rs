//! The operators of `${x…}` that edit a string: `#`, `%`, `/`, `:`, `^`, `,` and `@`.

use super::glob::{Name, matches};
use super::text::{ANY, MAX_VALUE_BYTES, SOME, UNKNOWN, edited, is_literal};
use super::walk::{Walk, Walked};
use crate::syntax;

impl Walk<'_> {
    pub fn edit(
        &mut self,
        text: &str,
        operator: &str,
        operand: &str,
        replacement: &str,
    ) -> Walked<String> {
        if (operator, operand) == ("@", "P") {
            return self.prompt(text);
        }
        if operator.starts_with('%') && operand == "/" {
            return Ok(text.strip_suffix('/').unwrap_or(text).into());
        }
        if !is_literal(text) || operand.contains([UNKNOWN, SOME, ANY]) {
            return Ok(edited(&[text, operand].concat()));
        }
        let first = text.chars().next().map_or(0, char::len_utf8);
        Ok(match (operator, operand) {
            ("^^", _) | ("@", "U") => text.to_uppercase(),
            (",,", _) | ("@", "L") => text.to_lowercase(),
            ("^", _) | ("@", "u") => text[..first].to_uppercase() + &text[first..],
            (",", _) => text[..first].to_lowercase() + &text[first..],
            ("@", "Q") => super::shells::quote(text),
            ("@", "E") => syntax::unescape(text),
            ("@", _) => UNKNOWN.into(),
            (":", _) => {
                let chars: Vec<char> = text.chars().collect();
                slice(&chars, operand).map_or(UNKNOWN.into(), String::from_iter)
            }
            _ => self.cut(text, operator, operand, replacement)?,
        })
    }

    /// Removes or replaces what `pattern` matches.
    fn cut(&self, text: &str, operator: &str, pattern: &str, replacement: &str) -> Walked<String> {
        let searches = matches!(operator, "/" | "//");
        if searches && is_literal(pattern) {
            let most = if operator == "/" { 1 } else { usize::MAX };
            let most = if pattern.is_empty() { 0 } else { most };
            let size = text.matches(pattern).take(most).count().saturating_mul(replacement.len());
            let fits = size < MAX_VALUE_BYTES;
            return Ok(if fits { text.replacen(pattern, replacement, most) } else { ANY.into() });
        }
        // Each end of a match is tried, and when searching each start too.
        let tries = (text.len() + 1).saturating_pow(if searches { 2 } else { 1 });
        let work =
            tries.saturating_mul((text.len() + 16) * (pattern.len() + replacement.len() + 4));
        if work > 8 * MAX_VALUE_BYTES {
            return Ok(ANY.into());
        }
        self.budget.spend(work / 8)?;
        let pattern = Name::of(pattern);
        let cuts = |text: &str| -> Vec<_> {
            (0..=text.len()).filter(|&at| text.is_char_boundary(at)).collect()
        };
        let head = |text: &str, longest: bool| {
            let mut ends = cuts(text).into_iter().filter(|&at| matches(&pattern, &text[..at]));
            if longest { ends.next_back() } else { ends.next() }
        };
        let mut starts = cuts(text).into_iter().filter(|&at| matches(&pattern, &text[at..]));
        let edited = match operator {
            "#" | "##" | "/#" => {
                head(text, operator != "#").map(|at| [replacement, &text[at..]].concat())
            }
            "%" => starts.next_back().map(|at| text[..at].into()),
            "%%" | "/%" => starts.next().map(|at| [&text[..at], replacement].concat()),
            _ => {
                let (mut edited, mut rest) = (String::new(), text);
                while let Some(next) = rest.chars().next() {
                    let Some(end) = head(rest, true).filter(|&end| end > 0) else {
                        edited.push(next);
                        rest = &rest[next.len_utf8()..];
                        continue;
                    };
                    edited.push_str(replacement);
                    rest = &rest[end..];
                    if operator == "/" {
                        break;
                    }
                }
                Some(edited + rest)
            }
        };
        Ok(edited.unwrap_or_else(|| text.into()))
    }
}

/// The part of `all` that `offset` or `offset:length` selects, where those are plain numbers.
pub fn slice<'a, T>(all: &'a [T], bounds: &str) -> Option<&'a [T]> {
    let number = |text: &str| text.trim_matches([' ', '(', ')']).parse::<isize>().ok();
    let from_end = |n: isize| all.len().saturating_add_signed(n);
    let (offset, length) = bounds.split_once(':').map_or((bounds, None), |(a, b)| (a, Some(b)));
    let offset = if offset.is_empty() { 0 } else { number(offset)? };
    let start = usize::try_from(offset).unwrap_or_else(|_| from_end(offset));
    let end = match length {
        None => all.len(),
        Some(length) => {
            let length = number(length)?;
            usize::try_from(length).map_or_else(|_| from_end(length), |n| start.saturating_add(n))
        }
    };
    Some(all.get(start..end.min(all.len())).unwrap_or_default())
}
