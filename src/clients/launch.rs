//! How a client starts the server, and how that merges with an entry that was written earlier.

use std::path::Path;

use crate::own_binary::NAME;

pub struct Launch {
    /// The words up to and including the binary.
    pub program: Vec<String>,
    /// Each takes the place of the same flag in an earlier entry. Its other flags stay, so that
    /// running `setup` again never drops a policy.
    pub settings: Vec<Setting>,
    /// What suits the client, for flags that neither the user nor an earlier entry has set.
    pub defaults: Vec<Setting>,
    pub variables: Vec<(String, String)>,
}

pub struct Setting {
    /// With its dashes.
    pub flag: String,
    pub value: Option<String>,
}

impl Launch {
    pub fn absolute_paths(&self) -> Vec<String> {
        let values = self.settings.iter().filter_map(|setting| setting.value.as_ref());
        self.program.iter().chain(values).filter(|word| word.starts_with('/')).cloned().collect()
    }

    /// The whole command, given the `earlier` one and a way to ask which variables its entry sets.
    pub(super) fn words(&self, earlier: &[&str], sets: impl Fn(&str) -> bool) -> Vec<String> {
        let is_binary = |word: &&&str| {
            let name = Path::new(word).file_name().unwrap_or_default().to_string_lossy();
            name.starts_with(NAME) || self.program.last().is_some_and(|last| last == **word)
        };
        // `uvx --from forge-bash forge-bash` names it twice.
        let flags = earlier.iter().skip_while(|word| !is_binary(word)).skip_while(is_binary);
        let mut flags: Vec<_> = flags.map(ToString::to_string).collect();
        for setting in &self.settings {
            setting.put_in(&mut flags);
        }
        for setting in &self.defaults {
            if setting.position_in(&flags).is_none() && !sets(&setting.variable()) {
                flags.extend(setting.words());
            }
        }
        [self.program.clone(), flags].concat()
    }
}

impl Setting {
    pub fn new(flag: &str, value: impl ToString) -> Self {
        Self { flag: flag.to_owned(), value: Some(value.to_string()) }
    }

    fn words(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.flag.clone()).chain(self.value.clone())
    }

    fn variable(&self) -> String {
        format!("FORGE_BASH_{}", self.flag.trim_start_matches('-').replace('-', "_").to_uppercase())
    }

    fn position_in(&self, flags: &[String]) -> Option<usize> {
        flags.iter().position(|word| word.split('=').next() == Some(&self.flag))
    }

    /// An earlier flag keeps its place and its form, as a comment may stand beside it.
    fn put_in(&self, flags: &mut Vec<String>) {
        match (self.position_in(flags), &self.value) {
            (None, _) => flags.extend(self.words()),
            (Some(_), None) => {}
            (Some(at), Some(value)) if flags[at].contains('=') => {
                flags[at] = format!("{}={value}", self.flag);
            }
            (Some(at), Some(value)) => match flags.get_mut(at + 1) {
                Some(earlier) => earlier.clone_from(value),
                None => flags.push(value.clone()),
            },
        }
    }
}
