//! Edits TOML text as if it were JSON, keeping every byte of what doesn't change.
//!
//! The library would print the whole file anew, with its dotted keys regrouped and its line ends
//! evened out. So it only says where things stand, and writes single keys and values.

mod splice;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use toml_edit::{Array, Document, Item, Table, TableLike};

use super::object::Object;
use splice::{Section, Splice};

/// A key is only ever added or changed, never removed. The text is parsed again after each change.
pub fn edit(text: &str, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<String> {
    let mut wanted = read(Document::parse(text).context("it isn't valid TOML")?.as_item());
    change(&mut wanted)?;
    let wanted = wanted.as_object().context("TOML needs a table")?;
    let mut text = text.to_owned();
    loop {
        let document = Document::parse(text.as_str()).context("the edit would break it")?;
        match next_in_table(&text, document.as_table(), &[], Section::root(&text), wanted)? {
            Some(splice) => text.replace_range(splice.at, &splice.text),
            None => return Ok(text),
        }
    }
}

/// `item` as JSON. A date, a float or a boolean is never changed, so its text is enough.
fn read(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        table.iter().map(|(key, item)| (key, read(item))).collect()
    } else if let Some(array) = item.as_array() {
        array.iter().map(|value| read(&Item::Value(value.clone()))).collect()
    } else if let Some(number) = item.as_integer() {
        json!(number)
    } else {
        item.as_str().map_or_else(|| json!(item.to_string()), |text| json!(text))
    }
}

/// The next change that the table at `path` needs to read as `wanted`.
fn next_in_table(
    text: &str,
    table: &dyn TableLike,
    path: &[&str],
    section: Section,
    wanted: &Object,
) -> Result<Option<Splice>> {
    for (key, wanted) in wanted {
        let path = [path, &[key]].concat();
        let splice = match (table.get(key), wanted) {
            (Some(item), _) if read(item) == *wanted => None,
            (Some(item), Value::Object(fields)) => {
                let inner = item.as_table_like().with_context(|| format!("{key} isn't a table"))?;
                let section = Section::of(item, path.len()).unwrap_or(section);
                next_in_table(text, inner, &path, section, fields)?
            }
            (Some(Item::Value(value)), _) => next_in_value(text, value, wanted)?,
            (Some(_), _) => bail!("{key} is a table, and should be a value"),
            (None, Value::Object(fields)) if !section.is_inline() => {
                next_in_table(text, &Table::new(), &path, section.unwritten(path.len()), fields)?
            }
            (None, _) => Some(section.add(text, table, &path, &written(wanted)?)),
        };
        if splice.is_some() {
            return Ok(splice);
        }
    }
    Ok(None)
}

fn next_in_value(text: &str, value: &toml_edit::Value, wanted: &Value) -> Result<Option<Splice>> {
    if read(&Item::Value(value.clone())) == *wanted {
        return Ok(None);
    }
    match (value.as_array(), wanted.as_array()) {
        (Some(array), Some(items)) => next_in_array(text, array, items),
        _ => Ok(Some(splice::replace(value, &written(wanted)?))),
    }
}

fn next_in_array(text: &str, array: &Array, wanted: &[Value]) -> Result<Option<Splice>> {
    // Only a command gets shorter, and only at its front.
    if array.len() > wanted.len() {
        return Ok(splice::remove_first(text, array));
    }
    for (index, item) in wanted.iter().enumerate() {
        let splice = match array.get(index) {
            Some(earlier) => next_in_value(text, earlier, item)?,
            None => Some(splice::append(text, array, &written(item)?)),
        };
        if splice.is_some() {
            return Ok(splice);
        }
    }
    Ok(None)
}

fn written(value: &Value) -> Result<toml_edit::Value> {
    match value {
        Value::Number(number) => Ok(number.as_i64().context("expected a whole number")?.into()),
        Value::String(text) => Ok(text.into()),
        Value::Array(items) => items.iter().map(written).collect(),
        Value::Object(fields) => fields.iter().map(|(key, it)| Ok((key, written(it)?))).collect(),
        _ => bail!("cannot write {value} as TOML"),
    }
}
