//! The one call into tree-sitter-bash.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(bash_parser());
}

fn bash_parser() -> Parser {
    let mut parser = Parser::new();
    let language = tree_sitter_bash::LANGUAGE.into();
    parser.set_language(&language).expect("tree-sitter supports the grammar that it is built with");
    parser
}

/// Gives `None` if the grammar finds an error. `text` must be ASCII: tree-sitter-bash crashes on a
/// `{` before a high code point.
pub fn parse(text: &[u8]) -> Option<Tree> {
    // Recovering from an error can take quadratic time, and its result is of no use.
    let mut stop_at_error = |state: &ParseState| {
        if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut stop_at_error);
    let mut read = |offset, _| text.get(offset..).unwrap_or_default();
    let tree = PARSER.with_borrow_mut(|parser| {
        // A parser that was stopped would otherwise resume its last input.
        parser.reset();
        parser.parse_with_options(&mut read, None, Some(options))
    })?;
    if tree.root_node().has_error() { None } else { Some(tree) }
}
