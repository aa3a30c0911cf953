//! Functions and aliases: names that stand for code.

use std::cell::Cell;
use std::rc::Rc;

use super::invocation::{Field, Shape};
use super::state::{Changes, Function, POSITIONAL, Value};
use super::text::show;
use super::walk::{Deferred, Walk, Walked};
use crate::syntax::Node;

/// A function whose body is being walked.
pub struct Call {
    body: Rc<Node>,
    /// The variables that `local` has hidden, to put back.
    pub hidden: Changes,
    /// It can end early, so what follows depends on a condition.
    pub can_end: bool,
    /// The walk's own counts when the call began.
    guards: usize,
    forks: usize,
    /// The copies of itself that it starts with no arguments.
    copies: usize,
}

pub fn function_key(name: &str) -> String {
    [name, "()"].concat()
}

pub fn alias_key(name: &str) -> String {
    ["alias ", name].concat()
}

impl Walk<'_> {
    pub fn define(&mut self, name: &str, body: &Rc<Node>) -> Walked {
        let function = Function { name: name.into(), body: body.clone(), called: Cell::new(false) };
        let function = Rc::new(function);
        self.state.set(&function_key(name), vec![Value::Function(function.clone())]);
        self.deferred.push((Deferred::Function(function), self.route.clone()));
        self.budget.spend(name.len() + 200)
    }

    /// Walks a function's body. `words` is the command that calls it, if one does.
    pub fn call(&mut self, function: &Function, words: Option<&[Field]>) -> Walked {
        function.called.set(true);
        let args = words.map(|words| words.iter().skip(1).map(|word| word.text.clone()).collect());
        if self.calls.iter().any(|call| Rc::ptr_eq(&call.body, &function.body)) {
            return self.recurse(function, words.unwrap_or_default());
        }
        let hidden = vec![self.state.save(POSITIONAL)];
        self.state.set(POSITIONAL, vec![args.map_or(Value::Unknown, Value::Words)]);
        let (body, guards, forks) = (function.body.clone(), self.guards, self.forks);
        self.calls.push(Call { body, hidden, can_end: false, guards, forks, copies: 0 });
        let name = function_key(&function.name);
        self.via(&name, |walk| walk.frame(false, |walk| walk.node(&function.body)))?;
        for (key, binding) in self.calls.pop().into_iter().flat_map(|call| call.hidden).rev() {
            self.state.restore(key, binding);
        }
        Ok(())
    }

    /// A function calls itself. That is a fork bomb if the call runs alongside its caller and
    /// nothing can stop it, or if it is one of several with no argument to count down.
    fn recurse(&mut self, function: &Function, words: &[Field]) -> Walked {
        let is_own = |call: &Call| Rc::ptr_eq(&call.body, &function.body);
        let Some(first) = self.calls.iter().position(is_own) else { return Ok(()) };
        let can_end = self.calls[first..].iter().any(|call| call.can_end);
        let call = &mut self.calls[first];
        let alongside = self.forks > call.forks;
        call.copies += usize::from(alongside && words.len() == 1 && self.repeats == 1);
        if let [name, ..] = words
            && alongside
            && (call.copies > 1 || (!can_end && self.guards <= call.guards))
        {
            self.record(words.to_vec(), Vec::new(), name.span.clone())?;
            self.shape(Shape::ForkBomb);
        }
        Ok(())
    }

    /// Walks what `words` would run if its first is an alias that the command has defined.
    pub fn alias(&mut self, words: &[Field]) -> Walked {
        let Some(first) = words.first() else { return Ok(()) };
        let key = alias_key(first.span.text());
        if !self.state.is_bound(&key) || self.aliases.contains(&key) {
            return Ok(());
        }
        let values = self.state.get(&key);
        self.aliases.push(key);
        for text in values.iter().filter_map(Value::first) {
            let args = words[1..].iter().map(|word| super::shells::quote(&word.text));
            let code = std::iter::once(text.into()).chain(args).collect::<Vec<String>>().join(" ");
            self.maybe(|walk| walk.via(&show(&first.text), |walk| walk.code(&first.with(code))))?;
        }
        self.aliases.pop();
        Ok(())
    }
}
