//! Reads the YAML of a policy or of `programs.yaml`, and finds the line of anything in it.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

use super::diagnostic::{LoadError, unknown};
use crate::forms::Scalar;
use crate::shipped::Shipped;

/// The most bytes in a policy with its includes, also after its aliases are expanded.
pub const MAX_BYTES: usize = 4 << 20;

/// Keys with which people try to make a policy ask.
const ASKING: &[&str] = &["ask", "confirm", "prompt", "approve", "approval", "permission"];

/// The text of one file.
#[derive(Debug)]
pub struct Source {
    /// Its path, or a pack's name.
    pub name: String,
    pub text: std::borrow::Cow<'static, str>,
    shipped: Option<&'static Shipped>,
}

/// One step on the way to a value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step<'a> {
    Key(&'a str),
    /// Where one value stands in place of a list, this finds that value.
    Item(usize),
}

impl Source {
    pub fn shipped(name: String, shipped: &'static Shipped) -> Self {
        Self { name, text: shipped.yaml.into(), shipped: Some(shipped) }
    }

    /// Takes UTF-8, or UTF-16 with its byte order mark.
    pub fn decode(name: String, bytes: &[u8]) -> Result<Self, LoadError> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self { name, text: text.into_owned().into(), shipped: None };
        match source.text.find([char::REPLACEMENT_CHARACTER, '\0']) {
            Some(at) if malformed || source.text.contains('\0') => {
                Err(source.error_at_offset(at, "this is not UTF-8 text: save the file as UTF-8"))
            }
            _ => Ok(source),
        }
    }

    pub fn is_shipped(&self) -> bool {
        self.shipped.is_some()
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, LoadError> {
        if let Some(shipped) = self.shipped {
            return Ok(shipped.read());
        }
        let is_blank =
            |line: &str| matches!(line.trim(), "" | "---") || line.trim().starts_with('#');
        if self.text.lines().all(is_blank) {
            return Err(
                self.error_at_offset(0, "the file is empty: it needs at least `version: 1`")
            );
        }
        self.scan(None)
            .and_then(|()| serde_yaml::from_str(&self.text))
            .map_err(|error| self.reword(&error))
    }

    pub fn require_version(&self, Scalar(version): &Scalar) -> Result<(), LoadError> {
        if matches!(version.trim(), "1" | "1.0") {
            return Ok(());
        }
        let message = format!("unknown version `{version}`: this forge-bash reads version 1");
        Err(self.error(&[Step::Key("version")], message))
    }

    /// An error about the value at `path`.
    pub fn error(&self, path: &[Step], message: impl fmt::Display) -> LoadError {
        LoadError::at(&self.name, &self.text, self.position(path), message)
    }

    /// The line and column of the value at `path`.
    pub fn position(&self, path: &[Step]) -> (usize, usize) {
        // The YAML library tells a position only in an error, so one is raised on arrival.
        let location = self.scan(Some(path)).err().and_then(|error| error.location());
        location.map_or((1, 1), |at| (at.line(), at.column()))
    }

    fn scan(&self, target: Option<&[Step]>) -> Result<(), serde_yaml::Error> {
        Scan { target, room: &Cell::new(MAX_BYTES) }
            .deserialize(serde_yaml::Deserializer::from_str(&self.text))
    }

    fn error_at_offset(&self, offset: usize, message: &str) -> LoadError {
        let before = &self.text[..offset];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        LoadError::at(&self.name, &self.text, (before.matches('\n').count() + 1, column), message)
    }

    /// Puts the library's message in a policy's terms.
    fn reword(&self, error: &serde_yaml::Error) -> LoadError {
        let position = error.location().map_or((1, 1), |at| (at.line(), at.column()));
        let line = self.text.lines().nth(position.0.saturating_sub(1)).unwrap_or_default();
        let indent = &line[..line.len() - line.trim_start().len()];
        let full = error.to_string();
        let message =
            full.replacen(&format!(" at line {} column {}", position.0, position.1), "", 1);
        // It starts with the path to the value, which the position makes needless.
        let message = message
            .split_once(": ")
            .filter(|(path, _)| !path.contains(' '))
            .map_or(&*message, |(_, rest)| rest);
        let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
        let message = match &quoted[..] {
            _ if indent.contains('\t') => {
                "this line is indented with tabs, which YAML forbids: use spaces".into()
            }
            _ if !indent.is_ascii() => {
                "this line is indented with no-break spaces: use plain ones".into()
            }
            [key, known @ ..] if message.starts_with("unknown field") => unknown_key(key, known),
            [value, known @ ..] if message.starts_with("unknown variant") => {
                unknown("value", value, known)
            }
            [key] if message.starts_with("missing field") => format!("`{key}` is missing"),
            _ if message.starts_with("mapping values are not allowed") => {
                "unexpected `:`: check the indentation, and quote a value that has `: ` in it"
                    .into()
            }
            _ if message.contains("more than one document") => {
                let second = self.text.rfind("\n---").map_or(0, |at| at + 1);
                return self.error_at_offset(second, "`---` starts a second document: take it out");
            }
            _ if message.starts_with("repetition limit") => BOMB.into(),
            _ if message.contains("while scanning an alias")
                || message.starts_with("unknown anchor") =>
            {
                format!("{message}; a glob that starts with * needs quotes")
            }
            _ if message.starts_with("invalid type: map, expected a string") => {
                "expected text: a value with `: ` or `{…}` in it needs quotes".into()
            }
            _ => message.into(),
        };
        LoadError::at(&self.name, &self.text, position, message)
    }
}

fn unknown_key(key: &str, known: &[&str]) -> String {
    if key.split(['_', '-']).any(|word| ASKING.contains(&word)) {
        let advice = "a policy only blocks, and forge-bash never asks. Block the command, or leave it allowed";
        return format!("there is no `{key}`: {advice}");
    }
    unknown("key", key, known)
}

const BOMB: &str = "its aliases expand to more than the limit of 4 MiB";

/// A pass over any YAML that fails on what no policy may hold, or on arriving at `target`.
#[derive(Clone, Copy)]
struct Scan<'a> {
    /// The rest of the way, while the scan is on it.
    target: Option<&'a [Step<'a>]>,
    room: &'a Cell<usize>,
}

impl Scan<'_> {
    fn visit<E: de::Error>(self, bytes: usize, is_list: bool) -> Result<(), E> {
        match self.target {
            Some([]) => return Err(E::custom("arrived")),
            Some([Step::Item(_)]) if !is_list => return Err(E::custom("arrived")),
            _ => {}
        }
        self.room.set(self.room.get().checked_sub(bytes + 1).ok_or_else(|| E::custom(BOMB))?);
        Ok(())
    }

    fn step(self, fits: impl Fn(&Step) -> bool) -> Self {
        let next = self.target.and_then(<[_]>::split_first).filter(|(step, _)| fits(step));
        Self { target: next.map(|(_, rest)| rest), ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Scan<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E: de::Error>(self, _: $type) -> Result<(), E> {
            self.visit(0, false)
        })*
    };
}

impl<'de> Visitor<'de> for Scan<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("plain YAML (a value that starts with ! needs quotes)")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.visit(0, false)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.visit(text.len(), false)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.visit(0, true)?;
        let mut index = 0;
        while items.next_element_seed(self.step(|step| *step == Step::Item(index)))?.is_some() {
            index += 1;
        }
        Ok(())
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        self.visit(0, false)?;
        if let Some([Step::Item(_), rest @ ..]) = self.target {
            self.target = Some(rest);
        }
        let mut seen = HashSet::new();
        while let Some(key) = map.next_key_seed(Key(&mut seen))? {
            Scan { target: None, ..self }.visit(key.len(), false)?;
            map.next_value_seed(self.step(|step| matches!(step, Step::Key(name) if *name == key)))?;
        }
        Ok(())
    }
}

/// A key of a mapping, given those before it.
struct Key<'a>(&'a mut HashSet<String>);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        if !self.0.insert(key.into()) {
            return Err(E::custom(format!("duplicate key `{key}`: merge the two into one")));
        }
        Ok(key.into())
    }
}
