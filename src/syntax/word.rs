//! Reads a word: its quotes, escapes and substitutions.

use super::escape::unescape;
use super::lexer::{CONTINUATION, Lexed, Lexer, Stop, is_boundary};
use super::limit::{Limit, MAX_NESTING};
use super::tree::{Capture, Node, Part, Word};

const PART_COST: usize = 120;

/// Where a run of parts stands, which decides what is special in it and what ends it.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// A word of a command, up to a blank or an operator.
    Word,
    /// The word after `=~`, in which `|` and parentheses are plain.
    Regex,
    /// Inside the parentheses of `@(a|b)` or of a regex, up to the closing one.
    Group,
    DoubleQuoted,
    /// A heredoc's body, to the end of the text.
    Text,
    /// Inside `${x…}`, up to the closing brace.
    Operand {
        quoted: bool,
    },
    /// The `a` of `${x/a/b}`.
    Search,
    /// An expression or a subscript, up to the bracket that closes it.
    Arithmetic {
        open: u8,
        close: u8,
    },
}

impl Mode {
    pub const PARENTHESES: Self = Self::Arithmetic { open: b'(', close: b')' };
    pub const BRACKETS: Self = Self::Arithmetic { open: b'[', close: b']' };

    fn quoted(self) -> bool {
        use Mode::*;
        matches!(self, DoubleQuoted | Text | Operand { quoted: true } | Arithmetic { .. })
    }

    fn ends_at(self, byte: u8) -> bool {
        match self {
            Self::Word => is_boundary(byte),
            Self::Regex => is_boundary(byte) && byte != b'|',
            Self::Group => byte == b')',
            Self::DoubleQuoted => byte == b'"',
            Self::Text => false,
            Self::Operand { .. } => byte == b'}',
            Self::Search => byte == b'}' || byte == b'/',
            Self::Arithmetic { close, .. } => byte == close,
        }
    }

    /// What the end of the text leaves open.
    fn construct(self) -> Option<&'static str> {
        match self {
            Self::Word | Self::Regex | Self::Text => None,
            Self::DoubleQuoted => Some("a double quote"),
            Self::Operand { .. } | Self::Search => Some("a `${`"),
            Self::Group | Self::Arithmetic { close: b')', .. } => Some("a `(`"),
            Self::Arithmetic { .. } => Some("a `[`"),
        }
    }
}

/// Adds text, to the last part if that is of the same kind.
pub fn push_text(parts: &mut Vec<Part>, text: &str, quoted: bool) {
    match (parts.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Plain(last)), false) => last.push_str(text),
        (_, true) => parts.push(Part::Quoted(text.into())),
        (_, false) => parts.push(Part::Plain(text.into())),
    }
}

impl Lexer<'_> {
    /// Whether a word starts here, and not an operator or the end of a line.
    pub fn at_word(&mut self) -> bool {
        self.peek().is_some_and(|byte| !is_boundary(byte)) || self.sees("<(") || self.sees(">(")
    }

    pub fn word(&mut self, mode: Mode) -> Lexed<Word> {
        let start = self.at;
        let parts = self.parts(mode)?;
        Ok(Word { parts, span: self.span(start) })
    }

    /// Reads up to what ends `mode`, and leaves that unread.
    pub fn parts(&mut self, mode: Mode) -> Lexed<Vec<Part>> {
        let mut parts = Vec::with_capacity(1);
        self.read_parts(mode, &mut parts)?;
        self.budget.spend(PART_COST)?;
        Ok(parts)
    }

    fn read_parts(&mut self, mode: Mode, parts: &mut Vec<Part>) -> Lexed<()> {
        let quoted = mode.quoted();
        let reads_quotes = !matches!(mode, Mode::DoubleQuoted | Mode::Text);
        let mut brackets = 0_usize;
        loop {
            let Some(byte) = self.peek() else {
                return mode.construct().map_or(Ok(()), |what| Err(Stop::Unclosed(what)));
            };
            let count = parts.len();
            match byte {
                b'<' | b'>' if !quoted && self.eat_any(&["<(", ">("]).is_some() => {
                    let body = Box::new(self.substitution(")")?);
                    parts.push(Part::Process { body, written: byte == b'>' });
                }
                b'(' if opens_group(mode, parts) => self.enclosed(Mode::Group, parts)?,
                _ if brackets == 0 && mode.ends_at(byte) => return Ok(()),
                b'\\' => self.escaped(mode, parts),
                b'$' => self.dollar(quoted, reads_quotes, parts)?,
                b'`' => parts.push(self.backticks(mode)?),
                b'"' if reads_quotes => self.enclosed(Mode::DoubleQuoted, parts)?,
                b'\'' if reads_quotes => self.single_quoted(quoted, parts)?,
                _ => {
                    if let Mode::Arithmetic { open, close } = mode {
                        brackets =
                            brackets + usize::from(byte == open) - usize::from(byte == close);
                    }
                    if self.depth + brackets > MAX_NESTING {
                        return Err(Limit::Nesting.into());
                    }
                    let run = self.run_length(mode);
                    push_text(parts, &self.rest()[..run], quoted);
                    self.at += run;
                }
            }
            self.budget.spend(PART_COST / 2 * (parts.len() - count).min(2) + 8)?;
        }
    }

    /// How many bytes from here on are plain text, the first being so.
    fn run_length(&self, mode: Mode) -> usize {
        let ends = |&byte: &u8| match mode {
            Mode::Text => matches!(byte, b'\\' | b'$' | b'`'),
            Mode::DoubleQuoted => matches!(byte, b'\\' | b'$' | b'`' | b'"'),
            _ => is_boundary(byte) || b"\\$`\"'[]}/".contains(&byte),
        };
        let rest = self.rest().as_bytes();
        rest.iter().skip(1).position(ends).map_or(rest.len(), |length| length + 1)
    }

    /// Reads `"…"` or `(…)`, from its opening byte.
    fn enclosed(&mut self, mode: Mode, parts: &mut Vec<Part>) -> Lexed<()> {
        let count = parts.len();
        self.at += 1;
        if mode == Mode::Group {
            push_text(parts, "(", false);
            self.nested(|lexer| lexer.read_parts(mode, parts))?;
            push_text(parts, ")", false);
        } else {
            self.read_parts(mode, parts)?;
            if parts.len() == count {
                push_text(parts, "", true);
            }
        }
        self.at += 1;
        Ok(())
    }

    fn escaped(&mut self, mode: Mode, parts: &mut Vec<Part>) {
        self.at += 1;
        let Some(next) = self.take_char() else {
            self.left_open.get_or_insert(CONTINUATION);
            return push_text(parts, "\\", true);
        };
        let escapes = match next {
            '$' | '`' | '\\' => true,
            '"' => mode != Mode::Text,
            '}' => !matches!(mode, Mode::Text | Mode::DoubleQuoted),
            _ => !mode.quoted(),
        };
        if !escapes {
            push_text(parts, "\\", true);
        }
        push_text(parts, next.encode_utf8(&mut [0; 4]), true);
    }

    fn single_quoted(&mut self, within_quotes: bool, parts: &mut Vec<Part>) -> Lexed<()> {
        let length = self.rest()[1..].find('\'').ok_or(Stop::Unclosed("a single quote"))?;
        if within_quotes {
            // In `"${x:-'$(a)'}"` and `(( '$(a)' ))` the quotes pair up but protect nothing.
            parts.extend(self.inner(&self.rest()[..length + 2]).text()?);
        } else {
            push_text(parts, &self.rest()[1..=length], true);
        }
        self.at += length + 2;
        Ok(())
    }

    fn dollar(&mut self, quoted: bool, reads_quotes: bool, parts: &mut Vec<Part>) -> Lexed<()> {
        self.at += 1;
        match self.peek() {
            Some(b'\'') if reads_quotes => {
                let text = self.ansi_c()?;
                if quoted {
                    parts.extend(self.inner(&text).text()?);
                } else {
                    push_text(parts, &text, true);
                }
            }
            // `$"…"` is `"…"`, translated.
            Some(b'"') if reads_quotes => {}
            Some(b'(') => parts.push(match self.arithmetic()? {
                Some(expression) => expression,
                None => {
                    self.at += 1;
                    Part::command(Capture::Subshell, self.substitution(")")?, quoted)
                }
            }),
            Some(b'[') => parts.push(Part::Arithmetic(self.subscript()?)),
            _ => {
                if let Some(substitution) = self.braced_substitution(quoted)? {
                    parts.push(substitution);
                } else if let Some(parameter) = self.parameter(quoted)? {
                    parts.push(Part::Parameter { parameter, quoted });
                } else {
                    push_text(parts, "$", quoted);
                }
            }
        }
        Ok(())
    }

    /// Reads the `'…'` of `$'…'`.
    fn ansi_c(&mut self) -> Lexed<String> {
        self.at += 1;
        let start = self.at;
        loop {
            match self.take_char().ok_or(Stop::Unclosed("a single quote"))? {
                '\'' => break,
                '\\' => drop(self.take_char()),
                _ => {}
            }
        }
        let mut text = unescape(&self.source[start..self.at - 1]);
        text.truncate(text.find('\0').unwrap_or(text.len()));
        Ok(text)
    }

    /// Reads `((…))`. Where the parentheses close apart, as in `((a); b)`, they are subshells.
    pub fn arithmetic(&mut self) -> Lexed<Option<Part>> {
        self.attempt(|lexer| {
            if !lexer.eat("((") {
                return Ok(None);
            }
            let parts = lexer.nested(|lexer| lexer.parts(Mode::PARENTHESES))?;
            Ok(lexer.eat("))").then_some(Part::Arithmetic(parts)))
        })
    }

    /// Reads `[…]`, from its opening bracket.
    pub fn subscript(&mut self) -> Lexed<Vec<Part>> {
        self.at += 1;
        let parts = self.nested(|lexer| lexer.parts(Mode::BRACKETS))?;
        self.at += 1;
        Ok(parts)
    }

    /// Reads the `{ a; }` of `${ a; }`. Bash 5.3 runs nothing of one that is never closed, such as
    /// `${ a }`, so that is left to be read as older versions read it.
    fn braced_substitution(&mut self, quoted: bool) -> Lexed<Option<Part>> {
        self.attempt(|lexer| {
            let capture = match lexer.eat_any(&["{ ", "{\t", "{\n", "{|"]) {
                Some("{|") => Capture::Reply,
                Some(_) => Capture::CurrentShell,
                None => return Ok(None),
            };
            let left_open = lexer.left_open;
            match lexer.substitution("}") {
                Ok(commands) => Ok(Some(Part::command(capture, commands, quoted))),
                Err(Stop::Unclosed(_)) => {
                    lexer.left_open = left_open;
                    Ok(None)
                }
                Err(limit) => Err(limit),
            }
        })
    }

    /// Reads the commands of a substitution, and its `closer`.
    fn substitution(&mut self, closer: &'static str) -> Lexed<Node> {
        let outer = (std::mem::take(&mut self.pending), self.closer.replace(closer));
        let body = self.nested(|lexer| {
            let mut lines = Vec::new();
            while !lexer.eat(closer) {
                lexer.peek().ok_or(Stop::Unclosed("a `$(`"))?;
                lines.extend(lexer.line()?);
            }
            Ok(Node::Sequence(lines))
        });
        let unread = std::mem::replace(&mut self.pending, outer.0);
        self.pending.extend(unread);
        self.closer = outer.1;
        body
    }

    fn backticks(&mut self, mode: Mode) -> Lexed<Part> {
        self.at += 1;
        let mut code = String::new();
        loop {
            self.peek();
            match self.take_char().ok_or(Stop::Unclosed("a backtick"))? {
                '`' => break,
                '\\' => match self.take_char() {
                    Some(next @ ('$' | '`' | '\\')) => code.push(next),
                    Some('"') if mode == Mode::DoubleQuoted => code.push('"'),
                    next => code.extend(Some('\\').into_iter().chain(next)),
                },
                other => code.push(other),
            }
        }
        Ok(Part::command(Capture::Subshell, self.inner(&code).script()?, mode.quoted()))
    }
}

/// Whether a `(` here belongs to the word: in `@(a|b)`, in a regex, or in `let x=(1+2)`.
fn opens_group(mode: Mode, parts: &[Part]) -> bool {
    match (mode, parts.last()) {
        (Mode::Regex | Mode::Group, _) => true,
        (Mode::Word, Some(Part::Plain(text))) => text.ends_with(['?', '*', '+', '@', '!', '=']),
        _ => false,
    }
}
