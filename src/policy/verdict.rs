//! What a check comes to, and how a refusal reads.

use std::fmt;
use std::rc::Rc;
use std::sync::OnceLock;

use super::matcher::Evidence;
use super::rule::Rule;
use crate::effects::Invocation;
use crate::syntax::Limit;
use crate::text::{Field, Text};

/// The most characters of a command that a refusal quotes.
const QUOTED: usize = 300;
/// The most bytes of operands that advice repeats. Past it they are left out: advice with some of
/// them would run, and do the wrong thing.
const MAX_OPERANDS: usize = 8 << 10;

#[derive(Debug)]
#[must_use]
pub enum Verdict {
    Allow,
    Block(Block),
    /// The command can't be checked, and must not run.
    Error(Limit),
}

/// A refusal. It displays as the whole `BLOCKED by rule …` message, with no final newline.
#[derive(Debug)]
pub struct Block {
    rule: String,
    message: String,
    /// The labelled lines below the first.
    details: Vec<(&'static str, String)>,
    /// It refuses one step of a command that is running.
    is_step: bool,
}

impl Block {
    /// The id of the rule that matched.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    pub(super) fn new(
        rule: &Rule,
        invocation: &Invocation,
        evidence: &Evidence,
        command: &str,
    ) -> Self {
        let written = Text::parsed(invocation.span.text()).to_string();
        let mut details = vec![("found", one_line(&written))];
        let is_expanded = |word: &Field| {
            word.span.text().contains(['$', '`', '{']) && !word.as_str().starts_with("{}")
        };
        let expanded = invocation.expanded().to_string();
        if invocation.words.iter().any(is_expanded) && !expanded.contains('…') {
            details.push(("that is", one_line(&expanded)));
        }
        if let Some(instead) = &rule.instead {
            let filled = instead
                .replace("{self}", own_command())
                .replace("{operands}", &operands(invocation));
            details.push(("instead", filled.trim_end().into()));
            if instead.contains("{operands}") && written != command.trim() {
                details.push((
                    "note",
                    "put that in place of what was found, and send the whole command again".into(),
                ));
            }
        }
        if let Some((argument, path)) = &evidence.if_empty {
            let (name, path) = (variable_in(argument), one_line(path));
            let advice = format!(
                "a value that isn't known here may be empty, which makes this {path}. Write ${{{name}:?}}, which fails if it is"
            );
            details.push(("note", advice));
        }
        if let Some(program) = &invocation.route.guessed_in {
            let program = one_line(&program.shown());
            let advice = "If they are only text, quote them as one word";
            details.push(("note", format!("these words stand among the arguments of {program}, which may run them. {advice}")));
        }
        if let Some(reason) = &invocation.route.problem {
            let advice = "Mend it, or simplify it: one plain command a line";
            details.push((
                "note",
                format!(
                    "the command is not valid bash ({}), so it was read loosely. {advice}",
                    one_line(&reason.shown())
                ),
            ));
        }
        Self { rule: rule.id.clone(), message: rule.message.clone(), details, is_step: false }
    }

    /// For a program that a script was about to start. No advice on the command's text applies.
    pub(super) fn of_step(rule: &Rule, invocation: &Invocation) -> Self {
        let mut block = Self::new(rule, invocation, &Evidence::default(), "");
        block.details.retain(|(label, _)| matches!(*label, "found" | "instead"));
        Self { is_step: true, ..block }
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stop = if self.message.ends_with(['.', '!', '?']) { "" } else { "." };
        let outcome = if self.is_step { "This step didn't run." } else { "Nothing was run." };
        write!(f, "BLOCKED by rule {}: {}{stop} {outcome}", self.rule, self.message)?;
        self.details.iter().try_for_each(|(label, text)| write!(f, "\n  {label}: {text}"))
    }
}

/// `text` on one line of bounded length, with nothing in it that a terminal would act on.
pub fn one_line(text: &str) -> String {
    let end = text.char_indices().nth(QUOTED).map_or(text.len(), |(at, _)| at);
    let mut line = String::new();
    for c in text[..end].chars() {
        if c.is_control() { line.extend(c.escape_default()) } else { line.push(c) }
    }
    if end < text.len() { line + "…" } else { line }
}

/// This binary by its full path, which works whatever PATH the command gets.
fn own_command() -> &'static str {
    static COMMAND: OnceLock<String> = OnceLock::new();
    COMMAND.get_or_init(|| {
        let path = std::env::current_exe().unwrap_or_else(|_| "forge-bash".into());
        // Linux adds this to the path of a binary that an upgrade has replaced.
        quoted(path.to_string_lossy().trim_end_matches(" (deleted)"))
    })
}

pub fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into()
}

/// The operands as they are written.
fn operands(invocation: &Invocation) -> String {
    let arguments = invocation.arguments();
    let same_word = |a: &Field, b: &Field| {
        Rc::ptr_eq(&a.span.source, &b.span.source) && a.span.range == b.span.range
    };
    let mut words = Vec::new();
    if arguments.operands.iter().any(|operand| operand.word.as_str().starts_with('-')) {
        words.push("--".into());
    }
    let mut operands = &arguments.operands[..];
    for fields in invocation.words.chunk_by(same_word) {
        let own = operands.iter().take_while(|operand| same_word(operand.word, &fields[0])).count();
        let (taken, rest) = operands.split_at(own);
        operands = rest;
        // A word that gave the program or a flag too can't be repeated as it is.
        if own == fields.len() {
            words.push(Text::parsed(fields[0].span.text()).to_string());
        } else {
            words.extend(taken.iter().map(|operand| quoted(&operand.word.text.shown())));
        }
    }
    let text = words.join(" ");
    if text.len() > MAX_OPERANDS { "(the same operands)".into() } else { text }
}

/// The first variable that `argument` names.
fn variable_in(argument: &str) -> &str {
    let names = argument.split('$').skip(1).map(|rest| {
        let rest = rest.trim_start_matches('{');
        &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len())]
    });
    names.into_iter().find(|name| !matches!(*name, "" | "HOME" | "PWD")).unwrap_or("DIR")
}
