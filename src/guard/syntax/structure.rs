//! Makes the tree of a line: tree-sitter-bash's tree of the outline, with the lexer's pieces in
//! place of its letters.

use std::collections::VecDeque;
use std::rc::Rc;

use tree_sitter::Node as Parsed;

use super::grammar;
use super::outline::{Outline, OutlinePiece};
use super::tree::{Link, Node, Problem, Span};
use crate::guard::work::{Budget, Limit};

/// Builds the tree. A line that isn't valid bash becomes a [`Node::Unparsed`], which keeps
/// everything that the lexer found.
pub fn tree(outline: Outline, span: Span, budget: &Budget) -> Result<Node, Limit> {
    let Outline { text, pieces, problem, .. } = outline;
    let mut builder = Builder { pieces };
    // Most lines are one command, which has no structure to find.
    if problem.is_none()
        && text.trim() == "c"
        && let Some(command) = builder.command()
    {
        return Ok(command);
    }
    let mut commands = Vec::new();
    if problem.is_none()
        && let Some(parsed) = grammar::parse(text.as_bytes(), budget)?
    {
        let tree = builder.sequence(&children(parsed.root_node()));
        if builder.pieces.is_empty() {
            return Ok(tree);
        }
        commands.push(tree);
    }
    commands.extend(builder.pieces.into_iter().filter_map(as_command));
    let reason = problem.unwrap_or_else(|| "a keyword is missing or out of place".into());
    Ok(Node::Unparsed(Box::new(Problem { reason, span }), commands))
}

/// Wraps a piece that didn't fit into a tree, so that what it could run or write is still checked.
fn as_command(piece: OutlinePiece) -> Option<Node> {
    match piece {
        OutlinePiece::Command(command) => Some(command),
        OutlinePiece::FunctionName(_) => None,
        OutlinePiece::ForHead(each) => {
            Some(Node::For(Box::new(each), Box::new(Node::Sequence(Vec::new()))))
        }
        OutlinePiece::Subject(word) => Some(Node::Test(vec![word])),
        OutlinePiece::Patterns(patterns) => Some(Node::Test(patterns.words)),
        OutlinePiece::End(surroundings) => {
            Some(Node::Sequence(Vec::new()).redirected(surroundings.redirects))
        }
    }
}

/// Takes the next piece if it is of the given kind. Any other piece stays, which marks the line as
/// unparsed.
macro_rules! take {
    ($builder:ident, $kind:path) => {
        match $builder.pieces.pop_front() {
            Some($kind(piece)) => Some(piece),
            Some(other) => {
                $builder.pieces.push_front(other);
                None
            }
            None => None,
        }
    };
}

/// Walks tree-sitter's tree in the order of the text, which is that of the pieces.
struct Builder {
    pieces: VecDeque<OutlinePiece>,
}

impl Builder {
    /// The statements among `nodes`, one after another.
    fn sequence(&mut self, nodes: &[Parsed]) -> Node {
        let mut commands = Vec::with_capacity(1);
        for &node in nodes {
            if let Some(command) = self.statement(node) {
                commands.push(command);
            } else if node.kind() == "&"
                && let Some(job) = commands.pop()
            {
                commands.push(Node::Background(Box::new(job)));
            }
        }
        if commands.len() == 1 { commands.remove(0) } else { Node::Sequence(commands) }
    }

    fn command(&mut self) -> Option<Node> {
        take!(self, OutlinePiece::Command)
    }

    /// Returns `None` for a node that isn't a statement, such as a keyword.
    fn statement(&mut self, node: Parsed) -> Option<Node> {
        let compound = match node.kind() {
            "command" => return self.command(),
            "list" => return Some(self.and_or(node)),
            "pipeline" => return Some(self.pipeline(node)),
            "compound_statement" => self.sequence(&children(node)),
            "subshell" => Node::Subshell(Box::new(self.sequence(&children(node)))),
            "if_statement" => Node::If(self.branches(node)),
            "while_statement" => self.while_loop(node),
            "for_statement" => {
                let each = take!(self, OutlinePiece::ForHead)?;
                Node::For(Box::new(each), Box::new(self.body(node)))
            }
            "case_statement" => self.case(node)?,
            "function_definition" => {
                let name = take!(self, OutlinePiece::FunctionName)?;
                Node::Function(name, Rc::new(self.body(node)))
            }
            _ => return None,
        };
        let surroundings = take!(self, OutlinePiece::End).unwrap_or_default();
        let command = compound.redirected(surroundings.redirects);
        Some(if surroundings.negated { Node::Negated(Box::new(command)) } else { command })
    }

    /// `a && b || c` comes as `(a && b) || c`. A chain can be 100,000 deep, so this goes down its
    /// left side in a loop.
    fn and_or(&mut self, list: Parsed) -> Node {
        let mut first = list;
        let mut links = Vec::new();
        while first.kind() == "list"
            && let [left, operator, right] = children(first)[..]
        {
            let link = if operator.kind() == "&&" { Link::And } else { Link::Or };
            links.push((link, right));
            first = left;
        }
        let first = self.sequence(&[first]);
        let rest = links.into_iter().rev().map(|(link, right)| (link, self.sequence(&[right])));
        Node::AndOr(Box::new(first), rest.collect())
    }

    fn pipeline(&mut self, node: Parsed) -> Node {
        let stages = children(node).into_iter().filter_map(|stage| self.statement(stage));
        Node::Pipeline(stages.collect())
    }

    /// The conditions and bodies of an `if`, or of one of its clauses.
    fn branches(&mut self, node: Parsed) -> Vec<Node> {
        let children = children(node);
        let halves = children.split(|child| child.kind() == "then");
        let mut lists: Vec<Node> = halves.map(|half| self.sequence(half)).collect();
        for child in children {
            if matches!(child.kind(), "elif_clause" | "else_clause") {
                lists.extend(self.branches(child));
            }
        }
        lists
    }

    fn while_loop(&mut self, node: Parsed) -> Node {
        let children = children(node);
        let mut condition = self.sequence(&children);
        if children.first().is_some_and(|keyword| keyword.kind() == "until") {
            condition = Node::Negated(Box::new(condition));
        }
        Node::While(Box::new(condition), Box::new(self.body(node)))
    }

    /// The commands in the body of a loop or a function.
    fn body(&mut self, node: Parsed) -> Node {
        let statements = node.child_by_field_name("body").map(children).unwrap_or_default();
        self.sequence(&statements)
    }

    fn case(&mut self, node: Parsed) -> Option<Node> {
        let subject = take!(self, OutlinePiece::Subject)?;
        let mut arms = Vec::new();
        for child in children(node) {
            if child.kind() == "case_item"
                && let Some(patterns) = take!(self, OutlinePiece::Patterns)
            {
                arms.push((patterns, self.sequence(&children(child))));
            }
        }
        Some(Node::Case(Box::new(subject), arms))
    }
}

fn children(node: Parsed) -> Vec<Parsed> {
    node.children(&mut node.walk()).collect()
}

#[cfg(test)]
mod tests {
    use crate::guard::syntax::{Link, Node, parse};
    use crate::guard::work::Budget;

    /// The tree, with brackets around each list and pipeline.
    fn shape(node: &Node) -> String {
        let all = |nodes: &[Node], between| {
            let shapes: Vec<String> = nodes.iter().map(shape).collect();
            shapes.join(between)
        };
        match node {
            Node::Simple(simple) => simple.span.text().into(),
            Node::Test(_) => "test".into(),
            Node::Negated(command) => format!("not({})", shape(command)),
            Node::Sequence(nodes) => all(nodes, "; "),
            Node::AndOr(first, rest) => {
                let mut chain = shape(first);
                for (link, next) in rest {
                    chain += if *link == Link::And { " && " } else { " || " };
                    chain += &shape(next);
                }
                format!("[{chain}]")
            }
            Node::Pipeline(stages) => format!("[{}]", all(stages, " | ")),
            Node::Background(job) => format!("job({})", shape(job)),
            Node::Subshell(body) => format!("subshell({})", shape(body)),
            Node::If(lists) => format!("if({})", all(lists, ", ")),
            Node::While(test, body) => format!("while({}, {})", shape(test), shape(body)),
            Node::For(each, body) => format!("for({}, {})", each.variable, shape(body)),
            Node::Case(_, arms) => {
                let bodies: Vec<String> = arms.iter().map(|(_, body)| shape(body)).collect();
                format!("case({})", bodies.join(", "))
            }
            Node::Function(name, body) => format!("function({name}, {})", shape(body)),
            Node::Redirected(body, _) => format!("redirected({})", shape(body)),
            Node::Unparsed(_, commands) => format!("unread({})", all(commands, "; ")),
        }
    }

    fn shape_of(text: &str) -> String {
        shape(&parse(&text.into(), 0, &Budget::default()).unwrap())
    }

    #[test]
    fn commands_nest_as_in_bash() {
        let cases = [
            ("a && b | c & d", "job([a && [b | c]]); d"),
            ("a | { b | c | d && e; } | f || g", "[[a | [[b | c | d] && e] | f] || g]"),
            ("a && { b; } >f", "[a && redirected(b)]"),
            ("{ { a; } >f; b; }", "redirected(a); b"),
            ("! { a && b; } || ! c", "[not([a && b]) || not(c)]"),
            ("if a; b; then c; elif d; then e; else f; fi", "if(a; b, c, d, e, f)"),
            ("until a; do (b) done", "while(not(a), subshell(b))"),
            ("for ((;;)) { a; }", "while(test, a)"),
            ("for x in 1; do a; b; done | c", "[for(x, a; b) | c]"),
            ("case x in a) ;; b) c; d ;& e) f; esac", "case(, c; d, f)"),
            ("f() while a; do b; done >f; c", "function(f, redirected(while(a, b))); c"),
            ("f() [[ a ]] && b", "[function(f, test) && b]"),
            ("if a; b; fi", "unread(a; b; )"),
        ];
        for (text, expected) in cases {
            assert_eq!(shape_of(text), expected, "{text}");
        }
    }

    #[test]
    fn a_pipe_binds_tighter_than_a_link_in_every_chain() {
        for pipes in 0..1_u32 << 9 {
            let operators = (0..9).map(|bit| if pipes >> bit & 1 == 1 { " | c" } else { " && c" });
            let text = format!("c && c{}", String::from_iter(operators));
            let bracketed = |pipeline: &str| match pipeline {
                "c" => pipeline.to_owned(),
                _ => format!("[{pipeline}]"),
            };
            let pipelines: Vec<String> = text.split(" && ").map(bracketed).collect();
            assert_eq!(shape_of(&text), format!("[{}]", pipelines.join(" && ")));
        }
    }
}
