//! A regex of a rule. It is checked when the policy loads, and built when it is first needed:
//! building takes many times as long, and few commands get as far as a rule's regex.

use std::fmt::Display;
use std::sync::OnceLock;

use regex::Regex;

use crate::syntax::Limit;
use crate::text::Text;

#[derive(Debug)]
pub struct Pattern {
    written: String,
    built: OnceLock<Option<Regex>>,
}

pub fn regex(pattern: &str) -> Result<Regex, String> {
    Regex::new(pattern).map_err(bad_regex)
}

fn bad_regex(error: impl Display) -> String {
    let full = error.to_string();
    format!("bad regex: {}", full.rsplit_once("error: ").map_or(&*full, |(_, cause)| cause))
}

impl Pattern {
    pub fn new(written: &str) -> Result<Self, String> {
        regex_syntax::parse(written).map_err(bad_regex)?;
        // A count such as `{9999}` can make a sound regex too large, which only building it shows.
        let is_counted = written.split('{').skip(1).any(|rest| rest.starts_with(char::is_numeric));
        let built = if is_counted { Some(regex(written)?).into() } else { OnceLock::new() };
        Ok(Self { written: written.into(), built })
    }

    /// If it can't be built, the command can't be judged.
    pub fn finds(&self, text: &Text) -> Result<bool, Limit> {
        let built = self.built.get_or_init(|| Regex::new(&self.written).ok());
        Ok(built.as_ref().ok_or(Limit::Expansion)?.is_match(&text.shown()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_regex_that_is_too_large_is_an_error_and_never_a_miss() {
        assert!(Pattern::new(r"\w{9999}").unwrap_err().contains("size limit"));
        let uncounted = Pattern::new(&r"\w".repeat(500)).unwrap();
        assert_eq!(uncounted.finds(&"a".into()), Err(Limit::Expansion));
    }
}
