//! Reads a call's arguments as models send them: numbers as strings, `null` for "not given".
//!
//! An argument that no tool asks for is never read, so it can't change anything.

use std::time::Duration;

use rmcp::model::JsonObject;
use serde_json::Value;

use crate::format::Failure;

pub struct Arguments(pub(super) JsonObject);

impl Arguments {
    pub fn required_text(&mut self, name: &str) -> Result<String, Failure> {
        self.text(name)?.ok_or_else(|| missing(name))
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>, Failure> {
        match self.take(name) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(other) => Err(wrong(name, "a string", &other)),
        }
    }

    /// A number that is not negative.
    pub fn number(&mut self, name: &str) -> Result<Option<f64>, Failure> {
        let Some(value) = self.take(name) else { return Ok(None) };
        let number = match &value {
            Value::String(text) => text.trim().parse().ok(),
            other => other.as_f64(),
        };
        let number = number.filter(|number: &f64| number.is_finite() && *number >= 0.0);
        number.map(Some).ok_or_else(|| wrong(name, "a number, not below 0", &value))
    }

    /// A number of seconds, cut down to `longest`.
    pub fn seconds(&mut self, name: &str, longest: Duration) -> Result<Option<Duration>, Failure> {
        let capped =
            |seconds: f64| Duration::from_secs_f64(seconds.abs().min(longest.as_secs_f64()));
        Ok(self.number(name)?.map(capped))
    }

    /// A list of strings. Some clients send a list as its JSON text, and some models one item alone.
    pub fn required_list(&mut self, name: &str) -> Result<Vec<String>, Failure> {
        match self.take(name).ok_or_else(|| missing(name))? {
            Value::String(text) => Ok(serde_json::from_str(&text).unwrap_or_else(|_| vec![text])),
            other => serde::Deserialize::deserialize(&other)
                .map_err(|_| wrong(name, "a list of strings", &other)),
        }
    }

    fn take(&mut self, name: &str) -> Option<Value> {
        self.0.remove(name).filter(|value| !value.is_null())
    }
}

fn missing(name: &str) -> Failure {
    Failure::not_run(format!("the argument `{name}` is missing"))
}

fn wrong(name: &str, expected: &str, found: &Value) -> Failure {
    Failure::not_run(format!("`{name}` must be {expected}, but is {:.60}", found.to_string()))
}
