//! The files that get to some point in a `find` expression.

use crate::text::Text;

/// More patterns than this for one action are not followed.
const MAX_NAMES: usize = 8;

/// By default, some files of which nothing is known.
#[derive(Clone, Default)]
pub struct Selection {
    /// No test has picked certain files: they are all there, or all but a few.
    pub has_all: bool,
    /// That holds only for the files of one type.
    pub is_typed: bool,
    /// That type is not the folder.
    pub has_no_folder: bool,
    /// Patterns by which files were picked.
    pub names: Vec<Text>,
}

impl Selection {
    pub fn all() -> Self {
        Self { has_all: true, ..Self::default() }
    }

    /// Those that pass a test which picks certain files.
    pub fn picked(&self) -> Self {
        Self { names: self.names.clone(), ..Self::default() }
    }

    /// Those with a name like `pattern`.
    pub fn named(&self, pattern: Text) -> Self {
        self.picked().or(Self { names: vec![pattern], ..Self::default() })
    }

    /// Those of a type that most files or folders have.
    pub fn typed(&self, letters: &str) -> Self {
        let has_no_folder = self.has_no_folder || !letters.contains('d');
        Self { is_typed: true, has_no_folder, ..self.clone() }
    }

    /// Those that are here or in `other`.
    pub fn or(mut self, other: Self) -> Self {
        if other.has_all {
            self.is_typed = other.is_typed && (self.is_typed || !self.has_all);
            self.has_no_folder = other.has_no_folder && (self.has_no_folder || !self.has_all);
            self.has_all = true;
        }
        for name in other.names {
            if self.names.len() < MAX_NAMES && !self.names.contains(&name) {
                self.names.push(name);
            }
        }
        self
    }
}
