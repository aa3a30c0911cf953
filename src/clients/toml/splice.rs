//! Where in TOML text a change goes, and the commas and line ends around it.

use std::ops::Range;

use toml_edit::{Array, Item, Key, Table, TableLike, Value};

/// One change to the text.
pub struct Splice {
    pub at: Range<usize>,
    pub text: String,
}

/// Where a table's keys are written. A table of dotted keys shares the section of its parent.
#[derive(Clone, Copy)]
pub struct Section {
    opening: Opening,
    /// How many keys lead to it.
    depth: usize,
    /// Where it and all the tables inside it have ended, so that a new header can follow.
    end: usize,
}

#[derive(Clone, Copy)]
enum Opening {
    /// The offset of its `[`, or 0 for the root.
    Header(usize),
    /// The offset of its `{`.
    Brace(usize),
    /// It has no header yet.
    Unwritten,
}

impl Section {
    pub fn root(text: &str) -> Self {
        Self { opening: Opening::Header(0), depth: 0, end: text.len() }
    }

    /// The section that `item` opens, unless it is made of dotted keys.
    pub fn of(item: &Item, depth: usize) -> Option<Self> {
        let start = bounds(item.span()).start;
        let opening = match item {
            _ if item.as_table_like()?.is_dotted() => return None,
            Item::Table(table) if table.is_implicit() => Opening::Unwritten,
            Item::Table(_) => Opening::Header(start),
            _ => Opening::Brace(start),
        };
        Some(Self { opening, depth, end: end_of(item) })
    }

    /// The section of a new table inside this one.
    pub fn unwritten(self, depth: usize) -> Self {
        Self { opening: Opening::Unwritten, depth, ..self }
    }

    pub fn is_inline(self) -> bool {
        matches!(self.opening, Opening::Brace(_))
    }

    /// Adds the key at `path` after the other values of `table`.
    pub fn add(self, text: &str, table: &dyn TableLike, path: &[&str], value: &Value) -> Splice {
        let (header, key) = path.split_at(self.depth);
        let pair = format!("{} = {value}", dotted(key));
        let last = table.get_values().iter().map(|(_, value)| bounds(value.span()).end).max();
        match (self.opening, last) {
            (Opening::Brace(_), Some(last)) => insert(last, format!(", {pair}")),
            (Opening::Brace(at), None) => insert(at + 1, format!(" {pair} ")),
            (Opening::Header(at), _) => line_below(text, last.unwrap_or(at), &pair),
            (Opening::Unwritten, _) => {
                let gap = if text.is_empty() { "" } else { "\n" };
                line_below(text, self.end, &format!("{gap}[{}]\n{pair}", dotted(header)))
            }
        }
    }
}

pub fn replace(earlier: &Value, value: &Value) -> Splice {
    Splice { at: bounds(earlier.span()), text: value.to_string() }
}

/// In an array of several lines, the value gets a line of its own, below any comment at the end.
pub fn append(text: &str, array: &Array, value: &Value) -> Splice {
    let brackets = bounds(array.span());
    let Some(last) = array.iter().last().map(|last| bounds(last.span())) else {
        return insert(brackets.start + 1, value.to_string());
    };
    let comments = text[last.end..brackets.end - 1].trim_end_matches([' ', '\t']);
    if !comments.ends_with('\n') {
        return insert(last.end, format!(", {value}"));
    }
    let line = text[..last.start].rsplit('\n').next().unwrap_or_default();
    let indentation = &line[..line.len() - line.trim_ascii_start().len()];
    let text = if array.trailing_comma() {
        format!("{comments}{indentation}{value},\n")
    } else {
        format!(",{comments}{indentation}{value}\n")
    };
    Splice { at: last.end..last.end + comments.len(), text }
}

/// Takes out the first value and its comma, and leaves any comment beside them.
pub fn remove_first(text: &str, array: &Array) -> Option<Splice> {
    let first = array.get(0)?;
    let value = bounds(first.span());
    let comma =
        first.decor().suffix().and_then(|suffix| suffix.span()).map_or(value.end, |it| it.end);
    let next = array.get(1).map_or(bounds(array.span()).end - 1, |next| bounds(next.span()).start);
    let comments = [&text[value.end..comma], text[comma..next].trim_start_matches(',')].concat();
    Some(Splice { at: value.start..next, text: comments.trim_start().to_owned() })
}

fn insert(at: usize, text: String) -> Splice {
    Splice { at: at..at, text }
}

/// Puts `line` below the one that `offset` is in.
fn line_below(text: &str, offset: usize, line: &str) -> Splice {
    match text[offset..].find('\n') {
        Some(length) => insert(offset + length + 1, format!("{line}\n")),
        None if text.is_empty() || text.ends_with('\n') => insert(text.len(), format!("{line}\n")),
        None => insert(text.len(), format!("\n{line}\n")),
    }
}

fn dotted(keys: &[&str]) -> String {
    keys.iter().map(|key| Key::new(*key).to_string()).collect::<Vec<_>>().join(".")
}

/// The end of the last header or value in `item`.
fn end_of(item: &Item) -> usize {
    let end_of_table = |table: &Table| {
        table.iter().map(|(_, item)| end_of(item)).fold(bounds(table.span()).end, usize::max)
    };
    match item {
        Item::Table(table) => end_of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().map(end_of_table).fold(0, usize::max),
        _ => bounds(item.span()).end,
    }
}

fn bounds(span: Option<Range<usize>>) -> Range<usize> {
    span.expect("all that was parsed has a span")
}
