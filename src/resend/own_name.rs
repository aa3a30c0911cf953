//! What a command must write to start forge-bash.

use std::cell::OnceCell;

use crate::effects::Environment;
use crate::own_binary::{self, NAME};
use crate::programs::Lookup;

/// Worked out only if a refusal names forge-bash, as that reads the disk.
pub struct OwnName<'a> {
    /// The variables of the shell that gets the command. `None` for one that is sure to find the name.
    environment: Option<&'a Environment>,
    is_on_path: OnceCell<bool>,
    path: OnceCell<String>,
}

impl<'a> OwnName<'a> {
    /// For a shell that forge-bash has set up.
    pub fn bare() -> Self {
        Self { environment: None, is_on_path: true.into(), path: OnceCell::new() }
    }

    pub fn with(environment: &'a Environment) -> Self {
        Self { environment: Some(environment), is_on_path: OnceCell::new(), path: OnceCell::new() }
    }

    /// The bare name where that finds this binary, and else its path.
    pub(super) fn spelled(&self, lookup: Lookup) -> &str {
        if lookup == Lookup::SamePath && self.is_on_path() {
            return NAME;
        }
        self.path.get_or_init(|| {
            let path = own_binary::lasting_or_present_path().unwrap_or_else(|_| NAME.into());
            shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into()
        })
    }

    fn is_on_path(&self) -> bool {
        *self.is_on_path.get_or_init(|| {
            let path = self.environment.and_then(|environment| environment.get("PATH"));
            path.is_some_and(own_binary::is_first_on)
        })
    }
}
