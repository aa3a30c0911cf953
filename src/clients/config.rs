//! What forge-bash adds to a client's config, and how that merges with what is there.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

use super::file::{self, Edited};
use super::hook::{Hook, Layout};
use super::{Client, Syntax};
use crate::pipeline::LONGEST_TIMEOUT;

const NAME: &str = "forge-bash";

/// A minute over the longest `timeout_s`, so that the server's own reply comes first.
const CALL_TIMEOUT_S: u64 = LONGEST_TIMEOUT.as_secs() + 60;

/// How a client starts this binary.
pub struct Launch {
    /// The words up to and including the binary's path.
    pub program: Vec<String>,
    /// Flags such as `--policy`. With none, those of an earlier entry are kept, so that running
    /// `setup` again never loosens a policy.
    pub settings: Vec<String>,
}

pub enum Addition<'a> {
    Server(&'a Client, Launch),
    Hook(&'a Client, &'a Hook, Launch),
}

/// Merges `additions` into the file at `path` in one step.
pub fn install(path: &Path, additions: &[Addition]) -> Result<Edited> {
    file::edit(path, |text| {
        additions.iter().try_fold(text.to_owned(), |text, addition| addition.merged_into(&text))
    })
}

impl Addition<'_> {
    /// A config that holds nothing else.
    pub fn alone(&self) -> Result<String> {
        if let Syntax::Yaml = self.syntax() {
            let mut config = json!({});
            self.apply(&mut config)?;
            return Ok(serde_yaml::to_string(&config)?);
        }
        self.merged_into("")
    }

    fn syntax(&self) -> Syntax {
        match self {
            Self::Server(client, _) => client.syntax,
            Self::Hook(..) => Syntax::Json,
        }
    }

    fn merged_into(&self, text: &str) -> Result<String> {
        match self.syntax() {
            Syntax::Json => super::json::edit(text, |config| self.apply(config)),
            Syntax::Toml => super::toml::edit(text, |config| self.apply(config)),
            Syntax::Yaml => bail!("YAML can't be rewritten without losing its comments and layout"),
        }
    }

    fn apply(&self, config: &mut Value) -> Result<()> {
        let config = config.as_object_mut().context("it doesn't hold an object")?;
        match self {
            Self::Server(client, launch) => add_server(config, client, launch),
            Self::Hook(client, hook, launch) => add_hook(config, client, hook, launch),
        }
    }
}

fn add_server(config: &mut Map<String, Value>, client: &Client, launch: &Launch) -> Result<()> {
    let entry = object(object(config, client.servers)?, NAME)?;
    let (command, args) = launch.program.split_first().context("there is no program to start")?;
    let mut args: Vec<_> = args.iter().chain(&launch.settings).map(|word| json!(word)).collect();
    if launch.settings.is_empty() {
        let earlier = entry.get("args").and_then(Value::as_array).into_iter().flatten();
        let is_binary = |word: &str| Path::new(word).ends_with(NAME) || launch.is_binary(word);
        let mut words = entry.get("command").into_iter().chain(earlier);
        if words.any(|word| word.as_str().is_some_and(is_binary)) {
            args.extend(words.cloned());
        }
    }
    entry.insert("command".into(), json!(command));
    entry.insert("args".into(), json!(args));
    if let Some((field, per_second)) = client.timeout {
        entry.insert(field.into(), json!(CALL_TIMEOUT_S * per_second));
    }
    for (field, value) in (client.defaults)().as_object().into_iter().flatten() {
        entry.entry(field).or_insert(value.clone());
    }
    Ok(())
}

fn add_hook(
    config: &mut Map<String, Value>,
    client: &Client,
    hook: &Hook,
    launch: &Launch,
) -> Result<()> {
    let quoted = |words: &[String]| shlex::try_join(words.iter().map(String::as_str));
    let (program, subcommand) = (quoted(&launch.program)?, format!(" hook {}", client.name));
    let command = format!("{program}{subcommand} {}", quoted(&launch.settings)?);
    let command = command.trim_end();
    let (field, new) = match hook.layout {
        Layout::Grouped => {
            let handler = json!({"type": "command", "command": command});
            ("command", json!({"matcher": hook.tool, "hooks": [handler]}))
        }
        Layout::Flat => {
            config.entry("version").or_insert(json!(1));
            ("bash", json!({"type": "command", "matcher": hook.tool, "bash": command}))
        }
    };
    let entries = object(config, "hooks")?.entry(hook.event).or_insert(json!([]));
    let entries = entries.as_array_mut().with_context(|| format!("{} isn't a list", hook.event))?;
    let handlers = entries.iter_mut().flat_map(|entry| match hook.layout {
        Layout::Grouped => {
            entry.get_mut("hooks").and_then(Value::as_array_mut).map_or(&mut [][..], |list| list)
        }
        Layout::Flat => std::slice::from_mut(entry),
    });
    for earlier in handlers.filter_map(|handler| handler.get_mut(field)) {
        let parts = earlier.as_str().and_then(|text| text.split_once(&subcommand));
        if let Some((_, flags)) = parts.filter(|(was, _)| was.contains(NAME) || *was == program) {
            let kept = if launch.settings.is_empty() { flags } else { "" };
            *earlier = json!(format!("{command}{kept}"));
            return Ok(());
        }
    }
    entries.push(new);
    Ok(())
}

impl Launch {
    fn is_binary(&self, word: &str) -> bool {
        self.program.last().is_some_and(|binary| binary == word)
    }
}

/// The object under `key`, which is made if it is missing or null.
fn object<'a>(parent: &'a mut Map<String, Value>, key: &str) -> Result<&'a mut Map<String, Value>> {
    let value = parent.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = json!({});
    }
    value.as_object_mut().with_context(|| format!("{key} isn't a map of names to values"))
}
