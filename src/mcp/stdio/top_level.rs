//! Finds the ids of requests that can't be parsed, so that each can still be answered.

use serde_json::{Deserializer, Value};

const LONGEST_KEPT: usize = 1 << 20;

/// JSON-like text without its nested objects: `{"method":"ping","params":,"id":7}`.
#[derive(Default)]
pub struct TopLevel {
    text: Vec<u8>,
    /// How many objects are open. Lists don't count, so a batch reads as a run of messages.
    depth: usize,
    position: Position,
}

#[derive(Default, Clone, Copy)]
enum Position {
    #[default]
    OutsideString,
    InString,
    AfterBackslash,
}

impl TopLevel {
    pub fn of(bytes: &[u8]) -> Self {
        let mut top_level = Self::default();
        top_level.feed(bytes);
        top_level
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.depth;
            match (self.position, byte) {
                (Position::OutsideString, b'{') => self.depth += 1,
                (Position::OutsideString, b'}') => self.depth = self.depth.saturating_sub(1),
                (Position::OutsideString, b'"') | (Position::AfterBackslash, _) => {
                    self.position = Position::InString;
                }
                (Position::InString, b'\\') => self.position = Position::AfterBackslash,
                (Position::InString, b'"') => self.position = Position::OutsideString,
                _ => {}
            }
            if depth_before.max(self.depth) == 1 && self.text.len() < LONGEST_KEPT {
                self.text.push(byte);
            }
        }
    }

    /// The value after each `"id":`.
    pub fn ids(&self) -> Vec<Value> {
        const KEY: &[u8] = br#""id""#;
        let value_at = |key: usize| {
            let value = self.text[key + KEY.len()..].trim_ascii_start().strip_prefix(b":")?;
            Deserializer::from_slice(value).into_iter().next()?.ok()
        };
        memchr::memmem::find_iter(&self.text, KEY).filter_map(value_at).collect()
    }
}
