//! Reduces raw output to plain text: no escape sequences, and only the last frame of a line that
//! was redrawn. It also notices output that isn't text at all.

use super::Budget;

/// An escape sequence that runs on for this many bytes is taken to have lost its end.
const LONGEST_SEQUENCE: usize = 64 << 10;

#[derive(Default)]
pub struct Cleaner {
    parser: vte::Parser,
    page: Page,
    /// The first bytes of a character that the next chunk completes.
    split_character: Vec<u8>,
    /// The bytes parsed since the last visible character.
    unseen: usize,
    undecodable: u64,
}

#[derive(Default)]
struct Page {
    text: String,
    line_start: usize,
    ended_lines: usize,
    /// The cursor went back to the margin, so the next character starts a new frame.
    returned: bool,
    /// All characters outside escape sequences, and those of them that text has no use for.
    characters: u64,
    controls: u64,
}

impl Cleaner {
    pub fn feed(&mut self, bytes: &[u8]) {
        let mut joined = std::mem::take(&mut self.split_character);
        joined.extend_from_slice(bytes);
        let mut chunks = joined.utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            self.parse(chunk.valid());
            match chunks.peek() {
                Some(_) => self.parse_legacy(chunk.invalid()),
                None => self.split_character = chunk.invalid().to_vec(),
            }
        }
    }

    /// Marks the end of the stream.
    pub fn end(&mut self) {
        let rest = std::mem::take(&mut self.split_character);
        self.parse_legacy(&rest);
    }

    pub fn text(&self) -> &str {
        &self.page.text
    }

    pub fn exceeds(&self, budget: Budget) -> bool {
        self.page.ended_lines > budget.lines || self.page.text.len() > budget.bytes
    }

    /// Random bytes sit just under one tenth control characters, so fewer are enough where much
    /// else doesn't decode either.
    pub fn saw_binary(&self) -> bool {
        let Page { characters, controls, .. } = self.page;
        controls * 10 > characters
            || (controls * 20 > characters && self.undecodable * 4 > characters)
    }

    /// What isn't UTF-8 is most often Latin-1, of which Windows-1252 is the printable superset.
    fn parse_legacy(&mut self, bytes: &[u8]) {
        self.undecodable += bytes.len() as u64;
        self.parse(&encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0);
    }

    fn parse(&mut self, text: &str) {
        // A sequence ends with its line at the latest, or a stray `ESC ]` would hide all the rest.
        for piece in text.split_inclusive('\n') {
            let line = piece.strip_suffix('\n');
            let before = self.page.characters;
            self.parser.advance(&mut self.page, line.unwrap_or(piece).as_bytes());
            self.unseen =
                if self.page.characters == before { self.unseen + piece.len() } else { 0 };
            if line.is_some() {
                self.page.end_line();
            }
            if line.is_some() || self.unseen > LONGEST_SEQUENCE {
                (self.parser, self.unseen) = (vte::Parser::new(), 0);
            }
        }
    }
}

impl Page {
    fn push(&mut self, character: char) {
        if std::mem::take(&mut self.returned) {
            self.text.truncate(self.line_start);
        }
        self.text.push(character);
    }

    fn end_line(&mut self) {
        self.text.push('\n');
        self.line_start = self.text.len();
        self.ended_lines += 1;
        self.characters += 1;
        self.returned = false;
    }
}

impl vte::Perform for Page {
    fn print(&mut self, character: char) {
        self.characters += 1;
        match character {
            '\x7f' => self.controls += 1,
            _ => self.push(character),
        }
    }

    fn execute(&mut self, byte: u8) {
        self.characters += 1;
        match byte {
            b'\t' => self.push('\t'),
            b'\r' => self.returned = true,
            // Spinners and the overstrike of manual pages replace the character before.
            b'\x08' if self.text.len() > self.line_start => drop(self.text.pop()),
            b'\x07' | b'\x08' | b'\x0c' => {}
            _ => self.controls += 1,
        }
    }

    fn csi_dispatch(&mut self, parameters: &vte::Params, _: &[u8], _: bool, action: char) {
        // "Go to column 1" is how Node's progress bars spell a carriage return.
        if action == 'G' && parameters.iter().flatten().all(|&column| column <= 1) {
            self.returned = true;
        }
    }
}
