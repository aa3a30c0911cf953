//! Raw bytes from anywhere in a stream, and the clean lines that they hold.

use super::clean::Cleaner;
use super::line::Line;

pub struct Stretch {
    /// Where in the stream it opens, which may be inside a line, an escape or a character.
    pub offset: u64,
    /// The number of the line in which it opens.
    pub first_line: u64,
    pub bytes: Vec<u8>,
}

pub struct Cleaned {
    pub lines: Vec<Line>,
    pub is_binary: bool,
}

impl Stretch {
    pub fn clean(&self) -> Cleaned {
        let raw = &self.bytes[..];
        if self.offset == 0 {
            return cleaned(raw, self.first_line);
        }
        // Skip to a line that starts nearby, or else to a character.
        if let Some(at) = memchr::memchr(b'\n', &raw[..raw.len() / 2]) {
            return cleaned(&raw[at + 1..], self.first_line + 1);
        }
        let split_character = raw.iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count();
        let mut cleaned = cleaned(&raw[split_character..], self.first_line);
        if let Some(first) = cleaned.lines.first_mut() {
            first.lacks_start = true;
        }
        cleaned
    }
}

fn cleaned(raw: &[u8], first_line: u64) -> Cleaned {
    let cleaner = Cleaner::of(raw);
    Cleaned { lines: cleaner.lines(first_line), is_binary: cleaner.saw_binary() }
}
