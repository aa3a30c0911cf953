//! Globs, and whether two of them can name the same thing.
//!
//! A command's operand can be a glob itself (`/u*`), and a check reads no directory. So matching a
//! rule means finding a string that both globs match, which glob libraries don't offer.

use super::invocation::Reach;
use super::text::{ANY, CLASS, ONE, SOME, STAR, activate, is_literal};

#[derive(Debug, Clone, PartialEq)]
enum Token {
    Char(char),
    /// `[a-z]`; a `?` is a negated class of nothing.
    Class {
        negated: bool,
        ranges: Box<[(char, char)]>,
    },
    Star,
}

/// A pattern for one name, in which `/` is not special.
#[derive(Debug, Clone, PartialEq)]
pub struct Name(Vec<Token>);

/// A pattern for a path. `None` is a `**`, which stands for any number of components.
#[derive(Debug, Clone)]
pub struct Glob(Vec<Option<Name>>);

const MAX_CLASS_BYTES: usize = 256;

impl Token {
    fn accepts(&self, c: char) -> bool {
        match self {
            Self::Char(own) => *own == c,
            // The `a` of `/dev/sd$x` may well be one of `[a-z]`.
            Self::Class { .. } if c == SOME => true,
            Self::Class { negated, ranges } => {
                *negated != ranges.iter().any(|&(low, high)| (low..=high).contains(&c))
            }
            Self::Star => true,
        }
    }

    fn agrees(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Char(c), token) | (token, Self::Char(c)) => token.accepts(*c),
            _ => (' '..='~').any(|c| self.accepts(c) && other.accepts(c)),
        }
    }
}

/// Reads the `a-z]` after a `[`.
fn class(text: &str) -> Option<(Token, &str)> {
    let body = text.strip_prefix(['!', '^']);
    let (negated, mut rest) = (body.is_some(), body.unwrap_or(text));
    let mut ranges = Vec::new();
    while text.len() - rest.len() < MAX_CLASS_BYTES {
        let mut chars = rest.chars();
        let low = chars.next()?;
        rest = chars.as_str();
        match (low, chars.next(), chars.next()) {
            (']', ..) if !ranges.is_empty() => {
                return Some((Token::Class { negated, ranges: ranges.into() }, rest));
            }
            (CLASS, Some(':'), _) => {
                let end = rest.bytes().take(8).position(|byte| byte == b']')?;
                ranges.extend(match &rest[..end] {
                    ":digit:" => &[('0', '9')][..],
                    ":lower:" => &[('a', 'z')],
                    ":upper:" => &[('A', 'Z')],
                    ":alpha:" => &[('a', 'z'), ('A', 'Z')],
                    ":space:" | ":blank:" => &[('\t', '\r'), (' ', ' ')],
                    ":punct:" => &[('!', '/'), (':', '@'), ('[', '`'), ('{', '~')],
                    ":alnum:" => &[('a', 'z'), ('A', 'Z'), ('0', '9')],
                    _ => &[(' ', '~')],
                });
                rest = &rest[end + 1..];
            }
            (_, Some('-'), Some(high)) if high != ']' => {
                ranges.push((low, high));
                rest = chars.as_str();
            }
            _ => ranges.extend(super::text::show(&low.to_string()).chars().map(|c| (c, c))),
        }
    }
    None
}

impl Name {
    /// Reads text whose active glob characters are marked.
    pub fn of(text: &str) -> Self {
        let mut tokens = Vec::with_capacity(text.len());
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            tokens.push(match c {
                STAR | ANY => Token::Star,
                ONE => Token::Class { negated: true, ranges: Box::default() },
                CLASS => class(chars.as_str()).map_or(Token::Char('['), |(token, rest)| {
                    chars = rest.chars();
                    token
                }),
                other => Token::Char(other),
            });
        }
        Self(tokens)
    }

    /// Reads a glob as a policy writes it: one pattern for each alternative in braces.
    pub fn parse(glob: &str) -> Result<Vec<Self>, String> {
        Ok(marked(glob)?.iter().map(|text| Self::of(text)).collect())
    }

    /// The text that every match starts with.
    pub fn prefix(&self) -> String {
        self.0
            .iter()
            .map_while(|token| if let Token::Char(c) = token { Some(c) } else { None })
            .collect()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        overlap(&self.0, &other.0, |token| *token == Token::Star, Token::agrees)
    }

    /// Whether the shell's glob `operand` can name a file that this pattern does.
    fn names(&self, operand: &Self) -> bool {
        let hidden = self.0.first() == Some(&Token::Char('.'));
        (!hidden || operand.0.first() == self.0.first()) && self.overlaps(operand)
    }

    /// The shortest names that this pattern matches.
    fn without_stars(&self) -> Self {
        Self(self.0.iter().filter(|token| **token != Token::Star).cloned().collect())
    }
}

impl Glob {
    /// Reads an absolute path whose active glob characters are marked. The first component is
    /// empty, unless the directory that the path starts from is unknown.
    pub fn of(path: &str) -> Self {
        let path = path.strip_suffix('/').unwrap_or(path);
        let deep = |component: &str| component.chars().eq([STAR, STAR]);
        Self(
            path.split('/')
                .map(|component| (!deep(component)).then(|| Name::of(component)))
                .collect(),
        )
    }

    /// Reads a glob as a policy writes it, giving marked text for each alternative in braces.
    pub fn alternatives(glob: &str) -> Result<Vec<String>, String> {
        marked(glob)
    }

    /// Whether an operand that affects things as far as `reach` can touch a path of this pattern.
    pub fn is_touched(&self, operand: &Self, reach: &Reach) -> bool {
        let same = |own: &[Option<Name>]| {
            let agree = |own: &Option<Name>, other: &Option<Name>| {
                own.as_ref().zip(other.as_ref()).is_some_and(|(own, other)| own.names(other))
            };
            overlap(own, &operand.0, Option::is_none, agree)
        };
        // A folder may hold a match for a `**` or not: that is no reason to keep every folder.
        let fixed = self.0.iter().take_while(|component| component.is_some()).count();
        let within = |from: usize| (from.max(1)..=fixed).any(|length| same(&self.0[..length]));
        match reach {
            Reach::File => same(&self.0),
            Reach::Children => same(&self.0) || within(self.0.len() - 1),
            Reach::Tree => same(&self.0) || within(1),
            Reach::Named(name) => {
                let last = self.0.last().and_then(Option::as_ref);
                last.is_some_and(|last| last.without_stars().overlaps(name)) && within(1)
            }
        }
    }
}

/// Marks the active characters of a policy's glob and expands its braces.
fn marked(glob: &str) -> Result<Vec<String>, String> {
    let mut text = String::new();
    let mut braces = 0_i32;
    let mut chars = glob.chars();
    while let Some(c) = chars.next() {
        braces += i32::from(c == '{') - i32::from(c == '}');
        text.push(match c {
            '\\' => chars.next().ok_or("it ends in a backslash")?,
            '}' if braces < 0 => return Err("a `}` has no `{`".into()),
            other => super::braces::activate(activate(other)),
        });
    }
    if braces > 0 {
        return Err("a `{` is never closed".into());
    }
    let mut rest = text.as_str();
    while let Some((_, after)) = rest.split_once(CLASS) {
        let (token, after) = class(after).ok_or("a `[` is never closed")?;
        if matches!(token, Token::Class { ranges, .. } if ranges.iter().any(|(low, high)| low > high))
        {
            return Err("a range in `[…]` runs backwards".into());
        }
        rest = after;
    }
    let alternatives = super::braces::expand(&text).ok_or("its braces give too many patterns")?;
    match alternatives.iter().find(|text| text.contains(['{', '}']) && !glob.contains('\\')) {
        Some(_) => Err("its braces hold neither a list nor a known placeholder".into()),
        None => Ok(alternatives),
    }
}

/// Whether some sequence matches both `a` and `b`, in which a star stands for any run of elements.
fn overlap<T>(
    a: &[T],
    b: &[T],
    is_star: impl Fn(&T) -> bool,
    agree: impl Fn(&T, &T) -> bool,
) -> bool {
    let fixed = a.iter().zip(b).take_while(|(x, y)| !is_star(x) && !is_star(y));
    let Some(skipped) = fixed.into_iter().try_fold(0, |n, (x, y)| agree(x, y).then_some(n + 1))
    else {
        return false;
    };
    let (a, b) = (&a[skipped..], &b[skipped..]);
    if a.is_empty() || b.is_empty() {
        return a.iter().chain(b).all(is_star);
    }
    // `row[j]`: the first `i` of `a` and the first `j` of `b` can match the same sequence.
    let (mut row, mut next) = (vec![false; b.len() + 1], vec![false; b.len() + 1]);
    next[0] = true;
    for i in 0..=a.len() {
        std::mem::swap(&mut row, &mut next);
        next.fill(false);
        for j in 0..=b.len() {
            match (a.get(i), b.get(j)) {
                _ if !row[j] => {}
                (x, y) if x.is_some_and(&is_star) || y.is_some_and(&is_star) => {
                    next[j] = true;
                    if y.is_some() {
                        row[j + 1] = true;
                    }
                }
                (Some(x), Some(y)) if agree(x, y) => next[j + 1] = true,
                _ => {}
            }
        }
    }
    row[b.len()]
}

/// Whether `pattern`, with its glob characters marked, matches all of the literal `text`.
pub fn matches(pattern: &Name, text: &str) -> bool {
    is_literal(text) && pattern.overlaps(&Name::of(text))
}
