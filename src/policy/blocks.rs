//! Compiles the rules of all the files of a policy, each file's with its shared exceptions.

use std::collections::HashMap;
use std::sync::Arc;

use super::diagnostic::LoadError;
use super::file;
use super::matcher::{Matcher, Placeholders};
use super::rule::Rule;
use super::yaml::{Source, Step};

/// The `unless` and the `blocks` of one file, as they are written.
pub struct Blocks {
    /// The number of the top file that led to it.
    pub top: usize,
    pub source: Arc<Source>,
    pub unless: Vec<file::Matchers>,
    /// Each with its place in the file.
    pub rules: Vec<(usize, file::Rule)>,
}

pub fn compile(files: Vec<Blocks>, placeholders: &Placeholders) -> Result<Vec<Rule>, LoadError> {
    let mut compiled: Vec<Rule> = Vec::new();
    // The host's file and the user's are edited apart, so neither can break the other by an id.
    let mut ids = HashMap::new();
    for Blocks { top, source, unless, rules } in files {
        let shared = exceptions(unless, &source, placeholders)?;
        for (index, written) in rules {
            let rule = Rule::compile(written, source.clone(), index, shared.clone(), placeholders)?;
            if let Some(first) = ids.insert((top, rule.id.clone()), compiled.len()) {
                let first = compiled[first].origin();
                let message = format!("duplicate id `{}`: it is first used at {first}", rule.id);
                return Err(rule.error(&[Step::Key("id")], message));
            }
            compiled.push(rule);
        }
    }
    Ok(compiled)
}

fn exceptions(
    written: Vec<file::Matchers>,
    source: &Source,
    placeholders: &Placeholders,
) -> Result<Arc<[Matcher]>, LoadError> {
    let mut exceptions = Vec::new();
    for (index, matchers) in written.into_iter().enumerate() {
        let at = [Step::Key("unless"), Step::Item(index)];
        let exception = Matcher::compile(matchers, placeholders)
            .map_err(|(path, message)| source.error(&[&at[..], &path].concat(), message))?;
        if exception.written.is_empty() {
            return Err(
                source.error(&at, "`unless` has no matcher, so it would turn every rule off")
            );
        }
        exceptions.push(exception);
    }
    Ok(exceptions.into())
}
