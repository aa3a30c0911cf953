//! The builtins that change what the shell knows, or run code in it.

use super::command::Command;
use super::functions::{alias_key, function_key};
use super::invocation::Field;
use super::options::Arguments;
use super::state::{DIRECTORY, POSITIONAL, Value};
use super::text::*;
use super::walk::{Deferred, Walk, Walked};
use crate::syntax::{Assignment, is_name};

/// Where `pushd` keeps the directories to go back to, latest first.
const STACK: &str = "pushd stack";

impl Walk<'_> {
    /// Gives `false` if `name` is none of them.
    pub fn builtin(&mut self, name: &str, command: &Command) -> Walked<bool> {
        let args = &command.words[1..];
        let arguments = || Arguments::of(name, args);
        match name {
            "cd" | "pushd" | "popd" => self.change_directory(name, &arguments())?,
            "eval" => {
                let args =
                    &args[usize::from(args.first().is_some_and(|first| first.text == "--"))..];
                if let Some(code) = super::shells::joined(args) {
                    self.note_computed_code(&code, command)?;
                    self.via(name, |walk| walk.code(&code))?;
                }
            }
            "source" | "." => {
                if let Some(script) = args.first().and_then(|path| self.file(&path.text)) {
                    self.via(name, |walk| walk.code_from(&script, &args[0]))?;
                }
            }
            "trap" => {
                let args =
                    &args[usize::from(args.first().is_some_and(|first| first.text == "--"))..];
                if let [code, _, ..] = args
                    && !code.text.starts_with('-')
                {
                    self.deferred.push((Deferred::Trap(code.clone()), self.route.clone()));
                }
            }
            "exit" | "return" => {
                self.calls.last_mut().into_iter().for_each(|call| call.can_end = true);
                if name == "exit" { self.left = true } else { self.leave(false) }
            }
            "break" | "continue" => self.leave(true),
            "set" => self.set_positional(args),
            "shift" => self.shift(args.first().map_or(Some(1), |count| count.text.parse().ok()))?,
            "export" | "declare" | "typeset" | "local" | "readonly" => {
                self.declare_words(command)?
            }
            "unset" => self.unset(&arguments())?,
            "read" | "mapfile" | "readarray" => self.read(name, &arguments())?,
            "getopts" => self.state.set("OPTARG", vec![Value::Unknown]),
            "alias" => {
                for (name, text) in args.iter().filter_map(|arg| arg.text.split_once('=')) {
                    self.state.set(&alias_key(name), vec![Value::text(text)]);
                }
            }
            "let" => args.iter().try_for_each(|arg| {
                self.subscripts(&arg.text)?;
                self.evaluate(&arg.text)
            })?,
            "test" | "[" => {
                let mut named = args.windows(2).filter(|pair| pair[0].text == "-v");
                named.try_for_each(|pair| self.subscripts(&pair[1].text))?;
            }
            "compgen" => {
                let arguments = arguments();
                arguments.value("-W").map(|words| self.prompt(&words.text)).transpose()?;
                arguments
                    .value("-C")
                    .map(|code| self.via(name, |walk| walk.code(&code)))
                    .transpose()?;
                return Ok(false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn change_directory(&mut self, name: &str, arguments: &Arguments) -> Walked {
        let (here, stack) = (self.state.get(DIRECTORY), self.state.get(STACK));
        let stack = stack.iter().find_map(Value::words).unwrap_or_default();
        let texts = |values: &[Value]| -> Vec<String> {
            values.iter().map(|value| value.first().map_or(SOME.into(), String::from)).collect()
        };
        let targets = match (name, arguments.operands.first()) {
            ("popd", _) | ("pushd", None) => vec![stack.first().cloned().unwrap_or(SOME.into())],
            (_, None) => texts(&self.state.get("HOME")),
            (_, Some(target)) if target.text == "-" => texts(&self.state.get("OLDPWD")),
            // With nothing in `$dir`, `cd $dir` goes home and `cd "$dir"` stays.
            (_, Some(target)) if target.vanishes && name == "cd" => {
                [texts(&self.state.get("HOME")), vec![SOME.into()]].concat()
            }
            (_, Some(target)) if may_be_empty(&target.text) => {
                vec![".".into(), target.text.clone()]
            }
            (_, Some(target)) => vec![target.text.clone()],
        };
        if name != "cd" {
            let pushed = texts(&here).into_iter().take(usize::from(name == "pushd"));
            let kept = stack.iter().skip(usize::from(name == "popd")).take(32).cloned();
            self.state.set(STACK, vec![Value::Words(pushed.chain(kept).collect())]);
        }
        self.state.set("OLDPWD", here.to_vec());
        self.enter(&targets)
    }

    /// Moves to one of `targets`.
    pub fn enter(&mut self, targets: &[String]) -> Walked {
        let directories = self.state.directories();
        let mut values = Vec::new();
        for resolved in targets.iter().flat_map(|target| directories.resolve(target)) {
            self.budget.spend(2 * resolved.path.len() + 100)?;
            let fits = resolved.path.len() <= PATH_MAX;
            values.push(Value::text(if fits { resolved.path } else { SOME.into() }));
        }
        if !values.is_empty() {
            self.state.set(DIRECTORY, values);
        }
        Ok(())
    }

    fn set_positional(&mut self, args: &[Field]) {
        let arguments = Arguments::leading("set", args, 0);
        if !arguments.rest.is_empty() || args.iter().any(|arg| arg.text == "--") {
            let dash = usize::from(args.first().is_some_and(|first| first.text == "-"));
            let words = arguments.rest[dash..].iter().map(|arg| arg.text.clone()).collect();
            self.state.set(POSITIONAL, vec![Value::Words(words)]);
        }
    }

    fn shift(&mut self, count: Option<usize>) -> Walked {
        let in_loop = self.frames.last().is_some_and(|frame| frame.is_loop);
        let mut values = Vec::new();
        for value in self.state.get(POSITIONAL).iter() {
            let Some(words) = value.words() else {
                values.push(Value::Unknown);
                continue;
            };
            // A word that isn't literal may be several, so it is never shifted out last.
            let most =
                words.len() - usize::from(words.last().is_some_and(|last| !is_literal(last)));
            let first = count.unwrap_or(0).min(most);
            // A loop comes to each of them in turn.
            let last = if in_loop || count.is_none() { words.len().saturating_sub(1) } else { 0 };
            for start in (first..=last.max(first)).take(MAX_ALTERNATIVES + 1) {
                self.budget.spend(2 * value.bytes())?;
                values.push(Value::Words(words[start..].into()));
            }
        }
        self.state.set(POSITIONAL, values);
        Ok(())
    }

    /// Applies an assignment that is an argument of the declaring builtin `words`, and gives it as
    /// a word.
    pub fn declare(&mut self, words: &[Field], assignment: &Assignment) -> Walked<Field> {
        let name = &assignment.name;
        self.hide(words, name);
        let value = self.assign(assignment)?;
        if has_flag(words, 'n') {
            self.state.set(name, self.state.get(&value).to_vec());
        }
        if value.starts_with('(') && (has_flag(words, 'a') || has_flag(words, 'A')) {
            self.prompt(&value)?;
        }
        Ok(Field {
            text: format!("{name}={value}"),
            vanishes: false,
            span: assignment.span.clone(),
        })
    }

    /// Makes `name` local to the function, if the declaring builtin `words` does that.
    fn hide(&mut self, words: &[Field], name: &str) {
        let is_local =
            words.first().is_some_and(|first| !matches!(&*first.text, "export" | "readonly"));
        if let Some(call) = self.calls.last_mut().filter(|_| is_local && !has_flag(words, 'g')) {
            call.hidden.push(self.state.save(name));
        }
    }

    /// Handles the arguments of a declaring builtin that are not written as assignments.
    fn declare_words(&mut self, command: &Command) -> Walked {
        let words = command.words;
        for word in &words[1..] {
            let (name, value) =
                word.text.split_once('=').map_or((&*word.text, None), |(n, v)| (n, Some(v)));
            self.subscripts(name)?;
            if has_flag(words, 'f') {
                self.state.export(&function_key(name));
            } else if is_name(name) {
                let is_done = word
                    .span
                    .text()
                    .strip_prefix(name)
                    .is_some_and(|r| r.starts_with(['=', '+', '[']));
                if !is_done {
                    self.hide(words, name);
                    value
                        .into_iter()
                        .for_each(|value| self.state.set(name, vec![Value::text(value)]));
                }
                if words[0].text == "export" || has_flag(words, 'x') {
                    self.state.export(name);
                }
            }
        }
        Ok(())
    }

    fn unset(&mut self, arguments: &Arguments) -> Walked {
        for name in arguments.operands.iter().map(|operand| operand.text.as_str()) {
            self.subscripts(name)?;
            if self.state.is_bound(&function_key(name)) {
                self.state.set(&function_key(name), vec![Value::Unknown]);
            }
            if !arguments.has("-f") {
                self.state.set(name, vec![Value::Words([].into())]);
            }
        }
        Ok(())
    }

    /// `read` and `mapfile`. Any line of the input may be the one that is read.
    fn read(&mut self, builtin: &str, arguments: &Arguments) -> Walked {
        if let Some(callback) = arguments.value("-C") {
            self.via(builtin, |walk| walk.code(&callback))?;
        }
        let text = self.input.text.clone().filter(|_| !arguments.has("-u"));
        let text = text.unwrap_or_else(|| UNKNOWN.to_string().into());
        self.budget.spend(4 * text.len())?;
        let mut lines: Vec<&str> = text.split_terminator(['\n', '\0']).collect();
        if lines.is_empty() {
            lines.push("");
        }
        let array = arguments.value("-a");
        let mut names: Vec<&str> =
            array.iter().chain(arguments.operands.iter().copied()).map(|n| &*n.text).collect();
        if names.is_empty() {
            names.push(if builtin == "read" { "REPLY" } else { "MAPFILE" });
        }
        let separators = self.separators();
        let in_loop = self.frames.last().is_some_and(|frame| frame.is_loop);
        for (index, name) in names.iter().enumerate() {
            self.subscripts(name)?;
            self.budget.spend(text.len() + 100 * lines.len())?;
            let of_line = |line: &&str| {
                let fields =
                    line.split(|c| separators.contains(c)).filter(|field| !field.is_empty());
                // A loop over a program's output gets no empty line for an empty output.
                let unknown = if in_loop && index == 0 { SOME } else { UNKNOWN };
                match fields.skip(index) {
                    _ if line.contains(UNKNOWN) && may_be_empty(line) => Value::text(unknown),
                    fields if array.is_some() => Value::Words(fields.map(String::from).collect()),
                    _ if names.len() == 1 => Value::text(line.trim()),
                    fields if index + 1 == names.len() => {
                        Value::text(fields.collect::<Vec<_>>().join(" "))
                    }
                    mut fields => Value::text(fields.next().unwrap_or_default()),
                }
            };
            let values = match builtin {
                "read" => lines.iter().map(of_line).collect(),
                _ => vec![Value::Words(lines.iter().map(|line| line.to_string()).collect())],
            };
            self.state.set(name, values);
        }
        Ok(())
    }
}

fn has_flag(words: &[Field], letter: char) -> bool {
    let options = words.iter().skip(1).take(8).take_while(|word| word.text.starts_with('-'));
    options.into_iter().any(|word| word.text.contains(letter))
}
