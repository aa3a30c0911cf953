//! The places where bash evaluates a value again: arithmetic, subscripts and prompts.

use super::state::Value;
use super::text::{SOME, UNKNOWN};
use super::walk::{Walk, Walked};
use crate::syntax::{self, Part, Word};

impl Walk<'_> {
    /// Walks an expression, and gives its text if it has just one.
    pub fn arithmetic(&mut self, expression: &[Part]) -> Walked<Option<String>> {
        let mut texts = self.part_texts(expression)?;
        for text in &texts {
            self.evaluate(text)?;
        }
        Ok(if texts.len() == 1 { texts.pop() } else { Some(UNKNOWN.into()) })
    }

    /// Walks the evaluation of an expression whose substitutions are done.
    pub fn evaluate(&mut self, expression: &str) -> Walked {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let mut rest = expression;
        while let Some(start) = rest.find(is_name) {
            let end =
                rest[start..].find(|c| !is_name(c)).map_or(rest.len(), |length| start + length);
            let name = &rest[start..end];
            rest = rest[end..].trim_start();
            self.budget.spend(50)?;
            if !syntax::is_name(name) {
                continue;
            }
            for text in self.state.get(name).iter().filter_map(Value::first) {
                self.subscripts(text)?;
            }
            if ["=", "+=", "-=", "++", "--"].iter().any(|op| rest.starts_with(op))
                && !rest.starts_with("==")
            {
                self.state.set(name, vec![Value::text(SOME)]);
            }
        }
        Ok(())
    }

    /// Bash expands the subscript in `a[…]` wherever it takes a string for a variable's name.
    pub fn subscripts(&mut self, text: &str) -> Walked {
        self.budget.spend(text.len() / 8)?;
        match text.split_once('[') {
            Some((name, rest)) if syntax::is_name(name) => self.prompt(rest).map(drop),
            _ => Ok(()),
        }
    }

    /// Expands a value again, as bash does with a prompt.
    pub fn prompt(&mut self, text: &str) -> Walked<String> {
        if !text.contains(['$', '`']) {
            return Ok(text.into());
        }
        let parts = syntax::parse_text(text, self.depth, self.budget)?;
        Ok(self.deeper(|walk| walk.part_texts(&parts))?.concat())
    }

    /// `[[ … ]]` or `(( … ))`.
    pub fn test(&mut self, words: &[Word]) -> Walked {
        let evaluates = ["-v", "-eq", "-ne", "-lt", "-le", "-gt", "-ge"];
        let evaluates = words.iter().filter_map(Word::plain).any(|word| evaluates.contains(&word));
        for word in words {
            for text in self.texts(word)?.iter().filter(|_| evaluates) {
                self.subscripts(text)?;
            }
        }
        Ok(())
    }
}
