//! Resolves an operand against the working directory, by its text alone.

use std::rc::Rc;

use super::state::Value;
use super::text::{ANY, SOME, UNKNOWN};

/// The directories that a command may run in.
pub struct Directories(pub(super) Rc<[Value]>);

/// One of the paths that an operand can stand for.
pub struct Resolved {
    /// Absolute, or starting with a hole.
    pub path: String,
    /// It takes an unknown value to be empty.
    pub if_empty: bool,
}

impl Directories {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(Value::first)
    }

    /// The paths that `operand` can stand for.
    pub fn resolve(&self, operand: &str) -> Vec<Resolved> {
        let mut paths = Vec::new();
        let mut add = |operand: &str, if_empty| {
            if operand.starts_with(['/', SOME, ANY]) {
                paths.push(Resolved { path: normalize(operand), if_empty });
            } else if !operand.is_empty() {
                let joined = self.paths().map(|directory| [directory, "/", operand].concat());
                paths.extend(joined.map(|path| Resolved { path: normalize(&path), if_empty }));
            }
        };
        if operand.contains(UNKNOWN) {
            add(&operand.replace(UNKNOWN, SOME.encode_utf8(&mut [0; 4])), false);
            add(&operand.replace(UNKNOWN, ""), true);
        } else {
            add(operand, false);
        }
        paths
    }
}

/// Takes out `.`, `..` and `//`. Nothing is known to be above a path's unknown start.
pub fn normalize(path: &str) -> String {
    if path.contains(ANY) {
        return ANY.into();
    }
    let mut components = path.split('/');
    let mut normal = String::with_capacity(path.len());
    normal.extend(components.next());
    for component in components {
        match component {
            "" | "." => {}
            ".." => normal.truncate(normal.rfind('/').unwrap_or(normal.len())),
            name => normal.extend(["/", name]),
        }
    }
    if normal.is_empty() { "/".into() } else { normal }
}
