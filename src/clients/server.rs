//! The server's entry in a client's config.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::config::object;
use super::{Client, CommandForm, Launch};
use crate::own_binary::NAME;

pub fn add(config: &mut Map<String, Value>, client: &Client, launch: &Launch) -> Result<()> {
    let entry = object(object(config, client.servers)?, NAME)?;
    match entry.get_mut("transport").and_then(Value::as_object_mut) {
        // Cline's own tools write this form, and it then ignores a command beside it.
        Some(transport) => set_launch(transport, client, launch)?,
        None => set_launch(entry, client, launch)?,
    }
    if let Some((field, value)) = client.timeout {
        entry.insert(field.into(), json!(value));
    }
    for (field, value) in (client.defaults)().as_object().into_iter().flatten() {
        entry.entry(field).or_insert(value.clone());
    }
    Ok(())
}

fn set_launch(entry: &mut Map<String, Value>, client: &Client, launch: &Launch) -> Result<()> {
    let earlier = [strings(entry.get("command")), strings(entry.get("args"))].concat();
    let variables = entry.get(client.variables);
    let words = launch.words(&earlier, |name| variables.is_some_and(|set| set.get(name).is_some()));
    match client.command {
        CommandForm::WithArgs => {
            let (command, args) = words.split_first().context("there is no program to start")?;
            entry.insert("command".into(), json!(command));
            entry.insert("args".into(), json!(args));
        }
        CommandForm::List => {
            entry.insert("command".into(), json!(words));
        }
    }
    for (name, value) in &launch.variables {
        object(entry, client.variables)?.insert(name.clone(), json!(value));
    }
    Ok(())
}

/// A string, or those of a list.
fn strings(value: Option<&Value>) -> Vec<&str> {
    match value {
        Some(Value::String(word)) => vec![word],
        Some(Value::Array(words)) => words.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}
