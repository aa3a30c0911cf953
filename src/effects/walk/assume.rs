//! What the outcome of a test tells about a variable: after `[ -n "$dir" ] &&`, it isn't empty.

use super::Walk;
use crate::effects::state::{Key, Value};
use crate::syntax::{Link, Node, Part, Word, is_name};
use crate::text::Hole;

impl Walk<'_> {
    /// Goes on given that `condition` has `succeeded`, or failed.
    pub(super) fn assume(&mut self, condition: &Node, succeeded: bool) {
        let words = match condition {
            Node::AndOr(first, rest) => {
                // Only then do all of its commands share its outcome.
                if rest.iter().all(|(link, _)| (*link == Link::And) == succeeded) {
                    self.assume(first, succeeded);
                    for (_, next) in rest {
                        self.assume(next, succeeded);
                    }
                }
                return;
            }
            Node::Redirected(test, _) => return self.assume(test, succeeded),
            Node::Test(words) => &words[..],
            Node::Simple(simple) => match &simple.words[..] {
                [name, words @ .., _] if name.plain() == Some("[") => words,
                [name, words @ ..] if name.plain() == Some("test") => words,
                _ => return,
            },
            _ => return,
        };
        // With nothing in `$x`, `[ -n $x ]` is `[ -n ]`, which succeeds.
        let needs_quotes = matches!(condition, Node::Simple(_));
        let (words, holds) = match words {
            [not, words @ ..] if not.plain() == Some("!") => (words, !succeeded),
            _ => (words, succeeded),
        };
        let (operator, word) = match words {
            [operator, word] => (operator.plain(), word),
            [word] => (Some("-n"), word),
            _ => return,
        };
        let is_filled = match operator {
            Some("-z") => !holds,
            Some("-n" | "-d" | "-e" | "-f" | "-r" | "-s" | "-w" | "-x") => holds,
            _ => false,
        };
        if let Some(name) = variable(word, needs_quotes).filter(|_| is_filled) {
            let filled = |value: &Value| match value.words() {
                None | Some([]) => Value::text(Hole::Something),
                Some([text]) => Value::text(text.non_empty()),
                Some(_) => value.clone(),
            };
            self.state
                .set(Key::variable(name), self.state.variable(name).iter().map(filled).collect());
        }
    }
}

/// The `x` of a word that is `$x`, `${x}` or `${x:-}`.
fn variable(word: &Word, needs_quotes: bool) -> Option<&str> {
    let [Part::Parameter { parameter, quoted }] = &word.parts[..] else { return None };
    let is_plain = parameter.prefix.is_none()
        && parameter.subscript.is_none()
        && matches!(parameter.operator, "" | ":-" | "-")
        && parameter.operand.is_empty();
    Some(&*parameter.name).filter(|name| is_plain && is_name(name) && (*quoted || !needs_quotes))
}
