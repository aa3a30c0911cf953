//! One run of one program, as far as it can be known beforehand.

use std::ops::Range;
use std::rc::Rc;

use super::glob::Name;
use super::options::Arguments;
use super::path::Directories;
use super::shells::quote;
use super::text::{base_name, show};
use crate::syntax::Span;

/// A word after expansion.
#[derive(Clone)]
pub struct Field {
    /// May have holes.
    pub text: String,
    /// It is an unquoted expansion that may give no word at all.
    pub vanishes: bool,
    /// The word that it came from.
    pub span: Span,
}

impl Field {
    /// Other text from the same word.
    pub fn with(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), vanishes: false, span: self.span.clone() }
    }
}

/// A way of running things that no program name describes.
#[derive(Debug, Clone, Copy, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// A function that starts copies of itself without end.
    ForkBomb,
    /// A program whose name can't be worked out.
    ComputedProgram,
    /// Text that isn't valid bash.
    Unparsed,
    /// A shell that runs another program's output, or that program.
    PipeToShell,
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::ForkBomb => "fork-bomb",
            Self::ComputedProgram => "computed-program",
            Self::Unparsed => "unparsed",
            Self::PipeToShell => "pipe-to-shell",
        })
    }
}

/// How much a write to a path can change.
#[derive(Clone)]
pub enum Reach {
    File,
    /// The path and what is directly in it.
    Children,
    /// The path and all that is below it.
    Tree,
    /// What is below the path and has this name.
    Named(Name),
}

/// A path that is written, truncated, moved or deleted, as the command gives it.
#[derive(Clone)]
pub struct Write {
    pub path: String,
    pub reach: Reach,
    /// It is gone afterwards.
    pub removes: bool,
}

impl Write {
    pub fn to(path: impl Into<String>, reach: Reach) -> Self {
        Self { path: path.into(), reach, removes: false }
    }

    pub fn removing(path: impl Into<String>, reach: Reach) -> Self {
        Self { removes: true, ..Self::to(path, reach) }
    }
}

/// What led to an invocation.
#[derive(Clone, Default)]
pub struct Route {
    /// The wrappers, shells and functions that it runs in, outermost first.
    pub via: Rc<[String]>,
    /// It runs on another machine or in a container.
    pub remote: bool,
    /// It was read from text that isn't valid bash, for this reason.
    pub problem: Option<Rc<str>>,
    /// The innermost stretch of the checked command that holds it.
    pub anchor: Range<usize>,
}

pub struct Invocation {
    /// The program and its arguments. A bare redirect has none.
    pub words: Vec<Field>,
    pub writes: Vec<Write>,
    pub directories: Directories,
    /// Its input, where that is known.
    pub input: Option<Rc<str>>,
    pub shapes: Vec<Shape>,
    /// As it is written, in the checked command or in text that a shell gets from it.
    pub span: Span,
    pub route: Route,
}

impl Invocation {
    /// The base name of the program.
    pub fn program(&self) -> Option<&str> {
        self.words.first().map(|word| base_name(&word.text))
    }

    pub fn args(&self) -> &[Field] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn arguments(&self) -> Arguments<'_> {
        Arguments::of(self.program().unwrap_or_default(), self.args())
    }

    /// The words after expansion, as a command line.
    pub fn expanded(&self) -> String {
        let words = self.words.iter().map(|word| match show(&word.text) {
            text if text.is_empty() || text.contains(char::is_whitespace) => quote(&text).into(),
            text => text,
        });
        words.collect::<Vec<_>>().join(" ")
    }
}
