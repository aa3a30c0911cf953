//! The steps that a command takes to the persistent terminal.

use std::path::Path;

use super::Settings;
use crate::exec::Variables;

pub struct Terminals {}

impl Terminals {
    /// `variables` are the user's own (after `--login`), without the one-shot tool's overrides.
    pub fn new(_settings: &Settings, _shell: &Path, _variables: Variables) -> Self {
        Self {}
    }
}
