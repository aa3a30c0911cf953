//! Lists, branches and loops: every way through them is taken, and what they change is merged.

use std::rc::Rc;

use super::invocation::Shape;
use super::state::{Changes, Mark, Value};
use super::text::{any_number, is_literal, non_empty};
use super::walk::{Frame, Walk, Walked};
use crate::syntax::{Each, Link, Node, Patterns, Problem, Word};

const NODE_COST: usize = 30;

/// A loop over numbers is walked once for each, up to this many walks of its body in all.
const MAX_COUNTED_REPEATS: usize = 64;

const MAX_LINES_AT_ONCE: usize = 8;

impl Walk<'_> {
    pub fn node(&mut self, node: &Node) -> Walked {
        self.budget.spend(NODE_COST)?;
        match node {
            Node::Simple(simple) => self.simple(simple),
            Node::Test(words) => self.test(words),
            Node::Negated(command) => self.node(command),
            Node::Sequence(nodes) => nodes.iter().try_for_each(|node| self.node(node)),
            Node::AndOr(first, rest) => self.and_or(first, rest),
            Node::Pipeline(stages) => self.forked(|walk| walk.pipeline(stages)),
            Node::Background(job) => self.forked(|walk| walk.subshell(|walk| walk.node(job))),
            Node::Subshell(body) => self.deeper(|walk| walk.subshell(|walk| walk.node(body))),
            Node::If(lists) => self.deeper(|walk| walk.conditional(lists)),
            Node::While(lists) => self.deeper(|walk| walk.while_loop(lists)),
            Node::For(each, body) => self.deeper(|walk| walk.for_loop(each, body)),
            Node::Case(subject, arms) => self.deeper(|walk| walk.case(subject, arms)),
            Node::Function(name, body) => self.define(name, body),
            Node::Redirected(body, redirects) => self.redirected(body, redirects),
            Node::Unread(problem, commands) => self.unread(problem, commands),
        }
    }

    fn forked(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked {
        self.forks += 1;
        walk(self)?;
        self.forks -= 1;
        Ok(())
    }

    fn guarded(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked {
        self.guards += 1;
        walk(self)?;
        self.guards -= 1;
        Ok(())
    }

    /// Walks one of several ways and undoes it. Gives its changes, if the code after is reached.
    fn branch(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked<Option<Changes>> {
        self.branch_from(self.state.mark(), walk)
    }

    fn branch_from(
        &mut self,
        start: Mark,
        walk: impl FnOnce(&mut Self) -> Walked,
    ) -> Walked<Option<Changes>> {
        let (mark, left) = (self.state.mark(), std::mem::take(&mut self.left));
        self.guarded(walk)?;
        let changes = (!self.left).then(|| self.state.changes(start));
        self.state.roll_back(mark);
        self.left = left;
        Ok(changes)
    }

    /// Goes on after exactly one of `branches`.
    fn rejoin(&mut self, branches: Vec<Option<Changes>>) {
        let reached: Vec<Changes> = branches.into_iter().flatten().collect();
        self.left |= reached.is_empty();
        self.state.merge(&reached);
    }

    /// Walks code that may not run.
    pub fn maybe(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked {
        let taken = self.branch(walk)?;
        self.rejoin(vec![Some(Changes::new()), taken]);
        Ok(())
    }

    /// Walks the one of `choices` that will apply.
    pub fn any_of<T>(&mut self, choices: &[T], walk: impl Fn(&mut Self, &T) -> Walked) -> Walked {
        if let [only] = choices {
            return walk(self, only);
        }
        let branches = choices.iter().map(|choice| self.branch(|this| walk(this, choice)));
        let branches = branches.collect::<Walked<_>>()?;
        self.rejoin(branches);
        Ok(())
    }

    fn pipeline(&mut self, stages: &[Node]) -> Walked {
        let Some((last, others)) = stages.split_last() else { return Ok(()) };
        let (outer, first) = (self.input.clone(), self.invocations.len());
        for stage in others {
            self.input = self.pipe(|walk| walk.node(stage))?;
            self.input.printers.start = first;
        }
        self.subshell(|walk| walk.node(last))?;
        self.input = outer;
        Ok(())
    }

    /// After `a && b`, `b` can count on what `a` did, but the code that follows can't count on `b`.
    fn and_or(&mut self, first: &Node, rest: &[(Link, Node)]) -> Walked {
        self.node(first)?;
        let left = std::mem::take(&mut self.left);
        let mut start = self.state.mark();
        // What each link since `start` changed: the chain may have stopped after any of them.
        let mut stops = vec![Changes::new()];
        // The command that must have succeeded for the chain so far to have.
        let mut last = Some(first);
        for (link, node) in rest {
            let before = self.state.mark();
            last.into_iter().for_each(|last| self.assume(last, true));
            last = (*link == Link::And).then_some(node);
            if *link == Link::And {
                self.guarded(|walk| walk.node(node))?;
                match std::mem::take(&mut self.left) {
                    true => {
                        self.state.roll_back(before);
                        if rest.len() == 1 {
                            self.assume(first, false);
                            stops = vec![self.state.changes(start)];
                        }
                    }
                    false => stops.push(self.state.changes(before)),
                }
                continue;
            }
            let succeeded = self.state.changes(start);
            self.state.roll_back(start);
            let recovered = self.branch(|walk| {
                walk.state.merge(&stops);
                walk.node(node)
            })?;
            self.rejoin(vec![Some(succeeded), recovered]);
            (start, stops) = (self.state.mark(), vec![Changes::new()]);
        }
        self.state.roll_back(start);
        self.state.merge(&stops);
        self.left = left;
        Ok(())
    }

    fn conditional(&mut self, lists: &[Node]) -> Walked {
        // Branches are measured from the `if`, to take in what its conditions changed.
        let (start, guards) = (self.state.mark(), self.guards);
        let mut branches = Vec::new();
        let mut pairs = lists.chunks_exact(2);
        for pair in &mut pairs {
            self.node(&pair[0])?;
            branches.push(self.branch_from(start, |walk| {
                walk.assume(&pair[0], true);
                walk.node(&pair[1])
            })?);
            self.assume(&pair[0], false);
            self.guards = guards + 1;
        }
        let otherwise = |walk: &mut Self| pairs.remainder().iter().try_for_each(|n| walk.node(n));
        branches.push(self.branch_from(start, otherwise)?);
        self.guards = guards;
        self.state.roll_back(start);
        self.rejoin(branches);
        Ok(())
    }

    fn case(&mut self, subject: &Word, arms: &[(Patterns, Node)]) -> Walked {
        let patterns = || arms.iter().flat_map(|(patterns, _)| &patterns.words);
        for word in std::iter::once(subject).chain(patterns()) {
            self.texts(word)?;
        }
        if arms.iter().any(|(patterns, _)| patterns.fallen_into) {
            return arms.iter().try_for_each(|(_, body)| self.maybe(|walk| walk.node(body)));
        }
        let no_match = (!patterns().any(|word| word.plain() == Some("*"))).then_some(None);
        let bodies: Vec<_> = arms.iter().map(|(_, body)| Some(body)).chain(no_match).collect();
        self.any_of(&bodies, |walk, body| body.map_or(Ok(()), |body| walk.node(body)))
    }

    /// Walks a loop's body or a function's, and joins the ways out of it.
    pub fn frame(&mut self, is_loop: bool, walk: impl FnOnce(&mut Self) -> Walked) -> Walked {
        let (start, left) = (self.state.mark(), std::mem::take(&mut self.left));
        self.frames.push(Frame { is_loop, start, exits: Vec::new() });
        walk(self)?;
        let mut exits = self.frames.pop().map(|frame| frame.exits).unwrap_or_default();
        if !exits.is_empty() {
            exits.extend((!std::mem::take(&mut self.left)).then(|| self.state.changes(start)));
            self.state.roll_back(start);
            self.state.merge(&exits);
        }
        self.left |= left;
        Ok(())
    }

    /// Notes a `break` or `continue` (`of_loop`), or a `return`.
    pub fn leave(&mut self, of_loop: bool) {
        if let Some(frame) = self.frames.iter_mut().rfind(|frame| frame.is_loop == of_loop) {
            frame.exits.push(self.state.changes(frame.start));
            self.left = true;
        }
    }

    /// Walks a body that runs any number of times: once, and again if that changed anything.
    fn repeatedly(&mut self, body: impl Fn(&mut Self) -> Walked) -> Walked {
        let start = self.state.mark();
        self.maybe(|walk| walk.frame(true, &body))?;
        if self.state.changes(start).is_empty() {
            return Ok(());
        }
        self.maybe(|walk| walk.frame(true, &body))
    }

    fn while_loop(&mut self, lists: &[Node]) -> Walked {
        let starts_with = |names: &[&str]| match lists.first() {
            Some(Node::Simple(test)) => {
                test.words.first().and_then(Word::plain).is_some_and(|name| names.contains(&name))
            }
            _ => false,
        };
        let endless = starts_with(&["true", ":"]);
        let once = |walk: &mut Self| {
            // `while true` is no condition.
            walk.guards -= usize::from(endless);
            lists.iter().try_for_each(|list| walk.node(list))?;
            walk.guards += usize::from(endless);
            Ok(())
        };
        // A long list is read a line at a time: its lines would be too many values for a variable.
        let reads = starts_with(&["read"]);
        let is_long = |text: &Rc<str>| reads && text.lines().nth(MAX_LINES_AT_ONCE).is_some();
        let Some(text) = self.input.text.clone().filter(is_long) else {
            return self.repeatedly(once);
        };
        for line in text.lines() {
            self.input.text = Some(line.into());
            self.frame(true, |walk| walk.guarded(once))?;
        }
        self.input.text = Some(text);
        Ok(())
    }

    fn for_loop(&mut self, each: &Each, body: &Node) -> Walked {
        let lists: Vec<Vec<String>> = match &each.items {
            Some(words) => self.word_lists(words)?,
            None => self.positional_lists(),
        };
        self.any_of(&lists, |walk, items| {
            let repeats = walk.repeats;
            let numbers = [any_number()];
            let counts = repeats.saturating_mul(items.len()) > MAX_COUNTED_REPEATS
                && items.iter().all(|item| item.parse::<i64>().is_ok());
            let items = if counts { &numbers[..] } else { items };
            walk.repeats = repeats.saturating_mul(items.len());
            if items.is_empty() {
                walk.branch(|walk| walk.node(body))?;
            }
            for item in items {
                let once = |walk: &mut Self| {
                    let value = if item.is_empty() { String::new() } else { non_empty(item) };
                    walk.state.set(&each.variable, vec![Value::text(value)]);
                    walk.node(body)
                };
                if is_literal(item) { walk.frame(true, once)? } else { walk.repeatedly(once)? }
            }
            walk.repeats = repeats;
            Ok(())
        })
    }

    fn unread(&mut self, problem: &Problem, commands: &[Node]) -> Walked {
        let outer = self.route.problem.clone();
        self.route.problem.get_or_insert_with(|| problem.reason.as_str().into());
        self.record(Vec::new(), Vec::new(), problem.span.clone())?;
        self.shape(Shape::Unparsed);
        self.maybe(|walk| commands.iter().try_for_each(|command| walk.node(command)))?;
        self.route.problem = outer;
        Ok(())
    }
}
