//! A compiled rule.

use std::sync::Arc;

use super::diagnostic::{LoadError, nearest};
use super::file::{self, Examples};
use super::matcher::{Evidence, Matcher, Placeholders, Question, Subject};
use super::runtime;
use super::yaml::{Source, Step};
use crate::forms::Scalar;
use crate::work::Limit;

#[derive(Debug)]
pub struct Rule {
    pub id: String,
    pub message: String,
    pub instead: Option<String>,
    /// The words that would stand in for the program.
    pub replace: Option<String>,
    pub examples: Examples,
    pub when: Matcher,
    unless: Vec<Matcher>,
    /// The exceptions to every rule of its file.
    shared_unless: Arc<[Matcher]>,
    /// The programs that it judges as they start; none without `runtime: true`.
    pub runtime_programs: Vec<String>,
    source: Arc<Source>,
    /// Its place among the blocks of its file.
    index: usize,
}

impl Rule {
    pub fn compile(
        mut written: file::Rule,
        source: Arc<Source>,
        index: usize,
        shared_unless: Arc<[Matcher]>,
        placeholders: &Placeholders,
    ) -> Result<Self, LoadError> {
        let error = |path: &[Step], message: String| {
            source.error(&[&[Step::Key("blocks"), Step::Item(index)], path].concat(), message)
        };
        let compile = |matchers, within: &[Step<'static>]| {
            Matcher::compile(matchers, placeholders)
                .map_err(|(path, message)| error(&[within, &path].concat(), message))
        };
        let when = compile(written.take_matchers(), &[])?;
        let (Scalar(id), Scalar(message)) = (written.id, written.message);
        for (key, text) in [("id", &id), ("message", &message)] {
            if text.trim().is_empty() {
                return Err(error(&[Step::Key(key)], format!("`{key}` is empty")));
            }
        }
        if when.count() == 0 {
            let matchers =
                "program, subcommand, flags, paths, args, stdin, reads, writes, removes or shape";
            return Err(error(&[], format!("the rule `{id}` has no matcher: give it {matchers}")));
        }
        let runtime_programs = runtime::programs(written.runtime, &written.runtime_programs, &when)
            .map_err(|(key, message)| error(&[key], message))?;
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
        let instead = written.instead.map(|Scalar(text)| text.trim().to_owned());
        if let Some(fault) = instead.as_deref().and_then(misspelt_placeholder) {
            return Err(error(&[Step::Key("instead")], fault));
        }
        let replace = written.replace.map(|Scalar(text)| text.trim().to_owned());
        if let Some(fault) = replace.as_deref().and_then(|text| replacement_fault(text, &when)) {
            return Err(error(&[Step::Key("replace")], fault));
        }
        let (message, examples) = (message.trim().into(), written.examples.unwrap_or_default());
        Ok(Self {
            id,
            message,
            instead,
            replace,
            examples,
            when,
            unless,
            shared_unless,
            runtime_programs,
            source,
            index,
        })
    }

    pub fn matches(
        &self,
        subject: &Subject,
        question: Question,
    ) -> Result<Option<Evidence>, Limit> {
        if subject.invocation.route.guessed_in.is_some() && !self.when.is_specific() {
            return Ok(None);
        }
        let Some(evidence) = self.when.matches(subject, question)? else { return Ok(None) };
        let mut on_paths = Vec::new();
        for exception in self.exceptions() {
            if exception.matches(subject, Question::Excepts(&self.when))?.is_none() {
                continue;
            }
            if !exception.has_paths() {
                return Ok(None);
            }
            on_paths.push(exception);
        }
        if on_paths.is_empty() {
            return Ok(Some(evidence));
        }
        self.when.matches_beyond(&on_paths, subject, question)
    }

    pub fn exceptions(&self) -> impl Iterator<Item = &Matcher> {
        self.unless.iter().chain(&*self.shared_unless)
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

/// Other words in braces are left alone, as advice may hold `{}` or `${name}`.
fn misspelt_placeholder(text: &str) -> Option<String> {
    let mut braced = text.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
    braced.find_map(|(word, _)| {
        let meant = nearest(word, ["self", "arguments", "operands"])?;
        (meant != word)
            .then(|| format!("unknown placeholder `{{{word}}}`; did you mean `{{{meant}}}`?"))
    })
}

fn replacement_fault(text: &str, when: &Matcher) -> Option<String> {
    let is_words = shlex::split(text).is_some_and(|words| !words.is_empty());
    if when.programs().is_empty() {
        Some("`replace` stands in for a program, so the rule needs `program`".into())
    } else if !is_words || text.contains(['\n', ';', '|', '&', '<', '>']) {
        Some("`replace` must be one program, with any arguments that come first".into())
    } else if text.contains("{arguments}") || text.contains("{operands}") {
        Some("the arguments follow `replace` by themselves, so it takes only `{self}`".into())
    } else {
        misspelt_placeholder(text)
    }
}
