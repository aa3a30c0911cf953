//! A compiled rule, and the index that finds the few that can match a program.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use super::diagnostic::{LoadError, nearest};
use super::file::{self, Examples, Text};
use super::matcher::{Evidence, Matcher, Placeholders, Question, Subject};
use super::yaml::{Source, Step};
use crate::syntax::Limit;

#[derive(Debug)]
pub struct Rule {
    pub id: String,
    pub message: String,
    pub instead: Option<String>,
    pub examples: Examples,
    pub when: Matcher,
    pub unless: Vec<Matcher>,
    source: Arc<Source>,
    /// Its place among the blocks of its file.
    index: usize,
}

impl Rule {
    pub fn compile(
        mut written: file::Rule,
        source: Arc<Source>,
        index: usize,
        placeholders: &Arc<Placeholders>,
    ) -> Result<Self, LoadError> {
        let error = |path: &[Step], message: String| {
            source.error(&[&[Step::Key("blocks"), Step::Item(index)], path].concat(), message)
        };
        let compile = |matchers, within: &[Step]| {
            Matcher::compile(matchers, placeholders, source.is_shipped())
                .map_err(|(path, message)| error(&[within, &path].concat(), message))
        };
        let when = compile(written.take_matchers(), &[])?;
        let (Text(id), Text(message)) = (written.id, written.message);
        for (key, text) in [("id", &id), ("message", &message)] {
            if text.trim().is_empty() {
                return Err(error(&[Step::Key(key)], format!("`{key}` is empty")));
            }
        }
        if when.count() == 0 {
            let matchers =
                "program, subcommand, flags, paths, args, stdin, writes, removes or shape";
            return Err(error(&[], format!("the rule `{id}` has no matcher: give it {matchers}")));
        }
        let mut unless = Vec::new();
        for (index, matchers) in written.unless.0.into_iter().flatten().enumerate() {
            let path = [Step::Key("unless"), Step::Item(index)];
            let exception = compile(matchers, &path)?;
            if exception.repeats(&when) {
                return Err(error(
                    &path,
                    "`unless` has no matcher of its own, so it would turn the rule off".into(),
                ));
            }
            unless.push(exception);
        }
        let instead = written.instead.map(|Text(text)| text.trim().to_owned());
        let braced = instead
            .iter()
            .flat_map(|text| text.split('{').skip(1))
            .filter_map(|rest| rest.split_once('}'));
        for (word, _) in braced {
            if let Some(meant) = nearest(word, ["self", "operands"]).filter(|meant| *meant != word)
            {
                let message =
                    format!("unknown placeholder `{{{word}}}`; did you mean `{{{meant}}}`?");
                return Err(error(&[Step::Key("instead")], message));
            }
        }
        let (message, examples) = (message.trim().into(), written.examples.unwrap_or_default());
        Ok(Self { id, message, instead, examples, when, unless, source, index })
    }

    pub fn matches(
        &self,
        subject: &Subject,
        question: Question,
    ) -> Result<Option<Evidence>, Limit> {
        let Some(evidence) = self.when.matches(subject, question)? else { return Ok(None) };
        for exception in &self.unless {
            if exception.matches(subject, Question::Excepts(&self.when))?.is_some() {
                return Ok(None);
            }
        }
        Ok(Some(evidence))
    }

    /// Its pack or its file.
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// Its pack, or its file and line.
    pub fn origin(&self) -> String {
        if self.source.is_shipped() {
            return self.source.name.clone();
        }
        let (line, _) = self.source.position(&[Step::Key("blocks"), Step::Item(self.index)]);
        format!("{}:{line}", self.source.name)
    }

    /// An error about what stands at `path` in this rule.
    pub fn error(&self, path: &[Step], message: String) -> LoadError {
        self.source.error(&[&[Step::Key("blocks"), Step::Item(self.index)], path].concat(), message)
    }
}

#[derive(Debug)]
pub struct Rules {
    pub all: Vec<Rule>,
    /// By the text that a program's name must start with, which is empty for a rule on any program.
    by_prefix: HashMap<String, Vec<usize>>,
    prefix_lengths: Vec<usize>,
}

impl Rules {
    pub fn new(all: Vec<Rule>) -> Self {
        let mut by_prefix: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, rule) in all.iter().enumerate() {
            rule.when
                .program_prefixes()
                .into_iter()
                .for_each(|prefix| by_prefix.entry(prefix).or_default().push(index));
        }
        let mut prefix_lengths: Vec<usize> = by_prefix.keys().map(String::len).collect();
        prefix_lengths.sort_unstable();
        prefix_lengths.dedup();
        Self { all, by_prefix, prefix_lengths }
    }

    /// The rules that may match `subject`: those with the most matchers first, then in file order.
    pub fn candidates(&self, subject: &Subject) -> Vec<&Rule> {
        let mut indices: Vec<usize> = match subject.literal_program() {
            Some(name) => {
                let prefixes = self.prefix_lengths.iter().filter_map(|&length| name.get(..length));
                prefixes
                    .filter_map(|prefix| self.by_prefix.get(prefix))
                    .flatten()
                    .copied()
                    .collect()
            }
            None => {
                let _ = subject.budget.spend(10 * self.all.len());
                (0..self.all.len()).collect()
            }
        };
        indices.sort_unstable_by_key(|&index| (Reverse(self.all[index].when.count()), index));
        indices.dedup();
        indices.into_iter().map(|index| &self.all[index]).collect()
    }
}
