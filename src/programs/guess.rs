//! A program that the catalog doesn't describe may be a wrapper.

use std::rc::Rc;

use super::arguments::Arguments;
use super::behaviour::{Behaviour, Call, Lookup, Setting, Task};
use super::entry::Entry;
use super::listed::{entry_of, shipped};
use crate::syntax::Limit;
use crate::text::Field;

/// How many of its operands are each taken for a program.
const MAX_GUESSES: usize = 8;

/// Launches the words from each operand that names a program of the catalog or of a rule. After
/// `--` that is unmistakable. Anywhere else it is a guess, which few rules act on.
pub fn launch(call: &Call, arguments: &Arguments, found: &mut Behaviour) -> Result<(), Limit> {
    let names_program = |word: &Field| {
        let name = word.text.base_name();
        name.is_literal() && (shipped(name.as_str()).is_some() || (call.is_ruled)(name.as_str()))
    };
    let mut launch = |start: usize, is_guess| {
        let setting =
            Rc::new(Setting { is_guess, lookup: Lookup::OtherPath, ..Setting::via(call.program) });
        found.launch(Task::Command(arguments.words[start..].to_vec()), &setting)
    };
    if let Some(dashes) = arguments.dashes
        && arguments.words.get(dashes + 1).is_some_and(names_program)
    {
        return launch(dashes + 1, false);
    }
    let programs = arguments.own_operands().iter().filter(|operand| names_program(operand.word));
    for operand in programs.take(MAX_GUESSES) {
        launch(operand.index, true)?;
        // The catalog says what the words after one of its programs are: `wrap grep rm -r /etc`.
        if !operand.may_be_value && entry_of(operand.word).is_some_and(Entry::explains_operands) {
            break;
        }
    }
    Ok(())
}
