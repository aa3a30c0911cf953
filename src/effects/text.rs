//! Text with holes in it.
//!
//! What can't be known, and the glob characters that are active, are written as Unicode
//! noncharacters. So a value stays a plain string, and keeps its holes when it is joined, split or
//! parsed again as code. A command that holds one of these itself only looks less certain than it is.

/// Text that isn't known, and may be empty.
pub const UNKNOWN: char = '\u{FDD0}';
/// Text that isn't known, but is not empty.
pub const SOME: char = '\u{FDD1}';
/// Text that the command determines, but that is too much to work out. It matches every rule, so
/// that giving up never lets a blocked command through.
pub const ANY: char = '\u{FDD2}';
/// An active `*`.
pub const STAR: char = '\u{FDD3}';
/// An active `?`.
pub const ONE: char = '\u{FDD4}';
/// An active `[`.
pub const CLASS: char = '\u{FDD5}';

// These exist only while a word is being formed.
/// The end of a field.
pub const SPLIT: char = '\u{FDD6}';
/// Quotes stood here, so the field stays even if it is empty.
pub const KEEP: char = '\u{FDD7}';
pub const TILDE: char = '\u{FDD8}';
pub const OPEN: char = '\u{FDD9}';
pub const COMMA: char = '\u{FDDA}';
pub const CLOSE: char = '\u{FDDB}';

/// How many values a variable or a word may have before it counts as [`ANY`].
pub const MAX_ALTERNATIVES: usize = 256;
/// How long a value may grow by expansion before it counts as [`ANY`].
pub const MAX_VALUE_BYTES: usize = crate::syntax::MAX_COMMAND_BYTES;

/// No system call takes a longer path.
pub const PATH_MAX: usize = 4096;

/// Whether `text` has no hole and no active glob.
pub fn is_literal(text: &str) -> bool {
    text.is_ascii() || !text.contains(|c| (UNKNOWN..=CLASS).contains(&c))
}

pub fn may_be_empty(text: &str) -> bool {
    text.chars().all(|c| c == UNKNOWN)
}

/// `text`, given that it is not empty.
pub fn non_empty(text: &str) -> String {
    if may_be_empty(text) { SOME.into() } else { text.into() }
}

/// What stands for the result of editing `text`, which is not literal.
pub fn edited(text: &str) -> String {
    [ANY, UNKNOWN].into_iter().find(|&hole| text.contains(hole)).unwrap_or(SOME).into()
}

/// The active form of a glob character.
pub fn activate(c: char) -> char {
    match c {
        '*' => STAR,
        '?' => ONE,
        '[' => CLASS,
        other => other,
    }
}

/// Any number: what a long range such as `{1..5000}` is taken for.
pub fn any_number() -> String {
    format!("{CLASS}0-9]{STAR}")
}

/// `text` as people and regexes see it, with `…` for each hole.
pub fn show(text: &str) -> std::borrow::Cow<'_, str> {
    if is_literal(text) {
        return text.into();
    }
    let shown = text.chars().map(|c| match c {
        UNKNOWN | SOME | ANY => '…',
        STAR => '*',
        ONE => '?',
        CLASS => '[',
        other => other,
    });
    shown.collect::<String>().into()
}

/// The last component of a path.
pub fn base_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
