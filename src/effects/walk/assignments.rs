//! Assignments, by themselves and as the arguments of `export`, `local` and their like.

use super::{ExpandedCommand, Walk, Walked};
use crate::effects::state::{Key, Value};
use crate::syntax::{Assigned, Assignment, Span, is_name};
use crate::text::{Field, Hole, MAX_TEXT_BYTES, Text};
use crate::work::Costly;

/// How many words of options a declaring builtin is searched for.
const MAX_OPTIONS: usize = 8;

impl Walk<'_> {
    /// Gives one of the values assigned, as text.
    pub(super) fn assign(&mut self, assignment: &Assignment) -> Walked<Text> {
        let Assignment { name, subscript, append, value, span } = assignment;
        self.findings.point_at(span);
        let index = match subscript {
            Some(parts) => self.arithmetic(parts)?.as_str().parse().ok(),
            None => Some(0),
        };
        let lists = match value {
            Assigned::Scalar(word) => {
                self.texts(word)?.into_iter().map(|text| vec![text]).collect()
            }
            Assigned::Array(words) => self.word_lists(words)?,
        };
        let sets_element = subscript.is_some() && matches!(value, Assigned::Scalar(_));
        let mut values = Vec::new();
        if *append || sets_element {
            for old in self.state.variable(name).iter() {
                for new in &lists {
                    values.push(amended(old, assignment, index, new).paid(self.budget)?);
                }
            }
        } else {
            values.extend(lists.iter().map(|words| Value::Words(words[..].into())));
        }
        self.state.set(Key::variable(name), values);
        for text in lists.iter().flatten() {
            self.hook(name, text, span)?;
        }
        Ok(Text::join(&lists[0], " "))
    }

    /// Walks a value that the shell will run by itself because of the variable that holds it.
    fn hook(&mut self, name: &str, text: &Text, span: &Span) -> Walked {
        match name {
            "PROMPT_COMMAND" => {
                let code = Field::new(text.clone(), span);
                self.via(name, |walk| walk.subshell(|walk| walk.code(&code)))
            }
            "PS0" | "PS1" | "PS2" | "PS4" => {
                self.via(name, |walk| walk.expand_again(text).map(drop))
            }
            _ => Ok(()),
        }
    }

    /// Applies an assignment that is an argument of the declaring builtin `words`, and gives it as
    /// a word.
    pub(super) fn declare(&mut self, words: &[Field], assignment: &Assignment) -> Walked<Field> {
        let name = assignment.name.as_str();
        if declares_locals(words) {
            self.make_local(Key::variable(name));
        }
        let value = self.assign(assignment)?;
        if has_flag(words, 'n') && words[0].text != "export" {
            self.state.set(Key::variable(name), self.state.variable(value.as_str()).to_vec());
        }
        if value.as_str().starts_with('(') && (has_flag(words, 'a') || has_flag(words, 'A')) {
            self.expand_again(&value)?;
        }
        Ok(Field::new(Text::from(name) + "=" + &value, &assignment.span))
    }

    /// Handles the arguments of a declaring builtin, but for the values that are assigned already.
    pub(super) fn declare_words(&mut self, command: &ExpandedCommand) -> Walked {
        let words = command.words;
        for (index, word) in words.iter().enumerate().skip(1) {
            let (name, value) = match word.text.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (word.text.clone(), None),
            };
            self.subscripts(&name)?;
            let name = name.as_str();
            if has_flag(words, 'f') {
                self.state.export(Key::Function(name.into()));
                continue;
            }
            if !is_name(name) {
                continue;
            }
            if index + command.assigned < words.len() {
                // A new local has no value, whatever it hides.
                let is_new = declares_locals(words) && self.make_local(Key::variable(name));
                match value {
                    Some(value) => self.state.set_variable(name, Value::text(value)),
                    None if is_new && !has_flag(words, 'I') => {
                        self.state.set_variable(name, Value::unset())
                    }
                    None => {}
                }
            }
            let is_export = words[0].text == "export";
            if (is_export && has_flag(words, 'n')) || words[1].text == "+x" {
                self.state.unexport(Key::variable(name));
            } else if is_export || has_flag(words, 'x') {
                self.state.export(Key::variable(name));
            }
        }
        Ok(())
    }
}

/// `old` after an assignment that adds `new` to it, or sets its element at `index`.
fn amended(old: &Value, assignment: &Assignment, index: Option<usize>, new: &[Text]) -> Value {
    let is_array = matches!(assignment.value, Assigned::Array(_));
    let mut words = match old.words() {
        Some(words) => words.to_vec(),
        None if is_array || assignment.subscript.is_none() => vec![Hole::Unknown.into()],
        None => Vec::new(),
    };
    match index.filter(|_| !is_array).and_then(|index| words.get_mut(index)) {
        Some(word) if word.len() > MAX_TEXT_BYTES => *word = Hole::Anything.into(),
        Some(word) if assignment.append => *word += &Text::join(new, ""),
        Some(word) => *word = Text::join(new, ""),
        None => words.extend_from_slice(new),
    }
    Value::Words(words.into())
}

/// Whether, in a function, the declaring builtin `words` makes its variables local.
fn declares_locals(words: &[Field]) -> bool {
    let is_declare = |first: &Field| !matches!(first.as_str(), "export" | "readonly");
    words.first().is_some_and(is_declare)
        && !['g', 'p', 'F'].iter().any(|&letter| has_flag(words, letter))
}

fn has_flag(words: &[Field], letter: char) -> bool {
    let options = words.iter().skip(1).take(MAX_OPTIONS).map(Field::as_str);
    options.take_while(|word| word.starts_with('-')).any(|word| word.contains(letter))
}
