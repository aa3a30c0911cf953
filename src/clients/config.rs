//! What forge-bash adds to a client's config, in whichever syntax the client reads.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

use super::file::{self, Edited};
use super::{Client, Hook, HookLaunch, Launch, Syntax, server};

pub enum Addition<'a> {
    Server(&'a Client, Launch),
    Hook(&'a Hook, HookLaunch),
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
            Self::Server(client, launch) => server::add(config, client, launch),
            Self::Hook(hook, launch) => hook.register(config, launch),
        }
    }
}

/// The object under `key`, which is made if it is missing or null.
pub fn object<'a>(
    parent: &'a mut Map<String, Value>,
    key: &str,
) -> Result<&'a mut Map<String, Value>> {
    let value = parent.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = json!({});
    }
    value.as_object_mut().with_context(|| format!("{key} isn't a map of names to values"))
}
