//! Edits TOML text as if it were JSON, keeping the comments and layout of what doesn't change.

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};
use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike};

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

fn patch(table: &mut dyn TableLike, new: &Map<String, Value>) -> Result<()> {
    for (key, value) in new {
        match (table.get_mut(key), value) {
            (Some(item), _) if read(item) == *value => {}
            (Some(item), Value::Object(fields)) => {
                patch(item.as_table_like_mut().context("expected a table")?, fields)?;
            }
            (Some(Item::Value(earlier)), _) => patch_value(earlier, value)?,
            (Some(item), _) => *item = Item::Value(written(value)?),
            (None, Value::Object(fields)) => {
                let mut added = Table::new();
                added.set_implicit(true);
                patch(&mut added, fields)?;
                table.insert(key, Item::Table(added));
            }
            (None, _) => {
                table.insert(key, Item::Value(written(value)?));
            }
        }
    }
    Ok(())
}

fn patch_value(earlier: &mut toml_edit::Value, new: &Value) -> Result<()> {
    match (earlier, new) {
        (earlier, _) if read(&Item::Value(earlier.clone())) == *new => {}
        (toml_edit::Value::Array(array), Value::Array(items)) => {
            // Only a command gets shorter, and only at its front.
            while array.len() > items.len() {
                array.remove(0);
            }
            for (index, item) in items.iter().enumerate() {
                match array.get_mut(index) {
                    Some(earlier) => patch_value(earlier, item)?,
                    None => append(array, written(item)?),
                }
            }
        }
        (earlier, _) => {
            let decor = earlier.decor().clone();
            *earlier = written(new)?;
            *earlier.decor_mut() = decor;
        }
    }
    Ok(())
}

/// In an array of several lines, the value gets a line of its own, below any comment at the end.
fn append(array: &mut Array, value: toml_edit::Value) {
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or("").to_owned();
    let mut ending = text(Some(array.trailing()));
    if let Some(last) = array.iter_mut().last() {
        // With no comma after the last value, what follows is held as a part of that value.
        ending.insert_str(0, &text(last.decor().suffix()));
        last.decor_mut().set_suffix("");
    }
    let first = text(array.get(0).and_then(|first| first.decor().prefix()));
    let indentation = first.rsplit('\n').next().unwrap_or_default();
    if let Some((comments, before_bracket)) = ending.rsplit_once('\n') {
        array.push_formatted(value.decorated(format!("{comments}\n{indentation}"), ""));
        array.set_trailing(format!("\n{before_bracket}"));
    } else {
        array.push(value);
        array.set_trailing(ending);
    }
}

fn written(value: &Value) -> Result<toml_edit::Value> {
    match value {
        Value::Number(number) => Ok(number.as_i64().context("expected a whole number")?.into()),
        Value::String(text) => Ok(text.into()),
        Value::Array(items) => items.iter().map(written).collect(),
        _ => bail!("cannot write {value} as TOML"),
    }
}
