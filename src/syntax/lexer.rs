//! A position in the text, and the ways to read a whole text from its start.

use std::rc::Rc;

use super::heredoc::Pending;
use super::limit::{Budget, Limit, MAX_NESTING};
use super::tree::{Capture, Node, Part, Problem, Span};
use super::word::Mode;

/// Why the lexer can't go on.
pub enum Stop {
    /// The text ends inside this construct.
    Unclosed(&'static str),
    Limit(Limit),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub type Lexed<T> = Result<T, Stop>;

pub const CONTINUATION: &str = "a backslash at the end of the line";

pub struct Lexer<'b> {
    pub source: Rc<str>,
    pub at: usize,
    pub depth: usize,
    pub budget: &'b Budget,
    /// Heredocs whose bodies start on the next line.
    pub pending: Vec<Pending>,
    /// The `)` or `}` that ends the substitution being read.
    pub closer: Option<&'static str>,
    /// The first construct that the end of the text left open.
    pub left_open: Option<&'static str>,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether an unquoted `byte` ends a word.
pub fn is_boundary(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'b> Lexer<'b> {
    pub fn new(source: Rc<str>, depth: usize, budget: &'b Budget) -> Self {
        let pending = Vec::new();
        Self { source, at: 0, depth, budget, pending, closer: None, left_open: None }
    }

    /// A lexer for text that stands inside this one's.
    pub fn inner(&self, text: &str) -> Self {
        Self::new(text.into(), self.depth + 1, self.budget)
    }

    /// Reads all of the text as commands. Like bash, it takes a line at a time, so that a fault
    /// in one hides nothing in those before it.
    pub fn script(&mut self) -> Result<Node, Limit> {
        self.budget.spend(2 * self.source.len() + 100)?;
        let mut lines = Vec::new();
        while self.at < self.source.len() {
            let start = self.at;
            match self.line() {
                Ok(line) => lines.extend(line),
                Err(stop) => lines.push(self.read_loosely(start, stop)?),
            }
        }
        Ok(Node::Sequence(lines))
    }

    /// Reads all of the text as a heredoc's body.
    pub fn text(&mut self) -> Result<Vec<Part>, Limit> {
        self.budget.spend(2 * self.source.len())?;
        self.parts(Mode::Text).or_else(|stop| {
            let start = self.source.find(['$', '`']).unwrap_or(0);
            Ok(vec![Part::command(Capture::Subshell, self.read_loosely(start, stop)?, true)])
        })
    }

    /// Reads the text from `start` on with all that can be left unclosed taken out of it. What the
    /// writer meant to quote can't be known, so all of it counts as commands.
    fn read_loosely(&mut self, start: usize, stop: Stop) -> Result<Node, Limit> {
        let what = match stop {
            Stop::Unclosed(what) => what,
            Stop::Limit(limit) => return Err(limit),
        };
        self.left_open.get_or_insert(what);
        self.at = self.source.len();
        let span = self.span(start);
        let loose = span.text().replace(['\'', '"', '{', '}', '[', ']'], "");
        let loose = loose.replace(['(', ')', '`'], ";").replace("<<", "<");
        let commands = vec![self.inner(&loose).script()?];
        let reason = format!("{what} is never closed");
        Ok(Node::Unread(Box::new(Problem { reason, span }), commands))
    }

    /// Runs `read` one level deeper.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Lexed<T>) -> Lexed<T> {
        if self.depth >= MAX_NESTING {
            return Err(Limit::Nesting.into());
        }
        self.depth += 1;
        let lexed = read(self);
        self.depth -= 1;
        lexed
    }

    /// Runs `read`, and goes back to where it started if that finds nothing.
    pub fn attempt<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Lexed<Option<T>>,
    ) -> Lexed<Option<T>> {
        let (start, pending) = (self.at, self.pending.len());
        let found = read(self)?;
        if found.is_none() {
            self.budget.spend(16 * (self.at - start))?;
            self.at = start;
            self.pending.truncate(pending);
        }
        Ok(found)
    }

    pub fn span(&self, start: usize) -> Span {
        Span { source: self.source.clone(), range: start..self.at }
    }

    pub fn rest(&self) -> &str {
        self.source.get(self.at..).unwrap_or_default()
    }

    /// The next byte, past any backslash-newline: bash drops those before it forms tokens.
    pub fn peek(&mut self) -> Option<u8> {
        let bytes = self.source.as_bytes();
        while bytes.get(self.at..self.at + 2) == Some(b"\\\n") {
            self.at += 2;
            if self.at == bytes.len() {
                self.left_open.get_or_insert(CONTINUATION);
            }
        }
        bytes.get(self.at).copied()
    }

    /// Takes the next character as it stands.
    pub fn take_char(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.at += next.len_utf8();
        Some(next)
    }

    /// Takes `token` if it comes next.
    pub fn eat(&mut self, token: &str) -> bool {
        self.peek();
        let start = self.at;
        for byte in token.bytes() {
            if self.peek() != Some(byte) {
                // Looking again at a long run of continuations is work too. An empty budget
                // stops the lexer at its next token.
                let _ = self.budget.spend(self.at - start);
                self.at = start;
                return false;
            }
            self.at += 1;
        }
        true
    }

    /// Takes the first of `tokens` that comes next.
    pub fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        let next = self.peek()?;
        tokens.iter().copied().find(|token| token.as_bytes()[0] == next && self.eat(token))
    }

    /// Takes the first of `words` that comes next as a whole word.
    pub fn eat_word(&mut self, words: &[&'static str]) -> Option<&'static str> {
        let next = self.peek()?;
        let start = self.at;
        words.iter().copied().find(|word| {
            let found =
                word.as_bytes()[0] == next && self.eat(word) && self.peek().is_none_or(is_boundary);
            if !found {
                self.at = start;
            }
            found
        })
    }

    pub fn sees(&mut self, token: &str) -> bool {
        self.peek();
        let start = self.at;
        let seen = self.eat(token);
        self.at = start;
        seen
    }

    /// Takes the longest run of ASCII bytes that `wanted` accepts.
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> String {
        let mut taken = String::new();
        while let Some(byte) = self.peek().filter(|&byte| wanted(byte)) {
            taken.push(byte.into());
            self.at += 1;
        }
        taken
    }

    /// Skips blanks and a comment, up to the next token or newline.
    pub fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
        if self.peek() == Some(b'#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    /// Skips blanks, comments and newlines.
    pub fn skip_lines(&mut self) -> Lexed<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_heredocs()?;
            self.skip_blanks();
        }
        Ok(())
    }
}
