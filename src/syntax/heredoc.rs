//! Finds where a heredoc ends, by bash's rule, and reads its body.

use std::cell::OnceCell;
use std::rc::Rc;

use super::lexer::{Lexed, Lexer};
use super::tree::{Part, Target};
use super::word::Mode;

/// A heredoc whose `<<E` has been read and whose body has not.
pub struct Pending {
    delimiter: String,
    /// The delimiter had quotes, so nothing in the body is expanded.
    literal: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Vec<Part>>>,
}

impl Lexer<'_> {
    /// Reads the word after `<<`.
    pub fn heredoc(&mut self, strips_tabs: bool) -> Lexed<Target> {
        let word = self.word(Mode::Word)?;
        let literal = word.parts.iter().any(|part| match part {
            Part::Parameter { quoted, .. } | Part::Command { quoted, .. } => *quoted,
            other => matches!(other, Part::Quoted(_)),
        });
        let texts = word.parts.iter().map(|part| match part {
            Part::Plain(text) | Part::Quoted(text) => Some(text.as_str()),
            _ => None,
        });
        // Nothing is expanded in a delimiter: `<<$x` ends at a line that reads `$x`.
        let delimiter = texts.collect::<Option<String>>().unwrap_or_else(|| {
            let written = word.span.text();
            let unquoted = shlex::split(written).filter(|_| literal);
            unquoted.map_or_else(|| written.into(), |words| words.join(" "))
        });
        let body = Rc::new(OnceCell::new());
        self.pending.push(Pending { delimiter, literal, strips_tabs, body: body.clone() });
        Ok(Target::Heredoc(body))
    }

    /// Reads the bodies that start here, at the start of a line.
    pub fn read_heredocs(&mut self) -> Lexed<()> {
        for heredoc in std::mem::take(&mut self.pending) {
            let text = self.heredoc_body(&heredoc);
            let parts = if heredoc.literal {
                vec![Part::Quoted(text)]
            } else {
                self.inner(&text).text()?
            };
            heredoc.body.get_or_init(|| parts);
        }
        Ok(())
    }

    fn heredoc_body(&mut self, heredoc: &Pending) -> String {
        let mut body = String::new();
        while self.at < self.source.len() {
            let (start, kept) = (self.at, body.len());
            self.append_line(&mut body, !heredoc.literal);
            let whole = &body[kept..];
            let line = if heredoc.strips_tabs { whole.trim_start_matches('\t') } else { whole };
            let tabs = whole.len() - line.len();
            let after = line.strip_prefix(&heredoc.delimiter);
            // In a substitution, `E)` ends the body too, and the rest of that line is code.
            let closes =
                after.zip(self.closer).is_some_and(|(after, closer)| after.contains(closer));
            if closes || after == Some("") || whole == heredoc.delimiter {
                if closes {
                    self.at = start;
                    self.take_while(|byte| byte == b'\t');
                    self.eat(&heredoc.delimiter);
                }
                body.truncate(kept);
                return body;
            }
            body.drain(kept..kept + tabs);
            body.push('\n');
        }
        // Bash warns, and takes the rest of the text for the body.
        self.left_open.get_or_insert("a heredoc");
        body
    }

    /// Appends the next line without its newline.
    fn append_line(&mut self, body: &mut String, joins_continuations: bool) {
        loop {
            let rest = self.rest();
            let (line, ended) =
                rest.split_once('\n').map_or((rest, false), |(line, _)| (line, true));
            let backslashes = line.len() - line.trim_end_matches('\\').len();
            let continues = joins_continuations && ended && backslashes % 2 == 1;
            body.push_str(&line[..line.len() - usize::from(continues)]);
            self.at += line.len() + usize::from(ended);
            if !continues {
                return;
            }
        }
    }
}
