//! The outline of a line: the text that tree-sitter is shown, and what its letters stand for.

use super::tree::{Each, Node, Patterns, Redirect, Word};

/// What the lexer read and set aside.
pub enum Piece {
    Command(Node),
    FunctionName(String),
    Each(Each),
    Subject(Word),
    Patterns(Patterns),
    /// These have no letter: they are filed at the end of the compound command that they follow.
    Redirects(Vec<Redirect>),
    /// The `&&` that is filed here is a `|`.
    Pipe,
}

/// A compound command that has begun.
#[derive(Clone, Copy, PartialEq)]
pub enum Open {
    Subshell,
    Group,
    If,
    /// A loop before its `do`.
    Loop,
    Do,
    /// The body of `for x in a; { …; }`.
    BracedDo,
    Case,
    /// A function whose body hasn't ended.
    Function,
}

impl Open {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Subshell => "a `(`",
            Self::Group | Self::BracedDo => "a `{`",
            Self::If => "an `if`",
            Self::Loop | Self::Do => "a loop",
            Self::Case => "a `case`",
            Self::Function => "a function",
        }
    }
}

#[derive(Default)]
pub struct Outline {
    pub text: String,
    /// By their offset in `text`. Each is taken when it finds its place in the tree.
    pieces: Vec<(usize, Option<Piece>)>,
    pub open: Vec<Open>,
    /// A command has just ended, so an operator may follow and another command may not.
    pub after_command: bool,
    /// A `|`, `&&` or `||` awaits its command.
    pub after_link: bool,
    /// A `!` has come, and no command since.
    pub negated: bool,
    /// The first thing seen that bash would reject.
    pub problem: Option<String>,
}

impl Outline {
    pub fn reject(&mut self, token: &str) {
        self.problem.get_or_insert_with(|| format!("unexpected `{token}`"));
    }

    /// Writes the letter for `piece`, between `before` and `after`.
    pub fn place(&mut self, before: &str, piece: Piece, after: &str) {
        let piece = match (std::mem::take(&mut self.negated), piece) {
            (true, Piece::Command(node)) => Piece::Command(Node::Negated(Box::new(node))),
            (_, piece) => piece,
        };
        self.text.push_str(before);
        self.attach(piece);
        self.text.extend(["c", after]);
    }

    /// Files `piece` at the end of the text so far.
    pub fn attach(&mut self, piece: Piece) {
        self.pieces.push((self.text.len(), Some(piece)));
    }

    /// Notes that a command begins with `token`.
    pub fn begin(&mut self, token: &str) {
        if self.after_command {
            self.reject(token);
        }
        (self.after_command, self.after_link) = (false, false);
    }

    /// Writes an operator that must follow a command.
    pub fn operator(&mut self, token: &str, links: bool) {
        if !self.after_command {
            self.reject(token);
        }
        self.text.extend([" ", token]);
        (self.after_command, self.after_link) = (false, links);
    }

    /// tree-sitter-bash's rule for pipelines is ambiguous, and takes more than linear time. Its
    /// rule for `&&` accepts the same lines.
    pub fn pipe(&mut self) {
        if !self.after_command {
            self.reject("|");
        }
        self.text.push(' ');
        self.attach(Piece::Pipe);
        self.text.push_str("&&");
        (self.after_command, self.after_link) = (false, true);
    }

    /// Ends the last command, if it isn't ended yet.
    pub fn terminate(&mut self) {
        if self.after_command {
            self.operator(";", false);
        }
    }

    /// Writes `written` for a keyword that belongs directly inside `inside`, and says if it is.
    pub fn keyword(&mut self, keyword: &str, inside: Open, written: &str) -> bool {
        self.terminate();
        let fits = self.open.last() == Some(&inside);
        if !fits || self.after_link {
            self.reject(keyword);
        }
        self.text.extend([" ", written]);
        fits
    }

    pub fn take(&mut self, offset: usize) -> Option<Piece> {
        let index = self.pieces.binary_search_by_key(&offset, |(offset, _)| *offset).ok()?;
        self.pieces[index].1.take()
    }

    /// What has found no place in a tree, as commands.
    pub fn leftovers(self) -> Vec<Node> {
        let nothing = || Box::new(Node::Sequence(Vec::new()));
        let nodes = self.pieces.into_iter().filter_map(|(_, piece)| match piece? {
            Piece::Command(node) => Some(node),
            Piece::FunctionName(_) | Piece::Pipe => None,
            Piece::Each(each) => Some(Node::For(Box::new(each), nothing())),
            Piece::Subject(word) => Some(Node::Test(vec![word])),
            Piece::Patterns(patterns) => Some(Node::Test(patterns.words)),
            Piece::Redirects(redirects) => Some(Node::Redirected(nothing(), redirects)),
        });
        nodes.collect()
    }
}
