//! Translates tmux's key names into the bytes that a terminal sends.
//!
//! `tmux send-keys` isn't used, so that the bytes that are checked are the bytes that are sent.
//! Enter alone has half a dozen names.

/// Keys that are one character.
const PLAIN: &[(&str, char)] = &[
    ("Enter KPEnter", '\r'),
    ("Tab", '\t'),
    ("Space", ' '),
    ("Escape Esc", '\x1b'),
    ("BSpace Backspace", '\x7f'),
];

/// Keys that are `ESC [ number final`. Those with the number 1 leave it out when unmodified.
const SEQUENCES: &[(&str, u8, char)] = &[
    ("Up", 1, 'A'),
    ("Down", 1, 'B'),
    ("Right", 1, 'C'),
    ("Left", 1, 'D'),
    ("BTab", 1, 'Z'),
    ("Home", 1, '~'),
    ("IC Insert", 2, '~'),
    ("DC Delete", 3, '~'),
    ("End", 4, '~'),
    ("PPage PageUp PgUp", 5, '~'),
    ("NPage PageDown PgDn", 6, '~'),
    ("F1", 1, 'P'),
    ("F2", 1, 'Q'),
    ("F3", 1, 'R'),
    ("F4", 1, 'S'),
    ("F5", 15, '~'),
    ("F6", 17, '~'),
    ("F7", 18, '~'),
    ("F8", 19, '~'),
    ("F9", 20, '~'),
    ("F10", 21, '~'),
    ("F11", 23, '~'),
    ("F12", 24, '~'),
];

/// The keys that have another sequence when a modifier is held.
const MODIFIED_SEQUENCES: &[(&str, u8, char)] = &[("Home", 1, 'H'), ("End", 1, 'F')];

/// The bits of a modifier in an xterm sequence.
const SHIFT: u8 = 1;
const META: u8 = 2;
const CONTROL: u8 = 4;

/// What the terminal sends for `key`; the text itself if it names no key. A program may have asked
/// for the `application` form of the arrow keys.
pub fn key_text(key: &str, application: bool) -> String {
    named(key, application).unwrap_or_else(|| key.to_owned())
}

fn named(key: &str, application: bool) -> Option<String> {
    let (mut name, mut modifiers) = (key, 0);
    if let Some(rest) = name.strip_prefix('^').filter(|rest| rest.len() == 1) {
        (name, modifiers) = (rest, CONTROL);
    }
    while let [letter, b'-', _, ..] = name.as_bytes() {
        modifiers |= match letter.to_ascii_uppercase() {
            b'S' => SHIFT,
            b'M' => META,
            b'C' => CONTROL,
            _ => return None,
        };
        name = &name[2..];
    }
    if modifiers == SHIFT && name.eq_ignore_ascii_case("Tab") {
        (name, modifiers) = ("BTab", 0);
    }
    let is = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    let modified = MODIFIED_SEQUENCES.iter().filter(|_| modifiers != 0);
    if let Some(&(_, number, last)) = modified.chain(SEQUENCES).find(|(names, ..)| is(names)) {
        return Some(match last {
            _ if modifiers != 0 => format!("\x1b[{number};{}{last}", modifiers + 1),
            '~' => format!("\x1b[{number}~"),
            'A'..='D' if application => format!("\x1bO{last}"),
            'P'..='S' => format!("\x1bO{last}"),
            _ => format!("\x1b[{last}"),
        });
    }
    let plain = PLAIN.iter().find(|(names, _)| is(names)).map(|&(_, character)| character);
    let character = match plain.or_else(|| name.parse().ok())? {
        '?' if modifiers & CONTROL != 0 => '\x7f',
        '/' if modifiers & CONTROL != 0 => '\x1f',
        it @ (' ' | '@'..='_' | 'a'..='z') if modifiers & CONTROL != 0 => (it as u8 & 0x1f) as char,
        _ if modifiers & CONTROL != 0 && plain.is_none() => return None,
        it if modifiers & SHIFT != 0 => it.to_ascii_uppercase(),
        it => it,
    };
    Some(if modifiers & META != 0 { format!("\x1b{character}") } else { character.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_what_a_terminal_sends_and_all_else_stays_text() {
        let cases = [
            ("Enter", "\r"),
            ("C-m", "\r"),
            ("^J", "\n"),
            ("c-X", "\x18"),
            ("M-Enter", "\x1b\r"),
            ("C-M-e", "\x1b\x05"),
            ("Up", "\x1b[A"),
            ("C-Left", "\x1b[1;5D"),
            ("Home", "\x1b[1~"),
            ("C-Home", "\x1b[1;5H"),
            ("S-End", "\x1b[1;2F"),
            ("S-Tab", "\x1b[Z"),
            ("pgdn", "\x1b[6~"),
            ("F2", "\x1bOQ"),
            ("q", "q"),
            ("C-1", "C-1"),
            ("c-sharp", "c-sharp"),
            ("é-x", "é-x"),
            (":wq;", ":wq;"),
        ];
        for (key, text) in cases {
            assert_eq!(key_text(key, false), text, "{key}");
        }
        assert_eq!(key_text("Up", true), "\x1bOA");
    }
}
