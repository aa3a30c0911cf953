//! Reads a simple command: its assignments, words and redirects.

use super::lexer::{Lexed, Lexer, Stop, is_name_byte};
use super::tree::{Assigned, Assignment, Part, Redirect, Simple, Span, Stream, Target};
use super::word::Mode;

/// The builtins whose arguments are read as assignments.
const DECLARES: &[&str] = &["export", "declare", "typeset", "local", "readonly"];

/// Each comes before those that it starts with.
const REDIRECTS: &[&str] = &["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">"];

const SIMPLE_COST: usize = 200;

impl Lexer<'_> {
    /// Reads up to the next operator. Where one comes first, the command is empty.
    pub fn simple(&mut self) -> Lexed<Simple> {
        self.budget.spend(SIMPLE_COST)?;
        let (mut assignments, mut declarations) = (Vec::new(), Vec::new());
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        let (mut range, mut declares) = (self.at..self.at, false);
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if !self.at_word() {
                let span = Span { source: self.source.clone(), range };
                words.shrink_to_fit();
                return Ok(Simple { assignments, words, declarations, redirects, span });
            } else if (words.is_empty() || declares)
                && let Some(assignment) = self.attempt(|lexer| lexer.assignment(declares))?
            {
                if declares { &mut declarations } else { &mut assignments }.push(assignment);
            } else {
                let word = self.word(Mode::Word)?;
                declares |= words.is_empty() && word.plain().is_some_and(|w| DECLARES.contains(&w));
                words.push(word);
            }
            range.end = self.at;
            self.skip_blanks();
        }
    }

    fn assignment(&mut self, is_argument: bool) -> Lexed<Option<Assignment>> {
        let start = self.at;
        let name = self.take_while(is_name_byte);
        if !super::is_name(&name) {
            return Ok(None);
        }
        let mut subscript = None;
        if self.peek() == Some(b'[') {
            // Only before the command's name does a subscript run across blanks and operators.
            if is_argument && !self.bracket_closes_within_word() {
                return Ok(None);
            }
            subscript = Some(self.subscript()?);
        }
        let Some(operator) = self.eat_any(&["=", "+="]) else { return Ok(None) };
        self.budget.spend(4 * SIMPLE_COST)?;
        let value = if self.eat("(") {
            self.nested(|lexer| lexer.array(&mut subscript))?
        } else {
            Assigned::Scalar(self.word(Mode::Word)?)
        };
        let append = operator == "+=";
        Ok(Some(Assignment { name, subscript, append, value, span: self.span(start) }))
    }

    fn bracket_closes_within_word(&self) -> bool {
        let ends = |c| matches!(c, ']' | ' ' | '\t' | '\n' | ';' | '&' | '|');
        self.rest().matches(ends).next() == Some("]")
    }

    /// Reads the elements after `x=(`, and the closing parenthesis.
    fn array(&mut self, keys: &mut Option<Vec<Part>>) -> Lexed<Assigned> {
        let mut elements = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat(")") {
                // In `x=(a)b` the word goes on.
                if self.at_word() {
                    elements.push(self.word(Mode::Word)?);
                }
                return Ok(Assigned::Array(elements));
            }
            if !self.at_word() {
                return Err(Stop::Unclosed("an array's `(`"));
            }
            if self.peek() == Some(b'[') {
                let key = self.attempt(|lexer| {
                    let key = lexer.subscript()?;
                    Ok(lexer.eat_any(&["=", "+="]).map(|_| key))
                })?;
                keys.get_or_insert_default().extend(key.into_iter().flatten());
            }
            elements.push(self.word(Mode::Word)?);
        }
    }

    pub fn redirect(&mut self) -> Lexed<Option<Redirect>> {
        if !matches!(self.peek(), Some(b'<' | b'>' | b'&' | b'{' | b'0'..=b'9')) {
            return Ok(None);
        }
        self.attempt(|lexer| {
            let Some((stream, operator)) = lexer.redirect_operator() else { return Ok(None) };
            lexer.budget.spend(SIMPLE_COST)?;
            lexer.skip_blanks();
            let target = match operator {
                "<<" | "<<-" if lexer.at_word() => lexer.heredoc(operator == "<<-")?,
                "<<<" => Target::HereString(lexer.word(Mode::Word)?),
                "<" => Target::Read(lexer.word(Mode::Word)?),
                "<&" | ">&" => {
                    // `>&-` ends at the dash: `>&-a` runs `a`.
                    let start = lexer.at;
                    Target::Duplicate(if lexer.eat("-") {
                        let parts = vec![Part::Plain("-".into())];
                        super::Word { parts, span: lexer.span(start) }
                    } else {
                        lexer.word(Mode::Word)?
                    })
                }
                _ => Target::Write(lexer.word(Mode::Word)?),
            };
            Ok(Some(Redirect { stream, target }))
        })
    }

    fn redirect_operator(&mut self) -> Option<(Stream, &'static str)> {
        if let Some(operator) = self.eat_any(&["&>>", "&>"]) {
            return Some((Stream::Output, operator));
        }
        let descriptor = if self.eat("{") {
            let name = self.take_while(is_name_byte);
            (super::is_name(&name) && self.eat("}")).then_some(name)?
        } else {
            self.take_while(|byte| byte.is_ascii_digit())
        };
        if self.sees("<(") || self.sees(">(") {
            return None;
        }
        let operator = self.eat_any(REDIRECTS)?;
        let stream = match descriptor.as_str() {
            "" if operator.starts_with('<') => Stream::Input,
            "0" => Stream::Input,
            "" | "1" => Stream::Output,
            _ => Stream::Other,
        };
        Some((stream, operator))
    }
}
