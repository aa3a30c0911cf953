//! Reduces raw output to plain text: no escape sequences, and only the last frame of what was
//! redrawn. A cleaner also notices output that isn't text at all.

use super::TextSize;
use super::line::Position;
use super::page::{Page, Row};
use super::returns::Returns;
use crate::reply::show;

/// An escape sequence that runs on for this many bytes is taken to have lost its end.
const LONGEST_SEQUENCE: usize = 64 << 10;

pub struct Cleaner {
    /// Boxed, because it is large and a capture is moved several times in each call.
    parser: Box<vte::Parser>,
    printer: Printer,
    /// The first bytes of a character that the next chunk completes.
    split_character: Vec<u8>,
    /// The bytes parsed since the last visible character.
    escape_bytes: usize,
    /// How many bytes weren't UTF-8.
    undecodable: u64,
    /// The offset in the stream of the next byte.
    offset: u64,
}

/// Draws on a page what the parser finds.
struct Printer {
    page: Page,
    returns: Returns,
    /// The carriage returns since the last other character.
    trailing_returns: usize,
    /// All characters outside escape sequences, and the control characters among them.
    characters: u64,
    controls: u64,
}

impl Default for Cleaner {
    fn default() -> Self {
        Self::starting_at(Position::START)
    }
}

impl Cleaner {
    pub(super) fn starting_at(start: Position) -> Self {
        let printer = Printer {
            page: Page::starting_at(start),
            returns: Returns::Redraw,
            trailing_returns: 0,
            characters: 0,
            controls: 0,
        };
        let (parser, split_character) = Default::default();
        Self {
            parser,
            printer,
            split_character,
            escape_bytes: 0,
            undecodable: 0,
            offset: start.offset,
        }
    }

    /// Takes the next bytes as a terminal would: what follows a carriage return replaces its row.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.feed_as(bytes, Returns::Redraw);
    }

    pub(super) fn feed_as(&mut self, bytes: &[u8], returns: Returns) {
        self.printer.returns = returns;
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.offset += piece.len() as u64;
            let line = piece.strip_suffix(b"\n");
            self.decode(line.unwrap_or(piece));
            if line.is_some() {
                self.end();
                self.printer.characters += 1;
                self.printer.page.new_line(self.offset);
            }
            // A sequence ends with its line at the latest, or a stray `ESC ]` would hide the rest.
            if line.is_some() || self.escape_bytes > LONGEST_SEQUENCE {
                (*self.parser, self.escape_bytes) = (vte::Parser::new(), 0);
            }
        }
    }

    /// Marks the end of a line or of the stream.
    pub(super) fn end(&mut self) {
        let rest = std::mem::take(&mut self.split_character);
        self.spell_out(&rest);
        let has_return = std::mem::take(&mut self.printer.trailing_returns) > 0;
        let changes = self.printer.page.changes();
        // The return that ends a frame of a progress bar is no part of the text.
        changes.dropped_returns = usize::from(has_return && !changes.redrawn);
    }

    pub fn text(&self) -> &str {
        self.printer.page.text()
    }

    pub(super) fn size(&self) -> TextSize {
        self.printer.page.size()
    }

    /// The text, its rows, and where a line after the last would start.
    pub(super) fn into_parts(self) -> (String, Vec<Row>, Position) {
        self.printer.page.into_parts(self.offset)
    }

    /// Random bytes are just under one tenth control characters, so fewer are enough where much
    /// else doesn't decode either.
    pub(super) fn saw_binary(&self) -> bool {
        let Printer { characters, controls, .. } = self.printer;
        controls * 10 > characters
            || (controls * 20 > characters && self.undecodable * 4 > characters)
    }

    fn decode(&mut self, bytes: &[u8]) {
        let start = std::mem::take(&mut self.split_character);
        let joined = if start.is_empty() { bytes } else { &[&start, bytes].concat() };
        let mut chunks = joined.utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            self.parse(chunk.valid());
            match chunks.peek() {
                Some(_) => self.spell_out(chunk.invalid()),
                None => self.split_character = chunk.invalid().to_vec(),
            }
        }
    }

    /// Shows each of these bytes, which aren't UTF-8, in the form `\xE9`.
    fn spell_out(&mut self, bytes: &[u8]) {
        for byte in bytes {
            let before = self.printer.characters;
            self.parse(&format!("\\x{byte:02X}"));
            // A byte inside an escape sequence, such as a window's title, prints nothing.
            self.printer.page.changes().spelled_bytes |= self.printer.characters > before;
            self.printer.characters = before + 1;
            self.undecodable += 1;
        }
    }

    fn parse(&mut self, text: &str) {
        let before = self.printer.characters;
        self.parser.advance(&mut self.printer, text.as_bytes());
        self.escape_bytes =
            if self.printer.characters == before { self.escape_bytes + text.len() } else { 0 };
    }
}

impl Printer {
    /// Handles the pending carriage returns, now that more text follows them.
    fn settle_returns(&mut self) {
        let count = std::mem::take(&mut self.trailing_returns);
        match self.returns {
            Returns::Data => (0..count).for_each(|_| self.spell_out('\r')),
            Returns::DoubtfulRedraw => self.page.changes().doubtful_redraw = true,
            Returns::Redraw => {}
        }
    }

    fn spell_out(&mut self, control: char) {
        show::visible(&control.to_string()).chars().for_each(|it| self.page.print(it));
        self.page.changes().spelled_controls = true;
    }
}

impl vte::Perform for Printer {
    fn print(&mut self, character: char) {
        if character.is_control() {
            return self.execute(character as u8);
        }
        self.characters += 1;
        self.settle_returns();
        self.page.print(character);
    }

    fn execute(&mut self, byte: u8) {
        self.characters += 1;
        if byte != b'\r' {
            self.settle_returns();
        }
        match byte {
            b'\r' => {
                self.trailing_returns += 1;
                if self.returns != Returns::Data {
                    self.page.go_to_column(0);
                }
            }
            b'\t' => self.page.print('\t'),
            b'\x08' => self.page.backspace(),
            b'\x07' => {}
            // A form feed is common in text, and so is no sign of binary output.
            b'\x0c' => self.spell_out('\x0c'),
            // NULs have a notice of their own. Terminals send "shift in" with each reset of colours.
            b'\0' | b'\x0f' => self.controls += 1,
            _ => {
                self.controls += 1;
                self.spell_out(byte.into());
            }
        }
    }

    fn csi_dispatch(&mut self, parameters: &vte::Params, private: &[u8], _: bool, action: char) {
        if !private.is_empty() {
            return;
        }
        let page = &mut self.page;
        let parameter = parameters.iter().flatten().next().map_or(0, |&first| usize::from(first));
        let count = parameter.max(1);
        match (action, parameter) {
            ('A', _) => page.up(count),
            ('B', _) => page.down(count),
            ('C', _) => page.go_to_column(page.column() + count),
            ('D', _) => page.go_to_column(page.column().saturating_sub(count)),
            ('E', _) => {
                page.down(count);
                page.go_to_column(0);
            }
            ('F', _) => {
                page.up(count);
                page.go_to_column(0);
            }
            ('G', _) => page.go_to_column(count - 1),
            ('H', 0 | 1) => page.home(),
            ('J', 0) => page.erase_below(),
            ('K', 0) => page.erase_rest_of_row(),
            ('K', 2) => page.erase_row_from(0),
            _ => {}
        }
    }
}
