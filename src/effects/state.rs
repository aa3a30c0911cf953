//! What the shell may know at a point in a command: variables, functions, aliases and the
//! working directory, each with all the values that it can have there.
//!
//! Every change goes into a journal, so that a branch costs what it changes and not a copy.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::context::Environment;
use super::path::Directories;
use super::text::{ANY, MAX_ALTERNATIVES, SOME};
use crate::syntax::{Budget, Node};

/// The keys of what has no variable of its own. No variable can be named so.
pub const DIRECTORY: &str = ".";
pub const POSITIONAL: &str = "@";

const MAX_DIRECTORIES: usize = 8;
const CHANGE_COST: usize = 200;

pub struct Function {
    pub name: String,
    pub body: Rc<Node>,
    pub called: Cell<bool>,
}

#[derive(Clone)]
pub enum Value {
    Unknown,
    /// A string is one word, an array any number, and a variable that is unset none.
    Words(Rc<[String]>),
    Function(Rc<Function>),
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Words([text.into()].into())
    }

    pub fn words(&self) -> Option<&[String]> {
        if let Self::Words(words) = self { Some(words) } else { None }
    }

    pub fn first(&self) -> Option<&str> {
        self.words()?.first().map(String::as_str)
    }

    pub fn bytes(&self) -> usize {
        self.words().unwrap_or_default().iter().map(|word| word.len() + 24).sum()
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, Self::Unknown) => true,
            (Self::Words(a), Self::Words(b)) => Rc::ptr_eq(a, b) || a == b,
            (Self::Function(a), Self::Function(b)) => Rc::ptr_eq(&a.body, &b.body),
            _ => false,
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Binding {
    values: Rc<[Value]>,
    exported: bool,
    /// How many shells deep it was made.
    shell: usize,
}

/// The bindings that a stretch of code left changed.
pub type Changes = Vec<(Rc<str>, Option<Binding>)>;

/// A point in the journal.
#[derive(Clone, Copy)]
pub struct Mark(usize);

pub struct State<'a> {
    bindings: HashMap<Rc<str>, Binding>,
    journal: Changes,
    environment: &'a Environment,
    /// An empty budget stops the walk at its next step, so nothing here need fail.
    budget: &'a Budget,
    /// How many shells deep the walk is.
    pub shell: usize,
    /// The depth of the innermost remote shell, which inherits nothing; 0 for none.
    pub remote_shell: usize,
}

impl<'a> State<'a> {
    pub fn new(environment: &'a Environment, budget: &'a Budget) -> Self {
        let (bindings, journal) = Default::default();
        Self { bindings, journal, environment, budget, shell: 0, remote_shell: 0 }
    }

    /// The values that `key` can have.
    pub fn get(&self, key: &str) -> Rc<[Value]> {
        self.view(key, self.bindings.get(key)).values
    }

    pub fn is_bound(&self, key: &str) -> bool {
        self.bindings.contains_key(key)
    }

    /// `binding` as the current shell sees it.
    fn view(&self, key: &str, binding: Option<&Binding>) -> Binding {
        let shell = self.shell;
        match binding.filter(|binding| binding.shell >= self.remote_shell) {
            Some(binding) if binding.exported || binding.shell == shell => binding.clone(),
            // It may be exported in a way that isn't followed, such as `set -a`.
            Some(binding) => {
                let values = binding.values.iter().cloned().chain([Value::Unknown]).collect();
                Binding { values, exported: false, shell }
            }
            None => {
                let inherited = self.environment.get(key).filter(|_| self.remote_shell == 0);
                let values = [inherited.map_or_else(|| builtin_value(key), Value::text)].into();
                Binding { values, exported: inherited.is_some() || key == DIRECTORY, shell }
            }
        }
    }

    pub fn set(&mut self, key: &str, values: Vec<Value>) {
        let exported = self.view(key, self.bindings.get(key)).exported;
        let values = self.bounded(key, values);
        self.restore(key.into(), Some(Binding { values, exported, shell: self.shell }));
    }

    pub fn export(&mut self, key: &str) {
        let binding = Binding { exported: true, ..self.view(key, self.bindings.get(key)) };
        self.restore(key.into(), Some(binding));
    }

    /// What [`Self::restore`] needs to undo later changes to `key`.
    pub fn save(&self, key: &str) -> (Rc<str>, Option<Binding>) {
        (key.into(), self.bindings.get(key).cloned())
    }

    pub fn restore(&mut self, key: Rc<str>, binding: Option<Binding>) {
        let _ = self.budget.spend(CHANGE_COST);
        let old = self.replace(key.clone(), binding);
        self.journal.push((key, old));
    }

    fn replace(&mut self, key: Rc<str>, binding: Option<Binding>) -> Option<Binding> {
        match binding {
            Some(binding) => self.bindings.insert(key, binding),
            None => self.bindings.remove(&key),
        }
    }

    pub fn directories(&self) -> Directories {
        Directories(self.get(DIRECTORY))
    }

    pub fn mark(&self) -> Mark {
        Mark(self.journal.len())
    }

    pub fn changes(&self, since: Mark) -> Changes {
        let journal = self.journal.get(since.0..).unwrap_or_default();
        let _ = self.budget.spend(CHANGE_COST / 3 * journal.len());
        // Collected backwards, the oldest binding of each key is the one that stays.
        let before: BTreeMap<_, _> = journal.iter().rev().map(|(key, old)| (key, old)).collect();
        let now = before.into_iter().map(|(key, old)| (key, old, self.bindings.get(key)));
        let changed = now.filter(|(_, old, new)| old.as_ref() != *new);
        changed.map(|(key, _, new)| (key.clone(), new.cloned())).collect()
    }

    pub fn roll_back(&mut self, to: Mark) {
        while self.journal.len() > to.0
            && let Some((key, old)) = self.journal.pop()
        {
            self.replace(key, old);
        }
    }

    /// Goes on as if any one of `branches` had run from here.
    pub fn merge(&mut self, branches: &[Changes]) {
        let mut outcomes: BTreeMap<&Rc<str>, Vec<Binding>> = BTreeMap::new();
        for (key, binding) in branches.iter().flatten() {
            outcomes.entry(key).or_default().push(self.view(key, binding.as_ref()));
        }
        for (key, mut bindings) in outcomes {
            let _ = self.budget.spend(CHANGE_COST);
            if bindings.len() < branches.len() {
                bindings.insert(0, self.view(key, self.bindings.get(key)));
            }
            let values = bindings.iter().flat_map(|binding| binding.values.iter().cloned());
            let values = self.bounded(key, values.collect());
            let exported = bindings.iter().all(|binding| binding.exported);
            self.restore(key.clone(), Some(Binding { values, exported, shell: self.shell }));
        }
    }

    /// `values` without repeats, and no more of them than can be followed.
    fn bounded(&self, key: &str, mut values: Vec<Value>) -> Rc<[Value]> {
        let _ = self.budget.spend(values.iter().map(|value| value.bytes() / 4 + 40).sum());
        if values.len() > 1 {
            let mut seen = std::collections::HashSet::new();
            let mut unknown = false;
            values.retain(|value| match value {
                Value::Unknown => !std::mem::replace(&mut unknown, true),
                Value::Words(words) => seen.insert((Some(words.clone()), 0)),
                Value::Function(function) => seen.insert((None, Rc::as_ptr(&function.body).addr())),
            });
        }
        if key == DIRECTORY && values.len() > MAX_DIRECTORIES {
            // Each `cd` that may be skipped doubles these. The latest are the likeliest, and the
            // shortest the ones that rules are about.
            let latest = values.split_off(values.len() - 2);
            values.sort_by_key(Value::bytes);
            values.truncate(MAX_DIRECTORIES - 2);
            values.extend(latest.into_iter().filter(|directory| directory.bytes() < 200));
        }
        let is_any =
            |value: &Value| value.words().is_some_and(|w| w.iter().any(|w| w.contains(ANY)));
        let are_texts = !values.iter().any(|value| matches!(value, Value::Function(_)));
        if are_texts && (values.len() > MAX_ALTERNATIVES || values.iter().any(is_any)) {
            return [Value::text(ANY)].into();
        }
        values.into()
    }
}

/// The value of a variable that nothing has set.
fn builtin_value(name: &str) -> Value {
    match name {
        "IFS" => Value::text(" \t\n"),
        "BASH" | "SHELL" => Value::text("/bin/bash"),
        "0" => Value::text("bash"),
        "HOME" => Value::text(format!("/home/{SOME}")),
        DIRECTORY | "$" | "?" | "#" | "BASHPID" | "BASH_SOURCE" | "EPOCHSECONDS" | "EUID"
        | "HOSTNAME" | "LINENO" | "PPID" | "RANDOM" | "SECONDS" | "UID" | "USER" => {
            Value::text(SOME)
        }
        _ => Value::Unknown,
    }
}
