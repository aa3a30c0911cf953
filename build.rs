//! Lists the files under `policy/` for `src/shipped.rs`, each with its JSON form.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=policy");
    let policies = ["policy/policy.yaml", "policy/workspace.yaml"].map(PathBuf::from);
    let code = [
        format!("pub const POLICIES: &[Shipped] = &[{}];", files(&policies)?),
        format!("pub const PACKS: &[Shipped] = &[{}];", files(&listing("policy/packs")?)?),
        format!("pub const ROOTS: &Shipped = &{};", files(&["policy/roots.yaml".into()])?),
        catalog()?,
    ];
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("shipped.rs"), code.join("\n"))?)
}

fn listing(folder: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension() == Some("yaml".as_ref()));
    paths.sort();
    Ok(paths)
}

fn read(path: &Path) -> Result<(String, Value)> {
    let yaml = fs::read_to_string(path)?;
    let value =
        serde_yaml::from_str(&yaml).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok((yaml, value))
}

fn shipped(name: &str, yaml: &str, value: &Value) -> String {
    format!("Shipped {{ name: {name:?}, yaml: {yaml:?}, json: {:?} }}", value.to_string())
}

fn files(paths: &[PathBuf]) -> Result<String> {
    let mut items = Vec::new();
    for path in paths {
        let (yaml, mut value) = read(path)?;
        scalars_to_text(&mut value);
        items.push(shipped(&path.file_stem().unwrap_or_default().to_string_lossy(), &yaml, &value));
    }
    Ok(items.join(",\n"))
}

/// Each entry by itself, so that a check reads only those that it needs, and a sorted list of the
/// names that lead to them.
fn catalog() -> Result<String> {
    let (mut entries, mut names) = (Vec::new(), BTreeMap::new());
    for path in listing("policy/programs")? {
        let (_, file) = read(&path)?;
        let programs = file["programs"].as_object();
        for (name, entry) in
            programs.ok_or_else(|| format!("{} has no programs", path.display()))?
        {
            let others = [&entry["aliases"], &entry["also"]].into_iter().flat_map(one_or_many);
            for name in others.filter_map(Value::as_str).chain([name.as_str()]) {
                if names.insert(name.to_owned(), entries.len()).is_some() {
                    return Err(format!("{}: `{name}` has an entry already", path.display()).into());
                }
            }
            entries.push(shipped(name, "", entry));
        }
    }
    let (entries, names) = (entries.join(",\n"), Vec::from_iter(names));
    Ok(format!(
        "pub const ENTRIES: &[Shipped] = &[{entries}];\nconst NAMES: &[(&str, usize)] = &{names:?};"
    ))
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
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
