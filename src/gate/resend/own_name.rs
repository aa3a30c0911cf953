//! The word by which a command can start forge-bash.

use crate::guard::effects::Environment;
use crate::guard::programs::Lookup;
use crate::os::own_binary::{self, NAME};
use crate::os::quote;
use crate::os::search_path::SearchPath;

/// The bare name or a path. Making one reads the disk.
pub struct OwnName {
    /// The bare name starts this binary in the command's shell, and not another installation.
    is_on_path: bool,
    path: String,
}

impl OwnName {
    /// For a shell with these variables.
    pub fn with(environment: &Environment) -> Self {
        Self::new(SearchPath::parse(environment.get("PATH").unwrap_or_default()), false)
    }

    /// For a terminal, which starts with the server's `PATH`, followed by a link to this binary.
    pub fn in_terminal() -> Self {
        Self::new(SearchPath::current(), true)
    }

    fn new(folders: SearchPath, has_link: bool) -> Self {
        let is_on_path = match own_binary::without_launcher(folders).find(NAME) {
            Some(found) => own_binary::is_this_binary(&found),
            None => has_link && !own_binary::is_removed(),
        };
        let path = own_binary::existing_path().unwrap_or_else(|_| NAME.into());
        Self { is_on_path, path: quote::word(&path.to_string_lossy()) }
    }

    /// For a command that leaves `PATH` as it is.
    pub fn word(&self) -> &str {
        self.word_for(Lookup::SamePath)
    }

    /// The bare name where that finds this binary, and else its path.
    pub(super) fn word_for(&self, lookup: Lookup) -> &str {
        if lookup == Lookup::SamePath && self.is_on_path { NAME } else { &self.path }
    }
}
