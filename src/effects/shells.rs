//! Text that a shell will run: `sh -c`, `eval`, and a script on a shell's input.

use super::command::Command;
use super::invocation::{Field, Shape};
use super::options::Arguments;
use super::state::{POSITIONAL, Value};
use super::text::UNKNOWN;
use super::walk::{Input, Walk, Walked};
use crate::syntax;

pub fn is_shell(name: &str) -> bool {
    matches!(
        name,
        "sh" | "bash"
            | "rbash"
            | "dash"
            | "ash"
            | "hush"
            | "zsh"
            | "ksh"
            | "ksh93"
            | "mksh"
            | "posh"
            | "yash"
            | "csh"
            | "tcsh"
            | "fish"
    )
}

/// `text` as one word of code.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Words joined by blanks into code, as `eval` and `ssh` do.
pub fn joined(words: &[Field]) -> Option<Field> {
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    words.first().map(|first| first.with(texts.join(" ")))
}

impl Walk<'_> {
    /// Walks `code` in the current shell.
    pub fn code(&mut self, code: &Field) -> Walked {
        let tree = syntax::parse(&code.text.as_str().into(), self.depth, self.budget)?;
        let anchor = self.route.anchor.clone();
        self.point_at(&code.span);
        self.node(&tree)?;
        self.route.anchor = anchor;
        Ok(())
    }

    /// Walks the code that the shell `reader` gets from `input`.
    pub fn code_from(&mut self, input: &Input, reader: &Field) -> Walked {
        let Some(text) = &input.text else { return Ok(()) };
        self.note_piped_code(input.printers.clone())?;
        // The script has used the input up. A shell ends its last line, even after a backslash.
        let outer = std::mem::take(&mut self.input);
        self.code(&reader.with(text.replace('\0', "") + "\n"))?;
        self.input = outer;
        Ok(())
    }

    /// Marks the shell just recorded, and the programs whose output it runs.
    fn note_piped_code(&mut self, printers: std::ops::Range<usize>) -> Walked {
        if !printers.is_empty() {
            self.shape(Shape::PipeToShell);
        }
        let printers = self.invocations.get_mut(printers).unwrap_or_default();
        for printer in printers.iter_mut().filter(|p| !p.shapes.contains(&Shape::PipeToShell)) {
            printer.shapes.push(Shape::PipeToShell);
        }
        self.budget.spend(4 * printers.len())
    }

    /// Notes code that starts with a program's output, as in `sh -c "$(curl …)"`.
    pub fn note_computed_code(&mut self, code: &Field, command: &Command) -> Walked {
        let printers = command.first_substitution..self.invocations.len() - 1;
        let is_substituted = code.span.text().contains(['(', '`']);
        match is_substituted && code.text.trim_start().starts_with(UNKNOWN) {
            true => self.note_piped_code(printers),
            false => Ok(()),
        }
    }

    /// Walks code in a new shell, whose `$1`… are `args`.
    pub fn new_shell(&mut self, args: &[Field], walk: impl FnOnce(&mut Self) -> Walked) -> Walked {
        self.subshell(|this| {
            this.state.shell += 1;
            let words = args.iter().map(|arg| arg.text.clone()).collect();
            this.state.set(POSITIONAL, vec![Value::Words(words)]);
            walk(this)
        })
    }

    /// Gives `false` if `name` is no shell.
    pub fn shell(&mut self, name: &str, command: &Command) -> Walked<bool> {
        if !is_shell(name) {
            return Ok(false);
        }
        let mut arguments = Arguments::leading("sh", &command.words[1..], 0);
        // In `sh $FLAGS -c …` the options go on.
        while !arguments.has("-c") && arguments.rest.len() > 1 && arguments.rest[0].vanishes {
            arguments = Arguments::leading("sh", &arguments.rest[1..], 0);
        }
        let is_dash = arguments.rest.first().is_some_and(|first| first.text == "-");
        let operands = &arguments.rest[usize::from(is_dash)..];
        match operands {
            _ if arguments.has("-n --version --help") => {}
            [code, rest @ ..] if arguments.has("-c --command") => {
                self.note_computed_code(code, command)?;
                let run = |walk: &mut Self| {
                    if let Some(zero) = rest.first() {
                        walk.state.set("0", vec![Value::text(&zero.text)]);
                    }
                    walk.code(code)
                };
                self.via(name, |walk| walk.new_shell(rest.get(1..).unwrap_or_default(), run))?;
            }
            [script, args @ ..] if !arguments.has("-s") => match self.file(&script.text) {
                Some(input) => self.script(name, &input, args, command)?,
                None => self.print(UNKNOWN.encode_utf8(&mut [0; 4]))?,
            },
            args => self.script(name, &self.input.clone(), args, command)?,
        }
        Ok(true)
    }

    /// Walks a new shell that reads its script from `input`.
    pub fn script(
        &mut self,
        name: &str,
        input: &Input,
        args: &[Field],
        command: &Command,
    ) -> Walked {
        let reader = Field { text: String::new(), vanishes: false, span: command.span.clone() };
        self.via(name, |walk| walk.new_shell(args, |walk| walk.code_from(input, &reader)))
    }
}
