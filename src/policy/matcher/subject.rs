//! An invocation in the forms that matchers need, each worked out once and only if one asks.

use std::cell::OnceCell;

use crate::effects::text::{ANY, CLASS, ONE, STAR, UNKNOWN, show};
use crate::effects::{Arguments, Glob, Invocation, Name, Reach};
use crate::syntax::{Budget, Limit};

pub struct Subject<'a> {
    pub invocation: &'a Invocation,
    pub budget: &'a Budget,
    program: OnceCell<Option<Name>>,
    arguments: OnceCell<Arguments<'a>>,
    operands: OnceCell<Result<Vec<Path>, Limit>>,
    writes: OnceCell<Result<Vec<Path>, Limit>>,
}

/// A path that an argument can stand for.
pub struct Path {
    /// `None` if it can be any.
    pub glob: Option<Glob>,
    pub reach: Reach,
    pub is_removed: bool,
    /// The argument as written and this path, if it takes an unknown value to be empty.
    pub if_empty: Option<(String, String)>,
    /// Of matching it against one glob.
    pub cost: usize,
}

impl<'a> Subject<'a> {
    pub fn new(invocation: &'a Invocation, budget: &'a Budget) -> Self {
        let (program, arguments, operands, writes) = Default::default();
        Self { invocation, budget, program, arguments, operands, writes }
    }

    /// Whether some of it was too much to work out.
    pub fn is_vague(&self) -> bool {
        let Invocation { words, writes, input, directories, .. } = self.invocation;
        let _ = self.budget.spend(input.as_ref().map_or(0, |text| text.len() / 32));
        let texts =
            words.iter().map(|word| &*word.text).chain(writes.iter().map(|write| &*write.path));
        texts.chain(input.as_deref()).chain(directories.paths()).any(has_any)
    }

    /// The program's name, unless it is a pattern. A bare redirect has an empty one.
    pub fn literal_program(&self) -> Option<&str> {
        Some(self.invocation.program().unwrap_or_default())
            .filter(|name| !name.contains([ANY, STAR, ONE, CLASS]))
    }

    pub fn runs(&self, programs: &[Name]) -> bool {
        // `./*.sh` is no more `mkfs.sh` than any other name that can't be worked out.
        const NAME_MAX: usize = 255;
        let name = self.program.get_or_init(|| {
            let name = self
                .invocation
                .program()
                .filter(|name| !name.starts_with(STAR) && !name.contains(ANY))?;
            Some(Name::of(&name[..name.floor_char_boundary(4 * NAME_MAX)]))
        });
        name.as_ref().is_some_and(|name| programs.iter().any(|program| program.overlaps(name)))
    }

    pub fn arguments(&self) -> &Arguments<'a> {
        self.arguments.get_or_init(|| self.invocation.arguments())
    }

    /// Whether the operands start with one of `subcommands`.
    pub fn has_subcommand(&self, subcommands: &[Vec<Name>]) -> Result<bool, Limit> {
        let Arguments { operands, may_be_value, .. } = self.arguments();
        for words in subcommands {
            // The numbers of its words that the operands so far can have matched.
            let mut matched = vec![0];
            for (operand, may_be_value) in operands.iter().zip(may_be_value) {
                self.budget.spend(8 * operand.text.len() * matched.len() + 20)?;
                let name = Name::of(&show(&operand.text));
                let mut next: Vec<usize> =
                    matched.iter().filter(|&&n| words[n].overlaps(&name)).map(|n| n + 1).collect();
                if next.contains(&words.len()) {
                    return Ok(true);
                }
                if *may_be_value || operand.vanishes {
                    next.extend(matched);
                    next.sort_unstable();
                    next.dedup();
                }
                matched = next;
                if matched.is_empty() {
                    break;
                }
            }
        }
        Ok(false)
    }

    pub fn operands(&self) -> Result<&[Path], Limit> {
        let resolved = self.operands.get_or_init(|| {
            self.resolve(
                self.arguments()
                    .own_operands()
                    .iter()
                    .map(|operand| (&*operand.text, &Reach::File, false)),
            )
        });
        resolved.as_deref().map_err(|limit| *limit)
    }

    pub fn writes(&self) -> Result<&[Path], Limit> {
        let resolved = self.writes.get_or_init(|| {
            self.resolve(
                self.invocation
                    .writes
                    .iter()
                    .map(|write| (&*write.path, &write.reach, write.removes)),
            )
        });
        resolved.as_deref().map_err(|limit| *limit)
    }

    fn resolve<'t>(
        &self,
        texts: impl Iterator<Item = (&'t str, &'t Reach, bool)>,
    ) -> Result<Vec<Path>, Limit> {
        let directories = &self.invocation.directories;
        let mut paths = Vec::new();
        for (text, reach, is_removed) in texts {
            for found in directories.resolve(text) {
                let if_empty =
                    found.if_empty.then(|| (self.as_written(text), show(&found.path).into()));
                // That `/` holds every path is no reason to suspect each `"$a/$b"`.
                let reach = if found.if_empty && !matches!(reach, Reach::Named(_)) {
                    &Reach::File
                } else {
                    reach
                };
                // All that is in a folder is as good as the folder, unless a name picks from it.
                let folders = std::iter::successors(folder_of_contents(&found.path), |path| {
                    folder_of_contents(path)
                });
                let folders = folders
                    .filter(|_| !matches!(reach, Reach::Named(_)))
                    .map(|folder| (folder, &Reach::File));
                for (path, reach) in [(&*found.path, reach)].into_iter().chain(folders) {
                    self.budget.spend(12 * path.len() + 200)?;
                    let glob = (!path.contains(ANY)).then(|| Glob::of(path));
                    let cost = if path.contains([STAR, ONE, CLASS]) {
                        20 + 4 * path.len()
                    } else {
                        2 + path.len() / 16
                    };
                    let (reach, if_empty) = (reach.clone(), if_empty.clone());
                    paths.push(Path { glob, reach, is_removed, if_empty, cost });
                }
            }
        }
        Ok(paths)
    }

    fn as_written(&self, text: &str) -> String {
        let words = self.invocation.words.iter().take(64);
        let word =
            words.filter(|word| word.text.contains(UNKNOWN)).find(|word| word.text.ends_with(text));
        word.map_or(self.invocation.span.text(), |word| word.span.text())
            .chars()
            .take(200)
            .collect()
    }
}

/// The `/etc` of `/etc/*`, where the last component names everything.
fn folder_of_contents(path: &str) -> Option<&str> {
    let (folder, last) = path.rsplit_once('/')?;
    let stars = last.strip_prefix(['.', ONE]).unwrap_or(last);
    (!stars.is_empty() && stars.chars().all(|c| c == STAR)).then_some(if folder.is_empty() {
        "/"
    } else {
        folder
    })
}

pub fn has_any(text: &str) -> bool {
    !text.is_ascii() && text.contains(ANY)
}
