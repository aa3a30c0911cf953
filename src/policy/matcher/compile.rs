//! Compiles matchers, and rejects each value that could never match: a slip must not turn a block
//! off in silence.

use super::Matcher;
use super::paths::Placeholders;
use super::pattern::Pattern;
use super::touch::{Kind, Touch};
use crate::forms::{List, Scalar};
use crate::policy::diagnostic::bad_glob;
use crate::policy::file::Matchers;
use crate::policy::yaml::Step;
use crate::text::Name;

/// Where in the matchers a fault is, and what it is.
type Fault = (Vec<Step<'static>>, String);

/// Rejects what word processors and lists without brackets leave in a name.
fn plain_name(text: &str) -> Result<Vec<Name>, String> {
    if text.contains(['“', '”', '‘', '’']) {
        return Err("these are typographic quotes: use plain ones, or none".into());
    }
    if text.contains(|c| ('！'..='～').contains(&c)) || (text.len() > 2 && text.ends_with('.')) {
        return Err("a name has no full-width letters and no final period".into());
    }
    if text.starts_with('^') || text.ends_with('$') {
        return Err("this is a glob and no regex: it always matches the whole word".into());
    }
    if text.contains([',', '|']) && !text.contains('{') {
        return Err("several values take a list: [a, b]".into());
    }
    Name::parse(text).map_err(bad_glob)
}

fn program(text: &str) -> Result<Vec<Name>, String> {
    let names = plain_name(text)?;
    if text.contains(char::is_whitespace) {
        return Err("a program is one word: put the rest in `subcommand` or `flags`".into());
    }
    if text.contains('/') {
        return Err("a program is matched by its base name: leave the folder out".into());
    }
    Ok(names)
}

fn subcommand(text: &str) -> Result<Vec<Vec<Name>>, String> {
    const MOST: usize = 1000;
    let mut sequences = vec![Vec::new()];
    for word in text.split_whitespace() {
        if word.starts_with('-') && word.parse::<i64>().is_err() {
            return Err(format!("`{word}` is a flag: put it in `flags`"));
        }
        let names = plain_name(word)?;
        if names.len() * sequences.len() > MOST {
            return Err(bad_glob("its braces give too many patterns".into()));
        }
        let extend = |before: &Vec<Name>| -> Vec<_> {
            names.iter().map(|name| [before, std::slice::from_ref(name)].concat()).collect()
        };
        sequences = sequences.iter().flat_map(extend).collect();
    }
    Ok(sequences)
}

fn flag(text: &str) -> Result<Vec<String>, String> {
    if !text.starts_with('-') || text.trim_start_matches('-').is_empty() {
        return Err(format!(
            "`{text}` is no flag: write it with plain dashes, as in -f or --force"
        ));
    }
    if text.contains([' ', ',', '=', '*', '|']) {
        return Err("a flag is one name: several take a list, [-f, --force], and a value or a pattern takes `args`".into());
    }
    Ok(vec![text.into()])
}

impl Matcher {
    pub fn compile(written: Matchers, placeholders: &Placeholders) -> Result<Self, Fault> {
        let pattern = |text: &str| Ok(vec![Pattern::new(text)?]);
        let is_program = |word: &str| written.program.iter().any(|Scalar(own)| own == word);
        let repeats = |Scalar(text): &Scalar| {
            text.split_once(' ').is_some_and(|(first, _)| is_program(first))
        };
        if let Some(index) = written.subcommand.iter().position(repeats) {
            let message = "a subcommand starts after the program's name: leave that out";
            return Err((vec![Step::Key("subcommand"), Step::Item(index)], message.into()));
        }
        let mut matcher = Self::default();
        matcher.programs = matcher.key("program", written.program, program)?;
        matcher.subcommands = matcher.key("subcommand", written.subcommand, subcommand)?;
        matcher.flags = matcher.key("flags", written.flags, flag)?;
        matcher.args = matcher.key("args", written.args, pattern)?;
        matcher.stdin = matcher.key("stdin", written.stdin, pattern)?;
        for (key, kind, values) in [
            ("paths", Kind::Operand, written.paths),
            ("reads", Kind::Read, written.reads),
            ("writes", Kind::Written, written.writes),
            ("removes", Kind::Removed, written.removes),
        ] {
            if values.0.is_some() {
                let globs = matcher.key(key, values, |glob| placeholders.compile(glob))?;
                matcher.touches.push(Touch { kind, globs });
            }
        }
        matcher.shapes = written.shape.to_vec();
        matcher.note(
            "shape",
            written.shape.0.map(|shapes| shapes.iter().map(ToString::to_string).collect()),
        )?;
        matcher.is_local = written.scope.0.is_some();
        matcher.note(
            "scope",
            written.scope.0.map(|scopes| scopes.iter().map(|_| "local".into()).collect()),
        )?;
        Ok(matcher)
    }

    fn key<T>(
        &mut self,
        key: &'static str,
        values: List<Scalar>,
        compile: impl Fn(&str) -> Result<Vec<T>, String>,
    ) -> Result<Vec<T>, Fault> {
        let mut compiled = Vec::new();
        for (index, Scalar(text)) in values.iter().enumerate() {
            let one = if text.trim().is_empty() {
                Err("this value is empty".into())
            } else if text.contains('\u{8}') {
                Err("in double quotes, YAML reads \\b as a backspace: use single quotes".into())
            } else {
                // A block scalar ends in a newline that nobody means.
                compile(text.trim_end_matches('\n'))
            };
            compiled
                .extend(one.map_err(|message| (vec![Step::Key(key), Step::Item(index)], message))?);
        }
        self.note(
            key,
            values.0.map(|values| values.into_iter().map(|Scalar(text)| text).collect()),
        )?;
        Ok(compiled)
    }

    fn note(&mut self, key: &'static str, values: Option<Vec<String>>) -> Result<(), Fault> {
        if values.as_ref().is_some_and(Vec::is_empty) {
            return Err((
                vec![Step::Key(key)],
                format!("`{key}` is an empty list, which matches nothing"),
            ));
        }
        self.written.extend(values.map(|values| (key, values)));
        Ok(())
    }
}
