//! Tells a program's options from its operands.

mod table;

use super::invocation::Field;
use table::{Grammar, Style};

pub use table::canonical;

/// One option as it was given. A cluster such as `-rf` gives one for each letter.
struct Given<'a> {
    /// 1 or 2 dashes, and the name after them.
    dashes: usize,
    name: &'a str,
    /// The word that holds its value, and where in that word the value starts.
    value: Option<(&'a Field, usize)>,
}

#[derive(Default)]
pub struct Arguments<'a> {
    /// The program, with the subcommands that the table knows: `docker compose exec`.
    pub key: String,
    options: Vec<Given<'a>>,
    pub operands: Vec<&'a Field>,
    /// How many of the operands are part of `key`.
    pub subcommands: usize,
    /// For each operand, whether it follows an option that may or may not take it as its value.
    pub may_be_value: Vec<bool>,
    /// What is left unread.
    pub rest: &'a [Field],
}

impl<'a> Arguments<'a> {
    /// Reads all of `args`, with options and operands in any order.
    pub fn of(program: &str, args: &'a [Field]) -> Self {
        Self::read(program, args, |_| usize::MAX)
    }

    /// Reads options and up to `operands` operands, and stops at the next operand.
    pub fn leading(program: &str, args: &'a [Field], operands: usize) -> Self {
        Self::read(program, args, |_| operands)
    }

    /// Like [`Self::leading`], where the number of operands depends on the subcommand.
    pub fn read(program: &str, args: &'a [Field], operands: impl Fn(&str) -> usize) -> Self {
        let mut read = Self { key: canonical(program).into(), rest: args, ..Self::default() };
        let mut grammar = table::grammar(&read.key);
        let (mut options_ended, mut may_be_value) = (false, false);
        while let Some((word, rest)) = read.rest.split_first() {
            let text = word.text.as_str();
            let is_option = text.len() > 1
                && (text.starts_with('-')
                    || (grammar.style == Style::Shell && text.starts_with('+')));
            if is_option && !options_ended {
                read.rest = rest;
                if text != "--" {
                    read.option(word, &grammar);
                }
                options_ended = text == "--" || grammar.style == Style::Signal;
                may_be_value = !grammar.known && text != "--" && !text.contains('=');
                continue;
            }
            if grammar.style == Style::Signal && text == "--" {
                read.rest = rest;
                continue;
            }
            if grammar.has_subcommands && read.subcommands == read.operands.len() {
                read.subcommands += 1;
                if !word.vanishes {
                    read.key = canonical(&format!("{} {text}", read.key)).into();
                    grammar = table::grammar(&read.key);
                }
            } else if read.operands.len() - read.subcommands >= operands(&read.key) {
                break;
            }
            read.operands.push(word);
            read.may_be_value.push(std::mem::take(&mut may_be_value));
            read.rest = rest;
        }
        read
    }

    pub fn has_subcommands(program: &str) -> bool {
        table::grammar(canonical(program)).has_subcommands
    }

    fn option(&mut self, word: &'a Field, grammar: &Grammar) {
        let text = word.text.as_str();
        let dashes = if text.starts_with("--") { 2 } else { 1 };
        let equals = text.find('=');
        let name = &text[dashes..equals.unwrap_or(text.len())];
        if dashes == 2 || name.len() > 1 {
            // With one dash this may be a cluster, but a rule can name it whole: `-delete`.
            let is_whole = dashes == 2 || matches!(grammar.style, Style::Words | Style::Signal);
            let mut value = equals.map(|at| (word, at + 1));
            if is_whole && value.is_none() && grammar.takes(&text[..dashes], name) {
                value = self.next_value();
            }
            if is_whole || !grammar.known {
                self.options.push(Given { dashes, name, value });
            }
            if is_whole {
                return;
            }
        }
        let mut seen = [false; 128];
        for (at, letter) in text.char_indices().skip(1).take_while(|(_, letter)| *letter != '=') {
            if seen.get_mut(letter as usize).is_none_or(|seen| std::mem::replace(seen, true)) {
                continue;
            }
            let end = at + letter.len_utf8();
            let name = &text[at..end];
            let attached = (end < text.len()).then_some((word, end));
            let value = match grammar.takes("-", name) {
                // A shell takes the value of `-o` from the next word, even inside a cluster.
                true if grammar.style == Style::Shell => self.next_value(),
                true => attached.or_else(|| self.next_value()),
                false => attached.filter(|_| grammar.may_take(name)),
            };
            // To a shell, `+n` is the opposite of `-n`.
            if text.starts_with('-') {
                self.options.push(Given { dashes, name, value });
            }
            if value.is_some() && grammar.style != Style::Shell {
                return;
            }
        }
    }

    fn next_value(&mut self) -> Option<(&'a Field, usize)> {
        self.rest.split_off_first().map(|word| (word, 0))
    }

    fn named<'s>(&'s self, flags: &'s str) -> impl DoubleEndedIterator<Item = &'s Given<'a>> {
        self.options.iter().filter(move |given| {
            flags.split_ascii_whitespace().any(|flag| {
                match (flag.strip_prefix("--"), given.dashes) {
                    (Some(long), 2) => !given.name.is_empty() && long.starts_with(given.name),
                    (None, 1) => flag.get(1..) == Some(given.name),
                    _ => false,
                }
            })
        })
    }

    /// Whether any of the blank-separated `flags` was given, in full or abbreviated.
    pub fn has(&self, flags: &str) -> bool {
        self.named(flags).next().is_some()
    }

    /// Whether a policy's `flag` was given. An abbreviation doesn't count if it is one of `others`
    /// too, and `-rf` counts also where its letters are given apart.
    pub fn has_flag(&self, flag: &str, others: &[String]) -> bool {
        let abbreviates = |flag: &str, given: &Given| {
            given.dashes == 2
                && flag.strip_prefix("--").is_some_and(|long| long.starts_with(given.name))
        };
        let is_own = |given: &Given| {
            given.dashes + given.name.len() == flag.len()
                || !others.iter().any(|other| abbreviates(other, given))
        };
        let mut letters = flag.chars().skip(1);
        self.named(flag).any(is_own)
            || (!flag.starts_with("--") && letters.all(|letter| self.has(&format!("-{letter}"))))
    }

    /// The value of the last of `flags` that was given.
    pub fn value(&self, flags: &str) -> Option<Field> {
        let (word, start) = self.named(flags).rev().find_map(|given| given.value)?;
        Some(word.with(&word.text[start..]))
    }

    /// The operands after the subcommands.
    pub fn own_operands(&self) -> &[&'a Field] {
        &self.operands[self.subcommands..]
    }
}
