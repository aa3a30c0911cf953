//! Reads the expression of a `find`: where it starts, what it filters, runs and deletes.

use super::glob::Name;
use super::invocation::{Field, Reach, Write};
use super::text::{SOME, STAR, activate, base_name, may_be_empty};

/// These select nothing. The number is how many values each takes.
const NEUTRAL: &[(&str, usize)] = &[
    ("-depth", 0),
    ("-d", 0),
    ("-xdev", 0),
    ("-mount", 0),
    ("-follow", 0),
    ("-noleaf", 0),
    ("-ignore_readdir_race", 0),
    ("-true", 0),
    ("-print", 0),
    ("-print0", 0),
    ("-ls", 0),
    ("-prune", 0),
    ("-a", 0),
    ("-and", 0),
    ("(", 0),
    (")", 0),
    ("-regextype", 1),
];

/// More patterns than this for one action are not followed.
const MAX_NAMES: usize = 8;

/// What the tests before an action let through.
#[derive(Clone, Default)]
pub struct Filter {
    /// Some test picks certain files.
    selective: bool,
    /// The patterns of `-name`, with their globs marked.
    names: Vec<String>,
    /// The starting points themselves are left out.
    below: bool,
}

#[derive(Default)]
pub struct Search<'a> {
    roots: Vec<&'a str>,
    /// Only the starting points' own entries are looked at.
    shallow: bool,
    pub commands: Vec<(&'a [Field], Filter)>,
    deletions: Vec<Filter>,
    printed: Filter,
    /// The value of `-printf`.
    format: Option<&'a str>,
}

impl<'a> Search<'a> {
    pub fn read(args: &'a [Field]) -> Self {
        let is_leading = |word: &&Field| {
            matches!(&*word.text, "-H" | "-L" | "-P" | "-E" | "-x" | "-s" | "--")
                || word.text.starts_with("-O")
        };
        let mut rest = &args[args.iter().take_while(is_leading).count()..];
        let mut search = Self::default();
        while let Some((root, after)) = rest.split_first()
            && !root.text.starts_with(['-', '(', '!'])
        {
            search.roots.push(&root.text);
            rest = after;
        }
        if search.roots.is_empty() {
            search.roots.push(".");
        }
        let (mut filter, mut negated) = (Filter::default(), false);
        while let Some(word) = rest.split_off_first() {
            let value = rest.first().map_or("", |value| value.text.as_str());
            let mut values = 1;
            match word.text.as_str() {
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let ends = |at: &usize| {
                        rest[*at].text == ";"
                            || (rest[*at].text == "+"
                                && *at > 0
                                && rest[at - 1].text.contains("{}"))
                    };
                    let end = (0..rest.len()).find(ends).unwrap_or(rest.len());
                    if rest.first().is_some_and(|program| base_name(&program.text) == "rm") {
                        search.deletions.push(filter.clone());
                    }
                    search.commands.push((&rest[..end], filter.clone()));
                    // Its exit code is a test for what follows.
                    (filter.selective, values) = (true, end + 1);
                }
                "-delete" => {
                    search.deletions.push(filter.clone());
                    values = 0;
                }
                "-o" | "-or" | "," => (filter.selective, values) = (false, 0),
                "-printf" => search.format = Some(value),
                "-mindepth" => filter.below |= value != "0",
                "-maxdepth" => search.shallow = value == "1",
                "-type" if matches!(value, "f" | "d") => filter.below = true,
                "-name" | "-iname" if !negated => {
                    let everything = value.chars().all(|c| matches!(c, '*' | STAR));
                    if !everything && filter.names.len() < MAX_NAMES {
                        filter.names.push(value.chars().take(255).map(activate).collect());
                    }
                    filter.selective |= !everything;
                }
                "!" | "-not" => values = 0,
                "-path" | "-ipath" | "-regex" | "-iregex" | "-name" | "-iname" => {
                    filter.selective = true
                }
                other => {
                    let neutral = NEUTRAL.iter().find(|(name, _)| *name == other);
                    filter.selective |= neutral.is_none();
                    values = neutral.map_or(0, |(_, values)| *values);
                }
            }
            negated = matches!(&*word.text, "!" | "-not");
            rest = rest.get(values..).unwrap_or_default();
        }
        search.printed = filter;
        search
    }

    /// The paths that pass `filter`, as far as they can be known.
    pub fn found(&self, filter: &Filter) -> impl Iterator<Item = String> {
        let roots = self.roots.iter().filter(|root| !may_be_empty(root));
        let known = roots.flat_map(move |root| match filter {
            Filter { selective: false, below: false, .. } => vec![root.to_string()],
            Filter { selective: false, .. } => vec![format!("{root}/{STAR}")],
            Filter { names, .. } if self.shallow => {
                names.iter().map(|name| format!("{root}/{name}")).collect()
            }
            _ => Vec::new(),
        });
        let mut known = known.peekable();
        let unknown = known.peek().is_none().then(|| SOME.into());
        known.chain(unknown)
    }

    /// What it prints for each path.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let format = self
            .format
            .filter(|format| format.len() < 256)
            .map_or("%p\n".into(), crate::syntax::unescape);
        self.found(&self.printed).map(move |path| {
            let mut pieces = format.split('%');
            let first = pieces.next().unwrap_or_default().to_owned();
            pieces.fold(first, |line, piece| match piece.strip_prefix('p') {
                Some(after) => line + &path + after,
                None => format!("{line}{SOME}{}", piece.get(1..).unwrap_or_default()),
            })
        })
    }

    /// What `-delete` or `-exec rm` takes.
    pub fn deleted(&self) -> Vec<Write> {
        let reaches: Vec<Reach> = match self.deletions.last() {
            _ if self.deletions.iter().any(|filter| !filter.selective) => vec![Reach::Tree],
            Some(filter) => filter.names.iter().map(|name| Reach::Named(Name::of(name))).collect(),
            None => Vec::new(),
        };
        let write = |root: &&str, reach: &Reach| Write::removing(*root, reach.clone());
        reaches
            .iter()
            .flat_map(|reach| self.roots.iter().map(move |root| write(root, reach)))
            .collect()
    }
}
