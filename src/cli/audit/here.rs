//! `audit --here`: tells the records of one project from the rest.

use std::collections::HashSet;
use std::path::Path;

use crate::audit::{EventKind, Record};
use crate::os::project::Project;

/// [`Self::matches`] must see every record in order, as a `finish` or a `signal` names no directory.
pub struct Here {
    project: Project,
    /// The ids of the project's commands that haven't finished.
    running: HashSet<String>,
    /// The terminal sessions whose last command was the project's.
    sessions: HashSet<String>,
}

impl Here {
    pub fn new(project: Project) -> Self {
        Self { project, running: HashSet::new(), sessions: HashSet::new() }
    }

    /// Whether `record` comes from the project's server, or is about a command that ran in it.
    pub fn matches(&mut self, record: &Record) -> bool {
        let Record { id, parent, session, .. } = record;
        let Some(cwd) = &record.cwd else {
            return match (id, parent) {
                (Some(id), _) => self.running.remove(id),
                (None, Some(parent)) => self.running.contains(parent),
                (None, None) => session.as_ref().is_some_and(|it| self.sessions.contains(it)),
            };
        };
        let is_here = self.project.holds(Path::new(cwd))
            || record.project.as_ref().is_some_and(|root| Path::new(root) == self.project.root());
        if record.event == EventKind::Start {
            if is_here {
                self.running.extend(id.clone());
                self.sessions.extend(session.clone());
            } else if let Some(session) = session {
                self.sessions.remove(session);
            }
        }
        is_here
    }
}
