//! The shipped entries. Each is read when first asked for, as a command needs few of them and a start
//! must be quick.

use std::sync::OnceLock;

use super::entry::Entry;
use crate::shipped::{ENTRIES, entry_for};
use crate::text::Field;

/// The entry for the program `name`, with the name that it stands under.
pub fn shipped(name: &str) -> Option<(&'static str, &'static Entry)> {
    static READ: [OnceLock<Box<Entry>>; ENTRIES.len()] = [const { OnceLock::new() }; ENTRIES.len()];
    let index = entry_for(name)?;
    let entry = READ[index].get_or_init(|| ENTRIES[index].read());
    Some((ENTRIES[index].name, entry))
}

/// The entry for the program that `word` names.
pub fn entry_of(word: &Field) -> Option<&'static Entry> {
    shipped(word.text.base_name().as_str()).map(|(_, entry)| entry)
}
