//! What forge-bash adds to a client's config, in whichever format the client reads.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::file::{self, Edited};
use super::{Client, FileFormat, Hook, HookConfig, ServerConfig, server};

pub enum Addition<'a> {
    Server(&'a Client, ServerConfig),
    Hook(&'a Hook, HookConfig),
}

/// Merges `additions` into the file at `path` in one step.
pub fn install(path: &Path, additions: &[Addition]) -> Result<Edited> {
    file::edit(path, |text| {
        let mut text = text.to_owned();
        for addition in additions {
            text = addition.merged_into(&text)?;
        }
        Ok(text)
    })
}

impl Addition<'_> {
    /// The text of a config that holds nothing else, for the user to paste.
    pub fn alone(&self) -> Result<String> {
        if let FileFormat::Yaml = self.format() {
            let mut config = json!({});
            self.apply(&mut config)?;
            return Ok(serde_yaml::to_string(&config)?);
        }
        self.merged_into("")
    }

    fn format(&self) -> FileFormat {
        match self {
            Self::Server(client, _) => client.format,
            Self::Hook(..) => FileFormat::Json,
        }
    }

    fn merged_into(&self, text: &str) -> Result<String> {
        match self.format() {
            FileFormat::Json => super::json::edit(text, |config| self.apply(config)),
            FileFormat::Toml => super::toml::edit(text, |config| self.apply(config)),
            FileFormat::Yaml => {
                bail!("YAML can't be rewritten without losing its comments and layout")
            }
        }
    }

    fn apply(&self, config: &mut Value) -> Result<()> {
        let config = config.as_object_mut().context("it doesn't hold an object")?;
        match self {
            Self::Server(client, wanted) => server::add(config, client, wanted),
            Self::Hook(hook, wanted) => hook.register(config, wanted),
        }
    }
}
