//! Reads what follows the `$` of `$x` and `${x…}`.

use super::lexer::{Lexed, Lexer, is_name_byte};
use super::tree::Parameter;
use super::word::Mode;

const SPECIAL: &[&str] = &["@", "*", "#", "?", "-", "$", "!"];

/// Each comes before those that it starts with.
const OPERATORS: &[&str] = &[
    ":-", ":=", ":?", ":+", "-", "=", "?", "+", "##", "#", "%%", "%", "//", "/#", "/%", "/", "^^",
    "^", ",,", ",", "@", ":",
];

const PARAMETER_COST: usize = 160;

impl Lexer<'_> {
    /// Gives `None` where the `$` stands for itself.
    pub fn parameter(&mut self, quoted: bool) -> Lexed<Option<Box<Parameter>>> {
        self.budget.spend(PARAMETER_COST)?;
        if self.eat("{") {
            return self.nested(|lexer| lexer.braced(quoted)).map(|found| Some(Box::new(found)));
        }
        let name = match self.peek() {
            Some(b'0'..=b'9') => self.take_char().into_iter().collect(),
            _ => self.parameter_name(),
        };
        Ok((!name.is_empty()).then(|| Box::new(Parameter { name, ..Parameter::default() })))
    }

    fn parameter_name(&mut self) -> String {
        self.eat_any(SPECIAL).map_or_else(|| self.take_while(is_name_byte), String::from)
    }

    fn braced(&mut self, quoted: bool) -> Lexed<Parameter> {
        let mut parameter = Parameter::default();
        // In `${$(a)}` and `${$'}'}` the `$` starts an expansion and is no name.
        if !["$(", "${", "$'", "$\"", "$["].iter().any(|start| self.sees(start)) {
            parameter.name = self.parameter_name();
        }
        if matches!(&*parameter.name, "#" | "!") && self.peek().is_some_and(is_name_byte) {
            parameter.prefix = parameter.name.bytes().next();
            parameter.name = self.parameter_name();
        }
        if self.peek() == Some(b'[') {
            parameter.subscript = Some(self.subscript()?);
        }
        parameter.operator = self.eat_any(OPERATORS).unwrap_or_default();
        let mode = match parameter.operator.as_bytes() {
            [b'/', ..] => Mode::Search,
            // A pattern is read as unquoted text, also between double quotes.
            [b'#' | b'%' | b'^' | b',', ..] => Mode::Operand { quoted: false },
            [b':'] => Mode::Operand { quoted: true },
            _ => Mode::Operand { quoted },
        };
        parameter.operand = self.parts(mode)?;
        if self.eat("/") {
            parameter.replacement = self.parts(Mode::Operand { quoted: false })?;
        }
        self.at += 1;
        Ok(parameter)
    }
}
