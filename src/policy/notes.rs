//! What an admin should hear about a policy that loads, but may not do what was meant.

use std::path::{Path, PathBuf};

use super::Policy;
use super::user_path;
use crate::shipped::names;

impl Policy {
    /// The user's own file, if there is one and a file that was named in its place leaves it out.
    pub(crate) fn hidden_file(&self) -> Option<PathBuf> {
        let own = user_path(None);
        let real = own.canonicalize().ok()?;
        let is_own = |file: &Path| file.canonicalize().is_ok_and(|file| file == real);
        (!self.files().into_iter().any(is_own)).then_some(own)
    }

    /// Each rule's id with a program that it names and the known one that differs only by case.
    pub(crate) fn miscased_programs(&self) -> Vec<(&str, String, &str)> {
        let mut known: Vec<&str> = names();
        known.extend(self.added_programs().map(|(name, _)| name));
        let mut found = Vec::new();
        for rule in &self.rules {
            let programs = rule.exceptions().chain([&rule.when]).flat_map(|it| it.programs());
            for name in programs.filter(|name| name.is_literal()).map(|name| name.prefix()) {
                let meant = known.iter().find(|known| known.eq_ignore_ascii_case(&name));
                if let Some(meant) = meant.filter(|_| !known.contains(&name.as_str())) {
                    found.push((rule.id.as_str(), name, *meant));
                }
            }
        }
        found
    }
}
