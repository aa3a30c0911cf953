//! Reads the client's lines, in bounded memory.

use tokio::io::{AsyncBufReadExt, BufReader};

use super::Reader;
use super::outline::Outline;

pub const LONGEST_LINE: usize = 16 << 20;

pub enum Line {
    Whole(Vec<u8>),
    TooLong(Outline),
}

pub struct Lines {
    reader: BufReader<Reader>,
    /// As far as it has been read.
    line: Line,
}

impl Lines {
    pub fn new(reader: Reader) -> Self {
        Self { reader: BufReader::new(reader), line: Line::Whole(Vec::new()) }
    }

    /// `None` at the end of input. Loses nothing if it is cancelled.
    pub async fn next(&mut self) -> Option<Line> {
        loop {
            let available = self.reader.fill_buf().await.ok()?;
            if available.is_empty() {
                // The last line may lack its newline.
                let is_empty = matches!(&self.line, Line::Whole(bytes) if bytes.is_empty());
                return (!is_empty).then(|| self.take());
            }
            let newline = memchr::memchr(b'\n', available);
            let length = newline.map_or(available.len(), |at| at + 1);
            self.line.extend(&available[..length]);
            self.reader.consume(length);
            if newline.is_some() {
                return Some(self.take());
            }
        }
    }

    fn take(&mut self) -> Line {
        std::mem::replace(&mut self.line, Line::Whole(Vec::new()))
    }
}

impl Line {
    fn extend(&mut self, more: &[u8]) {
        match self {
            Self::Whole(bytes) => {
                bytes.extend_from_slice(more);
                if bytes.len() > LONGEST_LINE {
                    *self = Self::TooLong(Outline::of(bytes));
                }
            }
            Self::TooLong(outline) => outline.feed(more),
        }
    }
}
