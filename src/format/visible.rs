//! Spells out the characters that would act on a terminal, or hide text from its reader.

use std::borrow::Cow;

/// Control characters, and those that reorder or hide text.
fn acts(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2060}'..='\u{2069}' | '\u{feff}')
}

pub fn visible(text: &str) -> Cow<'_, str> {
    spell_out(text, acts, |character| match character {
        '\n' | '\r' | '\t' => character.escape_default().to_string(),
        '\0'..='\x7f' => format!("\\x{:02x}", u32::from(character)),
        _ => character.escape_unicode().to_string(),
    })
}

/// JSON escapes the characters below a space already; the others can stand only inside a string.
pub fn visible_json(json: &str) -> Cow<'_, str> {
    let unescaped = |character| character > ' ' && acts(character);
    spell_out(json, unescaped, |character| format!("\\u{:04x}", u32::from(character)))
}

fn spell_out(text: &str, chosen: fn(char) -> bool, spell: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(chosen) {
        return text.into();
    }
    let mut spelled = String::new();
    for character in text.chars() {
        if chosen(character) {
            spelled += &spell(character);
        } else {
            spelled.push(character);
        }
    }
    spelled.into()
}
