//! Edits TOML text as if it were JSON, keeping the comments and layout of what doesn't change.

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

pub fn edit(text: &str, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<String> {
    let mut document: DocumentMut = text.parse().context("it isn't valid TOML")?;
    let old = read(document.as_item());
    let mut new = old.clone();
    change(&mut new)?;
    if new == old {
        return Ok(text.to_owned());
    }
    patch(document.as_table_mut(), new.as_object().context("TOML needs a table")?)?;
    Ok(document.to_string())
}

/// What JSON lacks, or forge-bash never sets, stands as its TOML text.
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

fn patch(table: &mut dyn TableLike, new: &Map<String, Value>) -> Result<()> {
    for (key, value) in new {
        match (table.get_mut(key), value) {
            (Some(item), _) if read(item) == *value => {}
            (Some(item), Value::Object(fields)) => {
                patch(item.as_table_like_mut().context("expected a table")?, fields)?;
            }
            (Some(item), _) => {
                let mut written = written(value)?;
                if let Some(earlier) = item.as_value() {
                    *written.decor_mut() = earlier.decor().clone();
                }
                *item = Item::Value(written);
            }
            (None, Value::Object(fields)) => {
                let mut added = Table::new();
                added.set_implicit(true);
                patch(&mut added, fields)?;
                table.insert(key, Item::Table(added));
            }
            (None, _) => drop(table.insert(key, Item::Value(written(value)?))),
        }
    }
    Ok(())
}

fn written(value: &Value) -> Result<toml_edit::Value> {
    Ok(match (value, value.as_i64()) {
        (_, Some(number)) => number.into(),
        (Value::String(text), _) => text.into(),
        (Value::Array(items), _) => items.iter().map(written).collect::<Result<_>>()?,
        _ => bail!("cannot write {value} as TOML"),
    })
}
