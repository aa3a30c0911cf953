//! `$x` and `${x…}`.

use super::edit::slice;
use super::expand::Form;
use super::state::{DIRECTORY, POSITIONAL, Value};
use super::text::*;
use super::walk::{Walk, Walked};
use crate::syntax::{self, Parameter};

/// One value that a parameter can have: a string, or the elements of `${x[@]}`.
struct Selected {
    items: Vec<String>,
    /// Nothing is known of the variable, not even whether it is set.
    unknown: bool,
}

impl Selected {
    fn text(text: impl Into<String>) -> Self {
        Self { items: vec![text.into()], unknown: false }
    }
}

impl Walk<'_> {
    /// The marked texts that `parameter` can expand to.
    pub fn parameter(
        &mut self,
        parameter: &Parameter,
        quoted: bool,
        form: Form,
    ) -> Walked<Vec<String>> {
        let subscript = match parameter.subscript.as_deref() {
            Some(parts) => self.deeper(|walk| walk.arithmetic(parts))?,
            None => None,
        };
        let mut values = self.select(&parameter.name, subscript.as_deref())?;
        let mut separate = parameter.name == "@" || subscript.as_deref() == Some("@");
        match parameter.prefix {
            Some(b'!') if !separate => {
                let names: Vec<_> = values.drain(..).map(|value| value.items.concat()).collect();
                for name in names {
                    self.subscripts(&name)?;
                    values.extend(self.select(&name, None)?);
                }
            }
            Some(_) => (values, separate) = (vec![Selected::text(SOME)], false),
            None => {}
        }
        let mut texts = Vec::new();
        if !parameter.operator.is_empty() {
            values = self.deeper(|walk| walk.operate(parameter, values, form, &mut texts))?;
        }
        for Selected { items, unknown } in values {
            let marked = if form == Form::Fields && (separate || !quoted) {
                // An unknown `"$@"` may be no word at all.
                let marked =
                    items.iter().map(|item| self.substituted(item, quoted && !unknown, form));
                marked.collect::<Vec<_>>().join(SPLIT.encode_utf8(&mut [0; 4]))
            } else {
                self.substituted(&items.join(" "), quoted, form)
            };
            texts.push(marked);
        }
        Ok(texts)
    }

    fn select(&self, name: &str, subscript: Option<&str>) -> Walked<Vec<Selected>> {
        if let Some(last) = self.last_argument.as_ref().filter(|_| name == "_") {
            return self.budget.spend(last.len()).map(|()| vec![Selected::text(last)]);
        }
        let position = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let whole = matches!(name, "@" | "*") || matches!(subscript, Some("@" | "*"));
        let key = match name {
            "PWD" => DIRECTORY,
            _ if position.is_some() || name == "*" => POSITIONAL,
            _ => name,
        };
        let mut selected = Vec::new();
        for value in self.state.get(key).iter() {
            let Some(words) = value.words() else {
                selected.push(Selected { items: vec![UNKNOWN.into()], unknown: true });
                continue;
            };
            let index = position.or(subscript.map_or(Some(0), |index| index.parse().ok()));
            let before = selected.len();
            match index.map(|index| words.get(index)) {
                _ if whole => selected.push(Selected { items: words.to_vec(), unknown: false }),
                Some(Some(word)) => selected.push(Selected::text(word)),
                // A glob or an unknown word among them may have been any number of words.
                Some(None) if subscript.is_none() || words.is_empty() => {
                    let last = words.last().filter(|last| !is_literal(last));
                    selected.push(Selected {
                        items: last.into_iter().cloned().collect(),
                        unknown: false,
                    });
                }
                _ if words.is_empty() => selected.push(Selected::text("")),
                _ => selected.extend(words.iter().map(Selected::text)),
            }
            let items = selected[before..].iter().flat_map(|value| &value.items);
            self.budget.spend(items.map(|item| item.len() + 50).sum())?;
        }
        Ok(selected)
    }

    /// Applies the operator. Where its operand takes a value's place, that goes to `texts`.
    fn operate(
        &mut self,
        parameter: &Parameter,
        values: Vec<Selected>,
        form: Form,
        texts: &mut Vec<String>,
    ) -> Walked<Vec<Selected>> {
        let operator = parameter.operator;
        if operator.ends_with(['-', '=', '?', '+']) {
            return self.test_if_set(parameter, values, form, texts);
        }
        let is_pattern = operator.starts_with(['#', '%', '/']);
        let operands =
            self.parts(&parameter.operand, if is_pattern { Form::Pattern } else { Form::Text })?;
        let replacements = self.part_texts(&parameter.replacement)?;
        let is_list = matches!(&*parameter.name, "@" | "*") || parameter.subscript.is_some();
        // A text with holes can't be edited, but what it is where they are empty can.
        let emptied = values.iter().filter_map(|value| match &value.items[..] {
            [text] if text.contains(UNKNOWN) && !may_be_empty(text) => {
                Some(Selected::text(text.replace(UNKNOWN, "")))
            }
            _ => None,
        });
        let emptied: Vec<_> = emptied.collect();
        let mut results = Vec::new();
        for value in values.iter().chain(&emptied) {
            for (operand, replacement) in
                operands.iter().flat_map(|o| replacements.iter().map(move |r| (o, r)))
            {
                let operand = self.finish(operand);
                let mut items = Vec::new();
                if operator == ":" && is_list && !value.unknown {
                    // `${@:1}` starts at `$1`.
                    let zero = parameter.subscript.is_none().then(|| String::from("bash"));
                    let all: Vec<_> = zero.into_iter().chain(value.items.iter().cloned()).collect();
                    items = slice(&all, &operand).unwrap_or(&value.items).to_vec();
                } else {
                    for item in &value.items {
                        items.push(self.edit(item, operator, &operand, replacement)?);
                    }
                }
                self.budget.spend(items.iter().map(|item| item.len() + 50).sum::<usize>() + 50)?;
                results.push(Selected { items, unknown: value.unknown });
            }
        }
        Ok(results)
    }

    /// `${x:-a}`, `${x:=a}`, `${x:?a}` and `${x:+a}`, with the colon or without.
    fn test_if_set(
        &mut self,
        parameter: &Parameter,
        mut values: Vec<Selected>,
        form: Form,
        texts: &mut Vec<String>,
    ) -> Walked<Vec<Selected>> {
        let (operator, colon) = (parameter.operator, parameter.operator.starts_with(':'));
        let may_lack = values.iter().any(|value| match colon {
            true => value.items.iter().all(|item| may_be_empty(item)),
            false => value.unknown || value.items.is_empty(),
        });
        values.retain(|value| value.items.iter().any(|item| !colon || !item.is_empty()));
        for value in values.iter_mut().filter(|value| colon && value.items.len() == 1) {
            *value = Selected::text(non_empty(&value.items[0]));
        }
        let assigns = operator.ends_with('=');
        let operand = self.parts(&parameter.operand, if assigns { Form::Text } else { form })?;
        if operator.ends_with('+') {
            texts.extend(operand.into_iter().filter(|_| !values.is_empty()));
            return Ok(may_lack.then(|| Selected::text("")).into_iter().collect());
        }
        if may_lack && operator.ends_with('-') {
            texts.extend(operand);
        } else if may_lack {
            if assigns {
                values.extend(operand.iter().map(|text| Selected::text(self.finish(text))));
            } else if values.is_empty() {
                values.push(Selected::text(SOME));
            }
            // The code after `${x:?}` runs only if `x` has a value.
            let known = values.iter().map(|value| Value::text(value.items.concat())).collect();
            if parameter.name == "1" && *self.state.get(POSITIONAL) == [Value::Unknown] {
                self.state
                    .set(POSITIONAL, vec![Value::Words([SOME.into(), UNKNOWN.into()].into())]);
            } else if parameter.subscript.is_none() && syntax::is_name(&parameter.name) {
                self.state.set(&parameter.name, known);
            }
        }
        Ok(values)
    }

    /// The lists that `"$@"` can be.
    pub fn positional_lists(&self) -> Vec<Vec<String>> {
        let list = |value: &Value| value.words().map_or(vec![UNKNOWN.into()], <[_]>::to_vec);
        self.state.get(POSITIONAL).iter().map(list).collect()
    }
}
