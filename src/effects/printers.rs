//! What simple programs print, for when a substitution, a shell or `xargs` reads it.

use super::invocation::Field;
use super::options::Arguments;
use super::shells::quote;
use super::state::Value;
use super::text::*;
use super::walk::{Walk, Walked};
use crate::syntax::unescape;

impl Walk<'_> {
    pub fn printer(&mut self, name: &str, args: &[Field]) -> Walked {
        if name == "printf" {
            return self.printf(args);
        }
        if self.output.is_none() {
            return Ok(());
        }
        let arguments = Arguments::of(name, args);
        let operands = || arguments.operands.iter().map(|operand| operand.text.as_str());
        let lines = |lines: Vec<String>| lines.iter().flat_map(|line| [line, "\n"]).collect();
        let text: String = match name {
            "true" | "false" | ":" | "sleep" | "mkdir" | "touch" | "wait" | "shopt" => {
                return Ok(());
            }
            "echo" | "yes" => echo(args),
            "pwd" => return self.print_any(&self.state.directories().paths().collect::<Vec<_>>()),
            "realpath" | "readlink" if name == "realpath" || arguments.has("-f -e -m") => {
                let directories = self.state.directories();
                self.budget.spend(args.len() * directories.paths().map(str::len).sum::<usize>())?;
                let paths = operands().flat_map(|operand| directories.resolve(operand));
                return self.print_any(&paths.map(|found| found.path).collect::<Vec<_>>());
            }
            "which" | "type" | "command" => {
                let located = |name: &str| match name.contains('/') {
                    true => name.into(),
                    false => format!("/usr/bin/{name}"),
                };
                lines(operands().map(located).collect())
            }
            "dirname" => lines(operands().map(directory_name).collect()),
            "basename" => match operands().collect::<Vec<_>>()[..] {
                [path] if is_literal(base_name(path)) => lines(vec![base_name(path).into()]),
                _ => lines(vec![SOME.into()]),
            },
            "ls" if arguments.has("-d") && !arguments.has("-l") => {
                lines(operands().map(String::from).collect())
            }
            "ls" if !arguments.has("-l -R")
                && arguments.operands.len() < 2
                && operands().all(is_literal) =>
            {
                format!("{STAR}\n")
            }
            "sed" | "awk" | "gawk" => {
                operands().next().and_then(built_command).unwrap_or(UNKNOWN.into())
            }
            "mktemp" => format!("/tmp/{SOME}\n"),
            "date" | "whoami" | "id" | "hostname" | "uname" | "nproc" | "uuidgen" | "seq" => {
                format!("{SOME}\n")
            }
            // These pass their input on, or a part of it.
            "cat" | "tee" | "sort" | "uniq" | "tac" | "head" | "tail" => {
                let reads_input = name == "tee" || arguments.operands.is_empty();
                for path in reads_input
                    .then_some("-")
                    .into_iter()
                    .chain(operands().filter(|_| !reads_input))
                {
                    // The first few of `*` are not all of it.
                    let is_whole = |text: &std::rc::Rc<str>| {
                        !matches!(name, "head" | "tail") || !text.contains(STAR)
                    };
                    let text = self.file(path).and_then(|input| input.text).filter(is_whole);
                    self.print(text.as_deref().unwrap_or(UNKNOWN.encode_utf8(&mut [0; 4])))?;
                }
                return Ok(());
            }
            _ => UNKNOWN.into(),
        };
        self.print(&text)
    }

    /// Prints one of `lines`.
    fn print_any(&mut self, lines: &[impl std::fmt::Display]) -> Walked {
        match lines {
            [] => Ok(()),
            _ => self.any_of(lines, |walk, line| walk.print(&format!("{line}\n"))),
        }
    }

    fn printf(&mut self, args: &[Field]) -> Walked {
        let arguments = Arguments::leading("printf", args, 0);
        let variable = arguments.value("-v");
        let Some((format, values)) = arguments.rest.split_first() else { return Ok(()) };
        if variable.is_none() && self.output.is_none() {
            return Ok(());
        }
        let work = format.text.len().saturating_mul(values.len() + 1);
        let text = if work > MAX_VALUE_BYTES {
            ANY.into()
        } else {
            printf(&unescape(&format.text), values)
        };
        self.budget.spend(2 * work.min(MAX_VALUE_BYTES))?;
        match variable {
            Some(variable) => {
                self.state.set(&variable.text, vec![Value::text(text)]);
                self.subscripts(&variable.text)
            }
            None => self.print(&text),
        }
    }
}

fn echo(args: &[Field]) -> String {
    let is_option = |arg: &&Field| {
        let letters = arg.text.strip_prefix('-').unwrap_or_default();
        !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter))
    };
    let (options, words) = args.split_at(args.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.text.contains(letter));
    let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let text = if has('e') { unescape(&text) } else { text };
    if has('n') { text } else { text + "\n" }
}

/// Fills in `format` until `values` are used up. Widths are ignored.
fn printf(format: &str, values: &[Field]) -> String {
    let mut text = String::new();
    let mut values = values.iter().map(|value| value.text.as_str());
    loop {
        let before = values.len();
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            if c != '%' {
                text.push(c);
                continue;
            }
            match chars.find(|c| !"-+ #.0123456789".contains(*c)) {
                Some('%') | None => text.push('%'),
                Some('b') => text.push_str(&unescape(values.next().unwrap_or_default())),
                Some('q') => text.push_str(&quote(values.next().unwrap_or_default())),
                Some(_) => text.push_str(values.next().unwrap_or_default()),
            }
        }
        if values.len() == 0 || values.len() == before {
            return text;
        }
    }
}

/// The line that `s/^/rm /` or `{ print "rm " $1 }` builds, where it starts like a command.
fn built_command(script: &str) -> Option<String> {
    let start = match script.strip_prefix('s').and_then(|rest| rest.split_at_checked(1)) {
        Some((delimiter, rest)) if !delimiter.starts_with(char::is_alphanumeric) => {
            let mut sides = rest.split(delimiter);
            sides.next().filter(|from| {
                matches!(from.trim_matches(['^', '$']), "" | ".*" | "(.*)" | r"\(.*\)")
            })?;
            sides.next()?
        }
        _ => script.split_once("print")?.1.trim_start_matches(['f', ' ', '(']).strip_prefix('"')?,
    };
    let words = start.split(['"', '\'', '\\', '&', '%']).next()?;
    words.trim_start().contains(' ').then(|| format!("{words}{SOME}\n"))
}

fn directory_name(path: &str) -> String {
    match path.trim_end_matches('/').rsplit_once('/') {
        _ if base_name(path).contains([UNKNOWN, SOME, ANY]) => non_empty(&edited(path)),
        Some(("", _)) => "/".into(),
        Some((directory, _)) => directory.into(),
        None if path.starts_with('/') => "/".into(),
        None => ".".into(),
    }
}
