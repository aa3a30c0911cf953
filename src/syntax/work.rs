//! What reading costs. These are all the charges that `syntax` makes to a [`Budget`].

use super::limit::{Budget, Limit};

#[derive(Clone, Copy)]
pub enum Work {
    /// Taking up a text, which is copied and scanned.
    Text {
        bytes: usize,
    },
    /// Going back over text after a wrong guess. Guesses nest, so this can grow exponentially.
    Rereading {
        bytes: usize,
    },
    /// A token of an outline, which tree-sitter has to parse.
    Token,
    /// What a `|` costs beyond that: tree-sitter-bash's rule for pipelines is ambiguous.
    Pipe,
    /// The two tokens that begin an arm of a `case`.
    Arm,
    /// A simple command or a redirect.
    Node,
    Assignment,
    Parameter,
    Word,
    /// A step through a word, which has added this many parts to it.
    Step {
        parts: usize,
    },
    /// Parsing real text with tree-sitter-bash, which is quadratic in the number of pipes.
    SecondReading {
        bytes: usize,
        pipes: usize,
    },
}

impl Work {
    pub fn charge(self, budget: &Budget) -> Result<(), Limit> {
        budget.spend(match self {
            Self::Text { bytes } => 2 * bytes + 100,
            Self::Rereading { bytes } => 16 * bytes,
            Self::Token => 250,
            Self::Pipe => 1000,
            Self::Arm => 500,
            Self::Node => 200,
            Self::Assignment => 800,
            Self::Parameter => 160,
            Self::Word => 120,
            Self::Step { parts } => 60 * parts + 8,
            Self::SecondReading { bytes, pipes } => 400 * bytes + 40 * pipes * pipes + 1000,
        })
    }
}
