//! A simple command: its assignments and redirects, and what its first word turns out to be.

use std::rc::Rc;

use super::expand::FIRST_SUBSTITUTED_FILE;
use super::functions::function_key;
use super::invocation::{Field, Reach, Shape, Write};
use super::state::Value;
use super::text::*;
use super::walk::{Input, Walk, Walked};
use super::{shells, wrappers, writers};
use crate::syntax::{Assigned, Assignment, Node, Redirect, Simple, Span, Stream, Target};

/// What a command's redirects do.
#[derive(Default)]
struct Redirections {
    writes: Vec<Write>,
    input: Option<Input>,
    diverts_output: bool,
    /// The target of the last one that writes.
    span: Option<Span>,
}

/// A command whose words are expanded.
pub struct Command<'a> {
    pub words: &'a [Field],
    pub span: &'a Span,
    /// The paths that its redirects write.
    pub redirected: &'a [Write],
    /// The invocations from this one on ran to expand its words.
    pub first_substitution: usize,
}

impl Command<'_> {
    /// The command that this one runs.
    pub fn wrapping<'a>(&self, words: &'a [Field], span: &'a Span) -> Command<'a> {
        Command { words, span, redirected: &[], first_substitution: self.first_substitution }
    }
}

impl Walk<'_> {
    pub fn simple(&mut self, simple: &Simple) -> Walked {
        let first_substitution = self.invocations.len();
        let mut lists = self.fields(&simple.words)?;
        self.point_at(&simple.span);
        let redirections = self.redirections(&simple.redirects)?;
        if simple.words.is_empty() {
            simple
                .assignments
                .iter()
                .try_for_each(|assignment| self.assign(assignment).map(drop))?;
            return self.bare_redirects(redirections, Some(&simple.span));
        }
        // Assignments before a command hold for that command alone.
        let mut hidden = Vec::new();
        for assignment in &simple.assignments {
            hidden.push(self.state.save(&assignment.name));
            self.assign(assignment)?;
            self.state.export(&assignment.name);
        }
        for assignment in &simple.declarations {
            let field = self.declare(&lists[0], assignment)?;
            lists.iter_mut().for_each(|words| words.push(field.clone()));
        }
        let Redirections { writes, input, diverts_output, .. } = redirections;
        // `exec <file` redirects the rest of the script.
        let lasts = matches!(&lists[0][..], [only] if only.text == "exec");
        self.with_streams(input, diverts_output, lasts, |walk| {
            walk.any_of(&lists, |walk, words| {
                let span = &simple.span;
                walk.alias(words)?;
                walk.run_in_shell(&Command { words, span, redirected: &writes, first_substitution })
            })
        })?;
        self.last_argument = lists.pop().and_then(|mut words| words.pop()).map(|last| last.text);
        hidden.into_iter().rev().for_each(|(key, binding)| self.state.restore(key, binding));
        Ok(())
    }

    pub fn redirected(&mut self, body: &Node, redirects: &[Redirect]) -> Walked {
        let mut redirections = self.redirections(redirects)?;
        let (input, diverts_output) = (redirections.input.take(), redirections.diverts_output);
        self.bare_redirects(redirections, None)?;
        self.with_streams(input, diverts_output, false, |walk| walk.node(body))
    }

    fn bare_redirects(&mut self, redirections: Redirections, whole: Option<&Span>) -> Walked {
        match redirections.span {
            Some(span) => {
                self.record(Vec::new(), redirections.writes, whole.cloned().unwrap_or(span))
            }
            None => Ok(()),
        }
    }

    fn with_streams(
        &mut self,
        input: Option<Input>,
        diverts_output: bool,
        lasts: bool,
        walk: impl FnOnce(&mut Self) -> Walked,
    ) -> Walked {
        let outer_input = input.map(|input| std::mem::replace(&mut self.input, input));
        let outer_output = self.output.take_if(|_| diverts_output);
        walk(self)?;
        if let Some(input) = outer_input.filter(|_| !lasts) {
            self.input = input;
        }
        self.output = outer_output.or(self.output.take());
        Ok(())
    }

    fn redirections(&mut self, redirects: &[Redirect]) -> Walked<Redirections> {
        let mut all = Redirections::default();
        for Redirect { stream, target } in redirects {
            let first = self.invocations.len();
            let fed = |texts: Vec<String>, end| Input {
                text: Some(Rc::from(texts.join("\n"))),
                printers: first..end,
            };
            let input = match target {
                Target::Heredoc(body) => fed(
                    self.part_texts(body.get().map_or(&[], Vec::as_slice))?,
                    self.invocations.len(),
                ),
                Target::HereString(word) => fed(self.texts(word)?, self.invocations.len()),
                Target::Read(word) => {
                    let known = self.texts(word)?.first().and_then(|path| self.file(path));
                    // A file that is missing keeps the command from running.
                    if let Some(output) = self.output.as_mut().filter(|_| known.is_none()) {
                        output.may_be_empty = true;
                    }
                    known.unwrap_or_default()
                }
                Target::Write(word) | Target::Duplicate(word) => {
                    let mut paths = self.word_lists(std::slice::from_ref(word))?.concat();
                    let stays = paths.iter().all(|path| matches!(&**path, "1" | "/dev/stdout"));
                    all.diverts_output |= *stream == Stream::Output && !stays;
                    if let Target::Duplicate(_) = target {
                        let is_descriptor =
                            |path: &str| path.bytes().all(|b| b"-0123456789".contains(&b));
                        paths.retain(|path| *stream == Stream::Output && !is_descriptor(path));
                        // Bash expands the `file` of `>&file` twice.
                        paths.iter().try_for_each(|path| self.prompt(path).map(drop))?;
                    }
                    all.span = paths.first().map(|_| word.span.clone()).or(all.span);
                    all.writes.extend(paths.into_iter().map(|path| Write::to(path, Reach::File)));
                    continue;
                }
            };
            if *stream == Stream::Input {
                all.input = Some(input);
            }
        }
        Ok(all)
    }

    /// What reading `path` gives, if it is the command's input or a `<(…)`.
    pub fn file(&self, path: &str) -> Option<Input> {
        if matches!(path, "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") {
            return Some(self.input.clone());
        }
        let descriptor: usize = path.strip_prefix("/dev/fd/")?.parse().ok()?;
        self.substituted_files.get(descriptor.checked_sub(FIRST_SUBSTITUTED_FILE)?).cloned()
    }

    /// Gives one of the values assigned, as text.
    pub fn assign(&mut self, assignment: &Assignment) -> Walked<String> {
        let Assignment { name, subscript, append, value, span } = assignment;
        self.point_at(span);
        let index = match subscript {
            Some(parts) => self.arithmetic(parts)?,
            None => None,
        };
        let news = match value {
            Assigned::Scalar(word) => {
                self.texts(word)?.into_iter().map(|text| vec![text]).collect()
            }
            Assigned::Array(words) => self.word_lists(words)?,
        };
        let is_array = matches!(value, Assigned::Array(_));
        let mut values = Vec::new();
        if *append || (index.is_some() && !is_array) {
            let index = index.map_or(Some(0), |index| index.parse::<usize>().ok());
            for (old, new) in
                self.state.get(name).iter().flat_map(|old| news.iter().map(move |new| (old, new)))
            {
                self.budget
                    .spend(old.bytes() + new.iter().map(String::len).sum::<usize>() + 100)?;
                let unknown =
                    if is_array || subscript.is_none() { vec![UNKNOWN.into()] } else { Vec::new() };
                let mut words = old.words().map_or(unknown, <[_]>::to_vec);
                match index.and_then(|index| words.get_mut(index)).filter(|_| !is_array) {
                    Some(word) if word.len() > MAX_VALUE_BYTES => *word = ANY.into(),
                    Some(word) if *append => word.push_str(&new.concat()),
                    Some(word) => *word = new.concat(),
                    None => words.extend_from_slice(new),
                }
                values.push(Value::Words(words.into()));
            }
        } else {
            values.extend(news.iter().map(|words| Value::Words(words[..].into())));
        }
        self.state.set(name, values);
        for text in news.iter().flatten() {
            self.hook(name, text, span)?;
        }
        Ok(news[0].join(" "))
    }

    /// Walks a value that the shell will run by itself because of the variable that holds it.
    fn hook(&mut self, name: &str, text: &str, span: &Span) -> Walked {
        let code = || Field { text: text.into(), vanishes: false, span: span.clone() };
        match name {
            "PROMPT_COMMAND" => self.via(name, |walk| walk.subshell(|walk| walk.code(&code()))),
            "PS0" | "PS1" | "PS2" | "PS4" => self.via(name, |walk| walk.prompt(text).map(drop)),
            _ => Ok(()),
        }
    }

    /// Runs a command where functions are known.
    fn run_in_shell(&mut self, command: &Command) -> Walked {
        let key = command.words.first().map(|first| function_key(&first.text));
        let Some(key) = key.filter(|key| self.state.is_bound(key)) else {
            return self.run(command);
        };
        self.any_of(&self.state.get(&key), |walk, value| {
            let Value::Function(function) = value else { return walk.run(command) };
            if !command.redirected.is_empty() {
                walk.record(Vec::new(), command.redirected.to_vec(), command.span.clone())?;
            }
            walk.call(function, Some(command.words))
        })
    }

    /// Runs a builtin or a program.
    pub fn run(&mut self, command: &Command) -> Walked {
        let Command { words, span, redirected, .. } = *command;
        let Some((first, args)) = words.split_first() else {
            return self.record(Vec::new(), redirected.to_vec(), span.clone());
        };
        let name = base_name(&first.text);
        let mut writes = writers::writes(name, args);
        writes.extend_from_slice(redirected);
        self.record(words.to_vec(), writes, span.clone())?;
        if !is_literal(name) && name.contains([UNKNOWN, SOME, ANY, STAR]) {
            self.shape(Shape::ComputedProgram);
            self.print(UNKNOWN.encode_utf8(&mut [0; 4]))?;
            return self.run_if_empty(command);
        }
        let is_known = self.builtin(name, command)?
            || self.shell(name, command)?
            || self.feeder(name, command)?
            || self.wrapper(name, command)?;
        if is_known { Ok(()) } else { self.printer(name, args) }
    }

    /// Runs what is left of a computed command where its unknown values are empty: `$SUDO rm x`.
    fn run_if_empty(&mut self, command: &Command) -> Walked {
        let vanished = command.words.iter().take_while(|word| word.vanishes).count();
        let mut words = command.words[vanished..].to_vec();
        match words.first_mut() {
            Some(_) if vanished > 0 => {
                self.maybe(|walk| walk.run_in_shell(&command.wrapping(&words, command.span)))
            }
            Some(first) if first.text.contains(UNKNOWN) && !may_be_empty(&first.text) => {
                first.text.retain(|c| c != UNKNOWN);
                self.maybe(|walk| walk.run(&command.wrapping(&words, command.span)))
            }
            _ => Ok(()),
        }
    }

    /// Whether a command that starts with `words` may take a later word for a program or for code.
    pub fn may_run_more(&self, words: &[Field]) -> bool {
        let first = words.iter().find(|word| !word.vanishes);
        first.map(|word| base_name(&word.text)).is_none_or(|name| {
            shells::is_shell(name)
                || wrappers::is_wrapper(name)
                || matches!(name, "eval" | "find" | "xargs" | "parallel")
                || self.state.is_bound(&function_key(name))
        })
    }
}

/// The stretch from the first of `words` to the last, or else all of `outer`.
pub fn span_of(words: &[Field], outer: &Span) -> Span {
    let mut span = outer.clone();
    let mut own =
        words.iter().map(|word| &word.span).filter(|own| Rc::ptr_eq(&own.source, &outer.source));
    if let Some(first) = own.next() {
        span.range =
            first.range.start..own.fold(first.range.end, |end, own| end.max(own.range.end));
    }
    span
}
