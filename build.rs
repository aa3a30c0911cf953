//! Turns the shipped policies into JSON, which is much quicker to read at each start than YAML.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=policy");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for entry in fs::read_dir("policy")?.chain(fs::read_dir("policy/packs")?) {
        let path = entry?.path();
        if let Some(name) = path.file_name().filter(|_| path.extension() == Some("yaml".as_ref())) {
            let mut policy: Value = serde_yaml::from_str(&fs::read_to_string(&path)?)
                .map_err(|error| format!("{}: {error}", path.display()))?;
            scalars_to_text(&mut policy);
            fs::write(out.join(name).with_extension("json"), policy.to_string())?;
        }
    }
    Ok(())
}

/// A policy takes every scalar as text, which the YAML reader does by itself.
fn scalars_to_text(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(scalars_to_text),
        Value::Object(keys) => keys.values_mut().for_each(scalars_to_text),
        Value::Bool(_) | Value::Number(_) => *value = value.to_string().into(),
        Value::Null | Value::String(_) => {}
    }
}
