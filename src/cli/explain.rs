//! What `check --explain` shows: each invocation, underlined in the command.

use std::collections::HashSet;
use std::io::{self, Write};

use serde::Serialize;

use crate::effects::text::show;
use crate::effects::{Context, Invocation};
use crate::policy::{Policy, one_line};

/// How much of a line is shown before and from the start of the underline.
const BEFORE: usize = 60;
const SHOWN: usize = 160;

#[derive(Serialize, Clone, PartialEq, Eq, Hash)]
pub struct Found {
    /// After expansion, with `…` for what can't be known.
    words: Vec<String>,
    #[serde(skip)]
    line: String,
    via: Vec<String>,
    remote: bool,
    writes: Vec<String>,
    shapes: Vec<String>,
    rule: Option<String>,
    /// Byte offsets in the checked command.
    start: usize,
    end: usize,
}

/// A loop's body is walked more than once; each distinct invocation is given once.
pub fn found(policy: &Policy, command: &str, context: &Context) -> Vec<Found> {
    let mut seen = HashSet::new();
    let all = policy.explain(command, context).into_iter();
    let all = all.map(|(invocation, rule)| Found::new(&invocation, rule, command));
    all.filter(|found| seen.insert(found.clone())).collect()
}

impl Found {
    fn new(invocation: &Invocation, rule: Option<String>, command: &str) -> Self {
        // In code that a shell is given, point at the command itself if it stands there as it is.
        let (anchor, written) = (invocation.route.anchor.clone(), invocation.span.text());
        let around = command.get(anchor.clone()).unwrap_or_default();
        let (start, end) = match around.find(written) {
            Some(at) => (anchor.start + at, anchor.start + at + written.len()),
            None => (anchor.start, anchor.end),
        };
        Self {
            words: invocation.words.iter().map(|word| show(&word.text).into()).collect(),
            line: invocation.expanded(),
            via: invocation.route.via.iter().map(|name| show(name).into()).collect(),
            remote: invocation.route.remote,
            writes: invocation.writes.iter().map(|write| show(&write.path).into()).collect(),
            shapes: invocation.shapes.iter().map(ToString::to_string).collect(),
            rule,
            start,
            end,
        }
    }
}

pub fn write(out: &mut impl Write, command: &str, all: &[Found]) -> io::Result<()> {
    let line_starts: Vec<usize> =
        [0].into_iter().chain(command.match_indices('\n').map(|(at, _)| at + 1)).collect();
    for found in all {
        let title = if found.line.is_empty() { "(no program)" } else { &found.line };
        writeln!(out, "{}", one_line(title))?;
        let remote = if found.remote { " (remote)" } else { "" };
        let details = [
            ("via", found.via.join(" → ") + remote),
            ("writes", found.writes.join(" ")),
            ("shape", found.shapes.join(" ")),
            ("rule", found.rule.clone().unwrap_or_default()),
        ];
        for (label, text) in details.iter().filter(|(_, text)| !text.is_empty()) {
            writeln!(out, "  {label}: {}", one_line(text))?;
        }
        let number = line_starts.partition_point(|&start| start <= found.start);
        let visible = |c: char| if c.is_control() { ' ' } else { c };
        let before: Vec<char> =
            command[line_starts[number - 1]..found.start].chars().rev().take(BEFORE).collect();
        let from: Vec<char> =
            command[found.start..].chars().take(SHOWN).take_while(|&c| c != '\n').collect();
        let line: String = before.iter().rev().chain(&from).copied().map(visible).collect();
        let underline =
            "^".repeat(command[found.start..found.end].chars().take(from.len()).count().max(1));
        let (gutter, indent) = (number.to_string().len(), before.len());
        writeln!(out, "  {number} | {line}\n  {:gutter$} | {:indent$}{underline}", "", "")?;
    }
    Ok(())
}
