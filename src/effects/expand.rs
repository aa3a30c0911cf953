//! Forms words as bash does: substitutions, braces, `~`, splitting and globs. A word gives one
//! result for each combination of the values that its variables can have.

use super::braces;
use super::invocation::Field;
use super::state::{DIRECTORY, Value};
use super::text::*;
use super::walk::{FIELD_COST, Input, Walk, Walked};
use crate::syntax::{self, Node, Part, Word};

/// What a word is expanded for.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Arguments: unquoted text is split, and its braces and globs are active.
    Fields,
    /// The pattern of `${x#…}`: only its globs are active.
    Pattern,
    /// One string, as for an assignment.
    Text,
}

/// The first descriptor that stands for a `<(…)`.
pub const FIRST_SUBSTITUTED_FILE: usize = 63;

impl Walk<'_> {
    /// The lists of fields that `words` can expand to.
    pub fn fields(&mut self, words: &[Word]) -> Walked<Vec<Vec<Field>>> {
        let mut lists = vec![Vec::with_capacity(words.len())];
        for word in words {
            let mut choices = self.word_fields(word)?;
            if choices.len() > 1 && choices.len() * lists.len() > MAX_ALTERNATIVES {
                // A command that gets all of the word's values does no less than with any one. But
                // a wrapper would run only the first of them.
                let is_wrapped = lists.iter().any(|list: &Vec<Field>| self.may_run_more(list));
                let any = Field { text: ANY.into(), vanishes: false, span: word.span.clone() };
                choices = vec![if is_wrapped { vec![any] } else { choices.concat() }];
            }
            if let ([list], [choice]) = (&mut lists[..], &mut choices[..]) {
                list.append(choice);
                continue;
            }
            let size = |list: &Vec<Field>| list.iter().map(|f| f.text.len() + FIELD_COST).sum();
            let sizes =
                |lists: &[Vec<Field>]| lists.iter().map(size).fold(0, usize::saturating_add);
            self.budget.spend(sizes(&choices) * lists.len())?;
            if let [choice] = &choices[..] {
                lists.iter_mut().for_each(|list| list.extend_from_slice(choice));
            } else {
                self.budget.spend(sizes(&lists) * (choices.len() - 1))?;
                let extend = |list: &Vec<Field>| -> Vec<_> {
                    choices.iter().map(|choice| [&list[..], choice].concat()).collect()
                };
                lists = lists.iter().flat_map(extend).collect();
            }
        }
        Ok(lists)
    }

    /// Like [`Self::fields`], for the text alone.
    pub fn word_lists(&mut self, words: &[Word]) -> Walked<Vec<Vec<String>>> {
        let texts = |list: Vec<Field>| list.into_iter().map(|field| field.text).collect();
        Ok(self.fields(words)?.into_iter().map(texts).collect())
    }

    fn word_fields(&mut self, word: &Word) -> Walked<Vec<Vec<Field>>> {
        let field = |text, vanishes| Field { text, vanishes, span: word.span.clone() };
        self.budget.spend(FIELD_COST)?;
        match &word.parts[..] {
            [Part::Plain(text)] if text.contains(['*', '?', '[', '{', '~', '(']) => {}
            [Part::Plain(text) | Part::Quoted(text)] => {
                self.budget.spend(text.len())?;
                return Ok(vec![vec![field(text.clone(), false)]]);
            }
            _ => {}
        }
        self.point_at(&word.span);
        let mut choices = Vec::new();
        for marked in self.parts(&word.parts, Form::Fields)? {
            let braced = match marked.contains(OPEN) {
                true => self.braces(&marked)?,
                false => vec![braces::deactivate(&marked)],
            };
            let mut fields = Vec::new();
            for text in braced.iter().flat_map(|text| text.split(SPLIT)).filter(|t| !t.is_empty()) {
                self.budget.spend(FIELD_COST + text.len())?;
                fields.push(field(self.finish(text), may_be_empty(text)));
            }
            choices.push(fields);
        }
        Ok(choices)
    }

    fn braces(&self, marked: &str) -> Walked<Vec<String>> {
        let words = braces::expand(marked);
        // Finding that they are too many is as much work as the longest list.
        let work =
            words.as_ref().map_or(4 * MAX_VALUE_BYTES, |words| 4 * marked.len() * words.len());
        self.budget.spend(work)?;
        Ok(words.unwrap_or_else(|| vec![ANY.into()]))
    }

    /// The strings that `word` can expand to where it isn't split.
    pub fn texts(&mut self, word: &Word) -> Walked<Vec<String>> {
        self.point_at(&word.span);
        self.part_texts(&word.parts)
    }

    pub fn part_texts(&mut self, parts: &[Part]) -> Walked<Vec<String>> {
        Ok(self.parts(parts, Form::Text)?.iter().map(|text| self.finish(text)).collect())
    }

    /// Expands `~`, and takes out the marks that only forming a word needs.
    pub fn finish(&self, marked: &str) -> String {
        if marked.is_ascii() {
            return marked.into();
        }
        let expanded = marked.split_once(TILDE).and_then(|(before, after)| {
            let in_place =
                before.is_empty() || before.strip_suffix('=').is_some_and(syntax::is_name);
            let (user, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
            Some([before, &self.home(user).filter(|_| in_place)?, rest].concat())
        });
        let text = expanded.as_deref().unwrap_or(marked).chars().filter(|&c| c != KEEP);
        text.map(|c| if c == TILDE { '~' } else { c }).collect()
    }

    /// What `~user` stands for.
    pub fn home(&self, user: &str) -> Option<String> {
        let variable = match user {
            "" => "HOME",
            "+" => DIRECTORY,
            "-" => "OLDPWD",
            "root" => return Some("/root".into()),
            _ => {
                let is_name = user.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
                return is_name.then(|| format!("/home/{user}"));
            }
        };
        let values = self.state.get(variable);
        let home = values.iter().find_map(Value::first).filter(|home| home.len() <= PATH_MAX);
        let _ = self.budget.spend(home.map_or(0, str::len));
        Some(home.map_or(SOME.into(), String::from))
    }

    /// The marked texts that `parts` can expand to.
    pub fn parts(&mut self, parts: &[Part], form: Form) -> Walked<Vec<String>> {
        let mut texts = vec![String::new()];
        for part in parts {
            let mut choices = match part {
                Part::Plain(text) => vec![plain(text, form)],
                Part::Quoted(text) => vec![self.substituted(text, true, form)],
                Part::Parameter { parameter, quoted } => {
                    self.parameter(parameter, *quoted, form)?
                }
                Part::Command { body, quoted } => {
                    let outputs = self.command_substitution(body)?;
                    outputs.iter().map(|text| self.substituted(text, *quoted, form)).collect()
                }
                Part::Process { body, written } => vec![self.process_substitution(body, *written)?],
                Part::Arithmetic(expression) => {
                    self.deeper(|walk| walk.arithmetic(expression))?;
                    vec![SOME.into()]
                }
            };
            if choices.len() > 1 {
                choices.sort_unstable();
                choices.dedup();
            }
            let bytes = |texts: &[String]| texts.iter().map(|text| text.len() + 16).sum::<usize>();
            let added = bytes(&choices) * texts.len() + bytes(&texts) * (choices.len() - 1);
            let size = added + bytes(&texts);
            if texts.len() * choices.len() > MAX_ALTERNATIVES || size > MAX_VALUE_BYTES + 64 {
                self.budget.spend(bytes(&choices))?;
                texts = vec![ANY.into()];
                continue;
            }
            self.budget.spend(2 * added)?;
            if let [choice] = &choices[..] {
                texts.iter_mut().for_each(|text| text.push_str(choice));
            } else {
                let extend = |text: &String| -> Vec<_> {
                    choices.iter().map(|choice| [text.as_str(), choice].concat()).collect()
                };
                texts = texts.iter().flat_map(extend).collect();
            }
        }
        Ok(texts)
    }

    /// Marks the result of a substitution.
    pub fn substituted(&self, text: &str, quoted: bool, form: Form) -> String {
        match (form, quoted) {
            (Form::Fields, true) => format!("{KEEP}{text}"),
            (Form::Fields, false) => {
                let separators = self.separators();
                let mark = |c| if separators.contains(c) { SPLIT } else { activate(c) };
                text.chars().map(mark).collect()
            }
            (Form::Pattern, false) => text.chars().map(activate).collect(),
            _ => text.into(),
        }
    }

    /// The characters of `$IFS`.
    pub fn separators(&self) -> String {
        let values = self.state.get("IFS");
        let texts = values
            .iter()
            .map(|value| value.first().filter(|text| text.len() < 64 && is_literal(text)));
        texts.flat_map(|text| text.unwrap_or(" \t\n").chars()).take(32).collect()
    }

    fn command_substitution(&mut self, body: &Node) -> Walked<Vec<String>> {
        let anchor = self.route.anchor.clone();
        let output = self.deeper(|walk| walk.capture(|walk| walk.node(body)))?;
        self.route.anchor = anchor;
        let mut texts = vec![output.pieces.concat()];
        texts.extend(output.may_be_empty.then(String::new));
        if output.branched {
            texts.extend(output.pieces.into_iter().take(MAX_ALTERNATIVES + 1));
        }
        for text in &mut texts {
            text.retain(|c| c != '\0');
            text.truncate(text.trim_end_matches('\n').len());
        }
        Ok(texts)
    }

    fn process_substitution(&mut self, body: &Node, written: bool) -> Walked<String> {
        let content = self.deeper(|walk| walk.pipe(|walk| walk.node(body)))?;
        let descriptor = FIRST_SUBSTITUTED_FILE + self.substituted_files.len();
        self.substituted_files.push(if written { Input::default() } else { content });
        Ok(format!("/dev/fd/{descriptor}"))
    }
}

/// Marks what is special in unquoted text.
fn plain(text: &str, form: Form) -> String {
    let mut marked = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match (c, form) {
            ('~', _) => marked.push(TILDE),
            (_, Form::Text) => marked.push(c),
            ('?' | '*' | '+' | '@' | '!', _) if chars.peek() == Some(&'(') => {
                // `!(a)` is nearly everything. The other extended globs are taken for some name.
                marked.extend([STAR].into_iter().chain((c != '!').then_some(ONE)));
                let mut depth = 0;
                chars.find(|&c| {
                    depth += i32::from(c == '(') - i32::from(c == ')');
                    depth == 0
                });
            }
            (' ' | '\t' | '\n', Form::Fields) => marked.push(SPLIT),
            (_, Form::Fields) => marked.push(braces::activate(activate(c))),
            (_, Form::Pattern) => marked.push(activate(c)),
        }
    }
    marked
}
