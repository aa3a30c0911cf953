//! Parses an outline with tree-sitter-bash, and puts the lexer's pieces into the tree.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use tree_sitter::{ParseOptions, ParseState, Parser, TreeCursor};

use super::outline::{Outline, Piece};
use super::tree::{Link, Node};

thread_local! {
    static PARSER: RefCell<Option<Parser>> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok().map(|()| parser)
    });
}

/// The node kinds that hold a list of commands of their own.
const COMPOUNDS: &[&str] = &[
    "subshell",
    "compound_statement",
    "if_statement",
    "while_statement",
    "for_statement",
    "case_statement",
    "function_definition",
];

/// What a compound command holds, in order.
enum Item {
    Piece(Piece),
    Token(&'static str),
}

/// Gives `None` if the outline is no valid bash.
pub fn parse(outline: &mut Outline) -> Option<Node> {
    let text = outline.text.as_bytes();
    let tree = PARSER.with_borrow_mut(|parser| {
        let parser = parser.as_mut()?;
        // Recovering from an error can take quadratic time, and its result is of no use.
        let mut give_up = |state: &ParseState| match state.has_error() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let options = ParseOptions::new().progress_callback(&mut give_up);
        let mut read = |offset, _| text.get(offset..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        if tree.is_none() {
            // Or the next call would resume this input.
            parser.reset();
        }
        tree
    })?;
    let root = tree.root_node();
    (!root.has_error()).then(|| list(&mut items(&mut root.walk(), outline).into_iter()))
}

/// The leaves and compound commands below the cursor's node. Lists and pipelines are flattened
/// without recursion: 100,000 `&&` make a tree 100,000 deep.
fn items(cursor: &mut TreeCursor, outline: &mut Outline) -> Vec<Item> {
    let mut found = Vec::new();
    let mut depth = usize::from(cursor.goto_first_child());
    while depth > 0 {
        let node = cursor.node();
        let kind = node.kind();
        if COMPOUNDS.contains(&kind) {
            let mut command = compound(kind, items(cursor, outline));
            if let Some(Piece::Redirects(redirects)) = outline.take(node.end_byte()) {
                command = Node::Redirected(Box::new(command), redirects);
            }
            found.push(Item::Piece(Piece::Command(command)));
        } else if kind != "command" && cursor.goto_first_child() {
            depth += 1;
            continue;
        } else if kind == "&&" && outline.take(node.start_byte()).is_some() {
            found.push(Item::Token("|"));
        } else if node.is_named() {
            found.extend(outline.take(node.start_byte()).map(Item::Piece));
        } else {
            let known = ["&&", "||", "&", ";;", "then", "elif", "else", "do"];
            found.extend(known.into_iter().find(|token| *token == kind).map(Item::Token));
        }
        while depth > 0 && !cursor.goto_next_sibling() {
            cursor.goto_parent();
            depth -= 1;
        }
    }
    found
}

type Items = std::vec::IntoIter<Item>;

fn compound(kind: &str, items: Vec<Item>) -> Node {
    let items = &mut items.into_iter();
    let lists =
        |items: &mut Items| std::iter::from_fn(|| (items.len() > 0).then(|| list(items))).collect();
    match kind {
        "subshell" => Node::Subshell(Box::new(list(items))),
        "if_statement" => Node::If(lists(items)),
        "while_statement" => Node::While(lists(items)),
        "compound_statement" => list(items),
        _ => match items.next() {
            Some(Item::Piece(Piece::FunctionName(name))) => {
                Node::Function(name, Rc::new(list(items)))
            }
            Some(Item::Piece(Piece::Each(each))) => {
                Node::For(Box::new(each), Box::new(Node::Sequence(lists(items))))
            }
            Some(Item::Piece(Piece::Subject(subject))) => {
                let mut arms = Vec::new();
                while let Some(Item::Piece(Piece::Patterns(patterns))) = items.next() {
                    arms.push((patterns, list(items)));
                }
                Node::Case(Box::new(subject), arms)
            }
            _ => Node::Sequence(lists(items)),
        },
    }
}

/// Takes commands up to the next keyword, and groups them by bash's precedence.
fn list(items: &mut Items) -> Node {
    let mut commands = Vec::with_capacity(1);
    while let Some(first) = pipeline(items) {
        let mut rest = Vec::new();
        while let Some(operator) = eat(items, &["&&", "||"]) {
            let link = if operator == "&&" { Link::And } else { Link::Or };
            rest.extend(pipeline(items).map(|next| (link, next)));
        }
        let chain = if rest.is_empty() { first } else { Node::AndOr(Box::new(first), rest) };
        let in_background = eat(items, &["&"]).is_some();
        commands.push(if in_background { Node::Background(Box::new(chain)) } else { chain });
    }
    items.next();
    one_or(commands, Node::Sequence)
}

fn pipeline(items: &mut Items) -> Option<Node> {
    let mut stages = vec![command(items)?];
    while eat(items, &["|"]).is_some() {
        stages.extend(command(items));
    }
    Some(one_or(stages, Node::Pipeline))
}

fn command(items: &mut Items) -> Option<Node> {
    let is_next = matches!(items.as_slice(), [Item::Piece(Piece::Command(_)), ..]);
    match is_next.then(|| items.next())? {
        Some(Item::Piece(Piece::Command(node))) => Some(node),
        _ => None,
    }
}

fn eat(items: &mut Items, tokens: &[&str]) -> Option<&'static str> {
    let &[Item::Token(token), ..] = items.as_slice() else { return None };
    tokens.contains(&token).then(|| items.next()).map(|_| token)
}

fn one_or(nodes: Vec<Node>, many: fn(Vec<Node>) -> Node) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(many, |[only]| only)
}
