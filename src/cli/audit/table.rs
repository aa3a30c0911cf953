//! Entries as rows for a person, with nothing in them that a terminal would act on.

use std::borrow::Cow;
use std::io::{self, Write};

use chrono::{DateTime, Local, Utc};

use crate::audit::{Entry, Outcome};

/// Columns have fixed widths, because rows are printed before the rest are known.
#[derive(Default)]
pub struct Table {
    begun: bool,
}

impl Table {
    /// A `fresh` entry was written just now, so a command without an end is still running.
    pub fn row(&mut self, entry: &Entry, fresh: bool, out: &mut impl Write) -> io::Result<()> {
        if !std::mem::replace(&mut self.begun, true) {
            line(["TIME", "RESULT", "TOOK", "WHERE", "COMMAND"], out)?;
        }
        let result = match &entry.outcome {
            Outcome::Unfinished if fresh => "running".into(),
            Outcome::Unfinished => "unfinished".into(),
            Outcome::Finished { reason: Some(reason), .. } => reason.clone(),
            Outcome::Finished { exit: Some(code), .. } => format!("exit {code}"),
            Outcome::Finished { .. } => "exit unknown".into(),
            Outcome::Blocked { rule } => format!("blocked {rule}"),
            Outcome::Input => "input".into(),
            Outcome::Signal => "signal".into(),
            Outcome::Reloaded => "policy reloaded".into(),
            Outcome::Rejected => "policy rejected".into(),
        };
        let place = match (&entry.session, &entry.cwd) {
            (Some(session), _) => format!("[{session}]"),
            (None, cwd) => last_characters(cwd.as_deref().unwrap_or(""), 24),
        };
        let took = entry.ms.map(duration).unwrap_or_default();
        line([&time(entry.time), &result, &took, &place, &entry.text], out)
    }
}

fn line(cells: [&str; 5], out: &mut impl Write) -> io::Result<()> {
    let [time, result, took, place, command] = cells.map(visible);
    writeln!(out, "{time:19}  {result:15} {took:>7}  {place:24}  {command}")
}

pub fn time(time: DateTime<Utc>) -> String {
    time.with_timezone(&Local).format("%F %T").to_string()
}

pub fn duration(ms: u64) -> String {
    match ms / 1000 {
        0 => format!("{ms}ms"),
        1..60 => format!("{:.1}s", ms as f64 / 1000.0),
        seconds @ 60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

fn last_characters(text: &str, most: usize) -> String {
    match text.chars().count().saturating_sub(most) {
        0 => text.into(),
        over => std::iter::once('…').chain(text.chars().skip(over + 1)).collect(),
    }
}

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
