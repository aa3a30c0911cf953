//! The walk over a tree: what it carries along, and the scopes that it enters and leaves.

use std::ops::Range;
use std::rc::Rc;

use super::context::Context;
use super::functions::Call;
use super::invocation::{Field, Invocation, Route, Shape, Write};
use super::path::normalize;
use super::state::{Changes, DIRECTORY, Function, Mark, State, Value};
use super::text::{ANY, MAX_VALUE_BYTES};
use crate::syntax::{self, Budget, Limit, MAX_NESTING, Span};

pub type Walked<T = ()> = Result<T, Limit>;

const INVOCATION_COST: usize = 400;
pub const FIELD_COST: usize = 100;

/// What a command can read from a descriptor.
#[derive(Clone, Default)]
pub struct Input {
    /// `None` for a file or a terminal.
    pub text: Option<Rc<str>>,
    /// The invocations that printed it.
    pub printers: Range<usize>,
}

/// What commands have printed into a pipe or a substitution.
#[derive(Default)]
pub struct Output {
    pub pieces: Vec<String>,
    /// Not all of the pieces need have been printed.
    pub branched: bool,
    /// None of them need have been.
    pub may_be_empty: bool,
    bytes: usize,
    guards: usize,
}

/// Code that runs when its shell ends, if not before.
pub enum Deferred {
    Trap(Field),
    Function(Rc<Function>),
}

/// A loop or a function, which `break` or `return` can leave early.
pub struct Frame {
    pub is_loop: bool,
    pub start: Mark,
    /// The state at each early way out.
    pub exits: Vec<Changes>,
}

pub struct Walk<'a> {
    pub invocations: Vec<Invocation>,
    pub state: State<'a>,
    pub budget: &'a Budget,
    pub route: Route,
    pub input: Input,
    /// `None` while nothing reads it.
    pub output: Option<Output>,
    /// What each `<(…)` so far holds.
    pub substituted_files: Vec<Input>,
    pub deferred: Vec<(Deferred, Route)>,
    pub frames: Vec<Frame>,
    pub calls: Vec<Call>,
    /// `$_`. It changes with every command, so it is kept out of the state's journal.
    pub last_argument: Option<String>,
    /// The aliases being expanded.
    pub aliases: Vec<String>,
    /// This path through the code has hit `exit`, `return` or the like.
    pub left: bool,
    /// How many conditions the code being walked depends on.
    pub guards: usize,
    /// How many pipelines and background jobs it is in.
    pub forks: usize,
    /// How many times the loops around it walk it.
    pub repeats: usize,
    pub depth: usize,
    source: Rc<str>,
}

impl<'a> Walk<'a> {
    pub fn new(source: Rc<str>, context: &Context<'a>, budget: &'a Budget) -> Self {
        let mut walk = Self {
            invocations: Vec::new(),
            state: State::new(context.environment, budget),
            budget,
            route: Route::default(),
            input: Input { text: context.stdin.map(Rc::from), printers: 0..0 },
            output: None,
            substituted_files: Vec::new(),
            deferred: Vec::new(),
            frames: Vec::new(),
            calls: Vec::new(),
            last_argument: None,
            aliases: Vec::new(),
            left: false,
            guards: 0,
            forks: 0,
            repeats: 1,
            depth: 0,
            source,
        };
        if context.remote {
            walk.go_remote();
        } else {
            let directory = normalize(&context.cwd.to_string_lossy());
            walk.state.set(DIRECTORY, vec![Value::text(directory)]);
        }
        walk
    }

    pub fn start(&mut self) -> Walked {
        let tree = syntax::parse(&self.source, 0, self.budget)?;
        self.node(&tree)?;
        self.run_deferred(0)?;
        self.budget.spend(1)
    }

    /// From here to the end of the enclosing subshell, the code runs on another machine.
    pub fn go_remote(&mut self) {
        self.state.shell += 1;
        self.state.remote_shell = self.state.shell;
        self.route.remote = true;
    }

    /// Walks one level deeper.
    pub fn deeper<T>(&mut self, walk: impl FnOnce(&mut Self) -> Walked<T>) -> Walked<T> {
        if self.depth >= MAX_NESTING {
            return Err(Limit::Nesting);
        }
        self.depth += 1;
        let walked = walk(self)?;
        self.depth -= 1;
        Ok(walked)
    }

    /// Walks what `name` runs.
    pub fn via(&mut self, name: &str, walk: impl FnOnce(&mut Self) -> Walked) -> Walked {
        self.budget.spend(self.route.via.iter().map(|name| name.len() + 50).sum())?;
        let via = self.route.via.iter().cloned().chain([name.into()]).collect();
        let outer = std::mem::replace(&mut self.route.via, via);
        self.deeper(walk)?;
        self.route.via = outer;
        Ok(())
    }

    /// Walks code whose changes to the shell don't outlast it.
    pub fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked {
        let (mark, deferred, left) = (self.state.mark(), self.deferred.len(), self.left);
        let shells = (self.state.shell, self.state.remote_shell, self.route.remote);
        let (frames, input) = (std::mem::take(&mut self.frames), self.input.clone());
        walk(self)?;
        self.run_deferred(deferred)?;
        self.state.roll_back(mark);
        (self.state.shell, self.state.remote_shell, self.route.remote) = shells;
        (self.frames, self.input, self.left) = (frames, input, left);
        Ok(())
    }

    /// Walks code in a subshell whose output something reads.
    pub fn capture(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked<Output> {
        let outer = self.output.replace(Output { guards: self.guards, ..Output::default() });
        self.subshell(walk)?;
        Ok(std::mem::replace(&mut self.output, outer).unwrap_or_default())
    }

    /// Like [`Self::capture`], for output that becomes another command's input.
    pub fn pipe(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked<Input> {
        let first = self.invocations.len();
        let text = self.capture(walk)?.pieces.concat();
        Ok(Input { text: Some(text.into()), printers: first..self.invocations.len() })
    }

    pub fn print(&mut self, text: &str) -> Walked {
        let Some(output) = &mut self.output else { return Ok(()) };
        output.branched |= self.guards > output.guards;
        output.bytes += text.len();
        if output.bytes > MAX_VALUE_BYTES {
            output.pieces = vec![ANY.into()];
            return Ok(());
        }
        output.pieces.push(text.into());
        self.budget.spend(2 * text.len() + 50)
    }

    /// Notes that the walk is in `span`, for those who will point at what is found there.
    pub fn point_at(&mut self, span: &Span) {
        if Rc::ptr_eq(&span.source, &self.source) {
            self.route.anchor = span.range.clone();
        }
    }

    pub fn record(&mut self, words: Vec<Field>, writes: Vec<Write>, span: Span) -> Walked {
        let directories = self.state.directories();
        let bytes = words.iter().map(|word| word.text.len() + FIELD_COST).sum::<usize>()
            + writes.iter().map(|write| write.path.len() + FIELD_COST).sum::<usize>();
        self.budget.spend(INVOCATION_COST + bytes)?;
        self.point_at(&span);
        let (input, route) = (self.input.text.clone(), self.route.clone());
        let shapes = Vec::new();
        self.invocations.push(Invocation {
            words,
            writes,
            directories,
            input,
            shapes,
            span,
            route,
        });
        Ok(())
    }

    /// Gives the latest invocation a shape.
    pub fn shape(&mut self, shape: Shape) {
        self.invocations.last_mut().into_iter().for_each(|last| last.shapes.push(shape));
    }

    /// Walks the traps that were set, and the functions that were defined but not called: a later
    /// command in the same terminal may call them.
    fn run_deferred(&mut self, from: usize) -> Walked {
        // Backwards, so that a function is first reached through those that call it.
        while self.deferred.len() > from
            && let Some((deferred, route)) = self.deferred.pop()
        {
            let outer = std::mem::replace(&mut self.route, route);
            self.subshell(|walk| match deferred {
                Deferred::Trap(code) => walk.via("trap", |walk| walk.code(&code)),
                Deferred::Function(function) if function.called.get() => Ok(()),
                Deferred::Function(function) => walk.call(&function, None),
            })?;
            self.route = outer;
        }
        Ok(())
    }
}
