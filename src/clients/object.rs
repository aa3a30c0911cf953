//! Finds a part of a config that is held as a JSON value.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

/// The object under `key`, which is made if it is missing or null.
pub fn object_under<'a>(parent: &'a mut Object, key: &str) -> Result<&'a mut Object> {
    let value = parent.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = json!({});
    }
    value.as_object_mut().with_context(|| format!("{key} isn't a map of names to values"))
}
