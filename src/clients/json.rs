//! Edits JSON text, keeping every byte of what doesn't change.

use std::ops::Range;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::ser::PrettyFormatter;
use serde_json::{Deserializer, Serializer, Value, json};

pub fn edit(text: &str, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<String> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    let old: Value = serde_json::from_str(text).context("it has comments or isn't valid JSON")?;
    let mut new = old.clone();
    change(&mut new)?;
    let step = text.lines().map(indentation).find(|blanks| !blanks.is_empty()).unwrap_or("  ");
    let root = text.len() - text.trim_start().len()..text.trim_end().len();
    let patched = Source { text, step }.patched(root.clone(), &old, &new)?;
    Ok([&text[..root.start], &patched, &text[root.end..]].concat())
}

/// Valid JSON, and one level of its indentation.
struct Source<'a> {
    text: &'a str,
    step: &'a str,
}

impl Source<'_> {
    /// The text at `span`, which reads as `old`, changed to read as `new`.
    fn patched(&self, span: Range<usize>, old: &Value, new: &Value) -> Result<String> {
        if old == new {
            return Ok(self.text[span].to_owned());
        }
        let spans = self.children(span.clone())?;
        // The old members with their new values, and the added ones with what precedes the value.
        let (kept, added): (Vec<_>, Vec<_>) = match (old, new) {
            (Value::Array(old), Value::Array(new)) if (1..=new.len()).contains(&old.len()) => (
                spans.iter().zip(old.iter().zip(new)).collect(),
                new[old.len()..].iter().map(|value| (String::new(), value)).collect(),
            ),
            // The count differs where a key is given twice.
            (Value::Object(old), Value::Object(new))
                if !old.is_empty()
                    && spans.len() == 2 * old.len()
                    && old.keys().eq(new.keys().take(old.len())) =>
            {
                let added = new.iter().skip(old.len());
                (
                    spans.iter().skip(1).step_by(2).zip(old.values().zip(new.values())).collect(),
                    added.map(|(key, value)| (format!("{}: ", json!(key)), value)).collect(),
                )
            }
            _ => return self.written(new, span.start),
        };
        let (mut text, mut copied) = (String::new(), span.start);
        for (child, (old, new)) in kept {
            text += &self.text[copied..child.start];
            text += &self.patched(child.clone(), old, new)?;
            copied = child.end;
        }
        let first = spans[0].start;
        let gap = &self.text[span.start + 1..first];
        for (key, value) in added {
            let value =
                if gap.contains('\n') { self.written(value, first)? } else { value.to_string() };
            text += &format!(",{gap}{key}{value}");
        }
        Ok(text + &self.text[copied..span.end])
    }

    /// The items of the array at `span`, or the keys and values of the object in turn.
    fn children(&self, span: Range<usize>) -> Result<Vec<Range<usize>>> {
        let mut children = Vec::new();
        let mut rest = self.text[span.clone()].strip_prefix(['[', '{']).unwrap_or_default();
        loop {
            rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
            if rest.len() <= 1 {
                return Ok(children);
            }
            let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            values.next().transpose()?;
            let start = span.end - rest.len();
            children.push(start..start + values.byte_offset());
            rest = &rest[values.byte_offset()..];
        }
    }

    /// `value`, indented for the line that holds the offset `at`.
    fn written(&self, value: &Value, at: usize) -> Result<String> {
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.step.as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))?;
        let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
        Ok(String::from_utf8(bytes)?.replace('\n', &format!("\n{}", indentation(line))))
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
