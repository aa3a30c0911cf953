//! Lists and branches: every way through them is taken, and what they change is merged.

use super::{Walk, Walked};
use crate::effects::invocation::Shape;
use crate::effects::state::{Changes, Checkpoint};
use crate::syntax::{Link, Node, Patterns, Problem, Word};
use crate::text::Text;

impl Walk<'_> {
    /// Walks code that depends on a condition.
    pub(super) fn guarded(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked {
        self.course.guards += 1;
        walk(self)?;
        self.course.guards -= 1;
        Ok(())
    }

    /// Walks one of several ways and undoes it. Gives its changes, if the code after is reached.
    pub(super) fn branch(
        &mut self,
        walk: impl FnOnce(&mut Self) -> Walked,
    ) -> Walked<Option<Changes>> {
        self.branch_from(self.state.checkpoint(), walk)
    }

    fn branch_from(
        &mut self,
        start: Checkpoint,
        walk: impl FnOnce(&mut Self) -> Walked,
    ) -> Walked<Option<Changes>> {
        let (checkpoint, had_left) =
            (self.state.checkpoint(), std::mem::take(&mut self.course.has_left));
        self.guarded(walk)?;
        let changes = (!self.course.has_left).then(|| self.state.changes(start));
        self.state.roll_back(checkpoint);
        self.course.has_left = had_left;
        Ok(changes)
    }

    /// Goes on after exactly one of `branches`.
    fn rejoin(&mut self, branches: Vec<Option<Changes>>) {
        let reached: Vec<Changes> = branches.into_iter().flatten().collect();
        self.course.has_left |= reached.is_empty();
        self.state.merge(&reached);
    }

    /// Walks code that may not run.
    pub(super) fn maybe(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked {
        let taken = self.branch(walk)?;
        self.rejoin(vec![Some(Changes::new()), taken]);
        Ok(())
    }

    /// Walks the one of `choices` that will apply.
    pub(super) fn any_of<T>(
        &mut self,
        choices: &[T],
        walk: impl Fn(&mut Self, &T) -> Walked,
    ) -> Walked {
        match choices {
            [] => Ok(()),
            [only] => walk(self, only),
            _ => {
                let branches = choices.iter().map(|choice| self.branch(|this| walk(this, choice)));
                let branches = branches.collect::<Walked<_>>()?;
                self.rejoin(branches);
                Ok(())
            }
        }
    }

    /// After `a && b`, `b` can count on what `a` did, but the code that follows can't count on `b`.
    pub(super) fn and_or(&mut self, first: &Node, rest: &[(Link, Node)]) -> Walked {
        self.node(first)?;
        let had_left = std::mem::take(&mut self.course.has_left);
        let mut start = self.state.checkpoint();
        // What each link since `start` changed: the chain may have stopped after any of them.
        let mut stops = vec![Changes::new()];
        // The command that must have succeeded for the chain so far to have.
        let mut last = Some(first);
        for (link, node) in rest {
            let before = self.state.checkpoint();
            if let Some(last) = last {
                self.assume(last, true);
            }
            last = (*link == Link::And).then_some(node);
            if *link == Link::Or {
                self.recover(node, start, &stops)?;
                (start, stops) = (self.state.checkpoint(), vec![Changes::new()]);
                continue;
            }
            self.guarded(|walk| walk.node(node))?;
            if !std::mem::take(&mut self.course.has_left) {
                stops.push(self.state.changes(before));
                continue;
            }
            self.state.roll_back(before);
            // What follows `a && exit` runs only if `a` failed.
            if rest.len() == 1 {
                self.assume(first, false);
                stops = vec![self.state.changes(start)];
            }
        }
        self.state.roll_back(start);
        self.state.merge(&stops);
        self.course.has_left = had_left;
        Ok(())
    }

    /// Walks the `b` of `a || b`, where `a` began at `start` and may have failed at any of `stops`.
    fn recover(&mut self, node: &Node, start: Checkpoint, stops: &[Changes]) -> Walked {
        let succeeded = self.state.changes(start);
        self.state.roll_back(start);
        let recovered = self.branch(|walk| {
            walk.state.merge(stops);
            walk.node(node)
        })?;
        self.rejoin(vec![Some(succeeded), recovered]);
        Ok(())
    }

    pub(super) fn conditional(&mut self, lists: &[Node]) -> Walked {
        // Branches are measured from the `if`, to take in what its conditions changed.
        let (start, guards) = (self.state.checkpoint(), self.course.guards);
        let mut branches = Vec::new();
        let (pairs, otherwise) = lists.as_chunks();
        for [condition, body] in pairs {
            self.node(condition)?;
            branches.push(self.branch_from(start, |walk| {
                walk.assume(condition, true);
                walk.node(body)
            })?);
            self.assume(condition, false);
            self.course.guards = guards + 1;
        }
        branches.push(self.branch_from(start, |walk| walk.sequence(otherwise))?);
        self.course.guards = guards;
        self.state.roll_back(start);
        self.rejoin(branches);
        Ok(())
    }

    pub(super) fn case(&mut self, subject: &Word, arms: &[(Patterns, Node)]) -> Walked {
        let patterns = || arms.iter().flat_map(|(patterns, _)| &patterns.words);
        for word in std::iter::once(subject).chain(patterns()) {
            self.texts(word)?;
        }
        if arms.iter().any(|(patterns, _)| patterns.fallen_into) {
            return arms.iter().try_for_each(|(_, body)| self.maybe(|walk| walk.node(body)));
        }
        let no_match = Node::Sequence(Vec::new());
        let mut bodies: Vec<&Node> = arms.iter().map(|(_, body)| body).collect();
        if !patterns().any(|word| word.plain() == Some("*")) {
            bodies.push(&no_match);
        }
        self.any_of(&bodies, |walk, body| walk.node(body))
    }

    /// Walks the commands that seem to stand in text that isn't valid bash.
    pub(super) fn unread(&mut self, problem: &Problem, commands: &[Node]) -> Walked {
        let outer = self.route.problem.clone();
        self.route.problem.get_or_insert_with(|| Text::parsed(&problem.reason).into());
        let number = self.record(&[], Vec::new(), &problem.span)?;
        self.findings.shape(number..number + 1, Shape::Unparsed);
        self.maybe(|walk| walk.sequence(commands))?;
        self.route.problem = outer;
        Ok(())
    }
}
