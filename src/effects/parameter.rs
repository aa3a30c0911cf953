//! `$x` and `${x…}`, and the places where bash evaluates a value again.

use super::expand::Form;
use super::glob::{Name, matches};
use super::state::{DIRECTORY, POSITIONAL, Value};
use super::text::*;
use super::walk::{Walk, Walked};
use crate::syntax::{self, Parameter, Part, Word};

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
        let mut results = Vec::new();
        for value in &values {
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

    /// Applies an operator that edits a string.
    fn edit(
        &mut self,
        text: &str,
        operator: &str,
        operand: &str,
        replacement: &str,
    ) -> Walked<String> {
        if (operator, operand) == ("@", "P") {
            return self.prompt(text);
        }
        if operator.starts_with('%') && operand == "/" {
            return Ok(text.strip_suffix('/').unwrap_or(text).into());
        }
        if !is_literal(text) || operand.contains([UNKNOWN, SOME, ANY]) {
            return Ok(edited(&[text, operand].concat()));
        }
        let first = text.chars().next().map_or(0, char::len_utf8);
        Ok(match (operator, operand) {
            ("^^", _) | ("@", "U") => text.to_uppercase(),
            (",,", _) | ("@", "L") => text.to_lowercase(),
            ("^", _) | ("@", "u") => text[..first].to_uppercase() + &text[first..],
            (",", _) => text[..first].to_lowercase() + &text[first..],
            ("@", "Q") => super::shells::quote(text),
            ("@", "E") => syntax::unescape(text),
            ("@", _) => UNKNOWN.into(),
            (":", _) => {
                let chars: Vec<char> = text.chars().collect();
                slice(&chars, operand).map_or(UNKNOWN.into(), String::from_iter)
            }
            _ => self.cut(text, operator, operand, replacement)?,
        })
    }

    /// Removes or replaces what `pattern` matches.
    fn cut(&self, text: &str, operator: &str, pattern: &str, replacement: &str) -> Walked<String> {
        let searches = matches!(operator, "/" | "//");
        if searches && is_literal(pattern) {
            let most = if operator == "/" { 1 } else { usize::MAX };
            let most = if pattern.is_empty() { 0 } else { most };
            let size = text.matches(pattern).take(most).count().saturating_mul(replacement.len());
            let fits = size < MAX_VALUE_BYTES;
            return Ok(if fits { text.replacen(pattern, replacement, most) } else { ANY.into() });
        }
        // Each end of a match is tried, and when searching each start too.
        let tries = (text.len() + 1).saturating_pow(if searches { 2 } else { 1 });
        let work =
            tries.saturating_mul((text.len() + 16) * (pattern.len() + replacement.len() + 4));
        if work > 8 * MAX_VALUE_BYTES {
            return Ok(ANY.into());
        }
        self.budget.spend(work / 8)?;
        let pattern = Name::of(pattern);
        let cuts = |text: &str| -> Vec<_> {
            (0..=text.len()).filter(|&at| text.is_char_boundary(at)).collect()
        };
        let head = |text: &str, longest: bool| {
            let mut ends = cuts(text).into_iter().filter(|&at| matches(&pattern, &text[..at]));
            if longest { ends.next_back() } else { ends.next() }
        };
        let mut starts = cuts(text).into_iter().filter(|&at| matches(&pattern, &text[at..]));
        let edited = match operator {
            "#" | "##" | "/#" => {
                head(text, operator != "#").map(|at| [replacement, &text[at..]].concat())
            }
            "%" => starts.next_back().map(|at| text[..at].into()),
            "%%" | "/%" => starts.next().map(|at| [&text[..at], replacement].concat()),
            _ => {
                let (mut edited, mut rest) = (String::new(), text);
                while let Some(next) = rest.chars().next() {
                    let Some(end) = head(rest, true).filter(|&end| end > 0) else {
                        edited.push(next);
                        rest = &rest[next.len_utf8()..];
                        continue;
                    };
                    edited.push_str(replacement);
                    rest = &rest[end..];
                    if operator == "/" {
                        break;
                    }
                }
                Some(edited + rest)
            }
        };
        Ok(edited.unwrap_or_else(|| text.into()))
    }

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

    /// The lists that `"$@"` can be.
    pub fn positional_lists(&self) -> Vec<Vec<String>> {
        let list = |value: &Value| value.words().map_or(vec![UNKNOWN.into()], <[_]>::to_vec);
        self.state.get(POSITIONAL).iter().map(list).collect()
    }
}

/// The part of `all` that `offset` or `offset:length` selects, where those are plain numbers.
fn slice<'a, T>(all: &'a [T], bounds: &str) -> Option<&'a [T]> {
    let number = |text: &str| text.trim_matches([' ', '(', ')']).parse::<isize>().ok();
    let from_end = |n: isize| all.len().saturating_add_signed(n);
    let (offset, length) = bounds.split_once(':').map_or((bounds, None), |(a, b)| (a, Some(b)));
    let offset = if offset.is_empty() { 0 } else { number(offset)? };
    let start = usize::try_from(offset).unwrap_or_else(|_| from_end(offset));
    let end = match length {
        None => all.len(),
        Some(length) => {
            let length = number(length)?;
            usize::try_from(length).map_or_else(|_| from_end(length), |n| start.saturating_add(n))
        }
    };
    Some(all.get(start..end.min(all.len())).unwrap_or_default())
}
